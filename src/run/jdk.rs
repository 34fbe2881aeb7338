//! Finds the user's JDK.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};

use super::process;
use crate::base::progress::Unwatched;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Jdk {
    pub java: PathBuf,
    pub javac: PathBuf,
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
        let found = Self { java: tool("java")?, javac: tool("javac")? };
        Ok(if found.version().is_some() { found } else { found.behind_shim().unwrap_or(found) })
    }

    /// The programs of macOS and of jenv only start those of a JDK that lies elsewhere.
    fn behind_shim(&self) -> Option<Self> {
        let mut java = Command::new(&self.java);
        let printed =
            process::run(java.args(["-XshowSettings:properties", "-version"]), &Unwatched)
                .ok()?
                .output;
        Self::at(Path::new(printed.lines().find_map(|it| it.trim().strip_prefix("java.home = "))?))
    }

    pub fn home(&self) -> PathBuf {
        let javac = dunce::canonicalize(&self.javac).unwrap_or(self.javac.clone());
        javac.ancestors().nth(2).unwrap_or(&javac).into()
    }

    /// The JDK that a running JVM names as its `java.home`, which on Java 8 is the JRE inside it.
    pub fn at(home: &Path) -> Option<Self> {
        let tool = |name| {
            home.ancestors().take(2).find_map(|it| which::which(it.join("bin").join(name)).ok())
        };
        Some(Self { java: tool("java")?, javac: tool("javac")? })
    }

    /// The feature release, such as 17, from the JDK's `release` file.
    pub fn version(&self) -> Option<u32> {
        let release = std::fs::read_to_string(self.home().join("release")).ok()?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
        version
            .strip_prefix("1.")
            .unwrap_or(version)
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }

    pub fn javac(&self) -> Command {
        let mut javac = Command::new(&self.javac);
        // This makes a short-lived JVM start faster.
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn"]);
        javac
    }
}
