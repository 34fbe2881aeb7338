//! Grows records from the facts of all files.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::pool::Pool;
use super::{Curation, Entry, FileFacts, Origin, Place, Policy, Record, Traced};
use crate::java::{Class, Literal, Source};

pub struct Project<'a> {
    files: &'a [Arc<FileFacts>],
}

/// A top-level class that is to get a record.
pub struct Request<'a> {
    pub class: &'a str,
    pub curation: Curation,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a [Arc<FileFacts>], _traced: &'a [Traced]) -> Self {
        Self { files }
    }

    pub fn records(&self, requests: &[Request]) -> Vec<Record> {
        let grow = |request: &Request| {
            let mut pool = Pool::new(&request.curation);
            for file in self.files {
                for class in file.classes.iter().filter(|class| class.name == request.class) {
                    for (value, line) in &class.written {
                        pool.add_seed(value, Origin::Written, &file.place(*line));
                    }
                }
            }
            pool.into_record(request.class.to_owned())
        };
        requests.par_iter().map(grow).filter(|record| !record.entries.is_empty()).collect()
    }
}

pub fn derived_from(
    literal: &Literal,
    source: &Source,
    class: &Class,
    path: &Path,
    curation: &Curation,
) -> Vec<Entry> {
    let _ = Policy::Rich;
    let mut pool = Pool::new(curation);
    let place = Place { file: path.into(), line: source.line_of_token(literal.tokens.start) };
    pool.add_seed(&literal.value, Origin::Written, &place);
    pool.into_record(class.name.clone()).entries
}
