//! Fields and arrays. A read that differs from the last traced write reveals a write by a library.

use super::Replay;
use super::frame::ShadowFrame;
use super::journal::{Label, Provenance};
use super::library::EscapeLevel;
use super::plan::FieldRef;
use super::value::{JvmValue, ShadowValue};
use crate::lang::jvm::Op;
use crate::traces::trace::{EdgeKind, Location, ObjectId, ObjectKind, Role, Value};

impl<'p> Replay<'p> {
    /// Completes the waiting instruction, which pushed `val` if it pushes anything.
    pub(super) fn access_memory(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        val: JvmValue,
    ) -> Option<()> {
        let ShadowFrame { plan, stack, at, .. } = frame;
        let field = |index| plan.fields.get(&index).copied();
        let role = plan.literals[*at].first().map(|literal| literal.0);
        let pushed = match *plan.op(*at) {
            Op::GetStatic(index) => {
                let field = field(index)?;
                self.shadow.receive(
                    val,
                    if field.is_traced { EscapeLevel::Reflection } else { EscapeLevel::Jdk },
                );
                let read = self.get_static(field, role?, val);
                self.shadow.log_read(field.of_class(), field.label, read)
            }
            Op::GetField(index) => self.get_field(stack.pop()?, field(index)?, val)?,
            Op::PutStatic(index) => {
                let (field, new) = (field(index)?, stack.pop()?);
                let stored = self.shadow.assign(field.of_class(), field.label, new.val, [new.node]);
                self.statics.insert(field.id, stored);
                if field.is_traced {
                    self.shadow.put_in_static(field.class, new.val);
                } else {
                    self.shadow.escape(new.val, EscapeLevel::Reflection);
                }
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
                    (lengths.iter().map(|it| it.node), self.shadow.heap.value(val));
                let extent = self.shadow.journal.node(role?, value, lengths);
                self.shadow.heap.parts_mut(val.object()?).extent = extent;
                self.shadow.meet(val);
                self.shadow.derive(val, [])
            }
            Op::ArrayLength => {
                let array = stack.pop()?;
                self.shadow
                    .derive(val, [array.node, self.shadow.heap.parts(array.object()?).extent])
            }
            Op::InstanceOf => self.shadow.derive(val, [stack.pop()?.node]),
            Op::Cast => return Some(()),
            _ => return None,
        };
        stack.push(pushed);
        Some(())
    }

    fn get_static(&mut self, field: FieldRef<'p>, constant: Role, val: JvmValue) -> ShadowValue {
        let value = self.shadow.heap.value(val);
        let is_enum_constant = self.shadow.heap.kind(val) == ObjectKind::Enum
            && value == Value::Text(field.label.name);
        // Names with a `$` are the compiler's.
        if is_enum_constant || !(field.is_traced || field.name.contains('$')) {
            return ShadowValue { val, node: self.shadow.journal.node(constant, value, []) };
        }
        let written = self.statics.get(&field.id).filter(|written| still_holds(**written, val));
        ShadowValue { val, node: written.map_or(self.latest_gap, |written| written.node) }
    }

    fn get_field(
        &mut self,
        owner: ShadowValue,
        field: FieldRef<'p>,
        val: JvmValue,
    ) -> Option<ShadowValue> {
        let id = owner.object()?;
        self.shadow.receive(val, EscapeLevel::Reflection);
        // The library's methods on the owner may now change an array that traced code has.
        if !field.is_traced && self.shadow.heap.kind(val) == ObjectKind::Array {
            self.shadow.escape(owner.val, EscapeLevel::Reflection);
        }
        let [write, library] = self.writer(id, self.shadow.heap.parts(id).field(field.id), val);
        let injected = if write.is_none() { self.injected(id, val) } else { None };
        let read = self.shadow.derive(val, [write, injected]);
        self.shadow.journal.link(EdgeKind::Library, library);
        self.shadow.journal.link(EdgeKind::Address, owner.node);
        let is_plain_value = !val.is_default() && self.shadow.heap.mutable(val).is_none();
        if field.is_traced
            && is_plain_value
            && [write, library, injected] == [None; 3]
            && !field.name.contains('$')
        {
            self.shadow.journal.came_from_outside(
                read.node,
                &format!("the field {}, which a library set", field.name),
            );
        }
        Some(self.shadow.log_read(field.of_object(id), field.label, read))
    }

    fn put_field(
        &mut self,
        new: ShadowValue,
        owner: ShadowValue,
        field: FieldRef<'p>,
    ) -> Option<()> {
        let id = owner.object()?;
        let stored = self.shadow.assign(field.of_object(id), field.label, new.val, [new.node]);
        self.shadow.journal.link(EdgeKind::Address, owner.node);
        *self.shadow.heap.parts_mut(id).field_mut(field.id) = stored;
        if field.is_traced {
            self.shadow.put_in_field(owner.val, new.val);
        } else {
            self.shadow.escape(new.val, EscapeLevel::Reflection);
        }
        Some(())
    }

    fn load_element(
        &mut self,
        index: ShadowValue,
        array: ShadowValue,
        val: JvmValue,
    ) -> Option<ShadowValue> {
        let (id, position) = (array.object()?, index.val.index()?);
        let label = self.element_label(id, position);
        self.shadow.take_out(array.val, val);
        let parts = self.shadow.heap.parts(id);
        let (written, extent) = (parts.elements.get(&position).copied(), parts.extent);
        // The rows of `new int[3][4]` come into being with it.
        if let (None, Some(row), ObjectKind::Array) =
            (written, val.object(), self.shadow.heap.kind(val))
        {
            let row = self.shadow.heap.parts_mut(row);
            row.extent = row.extent.or(extent);
            self.shadow
                .heap
                .parts_mut(id)
                .elements
                .insert(position, ShadowValue { val, node: None });
        }
        let [write, library] = self.writer(id, written, val);
        let read = self.shadow.derive(val, [write]);
        self.shadow.journal.link(EdgeKind::Library, library);
        self.shadow.journal.link(EdgeKind::Address, array.node);
        self.shadow.journal.link(EdgeKind::Index, index.node);
        Some(self.shadow.log_read(element(id, position), label, read))
    }

    fn store_element(
        &mut self,
        new: ShadowValue,
        index: ShadowValue,
        array: ShadowValue,
    ) -> Option<()> {
        let (id, position) = (array.object()?, index.val.index()?);
        let label = self.element_label(id, position);
        let value = label.typed(self.shadow.heap.value(new.val));
        self.shadow.hold(array.val, new.val);
        let journal = &mut self.shadow.journal;
        let node = journal.node(Role::StoredElement, value, [new.node]);
        journal.link(EdgeKind::Address, array.node);
        journal.link(EdgeKind::Index, index.node);
        journal.write(element(id, position), label, value, node);
        self.shadow.write_to_aliases(id, node);
        self.shadow
            .heap
            .parts_mut(id)
            .elements
            .insert(position, ShadowValue { val: new.val, node });
        Some(())
    }

    /// The traced write that a read saw. If that does not explain the value, also the library call
    /// or the gap that may have written it.
    fn writer(
        &self,
        owner: ObjectId,
        written: Option<ShadowValue>,
        val: JvmValue,
    ) -> [Provenance; 2] {
        let written = written.filter(|written| still_holds(*written, val));
        let is_explained = written.is_some_and(|written| written.val == val)
            || (val.is_default() && self.shadow.heap.object(owner).kind != ObjectKind::Array);
        let changer =
            self.shadow.heap.parts(owner).state.or(self.latest_gap.filter(|_| !val.is_default()));
        let library = changer.filter(|_| !is_explained);
        [written.and_then(|written| written.node), library]
    }

    fn element_label(&mut self, array: ObjectId, position: usize) -> Label {
        let (object, symbols) = (self.shadow.heap.object(array), &mut self.shadow.journal.symbols);
        let name = format!("{}[{position}]", object.variable.map_or("", |name| &symbols[name]));
        let class = object.class.map_or("", |class| &symbols[class]);
        let (element, letter) = match class.strip_suffix("[]").unwrap_or(class) {
            "java.lang.String" => ("String", b'L'),
            "boolean" => ("boolean", b'Z'),
            "char" => ("char", b'C'),
            other => (other, b'L'),
        };
        let element = element.to_owned();
        Label { name: symbols.intern(&name), type_name: symbols.intern(&element), letter }
    }
}

fn still_holds(written: ShadowValue, val: JvmValue) -> bool {
    written.val == val || written.val == JvmValue::Unknown
}

fn element(array: ObjectId, position: usize) -> Location {
    Location::Element { array: Some(array), index: position as u32 }
}
