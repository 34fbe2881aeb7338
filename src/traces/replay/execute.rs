//! The instructions that the replay can run by itself. `None` means that it is out of step.

use std::rc::Rc;

use super::Replay;
use super::frame::ShadowFrame;
use super::journal::Provenance;
use super::value::{JvmValue, ShadowValue};
use crate::lang::jvm::{Arithmetic, Constant, Op, Sort};
use crate::traces::recording::events::Observed;
use crate::traces::recording::probes::{self, Probe};
use crate::traces::trace::{Location, Role, Value};

impl<'p> Replay<'p> {
    /// Stops at the next instruction that needs an event.
    pub(super) fn run_ahead(&mut self, frame: &mut ShadowFrame<'p>) -> Option<()> {
        loop {
            self.arrive(frame);
            if waits(frame) {
                return match *frame.op() {
                    Op::Invoke(invocation, callee) => self.begin_call(frame, invocation, callee),
                    _ => Some(()),
                };
            }
            self.execute(frame)?;
            if frame.stack.len() > usize::from(frame.plan.code.max_stack) {
                return None;
            }
        }
    }

    /// Finishes the waiting instruction with what its probe reported.
    pub(super) fn complete(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        seen: Option<Observed>,
    ) -> Option<()> {
        frame.focus(&mut self.shadow.journal);
        let val = seen.map_or(JvmValue::Unknown, |seen| self.shadow.heap.observed(seen));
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

    fn arrive(&mut self, frame: &mut ShadowFrame<'p>) {
        let chooser = frame.join();
        frame.focus(&mut self.shadow.journal);
        self.shadow.journal.charge(1 + frame.decisions.len() / 8);
        if let (Some(_), Some(chosen)) = (chooser, frame.stack.last_mut()) {
            *chosen = self.shadow.derive(chosen.val, [chosen.node, chooser]);
        }
        if frame.plan.code.handlers.iter().any(|handler| handler.covers.start == frame.at) {
            frame.guards_before_try = self.guards.len();
        }
    }

    fn execute(&mut self, frame: &mut ShadowFrame<'p>) -> Option<()> {
        let plan = Rc::clone(&frame.plan);
        match *plan.op(frame.at) {
            Op::If { .. } | Op::Switch { .. } => return self.branch(frame),
            Op::Goto(target) => {
                jump(frame, target);
                return Some(());
            }
            Op::Nop => {}
            Op::Null => self.push_constant(frame, JvmValue::Null),
            Op::Push(sort, number) => {
                self.push_constant(frame, JvmValue::Int(number.into()).convert(sort)?)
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
                let sum = old.val.apply(Arithmetic::Add, JvmValue::Int(step.into()))?;
                self.store(frame, slot, sum, [old.node, constant.flatten()])?;
            }
            Op::Shuffle(shuffle) => shuffle.apply(&mut frame.stack, |slot| slot.val.width())?,
            Op::Monitor => drop(frame.stack.pop()?),
            Op::New(_) => frame.stack.push(self.shadow.new_object()),
            ref op => self.compute(frame, op)?,
        }
        frame.at += 1;
        Some(())
    }

    fn compute(&mut self, frame: &mut ShadowFrame<'p>, op: &Op) -> Option<()> {
        let right = frame.stack.pop()?;
        let is_binary = matches!(op, Op::Arithmetic(..) | Op::Compare(_));
        let left = if is_binary { frame.stack.pop()? } else { ShadowValue::default() };
        let val = match *op {
            Op::Arithmetic(operator, _) => left.val.apply(operator, right.val)?,
            Op::Compare(nan) => {
                JvmValue::Int(left.val.order(right.val).map_or(nan, |it| it as i32))
            }
            Op::Negate(_) => right.val.negate()?,
            Op::Convert(sort) => right.val.convert(sort)?,
            Op::Narrow(letter) => right.val.narrow(letter)?,
            _ => return None,
        };
        // An `int` that becomes a `long` is still the same value.
        let is_same = matches!((op, right.val), (Op::Convert(Sort::Long), JvmValue::Int(_)));
        frame.stack.push(match is_same {
            true => ShadowValue { val, ..right },
            false => self.shadow.derive(val, [left.node, right.node]),
        });
        Some(())
    }

    fn branch(&mut self, frame: &mut ShadowFrame<'p>) -> Option<()> {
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
            self.shadow.journal.node(Role::Branch, way, [first.and_then(|it| it.node), last.node]);
        self.follow_assert(frame, node, next);
        if plan.graph.is_only_way_on(frame.at, next) {
            self.guards.push(node);
            frame.guard = node;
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
    pub(super) fn literals(&mut self, frame: &ShadowFrame<'p>) -> Vec<Provenance> {
        let literals = frame.plan.literals[frame.at].iter();
        literals.map(|&(role, value)| self.shadow.journal.node(role, value, [])).collect()
    }

    fn push_constant(&mut self, frame: &mut ShadowFrame<'p>, val: JvmValue) {
        let node = frame.plan.literal_node(frame.at, &mut self.shadow.journal);
        frame.stack.push(ShadowValue { val, node });
    }

    fn load(&mut self, frame: &mut ShadowFrame<'p>, slot: u16) -> Option<ShadowValue> {
        let loaded = *frame.local(slot)?;
        if let Some(label) = frame.plan.locals[frame.at] {
            self.shadow.log_read(Location::Local, label, loaded);
        }
        (loaded.val != JvmValue::Unknown).then_some(loaded)
    }

    fn store(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        slot: u16,
        val: JvmValue,
        from: [Provenance; 2],
    ) -> Option<()> {
        *frame.local(slot)? = match frame.plan.locals[frame.at] {
            Some(label) => self.shadow.assign(Location::Local, label, val, from),
            None => self.shadow.derive(val, from),
        };
        Some(())
    }
}

fn waits(frame: &ShadowFrame<'_>) -> bool {
    let top = || frame.peek(0).map(|slot| slot.val);
    match frame.op() {
        _ if frame.plan.probes[frame.at] != Probe::None => true,
        Op::Return(_) | Op::Throw => true,
        // These have no probe, as their operand tells whether they throw.
        Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, _) => {
            matches!(top(), Some(JvmValue::Int(0) | JvmValue::Long(0)))
        }
        Op::Monitor => top() == Some(JvmValue::Null),
        op => probes::closes_loop(frame.at, op),
    }
}

fn jump(frame: &mut ShadowFrame<'_>, target: usize) {
    // Each round of a loop is a step of its own, even on one line.
    if target <= frame.at {
        frame.site = None;
    }
    frame.at = target;
}

pub fn number(constant: Constant<'_>) -> Option<JvmValue> {
    Some(match constant {
        Constant::Int(number) => JvmValue::Int(number),
        Constant::Long(number) => JvmValue::Long(number),
        Constant::Float(number) => JvmValue::Float(number),
        Constant::Double(number) => JvmValue::Double(number),
        _ => return None,
    })
}
