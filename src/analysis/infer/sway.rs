//! Dependences on what did not happen: in `if (member) price -= 5;` the price depends on `member`
//! either way.

use super::heap::ObjectId;
use super::ir::{self, Target};
use super::machine::{Frame, Machine};
use super::places::Place;
use crate::trace::{NodeId, Text};

impl Machine<'_> {
    /// Makes a variable depend on a decision that could have led to a write of it.
    pub fn sway(&mut self, frame: &mut Frame, target: Target, decision: NodeId) {
        let (Target::Variable(variable)
        | Target::FieldOf(variable, _)
        | Target::CallOn(variable, _)) = target;
        let place = match variable {
            ir::Variable::Local(slot) => Place::Local(slot),
            ir::Variable::Named(name) => self.named_place(frame, name, 0),
            ir::Variable::This => Place::Nowhere,
        };
        let holder = match place {
            Place::Local(slot) => frame.locals[slot].object(),
            Place::Field { object, name } => {
                object.object().and_then(|id| self.heap[id].fields.get(&name)?.object())
            }
            Place::Static { class, field, .. } => {
                self.statics.get(&(class, field.name)).and_then(|value| value.object())
            }
            Place::Nowhere => frame.this.object(),
            Place::Element { .. } | Place::Foreign { .. } => None,
        };
        match (target, place, holder) {
            (Target::Variable(_), Place::Local(slot), _) => {
                frame.locals[slot] = self.also(frame.locals[slot], [Some(decision)])
            }
            (Target::Variable(_), Place::Field { object, name }, _) => {
                self.sway_field(object.object(), name, decision)
            }
            (Target::Variable(_), Place::Static { class, field, .. }, _) => {
                if let Some(old) = self.statics.get(&(class, field.name)).copied() {
                    let swayed = self.also(old, [Some(decision)]);
                    self.statics.insert((class, field.name), swayed);
                }
            }
            (Target::FieldOf(_, name), _, holder) => self.sway_field(holder, name, decision),
            (Target::CallOn(_, name), _, Some(id)) => self.sway_by_call(id, name, decision),
            _ => {}
        }
    }

    fn sway_field(&mut self, object: Option<ObjectId>, name: Text, decision: NodeId) {
        let Some(id) = object else { return };
        let old = self.heap[id]
            .fields
            .get(&name)
            .copied()
            .unwrap_or_else(|| self.unwritten_field(id, name));
        let swayed = self.also(old, [Some(decision)]);
        self.heap[id].fields.insert(name, swayed);
    }

    /// A method of the program could have changed the fields that it names; a library's, the object.
    fn sway_by_call(&mut self, id: ObjectId, name: Text, decision: NodeId) {
        let Some(class) = self.heap[id].class else {
            self.heap[id].state = self.merge([self.heap[id].state, Some(decision)]);
            return;
        };
        let method =
            (0..4).find_map(|arguments| self.program.member_method(class, name, arguments));
        for &target in method.iter().flat_map(|method| &method.units).flat_map(|unit| &unit.targets)
        {
            match target {
                Target::Variable(ir::Variable::Named(field)) => {
                    self.sway_field(Some(id), field, decision)
                }
                Target::CallOn(ir::Variable::Named(field), _) => {
                    let held = self.heap[id].fields.get(&field).and_then(|value| value.object());
                    if let Some(held) = held.filter(|&held| self.heap[held].class.is_none()) {
                        self.sway_by_call(held, name, decision);
                    }
                }
                _ => {}
            }
        }
    }
}
