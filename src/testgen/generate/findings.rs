//! What the search reports of one class.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::Serialize;

use super::Hazard;
use super::link::JvmMessage;
use crate::lang::java::LiteralValue;

#[derive(Debug, Default, Serialize)]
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
    /// Both sides of each condition and each case of a switch, in the bytecode.
    pub branches: usize,
    pub covered_branches: usize,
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
    /// Such as "57 of 60 branches (95%)". It rounds down, so that 100% means all.
    pub fn coverage<'a>(all: impl IntoIterator<Item = &'a Self>) -> String {
        match all
            .into_iter()
            .fold((0, 0), |sum, it| (sum.0 + it.covered_branches, sum.1 + it.branches))
        {
            (_, 0) => "no branches".into(),
            (covered, total) => {
                format!("{covered} of {total} branches ({}%)", 100 * covered / total)
            }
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
            "branch" => {
                self.branches += 1;
                match first {
                    "true" => self.covered_branches += 1,
                    _ => self.missed_lines.extend(rest.parse().ok().filter(|&line: &u32| line > 0)),
                }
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
