//! Potential dependences. A branch that skips a write decides the value as much as one that makes
//! it: after `if (vip) price -= 5;` the price depends on `vip` either way.

use super::Replay;
use super::execute::number;
use super::frame::ShadowFrame;
use super::heap::Key;
use super::journal::Provenance;
use super::plan::{AccessPath, Effect, MAX_PLANNED_EFFECTS, MethodPlan};
use super::value::{JvmValue, ShadowValue};
use crate::lang::jvm::{Member, Op};
use crate::traces::trace::{EdgeKind, Value};

/// How many levels of skipped calls are looked into.
const MAX_DEPTH: usize = 3;
/// How many writes and calls are looked at for one branch.
const MAX_EFFECTS: usize = 100;

/// A method's code, with what its locals hold or would have held.
struct SkippedScope<'a, 'p> {
    plan: &'a MethodPlan<'p>,
    locals: &'a mut [ShadowValue],
    depth: usize,
}

struct Skip {
    branch: Provenance,
    effects_left: usize,
    /// Whether a limit has hidden some of what was skipped.
    is_partial: bool,
}

impl<'p> Replay<'p> {
    pub(super) fn skip_writes(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        effects: &[Effect],
        branch: Provenance,
    ) {
        let mut scope = SkippedScope { plan: &frame.plan, locals: &mut frame.locals, depth: 0 };
        self.shadow.journal.edge_kind = Some(EdgeKind::SkippedWrite);
        let mut skip = Skip { branch, effects_left: MAX_EFFECTS, is_partial: false };
        self.skip_all(&mut scope, effects, &mut skip);
        self.partial_skips.extend(branch.filter(|_| skip.is_partial));
        self.shadow.journal.edge_kind = None;
    }

    fn skip_all(&mut self, scope: &mut SkippedScope<'_, 'p>, effects: &[Effect], skip: &mut Skip) {
        skip.is_partial |= effects.len() >= MAX_PLANNED_EFFECTS;
        for effect in effects {
            let Some(left) = skip.effects_left.checked_sub(1) else {
                skip.is_partial = true;
                return;
            };
            skip.effects_left = left;
            match effect {
                Effect::Call { callee, has_receiver, arguments } => {
                    self.skip_call(scope, *callee, *has_receiver, arguments, skip)
                }
                _ => self.skip_write(scope, effect, skip.branch),
            };
        }
    }

    fn skip_write(
        &mut self,
        scope: &mut SkippedScope<'_, 'p>,
        effect: &Effect,
        branch: Provenance,
    ) -> Option<()> {
        let id = |field| Some(scope.plan.fields.get(field)?.id);
        let target = match effect {
            Effect::Assign(AccessPath::Local(slot)) => scope.locals.get_mut(usize::from(*slot))?,
            Effect::Assign(AccessPath::Static(field)) => {
                self.statics.entry(id(field)?).or_default()
            }
            Effect::Assign(AccessPath::Field(owner, field)) => {
                let owner = self.look_up(scope, owner)?.object()?;
                self.shadow.heap.parts_mut(owner).field_mut(id(field)?)
            }
            Effect::Element { array, index } => {
                let array = self.look_up(scope, array)?.object()?;
                let index = self.look_up(scope, index)?.index();
                let index = index.filter(|index| *index < self.shadow.heap.object(array).detail)?;
                self.shadow.heap.parts_mut(array).elements.entry(index).or_default()
            }
            _ => return None,
        };
        self.shadow.journal.extend(&mut target.node, [branch]);
        Some(())
    }

    fn skip_call(
        &mut self,
        scope: &SkippedScope<'_, 'p>,
        callee: u16,
        has_receiver: bool,
        arguments: &[AccessPath],
        skip: &mut Skip,
    ) -> Option<()> {
        let member = scope.plan.callees.get(&callee)?.member;
        let receiver =
            if has_receiver { self.look_up(scope, arguments.first()?)? } else { JvmValue::Null };
        let class =
            self.shadow.heap.class_name(receiver, &self.shadow.journal.symbols).replace('.', "/");
        let program = self.shadow.program;
        let overriding = program.resolve(Member { owner: &class, ..member });
        let Some(method) = overriding.or_else(|| program.resolve(member)) else {
            let key = arguments.get(1).map_or(Key::Unknown, |place| self.key_at(scope, place));
            return self.shadow.skip_change(receiver, member, key, skip.branch);
        };
        let plan = self.plan(method)?;
        if scope.depth == MAX_DEPTH {
            // A method that calls itself has been looked into already.
            skip.is_partial |=
                plan.number != scope.plan.number && !plan.skipped_with_call().is_empty();
            return None;
        }
        let mut locals = vec![ShadowValue::default(); plan.code.max_locals.into()];
        for ((slot, _), place) in plan.parameters.iter().zip(arguments) {
            locals.get_mut(usize::from(*slot))?.val =
                self.look_up(scope, place).unwrap_or_default();
        }
        let mut inner = SkippedScope { plan: &plan, locals: &mut locals, depth: scope.depth + 1 };
        self.skip_all(&mut inner, &plan.skipped_with_call(), skip);
        Some(())
    }

    fn key_at(&self, scope: &SkippedScope<'_, 'p>, place: &AccessPath) -> Key {
        if let AccessPath::Constant(at) = place
            && let [(_, Value::Text(text))] = scope.plan.literals[*at][..]
        {
            return Key::Text(text);
        }
        self.shadow.heap.key(self.look_up(scope, place).unwrap_or_default())
    }

    fn look_up(&self, scope: &SkippedScope<'_, 'p>, place: &AccessPath) -> Option<JvmValue> {
        let id = |field| Some(scope.plan.fields.get(field)?.id);
        Some(match place {
            AccessPath::Local(slot) => scope.locals.get(usize::from(*slot))?.val,
            AccessPath::Static(field) => self.statics.get(&id(field)?)?.val,
            AccessPath::Field(owner, field) => {
                self.shadow.heap.parts(self.look_up(scope, owner)?.object()?).field(id(field)?)?.val
            }
            AccessPath::Constant(at) => match *scope.plan.op(*at) {
                Op::Push(sort, number) => JvmValue::Int(number.into()).convert(sort)?,
                Op::Constant(index) => number(scope.plan.class.pool.constant(index))?,
                _ => return None,
            },
            AccessPath::Unknown | AccessPath::NewArray(_) => return None,
        })
    }
}
