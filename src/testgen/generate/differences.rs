//! Searches for calls that two versions of a class answer differently.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::job::ClassJob;
use super::link::JvmMessage;
use super::sites::ChangedLines;
use super::{CodeStyle, Generator, Hazard, SearchFindings, rows_for_tests};
use crate::lang::java::LiteralValue;
use crate::lang::jvm::ClassPath;

/// The places of the two versions in a pair.
pub const TODAY: usize = 0;
pub const OLD: usize = 1;

/// A class that both versions have.
pub struct DiffOrder<'a> {
    pub class: &'a str,
    /// The simple name of the class of tests to write.
    pub name: &'a str,
    pub todays_classpath: &'a OsStr,
    pub changed: &'a [ChangedLines; 2],
    /// The best come first.
    pub values: &'a [LiteralValue],
    pub prefers_assertj: bool,
    pub style: &'a CodeStyle,
}

/// The most telling comes first. The order is that of `Difference.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DifferenceKind {
    Result,
    Exception,
    InvalidInput,
    Message,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DifferingCall {
    pub kind: DifferenceKind,
    /// Java statements, one on each line, and last the expression whose value differs.
    pub call: String,
    /// Where that expression starts, in bytes.
    #[serde(skip)]
    pub expression_start: usize,
    pub before: String,
    pub after: String,
    /// The method of its test.
    #[serde(skip)]
    pub test: String,
    /// The number of the change that the search takes for its cause.
    #[serde(skip)]
    pub likely_change: Option<usize>,
}

#[derive(Default)]
pub struct SeenDifferences {
    /// Each has a test that passed on the old version on all machines, and failed on today's.
    pub calls: Vec<DifferingCall>,
    /// The lines of each version that some call ran.
    pub reached: [BTreeSet<u32>; 2],
    /// The methods in which a guard has stopped today's version, and not the old one.
    pub newly_stopped: BTreeMap<Hazard, Vec<String>>,
    /// What stopped the search.
    pub findings: SearchFindings,
    draft: Vec<u8>,
}

impl Generator<'_> {
    /// This generator has the old version.
    pub fn differences(&self, order: &DiffOrder<'_>) -> Result<SeenDifferences> {
        let twin = Some((ClassPath::open(order.todays_classpath)?, order.changed));
        let job = ClassJob::new(ClassPath::open(self.classpath)?, order.class, order.values, twin)?;
        let mut job = self.named(job, order.name);
        job.rows += &rows_for_tests(&job, order.prefers_assertj, order.style)?;
        let mut told = self.run(&mut job, "diff", 0)?;
        let mut seen = SeenDifferences::default();
        told.iter().try_for_each(|it| seen.take_in(it, &job))?;
        if !seen.calls.is_empty() {
            told.extend(self.check(&mut job)?);
        }
        seen.findings = SearchFindings::of(told, job.is_cut_short)?;
        let failing = self.failing_today(order, &seen.findings)?;
        seen.calls.retain(|it| failing.contains(&it.test));
        Ok(SeenDifferences { draft: job.draft, ..seen })
    }

    /// The names of the checked tests that compile on today's version, and fail there within the guards.
    fn failing_today(
        &self,
        order: &DiffOrder<'_>,
        checked: &SearchFindings,
    ) -> Result<Vec<String>> {
        if checked.methods == 0 {
            return Ok(Vec::new());
        }
        let (classpath, progress) = (order.todays_classpath, self.progress);
        let today = Generator::new(&self.root, &self.jdk, classpath, self.options, progress)?;
        let failures = today.rerun(order.class, order.name, &checked.source)?.failures;
        Ok(failures.into_iter().filter(|it| it.stopped.is_none()).map(|it| it.test).collect())
    }

    /// The source of a class with some of the tests of the differences.
    pub fn tests_among(
        &self,
        class: &str,
        seen: &SeenDifferences,
        tests: &[&str],
    ) -> Result<String> {
        if tests.len() == seen.findings.methods {
            return Ok(seen.findings.source.clone());
        }
        let mut job = self.job(class, "", &[])?;
        job.draft = seen.draft.clone();
        job.rows.extend(tests.iter().map(|it| format!("\nselected\t{it}")));
        Ok(SearchFindings::of(self.run(&mut job, "select", 0)?, false)?.source)
    }
}

impl SeenDifferences {
    fn take_in(&mut self, message: &JvmMessage, job: &ClassJob<'_>) -> Result<()> {
        let text = message.text();
        match message.kind.as_str() {
            "difference" => self.calls.push(DifferingCall::of(&text)?),
            "reached" => {
                let site: usize = text.parse()?;
                let version = if site < job.first_twin_site { OLD } else { TODAY };
                let line = job.subject.sites.get(site).context("a damaged report")?.line;
                self.reached[version].insert(line.into());
            }
            "newlyStopped" => {
                let (hazard, method) = text.split_once('\t').context("a damaged report")?;
                let hazard =
                    Hazard::ALL.get(hazard.parse::<usize>()?).context("a damaged report")?;
                self.newly_stopped.entry(*hazard).or_default().push(method.into());
            }
            _ => {}
        }
        Ok(())
    }
}

impl DifferingCall {
    fn of(text: &str) -> Result<Self> {
        use DifferenceKind::{Exception, InvalidInput, Message};
        const KINDS: [DifferenceKind; 4] =
            [DifferenceKind::Result, Exception, InvalidInput, Message];
        let [test, kind, change, before, after, setup, expression] =
            text.splitn(7, '\t').collect::<Vec<_>>()[..]
        else {
            bail!("a damaged report")
        };
        Ok(Self {
            kind: *KINDS.get(kind.parse::<usize>()?).context("a damaged report")?,
            call: format!("{setup}{expression}"),
            expression_start: setup.len(),
            before: before.into(),
            after: after.into(),
            test: test.into(),
            likely_change: change.parse().ok(),
        })
    }
}
