//! Answers about one open file, which need not wait for a scan.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Selection, list};
use crate::base::progress::Unwatched;
use crate::lang::java::LiteralValue;
use crate::sources::literals::line;
use crate::sources::literals::{self, ExportedValue, Policy, Traced};
use crate::sources::project;
use crate::sources::workspace::{Configs, OpenFile, Workspace};

/// A top-level class. Ranges are bytes of the file's text.
#[derive(Debug)]
pub struct ClassInFile {
    pub name: String,
    pub name_range: Range<usize>,
    pub range: Range<usize>,
    pub is_test: bool,
}

/// A literal, and what the export makes of it.
#[derive(Debug)]
pub struct Described {
    /// In bytes of the file's text.
    pub range: Range<usize>,
    pub class: String,
    pub value: LiteralValue,
    /// The values that come from this literal alone, sorted by origin. It is among them, unless
    /// `note` says why not.
    pub derived: Vec<ExportedValue>,
    /// Whether `jglean.toml` drops it.
    pub is_dropped: bool,
    pub note: Option<&'static str>,
}

impl Described {
    /// As a literals file spells it, such as `int:42`.
    pub fn as_line(&self) -> String {
        line::spell(&self.value)
    }
}

pub fn classes_in(file: &OpenFile) -> Vec<ClassInFile> {
    let source = file.source();
    let is_test = project::is_test(source, file.path());
    let classes = source.classes().iter().map(|class| {
        let name = class.name_token.unwrap_or(class.tokens.start);
        ClassInFile {
            name: class.name.clone(),
            name_range: source.range(name..name + 1),
            range: source.range(class.tokens.clone()),
            is_test,
        }
    });
    classes.collect()
}

/// How many literals an export of this file has for each class. A class with none is absent.
pub fn count(
    workspace: &Workspace,
    file: &OpenFile,
    traced: Vec<Traced>,
    policy: Option<Policy>,
) -> Result<FxHashMap<String, usize>> {
    let selection =
        Selection { path: Some(file.path().to_owned()), traced, policy, ..Selection::default() };
    let mut listing = list(workspace, &selection, &Unwatched)?;
    listing.fit_to_randoop();
    Ok(listing.records.into_iter().map(|record| (record.class, record.entries.len())).collect())
}

/// The literal at a byte offset, if there is one in a class. Reads no other Java file.
pub fn describe(
    workspace: &Workspace,
    file: &OpenFile,
    offset: usize,
    policy: Option<Policy>,
) -> Result<Option<Described>> {
    let (source, path) = (file.source(), file.path());
    let Some(literal) = source.literal_at(offset) else { return Ok(None) };
    let class = source.classes().iter().find(|class| class.tokens.contains(&literal.tokens.start));
    let Some(class) = class else { return Ok(None) };

    let config = Configs::new(workspace).of(path)?;
    let curation = config.curation(&class.name, policy);
    let is_dropped = curation.drop.contains(&literal.value);
    let (derived, note) = if config.excludes(path) {
        (Vec::new(), Some("jglean.toml excludes this file."))
    } else if curation.policy == Policy::Rich && project::is_test(source, path) {
        (Vec::new(), Some("A test has no record. Its values go to the classes that it tests."))
    } else {
        let mut derived = literals::derived_from(&literal, source, class, path, &curation);
        derived.retain(|entry| line::fits(&entry.value));
        let is_absent = derived.iter().all(|entry| entry.value != literal.value);
        (derived, is_absent.then(|| why_absent(&literal.value, is_dropped)))
    };
    let (range, class) = (source.range(literal.tokens), class.name.clone());
    Ok(Some(Described { range, class, value: literal.value, derived, is_dropped, note }))
}

fn why_absent(value: &LiteralValue, is_dropped: bool) -> &'static str {
    if is_dropped {
        "jglean.toml drops this value."
    } else if !line::fits(value) {
        "It is too long for Randoop."
    } else {
        "Randoop tries this value by itself."
    }
}
