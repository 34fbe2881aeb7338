//! Has `OwnTests.java` run the project's tests of a class, to learn what they leave to do.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Generator;
use super::job::ClassJob;
use super::tally::Passed;
use crate::base::progress::Cancelled;
use crate::run::build::artifact::junit_launcher;
use crate::run::jars::cached_jar;

const ENGINE: &str = "org.junit.platform.engine.TestEngine";

#[derive(Default)]
pub struct OwnTests {
    pub classes: Vec<OwnTest>,
    /// The classes that start an application, which the guards would stop.
    pub with_context: Vec<String>,
    /// Where javac finds what else they need, and in which encoding.
    pub folders: Vec<PathBuf>,
    pub encoding: String,
}

pub struct OwnTest {
    pub class: String,
    pub file: PathBuf,
}

/// What the tests that passed have done.
#[derive(Default)]
pub struct OwnRun {
    pub tests: usize,
    pub passed: Passed,
    pub not_counted: Vec<String>,
}

impl Generator<'_> {
    /// Adds the goals that they meet to the job. `None` if there are no such tests.
    pub(super) fn run_own_tests(
        &self,
        job: &mut ClassJob<'_>,
        own: &OwnTests,
    ) -> Result<Option<OwnRun>> {
        let not_counted =
            own.with_context.iter().map(|it| format!("{it} (it starts an application)"));
        let mut run = OwnRun { not_counted: not_counted.collect(), ..OwnRun::default() };
        if own.classes.is_empty() {
            return Ok((!run.not_counted.is_empty()).then_some(run));
        }
        let usual_rows = job.rows.clone();
        let told = self.rows_to_run(job, own).and_then(|rows| {
            job.rows += &rows;
            self.run(job, "own", 0)
        });
        (job.rows, job.is_cut_short) = (usual_rows, false);
        let told = match told {
            Ok(told) => told,
            Err(error) if error.is::<Cancelled>() => return Err(error),
            Err(error) => {
                let why = error.to_string().lines().next().unwrap_or_default().to_owned();
                run.not_counted
                    .extend(own.classes.iter().map(|it| format!("{} ({why})", it.class)));
                Vec::new()
            }
        };
        for message in told {
            match message.kind.as_str() {
                "taken" | "passed" => run.passed.take_in(&message)?,
                "counted" => run.tests += 1,
                "uncounted" => run.not_counted.push(message.text()),
                "met" => job.rows += &format!("\nmet\t{}", message.text()),
                _ => {}
            }
        }
        Ok(Some(run))
    }

    fn rows_to_run(&self, job: &mut ClassJob<'_>, own: &OwnTests) -> Result<String> {
        let mut rows = format!("\nencoding\t{}", own.encoding);
        rows.extend(own.folders.iter().map(|it| format!("\nsources\t{}", it.display())));
        rows.extend(
            own.classes.iter().map(|it| format!("\nown\t{}\t{}", it.class, it.file.display())),
        );
        let (classpath, mut tools) = (&mut job.classes.classpath, Vec::new());
        if classpath.lists(ENGINE) && !classpath.lists("org.junit.platform.launcher.Launcher") {
            let version = classpath.manifest_value(ENGINE, "Implementation-Version");
            tools.push(junit_launcher(
                &version.context("JUnit's jar has no version")?,
                self.progress,
            )?);
        }
        let libraries =
            env::join_paths(classpath.paths().chain(tools.iter().map(PathBuf::as_path)))?;
        for (needed, finder) in [(ENGINE, "PlatformFinder"), ("org.junit.Test", "JUnit4Finder")] {
            if let Some(library) = classpath.provider(needed).and_then(Path::file_name) {
                let (source, variant) =
                    (format!("jglean/launch/{finder}"), library.to_string_lossy());
                tools.push(cached_jar(&self.jdk, &[&source], &libraries, &variant, self.progress)?);
                rows += &format!("\nfinder\tjglean.launch.{finder}");
            }
        }
        rows.extend(tools.iter().map(|it| format!("\ntool\t{}", it.display())));
        Ok(rows)
    }
}
