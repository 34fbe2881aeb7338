//! A user's project: its sources and tests, and the JDK, build tools and Git that work on it.
//!
//! Nothing here knows the agent. Whoever runs a test passes the JVM option that it wants.

mod build;
mod cache;
mod checkout;
mod compile;
mod dependencies;
mod discover;
mod git;
mod gradle;
mod jdk;
mod maven;
pub mod maven_extension;
pub mod process;
mod report_guard;
pub mod reports;
mod source_file;
mod temporary;
mod test_code;
mod test_index;
mod test_methods;
pub mod test_name;
mod tree;
mod turn;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use build::{Build, BuildOptions, BuildTool, Reach};
pub use cache::{Cache, checksum};
pub use checkout::Checkout;
pub use compile::{CompileError, Compiler, JavaFile, PREVIEW, argument_line, javac_flags};
pub use discover::{Found, all_files, discover, is_java, java_files};
pub use git::Repository;
pub use jdk::Jdk;
pub use source_file::SourceFile;
pub use temporary::temporary_folder;
pub use test_code::{GENERATED_NOTICE, is_test};
pub use test_index::{TestIndex, TestTarget};
pub use test_methods::{TestMethod, test_methods};
pub use test_name::{TestName, TestQuery};
pub use tree::SourceTree;

/// Tests for a build tool to run.
pub struct TestJob<'a> {
    pub targets: &'a [TestTarget],
    /// For the JVMs in which they run.
    pub jvm_option: &'a str,
    /// A folder that is deleted afterwards.
    pub scratch: &'a Path,
    /// Gives the jar of [`maven_extension::EXTENSION`].
    pub maven_extension: &'a dyn Fn() -> Result<PathBuf>,
}

/// Whether a jar lies where a build puts its own. Its modules see each other through those.
pub fn is_module_jar(jar: &Path) -> bool {
    jar.parent().is_some_and(|it| it.ends_with("target") || it.ends_with("build/libs"))
}

/// How many leading parts two paths have in common. More means nearer, as in one module.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// A class path whose relative entries start at `folder`, not wherever the editor started us.
pub fn classpath_from(folder: &Path, entries: Option<String>) -> Result<Option<OsString>> {
    let Some(entries) = entries.filter(|entries| !entries.is_empty()) else { return Ok(None) };
    Ok(Some(env::join_paths(env::split_paths(&entries).map(|entry| folder.join(entry)))?))
}
