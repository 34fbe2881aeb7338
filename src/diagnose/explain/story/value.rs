//! A value in a few words: an object by the fields that matter, and a collection by its contents.

use crate::diagnose::explain::difference::shortened;
use crate::diagnose::explain::wording::without_package;
use crate::traces::trace::{
    Access, Binding, CollectionItem, Distances, Location, ObjectId, ObjectKind, Run, StepId,
    Symbol, Value,
};

pub const MAX_VALUE_CHARS: usize = 50;
const MAX_PART_CHARS: usize = 24;
const MAX_ITEMS: usize = 4;
const MAX_FIELDS: usize = 3;
/// Enough for a result to be returned through a few methods.
const MAX_STEPS_UNSEEN: usize = 6;

/// Spells values as they stood when a step began.
#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub run: &'a Run,
    pub now: StepId,
    /// The fields that these reach are shown first.
    pub distances: Option<&'a Distances>,
}

/// A value as Java spells it, and an object by its simple class and its number.
pub fn spell(run: &Run, type_name: Symbol, value: Value) -> String {
    spell_within(run, Some(type_name), value, MAX_VALUE_CHARS)
}

fn spell_within(run: &Run, type_name: Option<Symbol>, value: Value, max_chars: usize) -> String {
    let text = value.show(&run.trace.symbols).unwrap_or("?".into());
    match value {
        Value::Char(0x20) => "' '".into(),
        Value::Char(_) => format!("'{}'", shortened(&text, false, 1)),
        Value::Text(symbol) => {
            shortened(&text, type_name.is_some_and(|it| run.is_string(it, symbol)), max_chars)
        }
        Value::Object(_, Some(id)) if run.trace.objects[id].kind == ObjectKind::Array => {
            without_package(&text).replacen("[]", &format!("[{}]", run.trace.objects[id].length), 1)
        }
        Value::Object(..) if text.contains("$$Lambda") => "a lambda".into(),
        Value::Object(..) => shortened(without_package(&text), false, MAX_VALUE_CHARS),
        _ => text.into(),
    }
}

impl<'a> Speller<'a> {
    /// For the moment after a step.
    pub fn after(run: &'a Run, step: StepId, distances: Option<&'a Distances>) -> Self {
        Self { run, now: run.trace.next_in_thread(step).unwrap_or(step), distances }
    }

    pub fn spell(&self, type_name: Symbol, value: Value) -> String {
        self.contents(value).unwrap_or_else(|| spell(self.run, type_name, value))
    }

    /// `None` unless it is an object, and the trace shows something of what it holds.
    pub fn contents(&self, value: Value) -> Option<String> {
        let id = value.object()?;
        match self.run.trace.objects[id].kind {
            ObjectKind::Array => self.array(id),
            ObjectKind::List | ObjectKind::Set | ObjectKind::Collection | ObjectKind::Map => {
                self.collection(id).or_else(|| self.size(id))
            }
            _ => self.object(id, MAX_FIELDS),
        }
    }

    fn array(&self, id: ObjectId) -> Option<String> {
        let (state, length) =
            (self.run.state_at(self.now), self.run.trace.objects[id].length as usize);
        let element = |at| {
            let Binding { type_name, value, .. } = state.element(id, at as u32)?;
            (value != Value::Unknown).then(|| self.part(Some(type_name), value))
        };
        let parts: Option<Vec<_>> = (0..length.min(MAX_ITEMS)).map(element).collect();
        Some(listed(parts?, length, ['[', ']']))
    }

    fn collection(&self, id: ObjectId) -> Option<String> {
        let (trace, collections) = (&self.run.trace, self.run.state_at(self.now).collections());
        let length = collections.with_items(id, self.now, |items| items.len())?;
        let items = collections.items(id, self.now, 0..MAX_ITEMS, &trace.symbols)?;
        let is_map = trace.objects[id].kind == ObjectKind::Map;
        let part = |it: CollectionItem| {
            let value = self.part(it.class, it.value);
            if is_map { format!("{}={value}", self.part(it.key_class, it.key)) } else { value }
        };
        let brackets = if is_map { ['{', '}'] } else { ['[', ']'] };
        Some(listed(items.into_iter().map(part).collect(), length, brackets))
    }

    /// Of a collection that a library made, as long as no call can have changed it.
    fn size(&self, id: ObjectId) -> Option<String> {
        let trace = &self.run.trace;
        let &(seen, size) = trace.first_sizes.get(&id)?;
        let leaves_it = |step: StepId| {
            let is_changed =
                self.run.nodes_of(step).iter().any(|&it| trace.flow.change_at(it) == Some(id))
                    || trace.library_writes.binary_search(&(step, id)).is_ok();
            // What reads it from a variable may hand it to a library.
            let is_read =
                |it: Access| it.value.object() == Some(id) && it.location != Location::Returned;
            !is_changed && !trace.reads(step).any(is_read)
        };
        let since = seen.index()..self.now.index();
        if self.now < seen
            || since.len() > MAX_STEPS_UNSEEN
            || !since.map(StepId::new).all(leaves_it)
        {
            return None;
        }
        let class = without_package(&trace.symbols[trace.objects[id].class?]);
        Some(if size == 0 { format!("an empty {class}") } else { format!("{class} of {size}") })
    }

    /// Such as `Owner{lastName="Davis", id=2}`.
    fn object(&self, id: ObjectId, max_fields: usize) -> Option<String> {
        let symbols = &self.run.trace.symbols;
        let mut fields =
            Vec::from_iter(self.run.state_at(self.now).fields(id).into_iter().enumerate());
        let count = fields.len();
        fields.retain(|(_, it)| {
            !matches!(it.value, Value::Unknown | Value::Object(..))
                && !symbols[it.name].contains('$')
        });
        let distance = |field: &Binding| self.distances?.of(field.node?);
        fields.sort_by_key(|(_, it)| (distance(it).unwrap_or(u16::MAX), it.value == Value::Null));
        fields.truncate(max_fields);
        fields.sort_by_key(|it| it.0);
        let named = |(_, it): &(usize, Binding)| {
            format!("{}={}", &symbols[it.name], self.part(Some(it.type_name), it.value))
        };
        let mut parts: Vec<_> = fields.iter().map(named).collect();
        if parts.is_empty() {
            return None;
        }
        parts.extend((count > parts.len()).then(|| "…".into()));
        let class = &symbols[self.run.trace.objects[id].class?];
        Some(format!("{}{{{}}}", class.rsplit(['.', '$']).next()?, parts.join(", ")))
    }

    fn part(&self, type_name: Option<Symbol>, value: Value) -> String {
        let is_plain = |id: &ObjectId| self.run.trace.objects[*id].kind == ObjectKind::Plain;
        let object = value.object().filter(is_plain).and_then(|id| self.object(id, 1));
        object.unwrap_or_else(|| spell_within(self.run, type_name, value, MAX_PART_CHARS))
    }
}

fn listed(mut parts: Vec<String>, length: usize, [open, close]: [char; 2]) -> String {
    parts.extend((length > parts.len()).then(|| format!("… {length} in all")));
    format!("{open}{}{close}", parts.join(", "))
}
