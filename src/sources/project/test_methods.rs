//! The classes of a Java file, and which of their methods are tests.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::TestName;
use super::test_name::simple_types;
use crate::base::text::{self, Text};
use crate::lang::frameworks::testing::{NEEDED_GROUPS, NEEDED_METHODS, is_test_annotation};
use crate::lang::java::layout::Lines;
use crate::lang::java::syntax::{annotations, children, field_text, has_modifier, is_class, walk};
use crate::lang::java::{Document, LiteralValue};

/// How many of the project's own annotations may lie between a method and `@Test`.
const MAX_COMPOSED: usize = 4;

pub struct DeclaredClass {
    pub file: PathBuf,
    /// The binary name.
    pub name: String,
    /// As they are written, without type arguments.
    pub supertypes: Vec<String>,
    pub imports: Vec<String>,
    /// Also true of an interface.
    pub is_abstract: bool,
    /// Whether it needs an instance of the class around it, as a `@Nested` class does.
    pub is_inner: bool,
    pub lines: Lines,
    pub methods: Vec<DeclaredMethod>,
}

#[derive(Clone)]
pub struct DeclaredMethod {
    pub name: String,
    pub parameters: Vec<String>,
    pub is_test: bool,
    pub needs: Needs,
    pub lines: Lines,
    /// Bytes of the text: the whole declaration, and the name in it.
    pub range: Range<usize>,
    pub name_range: Range<usize>,
}

/// The tests that TestNG must run first.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Needs {
    pub methods: Vec<String>,
    pub groups: bool,
}

/// A test as an editor offers it.
pub struct TestMethod {
    pub name: TestName,
    pub range: Range<usize>,
    pub name_range: Range<usize>,
}

pub fn test_methods(document: &Document, file: &Path) -> Vec<TestMethod> {
    let mut found = Vec::new();
    for class in declared_classes(document, file) {
        let tests = || class.methods.iter().filter(|method| method.is_test);
        found.extend(tests().map(|method| {
            let is_overloaded = tests().filter(|other| other.name == method.name).count() > 1;
            let parameters = is_overloaded.then(|| method.parameters.clone());
            TestMethod {
                name: TestName { parameters, ..TestName::new(&class.name, &method.name) },
                range: method.range.clone(),
                name_range: method.name_range.clone(),
            }
        }));
    }
    found
}

/// Outer classes come before the classes in them. Local classes are left out.
pub fn declared_classes(document: &Document, file: &Path) -> Vec<DeclaredClass> {
    let mut marks = TestMarks { document, file, known: FxHashMap::default(), depth: MAX_COMPOSED };
    let mut found = Vec::new();
    walk(document.root(), |node, ancestors| {
        if is_class(node) {
            let outer: Vec<Node> = ancestors.iter().copied().filter(|&it| is_class(it)).collect();
            found.push(marks.class(node, &outer));
        }
        is_class(node) || matches!(node.kind(), "program" | "class_body" | "interface_body")
    });
    found
}

/// Tells which annotations in one file mark a test.
struct TestMarks<'a> {
    document: &'a Document,
    file: &'a Path,
    known: FxHashMap<String, bool>,
    depth: usize,
}

impl TestMarks<'_> {
    fn class(&mut self, class: Node, outer: &[Node]) -> DeclaredClass {
        let document = self.document;
        let names = outer.iter().chain([&class]).map(|&it| field_text(document, it, "name"));
        let names = names.collect::<Vec<_>>().join("$");
        let is_interface = class.kind() == "interface_declaration";
        let members = class.child_by_field_name("body").into_iter().flat_map(children);
        let methods = members.filter(|member| member.kind() == "method_declaration");
        DeclaredClass {
            file: self.file.into(),
            name: match document.source().package() {
                "" => names,
                package => format!("{package}.{names}"),
            },
            supertypes: supertypes(document, class),
            imports: document.source().imports().iter().map(|it| it.name.clone()).collect(),
            is_abstract: is_interface || has_modifier(class, "abstract"),
            is_inner: class.kind() == "class_declaration"
                && outer.last().is_some_and(|outer| outer.kind() != "interface_declaration")
                && !has_modifier(class, "static"),
            lines: Lines::of(document, class.byte_range()),
            methods: methods.filter_map(|method| self.method(class, method)).collect(),
        }
    }

    fn method(&mut self, class: Node, method: Node) -> Option<DeclaredMethod> {
        let document = self.document;
        let name = method.child_by_field_name("name")?;
        let parameters = parameters(document, method);
        let is_plain = has_modifier(method, "public")
            && !has_modifier(method, "static")
            && field_text(document, method, "type") == "void"
            && annotations(document, method)
                .all(|(name, _)| name == "SuppressWarnings" || name == "Override");
        let is_junit3 = parameters.is_empty()
            && document.text_of(name).starts_with("test")
            && class.child_by_field_name("superclass").is_some()
            && !document
                .source()
                .imports()
                .iter()
                .any(|it| it.name.ends_with(".Test") && it.name.starts_with("org."));
        Some(DeclaredMethod {
            name: document.text_of(name).into(),
            // TestNG's `@Test` on a class marks all its public methods.
            is_test: self.is_marked(method)
                || is_plain && (is_junit3 || self.is_marked(class) && self.is_testng()),
            parameters,
            needs: needs(document, method),
            lines: Lines::of(document, method.byte_range()),
            range: document.range_of(method),
            name_range: document.range_of(name),
        })
    }

    fn is_testng(&self) -> bool {
        self.document.source().tokens().code().contains("org.testng")
    }

    fn is_marked(&mut self, declaration: Node) -> bool {
        let document = self.document;
        let is_method = declaration.kind() != "class_declaration";
        annotations(document, declaration).any(|(name, _)| {
            name == "Test" || is_method && (is_test_annotation(name) || self.is_composed(name))
        })
    }

    /// Whether this is an annotation of the project's own that carries a test annotation.
    fn is_composed(&mut self, name: &str) -> bool {
        if let Some(&known) = self.known.get(name) {
            return known;
        }
        self.known.insert(name.into(), false);
        let is_composed =
            self.declares_marked(name) || self.is_marked_elsewhere(name) == Some(true);
        self.known.insert(name.into(), is_composed);
        is_composed
    }

    fn declares_marked(&mut self, name: &str) -> bool {
        let (document, mut is_marked) = (self.document, false);
        walk(document.root(), |node, _| {
            is_marked |= node.kind() == "annotation_type_declaration"
                && field_text(document, node, "name") == name
                && self.is_marked(node);
            is_class(node) || matches!(node.kind(), "program" | "class_body" | "interface_body")
        });
        is_marked
    }

    /// Looks below the same source root, where imports say that the annotation would be.
    fn is_marked_elsewhere(&self, name: &str) -> Option<bool> {
        let (source, depth) = (self.document.source(), self.depth.checked_sub(1)?);
        let folder = self.file.parent()?;
        let root = folder.ancestors().nth(source.package().split_terminator('.').count())?;
        let imported = source.imports().iter().filter_map(|import| {
            let (package, last) = import.name.rsplit_once('.')?;
            (last == name || last == "*").then(|| root.join(package.replace('.', "/")))
        });
        let mut files = imported.chain([folder.into()]).map(|it| it.join(format!("{name}.java")));
        let file = files.find(|file| file.is_file())?;
        let document = Document::parse(Text::new(text::read(&file, None).ok()?.text), &file);
        let mut marks =
            TestMarks { document: &document, file: &file, known: FxHashMap::default(), depth };
        Some(marks.declares_marked(name))
    }
}

fn supertypes(document: &Document, class: Node) -> Vec<String> {
    let clauses = children(class)
        .filter(|it| matches!(it.kind(), "superclass" | "super_interfaces" | "extends_interfaces"));
    let types = clauses.flat_map(children).flat_map(|node| match node.kind() {
        "type_list" => children(node).collect(),
        _ => vec![node],
    });
    types.filter_map(|it| Some(document.text_of(it).split('<').next()?.trim().into())).collect()
}

fn parameters(document: &Document, method: Node) -> Vec<String> {
    let all = method.child_by_field_name("parameters").into_iter().flat_map(children);
    let types = all.filter_map(|parameter| {
        let written = document.text_of(children(parameter).find(|it| it.kind() != "modifiers")?);
        match parameter.kind() {
            "formal_parameter" => {
                Some(written.to_owned() + field_text(document, parameter, "dimensions"))
            }
            "spread_parameter" => Some(format!("{written}[]")),
            _ => None,
        }
    });
    simple_types(&types.collect::<Vec<_>>().join(","))
}

fn needs(document: &Document, method: Node) -> Needs {
    let mut needs = Needs::default();
    for (_, annotation) in annotations(document, method) {
        walk(annotation, |node, ancestors| {
            let key = ancestors.iter().rfind(|it| it.kind() == "element_value_pair");
            match key.map(|&pair| field_text(document, pair, "key")) {
                Some(NEEDED_GROUPS) => needs.groups = true,
                Some(NEEDED_METHODS) if node.kind() == "string_literal" => {
                    if let Some(name @ LiteralValue::String(_)) = document.value_of(node) {
                        needs.methods.extend(name.to_string().rsplit('.').next().map(String::from));
                    }
                }
                _ => {}
            }
            true
        });
    }
    needs
}
