//! Tells test code from the code under test.

use std::path::Path;

use crate::frameworks::testing::is_framework;
use crate::java::Source;

/// Whether a file is a test or serves one: by its source folder, else by what it imports.
pub fn is_test(source: &Source, path: &Path) -> bool {
    let mut folders = path.iter().rev().skip(1).map(|name| name.to_string_lossy()).peekable();
    for package in source.package().rsplit('.') {
        folders.next_if(|folder| folder == package);
    }
    let above: Vec<_> = folders.take(3).collect();
    match above.iter().map(AsRef::as_ref).collect::<Vec<_>>()[..] {
        [_, "main", "src"] => false,
        [_, set, "src"] if set == "it" || set.to_lowercase().contains("test") => true,
        ["test" | "tests" | "testFixtures", ..] | ["java", "test" | "tests", _]
            if !source.package().is_empty() =>
        {
            true
        }
        _ => source.imports().iter().any(|import| is_framework(&import.name)),
    }
}
