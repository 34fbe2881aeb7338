//! Finds the user's JDK, and has it compile our Java sources into the cache.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use xxhash_rust::xxh3::Xxh3;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{process, temporary_folder};
use crate::progress::Progress;

/// A class's simple name and its source.
pub type JavaSource = (&'static str, &'static str);

const AGENT: &[JavaSource] = &[
    ("Agent", include_str!("../java/Agent.java")),
    ("Catalog", include_str!("../java/Catalog.java")),
    ("Link", include_str!("../java/Link.java")),
    ("Log", include_str!("../java/Log.java")),
    ("Printer", include_str!("../java/Printer.java")),
    ("Probes", include_str!("../java/Probes.java")),
];

pub struct Jdk {
    pub java: PathBuf,
    javac: PathBuf,
}

impl Jdk {
    /// `JAVA_HOME` wins over `PATH`, as it does for Maven and Gradle.
    pub fn find() -> Result<Self> {
        let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let tool = |name: &str| match &home {
            Some(home) => which::which(home.join("bin").join(name)).map_err(|_| {
                let home = home.display();
                anyhow!("no JDK: JAVA_HOME is {home}, which has no bin/{name}; set it to a JDK")
            }),
            None => which::which(name).map_err(|_| {
                anyhow!("no JDK: {name} is not on PATH; install JDK 8 or later, or set JAVA_HOME")
            }),
        };
        Ok(Self { java: tool("java")?, javac: tool("javac")? })
    }

    pub fn javac(&self) -> Command {
        let mut javac = Command::new(&self.javac);
        // A short-lived JVM starts faster so.
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn"]);
        javac
    }

    pub fn agent(&self, progress: &dyn Progress) -> Result<PathBuf> {
        self.cached_jar(AGENT, OsStr::new(""), "", progress)
    }

    /// Compiles for Java 8, so that one jar serves every JVM. `variant` tells libraries apart.
    pub fn cached_jar(
        &self,
        sources: &[JavaSource],
        classpath: &OsStr,
        variant: &str,
        progress: &dyn Progress,
    ) -> Result<PathBuf> {
        let mut hash = Xxh3::new();
        hash.update(variant.as_bytes());
        sources.iter().for_each(|(_, source)| hash.update(source.as_bytes()));
        let name = format!("{}-{:016x}.jar", sources[0].0, hash.digest());
        let cache = cache_folder()?;
        let jar = cache.join(&name);
        if jar.is_file() {
            return Ok(jar);
        }
        progress.stage("Compiling the recorder (first use only)", None);
        let work = temporary_folder()?;
        let mut javac = self.javac();
        javac.args(["-source", "8", "-target", "8", "-proc:none", "-d", "."]);
        for (class, source) in sources {
            fs::write(work.path().join(format!("{class}.java")), source)?;
            javac.arg(format!("{class}.java"));
        }
        let compiled =
            process::run(javac.current_dir(&work).env("CLASSPATH", classpath), progress)?;
        let javac = self.javac.display();
        ensure!(compiled.succeeded, "{javac} cannot compile the recorder:\n{}", compiled.output);
        let packed = tempfile::NamedTempFile::new_in(&cache)
            .with_context(|| format!("cannot write to the cache {}", cache.display()))?;
        pack(work.path(), &name, packed.as_file())?;
        packed.persist(&jar).with_context(|| format!("cannot write {}", jar.display()))?;
        Ok(jar)
    }
}

fn cache_folder() -> Result<PathBuf> {
    let folder = dirs::cache_dir().context("there is no cache folder; set HOME")?.join("jglean");
    fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make the cache {}", folder.display()))?;
    Ok(folder)
}

/// The manifest matters only to the agent, whose probes every class loader must see.
fn pack(classes: &Path, jar_name: &str, jar: &File) -> Result<()> {
    let mut zip = ZipWriter::new(jar);
    zip.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    writeln!(zip, "Premain-Class: jglean.Agent\nBoot-Class-Path: {jar_name}")?;
    for entry in walkdir::WalkDir::new(classes) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "class") {
            zip.start_file_from_path(path.strip_prefix(classes)?, SimpleFileOptions::default())?;
            zip.write_all(&fs::read(&path)?)?;
        }
    }
    zip.finish()?;
    Ok(())
}
