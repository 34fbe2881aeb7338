//! A branch that skips a write decides the value as much as one that makes it: after
//! `if (vip) price -= 5;` the price depends on `vip` either way.

use super::Machine;
use super::execute::number;
use super::frame::Frame;
use super::heap::Key;
use super::journal::Source;
use super::plan::{Effect, Place, Plan};
use super::value::{Slot, Val};
use crate::recorder::classfile::{Member, Op};
use crate::trace::Value;

/// How many levels of skipped calls are looked into.
const MAX_DEPTH: usize = 3;
/// How many writes and calls are looked at for one branch.
const MAX_EFFECTS: usize = 100;

/// A method's code, with what its locals hold or would have held.
struct Scope<'a, 'p> {
    plan: &'a Plan<'p>,
    locals: &'a mut [Slot],
    depth: usize,
}

struct Skip {
    branch: Source,
    effects_left: usize,
}

impl<'p> Machine<'p> {
    pub(super) fn skip_writes(
        &mut self,
        frame: &mut Frame<'p>,
        effects: &[Effect],
        branch: Source,
    ) {
        let mut scope = Scope { plan: &frame.plan, locals: &mut frame.locals, depth: 0 };
        self.skip_all(&mut scope, effects, &mut Skip { branch, effects_left: MAX_EFFECTS });
    }

    fn skip_all(&mut self, scope: &mut Scope<'_, 'p>, effects: &[Effect], skip: &mut Skip) {
        for effect in effects {
            let Some(left) = skip.effects_left.checked_sub(1) else { return };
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
        scope: &mut Scope<'_, 'p>,
        effect: &Effect,
        branch: Source,
    ) -> Option<()> {
        let id = |field| Some(scope.plan.fields.get(field)?.id);
        let target = match effect {
            Effect::Assign(Place::Local(slot)) => scope.locals.get_mut(usize::from(*slot))?,
            Effect::Assign(Place::Static(field)) => self.statics.entry(id(field)?).or_default(),
            Effect::Assign(Place::Field(owner, field)) => {
                let owner = self.look_up(scope, owner)?.object()?;
                self.world.heap.parts_mut(owner).field_mut(id(field)?)
            }
            Effect::Element { array, index } => {
                let array = self.look_up(scope, array)?.object()?;
                let index = self.look_up(scope, index)?.index();
                let index = index.filter(|index| *index < self.world.heap.object(array).detail)?;
                self.world.heap.parts_mut(array).elements.entry(index).or_default()
            }
            _ => return None,
        };
        self.world.journal.extend(&mut target.node, [branch]);
        Some(())
    }

    fn skip_call(
        &mut self,
        scope: &Scope<'_, 'p>,
        callee: u16,
        has_receiver: bool,
        arguments: &[Place],
        skip: &mut Skip,
    ) -> Option<()> {
        let member = scope.plan.callees.get(&callee)?.member;
        let receiver =
            if has_receiver { self.look_up(scope, arguments.first()?)? } else { Val::Null };
        let class =
            self.world.heap.class_name(receiver, &self.world.journal.texts).replace('.', "/");
        let program = self.world.program;
        let overriding = program.resolve(Member { owner: &class, ..member });
        let Some(method) = overriding.or_else(|| program.resolve(member)) else {
            let key = arguments.get(1).map_or(Key::Unknown, |place| self.key_at(scope, place));
            return self.world.skip_change(receiver, member, key, skip.branch);
        };
        let plan = self.plan(method).filter(|_| scope.depth < MAX_DEPTH)?;
        let mut locals = vec![Slot::default(); plan.code.max_locals.into()];
        for ((slot, _), place) in plan.parameters.iter().zip(arguments) {
            locals.get_mut(usize::from(*slot))?.val =
                self.look_up(scope, place).unwrap_or_default();
        }
        let mut inner = Scope { plan: &plan, locals: &mut locals, depth: scope.depth + 1 };
        self.skip_all(&mut inner, &plan.skipped_with_call(), skip);
        Some(())
    }

    fn key_at(&self, scope: &Scope<'_, 'p>, place: &Place) -> Key {
        if let Place::Constant(at) = place
            && let [(_, Value::Text(text))] = scope.plan.literals[*at][..]
        {
            return Key::Text(text);
        }
        self.world.heap.key(self.look_up(scope, place).unwrap_or_default())
    }

    fn look_up(&self, scope: &Scope<'_, 'p>, place: &Place) -> Option<Val> {
        let id = |field| Some(scope.plan.fields.get(field)?.id);
        Some(match place {
            Place::Local(slot) => scope.locals.get(usize::from(*slot))?.val,
            Place::Static(field) => self.statics.get(&id(field)?)?.val,
            Place::Field(owner, field) => {
                self.world.heap.parts(self.look_up(scope, owner)?.object()?).field(id(field)?)?.val
            }
            Place::Constant(at) => match *scope.plan.op(*at) {
                Op::Push(sort, number) => Val::Int(number.into()).convert(sort)?,
                Op::Constant(index) => number(scope.plan.class.pool.constant(index))?,
                _ => return None,
            },
            Place::Unknown | Place::NewArray(_) => return None,
        })
    }
}
