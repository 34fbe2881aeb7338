//! A user's project: its sources and tests, and the JDK, build tools and Git that work on it.
//!
//! Nothing here knows the agent. Whoever runs a test passes the JVM option that it wants.

mod build_tool;
mod checkout;
pub mod compile;
mod discover;
mod jdk;
pub mod process;
mod source_file;
pub mod sources;
mod test_code;
mod test_methods;
mod test_name;
mod tree;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::progress::Progress;

pub use build_tool::{BuildTool, project_root};
pub use checkout::Checkout;
pub use compile::CompileError;
pub use discover::{Found, discover, is_java, java_files};
pub use jdk::Jdk;
pub use source_file::SourceFile;
pub use test_code::is_test;
pub use test_methods::{TestMethod, test_methods};
pub use test_name::TestName;
pub use tree::SourceTree;

pub fn temporary_folder() -> Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("jglean-").tempdir();
    folder.with_context(|| format!("cannot make a folder in {}", env::temp_dir().display()))
}

/// One test to run, whichever way it is run.
pub struct TestJob<'a> {
    pub root: &'a Path,
    pub test: &'a TestName,
    pub jdk: &'a Jdk,
    /// For the JVM in which the test runs.
    pub jvm_option: String,
    /// A folder that is deleted afterwards.
    pub scratch: &'a Path,
    pub progress: &'a dyn Progress,
}
