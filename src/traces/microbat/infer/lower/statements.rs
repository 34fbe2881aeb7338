//! Statements as units and jumps.

use std::ops::Range;

use tree_sitter::Node;

use super::{Lowering, MAX_DEPTH, MethodBuilder};
use crate::lang::java::layout::{self, Lines};
use crate::lang::java::syntax::{children, fields, is_class};
use crate::traces::microbat::infer::ir::{CallExpr, ControlRegion, Expr, LocalIndex, UnitAction};
use crate::traces::trace::known::{Known, Primitive};

/// How many variables may potentially depend on one decision, and how many units are searched for them.
const MAX_TARGETS: usize = 16;
const MAX_UNITS_SEARCHED: usize = 200;

/// A statement that `break` can leave.
#[derive(Default)]
pub struct Breakable {
    label: Option<String>,
    is_loop: bool,
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

impl Lowering<'_> {
    pub fn statement_in(&mut self, parent: Node, field: &str) {
        if let Some(node) = parent.child_by_field_name(field) {
            self.scoped(|lowering| lowering.statement(node));
        }
    }

    pub fn statement(&mut self, node: Node) {
        if self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        let lines = self.head_lines(node);
        match node.kind() {
            "local_variable_declaration" => self.declaration(node, lines),
            "expression_statement" => {
                children(node).for_each(|expression| self.run(expression, lines))
            }
            "if_statement" => self.if_statement(node, lines),
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
                self.scoped(|lowering| lowering.loop_statement(node, lines, None));
            }
            "switch_expression" => self.scoped(|lowering| lowering.switch(node, lines)),
            "try_statement" | "try_with_resources_statement" => {
                self.scoped(|lowering| lowering.try_statement(node))
            }
            "labeled_statement" => self.labelled(node),
            "break_statement" | "continue_statement" => self.leave(node, lines),
            "return_statement" => {
                let value = node.named_child(0).map(|value| self.expression(value));
                let at = self.emit(lines, UnitAction::Return(value));
                self.body.escapes.push((at, 0..usize::MAX));
            }
            "throw_statement" => {
                let exception = node
                    .named_child(0)
                    .map_or(Expr::Blend(Vec::new()), |value| self.expression(value));
                self.emit(lines, UnitAction::Throw(exception));
            }
            "synchronized_statement" => self.statement_in(node, "body"),
            "block" => {
                self.scoped(|lowering| children(node).for_each(|inner| lowering.statement(inner)))
            }
            _ if is_class(node) => self.declared_class(node),
            _ => {}
        }
        self.depth -= 1;
    }

    fn head_lines(&self, node: Node) -> Lines {
        Lines::of(&self.file.document, layout::head(node).unwrap_or(node.byte_range()))
    }

    fn scoped(&mut self, fill: impl FnOnce(&mut Self)) {
        let visible = self.body.in_scope.len();
        fill(self);
        self.body.in_scope.truncate(visible);
    }

    fn here(&self) -> usize {
        self.body.units.len()
    }

    fn run(&mut self, node: Node, lines: Lines) {
        let expression = self.effect(node);
        self.emit(lines, UnitAction::Run(expression));
    }

    fn declaration(&mut self, node: Node, lines: Lines) {
        for declarator in fields(node, "declarator") {
            self.variable(node, declarator, lines);
        }
    }

    fn variable(&mut self, declaration: Node, declarator: Node, lines: Lines) {
        let is_array = !self.field(declarator, "dimensions").is_empty();
        let primitive = Primitive::named(self.field(declaration, "type")).filter(|_| !is_array);
        let slot = self.declare(self.field(declarator, "name"), primitive);
        if let Some(value) = declarator.child_by_field_name("value") {
            let value = self.initial_value(value, self.element_type(declaration));
            self.set(slot, value, lines);
        }
    }

    fn set(&mut self, slot: LocalIndex, value: Expr, lines: Lines) {
        self.emit(lines, UnitAction::Run(Expr::assign(Expr::Local(slot), value)));
    }

    fn branch(&mut self, condition: Expr, lines: Lines) -> usize {
        self.emit(
            lines,
            UnitAction::Branch { condition, otherwise: 0, reach: ControlRegion::default() },
        )
    }

    fn goto(&mut self, target: usize) -> usize {
        self.emit(Lines::default(), UnitAction::Goto(target))
    }

    /// Points the jump or the failing branch at `from` to `target`.
    fn aim(&mut self, from: usize, target: usize) {
        match &mut self.body.units[from].action {
            UnitAction::Goto(to)
            | UnitAction::Leave(to)
            | UnitAction::Branch { otherwise: to, .. } => *to = target,
            _ => {}
        }
    }

    fn set_reach(&mut self, decision: usize, units: Range<usize>) {
        if let Some(reach) = self.body.units[decision].action.reach_mut() {
            reach.units = units;
        }
    }

    fn if_statement(&mut self, node: Node, lines: Lines) {
        let condition = self.expression_in(node, "condition");
        let branch = self.branch(condition, lines);
        self.statement_in(node, "consequence");
        let skip = self.goto(0);
        self.aim(branch, self.here());
        self.statement_in(node, "alternative");
        self.aim(skip, self.here());
        self.set_reach(branch, branch + 1..self.here());
    }

    fn loop_statement(&mut self, node: Node, lines: Lines, label: Option<String>) {
        let first_inner = node.child_by_field_name("body").map(|body| match body.kind() {
            "block" => body.named_child(0).unwrap_or(body),
            _ => body,
        });
        let is_tight = first_inner.is_some_and(|inner| self.lines(inner).overlaps(lines));
        let was_tight = self.body.is_in_tight_loop;
        self.body.is_in_tight_loop |= is_tight;
        let cursor = self.loop_start(node, lines);
        self.body.breakable.push(Breakable { label, is_loop: true, ..Breakable::default() });

        let (start, tests_last) = (self.here(), node.kind() == "do_statement");
        let mut branch = if tests_last { None } else { self.loop_test(node, cursor, lines) };
        if let Some(cursor) = cursor {
            let item =
                self.declare(self.field(node, "name"), Primitive::named(self.field(node, "type")));
            let next = self.call_on(Expr::Local(cursor), "next");
            self.set(item, next, lines);
        }
        self.statement_in(node, "body");
        let next_round = self.here();
        fields(node, "update").into_iter().for_each(|update| self.run(update, lines));
        if tests_last {
            branch = self.loop_test(node, None, lines);
        }
        self.goto(start);

        self.body.is_in_tight_loop = was_tight;
        if let Some(branch) = branch {
            self.aim(branch, self.here());
            self.set_reach(branch, start..self.here());
        }
        self.close_breakable(start, next_round);
    }

    /// Emits what runs once before a loop. For `for (x : xs)`, returns the slot of its iterator.
    fn loop_start(&mut self, node: Node, lines: Lines) -> Option<LocalIndex> {
        for init in fields(node, "init") {
            match init.kind() {
                "local_variable_declaration" => self.declaration(init, lines),
                _ => self.run(init, lines),
            }
        }
        let items = self.expression(node.child_by_field_name("value")?);
        let (cursor, iterator) = (self.declare("", None), self.call_on(items, "iterator"));
        self.set(cursor, iterator, lines);
        Some(cursor)
    }

    fn loop_test(&mut self, node: Node, cursor: Option<LocalIndex>, lines: Lines) -> Option<usize> {
        let condition = match cursor {
            Some(cursor) => self.call_on(Expr::Local(cursor), "hasNext"),
            None => self.expression(node.child_by_field_name("condition")?),
        };
        // The compiler emits nothing for `while (true)`.
        let is_endless = matches!(condition, Expr::Literal { value: Known::Bool(true), .. });
        (!is_endless).then(|| self.branch(condition, lines))
    }

    fn call_on(&mut self, receiver: Expr, name: &str) -> Expr {
        let name = self.symbols.intern(name);
        self.body.calls.push(name);
        Expr::Call(CallExpr {
            receiver: Some(receiver.into()),
            name,
            arguments: Vec::new(),
            is_statement: false,
        })
    }

    fn labelled(&mut self, node: Node) {
        let (Some(label), Some(inner)) = (node.named_child(0), node.named_child(1)) else { return };
        let label = Some(self.text(label).to_owned());
        if ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"]
            .contains(&inner.kind())
        {
            return self.scoped(|lowering| {
                lowering.loop_statement(inner, lowering.head_lines(inner), label)
            });
        }
        let start = self.here();
        self.body.breakable.push(Breakable { label, ..Breakable::default() });
        self.statement(inner);
        self.close_breakable(start, start);
    }

    fn leave(&mut self, node: Node, lines: Lines) {
        let label = node.named_child(0).map(|label| self.text(label));
        let continues = node.kind() == "continue_statement";
        let at = self.emit(lines, UnitAction::Leave(self.here() + 1));
        let target = self.body.breakable.iter_mut().rfind(|outer| match label {
            Some(_) => outer.label.as_deref() == label,
            None => outer.is_loop || !continues && outer.label.is_none(),
        });
        if let Some(target) = target {
            if continues { &mut target.continues } else { &mut target.breaks }.push(at);
        }
    }

    fn close_breakable(&mut self, start: usize, next_round: usize) {
        let Some(Breakable { breaks, continues, .. }) = self.body.breakable.pop() else { return };
        let end = self.here();
        for at in breaks {
            self.aim(at, end);
            self.body.escapes.push((at, start..end));
        }
        for at in continues {
            self.aim(at, next_round);
            self.body.escapes.push((at, at..next_round));
        }
    }

    fn switch(&mut self, node: Node, lines: Lines) {
        let subject = self.expression_in(node, "condition");
        let switch = self.emit(lines, UnitAction::Goto(0));
        self.body.breakable.push(Breakable::default());
        let (mut arms, mut default, mut exits) = (Vec::new(), None, Vec::new());
        for group in node.child_by_field_name("body").into_iter().flat_map(children) {
            for part in children(group) {
                match part.kind() {
                    "switch_label" if part.named_child_count() == 0 => default = Some(self.here()),
                    "switch_label" => arms.push((
                        children(part).map(|label| self.expression(label)).collect(),
                        self.here(),
                    )),
                    _ => self.statement(part),
                }
            }
            if group.kind() == "switch_rule" {
                exits.push(self.goto(0));
            }
        }
        let end = self.here();
        exits.into_iter().for_each(|exit| self.aim(exit, end));
        let reach = ControlRegion { units: switch + 1..end, targets: Vec::new() };
        self.body.units[switch].action =
            UnitAction::Switch { subject, arms, default: default.unwrap_or(end), reach };
        self.close_breakable(switch + 1, end);
    }

    /// No jump leads to a handler: the replay goes there when the trace does.
    fn try_statement(&mut self, node: Node) {
        for resource in node.child_by_field_name("resources").into_iter().flat_map(children) {
            self.variable(resource, resource, self.head_lines(node));
        }
        self.statement_in(node, "body");
        let mut exits = Vec::new();
        for clause in children(node).filter(|clause| clause.kind() == "catch_clause") {
            exits.push(self.goto(0));
            self.scoped(|lowering| {
                let name =
                    clause.named_child(0).map_or("", |parameter| lowering.field(parameter, "name"));
                let action = UnitAction::Catch {
                    exception: lowering.declare(name, None),
                    reach: ControlRegion::default(),
                };
                let catch = lowering.emit(lowering.head_lines(clause), action);
                lowering.statement_in(clause, "body");
                lowering.set_reach(catch, catch + 1..lowering.here());
            });
        }
        exits.into_iter().for_each(|exit| self.aim(exit, self.here()));
        let finally = children(node).filter(|clause| clause.kind() == "finally_clause");
        finally.flat_map(children).for_each(|block| self.statement(block));
    }
}

/// Widens each decision to what a `return`, `break` or `continue` under it can skip. A `throw` does
/// not count, or every value that a guard checks would be an input of all that follows.
pub fn widen_regions(body: &mut MethodBuilder) {
    body.escapes.sort_by_key(|(at, _)| *at);
    for index in 0..body.units.len() {
        let Some(mut units) = body.units[index].action.reach_mut().map(|reach| reach.units.clone())
        else {
            continue;
        };
        let inside = |bound: usize| body.escapes.partition_point(|(at, _)| *at < bound);
        let escapes = &body.escapes[inside(units.start)..inside(units.end)];
        let mut ahead = units.clone();
        for (_, skipped) in escapes.iter().take(MAX_UNITS_SEARCHED) {
            units = units.start.min(skipped.start)..units.end.max(skipped.end);
            ahead.end = units.end;
        }
        let mut targets = Vec::new();
        let searched = body.units.iter().take(ahead.end).skip(ahead.start).take(MAX_UNITS_SEARCHED);
        for &target in searched.flat_map(|unit| &unit.targets) {
            if targets.len() < MAX_TARGETS && !targets.contains(&target) {
                targets.push(target);
            }
        }
        if let Some(reach) = body.units[index].action.reach_mut() {
            *reach = ControlRegion { units, targets };
        }
    }
}
