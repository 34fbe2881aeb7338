//! Turns a syntax tree into the classes and methods of [`super::ir`].

mod expressions;
mod statements;

use std::rc::Rc;
use std::sync::Arc;

use tree_sitter::Node;

use super::ir::{
    ClassId, Expr, Local, LocalIndex, MethodKind, SourceClass, SourceField, SourceMethod, Target,
    Unit, UnitAction,
};
use crate::lang::frameworks::testing::BEFORE_ALL_ANNOTATIONS;
use crate::lang::java::layout::Lines;
use crate::lang::java::syntax::{
    annotations, children, field_text, fields, has_modifier, is_class, simple_name,
};
use crate::sources::project::SourceFile;
use crate::traces::trace::known::Primitive;
use crate::traces::trace::{Symbol, Symbols};

/// Code that is nested deeper is read as an unknown value, which keeps recursion bounded.
const MAX_DEPTH: usize = 200;

/// Adds the classes of a file to `classes`, and returns all their methods and lambdas.
pub fn file(
    file: &Arc<SourceFile>,
    classes: &mut Vec<SourceClass>,
    symbols: &mut Symbols,
) -> Vec<Rc<SourceMethod>> {
    let mut lowering = Lowering {
        file,
        classes,
        symbols,
        methods: Vec::new(),
        class: None,
        body: MethodBuilder::default(),
        depth: 0,
    };
    for node in children(file.document.root()).filter(|&node| is_class(node)) {
        lowering.declared_class(node);
    }
    lowering.methods
}

struct Lowering<'a> {
    file: &'a Arc<SourceFile>,
    classes: &'a mut Vec<SourceClass>,
    symbols: &'a mut Symbols,
    methods: Vec<Rc<SourceMethod>>,
    class: Option<ClassId>,
    body: MethodBuilder,
    depth: usize,
}

/// The method that is being built.
#[derive(Default)]
struct MethodBuilder {
    locals: Vec<Local>,
    in_scope: Vec<LocalIndex>,
    units: Vec<Unit>,
    /// Gathered from the expressions of the unit that comes next.
    calls: Vec<Symbol>,
    targets: Vec<Target>,
    /// The loops, switches and labelled statements around the current statement.
    breakable: Vec<statements::Breakable>,
    /// Each `return`, `break` and `continue` so far, and the units that it can skip.
    escapes: Vec<(usize, std::ops::Range<usize>)>,
    is_in_tight_loop: bool,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.file.document.text_of(node)
    }

    fn field(&self, node: Node, field: &str) -> &'a str {
        field_text(&self.file.document, node, field)
    }

    fn name(&mut self, node: Node, field: &str) -> Symbol {
        self.symbols.intern(self.field(node, field))
    }

    fn lines(&self, node: Node) -> Lines {
        Lines::of(&self.file.document, node.byte_range())
    }

    /// The primitive type of a declarator, or of the elements of its array.
    fn element_type(&self, declaration: Node) -> Option<Primitive> {
        Primitive::named(self.field(declaration, "type").split('[').next()?.trim())
    }

    fn declared_class(&mut self, node: Node) {
        let supertypes = ["superclass", "interfaces"]
            .into_iter()
            .filter_map(|field| node.child_by_field_name(field));
        let supertypes =
            supertypes.chain(children(node).filter(|child| child.kind() == "extends_interfaces"));
        let supertypes = supertypes.flat_map(children).flat_map(|named| match named.kind() {
            "type_list" => children(named).collect(),
            _ => vec![named],
        });
        let supertypes: Vec<_> = supertypes.map(|named| simple_name(self.text(named))).collect();
        if let Some(body) = node.child_by_field_name("body") {
            self.class(self.field(node, "name"), &supertypes, node, body);
        }
    }

    fn class(&mut self, name: &str, supertypes: &[&str], head: Node, body: Node) -> ClassId {
        let id = self.classes.len();
        self.classes.push(SourceClass {
            name: self.symbols.intern(name),
            file: self.file.clone(),
            outer: self.class,
            supertypes: supertypes.iter().map(|name| self.symbols.intern(name)).collect(),
            fields: Vec::new(),
            methods: Vec::new(),
            is_enum: head.kind() == "enum_declaration",
        });
        if self.depth < MAX_DEPTH {
            let outer = self.class.replace(id);
            self.depth += 1;
            self.members(id, head, body);
            self.depth -= 1;
            self.class = outer;
        }
        id
    }

    fn members(&mut self, id: ClassId, head: Node, body: Node) {
        let members: Vec<Node> = children(body)
            .flat_map(|member| match member.kind() {
                "enum_body_declarations" => children(member).collect(),
                _ => vec![member],
            })
            .collect();
        let mut methods = Vec::new();
        for &member in &members {
            match member.kind() {
                "field_declaration" | "constant_declaration" | "enum_constant" => {
                    self.declare_fields(id, member)
                }
                "method_declaration" if member.child_by_field_name("body").is_some() => {
                    methods.push(self.method(member))
                }
                "constructor_declaration" => methods.push(self.constructor(member, &members)),
                _ if is_class(member) => self.declared_class(member),
                _ => {}
            }
        }
        let head_lines = Lines::of(&self.file.document, head.start_byte()..body.start_byte() + 1);
        if !members.iter().any(|member| member.kind() == "constructor_declaration") {
            methods.push(self.build(
                "<init>",
                MethodKind::Implicit,
                head_lines,
                None,
                |lowering| {
                    lowering.emit(
                        head_lines,
                        UnitAction::Run(Expr::Construct { on_this: false, arguments: None }),
                    );
                    lowering.initialisers(&members, false);
                },
            ));
        }
        let lines = self.lines(body);
        methods.push(self.build("<clinit>", MethodKind::Implicit, lines, None, |lowering| {
            lowering.initialisers(&members, true)
        }));
        self.classes[id].methods = methods;
    }

    fn declare_fields(&mut self, id: ClassId, member: Node) {
        let is_enum_constant = member.kind() == "enum_constant";
        let declarators =
            if is_enum_constant { vec![member] } else { fields(member, "declarator") };
        for declarator in declarators {
            let field = SourceField {
                name: self.name(declarator, "name"),
                primitive: Primitive::named(self.field(member, "type"))
                    .filter(|_| self.field(declarator, "dimensions").is_empty()),
                is_static: is_static(member),
                is_final: member.kind() != "field_declaration" || has_modifier(member, "final"),
                is_enum_constant,
            };
            self.classes[id].fields.push(field);
        }
    }

    fn method(&mut self, node: Node) -> Rc<SourceMethod> {
        let mut annotations = annotations(&self.file.document, node);
        let runs_first = annotations.any(|(name, _)| BEFORE_ALL_ANNOTATIONS.contains(&name));
        let kind = if runs_first && has_modifier(node, "static") {
            MethodKind::BeforeAll
        } else {
            MethodKind::Written
        };
        self.build(self.field(node, "name"), kind, self.lines(node), Some(node), |lowering| {
            lowering.statement_in(node, "body");
        })
    }

    fn constructor(&mut self, node: Node, members: &[Node]) -> Rc<SourceMethod> {
        self.build("<init>", MethodKind::Written, self.lines(node), Some(node), |lowering| {
            let Some(body) = node.child_by_field_name("body") else { return };
            let mut statements = children(body).peekable();
            let explicit =
                statements.next_if(|first| first.kind() == "explicit_constructor_invocation");
            let on_this =
                explicit.is_some_and(|call| lowering.field(call, "constructor") == "this");
            let arguments = Some(explicit.map_or_else(Vec::new, |call| lowering.arguments(call)));
            let head = Lines::of(&lowering.file.document, node.start_byte()..body.start_byte() + 1);
            let lines = explicit.map_or(head, |call| lowering.lines(call));
            lowering.emit(lines, UnitAction::Run(Expr::Construct { on_this, arguments }));
            if !on_this {
                // A field's initial value does not see the constructor's parameters.
                let parameters = std::mem::take(&mut lowering.body.in_scope);
                lowering.initialisers(members, false);
                lowering.body.in_scope = parameters;
            }
            statements.for_each(|statement| lowering.statement(statement));
        })
    }

    /// The initial values of fields and the initialiser blocks, in the order of the source.
    fn initialisers(&mut self, members: &[Node], statics: bool) {
        for &member in members.iter().filter(|&&member| is_static(member) == statics) {
            let values = match member.kind() {
                "field_declaration" | "constant_declaration" => fields(member, "declarator"),
                "enum_constant" => vec![member],
                "block" | "static_initializer" => {
                    children(member).for_each(|statement| self.statement(statement));
                    continue;
                }
                _ => continue,
            };
            for declarator in values {
                let value = match (declarator.child_by_field_name("value"), self.class) {
                    (Some(value), _) => self.initial_value(value, self.element_type(member)),
                    (None, Some(class)) if declarator == member => {
                        self.enum_constant(member, class)
                    }
                    (None, _) => continue,
                };
                let target = Expr::Name { name: self.name(declarator, "name"), offset: 0 };
                self.emit(self.lines(member), UnitAction::Run(Expr::assign(target, value)));
            }
        }
    }

    fn enum_constant(&mut self, node: Node, class: ClassId) -> Expr {
        let type_name = self.classes[class].name;
        let name = self.symbols[type_name].to_owned();
        let body =
            node.child_by_field_name("body").map(|body| self.class("", &[&name], node, body));
        Expr::New { type_name, arguments: self.arguments(node), body }
    }

    /// Builds a method or a lambda, whose parameters `declaration` lists.
    fn build(
        &mut self,
        name: &str,
        kind: MethodKind,
        lines: Lines,
        declaration: Option<Node>,
        fill: impl FnOnce(&mut Self),
    ) -> Rc<SourceMethod> {
        let outer = std::mem::take(&mut self.body);
        let list = declaration.and_then(|node| node.child_by_field_name("parameters"));
        let parameters: Vec<Node> = match list {
            Some(lone) if lone.kind() == "identifier" => vec![lone],
            _ => list.into_iter().flat_map(children).collect(),
        };
        for &parameter in &parameters {
            let named = children(parameter)
                .find(|part| part.kind() == "variable_declarator")
                .unwrap_or(parameter);
            let name = self.text(named.child_by_field_name("name").unwrap_or(named));
            self.declare(name, Primitive::named(self.field(parameter, "type")));
        }
        fill(self);
        let mut body = std::mem::replace(&mut self.body, outer);
        statements::widen_regions(&mut body);
        let method = Rc::new(SourceMethod {
            name: self.symbols.intern(name),
            kind,
            class: self.class.unwrap_or_default(),
            lines,
            locals: body.locals,
            parameters: parameters.len(),
            has_varargs: parameters.last().is_some_and(|last| last.kind() == "spread_parameter"),
            returns: declaration.and_then(|node| Primitive::named(self.field(node, "type"))),
            units: body.units,
        });
        self.methods.push(method.clone());
        method
    }

    fn declare(&mut self, name: &str, primitive: Option<Primitive>) -> LocalIndex {
        self.body.locals.push(Local { name: self.symbols.intern(name), primitive });
        self.body.in_scope.push(self.body.locals.len() - 1);
        self.body.locals.len() - 1
    }

    fn emit(&mut self, lines: Lines, action: UnitAction) -> usize {
        let body = &mut self.body;
        let (calls, targets) = (std::mem::take(&mut body.calls), std::mem::take(&mut body.targets));
        body.units.push(Unit {
            lines,
            action,
            calls,
            targets,
            is_in_tight_loop: body.is_in_tight_loop,
        });
        body.units.len() - 1
    }
}

fn is_static(member: Node) -> bool {
    matches!(member.kind(), "static_initializer" | "constant_declaration" | "enum_constant")
        || has_modifier(member, "static")
}
