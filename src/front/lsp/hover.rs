//! Hovers: what the export derives from a literal, and the values that a variable took.

use std::ops::Range;

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::drift::Drift;
use super::state::ServerState;
use super::{convert, hints};
use crate::base::display::{abbreviate, and_more, printable};
use crate::ops::explain::LineValues;
use crate::ops::files::{OpenFile, word_at};
use crate::ops::literals::{self, Described, ExportedValue};

const VALUES_PER_LINE: usize = 12;
const LINES_PER_VARIABLE: usize = 12;

/// Text from the user's code can only be `Code`, where Markdown means nothing.
enum Block {
    Prose(&'static str),
    Code(String),
}

pub fn at(state: &ServerState, file: &OpenFile, position: Position) -> Option<Hover> {
    let offset = convert::offset(file.text(), position);
    let (bytes, blocks) =
        match literals::describe(&state.workspace, file, offset, state.session.settings().policy) {
            Ok(Some(literal)) => (literal.range.clone(), of_literal(&literal)),
            Ok(None) => of_variable(state, file, offset)?,
            Err(mistake) => (offset..offset, vec![Block::Code(format!("{mistake:#}"))]),
        };
    let contents = HoverContents::Markup(render(&blocks, state.editor.reads_markdown()));
    Some(Hover { contents, range: Some(convert::range(file.text(), &bytes)) })
}

fn of_literal(literal: &Described) -> Vec<Block> {
    let value = &literal.value;
    let mut blocks =
        vec![Block::Code(format!("{} {}", value.kind().name(), abbreviate(&value.to_source())))];
    blocks.extend(literal.note.map(Block::Prose));
    if !literal.derived.is_empty() {
        let origins = literal.derived.chunk_by(|a, b| a.origin == b.origin);
        let lines: Vec<_> = origins.flat_map(of_origin).collect();
        blocks.extend([Block::Prose("Exported for Randoop:"), Block::Code(lines.join("\n"))]);
    }
    blocks
}

/// A comment with the origin and its place, then a line for each type.
fn of_origin(entries: &[ExportedValue]) -> Vec<String> {
    let ExportedValue { origin, place, .. } = &entries[0];
    let name = place.file.file_name().unwrap_or_default().display();
    let types = entries.chunk_by(|a, b| a.value.kind() == b.value.kind()).map(|entries| {
        let shown = entries.iter().take(VALUES_PER_LINE);
        let values: Vec<_> = shown.map(|entry| abbreviate(&entry.value.to_source())).collect();
        let more = and_more(" // ", entries.len() - values.len());
        format!("{} {}{more}", entries[0].value.kind().name(), values.join(", "))
    });
    std::iter::once(format!("// {} ({name}:{})", origin.title(), place.line)).chain(types).collect()
}

fn of_variable(
    state: &ServerState,
    buffer: &OpenFile,
    offset: usize,
) -> Option<(Range<usize>, Vec<Block>)> {
    let (analysis, file) = state.traces.chosen_about(buffer.path())?;
    let (text, drift) = (buffer.text(), Drift::between(file.text(), buffer.text()));
    let word = word_at(text.as_str(), offset);
    let name = &text.as_str()[word.clone()];
    let line = drift.before(text.line_of(offset))? + 1;

    // Outside a method the name is a field's, which any line of the file may use.
    let method = |line| file.layout.method_at(line).map(|method| &method.code);
    let in_scope =
        |values: &&LineValues| method(line).is_none() || method(values.line) == method(line);
    let uses: Vec<_> =
        analysis.values_in(&file).filter(|values| values.name == name).filter(in_scope).collect();
    let is_assigned = uses.iter().any(|values| values.is_written);
    let telling =
        uses.iter().filter(|values| values.line == line || values.is_written || !is_assigned);
    let lines = telling.filter_map(|values| {
        let verb = if values.is_written { "assigned" } else { "read" };
        let line = drift.now(values.line.checked_sub(1)?)? + 1;
        Some(format!(
            "{name} = {} // {verb} on line {line}",
            hints::series(values, VALUES_PER_LINE)
        ))
    });
    let lines: Vec<_> = lines.take(LINES_PER_VARIABLE).collect();
    let test = analysis.explanation.test.iter().map(|it| format!("// {it}"));
    let code = Vec::from_iter(test.chain(lines.iter().cloned())).join("\n");
    let blocks = vec![Block::Prose("In the recorded run:"), Block::Code(code)];
    (!lines.is_empty()).then_some((word, blocks))
}

fn render(blocks: &[Block], is_markdown: bool) -> MarkupContent {
    let parts = blocks.iter().map(|block| match block {
        Block::Prose(prose) => (*prose).to_owned(),
        Block::Code(code) if is_markdown => {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{fence}java\n{}\n{fence}", printable(code))
        }
        Block::Code(code) => printable(code).into_owned(),
    });
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    MarkupContent { kind, value: parts.collect::<Vec<_>>().join("\n\n") }
}
