//! What a compiler has against some sources.

use std::fmt;
use std::path::PathBuf;

use crate::base::display::and_more;

const MAX_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct CompileError {
    /// Empty for an error that is about no file.
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    /// Its later lines have the details, such as the symbol that was not found.
    pub message: String,
    /// The line of the source, if it is known.
    pub code: String,
}

#[derive(Clone, Debug, thiserror::Error)]
pub struct CompileErrors {
    /// The project, below which paths are shown as relative.
    pub root: PathBuf,
    pub all: Vec<CompileError>,
}

impl CompileErrors {
    /// Such as "FenceTest.java:12 does not compile: cannot find symbol".
    pub fn summary(&self) -> Option<String> {
        let (CompileError { path, line, message, .. }, others) = self.all.split_first()?;
        let (file, message) = (path.file_name()?.display(), message.lines().next()?);
        Some(format!("{file}:{line} does not compile: {message}{}", and_more(", ", others.len())))
    }
}

impl fmt::Display for CompileErrors {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the project does not compile:")?;
        for CompileError { path, line, message, code } in self.all.iter().take(MAX_SHOWN) {
            writeln!(out)?;
            if !path.as_os_str().is_empty() {
                write!(
                    out,
                    "{}:{line}: ",
                    path.strip_prefix(&self.root).unwrap_or(path).display()
                )?;
            }
            write!(out, "error: {message}")?;
            if !code.is_empty() {
                write!(out, "\n    {code}")?;
            }
        }
        write!(out, "{}", and_more("\n", self.all.len().saturating_sub(MAX_SHOWN)))
    }
}
