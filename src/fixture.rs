//! Small Java programs for tests at an inner boundary, which need no JDK.
//!
//! A program's recording is committed under `tests/cases/recordings`, named by a hash of its
//! source. `UPDATE_EXPECT=1 cargo test` records those that are missing, and for that needs a JDK
//! and `JUNIT_CLASSPATH`.

use std::path::Path;
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_64;

use crate::base::progress::Unwatched;
use crate::ops::record::record;
use crate::ops::select::TestRequest;
use crate::run::recorder::Options;
use crate::run::temporary_folder;
use crate::sources::project::SourceTree;
use crate::traces::recording::Recording;
use crate::traces::replay::replay;
use crate::traces::trace::{Run, StepId};

const MAIN: &str = "src/main/java/Main.java";
const TEST: &str = "src/test/java/MainTest.java";

/// Runs the statements of `test`, which start on line 2 of their file, against the classes in `main`.
pub fn run(main: &str, test: &str) -> Run {
    run_with(main, test, Options::default().max_steps)
}

/// The same under a limit of steps, which is no part of the recording's name.
pub fn run_with(main: &str, test: &str, max_steps: u64) -> Run {
    let test = format!(
        "import static org.junit.Assert.*; public class MainTest {{ @org.junit.Test public void \
         test() throws Exception {{\n{test}\n}} }}\n"
    );
    let files = [(MAIN.to_owned(), main.to_owned()), (TEST.to_owned(), test)];
    let name = format!("{:016x}.jgt", xxh3_64([&*files[0].1, &files[1].1].concat().as_bytes()));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/recordings").join(name);
    if env::var_os("UPDATE_EXPECT").is_some() && !path.exists() {
        fs::write(&path, record_now(&files, max_steps).to_bytes().unwrap()).unwrap();
    }
    let bytes = fs::read(&path).expect("a new program needs one run with UPDATE_EXPECT=1");
    let trace = replay(&Recording::parse(&bytes).unwrap(), &Unwatched).unwrap();
    Run::with_sources_in(trace, SourceTree::in_memory(&files))
}

/// The first step on a line of a class.
pub fn step_at(run: &Run, class: &str, line: u32) -> StepId {
    let is_there =
        |&step: &StepId| run.class_of(step) == class && run.trace.site_of(step).line == line;
    run.trace.steps.indices().find(is_there).expect("the line ran")
}

fn record_now(files: &[(String, String)], max_steps: u64) -> Recording {
    let root = temporary_folder().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let classpath = Some(env::var_os("JUNIT_CLASSPATH").expect("JUNIT_CLASSPATH names JUnit 4"));
    let (tests, options) = (
        vec!["MainTest#test".parse().unwrap()],
        Options { classpath, max_steps, ..Options::default() },
    );
    record(&TestRequest { root: root.path().into(), near: None, tests, options }, &Unwatched)
        .unwrap()
}
