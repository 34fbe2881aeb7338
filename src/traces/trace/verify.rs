//! Whether a source file is the one that a trace was recorded from.

use super::{Access, Location, StepId, Trace, Value};
use crate::lang::java;
use crate::lang::java::syntax::{field_text, path_to};
use crate::sources::project::SourceFile;

/// Why this file cannot be the source of a step, if it cannot.
pub fn contradiction(file: &SourceFile, trace: &Trace, step: StepId) -> Option<String> {
    let site = trace.site_of(step);
    let (line, method) = (site.line, &trace.symbols[site.method]);
    if line > file.text().line_of(file.text().as_str().len()) + 1 {
        return Some(format!("line {line} ran, but the file is shorter"));
    }
    // Generated methods, such as bridges and a record's accessors, lie outside all written ones.
    let is_named_in_source = !method.starts_with('<') && !method.contains('$');
    let mut around =
        file.layout.methods.iter().filter(|around| around.lines.contains(line)).peekable();
    let is_inside = around.peek().is_some_and(|outer| outer.lines.count() > 1);
    let is_inner_class = trace.symbols[site.class].contains('$');
    if is_named_in_source
        && is_inside
        && !is_inner_class
        && !around.any(|around| around.name == method)
    {
        return Some(format!("line {line} ran in {method}, but is in another method now"));
    }
    let mut locals = trace.writes(step).filter(|write| write.location == Location::Local);
    locals.find_map(|write| wrong_local(file, trace, line, &write))
}

fn wrong_local(file: &SourceFile, trace: &Trace, line: u32, write: &Access) -> Option<String> {
    let name = &trace.symbols[write.name];
    if !is_surely_written(name) {
        return None;
    }
    let statement = file.layout.statement_at(line);
    let lines =
        statement.map_or(line..=line, |statement| statement.lines.first..=statement.lines.last);
    let mentions = |line| file.line(line).contains(name) || file.line(line).contains("\\u");
    if !lines.into_iter().any(mentions) {
        return Some(format!("line {line} set {name}, but does not mention it now"));
    }
    let written = lone_literal(file, line, name)?;
    let is_other = match (&written, write.value) {
        (java::LiteralValue::String(_), Value::Text(text)) => {
            written.to_string() != trace.symbols[text]
        }
        (_, Value::Int(number)) => written.as_integer().is_some_and(|written| written != number),
        _ => false,
    };
    is_other.then(|| format!("line {line} gave {name} another value than it does now"))
}

/// Compilers and recorders invent variables too, such as `i$`, `CR_4` and `local3`.
fn is_surely_written(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphabetic())
}

/// The literal, if a line is nothing but `Type name = literal;`.
fn lone_literal(file: &SourceFile, line: u32, name: &str) -> Option<java::LiteralValue> {
    let document = &file.document;
    let code = &file.layout.statement_at(line)?.code;
    let path = path_to(document.root(), code.start);
    let declaration = path.into_iter().rfind(|node| node.kind() == "local_variable_declaration")?;
    let declarator = declaration.child_by_field_name("declarator")?;
    let is_alone = declaration.byte_range() == *code && file.line(line).matches(';').count() == 1;
    if !is_alone || field_text(document, declarator, "name") != name {
        return None;
    }
    document.value_of(declarator.child_by_field_name("value")?)
}
