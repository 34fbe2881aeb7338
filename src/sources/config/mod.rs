//! `jglean.toml`: the user's lasting choices. Each Java file obeys the nearest one above it.

mod edit;
mod parse;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::Gitignore;

use crate::base::text::{self, Fault, Text};
use crate::lang::java::LiteralValue;
use crate::sources::literals::{Curation, Policy, SourceLine};
use crate::sources::project::BuildOptions;

pub use crate::sources::project::CONFIG_FILE as FILE_NAME;
pub use edit::{drop_value, restore_value};

#[derive(Debug, Default)]
pub struct Config {
    policy: Policy,
    exclude: Option<Gitignore>,
    max_per_type: Option<usize>,
    rules: Vec<Rule>,
    pub build: BuildOptions,
}

/// One `[classes."GLOB"]` table.
#[derive(Debug)]
struct Rule {
    classes: ClassGlob,
    add: Vec<(LiteralValue, SourceLine)>,
    drop: Vec<LiteralValue>,
}

/// Every mistake in the text of a `jglean.toml`.
pub fn check(text: &Text) -> Vec<Fault> {
    parse::parse(text, Path::new(FILE_NAME).into()).1
}

impl Config {
    /// An error gives the line of each mistake.
    pub fn parse(text: &Text, path: &Path) -> Result<Self> {
        let (config, faults) = parse::parse(text, Arc::from(path));
        let described = |fault: &Fault| format!("{}: {}", fault.place(path, text), fault.advice());
        match faults.iter().map(described).collect::<Vec<_>>() {
            lines if lines.is_empty() => Ok(config),
            lines => Err(anyhow!(lines.join("\n"))),
        }
    }

    /// The nearest one on disk at or above a path, or the defaults.
    pub fn above(path: &Path) -> Result<Self> {
        match path.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file()) {
            Some(file) => Self::parse(&Text::new(text::read(&file, None)?.text), &file),
            None => Ok(Self::default()),
        }
    }

    /// `file` lies under the folder of this configuration.
    pub fn excludes(&self, file: &Path) -> bool {
        let matched =
            |rules: &Gitignore| rules.matched_path_or_any_parents(file, false).is_ignore();
        self.exclude.as_ref().is_some_and(matched)
    }

    /// The configured policy, unless the user asked for another.
    pub fn policy(&self, asked: Option<Policy>) -> Policy {
        asked.unwrap_or(self.policy)
    }

    /// The choices for one class. `policy` overrides the configured one.
    pub fn curation(&self, class: &str, policy: Option<Policy>) -> Curation {
        let policy = self.policy(policy);
        let mut curation =
            Curation { policy, max_per_type: self.max_per_type, ..Curation::default() };
        let mut rules: Vec<_> =
            self.rules.iter().filter(|rule| rule.classes.matches(class)).collect();
        // A later table wins, and the class's own wins over every glob.
        rules.sort_by_key(|rule| rule.classes.pattern() == class);
        for rule in rules {
            curation.drop.retain(|dropped| rule.add.iter().all(|(added, _)| added != dropped));
            curation.add.extend(rule.add.iter().cloned());
            curation.drop.extend(rule.drop.iter().cloned());
        }
        curation
    }
}

/// A pattern for binary names of classes, in which `*` also matches dots.
#[derive(Clone, Debug)]
pub struct ClassGlob(GlobMatcher);

impl ClassGlob {
    pub fn new(pattern: &str) -> Result<Self> {
        let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
        let glob = glob.map_err(|error| anyhow!("`{pattern}` is not a glob: {}", error.kind()))?;
        Ok(Self(glob.compile_matcher()))
    }

    pub fn pattern(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches(&self, class: &str) -> bool {
        self.0.is_match(class)
    }
}
