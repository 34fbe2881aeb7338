//! Compilers that stay running, since starting javac costs more than compiling a few files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use tempfile::TempDir;

use crate::base::progress::Progress;
use crate::lang::java::CompileError;
use crate::run::build::output::compile_error;
use crate::run::jars::cached_jar;
use crate::run::worker::Worker;
use crate::run::{Jdk, spellable, temporary_folder};

/// For JVMs that live a few seconds.
pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

/// One for each JDK that has been needed.
#[derive(Default)]
pub struct Compilers(Mutex<Vec<WarmJavac>>);

struct WarmJavac {
    java: PathBuf,
    worker: Worker,
    _folder: TempDir,
}

pub struct JavacResult {
    /// Some releases go on after bytes that are not of the encoding, though they report an error.
    pub succeeded: bool,
    pub errors: Vec<CompileError>,
}

impl Compilers {
    pub fn compile(
        &self,
        jdk: &Jdk,
        options: &[String],
        sources: &[PathBuf],
        progress: &dyn Progress,
    ) -> Result<JavacResult> {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().extract_if(.., |it| it.java == jdk.java).next();
        // One that fails or is cancelled is not put back, as it may still be at work.
        let mut javac = known.map_or_else(|| WarmJavac::start(jdk, progress), Ok)?;
        let sources: Vec<_> = sources.iter().map(|it| it.to_string_lossy()).collect();
        javac.worker.send(format!("{}\0\0{}", options.join("\0"), sources.join("\0")).as_bytes());
        let mut errors = Vec::new();
        while let Some(message) = javac.worker.receive(Duration::MAX, progress)? {
            if let [path, line, text] = message.text().splitn(3, '\0').collect::<Vec<_>>()[..] {
                errors.push(compile_error(Path::new(path), line.parse()?, text));
            } else {
                idle().push(javac);
                return Ok(JavacResult { succeeded: message.kind == "succeeded", errors });
            }
        }
        bail!("javac stopped:\n{}", javac.worker.end()?)
    }
}

impl WarmJavac {
    fn start(jdk: &Jdk, progress: &dyn Progress) -> Result<Self> {
        let jar = cached_jar(jdk, &["jglean/compiler/Compilations"], OsStr::new(""), "", progress)?;
        let (mut java, folder) = (Command::new(&jdk.java), temporary_folder()?);
        java.args(QUICK_START).args(["-XX:+UseSerialGC", "-Xss8m", "-Duser.language=en"]);
        java.arg("-cp")
            .arg(spellable(jar))
            .arg("jglean.compiler.Compilations")
            .current_dir(&folder);
        Ok(Self { java: jdk.java.clone(), worker: Worker::start(&mut java)?, _folder: folder })
    }
}
