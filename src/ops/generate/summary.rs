//! What became of each class, as data and in words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::subjects::SubjectClass;
use crate::base::display::{and_more, counted, first_few};
use crate::base::overwrite;
use crate::testgen::generate::{Accident, EarlierFailure, Hazard, OwnCoverage, SearchFindings};

const MAX_LISTED: usize = 8;

/// Serializes as the JSON of `jglean generate`.
#[derive(Serialize)]
pub struct Generated {
    pub classes: Vec<ClassResult>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct ClassResult {
    pub class: String,
    #[serde(flatten)]
    pub outcome: ClassOutcome,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum ClassOutcome {
    Written {
        path: PathBuf,
        #[serde(flatten)]
        findings: SearchFindings,
    },
    /// The search found nothing to test.
    Empty {
        #[serde(flatten)]
        findings: SearchFindings,
    },
    /// Tests in the file fail now. If none does, someone has changed the file.
    Kept {
        path: PathBuf,
        changed: Vec<EarlierFailure>,
    },
    Failed {
        reason: String,
    },
}

impl ClassResult {
    pub(super) fn new(class: &SubjectClass, outcome: Result<ClassOutcome>) -> Self {
        let outcome =
            outcome.unwrap_or_else(|error| ClassOutcome::Failed { reason: format!("{error:#}") });
        Self { class: class.name.clone(), outcome }
    }

    pub fn findings(&self) -> Option<&SearchFindings> {
        match &self.outcome {
            ClassOutcome::Written { findings, .. } | ClassOutcome::Empty { findings } => {
                Some(findings)
            }
            _ => None,
        }
    }

    pub fn crashes(&self) -> &[Accident] {
        self.findings().map_or(&[], |it| &it.crashes)
    }

    /// What kept the search from more, a sentence each.
    pub fn obstacles(&self) -> Vec<String> {
        let Some(findings) = self.findings() else { return Vec::new() };
        let lines = findings.missed_lines.iter().map(u32::to_string).collect();
        let mut said = Vec::from_iter(findings.own_tests.iter().flat_map(own_share));
        said.extend(listing("missed branches on lines", lines));
        let mut untested = BTreeMap::<_, BTreeSet<_>>::new();
        for method in &findings.untested {
            untested.entry(&method.reason).or_default().insert(method.method.as_str());
        }
        said.extend(untested.into_iter().map(|(reason, methods)| {
            format!("no test of {}: {reason}", Vec::from_iter(methods).join(", "))
        }));
        for (hazard, methods) in &findings.stopped {
            // The other methods only made arguments, and other makers took their place.
            let own = methods.iter().filter(|it| {
                it.class.split('$').next() == Some(&self.class) || *hazard <= Hazard::Exit
            });
            let mut names: BTreeSet<_> = own.map(|method| method.title(&self.class)).collect();
            names.retain(|name| findings.untested.iter().all(|it| it.method != *name));
            said.extend(listing(
                &format!("stopped calls that would {}:", hazard.deed()),
                Vec::from_iter(names),
            ));
        }
        said.extend(listing("could not build:", findings.unbuilt.clone()));
        said.extend(listing("the class path lacks:", findings.missing.clone()));
        if findings.unstable > 0 {
            said.push(format!(
                "dropped {} that failed on another machine, at another time or in another order",
                counted(findings.unstable, "check", "checks")
            ));
        }
        if findings.uncompilable > 0 {
            said.push(format!(
                "dropped {} that did not compile",
                counted(findings.uncompilable, "check", "checks")
            ));
        }
        said.extend(listing(
            "removed earlier tests that no longer compile:",
            findings.obsolete.clone(),
        ));
        said.extend(listing(
            "removed earlier tests that were not safe:",
            findings.withdrawn.clone(),
        ));
        if findings.cut_short {
            said.push("the search ended early, as calls kept hanging or ended the JVM".into());
        }
        said
    }
}

impl Generated {
    pub fn written(&self) -> impl Iterator<Item = (&PathBuf, &SearchFindings)> + Clone {
        self.classes.iter().filter_map(|class| match &class.outcome {
            ClassOutcome::Written { path, findings } => Some((path, findings)),
            _ => None,
        })
    }

    /// Why a class got no file, or why none did.
    pub fn problems(&self) -> Vec<String> {
        let is_all_empty = self.classes.iter().all(
            |it| matches!(&it.outcome, ClassOutcome::Empty { findings } if !findings.has_no_gap()),
        );
        let problem = |class: &ClassResult| match &class.outcome {
            ClassOutcome::Failed { reason } => Some(format!("{}: {reason}", class.class)),
            ClassOutcome::Kept { path, changed } => Some(format!(
                "{}; {}{}",
                why_kept(path, changed),
                overwrite::remedy(),
                failures(path, changed)
            )),
            ClassOutcome::Empty { .. } if is_all_empty => {
                Some(format!("{}: the search found nothing to test", class.class))
            }
            _ => None,
        };
        self.classes.iter().filter_map(problem).collect()
    }

    /// Such as "40 tests for 2 classes, 57 of 60 branches (95%), 80 of 81 lines (98%)".
    pub fn summary(&self) -> String {
        let tests = counted(self.written().map(|(_, it)| it.methods).sum(), "test", "tests");
        let classes = counted(self.written().count(), "class", "classes");
        format!("{tests} for {classes}, {}", self.coverage())
    }

    pub fn coverage(&self) -> String {
        let all = self.classes.iter().filter_map(ClassResult::findings);
        SearchFindings::coverage(all)
    }
}

/// Half a sentence, to be followed by a remedy or a question.
pub fn why_kept(path: &Path, changed: &[EarlierFailure]) -> String {
    let file = path.display();
    match changed.len() {
        0 => overwrite::reason(path),
        1 => format!("a test in {file} fails now, so the class's behaviour has changed"),
        count => format!("{count} tests in {file} fail now, so the class's behaviour has changed"),
    }
}

/// Each on lines of its own.
pub fn failures(path: &Path, changed: &[EarlierFailure]) -> String {
    let file = path.file_name().unwrap_or_default().display();
    let told = changed.iter().take(MAX_LISTED).map(|failure| {
        let EarlierFailure { test, line, code, message, .. } = failure;
        format!("\n  {file}:{line}: {test}\n    {code}\n    {message}")
    });
    told.collect::<String>() + &and_more("\n  ", changed.len().saturating_sub(MAX_LISTED))
}

fn own_share(own: &OwnCoverage) -> impl Iterator<Item = String> {
    let share = (own.tests > 0).then(|| {
        let branches = counted(own.covered_branches, "branch", "branches");
        let lines = counted(own.covered_lines, "line", "lines");
        format!(
            "{branches} and {lines} of those are covered by {} of the project",
            counted(own.tests, "test", "tests")
        )
    });
    share.into_iter().chain(listing("tests that were not counted:", own.not_counted.clone()))
}

fn listing(title: &str, items: Vec<String>) -> Option<String> {
    Some(format!("{title} {}", first_few(&items, MAX_LISTED)?))
}
