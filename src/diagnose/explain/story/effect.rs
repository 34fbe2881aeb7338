//! What one visit to a statement did, in a few words: `half = 28 (width = 7, depth = 4)`.

use std::fmt;

use super::condition;
use crate::diagnose::explain::difference::{cut, shortened};
use crate::diagnose::explain::wording::{one_line, without_package};
use crate::traces::trace::{
    Access, Distances, Location, ObjectKind, Run, StepId, Symbol, Throw, Value,
};

const MAX_EFFECTS: usize = 3;
const MAX_READS: usize = 5;
const MAX_VALUE_CHARS: usize = 50;
const MAX_MESSAGE_CHARS: usize = 100;

/// A variable or a call with its value. Displays as `width = 7`.
#[derive(PartialEq)]
pub struct Spelled {
    name: String,
    value: String,
}

impl fmt::Display for Spelled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} = {}", self.name, self.value)
    }
}

/// Where the statement touched many variables, those that `distances` reach are named.
pub fn describe(run: &Run, step: StepId, distances: &Distances) -> String {
    let (trace, visit) = (&run.trace, run.visit(step));
    if let Some((step, turns)) =
        visit.iter().find_map(|&it| Some((it, trace.turns_left_out_at(it)?)))
    {
        let values: Vec<_> =
            trace.writes(step).take(MAX_READS).map(|it| binding(run, it)).collect();
        let end = if values.is_empty() {
            String::new()
        } else {
            format!(", and end with {}", listed(&values))
        };
        return format!("{turns} turns are left out{end}");
    }
    let is_shown =
        |it: &Access| it.value != Value::Unknown && is_written_name(&trace.symbols[it.name]);
    let chosen = |all: Vec<Access>, limit: usize| {
        let mut all: Vec<(usize, Access)> = all.into_iter().enumerate().collect();
        all.sort_by_key(|(_, it)| it.node.and_then(|node| distances.of(node)).unwrap_or(u16::MAX));
        let mut shown: Vec<(usize, Spelled)> = Vec::new();
        for (position, access) in all {
            let spelled = binding(run, access);
            if shown.len() < limit && shown.iter().all(|(_, other)| *other != spelled) {
                shown.push((position, spelled));
            }
        }
        shown.sort_unstable_by_key(|it| it.0);
        shown.into_iter().map(|(_, spelled)| spelled).collect::<Vec<_>>()
    };
    let writes = visit.iter().flat_map(|&step| trace.writes(step)).filter(is_shown);
    let reads = || visit.iter().flat_map(|&step| trace.reads(step)).filter(is_shown);
    let stores = writes
        .clone()
        .filter(|it| !matches!(it.location, Location::Parameter { .. } | Location::Returned));
    let (decision, stored) =
        (condition::outcome(run, visit), chosen(stores.clone().collect(), MAX_EFFECTS));
    let mut effects = Vec::from_iter(decision.as_ref().map(|it| it.words.clone()));
    effects.extend(stored.iter().map(Spelled::to_string));
    effects.extend(changed(run, visit, reads()));
    let returned = writes.clone().rfind(|it| it.location == Location::Returned);
    effects.extend(
        returned.map(|it| {
            format!("returns {}", spell(run, it.type_name, it.typed_value(&trace.symbols)))
        }),
    );
    effects.extend(thrown(run, visit));
    if effects.is_empty() {
        let passed =
            writes.filter(|it| matches!(it.location, Location::Parameter { call: Some(_), .. }));
        let passed = chosen(passed.collect(), MAX_READS);
        if !passed.is_empty() {
            return format!("passes {}", listed(&passed));
        }
    }
    // An object's number says little, and neither does a call whose result is the effect.
    let is_result = |read: &Access| {
        read.location == Location::Returned
            && stores.clone().chain(returned).any(|it| it.value == read.value)
    };
    let is_telling = |read: &Access| match read.value {
        Value::Object(..) => false,
        // Neither does an enum constant under its own name, or the message that was just told.
        Value::Text(text) => {
            text != read.name && throw_in(run, visit).is_none_or(|it| it.message != Some(text))
        }
        _ => true,
    };
    let telling = reads().filter(is_telling).filter(|it| !is_result(it));
    let mut inputs = chosen(telling.collect(), MAX_READS);
    inputs.retain(|input| !stored.contains(input));
    // `if (list.isEmpty())` has one value, and that has been told.
    if let ([only], [_], Some(truth)) =
        (&inputs[..], &effects[..], decision.and_then(|it| it.truth))
        && only.value == truth.to_string()
    {
        inputs.clear();
    }
    let tell = |input: &Spelled| {
        let is_replaced = stored.iter().any(|it| it.name == input.name);
        if is_replaced { format!("{} was {}", input.name, input.value) } else { input.to_string() }
    };
    let (effects, inputs) = (effects.join("; "), Vec::from_iter(inputs.iter().map(tell)));
    match (effects.is_empty(), inputs.is_empty()) {
        (_, true) => effects,
        (true, false) => format!("with {}", inputs.join(", ")),
        (false, false) => format!("{effects} ({})", inputs.join(", ")),
    }
}

/// A value as Java spells it, and an object by its simple class and its number.
pub fn spell(run: &Run, type_name: Symbol, value: Value) -> String {
    let text = value.show(&run.trace.symbols).unwrap_or("?".into());
    match value {
        Value::Char(0x20) => "' '".into(),
        Value::Char(_) => format!("'{}'", shortened(&text, false, 1)),
        Value::Text(symbol) => shortened(&text, run.is_string(type_name, symbol), MAX_VALUE_CHARS),
        Value::Object(_, Some(id)) if run.trace.objects[id].kind == ObjectKind::Array => {
            without_package(&text).replacen("[]", &format!("[{}]", run.trace.objects[id].length), 1)
        }
        Value::Object(..) if text.contains("$$Lambda") => "a lambda".into(),
        Value::Object(..) => shortened(without_package(&text), false, MAX_VALUE_CHARS),
        _ => text.into(),
    }
}

pub fn binding(run: &Run, access: Access) -> Spelled {
    let value = spell(run, access.type_name, access.typed_value(&run.trace.symbols));
    let call = if access.location == Location::Returned { "()" } else { "" };
    let name = run.trace.symbols[access.name].trim_start_matches("val$");
    Spelled { name: format!("{name}{call}"), value }
}

fn listed(all: &[Spelled]) -> String {
    Vec::from_iter(all.iter().map(Spelled::to_string)).join(", ")
}

/// Compilers and Microbat invent variables too.
fn is_written_name(name: &str) -> bool {
    let name = name.trim_start_matches("val$");
    name.starts_with("lambda$")
        || !(name == "this"
            || name.contains('$')
            || name.starts_with("CR_")
            || name.starts_with('['))
}

/// The variable whose object a library call changed.
fn changed(run: &Run, visit: &[StepId], mut reads: impl Iterator<Item = Access>) -> Option<String> {
    let nodes = visit.iter().flat_map(|&step| run.nodes_of(step));
    let writes = &run.trace.library_writes;
    let written = |&step: &StepId| {
        writes[writes.partition_point(|it| it.0 < step)..].iter().take_while(move |it| it.0 == step)
    };
    let objects: Vec<_> = nodes
        .filter_map(|&node| run.flow().change_at(node))
        .chain(visit.iter().flat_map(written).map(|it| it.1))
        .collect();
    let holder = reads.find(|it| {
        it.location != Location::Returned
            && it.value.object().is_some_and(|it| objects.contains(&it))
    })?;
    Some(format!("changes {}", run.trace.symbols[holder.name].trim_start_matches("val$")))
}

fn throw_in<'r>(run: &'r Run, visit: &[StepId]) -> Option<&'r Throw> {
    visit.iter().flat_map(|&step| run.nodes_of(step)).find_map(|&node| run.flow().throw_at(node))
}

fn thrown(run: &Run, visit: &[StepId]) -> Option<String> {
    let throw = throw_in(run, visit)?;
    let symbols = &run.trace.symbols;
    let message =
        throw.message.map(|it| format!(": {}", cut(&one_line(&symbols[it]), MAX_MESSAGE_CHARS)));
    Some(format!(
        "throws {}{}",
        without_package(&symbols[throw.class]),
        message.unwrap_or_default()
    ))
}
