//! The shadow of the JVM's heap: for each object, where its parts came from.

use std::collections::BTreeMap;

use oxc_index::IndexVec;

use super::journal::Provenance;
use super::value::{JvmValue, ShadowValue};
use crate::traces::recording::events::{Content, ObjectNumber, Observed};
use crate::traces::trace::{Object, ObjectId, ObjectKind, Symbol, Symbols, Value};

/// What the summaries of library code know to be inside an object.
pub trait Contents: Clone + Default {
    fn is_blank(&self) -> bool;

    /// The key, if the object is an entry of a map.
    fn entry_key(&self) -> Option<JvmValue>;
}

#[derive(Default)]
pub struct ShadowHeap<M> {
    objects: IndexVec<ObjectId, ShadowObject<M>>,
    /// Indexed by the agent's number of the object, minus one.
    numbered: Vec<ObjectId>,
    types: Vec<(Symbol, ObjectKind)>,
    blank: Parts<M>,
}

#[derive(Default)]
pub struct ShadowObject<M> {
    /// `None` until the runtime has described the object.
    pub class: Option<Symbol>,
    pub kind: ObjectKind,
    pub value: Value,
    /// An array's length, or the runtime's number of an entry's key.
    pub detail: usize,
    /// The variable that it was last read from, to name an array's elements by.
    pub variable: Option<Symbol>,
    parts: Option<Box<Parts<M>>>,
}

#[derive(Clone, Default)]
pub struct Parts<M> {
    pub fields: Vec<(Symbol, ShadowValue)>,
    pub elements: BTreeMap<usize, ShadowValue>,
    /// Where an array's length came from.
    pub extent: Provenance,
    /// Whatever library code put into the object that nothing else here accounts for.
    pub state: Provenance,
    /// Library objects that this one wraps, and so reads and changes.
    pub wrapped: Vec<ObjectId>,
    /// For a task, what it last returned or threw. For a string builder, its latest `length()`.
    pub outcome: Option<ShadowValue>,
    pub model: M,
}

/// A value as collections tell values apart: a box equals its primitive, a string its text, and a
/// map's entry its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Unknown,
    Null,
    Whole(i64),
    Floating(u64),
    Text(Symbol),
    Identity(ObjectId),
}

impl<M: Contents> ShadowHeap<M> {
    pub fn add_type(&mut self, name: Symbol, kind: ObjectKind) {
        self.types.push((name, kind));
    }

    pub fn add_described(&mut self, type_number: usize, content: Content, symbols: &mut Symbols) {
        let (class, kind) = self.types[type_number];
        let number = if let Content::Number(number) = content { number } else { 0 };
        let value = match (content, kind) {
            (Content::Text(text), _) => Value::Text(symbols.intern(&text)),
            (_, ObjectKind::Whole) => Value::Int(number),
            (_, ObjectKind::Character) => Value::Char(number as u16),
            (_, ObjectKind::Boolean) => Value::Bool(number != 0),
            (_, ObjectKind::Float) => Value::Float(f32::from_bits(number as u32)),
            (_, ObjectKind::Double) => Value::Double(f64::from_bits(number as u64)),
            _ => {
                let name = format!("{}@{}", &symbols[class], self.numbered.len() + 1);
                Value::Object(symbols.intern(&name), Some(self.objects.next_idx()))
            }
        };
        self.numbered.push(self.objects.next_idx());
        let detail = number as usize;
        self.objects.push(ShadowObject {
            class: Some(class),
            kind,
            value,
            detail,
            ..ShadowObject::default()
        });
    }

    /// An object that the runtime has not shown yet: one under construction, or inside a library.
    pub fn add_unseen(&mut self, model: M) -> JvmValue {
        let id = self.objects.push(ShadowObject::default());
        if !model.is_blank() {
            self.parts_mut(id).model = model;
        }
        JvmValue::Object(id)
    }

    /// Learns which object a constructor was building.
    pub fn bind(&mut self, built: ObjectId, number: ObjectNumber) {
        let Some(seen) = number.checked_sub(1).map(|index| &mut self.numbered[index]) else {
            return;
        };
        let ShadowObject { class, kind, value, detail, .. } = self.objects[*seen];
        if self.objects[built].class.is_none() {
            let parts = self.objects[built].parts.take().or(self.objects[*seen].parts.take());
            let value = if let Value::Object(text, _) = value {
                Value::Object(text, Some(built))
            } else {
                // Otherwise one string or enum constant would count as two.
                self.objects[*seen] = ShadowObject::default();
                value
            };
            self.objects[built] =
                ShadowObject { class, kind, value, detail, variable: None, parts };
            *seen = built;
        }
    }

    /// Learns that what a library was thought to hold is this object.
    pub fn reveal(&mut self, assumed: JvmValue, seen: JvmValue) {
        if let (JvmValue::Object(assumed), JvmValue::Object(seen)) = (assumed, seen)
            && self.objects[assumed].class.is_none()
            && (self.objects[seen].parts.is_none() || self.objects[seen].kind == ObjectKind::Entry)
        {
            self.objects[seen].parts = self.objects[assumed].parts.clone();
        }
    }

    pub fn observed(&self, observed: Observed) -> JvmValue {
        match observed {
            Observed::Int(number) => JvmValue::Int(number),
            Observed::Long(number) => JvmValue::Long(number),
            Observed::Float(number) => JvmValue::Float(number),
            Observed::Double(number) => JvmValue::Double(number),
            Observed::Reference(0) => JvmValue::Null,
            Observed::Reference(number) => JvmValue::Object(self.numbered[number - 1]),
        }
    }

    pub fn object(&self, id: ObjectId) -> &ShadowObject<M> {
        &self.objects[id]
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub fn name(&mut self, val: JvmValue, variable: Symbol) {
        if let JvmValue::Object(id) = val {
            self.objects[id].variable = Some(variable);
        }
    }

    pub fn kind(&self, val: JvmValue) -> ObjectKind {
        val.object().map_or(ObjectKind::Plain, |id| self.objects[id].kind)
    }

    pub fn class_name<'t>(&self, val: JvmValue, symbols: &'t Symbols) -> &'t str {
        val.object().and_then(|id| self.objects[id].class).map_or("", |class| &symbols[class])
    }

    /// The object, unless it is one that cannot change, such as a string.
    pub fn mutable(&self, val: JvmValue) -> Option<ObjectId> {
        val.object()
            .filter(|id| matches!(self.objects[*id].value, Value::Object(..) | Value::Unknown))
    }

    pub fn parts(&self, id: ObjectId) -> &Parts<M> {
        self.objects[id].parts.as_deref().unwrap_or(&self.blank)
    }

    pub fn parts_mut(&mut self, id: ObjectId) -> &mut Parts<M> {
        self.objects[id].parts.get_or_insert_default()
    }

    pub fn model(&self, val: JvmValue) -> &M {
        val.object().map_or(&self.blank.model, |id| &self.parts(id).model)
    }

    pub fn set_model(&mut self, val: JvmValue, model: M) {
        if let Some(id) = self.mutable(val) {
            self.parts_mut(id).model = model;
        }
    }

    pub fn value(&self, val: JvmValue) -> Value {
        match val {
            JvmValue::Unknown => Value::Unknown,
            JvmValue::Int(number) => Value::Int(number.into()),
            JvmValue::Long(number) => Value::Int(number),
            JvmValue::Float(number) => Value::Float(number),
            JvmValue::Double(number) => Value::Double(number),
            JvmValue::Null => Value::Null,
            JvmValue::Object(id) => self.objects[id].value,
        }
    }

    pub fn key(&self, val: JvmValue) -> Key {
        let val = match val {
            JvmValue::Object(id) if self.objects[id].kind == ObjectKind::Entry => {
                self.observed(Observed::Reference(self.objects[id].detail))
            }
            _ => self.model(val).entry_key().unwrap_or(val),
        };
        match self.value(val) {
            Value::Unknown => Key::Unknown,
            Value::Null => Key::Null,
            Value::Bool(truth) => Key::Whole(truth.into()),
            Value::Char(unit) => Key::Whole(unit.into()),
            Value::Int(number) => Key::Whole(number),
            Value::Float(number) => Key::Floating(f64::from(number).to_bits()),
            Value::Double(number) => Key::Floating(number.to_bits()),
            Value::Text(text) => Key::Text(text),
            Value::Object(..) => val.object().map_or(Key::Unknown, Key::Identity),
        }
    }

    pub fn into_objects(self) -> IndexVec<ObjectId, Object> {
        let describe = |ShadowObject { class, kind, value, detail, .. }| {
            let length = if kind == ObjectKind::Array { detail as u32 } else { 0 };
            Object { class, kind, value, length }
        };
        self.objects.into_iter().map(describe).collect()
    }

    /// Whether a value that a library was thought to hold can be the one seen.
    pub fn may_be(&self, assumed: JvmValue, seen: JvmValue) -> bool {
        let assumed = self.key(assumed);
        assumed == Key::Unknown || assumed == self.key(seen)
    }
}

impl<M> Parts<M> {
    pub fn field(&self, id: Symbol) -> Option<ShadowValue> {
        self.fields.iter().find(|(field, _)| *field == id).map(|(_, slot)| *slot)
    }

    /// A field that was never written holds an unknown value.
    pub fn field_mut(&mut self, id: Symbol) -> &mut ShadowValue {
        let found = self.fields.iter().position(|(field, _)| *field == id);
        let index = found.unwrap_or_else(|| {
            self.fields.push((id, ShadowValue::default()));
            self.fields.len() - 1
        });
        &mut self.fields[index].1
    }
}
