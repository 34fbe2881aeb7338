//! What a build tool's output says of its failure. Neither tool gives that as data.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::anyhow;

use crate::lang::java::{CompileError, CompileErrors};
use crate::run::code_page::as_printed;
use crate::run::resolved;

const MAX_QUOTED_LINES: usize = 25;

pub fn has_failed(output: &str) -> bool {
    output.contains("BUILD FAIL") || output.contains("[ERROR]") && !output.contains("BUILD SUCCESS")
}

/// [`CompileErrors`] if javac refused a source, else `what` with the lines that say why.
pub fn failure(what: &str, output: &str, root: &Path) -> anyhow::Error {
    let all = compile_errors(output, root);
    if all.is_empty() {
        return anyhow!("{what}:\n{}", quote(output));
    }
    CompileErrors { root: root.into(), all }.into()
}

/// Maven prints `FILE:[LINE,COLUMN] TEXT`, and Gradle `FILE:LINE: error: TEXT`. Both repeat them.
fn compile_errors(output: &str, root: &Path) -> Vec<CompileError> {
    let start_of_error = |printed: &str| {
        let (file, rest) = printed.split_once(".java:").filter(|_| !printed.starts_with('['))?;
        let (line, message) = match rest.strip_prefix('[') {
            Some(rest) => rest.split_once("] ")?,
            None => rest.split_once(": error: ")?,
        };
        let line = line.split(',').next()?.parse().ok()?;
        Some(compile_error(&source_named(file, root), line, message.trim()))
    };
    let mut errors: Vec<CompileError> = Vec::new();
    let mut is_open = false;
    for printed in output.lines().map(|it| it.trim_start_matches("[ERROR]").trim()) {
        if let Some(error) = start_of_error(printed) {
            let is_it = |it: &CompileError| {
                (&it.path, it.line) == (&error.path, error.line)
                    && it.message.starts_with(&error.message)
            };
            is_open = !errors.iter().any(is_it);
            errors.extend(is_open.then_some(error));
        } else if printed.starts_with('[') {
            is_open = false;
        } else if let Some(last) = errors.last_mut().filter(|_| is_open)
            && ["symbol", "location", "required", "found", "reason"]
                .iter()
                .any(|it| printed.starts_with(it))
        {
            last.message += &format!("\n  {printed}");
        }
    }
    errors
}

/// `printed` lacks the extension.
fn source_named(printed: &str, root: &Path) -> PathBuf {
    let name = format!("{printed}.java");
    if !cfg!(windows) {
        return root.join(name);
    }
    // Maven prints `/C:/folder`, with short names, and a `?` for a letter that the code page lacks.
    let path = resolved(&root.join(name.trim_start_matches('/')));
    match path.strip_prefix(as_printed(&root.to_string_lossy())) {
        Ok(below) => root.join(below),
        Err(_) => path,
    }
}

pub fn compile_error(path: &Path, line: u32, message: &str) -> CompileError {
    let text = fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let code = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim();
    CompileError { path: path.into(), line, message: message.into(), code: code.into() }
}

/// The lines of a tool's output that say what went wrong.
pub fn quote(output: &str) -> String {
    let is_noise = |line: &str| {
        let starts =
            ["at ", "Picked up ", "[INFO]", "[WARNING]", "[ERROR] Re-run", "[ERROR] To see"];
        line.is_empty() || starts.iter().any(|start| line.starts_with(start))
    };
    let lines = output.lines().take_while(|line| !line.starts_with("* Try:"));
    let lines: Vec<&str> = lines.filter(|line| !is_noise(line.trim())).collect();
    let is_error =
        |line: &&str| ["[ERROR]", "error:", "FAILURE:"].iter().any(|it| line.contains(it));
    let first_error = lines.iter().position(is_error);
    let start = first_error.unwrap_or(lines.len().saturating_sub(MAX_QUOTED_LINES));
    lines[start..lines.len().min(start + MAX_QUOTED_LINES)].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_gives_the_same_error_once() {
        let root = if cfg!(windows) { "C:/p" } else { "/p" };
        let top = root.trim_start_matches('/');
        let maven = &format!(
            "[WARNING] /{top}/B.java:[1,1] old\n\
                     [ERROR] /{top}/a b/A.java:[12,5] cannot find symbol\n[ERROR]   symbol: f()\n"
        );
        let gradle = "a b/A.java:12: error: cannot find symbol\n  f();\n  symbol: f()\n\
                      \tat demo.A.f(A.java:3)\nB.java:1: warning: old\n";
        for output in [maven, gradle] {
            let expected = compile_error(
                &Path::new(root).join("a b/A.java"),
                12,
                "cannot find symbol\n  symbol: f()",
            );
            assert_eq!(compile_errors(&output.repeat(2), Path::new(root)), [expected]);
        }
    }
}
