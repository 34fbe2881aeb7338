//! Has a build's own formatter lay out some files. It works on a copy, as it may rewrite any source.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Build, output};
use crate::base::progress::Progress;
use crate::run::{Checkout, process};
use crate::sources::project::BuildTool::{self, Gradle, Maven};

/// What a build file calls a formatter, and the goal or task that applies it.
const FORMATTERS: [(BuildTool, &str, &str); 6] = [
    (Maven, "spring-javaformat-maven-plugin", "spring-javaformat:apply"),
    (Maven, "spotless-maven-plugin", "spotless:apply"),
    (Maven, "fmt-maven-plugin", "fmt:format"),
    (Maven, "formatter-maven-plugin", "formatter:format"),
    (Gradle, "spotless", "spotlessApply"),
    (Gradle, "io.spring.javaformat", "format"),
];

impl Build {
    /// `None` unless a build file of a source's module, or one above it, names a formatter.
    pub fn formatting_goal(&self, source: &Path) -> Option<&'static str> {
        let folders = source.ancestors().take_while(|it| it.starts_with(&self.root));
        let files =
            folders.flat_map(|folder| self.tool.build_files().iter().map(|it| folder.join(it)));
        let text: String = files
            .filter_map(|it| Some(String::from_utf8_lossy(&fs::read(it).ok()?).into_owned()))
            .collect();
        FORMATTERS
            .iter()
            .find(|(tool, name, _)| *tool == self.tool && text.contains(name))
            .map(|it| it.2)
    }

    /// What each file would hold after that goal.
    pub fn formatted(
        &self,
        goal: &str,
        files: &[&Path],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<u8>>> {
        progress.stage(&format!("Formatting a copy with {goal}"), None);
        let copy = Checkout::of_today(&self.root, progress)?;
        let moved = |path: &Path| anyhow::Ok(copy.root().join(path.strip_prefix(&self.root)?));
        files.iter().try_for_each(|file| copy.take(file))?;
        let build = Self { root: copy.root().into(), start: moved(&self.start)?, ..self.clone() };
        let finished = process::run(build.command()?.arg(goal), progress)?;
        if !finished.succeeded {
            return Err(output::failure(&format!("{goal} failed"), &finished.output, copy.root()));
        }
        files.iter().map(|file| Ok(fs::read(moved(file)?)?)).collect()
    }
}
