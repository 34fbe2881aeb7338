//! Starts JVMs until each test has an outcome, or a reason why it has none.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, anyhow};

use crate::base::setting::Setting;
use crate::run::Jdk;
use crate::run::build::output;
use crate::run::recorder::{EndedJvm, JvmOrigin, Options, Outcome, RunResult};
use crate::sources::project::{TestTarget, shared_depth};

/// Some tests, and what came of the command that was to run them.
pub struct Batch {
    pub targets: Vec<TestTarget>,
    pub result: RunResult,
    pub origin: JvmOrigin,
}

/// The outcomes of the tests that ran, and why each of the others did not.
#[derive(Default)]
pub struct Outcomes {
    pub ran: Vec<Outcome>,
    pub missed: Vec<(TestTarget, anyhow::Error)>,
}

/// Why a test has not run, where nothing went wrong: the build or the framework does not have it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LeftOut(String);

impl Outcomes {
    pub(super) fn extend(&mut self, other: Self) {
        self.ran.extend(other.ran);
        self.missed.extend(other.missed);
    }
}

/// `start` takes some of the pending tests, and runs them. A test that has to be stopped takes
/// its JVM with it, and then the tests after it get another.
pub fn drain(
    mut pending: Vec<TestTarget>,
    options: &Options,
    mut start: impl FnMut(&mut Vec<TestTarget>) -> Result<Batch>,
) -> Result<Outcomes> {
    let mut outcomes = Outcomes::default();
    while !pending.is_empty() {
        let Batch { mut targets, result, origin } = start(&mut pending)?;
        let ended = |capture| EndedJvm::new(capture, origin.clone(), result.ending, options);
        let jvms: Vec<_> = result.captures.into_iter().map(ended).collect();
        for jvm in &jvms {
            targets.extend(jvm.unforeseen(&targets));
        }
        // A target without a method only stood for the tests that its source does not show.
        let named: BTreeSet<_> = targets
            .iter()
            .filter(|it| !it.name.method.is_empty())
            .map(|it| it.runner.clone())
            .collect();
        targets.retain(|it| !it.name.method.is_empty() || !named.contains(&it.runner));
        let (asked, mut unrun) = (targets.len(), Vec::new());
        for target in targets {
            match judge(&jvms, &target) {
                Some(Ok(outcome)) => outcomes.ran.push(outcome),
                Some(Err(error)) => outcomes.missed.push((target, error)),
                None => unrun.push(target),
            }
        }
        if unrun.len() < asked && jvms.iter().any(|jvm| jvm.was_interrupted()) {
            pending.splice(..0, unrun.into_iter().map(|it| TestTarget { with_class: false, ..it }));
            continue;
        }
        for target in unrun {
            let error = never_ran(&target, &jvms, &result.output, &origin.root);
            // Its class ran, so its tag or the like keeps it from being one of the class's tests.
            let is_left_out = target.with_class
                && outcomes.ran.iter().any(|it| it.target.runner == target.runner);
            outcomes.missed.extend((!is_left_out).then_some((target, error)));
        }
    }
    Ok(outcomes)
}

/// Goes by what the framework found, and by what the build or the JVM printed.
fn never_ran(
    target: &TestTarget,
    jvms: &[Rc<EndedJvm>],
    printed: &str,
    root: &Path,
) -> anyhow::Error {
    let (name, quoted) = (&target.name, output::quote(printed));
    let found = BTreeSet::from_iter(jvms.iter().flat_map(|it| it.tests_beside(target)));
    if printed.contains("UnsupportedClassVersionError") {
        let java = Jdk::find().map(|it| it.java).unwrap_or_default();
        anyhow!(
            "a class is too new for {}; set JAVA_HOME to a later JDK:\n{quoted}",
            java.display()
        )
    } else if output::has_failed(printed) && found.is_empty() {
        output::failure(&format!("the build failed before {name} ran"), printed, root)
    } else if target.declared.is_none() && !found.is_empty() {
        let tests = Vec::from_iter(found).join(", ");
        LeftOut(format!("no such test {name}; the class has: {tests}")).into()
    } else {
        let message = format!(
            "{name} did not run: its framework or the build does not take it for a test, or \
                 leaves it out. Name a profile or a property with {}\n{quoted}",
            Setting::BuildArgs
        );
        // A JVM that never came to its framework says nothing about the test.
        let has_looked = jvms.is_empty() || jvms.iter().any(|it| it.has_ended_well());
        if has_looked {
            LeftOut(message.trim_end().into()).into()
        } else {
            anyhow!("{}", message.trim_end())
        }
    }
}

/// Two modules can have a test of one name, and then the JVM that loaded it from nearby counts.
/// Of two Gradle tasks that ran it, the one where it failed does.
fn judge(jvms: &[Rc<EndedJvm>], target: &TestTarget) -> Option<Result<Outcome>> {
    let nearness = |jvm: &EndedJvm| {
        let locations = jvm.capture.runners.iter().filter(|(name, _)| *name == target.runner);
        locations.map(|(_, location)| shared_depth(location, &target.file)).max()
    };
    let nearest = jvms.iter().map(|jvm| nearness(jvm)).max()?;
    let judged =
        jvms.iter().filter(|jvm| nearness(jvm) == nearest).filter_map(|jvm| jvm.judge(target));
    judged.min_by_key(|outcome| !outcome.as_ref().is_ok_and(|it| it.verdict.is_bad()))
}
