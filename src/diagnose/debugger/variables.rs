//! The variables of a frame, their parts, and how they read.

#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Debugger;
use crate::diagnose::explain::spelled;
use crate::traces::trace::{
    Access, Binding, CollectionItem, Location, NodeId, ObjectId, ObjectKind, StepId, Symbol, Value,
    VariableKey,
};

pub const UNKNOWN: &str = "unknown";
const MAX_PREVIEWED: usize = 8;
const MAX_PREVIEWED_CHARS: usize = 40;
/// Where a trace has no scopes, a frame's locals are sought in so many of its latest steps.
const MAX_SEARCHED_STEPS: usize = 1000;

/// A frame by the step that it is at, while its thread is at `now`.
#[derive(Clone, Copy, Debug)]
pub struct FrameAt {
    pub step: StepId,
    pub now: StepId,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub name: String,
    /// As declared. For an item of a collection, its class.
    pub type_name: String,
    pub value: Value,
    /// The node that gave it its value.
    pub node: Option<NodeId>,
    pub key: Option<VariableKey>,
}

impl FrameAt {
    pub fn top(step: StepId) -> Self {
        Self { step, now: step }
    }
}

impl Debugger {
    /// `this`, the parameters and the locals.
    pub fn locals(&self, frame: FrameAt) -> Vec<Variable> {
        let (trace, state) = (&self.run.trace, self.run.state_at(frame.now));
        let site = trace.site_of(frame.step);
        let this = state.this(frame.step).map(|id| Variable {
            name: "this".into(),
            type_name: trace.symbols[site.class].into(),
            value: trace.objects[id].value,
            ..Variable::default()
        });
        let locals = match trace
            .scopes
            .get(&site.method_key())
            .filter(|it| !it.is_empty() && !self.is_microbat())
        {
            Some(_) => self.named(state.locals(frame.step)),
            None => self.seen_locals(frame),
        };
        this.into_iter().chain(locals.into_iter().filter(|it| it.name != "this")).collect()
    }

    /// The locals that a frame has touched, with the values that it last saw in them.
    fn seen_locals(&self, FrameAt { step, now }: FrameAt) -> Vec<Variable> {
        let trace = &self.run.trace;
        let earlier = self.run.around(step).0.iter().rev().take(MAX_SEARCHED_STEPS);
        let done = Some(&step).filter(|_| step < now).into_iter().chain(earlier);
        let accesses = done.flat_map(|&it| trace.writes(it).rev().chain(trace.reads(it)));
        // What the line reads before it has written anything is what the variable holds now.
        let is_written = |read: &Access| {
            trace.writes(step).any(|it| it.name == read.name && it.value == read.value)
        };
        let ahead = trace.reads(step).filter(|it| !is_written(it));
        let mut seen = FxHashSet::default();
        let locals = accesses
            .chain(ahead)
            .filter(|it| it.location == Location::Local && seen.insert(it.name));
        let mut locals: Vec<_> = locals.map(|it| self.accessed(it)).collect();
        locals.sort_by(|a, b| a.name.cmp(&b.name));
        locals
    }

    /// Microbat stores no heap, but it does store the fields and elements that each line reads.
    pub fn read_by_line(&self, frame: FrameAt) -> Vec<Variable> {
        let trace = &self.run.trace;
        let is_shown = |it: &Access| {
            self.is_microbat() && !matches!(it.location, Location::Local | Location::Returned)
        };
        trace.reads(frame.step).filter(is_shown).map(|it| self.accessed(it)).collect()
    }

    pub fn statics(&self, class: Symbol, now: StepId) -> Vec<Variable> {
        self.named(self.run.state_at(now).statics(class))
    }

    pub fn fields(&self, object: ObjectId, now: StepId) -> Vec<Variable> {
        self.named(self.run.state_at(now).fields(object))
    }

    /// Without those that the compiler made up, but for an inner class's way to its outer one.
    fn named(&self, bindings: Vec<Binding>) -> Vec<Variable> {
        let variables = bindings.into_iter().map(|it| self.bound(it));
        variables.filter(|it| !it.name.starts_with('$')).collect()
    }

    fn bound(&self, Binding { name, type_name, value, node, key }: Binding) -> Variable {
        let symbols = &self.run.trace.symbols;
        Variable {
            name: symbols[name].trim_start_matches("val$").into(),
            type_name: symbols[type_name].into(),
            value,
            node,
            key,
        }
    }

    fn accessed(&self, access: Access) -> Variable {
        let Access { name, type_name, node, .. } = access;
        self.bound(Binding {
            name,
            type_name,
            value: access.typed_value(&self.run.trace.symbols),
            node,
            key: None,
        })
    }

    pub fn kind(&self, value: Value) -> ObjectKind {
        value.object().map_or(ObjectKind::Plain, |id| self.run.trace.objects[id].kind)
    }

    /// Of an array, or of a collection whose contents are known.
    pub fn length(&self, value: Value, now: StepId) -> Option<usize> {
        let id = value.object()?;
        match self.kind(value) {
            ObjectKind::Array => Some(self.run.trace.objects[id].length as usize),
            _ => self.run.state_at(now).collections().with_items(id, now, |items| items.len()),
        }
    }

    /// Those within `range` of what [`Self::length`] counts. A map's are named by their keys.
    pub fn elements(&self, id: ObjectId, range: Range<usize>, now: StepId) -> Vec<Variable> {
        let (state, object) = (self.run.state_at(now), self.run.trace.objects[id]);
        if object.kind == ObjectKind::Array {
            let class = object.class.map_or("", |it| &self.run.trace.symbols[it]);
            let element = |at: usize| {
                let known = state.element(id, at as u32).map(|it| self.bound(it));
                Variable {
                    name: format!("[{at}]"),
                    type_name: class.strip_suffix("[]").unwrap_or_default().into(),
                    key: Some(VariableKey::Element(id, at as u32)),
                    ..known.unwrap_or_default()
                }
            };
            return range.take_while(|&at| at < object.length as usize).map(element).collect();
        }
        let items = state.collections().items(id, now, range.clone(), &self.run.trace.symbols);
        items
            .into_iter()
            .flatten()
            .zip(range)
            .map(|(item, at)| self.item(object.kind, item, at))
            .collect()
    }

    pub(super) fn item(
        &self,
        kind: ObjectKind,
        CollectionItem { key, key_class, value, class, node }: CollectionItem,
        at: usize,
    ) -> Variable {
        let name = match kind {
            ObjectKind::Map => self.brief(&self.element(key, key_class).type_name, key),
            _ => format!("[{at}]"),
        };
        Variable { name, node, ..self.element(value, class) }
    }

    /// A key or a value of a collection, without a name.
    pub(super) fn element(&self, value: Value, class: Option<Symbol>) -> Variable {
        let type_name = class.map_or("", |it| &self.run.trace.symbols[it]).into();
        Variable { type_name, value, ..Variable::default() }
    }

    /// As in an explanation, with the first elements of an array or a collection.
    pub fn text(&self, variable: &Variable, now: StepId) -> String {
        let Some((id, length)) = variable.value.object().zip(self.length(variable.value, now))
        else {
            return self.brief(&variable.type_name, variable.value);
        };
        let is_map = self.kind(variable.value) == ObjectKind::Map;
        let part = |it: Variable| {
            let text = if it.value == Value::Unknown {
                "?".into()
            } else {
                self.brief(&it.type_name, it.value)
            };
            let text = if is_map { format!("{}={text}", it.name) } else { text };
            text.char_indices()
                .nth(MAX_PREVIEWED_CHARS)
                .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
        };
        let mut parts: Vec<_> =
            self.elements(id, 0..MAX_PREVIEWED, now).into_iter().map(part).collect();
        parts.extend((length > MAX_PREVIEWED).then(|| format!("… {length} in all")));
        if is_map { format!("{{{}}}", parts.join(", ")) } else { format!("[{}]", parts.join(", ")) }
    }

    fn brief(&self, type_name: &str, value: Value) -> String {
        let Some(text) = value.show(&self.run.trace.symbols) else { return UNKNOWN.into() };
        match value {
            Value::Char(0x20) => "' '".into(),
            Value::Char(unit @ 0xd800..=0xdfff) => format!("'\\u{unit:04x}'"),
            Value::Char(_) => format!("'{}'", spelled(&text, false)),
            Value::Text(symbol) => spelled(&text, self.is_string(type_name, symbol)),
            Value::Object(..) if text.contains("$$Lambda") => "a lambda".into(),
            Value::Object(..) => spelled(text.rsplit('.').next().unwrap_or_default(), false),
            _ => text.into(),
        }
    }
}
