//! Recorded values at the ends of lines.

use tower_lsp::lsp_types::{InlayHint, InlayHintLabel, Range};

use super::convert;
use super::drift::Drift;
use super::state::ServerState;
use crate::base::display::abbreviate;
use crate::ops::explain::LineValues;
use crate::ops::files::OpenFile;

const VARIABLES_PER_LINE: usize = 4;
const VALUES_PER_VARIABLE: usize = 3;

pub fn within(state: &ServerState, buffer: &OpenFile, range: Range) -> Vec<InlayHint> {
    let Some((analysis, file)) = state.traces.newest_about(buffer.path()) else {
        return Vec::new();
    };
    let (text, drift) = (buffer.text(), Drift::between(file.text(), buffer.text()));
    let values: Vec<_> = analysis.values_in(&file).collect();
    let hints = values.chunk_by(|a, b| a.line == b.line).filter_map(|variables| {
        let line = drift.now(variables[0].line.checked_sub(1)?)?;
        let code = text.line_range(line);
        let label = label(variables, &text.as_str()[code.clone()]);
        let is_wanted = (range.start.line..=range.end.line).contains(&line) && !label.is_empty();
        is_wanted.then(|| InlayHint {
            position: convert::position(text, code.end),
            label: InlayHintLabel::String(label),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            tooltip: None,
            data: None,
        })
    });
    hints.collect()
}

/// What a line assigned, or else what it read. `int width = 7;` says that itself.
fn label(variables: &[&LineValues], code: &str) -> String {
    let assigns = variables.iter().any(|variable| variable.is_written);
    let labels = (variables.iter().filter(|variable| variable.is_written == assigns))
        .map(|variable| format!("{} = {}", variable.name, series(variable, VALUES_PER_VARIABLE)))
        .filter(|label| !code.replace('"', "").contains(&format!(" {label};")));
    labels.take(VARIABLES_PER_LINE).collect::<Vec<_>>().join("; ")
}

/// A variable's values in order, such as `0, 1, 2 … 99 (100 times)`.
pub fn series(values: &LineValues, limit: usize) -> String {
    let looks_constant = values.first.iter().all(|value| *value == values.last);
    if looks_constant && values.first.len() == values.count {
        return abbreviate(&values.last);
    }
    let limit = if looks_constant { 1 } else { limit };
    let first: Vec<_> = values.first.iter().take(limit).map(|value| abbreviate(value)).collect();
    let (list, last) = (first.join(", "), abbreviate(&values.last));
    match values.count - first.len() {
        0 => list,
        1 => format!("{list}, {last}"),
        _ => format!("{list} … {last} ({} times)", values.count),
    }
}
