//! Grows the records of the requested classes, and of those that Randoop reaches them through.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::facts::{Members, UseRole};
use super::pool::ValuePool;
use super::rich::{self, SharedValues};
use super::{Curation, ExportedValue, Origin, Policy, Project, Record, SourceLine};
use crate::lang::java::{Literal, Source, TopLevelClass};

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
    let (mut records, shares): (Vec<_>, Vec<_>) =
        requests.par_iter().map(|request| grow_one(project, request)).unzip();

    let mut received: BTreeMap<String, (&Request, Vec<SharedValues>)> = BTreeMap::new();
    for (request, shares) in requests.iter().zip(shares) {
        for share in shares {
            received.entry(share.class.clone()).or_insert((request, Vec::new())).1.push(share);
        }
    }
    for (class, (giver, shares)) in received {
        match requests.binary_search_by(|request| request.class.cmp(&class)) {
            Ok(own) => receive(&mut records[own], shares, &requests[own]),
            Err(_) => {
                let mut record = Record { class, entries: Vec::new() };
                receive(&mut record, shares, giver);
                records.push(record);
            }
        }
    }
    records.retain(|record| !record.entries.is_empty());
    records.sort_by(|a, b| a.class.cmp(&b.class));

    let is_unreached = |class: &&str| project.declarations(class).any(rich::is_unreached);
    Grown { records, unreached: requests.iter().map(|it| it.class).filter(is_unreached).collect() }
}

fn grow_one<'a>(project: &'a Project<'a>, request: &Request) -> (Record, Vec<SharedValues>) {
    let curation = (request.curation)(request.class);
    let is_rich = curation.policy == Policy::Rich;
    let mut pool = ValuePool::new(&curation);
    let mut shares = Vec::new();
    for declared in project.declarations(request.class).filter(|it| !(is_rich && it.file.is_test)) {
        for (value, line) in &declared.class.written {
            pool.add_seed(value, Origin::Written, &declared.place(*line));
        }
        if is_rich {
            shares.extend(rich::enrich(declared, &mut pool));
        }
    }
    (pool.into_record(request.class.to_owned()), shares)
}

fn receive(record: &mut Record, shares: Vec<SharedValues>, request: &Request) {
    let curation = (request.curation)(&record.class);
    if curation.policy != Policy::Rich {
        return;
    }
    let mut pool = ValuePool::new(&curation);
    for ExportedValue { value, origin, place } in
        record.entries.drain(..).chain(SharedValues::merge(shares))
    {
        pool.add(value, origin, &place);
    }
    *record = pool.into_record(std::mem::take(&mut record.class));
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
