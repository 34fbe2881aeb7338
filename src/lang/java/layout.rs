//! Which statement, loop and method each line of a file belongs to.

use std::ops::Range;

use tree_sitter::Node;

use super::Document;
use super::syntax::{children, field_text, has_modifier, walk};

/// Lines from 1, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn of(document: &Document, code: Range<usize>) -> Self {
        let line = |offset| document.source().line_of_code(offset);
        Self { first: line(code.start), last: line(code.end.saturating_sub(1).max(code.start)) }
    }

    pub fn single(line: u32) -> Self {
        Self { first: line, last: line }
    }

    pub fn contains(self, line: u32) -> bool {
        self.first <= line && line <= self.last
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn count(self) -> u32 {
        self.last - self.first + 1
    }
}

/// A simple statement, a field, or the head of a compound statement such as `if (a < b)`.
pub struct Statement {
    pub lines: Lines,
    /// Byte offsets as the syntax tree counts them.
    pub code: Range<usize>,
    /// For a switch, the lines of its labels, since they are part of its decision.
    pub labels: Vec<u32>,
}

pub struct MethodExtent {
    pub name: String,
    pub lines: Lines,
    pub code: Range<usize>,
}

#[derive(Default)]
pub struct Layout {
    statements: Vec<Statement>,
    /// For each line, the index of the shortest statement that covers it.
    by_line: Vec<Option<u32>>,
    /// Outer loops come before the loops in them.
    pub loops: Vec<Lines>,
    pub methods: Vec<MethodExtent>,
    /// The name and lines of each enum constant, and each final or static field with an initial value.
    pub constants: Vec<(String, Lines)>,
}

impl Layout {
    pub fn new(document: &Document) -> Self {
        let mut layout = Self::default();
        walk(document.root(), |node, ancestors| {
            layout.note(document, node, ancestors.last().copied());
            true
        });
        layout
    }

    pub fn statement_at(&self, line: u32) -> Option<&Statement> {
        Some(&self.statements[(*self.by_line.get(line as usize)?)? as usize])
    }

    /// The innermost method that covers a line.
    pub fn method_at(&self, line: u32) -> Option<&MethodExtent> {
        self.methods.iter().rfind(|method| method.lines.contains(line))
    }

    fn note(&mut self, document: &Document, node: Node, parent: Option<Node>) {
        let lines = || Lines::of(document, node.byte_range());
        match node.kind() {
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
                self.loops.push(lines());
            }
            "method_declaration" => {
                let name = field_text(document, node, "name").into();
                self.methods.push(MethodExtent { name, lines: lines(), code: node.byte_range() });
            }
            "field_declaration" | "constant_declaration" => self.note_constants(document, node),
            "enum_constant" if node.child_by_field_name("body").is_none() => {
                self.constants.push((field_text(document, node, "name").into(), lines()))
            }
            _ => {}
        }
        let is_lambda_body = parent.is_some_and(|parent| {
            parent.kind() == "lambda_expression" && parent.child_by_field_name("body") == Some(node)
        });
        let code =
            head(node).or((is_lambda_body && node.kind() != "block").then(|| node.byte_range()));
        if let Some(code) = code {
            let labels = labels(node).map(|label| document.line_of(label)).collect();
            self.add(Statement { lines: Lines::of(document, code.clone()), code, labels });
        }
    }

    fn note_constants(&mut self, document: &Document, field: Node) {
        let in_interface = field.kind() == "constant_declaration";
        if in_interface || has_modifier(field, "final") || has_modifier(field, "static") {
            let initialised =
                children(field).filter(|one| one.child_by_field_name("value").is_some());
            self.constants.extend(initialised.map(|declarator| {
                let name = field_text(document, declarator, "name").into();
                (name, Lines::of(document, declarator.byte_range()))
            }));
        }
    }

    fn add(&mut self, statement: Statement) {
        let Lines { first, last } = statement.lines;
        self.by_line.resize(self.by_line.len().max(last as usize + 1), None);
        for slot in &mut self.by_line[first as usize..=last as usize] {
            let longer =
                |old: u32| self.statements[old as usize].lines.count() > statement.lines.count();
            if slot.is_none_or(longer) {
                *slot = Some(self.statements.len() as u32);
            }
        }
        self.statements.push(statement);
    }
}

/// The part of a statement that is not made of other statements.
pub fn head(node: Node) -> Option<Range<usize>> {
    let before = |field| {
        let last = node.child_by_field_name(field)?.prev_sibling()?;
        Some(node.start_byte()..last.end_byte())
    };
    match node.kind() {
        "expression_statement"
        | "local_variable_declaration"
        | "return_statement"
        | "throw_statement"
        | "yield_statement"
        | "break_statement"
        | "continue_statement"
        | "assert_statement"
        | "explicit_constructor_invocation"
        | "field_declaration"
        | "constant_declaration"
        | "enum_constant" => Some(node.byte_range()),
        "if_statement" => before("consequence"),
        "for_statement"
        | "enhanced_for_statement"
        | "while_statement"
        | "switch_expression"
        | "catch_clause"
        | "synchronized_statement"
        | "try_with_resources_statement" => before("body"),
        "do_statement" => Some(node.child_by_field_name("condition")?.byte_range()),
        _ => None,
    }
}

fn labels(switch: Node) -> impl Iterator<Item = Node> {
    let body = switch.child_by_field_name("body").filter(|body| body.kind() == "switch_block");
    let parts = body.into_iter().flat_map(children).flat_map(children);
    parts.filter(|part| part.kind() == "switch_label")
}
