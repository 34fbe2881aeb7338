//! Recorded values at the ends of lines.

use tower_lsp::lsp_types::{InlayHint, InlayHintLabel, Range};

use super::convert;
use super::drift::Drift;
use super::state::ServerState;
use crate::base::display::{abbreviate, printable};
use crate::ops::explain::LineValues;
use crate::ops::files::OpenFile;

const VARIABLES_PER_LINE: usize = 4;
const VALUES_PER_VARIABLE: usize = 3;

pub fn within(state: &ServerState, buffer: &OpenFile, range: Range) -> Vec<InlayHint> {
    let Some((analysis, file)) = state.traces.chosen_about(buffer.path()) else {
        return Vec::new();
    };
    let (text, drift) = (buffer.text(), Drift::between(file.text(), buffer.text()));
    let values: Vec<_> = analysis.values_in(&file).filter(|it| !it.are_opaque).collect();
    // Each method says whose values it shows.
    let test = analysis.explanation.test.as_deref().map(without_package);
    let (mut labels, mut last_method) = (Vec::new(), None);
    for variables in values.chunk_by(|a, b| a.line == b.line) {
        let line = variables[0].line;
        let label = label(variables, file.line(line));
        if label.is_empty() {
            continue;
        }
        let method = file.layout.method_at(line).map(|it| it.lines.first);
        if method != last_method || labels.is_empty() {
            labels.extend(
                test.map(|it| (method.unwrap_or(line), format!("values of {}", printable(it)))),
            );
        }
        last_method = method;
        labels.push((line, label));
    }
    let hints = labels.into_iter().filter_map(|(line, label)| {
        let line = drift
            .now(line.checked_sub(1)?)
            .filter(|it| (range.start.line..=range.end.line).contains(it))?;
        Some(InlayHint {
            position: convert::position(text, text.line_range(line).end),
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

fn without_package(test: &str) -> &str {
    let class = test.split('#').next().unwrap_or(test);
    &test[class.rfind('.').map_or(0, |it| it + 1)..]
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
