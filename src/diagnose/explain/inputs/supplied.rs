//! The arguments of a parameterised test that its annotations hold.
//!
//! The row is found by its values, since the framework may run only some of the rows.

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::Node;

use crate::base::place::Place;
use crate::diagnose::explain::explanation::{FlowsIn, Input};
use crate::lang::java::syntax::{annotations, children, field_text, path_to, walk};
use crate::sources::project::SourceFile;
use crate::traces::trace::{Role, Run, StepId};

/// How far an annotation that is made of others is followed.
const MAX_COMPOSITION: usize = 3;

/// The values for one invocation.
struct Row {
    file: Arc<SourceFile>,
    /// Bytes of the text as it is written.
    whole: Range<usize>,
    cells: Vec<(String, Range<usize>)>,
}

/// The input for one parameter of the call that starts with `step`.
pub fn input(
    run: &Run,
    file: &Arc<SourceFile>,
    step: StepId,
    parameter: usize,
    invocation: usize,
) -> Option<Input> {
    let supplied = run.nodes_of(step).iter().map(|&node| run.flow().node(node));
    let supplied = supplied.filter(|node| matches!(node.role, Role::Supplied { .. }));
    let position =
        |role| if let Role::Supplied { parameter, .. } = role { usize::from(parameter) } else { 0 };
    let values: Vec<(usize, String)> = supplied
        .filter(|node| node.value.object().is_none())
        .filter_map(|node| Some((position(node.role), node.value.show(&run.trace.symbols)?.into())))
        .collect();

    let document = &file.document;
    let start = file.layout.method_at(run.trace.site_of(step).line)?.code.start;
    let method = path_to(document.root(), start)
        .into_iter()
        .rfind(|node| node.kind() == "method_declaration")?;
    let declared = children(method.child_by_field_name("parameters")?).nth(parameter)?;
    let name = Some(field_text(document, declared, "name").into());

    let mut rows = rows_of(run, file, method, 0);
    let own = values.iter().find(|(at, _)| *at == parameter).map(|(_, value)| value.clone());
    // With no row to point at, as for a generated value, the parameter itself is the place.
    if rows.is_empty() || annotations(document, method).any(|(name, _)| name == "Theory") {
        let value = own?;
        let place = data_point(file, &value)
            .unwrap_or_else(|| file.place(&file.key, declared.byte_range()));
        return Some(Input { place, name, value, flows_in: FlowsIn::Buggy });
    }
    let matches = |row: &Row| {
        values
            .iter()
            .filter(|(at, value)| row.cells.get(*at).is_some_and(|(cell, _)| is_same(cell, value)))
            .count()
    };
    let best = (0..rows.len())
        .max_by_key(|&at| (matches(&rows[at]), usize::MAX - at.abs_diff(invocation)))?;
    let row = rows.swap_remove(best);
    let cell = row.cells.get(parameter);
    // The framework has made an object of the cell, or has passed one of its own.
    let value = own.or_else(|| Some(cell?.0.clone()))?;
    let span = row.file.span(cell.map_or(row.whole, |(_, bytes)| bytes.clone()));
    let place = Place { class: row.file.key.clone(), line: span.lines().0, span: Some(span) };
    Some(Input { place, name, value, flows_in: FlowsIn::Buggy })
}

fn is_same(cell: &str, value: &str) -> bool {
    let number = |text: &str| text.replace('_', "").parse::<f64>().ok();
    cell == value
        || number(cell).is_some_and(|cell| Some(cell) == number(value))
        || (cell.is_empty() && value == "null")
}

/// The rows in the annotations of a method, or of another annotation.
fn rows_of(run: &Run, file: &Arc<SourceFile>, declaration: Node, depth: usize) -> Vec<Row> {
    let document = &file.document;
    let row = |node: Node, value: Option<String>| {
        let whole = document.source().written_range(node.byte_range());
        Row {
            file: file.clone(),
            cells: Vec::from_iter(value.map(|value| (value, whole.clone()))),
            whole,
        }
    };
    let literal = |node: Node| {
        let name = || document.text_of(node).rsplit('.').next().unwrap_or_default().to_owned();
        row(node, Some(document.value_of(node).map_or_else(name, |value| value.to_string())))
    };
    let rows = annotations(document, declaration).flat_map(|(name, annotation)| {
        let listed = |keys: &[&str]| listed(file, annotation, keys);
        let rows: Vec<Row> = match name {
            "NullSource" => vec![row(annotation, Some("null".into()))],
            "EmptySource" => vec![row(annotation, Some(String::new()))],
            "NullAndEmptySource" => {
                ["null", ""].map(|value| row(annotation, Some(value.into()))).into()
            }
            "ValueSource" => listed(&[]).into_iter().map(literal).collect(),
            "EnumSource" if listed(&["mode"]).is_empty() => {
                listed(&["names"]).into_iter().map(literal).collect()
            }
            // The others are of JUnitParams, Zohhak and junit-dataprovider.
            "CsvSource" | "Parameters" | "TestWith" | "DataProvider" => {
                let delimiter = listed(&["delimiter", "delimiterString"])
                    .first()
                    .and_then(|&it| document.value_of(it));
                let delimiter = delimiter.map_or(",".into(), |value| value.to_string());
                listed(&["", "value", "textBlock"])
                    .into_iter()
                    .flat_map(|text| csv_rows(file, text, &delimiter))
                    .collect()
            }
            _ if name.ends_with("Source") || depth == MAX_COMPOSITION => Vec::new(),
            _ => composed_rows(run, file, name, depth),
        };
        if rows.is_empty() && name.ends_with("Source") { vec![row(annotation, None)] } else { rows }
    });
    rows.collect()
}

/// The rows of an annotation of the project's own.
fn composed_rows(run: &Run, user: &Arc<SourceFile>, name: &str, depth: usize) -> Vec<Row> {
    let source = user.document.source();
    let imported = source
        .imports()
        .iter()
        .map(|import| import.name.to_string())
        .find(|it| it.rsplit('.').next() == Some(name));
    let class = imported
        .unwrap_or_else(|| [source.package(), name].join(".").trim_start_matches('.').into());
    let is_here = user.text().as_str().contains(&format!("@interface {name}"));
    let is_foreign = crate::lang::frameworks::testing::is_framework(&class) || name == "Override";
    let file = if is_here {
        Some(user.clone())
    } else if is_foreign {
        None
    } else {
        run.sources.read(&class)
    };
    let Some(file) = file else { return Vec::new() };
    let mut rows = Vec::new();
    walk(file.document.root(), |node, _| {
        if node.kind() == "annotation_type_declaration"
            && field_text(&file.document, node, "name") == name
        {
            rows = rows_of(run, &file, node, depth + 1);
        }
        node.kind() != "method_declaration"
    });
    rows
}

/// The values that an annotation lists under one of these keys, or under any if none is given.
fn listed<'t>(file: &SourceFile, annotation: Node<'t>, keys: &[&str]) -> Vec<Node<'t>> {
    let mut arguments = annotation.child_by_field_name("arguments").into_iter().flat_map(children);
    let is_wanted = |&argument: &Node| {
        keys.is_empty() || keys.contains(&field_text(&file.document, argument, "key"))
    };
    let list = arguments
        .find(is_wanted)
        .map(|argument| argument.child_by_field_name("value").unwrap_or(argument));
    match list {
        Some(list) if list.kind() == "element_value_array_initializer" => {
            children(list).filter(|it| !it.is_extra()).collect()
        }
        single => Vec::from_iter(single),
    }
}

/// The row in a string, or one for each line of a text block.
fn csv_rows(file: &Arc<SourceFile>, literal: Node, delimiter: &str) -> Vec<Row> {
    let whole = file.document.source().written_range(literal.byte_range());
    let written = &file.text().as_str()[whole.clone()];
    let quotes = ["\"\"\"", "\""]
        .into_iter()
        .find_map(|it| Some((it, written.strip_prefix(it)?.strip_suffix(it)?)));
    let Some((quotes, text)) = quotes.filter(|_| !delimiter.is_empty()) else {
        return vec![Row { file: file.clone(), whole, cells: Vec::new() }];
    };
    let mut start = whole.start + quotes.len();
    let rows = text.split_inclusive('\n').filter_map(|line| {
        let bytes = start..start + line.trim_end().len();
        start += line.len();
        let is_row =
            !(line.trim().is_empty() || quotes.len() == 3 && line.trim_start().starts_with('#'));
        is_row.then(|| Row {
            file: file.clone(),
            cells: cells(line, bytes.start, delimiter),
            whole: bytes,
        })
    });
    rows.collect()
}

/// The cells of a line that starts at this offset, without blanks and quotes.
fn cells(line: &str, offset: usize, delimiter: &str) -> Vec<(String, Range<usize>)> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for end in line.match_indices(delimiter).map(|(at, _)| at).chain([line.len()]) {
        let cell = line[start..end].trim();
        let is_open = cell.starts_with('\'') && cell.matches('\'').count() % 2 == 1;
        if !is_open || end == line.len() {
            let first = offset + end - line[start..end].trim_start().len();
            let text = cell.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(cell);
            cells.push((text.into(), first..first + cell.len()));
            start = end + delimiter.len();
        }
    }
    cells
}

/// A constant data point, which no code ever stores.
fn data_point(file: &Arc<SourceFile>, value: &str) -> Option<Place> {
    let (document, mut found) = (&file.document, None);
    walk(document.root(), |node, ancestors| {
        let is_point = |&outer: &Node| {
            annotations(document, outer)
                .any(|(name, _)| name.starts_with("DataPoint") || name == "TestedOn")
        };
        if document.value_of(node).is_some_and(|own| is_same(&own.to_string(), value))
            && ancestors.iter().any(is_point)
        {
            found.get_or_insert(node.byte_range());
        }
        found.is_none()
    });
    Some(file.place(&file.key, found?))
}
