//! Fields and arrays. A read that differs from the last traced write reveals a write by a library.

use super::Machine;
use super::frame::Frame;
use super::journal::{Label, Source};
use super::plan::Field;
use super::value::{ObjectId, Slot, Val};
use crate::recorder::classfile::Op;
use crate::recorder::events::Kind;
use crate::trace::{Role, Value, Variable};

impl<'p> Machine<'p> {
    /// Completes the waiting instruction, which pushed `val` if it pushes anything.
    pub(super) fn access_memory(&mut self, frame: &mut Frame<'p>, val: Val) -> Option<()> {
        let Frame { plan, stack, at, .. } = frame;
        let field = |index| plan.fields.get(&index).copied();
        let role = plan.literals[*at].first().map(|literal| literal.0);
        let pushed = match *plan.op(*at) {
            Op::GetStatic(index) => self.get_static(field(index)?, role?, val),
            Op::GetField(index) => self.get_field(stack.pop()?, field(index)?, val)?,
            Op::PutStatic(index) => {
                let (Field { id, label, .. }, new) = (field(index)?, stack.pop()?);
                self.statics
                    .insert(id, self.world.assign(Variable::Static, label, new.val, [new.node]));
                return Some(());
            }
            Op::PutField(index) => {
                return self.put_field(stack.pop()?, stack.pop()?, field(index)?);
            }
            Op::LoadElement(_) => self.load_element(stack.pop()?, stack.pop()?, val)?,
            Op::StoreElement => {
                return self.store_element(stack.pop()?, stack.pop()?, stack.pop()?);
            }
            Op::NewArray { dimensions } => {
                let lengths = stack.split_off(stack.len().checked_sub(dimensions.into())?);
                let (lengths, value) =
                    (lengths.iter().map(|it| it.node), self.world.heap.value(val));
                let extent = self.world.journal.node(role?, value, lengths);
                self.world.heap.parts_mut(val.object()?).extent = extent;
                self.world.derive(val, [])
            }
            Op::ArrayLength => {
                let array = stack.pop()?;
                self.world.derive(val, [array.node, self.world.heap.parts(array.object()?).extent])
            }
            Op::InstanceOf => self.world.derive(val, [stack.pop()?.node]),
            Op::Cast => return Some(()),
            _ => return None,
        };
        stack.push(pushed);
        Some(())
    }

    fn get_static(&mut self, field: Field<'p>, constant: Role, val: Val) -> Slot {
        self.world.log_read(Variable::Static, field.label, val);
        let value = self.world.heap.value(val);
        let is_enum_constant =
            self.world.heap.kind(val) == Kind::Enum && value == Value::Text(field.label.name);
        // Names with a `$` are the compiler's.
        if is_enum_constant || !(field.is_traced || field.name.contains('$')) {
            return Slot { val, node: self.world.journal.node(constant, value, []) };
        }
        let written = self.statics.get(&field.id).filter(|written| still_holds(**written, val));
        Slot { val, node: written.and_then(|written| written.node) }
    }

    fn get_field(&mut self, owner: Slot, field: Field<'p>, val: Val) -> Option<Slot> {
        self.world.log_read(Variable::Field, field.label, val);
        let id = owner.object()?;
        let [write, library] = self.writer(id, self.world.heap.parts(id).field(field.id), val);
        let injected = if write.is_none() { self.injected(id, val) } else { None };
        Some(self.world.derive(val, [write, library, injected, owner.node]))
    }

    fn put_field(&mut self, new: Slot, owner: Slot, field: Field<'p>) -> Option<()> {
        let stored =
            self.world.assign(Variable::Field, field.label, new.val, [new.node, owner.node]);
        *self.world.heap.parts_mut(owner.object()?).field_mut(field.id) = stored;
        Some(())
    }

    fn load_element(&mut self, index: Slot, array: Slot, val: Val) -> Option<Slot> {
        let (id, position) = (array.object()?, index.val.index()?);
        let label = self.element_label(id, position);
        self.world.log_read(Variable::Element, label, val);
        let parts = self.world.heap.parts(id);
        let (written, extent) = (parts.elements.get(&position).copied(), parts.extent);
        // The rows of `new int[3][4]` come into being with it.
        if let (None, Some(row), Kind::Array) = (written, val.object(), self.world.heap.kind(val)) {
            let row = self.world.heap.parts_mut(row);
            row.extent = row.extent.or(extent);
            self.world.heap.parts_mut(id).elements.insert(position, Slot { val, node: None });
        }
        let [write, library] = self.writer(id, written, val);
        let index = self.world.journal.unless_constant(index.node);
        Some(self.world.derive(val, [write, library, array.node, index]))
    }

    fn store_element(&mut self, new: Slot, index: Slot, array: Slot) -> Option<()> {
        let (id, position) = (array.object()?, index.val.index()?);
        let label = self.element_label(id, position);
        let value = label.typed(self.world.heap.value(new.val));
        let journal = &mut self.world.journal;
        journal.write(Variable::Element, label, value);
        let operands = [new.node, array.node, journal.unless_constant(index.node)];
        let node = journal.node(Role::StoredElement, value, operands);
        self.world.heap.parts_mut(id).elements.insert(position, Slot { val: new.val, node });
        Some(())
    }

    /// The traced write that a read saw, and the library's doing if that does not explain it.
    fn writer(&self, owner: ObjectId, written: Option<Slot>, val: Val) -> [Source; 2] {
        let written = written.filter(|written| still_holds(*written, val));
        let is_explained = written.is_some_and(|written| written.val == val)
            || (val.is_default() && self.world.heap.object(owner).kind != Kind::Array);
        let library = self.world.heap.parts(owner).state.filter(|_| !is_explained);
        [written.and_then(|written| written.node), library]
    }

    fn element_label(&mut self, array: ObjectId, position: usize) -> Label {
        let (object, texts) = (self.world.heap.object(array), &mut self.world.journal.texts);
        let name = format!("{}[{position}]", object.variable.map_or("", |name| &texts[name]));
        let class = object.class.map_or("", |class| &texts[class]);
        let (element, letter) = match class.strip_suffix("[]").unwrap_or(class) {
            "java.lang.String" => ("String", b'L'),
            "boolean" => ("boolean", b'Z'),
            "char" => ("char", b'C'),
            other => (other, b'L'),
        };
        let element = element.to_owned();
        Label { name: texts.intern(&name), type_name: texts.intern(&element), letter }
    }
}

fn still_holds(written: Slot, val: Val) -> bool {
    written.val == val || written.val == Val::Unknown
}
