//! The values that each variable took on each line, for editors to show.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::story::Speller;
use crate::sources::project::SourceFile;
use crate::traces::trace::{Access, Location, ObjectId, Run, SiteId, StepId, Symbol, Value};

/// How many of a variable's first values are kept, besides its last.
const KEPT: usize = 20;
/// So many objects are looked into, from the end of the run.
const MAX_OBJECTS: usize = 20_000;

pub struct LineValues {
    pub file: Arc<SourceFile>,
    /// From 1.
    pub line: u32,
    /// A variable's name, or `return` for what the line returned.
    pub name: String,
    /// Whether the line assigned these values rather than read them.
    pub is_written: bool,
    /// Whether they are all objects that read only as their class and their number.
    pub are_opaque: bool,
    /// The first values, in order.
    pub first: Vec<String>,
    pub last: String,
    pub count: usize,
}

#[derive(Default)]
struct Seen {
    first: Vec<(StepId, Access)>,
    last: Option<(StepId, Access)>,
    count: usize,
}

/// Sorted by file, line and name.
pub fn by_line(run: &Run) -> Vec<LineValues> {
    let trace = &run.trace;
    let mut seen: FxHashMap<(SiteId, Option<Symbol>, bool), Seen> = FxHashMap::default();
    for (id, step) in trace.steps.iter_enumerated() {
        // A step that resumes a line after a call repeats what the line had read.
        let resumes =
            trace.previous_in_thread(id).is_some_and(|it| trace.step(it).call != step.call)
                && !run.around(id).0.is_empty();
        let reads = trace.reads(id).filter(|_| !resumes).map(|read| (read, false));
        for (access, is_written) in reads.chain(trace.writes(id).map(|write| (write, true))) {
            let name = match (access.location, is_written) {
                (Location::Returned, true) => None,
                (Location::Returned | Location::Element { .. }, _)
                | (Location::Parameter { .. }, true) => {
                    continue;
                }
                _ => Some(access.name),
            };
            if access.value != Value::Unknown {
                let seen = seen.entry((step.site, name, is_written)).or_default();
                seen.first.extend((seen.count < KEPT).then_some((id, access)));
                (seen.last, seen.count) = (Some((id, access)), seen.count + 1);
            }
        }
    }
    let contents = contents_of(run, seen.values().flat_map(|it| it.first.iter().chain(&it.last)));
    let contents =
        |(step, access): &(StepId, Access)| contents.get(&(*step, access.value.object()?));
    let show = |seen: (StepId, Access)| {
        let plain = || seen.1.typed_value(&trace.symbols).show(&trace.symbols).unwrap_or_default();
        contents(&seen).cloned().unwrap_or_else(|| plain().into_owned())
    };
    let lines = seen.into_iter().filter_map(|((site, name, is_written), seen)| {
        let file = run.sources.of_site(site)?.clone();
        let name = name.map_or("return", |name| &trace.symbols[name]);
        let is_invented = name == "this" || name.contains('$') || name.starts_with("CR_");
        (!is_invented).then_some(LineValues {
            file,
            line: trace.sites[site].line,
            name: name.into(),
            is_written,
            are_opaque: seen
                .first
                .iter()
                .chain(&seen.last)
                .all(|it| matches!(it.1.value, Value::Object(..)) && contents(it).is_none()),
            first: seen.first.into_iter().map(show).collect(),
            last: show(seen.last?),
            count: seen.count,
        })
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by_cached_key(|line| {
        (line.file.key.clone(), line.line, line.name.clone(), line.is_written)
    });
    lines
}

/// What each object held after its step. In order, as a collection is replayed from one look to the next.
fn contents_of<'a>(
    run: &Run,
    accesses: impl Iterator<Item = &'a (StepId, Access)>,
) -> FxHashMap<(StepId, ObjectId), String> {
    let objects = accesses.filter_map(|(step, it)| Some((*step, it.value.object()?)));
    let latest = BTreeSet::from_iter(objects).into_iter().rev().take(MAX_OBJECTS);
    let contents = |(step, id): (StepId, ObjectId)| {
        Some(((step, id), Speller::after(run, step, None).contents(run.trace.objects[id].value)?))
    };
    latest.filter_map(contents).collect()
}
