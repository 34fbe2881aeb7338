//! Which tests the user means, and in which project they run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::run::build::reports::{LastBuild, Reported, Reports};
use crate::run::recorder::{Options, Outcome};
use crate::run::tracked_though_ignored;
use crate::run::workbench::{Outcomes, Runner, Workbench};
use crate::sources::config::Config;
use crate::sources::project::{SourceTree, TestIndex, TestName, TestQuery, TestTarget};

const PASSES_ALONE: &str = "it failed in the last build, but passes when run without the rest of the suite. \
    It may depend on the order of the tests, on state that they share or on chance, or have been mended since";

/// Where tests are to run, and how.
#[derive(Clone, Default)]
pub struct TestRequest {
    /// The project, or a folder in it.
    pub root: PathBuf,
    /// A file in whose module names are looked up first.
    pub near: Option<PathBuf>,
    /// None stands for the failures of the last build.
    pub tests: Vec<TestQuery>,
    pub options: Options,
}

pub struct TestSelection {
    pub bench: Arc<Workbench>,
    /// Whether the answer is a list, however many tests it has.
    pub is_list: bool,
    /// About the selection as a whole.
    pub notes: Vec<String>,
    /// The names of the tests that have run, and of which nothing went wrong.
    pub sound: Vec<String>,
    pub(super) reports: Reports,
    index: TestIndex,
    asked: Vec<Asked>,
}

/// What one name stands for: a test, the same test in each subclass, or the tests of a class.
struct Asked {
    targets: Vec<TestTarget>,
    has_failed_before: bool,
}

impl TestRequest {
    /// The project's top folder, the path that names start from, and the options with those of `jglean.toml`.
    pub fn project(&self) -> Result<(PathBuf, PathBuf, Options)> {
        let given = SourceTree::open(&self.root, None)?.root().to_owned();
        let near =
            self.near.as_ref().and_then(|it| dunce::canonicalize(it).ok()).unwrap_or(given.clone());
        let build = self.options.build.clone().or(&Config::above(&near)?.build);
        let options = Options { build, ..self.options.clone() };
        Ok((options.build_root(&near).unwrap_or(given), near, options))
    }

    pub fn select(&self) -> Result<TestSelection> {
        let (root, near, mut options) = self.project()?;
        let index =
            TestIndex::new(&root, options.build.encoding).with(tracked_though_ignored(&root));
        let (reports, mut last) = (Reports::find(&root, options.build.tool), None);
        if self.tests.is_empty() {
            let build = reports.last_build()?.with_context(|| {
                format!("{} has no test reports of Maven or Gradle; run the tests first, or name one with {}", root.display(), Setting::Test)
            })?;
            options.build.tool = Some(build.tool);
            last = Some(build);
        }
        let mut selection = TestSelection {
            bench: Workbench::new(&root, options),
            is_list: self.tests.len() != 1,
            notes: Vec::new(),
            sound: Vec::new(),
            reports,
            index,
            asked: Vec::new(),
        };
        for query in &self.tests {
            let targets = selection.index.resolve(query, &near)?;
            selection.is_list |= targets[0].with_class;
            selection.asked.push(Asked { targets, has_failed_before: false });
        }
        if let Some(build) = last {
            selection.ask_for_failures(build, &near);
        }
        Ok(selection)
    }
}

impl TestSelection {
    fn ask_for_failures(&mut self, mut build: LastBuild, near: &Path) {
        self.notes.append(&mut build.passed_over);
        if build.failures.iter().any(|it| it.module.starts_with(near)) {
            build.failures.retain(|it| it.module.starts_with(near));
        } else if build.failures.is_empty() {
            self.notes.push(format!("none of the {} tests of the last build failed", build.tests));
        }
        for test in build.failures {
            match self.resolve(&test) {
                Ok(targets) => self.asked.push(Asked { targets, has_failed_before: true }),
                Err(error) => self
                    .notes
                    .push(format!("{} failed in the last build, but {error:#}", test.name)),
            }
        }
    }

    /// A report may give a display name or a set-up method. Then all of the class must run.
    fn resolve(&self, Reported { name, runner, module, .. }: &Reported) -> Result<Vec<TestTarget>> {
        let resolve = |name: TestName| self.index.resolve(&TestQuery::Name(name), module);
        let is_test = |targets: &Vec<TestTarget>| targets.iter().all(|it| it.is_declared_test);
        let exact = [name.clone(), TestName { parameters: None, ..name.clone() }];
        let exact = exact.into_iter().find_map(|it| resolve(it).ok().filter(is_test));
        let of_class = |class: &str| resolve(TestName::new(class, ""));
        exact.map_or_else(|| of_class(&name.class).or_else(|_| of_class(runner)), Ok)
    }

    /// The tests that the build ran before one in its JVM, in their order.
    pub(super) fn ran_before(&self, reported: &Reported, target: &TestTarget) -> Vec<TestTarget> {
        let mut seen = BTreeSet::from([(target.runner.clone(), target.name.to_string())]);
        let earlier = self.reports.before(reported);
        let all = earlier.iter().filter_map(|it| self.resolve(it).ok()).flatten();
        let all = all.map(|it| TestTarget { with_class: it.name.method.is_empty(), ..it });
        // A class that stands for all its tests would bring the target along, too early.
        let all = all.filter(|it| !(it.with_class && it.runner == target.runner));
        all.filter(|it| seen.insert((it.runner.clone(), it.name.to_string()))).collect()
    }

    /// Each once.
    pub fn targets(&self) -> Vec<TestTarget> {
        let mut all: Vec<TestTarget> = Vec::new();
        for target in self.asked.iter().flat_map(|it| &it.targets) {
            match all.iter_mut().find(|it| it.is_same(target)) {
                Some(known) => known.with_class |= target.with_class,
                None => all.push(target.clone()),
            }
        }
        all
    }

    /// Runs them all, and gives the runner and the outcomes that are to be explained.
    pub fn run(&mut self, progress: &dyn Progress) -> Result<(Runner, Vec<Outcome>)> {
        let runner = self.bench.runner(&self.bench.root)?;
        let outcomes = runner.run(&self.targets(), &self.bench.options, progress)?;
        Ok((runner, self.choose(outcomes)?))
    }

    /// Of a class, the tests that went wrong. Of any other name, one test. It is an error if none ran.
    fn choose(&mut self, Outcomes { ran, mut missed }: Outcomes) -> Result<Vec<Outcome>> {
        if ran.is_empty() && !missed.is_empty() {
            return Err(missed.swap_remove(0).1);
        }
        self.sound = ran
            .iter()
            .filter(|it| !it.verdict.is_bad())
            .map(|it| it.target.name.to_string())
            .collect();
        let mut reasons: Vec<(TestName, String)> =
            missed.into_iter().map(|(target, error)| (target.name, format!("{error:#}"))).collect();
        reasons.dedup_by(|a, b| a.1 == b.1);
        let is_named = |name: &TestName| {
            self.asked
                .iter()
                .flat_map(|it| &it.targets)
                .any(|it| it.name == *name && !it.with_class)
        };
        self.notes.extend(
            reasons
                .into_iter()
                .filter(|(name, _)| self.is_list && is_named(name))
                .map(|(_, reason)| reason)
                .collect::<Vec<_>>(),
        );
        let mut chosen: Vec<Outcome> = Vec::new();
        for asked in &self.asked {
            let own: Vec<&Outcome> = ran.iter().filter(|it| asked.holds(&it.target)).collect();
            let bad = own.iter().copied().filter(|it| it.verdict.is_bad());
            let has_failed = |it: &&Outcome| {
                it.verdict.is_bad()
                    || self.reports.of(&it.target).is_some_and(|it| it.failure.is_some())
            };
            let picked: Vec<&Outcome> = match asked.targets[0].with_class {
                true if asked.has_failed_before => own.iter().copied().filter(has_failed).collect(),
                true => bad.collect(),
                false => bad.chain(own.iter().copied()).take(1).collect(),
            };
            if let Some(note) =
                asked.summary(&own).filter(|it| picked.is_empty() && !self.notes.contains(it))
            {
                self.notes.push(note);
            }
            for outcome in picked {
                if !chosen.iter().any(|it| it.target.is_same(&outcome.target)) {
                    chosen.push(outcome.clone());
                }
            }
        }
        Ok(chosen)
    }
}

impl Asked {
    fn holds(&self, other: &TestTarget) -> bool {
        self.targets.iter().any(|it| {
            it.is_same(other)
                || it.with_class
                    && it.runner == other.runner
                    && (it.name.class == other.name.class || it.name.method.is_empty())
        })
    }

    /// For a class in which nothing went wrong.
    fn summary(&self, outcomes: &[&Outcome]) -> Option<String> {
        let class = &self.targets.first().filter(|it| it.with_class)?.runner;
        let passed = outcomes.iter().filter(|it| it.verdict.passed().is_some()).count();
        let counts = format!("{passed} passed, {} skipped", outcomes.len() - passed);
        Some(match self.has_failed_before {
            true => format!("{class} ({counts}): {PASSES_ALONE}"),
            false => format!("no test of {class} fails ({counts})"),
        })
    }
}
