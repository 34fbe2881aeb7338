//! Finds the user's JDK.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};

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
        Ok(Self { java: tool("java")?, javac: tool("javac")? })
    }

    pub fn javac(&self) -> Command {
        let mut javac = Command::new(&self.javac);
        // This makes a short-lived JVM start faster.
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn"]);
        javac
    }
}
