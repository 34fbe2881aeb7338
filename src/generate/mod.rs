//! Searches for calls that reach a class's branches, and writes them as tests.
//!
//! The search itself runs in the user's JVM; its sources are in `java/`. This side puts the probes
//! into classes, finds makers on the class path, and starts the JVM again if a call hangs it.

mod callers;
mod findings;
mod guards;
mod link;
mod makers;
mod probes;
mod sources;
mod subject;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};

use crate::agent::jars::cached_jar;
use crate::base::progress::Progress;
use crate::java::LiteralValue;
use crate::jvm::{ClassFile, ClassPath};
use crate::literals::regex_examples;
use crate::project::Jdk;
pub use findings::SearchFindings;
pub use guards::Hazard;
use link::{JvmEnd, JvmMessage};
use makers::MakerIndex;
use subject::ClassUnderTest;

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

/// Works on the classes of one class path, from any number of threads.
pub struct Generator<'a> {
    classpath: &'a OsStr,
    options: SearchOptions,
    progress: &'a dyn Progress,
    jdk: Jdk,
    runtime_jar: PathBuf,
    search_jar: PathBuf,
    makers: Mutex<MakerIndex>,
}

/// One class on its way through the stages.
struct ClassJob<'a> {
    class: &'a str,
    classpath: ClassPath,
    subject: ClassUnderTest,
    /// What every stage is told. See `Job.java`.
    rows: String,
    draft: Vec<u8>,
    findings: SearchFindings,
}

impl<'a> Generator<'a> {
    pub fn new(
        classpath: &'a OsStr,
        options: SearchOptions,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let jdk = Jdk::find()?;
        let runtime_jar = cached_jar(&jdk, sources::RUNTIME, OsStr::new(""), "", progress)?;
        let runtime = runtime_jar.as_os_str();
        let search_jar =
            cached_jar(&jdk, sources::SEARCH, runtime, &runtime.to_string_lossy(), progress)?;
        Ok(Self {
            classpath,
            options,
            progress,
            jdk,
            runtime_jar,
            search_jar,
            makers: Mutex::default(),
        })
    }

    /// The tests of a class, as a class of the simple name `name`. `values` come best first.
    pub fn tests(
        &self,
        class: &str,
        name: &str,
        values: &[LiteralValue],
    ) -> Result<SearchFindings> {
        let mut job = self.job(class, name, values)?;
        // The JVM keeps other classes out of the packages of a signed or sealed jar.
        let sees_package = job.classpath.provider(class).is_some_and(|home| home.is_dir());
        job.rows +=
            &format!("\nframework\t{}\nseesPackage\t{sees_package}", framework(&job.classpath)?);
        self.run(&mut job, "search", "UTF-8")?;
        if job.findings.is_callable {
            self.run(&mut job, "check", "ISO-8859-1")?;
        }
        Ok(job.findings)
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
        self.run(&mut job, "randoop", "UTF-8")?;
        Ok(job.findings)
    }

    fn job<'j>(&self, class: &'j str, name: &str, values: &[LiteralValue]) -> Result<ClassJob<'j>> {
        let mut classpath = ClassPath::open(self.classpath)?;
        let subject = ClassUnderTest::read(&mut classpath, class)?;
        let SearchOptions { seed, effort, guarded } = self.options;
        let mut rows = format!("class\t{class}\nname\t{name}\nlevel\t{}\n", subject.release);
        rows += &format!("seed\t{seed}\neffort\t{effort}\nguarded\t{guarded}\n");
        rows.extend(classpath.paths().map(|path| format!("classpath\t{}\n", path.display())));
        rows += &subject.rows(values);
        Ok(ClassJob {
            class,
            classpath,
            subject,
            rows,
            draft: Vec::new(),
            findings: SearchFindings::default(),
        })
    }

    /// A JVM does the same in every run, so a new one can pass over the call that hung the last.
    fn run(&self, job: &mut ClassJob<'_>, stage: &str, encoding: &str) -> Result<()> {
        let (mut hung, mut last_call) = (Vec::new(), u32::MAX);
        for _ in 0..MAX_STARTS {
            // Each stage's folder has a name of another length, so no test comes to depend on it.
            let scratch = tempfile::Builder::new().prefix(&format!("jglean-{stage}-")).tempdir();
            let scratch = scratch.context("cannot make a temporary folder")?;
            let mut rows = format!("{}\nstage\t{stage}\nlastCall\t{last_call}", job.rows);
            rows.extend(hung.iter().map(|call| format!("\nhung\t{call}")));
            let mut command = self.command(scratch.path(), encoding);
            match link::converse(&mut command, self.progress, |asked| {
                self.answer(job, &rows, asked)
            })? {
                JvmEnd::Done(told) => {
                    job.findings.cut_short |= last_call != u32::MAX;
                    for message in told {
                        match message.kind.as_str() {
                            "drafted" => job.draft = message.body,
                            _ => job.findings.take_in(message)?,
                        }
                    }
                    return Ok(());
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

    fn command(&self, scratch: &std::path::Path, encoding: &str) -> Command {
        let mut command = Command::new(&self.jdk.java);
        // A small heap makes a greedy call fail at once. The second compiler would not pay off.
        command.args([
            "-Xms128m",
            "-Xmx512m",
            "-Xss512k",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
        ]);
        command.args(["-Djava.awt.headless=true", &format!("-Dfile.encoding={encoding}")]);
        command.args(
            ["user.home", "java.io.tmpdir"].map(|it| format!("-D{it}={}", scratch.display())),
        );
        command.arg(format!("-javaagent:{}", self.runtime_jar.display()));
        command.arg("-cp").arg(&self.search_jar).arg("jglean.search.Main").current_dir(scratch);
        command
    }

    fn answer(
        &self,
        job: &mut ClassJob<'_>,
        rows: &str,
        asked: &JvmMessage,
    ) -> Result<Option<Vec<u8>>> {
        Ok(Some(match asked.kind.as_str() {
            "guarded" => guards::guarded_classes().into(),
            "guard" => guards::guard_jdk(&asked.body)?,
            "job" => rows.into(),
            "draft" => job.draft.clone(),
            "class" => job.instrumented(&asked.text())?,
            "callers" => callers::callers(&mut job.classpath, job.class).join("\n").into(),
            "examples" => {
                let examples = regex_examples(&LiteralValue::string(&asked.text()));
                examples.iter().map(subject::encoded).collect::<Vec<_>>().join("\n").into()
            }
            "makers" => {
                let mut index = self.makers.lock().unwrap_or_else(PoisonError::into_inner);
                index.makers(&mut job.classpath, job.class, &asked.text()).join("\n").into()
            }
            _ => return Ok(None),
        }))
    }
}

impl ClassJob<'_> {
    /// Empty for a class that is not on the class path.
    fn instrumented(&mut self, name: &str) -> Result<Vec<u8>> {
        if let Some(own) = self.subject.instrumented.get(name) {
            return Ok(own.clone());
        }
        let Some(bytes) = self.classpath.read(name) else { return Ok(Vec::new()) };
        let class =
            ClassFile::parse(&bytes).with_context(|| format!("cannot read the class {name}"))?;
        Ok(probes::instrument_other(&class, &bytes, self.subject.sites.len()).unwrap_or(bytes))
    }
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
