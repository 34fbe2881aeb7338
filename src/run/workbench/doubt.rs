//! When a run without the build might not end as the build's would. Each error gives the reason.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::dependents::{NameFinder, Reshaped};
use super::stage::HAS_LINKS;
use super::{Outcomes, Runner, Snapshot};
use crate::lang::java::CompileErrors;
use crate::run::build::{Compilation, is_module_jar};
use crate::run::recorder::Outcome;
use crate::run::recorder::confinement::Act;
use crate::traces::trace::Verdict;

/// These say that something is missing or does not fit, which the build might have put right.
const OF_SURROUNDINGS: [&str; 12] = [
    "AbstractMethodError",
    "ClassNotFoundException",
    "FileNotFoundException",
    "IllegalAccessError",
    "InaccessibleObjectException",
    "IncompatibleClassChangeError",
    "NoClassDefFoundError",
    "NoSuchFieldError",
    "NoSuchFileException",
    "NoSuchMethodError",
    "UnsatisfiedLinkError",
    "VerifyError",
];
/// A class that names one of these reads the build's own folders, which have not been updated.
const OUTPUT_NAMES: [&str; 4] =
    ["target/classes", "test-classes", "build/classes", "build/resources"];

/// A test that names one of each may ask where a class lies, and go up from there.
const WAYS_UP: [&[&str]; 2] = [&["getResource", "getCodeSource"], &["getParent", "../", "..\\"]];

const PROCESSOR_SERVICE: &str = "META-INF/services/javax.annotation.processing.Processor";

/// The index of the JVM in which the build runs a class. `file` is its source, as the model names it.
pub fn jvm_for(snapshot: &Snapshot, file: &Path, class: &str) -> Result<usize> {
    let module = snapshot.model.module_of(file).map(|it| &it.folder);
    let own = snapshot.model.executions.iter().filter(|it| Some(&it.module) == module);
    let unseen = || format!("it has not been seen to run {class}");
    let execution = match own.filter(|it| it.has_class(class)).collect::<Vec<_>>()[..] {
        [] => bail!(unseen()),
        [only] => only,
        _ => bail!("it runs {class} more than once"),
    };
    if let Some(obstacle) = &execution.obstacle {
        bail!("{obstacle}");
    }
    snapshot
        .jvms
        .iter()
        .position(|it| it.execution.as_ref() == Some(&execution.id))
        .with_context(unseen)
}

/// Refuses to compile classes that do more than go to the tests as they are.
pub fn check_use(snapshot: &Snapshot, compilation: &Compilation) -> Result<()> {
    let (model, output) = (&snapshot.model, snapshot.relative(&compilation.output));
    if let Some(rewriter) = model.rewriters.iter().find(|it| it.module == compilation.module) {
        bail!("{} may rewrite classes", rewriter.name);
    }
    let is_run = snapshot.jvms.iter().any(|it| it.all_paths().contains(&compilation.output));
    ensure!(is_run, "the tests do not take their classes straight from {}", output.display());
    let is_own = |it: &PathBuf| {
        *it == compilation.output || is_module_jar(it) && it.starts_with(&compilation.module)
    };
    let is_processor = snapshot.outputs.contains_key(&output.join(PROCESSOR_SERVICE))
        || model.compilations.iter().any(|it| it.processor_path.iter().any(is_own));
    ensure!(!is_processor, "{} holds an annotation processor", output.display());
    Ok(())
}

/// Refuses a change of declarations from which another compiler or a plug-in has made something.
pub fn check_derived(snapshot: &Snapshot, reshaped: &Reshaped) -> Result<()> {
    let mut written = BTreeSet::new();
    for compilation in &snapshot.model.compilations {
        written.extend(snapshot.shapes.keys().flat_map(|it| snapshot.classes_of(it, compilation)));
    }
    let names = NameFinder::new(&reshaped.classes)?;
    for (path, made) in snapshot.outputs.iter().filter(|(path, _)| !written.contains(*path)) {
        let is_class = path.extension().is_some_and(|it| it == "class");
        // Such a file has the message of a commit or the like, which may name a class by chance.
        let is_prose = path.extension().is_some_and(|it| it == "properties");
        let is_derived =
            !is_prose && names.is_in(&made.bytes) || is_class && !reshaped.constants.is_empty();
        ensure!(!is_derived, "{} may have to be made again", path.display());
    }
    Ok(())
}

/// For the outcomes of a run without the build.
pub fn check(runner: &Runner, snapshot: &Snapshot, outcomes: &Outcomes) -> Result<()> {
    if let Some((target, error)) = outcomes.missed.first() {
        tracing::debug!("{error:#}");
        bail!("{} did not run without it", target.name);
    }
    let mut by_jvm = outcomes.ran.chunk_by(Outcome::shares_jvm_with);
    by_jvm.try_for_each(|together| check_jvm(runner, snapshot, &together[0]))?;
    outcomes.ran.iter().try_for_each(|it| check_verdict(runner, it))
}

/// Completes "through the build, as".
pub fn reason_of(refusal: &anyhow::Error) -> String {
    if refusal.is::<CompileErrors>() { "javac finds errors".into() } else { refusal.to_string() }
}

/// What it finds holds for all tests of the outcome's JVM.
pub fn check_jvm(runner: &Runner, snapshot: &Snapshot, outcome: &Outcome) -> Result<()> {
    let name = &outcome.target.name;
    if runner.stage.borrow().folder != runner.root {
        let named = OUTPUT_NAMES.iter().find(|it| outcome.mentions(it));
        ensure!(named.is_none(), "{name} may read {}", named.unwrap_or(&""));
        let may_go_up = || WAYS_UP.iter().all(|names| names.iter().any(|it| outcome.mentions(it)));
        ensure!(HAS_LINKS || !may_go_up(), "{name} may read the files around its classes");
        let is_the_builds = |it: &Path| {
            it.strip_prefix(&runner.root)
                .is_ok_and(|it| snapshot.places.contains(&snapshot.model.root.join(it)))
        };
        ensure!(
            !outcome.class_folders().any(is_the_builds),
            "{name} loads classes from the build's folders"
        );
    }
    Ok(())
}

pub fn check_verdict(runner: &Runner, outcome: &Outcome) -> Result<()> {
    let name = &outcome.target.name;
    if outcome.verdict == Verdict::Passed {
        return Ok(());
    }
    if !runner.is_today() {
        // Another version lacks all that the build makes beside the classes.
        let today = runner.bench.verdicts.get(&name.to_string());
        ensure!(today.is_some_and(|it| *it == outcome.verdict), "{name} does not pass without it");
        return Ok(());
    }
    let connects = outcome.footprint().escapes().any(|it| matches!(it, Act::Connect(_)));
    ensure!(!connects, "it may start a server for {name}");
    if let Verdict::Failed(failure) = &outcome.verdict {
        for cause in failure.chain() {
            let exception = cause.exception.rsplit('.').next().unwrap_or_default();
            ensure!(!OF_SURROUNDINGS.contains(&exception), "without it {name} throws {exception}");
        }
    }
    Ok(())
}
