//! Potential dependences: after `if (member) price -= 5;` the price depends on `member` either way.

use super::heap::HeapIndex;
use super::interpreter::{Interpreter, SourceFrame};
use super::ir::{self, Target};
use super::places::Lvalue;
use crate::traces::trace::{NodeId, Symbol};

impl Interpreter<'_> {
    /// Makes a variable depend on a decision that could have led to a write of it.
    pub fn add_potential_dependence(
        &mut self,
        frame: &mut SourceFrame,
        target: Target,
        decision: NodeId,
    ) {
        let (Target::Variable(variable)
        | Target::FieldOf(variable, _)
        | Target::CallOn(variable, _)) = target;
        let place = match variable {
            ir::VariableRef::Local(slot) => Lvalue::Local(slot),
            ir::VariableRef::Named(name) => self.named_place(frame, name, 0),
            ir::VariableRef::This => Lvalue::Nowhere,
        };
        let holder = match place {
            Lvalue::Local(slot) => frame.locals[slot].object(),
            Lvalue::Field { object, name } => {
                object.object().and_then(|id| self.heap[id].fields.get(&name)?.object())
            }
            Lvalue::Static { class, field, .. } => {
                self.statics.get(&(class, field.name)).and_then(|value| value.object())
            }
            Lvalue::Nowhere => frame.this.object(),
            Lvalue::Element { .. } | Lvalue::Foreign { .. } => None,
        };
        match (target, place, holder) {
            (Target::Variable(_), Lvalue::Local(slot), _) => {
                frame.locals[slot] = self.also(frame.locals[slot], [Some(decision)])
            }
            (Target::Variable(_), Lvalue::Field { object, name }, _) => {
                self.skip_field_write(object.object(), name, decision)
            }
            (Target::Variable(_), Lvalue::Static { class, field, .. }, _) => {
                if let Some(old) = self.statics.get(&(class, field.name)).copied() {
                    let dependent = self.also(old, [Some(decision)]);
                    self.statics.insert((class, field.name), dependent);
                }
            }
            (Target::FieldOf(_, name), _, holder) => self.skip_field_write(holder, name, decision),
            (Target::CallOn(_, name), _, Some(id)) => self.skip_call(id, name, decision),
            _ => {}
        }
    }

    fn skip_field_write(&mut self, object: Option<HeapIndex>, name: Symbol, decision: NodeId) {
        let Some(id) = object else { return };
        let old = self.heap[id]
            .fields
            .get(&name)
            .copied()
            .unwrap_or_else(|| self.unwritten_field(id, name));
        let dependent = self.also(old, [Some(decision)]);
        self.heap[id].fields.insert(name, dependent);
    }

    /// A skipped method of the program could have changed the fields that it assigns. A skipped
    /// library method could have changed the whole object.
    fn skip_call(&mut self, id: HeapIndex, name: Symbol, decision: NodeId) {
        let Some(class) = self.heap[id].class else {
            self.heap[id].state = self.merge([self.heap[id].state, Some(decision)]);
            return;
        };
        let method =
            (0..4).find_map(|arguments| self.program.member_method(class, name, arguments));
        for &target in method.iter().flat_map(|method| &method.units).flat_map(|unit| &unit.targets)
        {
            match target {
                Target::Variable(ir::VariableRef::Named(field)) => {
                    self.skip_field_write(Some(id), field, decision)
                }
                Target::CallOn(ir::VariableRef::Named(field), _) => {
                    let held = self.heap[id].fields.get(&field).and_then(|value| value.object());
                    if let Some(held) = held.filter(|&held| self.heap[held].class.is_none()) {
                        self.skip_call(held, name, decision);
                    }
                }
                _ => {}
            }
        }
    }
}
