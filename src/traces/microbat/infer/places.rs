//! Variables, fields and array elements: finding them, reading them and writing them.

use super::cursor::Recorded;
use super::heap::{HeapIndex, InferredKind, InferredObject, Tracked};
use super::interpreter::{Eval, Interpreter, SourceFrame, ThrowCause};
use super::ir::{ClassId, Expr, LocalIndex, MethodKind, SourceField};
use crate::lang::java::syntax::is_constant_name;
use crate::traces::microbat::trace::Identity;
use crate::traces::trace::known::{Known, Primitive};
use crate::traces::trace::{Access, Location, Role, Symbol};

#[derive(Clone, Copy)]
pub enum Lvalue {
    Local(LocalIndex),
    Field {
        object: Tracked,
        name: Symbol,
    },
    Static {
        class: ClassId,
        field: SourceField,
        offset: u32,
    },
    Element {
        array: Tracked,
        index: Tracked,
    },
    /// A name that the sources do not declare: a class, a package or a library's constant.
    Foreign {
        qualifier: Option<Symbol>,
        name: Symbol,
        offset: u32,
    },
    Nowhere,
}

impl Interpreter<'_> {
    pub fn this(&mut self, frame: &mut SourceFrame) -> Tracked {
        let is_unnamed = frame.this.object().is_none_or(|id| self.heap[id].identity.is_none());
        if is_unnamed && frame.is_traced && frame.method.kind != MethodKind::Lambda {
            let recorded = self.cursor.find_read(|read, _| self.text(read.name) == "this");
            frame.this.known = recorded
                .map_or(frame.this.known, |recorded| self.recall(recorded, frame.this.known));
        }
        frame.this
    }

    pub fn place(&mut self, frame: &mut SourceFrame, expression: &Expr) -> Eval<Lvalue> {
        Ok(match *expression {
            Expr::Local(slot) => Lvalue::Local(slot),
            Expr::Name { name, offset } => self.named_place(frame, name, offset),
            Expr::Field { object: ref inner, name, .. }
                if matches!(**inner, Expr::This | Expr::Super) =>
            {
                self.named_place(frame, name, 0)
            }
            Expr::Field { ref object, name, offset } => match self.eval(frame, object)? {
                Tracked { known: Known::Type(qualifier), .. } => {
                    let class = self.program.class_named(frame.method.class, qualifier);
                    match class.and_then(|class| self.program.member_field(class, name)) {
                        Some((class, field)) => Lvalue::Static { class, field, offset },
                        None => Lvalue::Foreign { qualifier: Some(qualifier), name, offset },
                    }
                }
                object => Lvalue::Field { object: self.dereference(frame, object)?, name },
            },
            Expr::Element { ref array, ref index } => {
                let (array, index) = (self.eval(frame, array)?, self.eval(frame, index)?);
                Lvalue::Element { array: self.dereference(frame, array)?, index }
            }
            _ => Lvalue::Nowhere,
        })
    }

    pub fn named_place(&mut self, frame: &mut SourceFrame, name: Symbol, offset: u32) -> Lvalue {
        let declared = self.program.visible_field(frame.method.class, name);
        if let Some((class, field)) = declared.filter(|(_, field)| field.is_static) {
            return Lvalue::Static { class, field, offset };
        }
        let this = self.this(frame);
        let mut holder = this.object();
        while let Some(id) = holder {
            let InferredObject { class, outer, .. } = self.heap[id];
            let declares = |class| self.program.member_field(class, name).is_some();
            if self.heap[id].fields.contains_key(&name) || class.is_some_and(declares) {
                return Lvalue::Field { object: Tracked::constant(Known::Object(id)), name };
            }
            holder = outer;
        }
        let is_variable =
            declared.is_some() || self.recorded_field(frame, None, name, false).is_some();
        if is_variable {
            Lvalue::Field { object: this, name }
        } else {
            Lvalue::Foreign { qualifier: None, name, offset }
        }
    }

    /// Throws if the reference is null and the trace agrees that something throws here.
    pub fn dereference(&mut self, frame: &mut SourceFrame, reference: Tracked) -> Eval {
        if reference.known == Known::Null && frame.will_throw && !self.is_tentative {
            return Err(self.thrown(ThrowCause::NullReference, reference.node));
        }
        if reference.known == Known::Unknown {
            self.may_throw(frame, reference.node);
        }
        Ok(reference)
    }

    pub fn load(&mut self, frame: &mut SourceFrame, place: Lvalue) -> Eval {
        Ok(match place {
            Lvalue::Local(slot) => {
                if frame.locals[slot].known == Known::Unknown && frame.sees_values() {
                    let name = frame.method.locals[slot].name;
                    let recorded = self
                        .cursor
                        .find_read(|read, _| read.name == name && read.location == Location::Local);
                    frame.locals[slot].known = recorded
                        .map_or(Known::Unknown, |recorded| self.recall(recorded, Known::Unknown));
                }
                frame.locals[slot]
            }
            Lvalue::Field { object, name } => self.load_field(frame, object, name),
            Lvalue::Static { class, field, offset } => {
                self.load_static(frame, class, field, offset)
            }
            Lvalue::Element { array, index } => self.load_element(frame, array, index)?,
            Lvalue::Foreign { qualifier, name, offset } => {
                self.load_foreign(frame, qualifier, name, offset)
            }
            Lvalue::Nowhere => Tracked::default(),
        })
    }

    pub fn store(&mut self, frame: &mut SourceFrame, place: Lvalue, mut value: Tracked) -> Eval {
        if frame.has_guessed && value.object().is_none() {
            value.known = Known::Unknown;
        }
        match place {
            Lvalue::Local(slot) => self.store_local(frame, slot, value),
            Lvalue::Field { object, name } => {
                let class = object.object().and_then(|id| self.heap[id].class);
                let field = class.and_then(|class| self.program.member_field(class, name));
                value.known = value.known.convert(field.and_then(|(_, field)| field.primitive));
                let recorded = self.recorded_field(frame, object.object(), name, true);
                self.insist_on(frame, recorded)?;
                let value = self.also(value, [object.node]);
                let value = self.stored_as(Role::Stored(name), value, recorded);
                if let Some(id) =
                    object.object().or_else(|| Some(self.heap.identify(recorded?.1.owner?, None)))
                {
                    let key = self.field_key(frame, id, name);
                    self.heap[id].fields.insert(key, value);
                }
                Ok(value)
            }
            Lvalue::Static { class, field, .. } => {
                self.initialise(class);
                value.known = value.known.convert(field.primitive);
                if let Some(id) = value.object().filter(|_| field.is_enum_constant) {
                    (self.heap[id].is_enum_constant, self.heap[id].text) = (true, Some(field.name));
                }
                let recorded = self.recorded_field(frame, None, field.name, true);
                let value = self.stored_as(Role::Stored(field.name), value, recorded);
                self.statics.insert((class, field.name), value);
                Ok(value)
            }
            Lvalue::Element { array, index } => self.store_element(frame, array, index, value),
            Lvalue::Foreign { .. } | Lvalue::Nowhere => Ok(value),
        }
    }

    /// A store in a unit that does not complete happened only if the trace has it.
    fn insist_on(&mut self, frame: &mut SourceFrame, recorded: Option<Recorded>) -> Eval<()> {
        match frame.suspect {
            Some(thrown) if frame.will_throw && recorded.is_none() => Err(thrown),
            _ => Ok(()),
        }
    }

    pub fn recorded_local(&self, frame: &SourceFrame, slot: LocalIndex) -> Option<Recorded> {
        let name = frame.method.locals[slot].name;
        // An argument is a write of the calling step too, and may have the same name.
        let is_it =
            |write: &Access, _: &Identity| write.name == name && write.location == Location::Local;
        frame.sees_values().then(|| self.cursor.find_write(is_it))?
    }

    pub fn store_local(
        &mut self,
        frame: &mut SourceFrame,
        slot: LocalIndex,
        mut value: Tracked,
    ) -> Eval {
        let local = frame.method.locals[slot];
        value.known = value.known.convert(local.primitive);
        let recorded = self.recorded_local(frame, slot);
        self.insist_on(frame, recorded)?;
        frame.locals[slot] = self.stored_as(Role::Stored(local.name), value, recorded);
        Ok(frame.locals[slot])
    }

    fn recorded_field(
        &self,
        frame: &SourceFrame,
        object: Option<HeapIndex>,
        name: Symbol,
        is_write: bool,
    ) -> Option<Recorded> {
        let owner = object.and_then(|id| self.heap[id].identity);
        let is_it = |access: &Access, identity: &Identity| {
            let is_field =
                matches!(access.location, Location::Field { .. } | Location::Static { .. });
            let may_be_owner = owner.is_none()
                && identity.owner.is_none_or(|other| {
                    object.is_none() || self.heap.with_identity(other).is_none()
                });
            access.name == name && is_field && (may_be_owner || identity.owner == owner)
        };
        match (frame.sees_values(), is_write) {
            (false, _) => None,
            (true, true) => self.cursor.find_write(is_it),
            (true, false) => self.cursor.find_read(is_it),
        }
    }

    fn load_field(&mut self, frame: &mut SourceFrame, reference: Tracked, name: Symbol) -> Tracked {
        let by_owner = |interpreter: &mut Self| {
            Some(
                interpreter
                    .heap
                    .identify(interpreter.recorded_field(frame, None, name, false)?.1.owner?, None),
            )
        };
        let Some(id) = reference.object().or_else(|| by_owner(self)) else {
            return Tracked::unknown(reference.node);
        };
        let key = self.field_key(frame, id, name);
        let object = &self.heap[id];
        let mut value = match (&object.kind, object.fields.get(&key)) {
            (_, Some(&stored)) => stored,
            (InferredKind::Array(array), None) => Tracked {
                node: object.state,
                known: array.length.map_or(Known::Unknown, |length| Known::Int(length as i32)),
            },
            _ => self.unwritten_field(id, name),
        };
        if value.known == Known::Unknown
            && let Some(recorded) = self.recorded_field(frame, Some(id), name, false)
        {
            value.known = self.recall(recorded, Known::Unknown);
        }
        self.also(value, [reference.node])
    }

    /// A field's key is its name. One that a subclass hides gets the number of its class in front.
    fn field_key(&mut self, frame: &SourceFrame, id: HeapIndex, name: Symbol) -> Symbol {
        let own = frame.method.class;
        let Some(class) = self.heap[id]
            .class
            .filter(|&class| class != own && self.program.lineage(class).contains(&own))
        else {
            return name;
        };
        match [own, class].map(|class| self.program.member_field(class, name)) {
            [Some((meant, _)), Some((hider, _))] if meant != hider => {
                self.program.symbols.intern(&format!("{meant}.{}", self.text(name)))
            }
            _ => name,
        }
    }

    pub fn unwritten_field(&mut self, id: HeapIndex, name: Symbol) -> Tracked {
        let InferredObject { class, is_seen_whole, state, .. } = self.heap[id];
        match class
            .filter(|_| is_seen_whole)
            .and_then(|class| self.program.member_field(class, name))
        {
            Some((_, field)) => Tracked::constant(Known::default_of(field.primitive)),
            None => Tracked::unknown(state),
        }
    }

    fn load_static(
        &mut self,
        frame: &mut SourceFrame,
        class: ClassId,
        field: SourceField,
        offset: u32,
    ) -> Tracked {
        self.initialise(class);
        let mut value = self.statics.get(&(class, field.name)).copied().unwrap_or_default();
        // Static state can be older than the recording, so the trace knows it better.
        if let Some(recorded) = self.recorded_field(frame, None, field.name, false)
            && (field.is_final
                || self.recorded_field(frame, None, field.name, true).is_none()
                || value.known == Known::Unknown)
        {
            value.known = self.recall(recorded, value.known);
        }
        let classes = &self.program.classes;
        let is_chosen_here =
            field.is_enum_constant || field.is_final && !classes[class].file.is_test;
        let is_input = is_chosen_here && classes[frame.method.class].file.is_test;
        self.written(frame, value, is_input.then_some(offset))
    }

    fn load_foreign(
        &mut self,
        frame: &mut SourceFrame,
        qualifier: Option<Symbol>,
        name: Symbol,
        offset: u32,
    ) -> Tracked {
        let (qualifier, member) =
            (qualifier.map_or("", |qualifier| self.text(qualifier)), self.text(name));
        let known = Known::of_jdk_constant(qualifier, member);
        let follows_a_class =
            qualifier.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        // `UUID.fromString(..)` is spelled like a constant too, but the trace has no such read.
        let recorded = self.recorded_field(frame, None, name, false);
        if known == Known::Unknown
            && !(is_constant_name(member) && (follows_a_class || recorded.is_some()))
        {
            let dotted =
                if qualifier.is_empty() { member.into() } else { format!("{qualifier}.{member}") };
            return Tracked::constant(Known::Type(self.program.symbols.intern(&dotted)));
        }
        let known = recorded.map_or(known, |recorded| self.recall(recorded, known));
        let is_input = self.program.classes[frame.method.class].file.is_test;
        self.written(frame, Tracked::constant(known), is_input.then_some(offset))
    }

    /// The index, as computed or else as recorded, and the recorded element.
    fn locate_element(
        &mut self,
        frame: &mut SourceFrame,
        array: Tracked,
        index: Tracked,
        is_write: bool,
    ) -> Eval<(Option<usize>, Option<Recorded>)> {
        let object = array.object().map(|id| &self.heap[id]);
        let (owner, length_node) =
            object.map_or((None, None), |object| (object.identity, object.state));
        let length = object.and_then(|object| {
            if let InferredKind::Array(array) = &object.kind { array.length } else { None }
        });
        let position = |access: &Access| match access.location {
            Location::Element { index, .. } => Some(index as usize),
            _ => None,
        };
        let is_it = |access: &Access, identity: &Identity| {
            access.location.is_element()
                && owner.is_some()
                && identity.owner == owner
                && (index.known == Known::Unknown || position(access) == index.known.as_index())
        };
        let recorded = frame
            .sees_values()
            .then(|| {
                if is_write { self.cursor.find_write(is_it) } else { self.cursor.find_read(is_it) }
            })
            .flatten();
        let found = index.known.as_index().or_else(|| position(&recorded?.0));
        if frame.will_throw && recorded.is_none() && !self.is_tentative {
            let node = self.merge([array.node, index.node, length_node]);
            match index.known.as_integer() {
                Some(bad) if bad < 0 || length.is_some_and(|length| bad as usize >= length) => {
                    return Err(self.thrown(ThrowCause::BadIndex(bad), node));
                }
                _ if length.is_none() || found.is_none() => self.may_throw(frame, node),
                _ => {}
            }
        }
        Ok((found, recorded))
    }

    fn load_element(&mut self, frame: &mut SourceFrame, array: Tracked, index: Tracked) -> Eval {
        let (position, recorded) = self.locate_element(frame, array, index, false)?;
        let mut value = match (array.object().map(|id| &self.heap[id].kind), position) {
            (Some(InferredKind::Array(array)), Some(position)) => {
                *array.elements.get(&position).unwrap_or(&array.rest)
            }
            _ => Tracked::unknown(self.merge_contents(&[array])),
        };
        if let Some(recorded) =
            recorded.filter(|_| value.known == Known::Unknown || value.object().is_some())
        {
            value.known = self.recall(recorded, value.known);
        }
        Ok(self.also(value, [array.node, index.node]))
    }

    fn store_element(
        &mut self,
        frame: &mut SourceFrame,
        array: Tracked,
        index: Tracked,
        value: Tracked,
    ) -> Eval {
        let (position, recorded) = self.locate_element(frame, array, index, true)?;
        let Some(id) = array.object() else { return Ok(value) };
        let element: Option<Primitive> = self.as_array(id).element;
        let value = self.also(
            Tracked { known: value.known.convert(element), ..value },
            [array.node, index.node],
        );
        let value = self.stored_as(Role::StoredElement, value, recorded);
        match position {
            Some(position) => _ = self.as_array(id).elements.insert(position, value),
            None => self.blur(id, value.node),
        }
        Ok(value)
    }
}
