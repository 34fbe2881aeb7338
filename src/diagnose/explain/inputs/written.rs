//! From the place of a value to the input that a person would name: its extent, name and text.

use tree_sitter::Node;

use super::{TracedCalls, ValueSite};
use crate::diagnose::explain::explanation::{FlowsIn, Input};
use crate::lang::frameworks::library::TEXT_COMPARISONS;
use crate::lang::java::Document;
use crate::lang::java::layout::Lines;
use crate::lang::java::syntax::{children, field_text, is_constant_name, path_to};
use crate::sources::project::SourceFile;

const MAX_NESTING: usize = 8;

pub fn inputs(sites: &[ValueSite], traced: &TracedCalls) -> Vec<Input> {
    let mut found: Vec<(Input, bool)> =
        sites.iter().filter_map(|site| input(site, traced)).collect();
    // A table over several lines is an input as a whole only if none of its rows is.
    let spans: Vec<_> = found.iter().filter_map(|(input, _)| input.place.span.clone()).collect();
    found.retain(|(input, is_table)| {
        let holds_another = |table: &crate::base::place::Span| {
            spans.iter().any(|row| {
                row.path() == table.path()
                    && row.bytes != table.bytes
                    && table.bytes.contains(&row.bytes.start)
            })
        };
        !(*is_table && input.place.span.as_ref().is_some_and(holds_another))
    });
    found.into_iter().map(|(input, _)| input).collect()
}

/// The input at a site, and whether it is an array over several lines.
fn input(site: &ValueSite, traced: &TracedCalls) -> Option<(Input, bool)> {
    let (file, document) = (&site.file, &site.file.document);
    let path = path_to(document.root(), site.offset);
    let is_value =
        |node: &Node| node.start_byte() == site.offset && is_plain_value(document, *node);
    let mut at = path.iter().position(is_value).unwrap_or(path.len() - 1);
    let is_one_line = |node: Node| Lines::of(document, node.byte_range()).count() == 1;
    let mut value = printed(document, path[at], 0);
    for (index, &outer) in path[..at].iter().enumerate().rev() {
        match outer.kind() {
            "cast_expression" | "array_creation_expression" => {}
            "array_initializer" if is_one_line(outer) => match printed(document, outer, 0) {
                Some(whole) => (at, value) = (index, Some(whole)),
                None => break,
            },
            _ => break,
        }
    }
    let (node, ancestors) = (path[at], &path[..at]);
    let is_array = node.kind() == "array_initializer";
    if is_array && value.is_none() || is_scaffolding(file, node, ancestors, traced) {
        return None;
    }
    let is_name = matches!(node.kind(), "identifier" | "field_access");
    let value = site
        .value
        .clone()
        .filter(|_| is_name)
        .or(value)
        .unwrap_or_else(|| document.text_of(node).into());
    let place = file.place(&file.key, node.byte_range());
    let input =
        Input { place, name: name(document, node, ancestors), value, flows_in: FlowsIn::Buggy };
    Some((input, is_array && !is_one_line(node)))
}

/// A literal, an array initialiser, or a name such as `Mode.RAIL` without what is done to it.
fn is_plain_value(document: &Document, node: Node) -> bool {
    match node.kind() {
        "array_initializer" | "class_literal" => true,
        "field_access" => {
            is_constant_name(field_text(document, node, "field"))
                || document.text_of(node).ends_with(".NaN")
        }
        _ => document.value_of(node).is_some(),
    }
}

/// As `String.valueOf` or `Arrays.deepToString` prints it, if the source alone tells.
fn printed(document: &Document, node: Node, nesting: usize) -> Option<String> {
    let inner = |node| printed(document, node, nesting + 1).filter(|_| nesting < MAX_NESTING);
    match node.kind() {
        _ if nesting > MAX_NESTING => None,
        "true" | "false" | "null_literal" | "class_literal" => Some(document.text_of(node).into()),
        "array_initializer" => {
            Some(format!("[{}]", children(node).map(inner).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        "cast_expression" | "array_creation_expression" => {
            inner(node.child_by_field_name("value")?)
        }
        "identifier" | "field_access" => document
            .text_of(node)
            .rsplit('.')
            .next()
            .filter(|name| is_constant_name(name))
            .map(Into::into),
        _ => Some(document.value_of(node)?.to_string()),
    }
}

/// The variable or element that a value is assigned to.
fn name(document: &Document, node: Node, ancestors: &[Node]) -> Option<String> {
    let is_wrapper = |outer: &&Node| {
        matches!(
            outer.kind(),
            "cast_expression"
                | "parenthesized_expression"
                | "array_creation_expression"
                | "array_initializer"
        )
    };
    let &holder = ancestors.iter().rev().find(|outer| !is_wrapper(outer))?;
    let target = match holder.kind() {
        "variable_declarator" => holder.child_by_field_name("name")?,
        "assignment_expression" => holder.child_by_field_name("left")?,
        _ => return None,
    };
    (target != node).then(|| document.text_of(target).into())
}

/// Values in the slice that nobody means as inputs: a class, the 0 in the head of a `for`, and
/// what `assertTrue` or `assert` compares a result with, which is an expected value.
fn is_scaffolding(file: &SourceFile, node: Node, ancestors: &[Node], traced: &TracedCalls) -> bool {
    let document = &file.document;
    let in_loop_head = ancestors.iter().rev().take(3).any(|outer| {
        outer.kind() == "for_statement"
            && outer
                .child_by_field_name("body")
                .is_some_and(|body| node.end_byte() <= body.start_byte())
    });
    if node.kind() == "class_literal" || (in_loop_head && document.text_of(node) == "0") {
        return true;
    }
    let is_comparison = |outer: &Node| match outer.kind() {
        "binary_expression" => matches!(
            field_text(document, *outer, "operator"),
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||"
        ),
        "unary_expression" => field_text(document, *outer, "operator") == "!",
        "method_invocation" => {
            let (name, lines) =
                (field_text(document, *outer, "name"), Lines::of(document, outer.byte_range()));
            // The project's own `equals` is code under test, and its arguments are inputs.
            let is_own =
                (lines.first..=lines.last).any(|line| traced.contains(&(&file.key, line, name)));
            !is_own
                && (name == "equals"
                    || (node.kind() == "string_literal" && TEXT_COMPARISONS.contains(&name)))
        }
        kind => matches!(kind, "parenthesized_expression" | "argument_list"),
    };
    let mut outwards = ancestors.iter().rev();
    let compares = outwards
        .clone()
        .take_while(|outer| is_comparison(outer))
        .any(|outer| outer.kind() != "argument_list");
    let user = outwards.find(|outer| !is_comparison(outer));
    compares
        && user.is_some_and(|&user| {
            user.kind() == "assert_statement"
                || matches!(
                    field_text(document, user, "name"),
                    "assertTrue" | "assertFalse" | "assertThat"
                )
        })
}
