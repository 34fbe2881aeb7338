//! A user's project: its sources, its tests, and which tool builds it.

mod all_tests;
mod build_options;
mod discover;
mod encodings;
mod foreign;
mod source_file;
mod test_code;
mod test_index;
mod test_methods;
pub mod test_name;
mod tree;

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

pub use build_options::{BuildOptions, BuildTool, is_build_file};
pub use discover::{Found, all_files, discover, is_java, is_litter, is_made_by_a_tool, java_files};
pub use encodings::{Encodings, checked_source};
pub use foreign::is_source;
pub use source_file::SourceFile;
pub use test_code::{GENERATED_NOTICE, is_test, is_test_resource};
pub use test_index::{TestIndex, TestTarget};
pub use test_methods::{TestMethod, test_methods};
pub use test_name::{TestName, TestQuery};
pub use tree::SourceTree;

pub const CONFIG_FILE: &str = "jglean.toml";

/// How many leading parts two paths have in common. More means nearer, as in one module.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// A class path whose relative entries start at `folder`, not wherever the editor started us.
pub fn classpath_from(folder: &Path, entries: Option<String>) -> Result<Option<OsString>> {
    let Some(entries) = entries.filter(|entries| !entries.is_empty()) else { return Ok(None) };
    Ok(Some(env::join_paths(env::split_paths(&entries).map(|entry| folder.join(entry)))?))
}
