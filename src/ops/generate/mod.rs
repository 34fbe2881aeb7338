//! The two operations that search a project's classes: writing tests, and preparing Randoop.

pub(super) mod conventions;
mod formatting;
mod randoop;
mod signature;
pub(super) mod subjects;
mod summary;
pub(super) mod test_files;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::progress::Progress;
use crate::sources::config::ClassGlob;
use crate::sources::project::BuildOptions;
use crate::testgen::generate::Generator;
use subjects::{SubjectClass, SubjectGroup};

pub use crate::testgen::generate::{Accident, SearchFindings, SearchOptions};
pub use crate::testgen::randoop::RandoopRun;
pub use randoop::prepare_randoop;
pub use summary::{ClassOutcome, ClassResult, Generated, failures, why_kept};
pub use test_files::generate_tests;

/// Each search is a JVM with a heap of its own.
const MAX_JVMS: usize = 4;

/// Which classes to search, and how.
#[derive(Clone)]
pub struct GenerateRequest {
    /// Absolute.
    pub root: PathBuf,
    /// Only the classes in this file or folder.
    pub path: Option<PathBuf>,
    /// Only the top-level classes that match one of these. None means all.
    pub classes: Vec<ClassGlob>,
    /// Without one, Maven or Gradle is asked.
    pub classpath: Option<OsString>,
    pub build: BuildOptions,
    pub search: SearchOptions,
    /// Whether to overwrite files that someone changed, or whose tests fail now.
    pub force: bool,
    /// Whether to write also what the project's own tests already do.
    pub all: bool,
}

/// Works on every class, some at a time. A class that fails does not stop the others.
pub(super) fn search_each<T: Send>(
    groups: &[SubjectGroup],
    request: &GenerateRequest,
    progress: &dyn Progress,
    work: impl Fn(&Generator<'_>, &SubjectGroup, &SubjectClass) -> T + Sync,
) -> Result<Vec<T>> {
    let generators = groups.iter().map(|group| {
        Generator::new(&request.root, &group.jdk, &group.classpath, request.search, progress)
    });
    let generators = generators.collect::<Result<Vec<_>>>()?;
    let jobs: Vec<_> = (generators.iter().zip(groups))
        .flat_map(|(generator, group)| {
            group.classes.iter().map(move |class| (generator, group, class))
        })
        .collect();
    progress.stage("Searching", Some(jobs.len() as u64));
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(MAX_JVMS));
    let results = pool.build()?.install(|| {
        let one = |&(generator, group, class)| {
            progress.proceed()?;
            let result = work(generator, group, class);
            progress.advance(1);
            Ok(result)
        };
        jobs.par_iter().with_max_len(1).map(one).collect::<Result<Vec<_>>>()
    });
    progress.proceed()?;
    results
}
