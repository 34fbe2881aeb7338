//! The declarations of a source file, with their annotations.

use std::sync::Arc;

use tree_sitter::Node;

use crate::base::place::Place;
use crate::lang::frameworks::declarations::is_idle;
use crate::lang::java::syntax::{annotations, field_text, fields, is_class, walk};
use crate::lang::jvm::top_level;
use crate::sources::project::SourceFile;
use crate::traces::trace::Run;

/// A method, a field, a parameter or a record's component.
#[derive(Clone, Copy)]
pub struct DeclaredMember<'f> {
    pub file: &'f SourceFile,
    pub name: &'f str,
    pub node: Node<'f>,
    /// The declaration of its class.
    pub owner: Node<'f>,
}

pub fn members(file: &SourceFile) -> Vec<DeclaredMember<'_>> {
    let mut all = Vec::new();
    walk(file.document.root(), |node, ancestors| {
        let named = match node.kind() {
            "method_declaration" | "formal_parameter" => vec![node],
            "field_declaration" => fields(node, "declarator"),
            _ => Vec::new(),
        };
        if let Some(&owner) = ancestors.iter().rfind(|it| is_class(**it)) {
            let names = named.into_iter().map(|it| field_text(&file.document, it, "name"));
            all.extend(names.map(|name| DeclaredMember { file, name, node, owner }));
        }
        !matches!(node.kind(), "block" | "constructor_body")
    });
    all
}

/// The files of main code that declare a class and its traced superclasses.
pub fn files_of(run: &Run, class: &str) -> Vec<Arc<SourceFile>> {
    let symbols = &run.trace.symbols;
    // A framework's subclass is named after the class that it extends.
    let class = class.split("$$").next().unwrap_or(class);
    let ancestors = run.trace.lineage(symbols.find(class)).skip(1).map(|it| &symbols[it.0]);
    let outermost = [class].into_iter().chain(ancestors).map(top_level);
    outermost.filter_map(|it| run.sources.read(it)).filter(|it| !it.is_test).collect()
}

/// The files of main code that hold all these texts, whether or not they ran.
pub fn files_with(run: &Run, texts: &[&str]) -> Vec<SourceFile> {
    let tree = run.sources.tree();
    let parsed = tree.java_files().iter().filter_map(|path| {
        let text = tree.peek(path).ok()?;
        let has_all = texts.iter().all(|it| text.as_str().contains(it));
        has_all.then(|| SourceFile::parse(path, text))
    });
    parsed.filter(|it| !it.is_test).collect()
}

/// The first string among an annotation's arguments of these names. The empty name is the only argument.
pub fn string_of(file: &SourceFile, annotation: Node, keys: &[&str]) -> Option<String> {
    let (document, mut found) = (&file.document, None);
    walk(annotation.child_by_field_name("arguments")?, |node, _| {
        if node.kind() == "string_literal" && found.is_none() {
            found = document.value_of(node).map(|it| it.to_string());
        }
        node.kind() != "element_value_pair" || keys.contains(&field_text(document, node, "key"))
    });
    found
}

impl<'f> DeclaredMember<'f> {
    pub fn is_method(&self) -> bool {
        self.node.kind() == "method_declaration"
    }

    /// Without those that say nothing about values. Those in a container such as `@Mappings` count singly.
    pub fn annotations(&self) -> Vec<(&'f str, Node<'f>)> {
        let (document, mut all) = (&self.file.document, Vec::new());
        for (name, annotation) in annotations(document, self.node) {
            let count = all.len();
            walk(annotation, |node, _| {
                let inner = field_text(document, node, "name");
                if node.kind() == "annotation" && name.strip_suffix('s') == Some(inner) {
                    all.push((inner, node));
                }
                true
            });
            if all.len() == count && !name.is_empty() && !is_idle(name) {
                all.push((name, annotation));
            }
        }
        all
    }

    pub fn text_of(&self, node: Node) -> &'f str {
        self.file.document.text_of(node)
    }

    /// The place of one of its annotations, with its own name.
    pub fn at(&self, annotation: Node) -> (Place, &'f str) {
        (self.file.place(&self.file.key, annotation.byte_range()), self.name)
    }

    /// The place of its head, without annotations and body.
    pub fn head(&self) -> (Place, &'f str) {
        let part = |name| self.node.child_by_field_name(name);
        let start = part("type").unwrap_or(self.node).start_byte();
        let end = part("parameters").unwrap_or(self.node).end_byte();
        (self.file.place(&self.file.key, start..end), self.name)
    }
}
