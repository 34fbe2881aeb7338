//! The arguments of a parameterised test that its annotations hold.

use std::sync::Arc;

use tree_sitter::Node;

use crate::explain::explanation::{FlowsIn, Input};
use crate::java::syntax::{annotations, children, field_text, path_to};
use crate::project::SourceFile;

/// The input for one parameter in one invocation of the method at `line`.
pub fn input(
    file: &Arc<SourceFile>,
    line: u32,
    parameter: usize,
    invocation: usize,
    value: Option<String>,
) -> Option<Input> {
    let document = &file.document;
    let start = file.layout.method_at(line)?.code.start;
    let method = path_to(document.root(), start)
        .into_iter()
        .rfind(|node| node.kind() == "method_declaration")?;
    let mut rows = annotations(document, method).flat_map(|(name, annotation)| match name {
        "NullSource" | "EmptySource" => vec![annotation],
        "NullAndEmptySource" => vec![annotation; 2],
        "ValueSource" | "CsvSource" | "EnumSource" => listed(file, name, annotation),
        _ => Vec::new(),
    });
    let source = annotations(document, method).find(|(name, _)| name.ends_with("Source"));
    let row = rows.nth(invocation).or(source.map(|(_, annotation)| annotation))?;
    let declared = children(method.child_by_field_name("parameters")?).nth(parameter);
    let name = declared.map(|declared| field_text(document, declared, "name").into());
    Some(Input {
        place: file.place(&file.key, row.byte_range()),
        name,
        value: value?,
        flows_in: FlowsIn::Buggy,
    })
}

/// The values that an annotation lists, one for each invocation.
fn listed<'t>(file: &SourceFile, name: &str, annotation: Node<'t>) -> Vec<Node<'t>> {
    let arguments = annotation.child_by_field_name("arguments").into_iter().flat_map(children);
    let mut lists = arguments.filter_map(|argument| {
        match (name, field_text(&file.document, argument, "key")) {
            ("EnumSource", "names") | ("CsvSource", "value") => {
                argument.child_by_field_name("value")
            }
            ("CsvSource", "") => Some(argument),
            ("ValueSource", _) => argument.child_by_field_name("value"),
            _ => None,
        }
    });
    match lists.next() {
        Some(list) if list.kind() == "element_value_array_initializer" => children(list).collect(),
        single => Vec::from_iter(single),
    }
}
