//! What one visit to a statement did, in a few words: `half = 28 (width = 7, depth = 4)`.

use std::fmt;

use super::condition;
use super::value::{MAX_VALUE_CHARS, Speller, spell};
use crate::base::display::{counted, first_few};
use crate::diagnose::explain::difference::{cut, excerpts, spelled};
use crate::diagnose::explain::wording::{one_line, without_package};
use crate::traces::trace::{
    Access, Distances, Location, NodeId, ObjectId, ObjectKind, Role, Run, Sight, Sighting, StepId,
    Throw, Value,
};

const MAX_EFFECTS: usize = 3;
const MAX_READS: usize = 5;
const MAX_SQL_CHARS: usize = 180;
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
    let after = Speller::after(run, visit[visit.len() - 1], Some(distances));
    let before = Speller { now: visit[0], ..after };
    let chosen = |all: Vec<Access>, limit: usize, speller: Speller| {
        let mut all: Vec<(usize, Access)> = all.into_iter().enumerate().collect();
        all.sort_by_key(|(_, it)| it.node.and_then(|node| distances.of(node)).unwrap_or(u16::MAX));
        let mut shown: Vec<(usize, Spelled)> = Vec::new();
        for (position, access) in all {
            if shown.len() == limit {
                break;
            }
            let spelled = named(run, access, value_of(speller, visit, access));
            if shown.iter().all(|(_, other)| *other != spelled) {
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
        (condition::outcome(run, visit), chosen(stores.clone().collect(), MAX_EFFECTS, after));
    let mut effects = Vec::from_iter(decision.as_ref().map(|it| it.words.clone()));
    effects.extend(stored.iter().map(Spelled::to_string));
    effects.extend(changed(after, visit, reads()));
    effects.extend(queries_of(run, visit));
    let returned = writes.clone().rfind(|it| it.location == Location::Returned);
    effects.extend(returned.map(|it| format!("returns {}", value_of(after, visit, it))));
    effects.extend(thrown(run, visit));
    if effects.is_empty() {
        let passed =
            writes.filter(|it| matches!(it.location, Location::Parameter { call: Some(_), .. }));
        let passed = chosen(passed.collect(), MAX_READS, before);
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
        // A collection that the visit changed has been told.
        Value::Object(_, Some(id)) if trace.objects[id].kind != ObjectKind::Plain => {
            let contents = before.contents(read.value);
            trace.objects[id].kind != ObjectKind::Array
                && contents.is_some()
                && contents == after.contents(read.value)
        }
        Value::Object(..) => false,
        // Neither does an enum constant under its own name, or the message that was just told.
        Value::Text(text) => {
            text != read.name && throw_in(run, visit).is_none_or(|it| it.message != Some(text))
        }
        _ => true,
    };
    let telling = reads().filter(is_telling).filter(|it| !is_result(it));
    let mut inputs = chosen(telling.collect(), MAX_READS, before);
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

pub fn binding(run: &Run, access: Access) -> Spelled {
    named(run, access, spell(run, access.type_name, access.typed_value(&run.trace.symbols)))
}

fn named(run: &Run, access: Access, value: String) -> Spelled {
    let call = if access.location == Location::Returned { "()" } else { "" };
    let name = run.trace.symbols[access.name].trim_start_matches("val$");
    Spelled { name: format!("{name}{call}"), value }
}

/// The value of an access during a visit. A long text that replaces another is shown where it differs.
fn value_of(speller: Speller, visit: &[StepId], access: Access) -> String {
    let (run, symbols) = (speller.run, &speller.run.trace.symbols);
    let value = access.typed_value(symbols);
    match value {
        Value::Int(number @ 0x20..0x7f) if is_character(run, visit, access) => {
            spell(run, access.type_name, Value::Char(number as u16))
        }
        Value::Text(text) if symbols[text].chars().nth(MAX_VALUE_CHARS).is_some() => {
            let accesses =
                visit.iter().flat_map(|&it| run.trace.reads(it).chain(run.trace.writes(it)));
            let other =
                accesses.filter(|it| it.name == access.name).find_map(|it| match it.value {
                    Value::Text(other) if other != text => Some(other),
                    _ => None,
                });
            match other {
                Some(other) => spelled(&excerpts([&symbols[text], &symbols[other]]).0[0], true),
                None => spell(run, access.type_name, value),
            }
        }
        _ => speller.spell(access.type_name, value),
    }
}

/// Whether an `int` is a copy of a char, or is compared with one that its statement spells out.
fn is_character(run: &Run, visit: &[StepId], access: Access) -> bool {
    const MAX_COPIES: usize = 8;
    let (flow, Some(node)) = (run.flow(), access.node) else { return false };
    let source = |&id: &NodeId| flow.operands(id).next().filter(|_| flow.is_copy(id));
    let mut copies = std::iter::successors(Some(node), source).take(MAX_COPIES);
    let statement = run.place_of(visit[0]).span;
    let is_spelled = |id: NodeId| match (flow.role_of(id), flow.node(id).value, &statement) {
        (Role::Constant { .. }, Value::Int(unit @ 0x20..0x7f), Some(code)) => {
            code.text().contains(&format!("'{}'", unit as u8 as char))
        }
        (Role::Constant { .. }, Value::Char(_), _) => true,
        _ => false,
    };
    let compares = |&id: &NodeId| {
        flow.role_of(id) == Role::Branch
            && flow.operands(id).any(|it| it == node)
            && flow.operands(id).any(is_spelled)
    };
    copies.any(|it| matches!(flow.node(it).value, Value::Char(_)))
        || visit.iter().flat_map(|&it| run.nodes_of(it)).any(compares)
}

/// Such as `runs select * from pets where id=? with 7`.
pub fn queries_of(run: &Run, visit: &[StepId]) -> Option<String> {
    let is_own = |it: &&Sighting| it.caller.is_some_and(|it| visit.contains(&it));
    let mut queries = run.trace.sightings.iter().filter(is_own).filter_map(|it| match &it.sight {
        Sight::Sql { text, parameters } => Some((text, parameters)),
        _ => None,
    });
    let (text, parameters) = queries.next()?;
    let mut sql = Vec::from_iter(text.split_whitespace()).join(" ");
    // The columns of a generated query would crowd out its conditions.
    if let Some(from) = sql.to_ascii_lowercase().find(" from ").filter(|it| *it > MAX_VALUE_CHARS)
        && sql.to_ascii_lowercase().starts_with("select ")
    {
        sql.replace_range("select ".len()..from, "…");
    }
    let with = first_few(parameters, MAX_READS).map(|it| format!(" with {it}")).unwrap_or_default();
    let more = match queries.count() {
        0 => String::new(),
        count => format!(", and {}", counted(count, "more query", "more queries")),
    };
    Some(one_line(&format!("runs {}{with}{more}", cut(&sql, MAX_SQL_CHARS))))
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

/// The variable whose object a library call changed, with what it holds now if that is known.
fn changed(
    speller: Speller,
    visit: &[StepId],
    mut reads: impl Iterator<Item = Access>,
) -> Option<String> {
    let run = speller.run;
    let nodes = visit.iter().flat_map(|&step| run.nodes_of(step));
    let writes = &run.trace.library_writes;
    let written = |&step: &StepId| {
        writes[writes.partition_point(|it| it.0 < step)..].iter().take_while(move |it| it.0 == step)
    };
    let objects: Vec<_> = nodes
        .filter_map(|&node| run.flow().change_at(node))
        .chain(visit.iter().flat_map(written).map(|it| it.1))
        .collect();
    // Of other libraries we only guess from a method's name that it changes something.
    let is_certain = |id: ObjectId| {
        let object = run.trace.objects[id];
        object.kind != ObjectKind::Plain
            || object.class.is_none_or(|it| run.trace.symbols[it].starts_with("java."))
    };
    let holder = reads.find(|it| {
        it.location != Location::Returned
            && it.value.object().is_some_and(|it| objects.contains(&it) && is_certain(it))
    })?;
    let name = run.trace.symbols[holder.name].trim_start_matches("val$");
    let before = Speller { now: visit[0], ..speller }.contents(holder.value);
    match speller.contents(holder.value) {
        Some(after) if before.as_ref() != Some(&after) => {
            Some(format!("changes {name} to {after}"))
        }
        // What is left out of a long collection may have changed.
        Some(after) if !after.contains('…') => None,
        _ => Some(format!("changes {name}")),
    }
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
