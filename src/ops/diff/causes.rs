//! Finds the cause of each difference, by explaining its test in copies of the two versions.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::versions::{TwoVersions, workspace_at};
use super::{DiffAnswer, DiffRequest, Difference, SearchedClass};
use crate::base::display::counted;
use crate::base::place::{Place, TextFile};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::diagnose::compare::Cause;
use crate::ops::cause::Commits;
use crate::ops::explain::{Confirmation, Detail, ExplainRequest, Explanation, GoodChoice, Runs};
use crate::ops::generate::subjects::{SubjectGroup, class_path};
use crate::ops::select::TestRequest;
use crate::prove::history::LastGood;
use crate::run::Checkout;
use crate::run::recorder::Options;
use crate::sources::config::Config;
use crate::sources::project::{Encodings, TestName, TestQuery};
use crate::traces::trace::Verdict;

/// A stubborn difference must leave time for the others. But most need far less than their share.
const MAX_SHARES_OF_BUDGET: usize = 10;

/// A difference on its way to a cause.
struct Pending {
    difference: Difference,
    test: TestName,
    /// Set if a JVM without our guards did not show it.
    is_refuted: bool,
}

/// Cancels once its time is up. Of the stages of many tests it shows only how many are done.
struct Deadline<'a> {
    progress: &'a dyn Progress,
    end: Option<Instant>,
}

impl Progress for Deadline<'_> {
    fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled() || self.end.is_some_and(|it| Instant::now() > it)
    }
}

/// Adds one difference for each cause. Trouble here costs the causes, and not the differences.
pub fn add_differences(
    answer: &mut DiffAnswer,
    searched: &[SearchedClass],
    versions: &TwoVersions,
    request: &DiffRequest,
    progress: &dyn Progress,
) {
    let mut all = Vec::new();
    for class in searched {
        all.extend(class.seen.calls.iter().map(|it| Pending {
            difference: Difference {
                class: class.name.clone(),
                shown: it.clone(),
                cause: None,
                trace: None,
            },
            test: TestName::new(&class.tests, &it.test),
            is_refuted: false,
        }));
    }
    all.sort_by_key(|it| (it.difference.shown.kind, it.difference.shown.call.len()));
    let deadline =
        Deadline { progress, end: request.confirmation.map(|it| Instant::now() + it.budget) };
    progress.stage("Confirming the causes", Some(all.len() as u64));
    for group in &versions.groups {
        let is_its = |class: &str| group.classes.iter().any(|it| it.name == class);
        let mut own = Vec::from_iter(all.iter_mut().filter(|it| is_its(&it.difference.class)));
        if own.is_empty() || deadline.is_cancelled() {
            continue;
        }
        let classes = searched.iter().filter(|it| is_its(&it.name) && !it.source.is_empty());
        let outcome = Copies::new(versions, classes.collect(), request, &deadline)
            .and_then(|copies| copies.explain(&mut own, group, request, &deadline));
        match outcome {
            _ if deadline.is_cancelled() => {}
            Ok(notes) => answer.notes.extend(notes),
            Err(error) => answer.notes.push(format!("the causes were not found: {error:#}")),
        }
    }
    let refuted = all.extract_if(.., |it| it.is_refuted).count();
    if refuted > 0 {
        let calls = counted(refuted, "call is", "calls are");
        answer.notes.push(format!(
            "{calls} left out: the search saw a difference, but a plain JVM did not"
        ));
    }
    answer.differences = one_for_each_cause(all.into_iter().map(|it| it.difference).collect());
    if let Some((revision, _)) = &versions.revision {
        add_commits(&mut answer.differences, versions, &LastGood::at(revision.clone()));
    }
    let left = answer.differences.iter().filter(|it| it.cause.is_none()).count();
    let left = counted(left, "difference has", "differences have");
    answer.is_cancelled = progress.is_cancelled();
    if answer.is_cancelled {
        answer.notes.push(format!("cancelled, so {left} no cause"));
    } else if deadline.is_cancelled() {
        answer.notes.push(format!(
            "the trials used up their time, so {left} no cause; raise {}",
            Setting::Budget
        ));
    }
}

/// Keeps the order. Without a confirmed cause, the search's own guess tells which are alike.
fn one_for_each_cause(all: Vec<Difference>) -> Vec<Difference> {
    let is_confirmed = |it: &Difference| it.cause.as_ref().is_some_and(|it| it.confirmed);
    let line =
        |it: &Difference| it.cause.as_ref().map(|it| (it.place.class.clone(), it.place.line));
    let guess = |it: &Difference| (it.class.clone(), it.shown.likely_change);
    let is_repeated = |index: usize| {
        let own = &all[index];
        all.iter().enumerate().any(|(at, other)| {
            // A confirmed cause stands for those that are not, wherever it comes in the list.
            let is_better = (is_confirmed(other), index) > (is_confirmed(own), at);
            let is_alike = match line(own) {
                Some(own) => Some(own) == line(other),
                None => guess(own) == guess(other),
            };
            is_better && is_alike
        })
    };
    let mut repeated = Vec::from_iter((0..all.len()).map(is_repeated)).into_iter();
    all.into_iter().filter(|_| repeated.next() == Some(false)).collect()
}

fn add_commits(differences: &mut [Difference], versions: &TwoVersions, history: &LastGood) {
    let (changes, mut commits) = (&versions.changes, Commits::default());
    for cause in differences.iter_mut().filter_map(|it| it.cause.as_mut()) {
        let is_it = |it: &Place| (&it.class, it.line) == (&cause.place.class, cause.place.line);
        let change = changes.all.position(|it| is_it(&it.place));
        (cause.commit, cause.subject) =
            change.and_then(|id| commits.of(changes, id, history)).unzip();
    }
}

/// Today's version and the old one, each with our tests in the place of its own.
struct Copies<'a> {
    versions: &'a TwoVersions,
    today: Checkout,
    old: Checkout,
}

impl<'a> Copies<'a> {
    fn new(
        versions: &'a TwoVersions,
        classes: Vec<&SearchedClass>,
        request: &DiffRequest,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let copy = |root: &Path| {
            let copy = Checkout::of_today(root, progress)?;
            let workspace = workspace_at(copy.root(), request);
            workspace.scan(progress)?;
            // No build takes part, so there are no modules. The build's own classes stay on the class path.
            let is_left_out = |path: &Path| path.ends_with("module-info.java");
            for file in
                workspace.files(None).iter().filter(|it| it.is_test || is_left_out(&it.path))
            {
                copy.write(file.path.strip_prefix(copy.root())?, None)?;
            }
            for class in &classes {
                let path = Path::new("src/test/java").join(class_path(&class.tests, "java"));
                copy.write(&path, Some(class.source.as_bytes()))?;
            }
            anyhow::Ok(copy)
        };
        Ok(Self { versions, today: copy(&versions.root)?, old: copy(&versions.old_root)? })
    }

    /// Gives the notes.
    fn explain(
        &self,
        all: &mut [&mut Pending],
        group: &SubjectGroup,
        request: &DiffRequest,
        progress: &Deadline,
    ) -> Result<Vec<String>> {
        let shares = all.len().clamp(1, MAX_SHARES_OF_BUDGET) as u32;
        let share = |it: Confirmation| Confirmation { budget: it.budget / shares, ..it };
        let explain = ExplainRequest {
            tests: TestRequest {
                root: self.today.root().into(),
                near: None,
                tests: all.iter().map(|it| TestQuery::Name(it.test.clone())).collect(),
                options: self.options(group, request)?,
            },
            good: GoodChoice::Folder(self.old.root().into()),
            confirmation: request.confirmation.map(share),
            keep: request.keep.clone(),
            detail: Detail::Findings,
            ..ExplainRequest::default()
        };
        let take = &mut |runs: Runs, told: Explanation| {
            progress.progress.advance(1);
            let name = told.test.unwrap_or_default();
            if let Some(pending) = all.iter_mut().find(|it| it.test.to_string() == name) {
                let fails_on_old =
                    runs.fixed.is_some_and(|it| matches!(it.trace.verdict, Verdict::Failed(_)));
                pending.is_refuted = told.passed == Some(true) || fails_on_old;
                pending.difference.cause = told.cause.map(|it| self.at_home(it));
                pending.difference.trace = told.trace;
            }
            Ok(())
        };
        Ok(explain.explain_each(progress, take)?.notes)
    }

    fn options(&self, group: &SubjectGroup, request: &DiffRequest) -> Result<Options> {
        let mut build = request.search.build.clone().or(&Config::above(&self.versions.root)?.build);
        let file = group.classes.iter().find_map(|it| it.file.as_ref());
        build.encoding = file.map(|it| Encodings::new(build.encoding).of(it));
        // What we have compiled of today's sources must not stand in for the old ones.
        let is_ours =
            |entry: &PathBuf| group.compiled.as_ref().is_some_and(|it| entry.starts_with(it));
        let classpath =
            env::join_paths(env::split_paths(&group.classpath).filter(|it| !is_ours(it)))?;
        Ok(Options { classpath: Some(classpath), build, ..Options::default() })
    }

    /// A cause with the places in the user's files, in the place of those in the copies.
    fn at_home(&self, mut cause: Cause) -> Cause {
        let others =
            cause.changes.iter_mut().chain(&mut cause.alternatives).map(|it| &mut it.place);
        let places = [&mut cause.place].into_iter().chain(&mut cause.fixed).chain(others);
        let homes = [(&self.today, &self.versions.root), (&self.old, &self.versions.old_root)];
        for span in places.filter_map(|it| it.span.as_mut()) {
            let at_home = |(copy, home): &(&Checkout, &PathBuf)| {
                Some(home.join(span.path().strip_prefix(copy.root()).ok()?))
            };
            if let Some(path) = homes.iter().find_map(at_home) {
                span.file = Arc::new(TextFile { path, text: span.file.text.clone() });
            }
        }
        cause
    }
}
