//! Finds the compiler's errors in what a failed build printed.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct BuildError {
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    pub message: String,
}

/// Maven prints `FILE:[LINE,COLUMN] TEXT`, and javac and Gradle `FILE:LINE: error: TEXT`.
pub fn find(output: &str, root: &Path) -> Vec<BuildError> {
    let parse = |printed: &str| {
        let (file, rest) =
            printed.split_once(".java:").filter(|_| !printed.contains("[WARNING]"))?;
        let (line, message) = match rest.strip_prefix('[') {
            Some(rest) => rest
                .split_once("] ")
                .map(|(at, text)| (at.split(',').next().unwrap_or(at), text))?,
            None => rest.split_once(": error: ")?,
        };
        let path = root.join(format!("{}.java", file.trim_start().trim_start_matches("[ERROR] ")));
        Some(BuildError { path, line: line.parse().ok()?, message: message.trim().into() })
    };
    let mut errors = Vec::new();
    for error in output.lines().filter_map(parse) {
        if !errors.contains(&error) {
            errors.push(error);
        }
    }
    errors
}

/// Such as "FenceTest.java:12 does not compile: cannot find symbol".
pub fn summary(errors: &[BuildError]) -> Option<String> {
    let (BuildError { path, line, message }, others) = errors.split_first()?;
    let more =
        if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
    Some(format!("{}:{line} does not compile: {message}{more}", path.file_name()?.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_gives_the_same_error_once() {
        let maven =
            "[WARNING] /p/B.java:[1,1] old\n[ERROR] /p/a b/A.java:[12,5] cannot find symbol\n"
                .repeat(2);
        let javac = "a b/A.java:12: error: cannot find symbol\n\tat demo.A.f(A.java:3)\nB.java:1: warning: old";
        for output in [&maven, javac] {
            let expected = BuildError {
                path: "/p/a b/A.java".into(),
                line: 12,
                message: "cannot find symbol".into(),
            };
            assert_eq!(find(output, Path::new("/p")), [expected]);
        }
    }
}
