//! The test methods of a Java file.

use std::ops::Range;

use tree_sitter::Node;

use super::TestName;
use crate::frameworks::testing::TEST_ANNOTATIONS;
use crate::java::Document;
use crate::java::syntax::{annotations, field_text, has_modifier, is_class, walk};

pub struct TestMethod {
    pub name: TestName,
    /// Bytes of the text: the whole declaration, and the name in it.
    pub range: Range<usize>,
    pub name_range: Range<usize>,
}

pub fn test_methods(document: &Document) -> Vec<TestMethod> {
    let mut found = Vec::new();
    walk(document.root(), |node, ancestors| {
        if node.kind() != "method_declaration" {
            return is_class(node) || matches!(node.kind(), "program" | "class_body");
        }
        let classes: Vec<Node> =
            ancestors.iter().copied().filter(|&outer| is_class(outer)).collect();
        if let (Some(&class), Some(name)) = (classes.last(), node.child_by_field_name("name"))
            && is_test(document, class, node)
        {
            let names: Vec<_> =
                classes.iter().map(|&class| field_text(document, class, "name")).collect();
            let class = match document.source().package() {
                "" => names.join("$"),
                package => format!("{package}.{}", names.join("$")),
            };
            found.push(TestMethod {
                name: TestName { class, method: document.text_of(name).into() },
                range: document.range_of(node),
                name_range: document.range_of(name),
            });
        }
        false
    });
    found
}

fn is_test(document: &Document, class: Node, method: Node) -> bool {
    let is_marked =
        |node| annotations(document, node).any(|(name, _)| TEST_ANNOTATIONS.contains(&name));
    let is_plain = has_modifier(method, "public") && annotations(document, method).next().is_none();
    let is_junit3 = field_text(document, class, "superclass").ends_with("TestCase")
        && field_text(document, method, "name").starts_with("test");
    // TestNG's `@Test` on a class marks all its public methods.
    is_marked(method) || is_plain && (is_junit3 || is_marked(class))
}
