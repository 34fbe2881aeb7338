//! Runs Randoop under a watchdog. A call that hangs would otherwise hold it for ever.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, bail, ensure};

use super::RandoopKit;
use super::kit::TESTS;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::lang::jvm::ClassPath;
use crate::run::process::{POLL, Process};
use crate::run::{Jdk, set_class_path, spellable, temporary_folder};

/// After generating, Randoop compiles and runs its tests, which can take as long again.
const GRACE: Duration = Duration::from_secs(120);
const QUOTED_LINES: usize = 20;

pub struct RandoopRun {
    jar: PathBuf,
    /// How long Randoop generates.
    pub time_limit: Duration,
    /// Further flags, which win over ours.
    pub arguments: Vec<String>,
}

impl RandoopRun {
    pub fn new(jar: &Path, time_limit: Duration, arguments: Vec<String>) -> Result<Self> {
        let is_randoop = ClassPath::open(jar.as_os_str())?.lists("randoop.main.Main");
        ensure!(
            is_randoop,
            "{} is not Randoop; give the path of randoop-all-4.3.4.jar",
            jar.display()
        );
        Ok(Self { jar: path::absolute(jar)?, time_limit, arguments })
    }

    /// Fails if the kit has tests of an earlier run, which Randoop would overwrite.
    pub fn check_no_tests(folder: &Path) -> Result<()> {
        let tests = folder.join(TESTS);
        let is_empty = fs::read_dir(&tests).map_or(true, |mut files| files.next().is_none());
        ensure!(
            is_empty,
            "{} holds earlier tests; move them, or {} to overwrite them",
            tests.display(),
            Setting::Force.advice()
        );
        Ok(())
    }

    /// Gives Randoop's own counts of its tests, and the folder that has them.
    pub fn run(&self, kit: &RandoopKit, progress: &dyn Progress) -> Result<(Vec<String>, PathBuf)> {
        progress.stage("Running Randoop", None);
        let scratch = temporary_folder()?;
        let mut command = Command::new(Jdk::find()?.java);
        command.current_dir(&scratch).args(["-ea", "-Xmx2g", "-Djava.awt.headless=true"]);
        set_class_path(&mut command, &kit.classpath(&self.jar))?;
        command.args(["randoop.main.Main", "gentests"]).args(kit.arguments().iter().map(spellable));
        command.arg(format!("--time-limit={}", self.time_limit.as_secs())).args(&self.arguments);
        let (mut process, patience) = (Process::start(&mut command)?, 2 * self.time_limit + GRACE);
        let deadline = Instant::now() + patience;
        let status = loop {
            progress.proceed()?;
            match process.status()? {
                None if Instant::now() < deadline => thread::sleep(POLL),
                status => break status,
            }
        };
        process.kill();
        let output = process.output()?;
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let ending = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        let counts =
            lines.iter().filter(|line| line.contains(" test count: ")).map(|line| line.to_string());
        match (status, Vec::from_iter(counts)) {
            (None, _) => bail!(
                "Randoop was stopped after {} s; add the method that hangs it to omitted-methods.txt. It last said:\n{ending}",
                patience.as_secs()
            ),
            (Some(status), counts) if status.success() && !counts.is_empty() => {
                Ok((counts, kit.folder().join(TESTS)))
            }
            _ => bail!("Randoop wrote no tests:\n{ending}"),
        }
    }
}
