//! A compiler that stays running, since starting javac costs more than compiling a few files.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;
use std::thread;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::base::progress::Progress;
use crate::run::build::argument_line;
use crate::run::jars::cached_jar;
use crate::run::process::{POLL, Process};
use crate::run::{Jdk, temporary_folder};

/// For JVMs that live a few seconds.
pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

pub struct WarmJavac {
    process: Process,
    folder: TempDir,
}

impl WarmJavac {
    pub fn start(jdk: &Jdk, progress: &dyn Progress) -> Result<Self> {
        let source = "jglean/compiler/Compilations";
        let (jar, folder) =
            (cached_jar(jdk, &[source], OsStr::new(""), "", progress)?, temporary_folder()?);
        let mut java = Command::new(&jdk.java);
        // Its messages are read for the names in them.
        java.args(QUICK_START).args([
            "-XX:+UseSerialGC",
            "-Duser.language=en",
            "-Dfile.encoding=UTF-8",
        ]);
        java.arg("-cp").arg(jar).arg("jglean.compiler.Compilations").current_dir(&folder);
        Ok(Self { process: Process::start_listening(&mut java)?, folder })
    }

    /// The messages, if it did not succeed.
    pub fn compile(
        &mut self,
        arguments: &[String],
        progress: &dyn Progress,
    ) -> Result<Option<String>> {
        fs::write(
            self.folder.path().join("arguments"),
            arguments.iter().map(|it| argument_line(it)).collect::<String>(),
        )?;
        self.process.tell("")?;
        let result = self.folder.path().join("result");
        while !result.exists() {
            progress.proceed()?;
            ensure!(self.process.status()?.is_none(), "javac stopped:\n{}", self.process.output()?);
            thread::sleep(POLL);
        }
        let text = fs::read_to_string(&result)?;
        fs::remove_file(result)?;
        Ok(text.strip_prefix(['1', '2', '3', '4']).map(String::from))
    }
}
