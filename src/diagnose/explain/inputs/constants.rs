//! Constant expressions, folded as the compiler folds them.

use std::sync::Arc;

use tree_sitter::Node;

use super::ValueSite;
use crate::lang::java::syntax::{field_text, fields, has_modifier, is_constant_name, walk};
use crate::sources::project::SourceFile;
use crate::traces::trace::Symbols;
use crate::traces::trace::known::{Known, Operator, Primitive};

/// Also ends a cycle of constants, which only source with errors has.
const MAX_DEPTH: usize = 40;
const MAX_PARTS: usize = 1000;

/// A constant expression, and where the values that it is made of are written.
pub struct Folded {
    /// Unknown if it uses a constant from outside the tests.
    pub value: Known,
    pub parts: Vec<ValueSite>,
}

pub struct ConstantFolder<'a> {
    /// The test code, in which named constants are looked for.
    pub files: &'a [Arc<SourceFile>],
    pub symbols: &'a mut Symbols,
    pub parts_seen: usize,
}

impl ConstantFolder<'_> {
    /// `None` if the node is no constant expression.
    pub fn fold(&mut self, file: &Arc<SourceFile>, node: Node, depth: usize) -> Option<Folded> {
        self.parts_seen = if depth == 0 { 0 } else { self.parts_seen + 1 };
        if depth > MAX_DEPTH || self.parts_seen > MAX_PARTS {
            return None;
        }
        let document = &file.document;
        let leaf = |value| {
            Some(Folded {
                value,
                parts: vec![ValueSite {
                    file: file.clone(),
                    offset: node.start_byte(),
                    value: None,
                }],
            })
        };
        if let Some(literal) = document.value_of(node) {
            return leaf(Known::of_literal(&literal, self.symbols));
        }
        let mut inner = |field| self.fold(file, node.child_by_field_name(field)?, depth + 1);
        match node.kind() {
            "true" | "false" => leaf(Known::Bool(node.kind() == "true")),
            "null_literal" if depth == 0 => leaf(Known::Null),
            "class_literal" if depth == 0 => leaf(Known::Unknown),
            "parenthesized_expression" => self.fold(file, node.named_child(0)?, depth + 1),
            "cast_expression" => {
                let to = Primitive::named(field_text(document, node, "type"))?;
                inner("value")
                    .map(|folded| Folded { value: folded.value.convert(Some(to)), ..folded })
            }
            "unary_expression" => {
                let (left, operator) = Operator::prefix(field_text(document, node, "operator"))?;
                let folded = inner("operand")?;
                Some(Folded { value: operator.apply(left, folded.value, self.symbols), ..folded })
            }
            "binary_expression" => {
                let operator = Operator::spelled(field_text(document, node, "operator"))?;
                let (right, mut left) = (inner("right")?, inner("left")?);
                left.parts.extend(right.parts);
                Some(Folded {
                    value: operator.apply(left.value, right.value, self.symbols),
                    ..left
                })
            }
            "identifier" | "field_access" => {
                let (qualifier, name) =
                    document.text_of(node).rsplit_once('.').unwrap_or(("", document.text_of(node)));
                let known = Known::of_jdk_constant(qualifier, name);
                match self.declaration(file, node, qualifier, name) {
                    Some((owner, offset)) => self.declared_value(&owner, offset, depth),
                    None if known != Known::Unknown || is_constant_name(name) => leaf(known),
                    None => None,
                }
            }
            _ => None,
        }
    }

    /// The file and the place of the declarator that a name in test code refers to.
    fn declaration(
        &self,
        file: &Arc<SourceFile>,
        user: Node,
        qualifier: &str,
        name: &str,
    ) -> Option<(Arc<SourceFile>, usize)> {
        let class =
            qualifier.rsplit('.').next().filter(|&class| !class.is_empty() && class != "this");
        let may_declare = |file: &&Arc<SourceFile>| {
            let is_named =
                class.is_none_or(|class| file.text().as_str().contains(&format!("class {class}")));
            is_named && file.layout.constants.iter().any(|(constant, _)| constant == name)
        };
        let own = [file].into_iter().filter(|file| qualifier.is_empty() || may_declare(file));
        own.chain(self.files.iter().filter(may_declare)).find_map(|owner| {
            let is_own = Arc::ptr_eq(owner, file);
            let mut found = None;
            walk(owner.document.root(), |node, ancestors| {
                let holds_user =
                    |scope: &Node| is_own && scope.byte_range().contains(&user.start_byte());
                if matches!(node.kind(), "variable_declarator" | "formal_parameter")
                    && field_text(&owner.document, node, "name") == name
                {
                    let is_field = ancestors.last().is_some_and(|parent| {
                        matches!(parent.kind(), "field_declaration" | "constant_declaration")
                    });
                    let is_local = ancestors.iter().rev().nth(1).is_some_and(holds_user)
                        && node.start_byte() < user.start_byte();
                    if is_field && found.is_none() || !is_field && is_local {
                        found = Some(node.start_byte());
                    }
                }
                !matches!(node.kind(), "method_declaration" | "constructor_declaration")
                    || holds_user(&node)
            });
            Some((owner.clone(), found?))
        })
    }

    /// The value of a `final` variable, if it is a constant.
    fn declared_value(
        &mut self,
        file: &Arc<SourceFile>,
        declarator: usize,
        depth: usize,
    ) -> Option<Folded> {
        let path = crate::lang::java::syntax::path_to(file.document.root(), declarator);
        let declaration =
            *path.iter().rfind(|node| node.child_by_field_name("declarator").is_some())?;
        let is_final =
            has_modifier(declaration, "final") || declaration.kind() == "constant_declaration";
        let type_name = field_text(&file.document, declaration, "type");
        if !is_final
            || Primitive::named(type_name).is_none() && !matches!(type_name, "String" | "var")
        {
            return None;
        }
        let declarator = fields(declaration, "declarator")
            .into_iter()
            .find(|node| node.start_byte() == declarator)?;
        let folded = self.fold(file, declarator.child_by_field_name("value")?, depth + 1)?;
        Some(Folded { value: folded.value.convert(Primitive::named(type_name)), ..folded })
    }
}
