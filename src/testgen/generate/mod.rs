//! Searches for calls that reach a class's branches, and writes them as tests.
//!
//! The search itself runs in the user's JVM; its sources are in `jvm-side`. This side puts the probes
//! into classes, finds makers on the class path, and starts the JVM again if a call hangs it.

mod accidents;
mod callers;
mod classes;
mod conditions;
mod differences;
mod earlier;
mod filters;
mod findings;
mod gates;
mod guards;
mod hazard;
mod jdk_calls;
mod job;
mod link;
mod machines;
mod makers;
mod own_tests;
mod probes;
mod reach;
mod resources;
mod sites;
mod statics;
mod style;
mod subject;
mod tally;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};

use crate::base::progress::Progress;
use crate::lang::java::{LiteralValue, Source};
use crate::lang::jvm::ClassPath;
use crate::run::jars::{JarContents, agent_of, cached_jar};
use crate::run::{Jdk, spellable, temporary_folder};
pub use differences::{DiffOrder, DifferenceKind, DifferingCall, OLD, SeenDifferences, TODAY};
pub use earlier::{EarlierFailure, Rerun};
pub use findings::{Accident, OwnCoverage, SearchFindings};
pub use hazard::Hazard;
use job::ClassJob;
use link::{JvmEnd, JvmMessage};
use machines::MACHINES;
use makers::MakerIndex;
pub use own_tests::{OwnTest, OwnTests};
use resources::Resources;
pub use sites::ChangedLines;
pub use style::CodeStyle;

/// The probes and the agent, which the JDK's own classes must see.
const RUNTIME: JarContents = &["jglean/runtime/Startup", "jglean/runtime", "jglean/Gates"];
const SEARCH: JarContents = &["jglean/search/Main", "jglean/search"];

/// After so many hangs the search stops where it hung, and goes on with what it has.
const MAX_HANGS: usize = 4;
const MAX_STARTS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    pub seed: i64,
    /// Multiplies the budget.
    pub effort: u16,
    /// Whether to stop calls that write files, use the network or start processes.
    pub guarded: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { seed: 0, effort: 1, guarded: true }
    }
}

/// A class to write tests for.
pub struct TestOrder<'a> {
    pub class: &'a str,
    /// The simple name of the class to write.
    pub name: &'a str,
    /// The best come first.
    pub values: &'a [LiteralValue],
    pub source: Option<&'a Source>,
    /// What these tests already do is not written again.
    pub own_tests: &'a OwnTests,
    pub prefers_assertj: bool,
    pub style: &'a CodeStyle,
}

/// Works on the classes of one class path, from any number of threads.
pub struct Generator<'a> {
    root: PathBuf,
    classpath: &'a OsStr,
    options: SearchOptions,
    progress: &'a dyn Progress,
    jdk: Jdk,
    runtime_jar: PathBuf,
    search_jar: PathBuf,
    makers: Mutex<MakerIndex>,
    resources: Resources,
}

impl<'a> Generator<'a> {
    pub fn new(
        root: &Path,
        jdk: &Jdk,
        classpath: &'a OsStr,
        options: SearchOptions,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let jdk = jdk.clone();
        let runtime_jar = agent_of(&jdk, RUNTIME, progress)?;
        let variant = runtime_jar.file_name().unwrap_or_default().to_string_lossy();
        let search_jar = cached_jar(&jdk, SEARCH, runtime_jar.as_os_str(), &variant, progress)?;
        Ok(Self {
            root: root.into(),
            classpath,
            options,
            progress,
            jdk,
            runtime_jar,
            search_jar,
            makers: Mutex::default(),
            resources: Resources::under(root),
        })
    }

    pub fn tests(&self, order: &TestOrder<'_>) -> Result<SearchFindings> {
        let mut job = self.job(order.class, order.name, order.values)?;
        job.rows += &rows_for_tests(&job, order.prefers_assertj, order.style)?;
        job.subject.tally.note_unwritten(order.source);
        job.rows.extend(job.subject.tally.unwritten().map(|it| format!("\nunwritten\t{it}")));
        let own = self.run_own_tests(&mut job, order.own_tests)?;
        let mut told = self.run(&mut job, "search", 0)?;
        if !job.draft.is_empty() {
            told.extend(self.check(&mut job)?);
        }
        let mut findings = SearchFindings::of(told, job.is_cut_short)?;
        findings.count(order.class, &job.subject.tally, own);
        findings.source = order.style.applied_to(&findings.source);
        Ok(findings)
    }

    /// Goes round the machines until the tests, as they then are, have passed on all. Gives what the
    /// first machine has told of them.
    fn check(&self, job: &mut ClassJob<'_>) -> Result<Vec<JvmMessage>> {
        let (mut of_first, mut passed) = (Vec::new(), 0);
        for machine in (0..MACHINES.len()).cycle() {
            let told = self.run(job, "check", machine)?;
            let has_weakened = told.iter().any(|it| it.kind == "weakened");
            passed = if has_weakened { 1 } else { passed + 1 };
            if machine == 0 {
                of_first = told;
            }
            if passed == MACHINES.len() {
                break;
            }
        }
        Ok(of_first)
    }

    /// Runs the tests that were generated earlier, under the same guards. `name` is their class's.
    pub fn rerun(&self, class: &str, name: &str, source: &str) -> Result<Rerun> {
        let mut job = self.job(class, name, &[])?;
        job.rows += &earlier::method_rows(source);
        job.draft = source.into();
        let mut rerun = Rerun::default();
        self.run(&mut job, "rerun", 0)?.iter().try_for_each(|it| rerun.take_in(it, source))?;
        Ok(rerun)
    }

    /// The values and objects that Randoop needs, the latter from a class of the simple name `name`.
    pub fn randoop_inputs(
        &self,
        class: &str,
        name: &str,
        values: &[LiteralValue],
    ) -> Result<SearchFindings> {
        let mut job = self.job(class, name, values)?;
        job.rows += "\nseesPackage\tfalse";
        let mut told = self.run(&mut job, "randoop", 0)?;
        if !job.draft.is_empty() {
            told.extend(self.check(&mut job)?.into_iter().filter(|it| it.kind == "stopped"));
        }
        SearchFindings::of(told, job.is_cut_short)
    }

    fn job<'j>(&self, class: &'j str, name: &str, values: &[LiteralValue]) -> Result<ClassJob<'j>> {
        Ok(self.named(ClassJob::new(ClassPath::open(self.classpath)?, class, values, None)?, name))
    }

    fn named<'j>(&self, mut job: ClassJob<'j>, name: &str) -> ClassJob<'j> {
        let SearchOptions { seed, effort, guarded } = self.options;
        job.rows += &format!("\nname\t{name}\nseed\t{seed}\neffort\t{effort}\nguarded\t{guarded}");
        job
    }

    /// A JVM does the same in every run, so a new one can pass over the call that hung the last.
    fn run(&self, job: &mut ClassJob<'_>, stage: &str, machine: usize) -> Result<Vec<JvmMessage>> {
        let (mut hung, mut last_call) = (Vec::new(), u32::MAX);
        for _ in 0..MAX_STARTS {
            // Each machine's folder has a name of another length, so no test comes to depend on it.
            let scratch = temporary_folder()?;
            let folder = dunce::canonicalize(&scratch)?
                .join(format!("jglean-{}", "home".repeat(machine + 1)));
            fs::create_dir(&folder)?;
            let mut rows = format!("stage\t{stage}\nmachine\t{machine}\nlastCall\t{last_call}");
            rows.extend(hung.iter().map(|call| format!("\nhung\t{call}")));
            let mut command = machines::java(&self.jdk, machine, &folder);
            command.arg(format!("-javaagent:{}", self.runtime_jar.display()));
            command.arg("-cp").arg(spellable(&self.search_jar)).arg("jglean.search.Main");
            let answer =
                |asked: &JvmMessage| job.answer(asked, &rows, &self.makers, &self.resources);
            match link::converse(&mut command, self.progress, answer)? {
                JvmEnd::Done(mut told) => {
                    job.is_cut_short |= last_call != u32::MAX;
                    if let Some(drafted) = told.extract_if(.., |it| it.kind == "drafted").last() {
                        job.draft = drafted.body;
                    }
                    return Ok(told);
                }
                JvmEnd::Hung(call) => {
                    hung.push(call);
                    if hung.len() == MAX_HANGS {
                        last_call = last_call.min(call);
                    }
                }
                JvmEnd::Died { after, output } => {
                    ensure!(
                        last_call == u32::MAX && after > 0,
                        "the JVM ended unexpectedly\n{output}"
                    );
                    tracing::debug!("the JVM ended after call {after}: {output}");
                    last_call = after;
                }
            }
        }
        bail!("its calls hung the JVM {MAX_STARTS} times")
    }
}

/// What a JVM must know in order to write tests.
fn rows_for_tests(job: &ClassJob<'_>, prefers_assertj: bool, style: &CodeStyle) -> Result<String> {
    let classpath = &job.classes.classpath;
    // The JVM keeps other classes out of the packages of a signed or sealed jar.
    let (framework, sees_package) = (framework(classpath)?, job.classes.home().is_dir());
    let assertj = prefers_assertj && classpath.lists("org.assertj.core.api.Assertions");
    let width = style.room_in_a_test();
    Ok(format!(
        "\nframework\t{framework}\nseesPackage\t{sees_package}\nassertj\t{assertj}\nwidth\t{width}"
    ))
}

/// The name in `Framework.java` of the test framework on a class path.
pub fn framework(classpath: &ClassPath) -> Result<&'static str> {
    const MARKS: [(&str, &str); 4] = [
        ("org.junit.jupiter.api.Test", "JUPITER"),
        ("org.testng.annotations.Test", "TESTNG"),
        ("org.junit.function.ThrowingRunnable", "JUNIT4"),
        ("org.junit.Test", "OLD_JUNIT4"),
    ];
    let found = MARKS.iter().find(|(class, _)| classpath.lists(class));
    found
        .map(|it| it.1)
        .context("the class path has no test framework; add JUnit 4, JUnit 5 or TestNG")
}
