//! Grows the records of the requested classes, and of those that Randoop reaches them through.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::facts::{Members, UseRole};
use super::pool::ValuePool;
use super::rich::{self, SharedValues};
use super::{Curation, ExportedValue, Origin, Policy, Project, Record, SourceLine};
use crate::lang::java::{Literal, Source, TopLevelClass};

/// A few classes have most of the values, so a thread takes only this many at a time.
const SHORT_RUN: usize = 8;

/// A top-level class that is to get a record.
pub struct Request<'a> {
    pub class: &'a str,
    /// The user's choices for a class of any name, as configured where this one is.
    pub curation: Box<dyn Fn(&str) -> Curation + Sync + 'a>,
}

pub struct Grown<'a> {
    /// Sorted by class. None is empty.
    pub records: Vec<Record>,
    /// The classes with literals that reach their parameters only at Randoop's level `ALL`.
    pub unreached: Vec<&'a str>,
}

/// `requests` are sorted by class.
pub fn grow<'a>(project: &'a Project<'a>, requests: &[Request<'a>]) -> Grown<'a> {
    let (mut records, shares): (Vec<_>, Vec<_>) = requests
        .par_iter()
        .with_max_len(SHORT_RUN)
        .map(|request| grow_one(project, request))
        .unzip();

    let mut received: BTreeMap<String, (&Request, Vec<SharedValues>)> = BTreeMap::new();
    for (request, shares) in requests.iter().zip(shares) {
        for share in shares {
            received.entry(share.class.clone()).or_insert((request, Vec::new())).1.push(share);
        }
    }
    let mut receivers = Vec::new();
    for (class, (giver, shares)) in received {
        let (entries, request) = match requests.binary_search_by(|it| it.class.cmp(&class)) {
            Ok(own) => (std::mem::take(&mut records[own].entries), &requests[own]),
            Err(_) => (Vec::new(), giver),
        };
        receivers.push((Record { class, entries }, shares, request));
    }
    let receivers = receivers.into_par_iter().with_max_len(SHORT_RUN);
    records.par_extend(receivers.map(|(record, shares, request)| receive(record, shares, request)));
    records.retain(|record| !record.entries.is_empty());
    records.sort_by(|a, b| a.class.cmp(&b.class));

    let is_unreached = |class: &&str| project.declarations(class).any(rich::is_unreached);
    let unreached = requests.par_iter().map(|it| it.class).filter(is_unreached).collect();
    Grown { records, unreached }
}

fn grow_one<'a>(project: &'a Project<'a>, request: &Request) -> (Record, Vec<SharedValues>) {
    let curation = (request.curation)(request.class);
    let is_rich = curation.policy == Policy::Rich;
    let mut pool = ValuePool::new(&curation);
    let mut shares = Vec::new();
    for declared in project.declarations(request.class).filter(|it| !(is_rich && it.file.is_test)) {
        // A literal gives about three values.
        pool.reserve(declared.class.written.len() * 3);
        for (value, line) in &declared.class.written {
            pool.add_seed(value, Origin::Written, &declared.place(*line));
        }
        if is_rich {
            shares.extend(rich::enrich(declared, &mut pool));
        }
    }
    (pool.into_record(request.class.to_owned()), shares)
}

fn receive(record: Record, shares: Vec<SharedValues>, request: &Request) -> Record {
    let curation = (request.curation)(&record.class);
    if curation.policy != Policy::Rich {
        return record;
    }
    let mut pool = ValuePool::new(&curation);
    let shared = SharedValues::merge(shares);
    pool.reserve(record.entries.len() + shared.len());
    for ExportedValue { value, origin, place } in record.entries.into_iter().chain(shared) {
        pool.add(value, origin, &place);
    }
    pool.into_record(record.class)
}

/// What one literal gives by itself, found without looking at other files or at method bodies.
pub fn derived_from(
    literal: &Literal,
    source: &Source,
    class: &TopLevelClass,
    path: &Path,
    curation: &Curation,
) -> Vec<ExportedValue> {
    let mut pool = ValuePool::new(curation);
    let place = SourceLine { file: path.into(), line: source.line_of_token(literal.tokens.start) };
    pool.add_seed(&literal.value, Origin::Written, &place);
    if curation.policy == Policy::Rich && !pool.drops(&literal.value) {
        let takes = Members::new(source.tokens(), class).takes();
        let role = UseRole::of_literal(source.tokens(), literal.tokens.clone());
        rich::derive(&literal.value, role, takes, &place, &mut pool);
    }
    let mut entries = pool.into_record(class.name.clone()).entries;
    entries.retain(|entry| entry.origin != Origin::Added || entry.value == literal.value);
    entries
}
