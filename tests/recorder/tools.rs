//! The JDKs and jars that `.ci/suites/recorder.sh` provides, and commands that use them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use crate::support::{jglean, run};

pub fn from_env(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| panic!("set {name}, as .ci/run does")).into()
}

/// Every jar of these folders under `$TOOLS/jars`, after the given entries.
pub fn classpath(first: &[&Path], libraries: &[&str]) -> OsString {
    let jars = libraries.iter().map(|name| from_env("TOOLS").join("jars").join(name).join("*"));
    env::join_paths(first.iter().map(PathBuf::from).chain(jars)).unwrap()
}

pub fn explain(root: &Path, test: &str) -> Command {
    let mut command = jglean();
    command.args(["explain", "--format", "json", "--test", test, "--root"]).arg(root);
    command
}

/// Compiles all of a project into `classes`.
pub fn compile(jdk: &str, root: &Path, libraries: &[&str], flag: &str, classes: &Path) {
    let files = walkdir::WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let mut javac = Command::new(from_env(jdk).join("bin/javac"));
    javac.args([flag, "-encoding", "UTF-8", "-d"]).arg(classes);
    javac.arg("-cp").arg(classpath(&[], libraries));
    run(javac.args(files.filter(|file| file.extension().is_some_and(|it| it == "java"))))
        .succeeded();
}

pub fn input_lines(report: &serde_json::Value) -> Vec<u64> {
    let inputs = report["inputs"].as_array().unwrap();
    let mut lines: Vec<u64> = inputs.iter().map(|input| input["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// Waits until something that `child` has started makes a file.
pub fn wait_for(file: &Path, child: &mut Child) {
    while !file.exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended without {}", file.display());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
