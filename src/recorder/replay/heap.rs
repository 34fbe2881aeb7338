//! The shadow of the JVM's heap: for each object, where its parts came from.

use std::collections::BTreeMap;

use super::journal::Source;
use super::library::Model;
use super::value::{ObjectId, Slot, Val};
use crate::recorder::events::{Content, Kind, ObjectNumber, Observed};
use crate::trace::{Text, Texts, Value};

#[derive(Default)]
pub struct Heap<'p> {
    objects: Vec<Object<'p>>,
    /// By the runtime's number less one.
    numbered: Vec<ObjectId>,
    types: Vec<(Text, Kind)>,
    blank: Parts<'p>,
}

#[derive(Default)]
pub struct Object<'p> {
    /// `None` until the runtime has described the object.
    pub class: Option<Text>,
    pub kind: Kind,
    pub value: Value,
    /// An array's length, or the runtime's number of an entry's key.
    pub detail: usize,
    /// The variable that it was last read from, to name an array's elements by.
    pub variable: Option<Text>,
    parts: Option<Box<Parts<'p>>>,
}

#[derive(Clone, Default)]
pub struct Parts<'p> {
    pub fields: Vec<(Text, Slot)>,
    pub elements: BTreeMap<usize, Slot>,
    /// Where an array's length came from.
    pub extent: Source,
    /// Whatever library code put into the object that nothing else here accounts for.
    pub state: Source,
    /// Library objects that this one wraps, and so reads and changes.
    pub wrapped: Vec<ObjectId>,
    /// What it last returned or threw, as a task.
    pub outcome: Option<Slot>,
    pub model: Model<'p>,
}

/// A value as collections tell values apart: a box equals its primitive, a string its text, and a
/// map's entry its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Unknown,
    Null,
    Whole(i64),
    Floating(u64),
    Text(Text),
    Identity(ObjectId),
}

impl<'p> Heap<'p> {
    pub fn add_type(&mut self, name: Text, kind: Kind) {
        self.types.push((name, kind));
    }

    pub fn add_described(&mut self, type_number: usize, content: Content, texts: &mut Texts) {
        let (class, kind) = self.types[type_number];
        let number = if let Content::Number(number) = content { number } else { 0 };
        let value = match (content, kind) {
            (Content::Text(text), _) => Value::Text(texts.intern(&text)),
            (_, Kind::Whole) => Value::Int(number),
            (_, Kind::Character) => Value::Char(number as u16),
            (_, Kind::Boolean) => Value::Bool(number != 0),
            (_, Kind::Float) => Value::Float(f32::from_bits(number as u32)),
            (_, Kind::Double) => Value::Double(f64::from_bits(number as u64)),
            _ => {
                let name = format!("{}@{}", &texts[class], self.numbered.len() + 1);
                Value::Object(texts.intern(&name))
            }
        };
        self.numbered.push(self.objects.len());
        let detail = number as usize;
        self.objects.push(Object { class: Some(class), kind, value, detail, ..Object::default() });
    }

    /// An object that the runtime has not shown yet: one under construction, or inside a library.
    pub fn add_unseen(&mut self, model: Model<'p>) -> Val {
        self.objects.push(Object::default());
        let id = self.objects.len() - 1;
        if !matches!(model, Model::None) {
            self.parts_mut(id).model = model;
        }
        Val::Object(id)
    }

    /// Learns which object a constructor was building.
    pub fn bind(&mut self, built: ObjectId, number: ObjectNumber) {
        let Some(seen) = number.checked_sub(1).map(|index| &mut self.numbered[index]) else {
            return;
        };
        let Object { class, kind, value, detail, .. } = self.objects[*seen];
        if self.objects[built].class.is_none() {
            let parts = self.objects[built].parts.take().or(self.objects[*seen].parts.take());
            self.objects[built] = Object { class, kind, value, detail, variable: None, parts };
            *seen = built;
        }
    }

    /// Learns that what a library was thought to hold is this object.
    pub fn reveal(&mut self, assumed: Val, seen: Val) {
        if let (Val::Object(assumed), Val::Object(seen)) = (assumed, seen)
            && self.objects[assumed].class.is_none()
            && (self.objects[seen].parts.is_none() || self.objects[seen].kind == Kind::Entry)
        {
            self.objects[seen].parts = self.objects[assumed].parts.clone();
        }
    }

    pub fn observed(&self, observed: Observed) -> Val {
        match observed {
            Observed::Int(number) => Val::Int(number),
            Observed::Long(number) => Val::Long(number),
            Observed::Float(number) => Val::Float(number),
            Observed::Double(number) => Val::Double(number),
            Observed::Reference(0) => Val::Null,
            Observed::Reference(number) => Val::Object(self.numbered[number - 1]),
        }
    }

    pub fn object(&self, id: ObjectId) -> &Object<'p> {
        &self.objects[id]
    }

    pub fn name(&mut self, val: Val, variable: Text) {
        if let Val::Object(id) = val {
            self.objects[id].variable = Some(variable);
        }
    }

    pub fn kind(&self, val: Val) -> Kind {
        val.object().map_or(Kind::Plain, |id| self.objects[id].kind)
    }

    pub fn class_name<'t>(&self, val: Val, texts: &'t Texts) -> &'t str {
        val.object().and_then(|id| self.objects[id].class).map_or("", |class| &texts[class])
    }

    /// The object, unless it is one that cannot change, such as a string.
    pub fn mutable(&self, val: Val) -> Option<ObjectId> {
        val.object()
            .filter(|id| matches!(self.objects[*id].value, Value::Object(_) | Value::Unknown))
    }

    pub fn parts(&self, id: ObjectId) -> &Parts<'p> {
        self.objects[id].parts.as_deref().unwrap_or(&self.blank)
    }

    pub fn parts_mut(&mut self, id: ObjectId) -> &mut Parts<'p> {
        self.objects[id].parts.get_or_insert_default()
    }

    pub fn model(&self, val: Val) -> &Model<'p> {
        val.object().map_or(&self.blank.model, |id| &self.parts(id).model)
    }

    pub fn set_model(&mut self, val: Val, model: Model<'p>) {
        if let Some(id) = self.mutable(val) {
            self.parts_mut(id).model = model;
        }
    }

    pub fn value(&self, val: Val) -> Value {
        match val {
            Val::Unknown => Value::Unknown,
            Val::Int(number) => Value::Int(number.into()),
            Val::Long(number) => Value::Int(number),
            Val::Float(number) => Value::Float(number),
            Val::Double(number) => Value::Double(number),
            Val::Null => Value::Null,
            Val::Object(id) => self.objects[id].value,
        }
    }

    pub fn key(&self, val: Val) -> Key {
        let val = match (self.model(val), val) {
            (_, Val::Object(id)) if self.objects[id].kind == Kind::Entry => {
                self.observed(Observed::Reference(self.objects[id].detail))
            }
            (Model::Entry(entry), _) => entry.key.val,
            _ => val,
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
            Value::Object(_) => val.object().map_or(Key::Unknown, Key::Identity),
        }
    }

    /// Whether a value that a library was thought to hold can be the one seen.
    pub fn may_be(&self, assumed: Val, seen: Val) -> bool {
        let assumed = self.key(assumed);
        assumed == Key::Unknown || assumed == self.key(seen)
    }
}

impl Parts<'_> {
    pub fn field(&self, id: Text) -> Option<Slot> {
        self.fields.iter().find(|(field, _)| *field == id).map(|(_, slot)| *slot)
    }

    /// A field that was never written holds an unknown value.
    pub fn field_mut(&mut self, id: Text) -> &mut Slot {
        let found = self.fields.iter().position(|(field, _)| *field == id);
        let index = found.unwrap_or_else(|| {
            self.fields.push((id, Slot::default()));
            self.fields.len() - 1
        });
        &mut self.fields[index].1
    }
}
