//! The instructions that the replay can run by itself. `None` means that it is out of step.

use std::rc::Rc;

use super::Machine;
use super::frame::Frame;
use super::journal::Source;
use super::value::{Slot, Val};
use crate::recorder::classfile::{Arithmetic, Constant, Op};
use crate::recorder::events::Observed;
use crate::recorder::probes::{self, Probe};
use crate::trace::{Role, Value, Variable};

impl<'p> Machine<'p> {
    /// Stops at the next instruction that needs an event.
    pub(super) fn run_ahead(&mut self, frame: &mut Frame<'p>) -> Option<()> {
        loop {
            self.arrive(frame);
            if waits(frame) {
                return match *frame.op() {
                    Op::Invoke(invocation, callee) => self.begin_call(frame, invocation, callee),
                    _ => Some(()),
                };
            }
            self.execute(frame)?;
            if frame.stack.len() > frame.plan.code.max_stack.into() {
                return None;
            }
        }
    }

    /// Finishes the waiting instruction with what its probe reported.
    pub(super) fn complete(&mut self, frame: &mut Frame<'p>, seen: Option<Observed>) -> Option<()> {
        frame.focus(&mut self.world.journal);
        let val = seen.map_or(Val::Unknown, |seen| self.world.heap.observed(seen));
        match (frame.plan.probes[frame.at], seen) {
            (Probe::None, None) if probes::closes_loop(frame.at, frame.op()) => {
                return self.execute(frame);
            }
            (Probe::Done, None) => {}
            (Probe::Value(sort), Some(seen)) if seen.sort() == sort => {}
            (Probe::This, Some(Observed::Reference(_))) => {}
            _ => return None,
        }
        match frame.op() {
            Op::Invoke(..) => self.finish_call(frame, seen)?,
            Op::Constant(_) => self.push_constant(frame, val),
            _ => self.access_memory(frame, val)?,
        }
        frame.at += 1;
        Some(())
    }

    fn arrive(&mut self, frame: &mut Frame<'p>) {
        let chooser = frame.join();
        frame.focus(&mut self.world.journal);
        self.world.journal.charge(1 + frame.decisions.len() / 8);
        if let (Some(_), Some(chosen)) = (chooser, frame.stack.last_mut()) {
            *chosen = self.world.derive(chosen.val, [chosen.node, chooser]);
        }
        if frame.plan.code.handlers.iter().any(|handler| handler.covers.start == frame.at) {
            frame.guards_before_try = self.guards.len();
        }
    }

    fn execute(&mut self, frame: &mut Frame<'p>) -> Option<()> {
        let plan = Rc::clone(&frame.plan);
        match *plan.op(frame.at) {
            Op::If { .. } | Op::Switch { .. } => return self.branch(frame),
            Op::Goto(target) => {
                jump(frame, target);
                return Some(());
            }
            Op::Nop => {}
            Op::Null => self.push_constant(frame, Val::Null),
            Op::Push(sort, number) => {
                self.push_constant(frame, Val::Int(number.into()).convert(sort)?)
            }
            Op::Constant(index) => {
                self.push_constant(frame, number(plan.class.pool.constant(index))?)
            }
            Op::Load(_, slot) => {
                let loaded = self.load(frame, slot)?;
                frame.stack.push(loaded);
            }
            Op::Store(slot) => {
                let stored = frame.stack.pop()?;
                self.store(frame, slot, stored.val, [stored.node, None])?;
            }
            Op::Increment(slot, step) => {
                let (old, constant) = (self.load(frame, slot)?, self.literals(frame).pop());
                let sum = old.val.apply(Arithmetic::Add, Val::Int(step.into()))?;
                self.store(frame, slot, sum, [old.node, constant.flatten()])?;
            }
            Op::Shuffle(shuffle) => shuffle.apply(&mut frame.stack, |slot| slot.val.width())?,
            Op::Monitor => drop(frame.stack.pop()?),
            Op::New(_) => frame.stack.push(self.world.new_object()),
            ref op => self.compute(frame, op)?,
        }
        frame.at += 1;
        Some(())
    }

    fn compute(&mut self, frame: &mut Frame<'p>, op: &Op) -> Option<()> {
        let right = frame.stack.pop()?;
        let is_binary = matches!(op, Op::Arithmetic(..) | Op::Compare(_));
        let left = if is_binary { frame.stack.pop()? } else { Slot::default() };
        let val = match *op {
            Op::Arithmetic(operator, _) => left.val.apply(operator, right.val)?,
            Op::Compare(nan) => Val::Int(left.val.order(right.val).map_or(nan, |it| it as i32)),
            Op::Negate(_) => right.val.negate()?,
            Op::Convert(sort) => right.val.convert(sort)?,
            Op::Narrow(letter) => right.val.narrow(letter)?,
            _ => return None,
        };
        frame.stack.push(self.world.derive(val, [left.node, right.node]));
        Some(())
    }

    fn branch(&mut self, frame: &mut Frame<'p>) -> Option<()> {
        let plan = Rc::clone(&frame.plan);
        let last = frame.stack.pop()?;
        let (next, way, first) = match *plan.op(frame.at) {
            Op::If { comparison, operands, target } => {
                let first = if operands == 2 { Some(frame.stack.pop()?) } else { None };
                let jumps =
                    first.unwrap_or(last).val.satisfies(comparison, first.and(Some(last.val)));
                // Compilers jump when the condition that was written is false.
                (if jumps { target } else { frame.at + 1 }, Value::Bool(!jumps), first)
            }
            Op::Switch { ref cases, default } => {
                let key = last.val.int()?;
                let next = cases.iter().find(|case| case.0 == key).map_or(default, |case| case.1);
                let way = if next == default { Value::Null } else { Value::Int(key.into()) };
                (next, way, None)
            }
            _ => return None,
        };
        let node =
            self.world.journal.node(Role::Branch, way, [first.and_then(|it| it.node), last.node]);
        if plan.graph.is_only_way_on(frame.at, next) {
            self.guards.push(node);
        } else if plan.graph.returns_from(next) {
            frame.decide(node, plan.graph.join(frame.at));
            self.skip_writes(frame, &plan.skipped_by(frame.at, next), node);
        } else {
            frame.decide(node, None);
        }
        jump(frame, next);
        Some(())
    }

    /// A node for each value that the current instruction spells out.
    pub(super) fn literals(&mut self, frame: &Frame<'p>) -> Vec<Source> {
        let literals = frame.plan.literals[frame.at].iter();
        literals.map(|&(role, value)| self.world.journal.node(role, value, [])).collect()
    }

    fn push_constant(&mut self, frame: &mut Frame<'p>, val: Val) {
        let literal = frame.plan.literals[frame.at].first();
        let node = literal.and_then(|&(role, value)| self.world.journal.node(role, value, []));
        frame.stack.push(Slot { val, node });
    }

    fn load(&mut self, frame: &mut Frame<'p>, slot: u16) -> Option<Slot> {
        let loaded = *frame.local(slot)?;
        if let Some(label) = frame.plan.locals[frame.at] {
            self.world.log_read(Variable::Local, label, loaded.val);
        }
        (loaded.val != Val::Unknown).then_some(loaded)
    }

    fn store(
        &mut self,
        frame: &mut Frame<'p>,
        slot: u16,
        val: Val,
        from: [Source; 2],
    ) -> Option<()> {
        *frame.local(slot)? = match frame.plan.locals[frame.at] {
            Some(label) => self.world.assign(Variable::Local, label, val, from),
            None => self.world.derive(val, from),
        };
        Some(())
    }
}

fn waits(frame: &Frame<'_>) -> bool {
    let top = || frame.peek(0).map(|slot| slot.val);
    match frame.op() {
        _ if frame.plan.probes[frame.at] != Probe::None => true,
        Op::Return(_) | Op::Throw => true,
        // These have no probe, as their operand tells whether they throw.
        Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, _) => {
            matches!(top(), Some(Val::Int(0) | Val::Long(0)))
        }
        Op::Monitor => top() == Some(Val::Null),
        op => probes::closes_loop(frame.at, op),
    }
}

fn jump(frame: &mut Frame<'_>, target: usize) {
    // Each round of a loop is a step of its own, even on one line.
    if target <= frame.at {
        frame.site = None;
    }
    frame.at = target;
}

pub fn number(constant: Constant<'_>) -> Option<Val> {
    Some(match constant {
        Constant::Int(number) => Val::Int(number),
        Constant::Long(number) => Val::Long(number),
        Constant::Float(number) => Val::Float(number),
        Constant::Double(number) => Val::Double(number),
        _ => return None,
    })
}
