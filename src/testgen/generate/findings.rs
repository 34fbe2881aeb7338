//! What the search reports of one class.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::Hazard;
use super::link::JvmMessage;
use super::own_tests::OwnRun;
use super::tally::{CoverageTally, Passed};
use crate::base::place::Place;
use crate::lang::java::LiteralValue;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SearchFindings {
    /// Of the tests, or of the helpers for Randoop.
    #[serde(skip)]
    pub source: String,
    #[serde(rename = "tests")]
    pub methods: usize,
    /// Whether the class has a method or constructor that a test can call.
    #[serde(skip)]
    pub is_callable: bool,
    /// As JaCoCo counts them. What the project's own tests cover is included.
    pub branches: usize,
    pub covered_branches: usize,
    pub lines: usize,
    pub covered_lines: usize,
    /// `None` if the project has no tests of the class, or they were ignored.
    pub own_tests: Option<OwnCoverage>,
    pub untested: Vec<UntestedMethod>,
    #[serde(rename = "findings")]
    pub crashes: Vec<Accident>,
    #[serde(skip)]
    passed: Passed,
    /// For a class and a method, the exception with which its calls crashed.
    #[serde(skip)]
    accidents: BTreeMap<(String, String), String>,
    /// The lines with a branch that no test takes.
    pub missed_lines: BTreeSet<u32>,
    /// The methods in which calls were stopped.
    pub stopped: BTreeMap<Hazard, BTreeSet<StoppedMethod>>,
    /// The types of parameters of which no object could be made.
    pub unbuilt: Vec<String>,
    /// Classes that the code needs and the class path lacks.
    pub missing: Vec<String>,
    /// How many assertions or tests failed in a rerun, and how many did not compile.
    pub unstable: usize,
    pub uncompilable: usize,
    /// Whether the JVM crashed or kept hanging, so that the search ended early.
    pub cut_short: bool,
    /// The tests of the earlier file that no longer compile, and those that were not safe.
    pub obsolete: Vec<String>,
    pub withdrawn: Vec<String>,
    /// The rest is for Randoop.
    #[serde(skip)]
    pub values: Vec<LiteralValue>,
    #[serde(skip)]
    pub signatures: Vec<String>,
    /// The static fields that it must not use.
    #[serde(skip)]
    pub omitted_fields: Vec<String>,
    #[serde(skip)]
    pub class_files: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnCoverage {
    /// Those that passed under the guards. Only they count.
    pub tests: usize,
    pub covered_branches: usize,
    pub covered_lines: usize,
    /// The others, each with the reason.
    pub not_counted: Vec<String>,
}

#[derive(Serialize)]
pub struct UntestedMethod {
    pub method: String,
    pub line: u32,
    pub reason: String,
}

/// An accident on input that seems valid.
#[derive(Serialize)]
pub struct Accident {
    #[serde(flatten)]
    pub place: Place,
    /// Java statements, one on each line.
    pub call: String,
    pub exception: String,
    pub message: String,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct StoppedMethod {
    pub class: String,
    /// `<init>` for a constructor, and `<clinit>` for the static initializer.
    pub name: String,
    /// As `Class.getName` spells them.
    pub parameters: Vec<String>,
}

impl StoppedMethod {
    /// Such as `parse`, `new Range`, or `Other.load` if that is not the class under test.
    pub fn title(&self, tested: &str) -> String {
        let simple = self.class.rsplit(['.', '$']).next().unwrap_or_default();
        match self.name.as_str() {
            "<init>" => format!("new {simple}"),
            "<clinit>" => format!("the static initializer of {simple}"),
            name if self.class == tested => name.to_owned(),
            name => format!("{simple}.{name}"),
        }
    }
}

impl SearchFindings {
    /// Such as "57 of 60 branches (95%), 80 of 81 lines (98%)".
    pub fn coverage<'a>(all: impl IntoIterator<Item = &'a Self> + Clone) -> String {
        let sum = |count: fn(&Self) -> usize| all.clone().into_iter().map(count).sum::<usize>();
        // It rounds down, so that 100% means all.
        let share = |covered: usize, total, things| match (100 * covered).checked_div(total) {
            Some(percent) => format!("{covered} of {total} {things} ({percent}%)"),
            None => format!("no {things}"),
        };
        let branches = share(sum(|it| it.covered_branches), sum(|it| it.branches), "branches");
        format!("{branches}, {}", share(sum(|it| it.covered_lines), sum(|it| it.lines), "lines"))
    }

    /// Whether the project's own tests do all that the search could.
    pub fn has_no_gap(&self) -> bool {
        self.methods == 0 && self.own_tests.as_ref().is_some_and(|it| it.covered_lines > 0)
    }

    /// Works out the figures, once the tests have run.
    pub(super) fn count(&mut self, class: &str, tally: &CoverageTally, own: Option<OwnRun>) {
        if let Some(OwnRun { tests, passed, not_counted, .. }) = own {
            let before = tally.count(&passed);
            let (covered_branches, covered_lines) = (before.covered_branches, before.covered_lines);
            self.own_tests =
                Some(OwnCoverage { tests, covered_branches, covered_lines, not_counted });
            self.passed.extend(passed);
        }
        let counts = tally.count(&self.passed);
        (self.branches, self.covered_branches) = (counts.branches, counts.covered_branches);
        (self.lines, self.covered_lines) = (counts.lines, counts.covered_lines);
        self.missed_lines = counts.missed_lines;
        for (owner, name, line) in counts.unreached {
            let reason = self.why_untested(&owner, &name);
            let method = StoppedMethod { class: owner, name, parameters: Vec::new() }.title(class);
            self.untested.push(UntestedMethod { method, line, reason });
        }
    }

    fn why_untested(&self, class: &str, name: &str) -> String {
        let is_it =
            |it: &StoppedMethod| it.class == class && [name, "<clinit>"].contains(&&*it.name);
        if let Some((hazard, _)) = self.stopped.iter().find(|(_, all)| all.iter().any(is_it)) {
            return format!("it would {}", hazard.deed());
        }
        match self.accidents.get(&(class.into(), name.into())) {
            Some(exception) => format!("every call crashed with {exception}"),
            None => "the search found no call of it that can be checked".into(),
        }
    }

    pub(super) fn of(told: Vec<JvmMessage>, cut_short: bool) -> Result<Self> {
        let mut findings = Self { cut_short, ..Self::default() };
        told.into_iter().try_for_each(|message| findings.take_in(message))?;
        Ok(findings)
    }

    fn take_in(&mut self, message: JvmMessage) -> Result<()> {
        let text = message.text();
        let (first, rest) = text.split_once('\t').unwrap_or((&text, ""));
        match message.kind.as_str() {
            "source" => (self.methods, self.source) = (first.parse()?, rest.to_owned()),
            "taken" | "passed" => self.passed.take_in(&message)?,
            "finding" => {
                let [line, exception, call, message] = rest.splitn(4, '\t').collect::<Vec<_>>()[..]
                else {
                    bail!("a damaged report")
                };
                let place = Place { class: first.into(), line: line.parse()?, span: None };
                let (call, exception, message) = (call.into(), exception.into(), message.into());
                self.crashes.push(Accident { place, call, exception, message });
            }
            "crashed" => {
                let (name, exception) = rest.split_once('\t').context("a damaged report")?;
                self.accidents.insert((first.into(), name.into()), exception.into());
            }
            "stopped" => {
                let mut fields = rest.split('\t').map(String::from);
                let hazard =
                    Hazard::ALL.get(first.parse::<usize>()?).zip(fields.next().zip(fields.next()));
                let (hazard, (class, name)) = hazard.context("a damaged report")?;
                let parameters = fields.filter(|it| !it.is_empty()).collect();
                self.stopped.entry(*hazard).or_default().insert(StoppedMethod {
                    class,
                    name,
                    parameters,
                });
            }
            "callable" => self.is_callable = true,
            "unbuilt" => self.unbuilt.push(text),
            "missing" => self.missing.push(text),
            "dropped" => (self.unstable, self.uncompilable) = (first.parse()?, rest.parse()?),
            "literal" => self.values.extend(super::subject::decoded(first, rest)),
            "method" => self.signatures.push(text),
            "field" => self.omitted_fields.push(text),
            "compiled" => self.class_files.push((text, Vec::new())),
            "bytes" => self.class_files.last_mut().context("a damaged report")?.1 = message.body,
            _ => {}
        }
        Ok(())
    }
}
