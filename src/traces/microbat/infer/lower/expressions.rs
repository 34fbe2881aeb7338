//! Expressions, with local variables resolved to slots.

use tree_sitter::Node;

use super::{Lowering, MAX_DEPTH};
use crate::lang::java::syntax::{children, fields, simple_name};
use crate::traces::microbat::infer::ir::{
    CallExpr, Expr, MethodKind, Target, UnitAction, VariableRef,
};
use crate::traces::trace::known::{Known, Operator, Primitive};

impl Lowering<'_> {
    pub fn expression_in(&mut self, parent: Node, field: &str) -> Expr {
        parent
            .child_by_field_name(field)
            .map_or(Expr::Blend(Vec::new()), |node| self.expression(node))
    }

    pub fn arguments(&mut self, call: Node) -> Vec<Expr> {
        let list = call.child_by_field_name("arguments");
        list.into_iter().flat_map(children).map(|argument| self.expression(argument)).collect()
    }

    /// An expression whose value is dropped.
    pub fn effect(&mut self, node: Node) -> Expr {
        let mut expression = self.expression(node);
        if let Expr::Call(call) = &mut expression {
            call.is_statement = true;
            let mut first = &*call;
            while let Some(Expr::Call(earlier)) = first.receiver.as_deref() {
                first = earlier;
            }
            let receiver = first
                .receiver
                .as_ref()
                .map_or(Some(VariableRef::This), |receiver| receiver.as_variable());
            self.body.targets.extend(receiver.map(|receiver| Target::CallOn(receiver, first.name)));
        }
        expression
    }

    /// The right side of a declaration, where `{1, 2}` takes its type from the left.
    pub fn initial_value(&mut self, node: Node, element: Option<Primitive>) -> Expr {
        if node.kind() != "array_initializer" || self.depth >= MAX_DEPTH {
            return self.expression(node);
        }
        self.depth += 1;
        let elements = children(node).map(|inner| self.initial_value(inner, element)).collect();
        self.depth -= 1;
        Expr::ArrayOf { elements, element, offset: self.input_offset(node) }
    }

    pub fn expression(&mut self, node: Node) -> Expr {
        if let Some(value) = self.literal(node) {
            return Expr::Literal { value, offset: self.input_offset(node) };
        }
        if self.depth >= MAX_DEPTH {
            return Expr::Blend(Vec::new());
        }
        self.depth += 1;
        let expression = self.compound(node);
        self.depth -= 1;
        expression
    }

    fn input_offset(&self, node: Node) -> Option<u32> {
        self.file.is_test.then(|| node.start_byte() as u32)
    }

    fn literal(&mut self, node: Node) -> Option<Known> {
        match node.kind() {
            "true" | "false" => Some(Known::Bool(node.kind() == "true")),
            "null_literal" => Some(Known::Null),
            "class_literal" => Some(Known::Unknown),
            _ => Some(Known::of_literal(&self.file.document.value_of(node)?, self.symbols)),
        }
    }

    fn compound(&mut self, node: Node) -> Expr {
        let offset = node.start_byte() as u32;
        match node.kind() {
            "identifier" => {
                let name = self.symbols.intern(self.text(node));
                let local =
                    self.body.in_scope.iter().rfind(|&&slot| self.body.locals[slot].name == name);
                local.map_or(Expr::Name { name, offset }, |&slot| Expr::Local(slot))
            }
            "this" => Expr::This,
            "super" => Expr::Super,
            "parenthesized_expression" => {
                node.named_child(0).map_or(Expr::Blend(Vec::new()), |inner| self.expression(inner))
            }
            // Fields are looked up by name through the outer objects anyway.
            "field_access" if self.field(node, "field") == "this" => Expr::This,
            "field_access" => Expr::Field {
                object: self.expression_in(node, "object").into(),
                name: self.name(node, "field"),
                offset,
            },
            "array_access" => {
                let array = self.expression_in(node, "array").into();
                Expr::Element { array, index: selector(self.expression_in(node, "index")).into() }
            }
            "assignment_expression" | "update_expression" => self.assignment(node),
            "binary_expression" | "unary_expression" => self.operation(node),
            "ternary_expression" => Expr::Choice(
                ["condition", "consequence", "alternative"]
                    .map(|part| self.expression_in(node, part))
                    .into(),
            ),
            "cast_expression" => Expr::Cast(
                Primitive::named(self.field(node, "type")),
                self.expression_in(node, "value").into(),
            ),
            "instanceof_expression" => Expr::Blend(vec![self.expression_in(node, "left")]),
            "method_invocation" => self.call(node),
            "object_creation_expression" => self.creation(node),
            "array_creation_expression" => self.array(node),
            "lambda_expression" => self.lambda(node),
            _ => Expr::Blend(children(node).map(|part| self.expression(part)).collect()),
        }
    }

    fn assignment(&mut self, node: Node) -> Expr {
        let Some(left) = node.named_child(0) else { return Expr::Blend(Vec::new()) };
        let target = self.expression(left);
        let field_of = || match &target {
            Expr::Field { object, name, .. } => Some(Target::FieldOf(object.as_variable()?, *name)),
            _ => None,
        };
        self.body.targets.extend(target.as_variable().map(Target::Variable).or_else(field_of));
        let (symbol, value, yields_old) = if node.kind() == "update_expression" {
            let is_postfix = left.start_byte() == node.start_byte();
            let sign = node.child(is_postfix.into()).map_or("+", |operator| &operator.kind()[..1]);
            (sign, Expr::constant(Known::Int(1)), is_postfix)
        } else {
            (
                self.field(node, "operator").trim_end_matches('='),
                self.expression_in(node, "right"),
                false,
            )
        };
        Expr::Assign {
            target: target.into(),
            operator: Operator::spelled(symbol),
            value: value.into(),
            yields_old,
        }
    }

    fn operation(&mut self, node: Node) -> Expr {
        let symbol = self.field(node, "operator");
        if let Some((left, operator)) =
            Operator::prefix(symbol).filter(|_| node.kind() == "unary_expression")
        {
            return Expr::Binary(
                operator,
                [Expr::constant(left), self.expression_in(node, "operand")].into(),
            );
        }
        let [left, right] = ["left", "right"].map(|side| self.expression_in(node, side));
        match (symbol, Operator::spelled(symbol)) {
            ("&&", _) => Expr::Choice([left, right, Expr::constant(Known::Bool(false))].into()),
            ("||", _) => Expr::Choice([left, Expr::constant(Known::Bool(true)), right].into()),
            (_, Some(operator)) => Expr::Binary(operator, [left, right].into()),
            (_, None) => Expr::Blend(vec![left, right]),
        }
    }

    fn call(&mut self, node: Node) -> Expr {
        let receiver =
            node.child_by_field_name("object").map(|object| self.expression(object).into());
        let name = self.name(node, "name");
        self.body.calls.push(name);
        Expr::Call(CallExpr {
            receiver,
            name,
            arguments: self.arguments(node),
            is_statement: false,
        })
    }

    fn creation(&mut self, node: Node) -> Expr {
        let name = simple_name(self.field(node, "type"));
        let body = children(node).find(|part| part.kind() == "class_body");
        let body = body.map(|body| self.class("", &[name], node, body));
        self.body.calls.push(self.symbols.intern("<init>"));
        Expr::New { type_name: self.symbols.intern(name), arguments: self.arguments(node), body }
    }

    fn array(&mut self, node: Node) -> Expr {
        let element = self.element_type(node);
        if let Some(value) = node.child_by_field_name("value") {
            return self.initial_value(value, element);
        }
        let dimensions = fields(node, "dimensions");
        let has_all_lengths =
            dimensions.iter().all(|dimension| dimension.kind() == "dimensions_expr");
        let lengths = dimensions
            .into_iter()
            .flat_map(children)
            .map(|length| self.expression(length))
            .collect();
        Expr::NewArray { lengths, element: element.filter(|_| has_all_lengths) }
    }

    fn lambda(&mut self, node: Node) -> Expr {
        Expr::Lambda(self.build(
            "lambda",
            MethodKind::Lambda,
            self.lines(node),
            Some(node),
            |lowering| match node.child_by_field_name("body") {
                Some(body) if body.kind() != "block" => {
                    let value = lowering.expression(body);
                    lowering.emit(lowering.lines(body), UnitAction::Return(Some(value)));
                }
                _ => lowering.statement_in(node, "body"),
            },
        ))
    }
}

/// A literal index says which value is meant, and is no input itself.
fn selector(index: Expr) -> Expr {
    match index {
        Expr::Literal { value, .. } => Expr::constant(value),
        computed => computed,
    }
}
