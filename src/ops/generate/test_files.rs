//! Writes the tests of each class into a file, but never over someone's work or a failing test.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::signature::{Untouched, signed, untouched};
use super::subjects::{self, SubjectClass, SubjectGroup, class_path};
use super::{ClassOutcome, ClassResult, GenerateRequest, Generated, search_each};
use crate::base::progress::Progress;
use crate::base::text;
use crate::lang::jvm::ClassPath;
use crate::run::temporary_folder;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{EarlierFailure, Generator, Hazard, Rerun, framework};

/// Surefire runs classes whose names end in `Test`, and `FooTest` is left for people.
const SUFFIX: &str = "GeneratedTest";

/// Without `output`, tests go into the test sources of their class's module.
pub fn generate_tests(
    workspace: &Workspace,
    request: &GenerateRequest,
    output: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Generated> {
    let (scratch, mut warnings) = (temporary_folder()?, Vec::new());
    let groups = subjects::find(workspace, request, scratch.path(), &mut warnings, progress)?;
    for group in &groups {
        framework(&ClassPath::open(&group.classpath)?)?;
    }
    let classes = search_each(&groups, request, progress, |generator, group, class| {
        let outcome = write_tests(generator, request, output, group, class);
        ClassResult::new(class, outcome)
    })?;
    Ok(Generated { classes, warnings })
}

fn write_tests(
    generator: &Generator<'_>,
    request: &GenerateRequest,
    output: Option<&Path>,
    group: &SubjectGroup,
    class: &SubjectClass,
) -> Result<ClassOutcome> {
    let name = format!("{}{SUFFIX}", class.simple_name());
    let folder = output.or(group.test_sources.as_deref());
    let folder = folder.map_or_else(|| test_sources(&request.root, class), Path::to_owned);
    let path = folder.join(class_path(&class.neighbour(&name), "java"));
    let earlier = read(&path)?;
    let ours = earlier.as_deref().and_then(untouched);
    let mut rerun = Rerun::default();
    if let Some(file) = earlier.as_deref().filter(|_| !request.force) {
        let Some(ours) = &ours else { return Ok(ClassOutcome::Kept { path, changed: Vec::new() }) };
        rerun = generator.rerun(&class.name, &name, file)?;
        let changed = Vec::from_iter(rerun.failures.extract_if(.., |it| is_regression(it, ours)));
        if !changed.is_empty() {
            return Ok(ClassOutcome::Kept { path, changed });
        }
    }
    let mut findings = generator.tests(&class.name, &name, &class.values)?;
    // It may have been edited while the search ran.
    if !request.force && read(&path)? != earlier {
        return Ok(ClassOutcome::Kept { path, changed: Vec::new() });
    }
    if findings.methods == 0 && rerun.failures.is_empty() {
        return Ok(ClassOutcome::Empty { findings });
    }
    findings.obsolete = rerun.obsolete;
    findings.withdrawn = rerun.failures.into_iter().map(|it| it.test).collect();
    if findings.methods == 0 {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        return Ok(ClassOutcome::Empty { findings });
    }
    // Builds that check licences would refuse a source without one.
    let source =
        class.file.as_deref().filter(|_| output.is_none()).and_then(|it| text::read(it, None).ok());
    let licence = source.as_ref().and_then(|it| licence(&it.text)).unwrap_or_default();
    let head = ours.map(|it| it.head.replace("\r\n", "\n")).filter(|it| !it.is_empty());
    text::save(&path, signed(&head.unwrap_or(licence), &findings.source).as_bytes())?;
    Ok(ClassOutcome::Written { path, findings })
}

/// The first release wrote tests that today's guards stop. Those are unsafe, and pin nothing.
fn is_regression(failure: &EarlierFailure, file: &Untouched<'_>) -> bool {
    !file.is_of_first_release || failure.stopped.is_none_or(Hazard::is_cost)
}

/// `src/test/java` beside the class's `src/main`, or else under the root.
fn test_sources(root: &Path, class: &SubjectClass) -> PathBuf {
    let main =
        class.file.iter().flat_map(|file| file.ancestors()).find(|it| it.ends_with("src/main"));
    main.map_or(root.join("src/test"), |main| main.with_file_name("test")).join("java")
}

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>> {
    path.exists().then(|| Ok(text::read(path, None)?.text)).transpose()
}

/// The comment that opens a source, if it is a licence.
fn licence(source: &str) -> Option<String> {
    let source = source.trim_start();
    let lines: Vec<_> = match source.strip_prefix("/*") {
        Some(rest) => source[..rest.find("*/")? + 4].lines().collect(),
        None => source.lines().take_while(|line| line.starts_with("//")).collect(),
    };
    let comment = lines.join("\n") + "\n";
    ["licen", "copyright"]
        .iter()
        .any(|word| comment.to_lowercase().contains(word))
        .then_some(comment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_licence_is_copied() {
        assert_eq!(
            licence("/*\r\n * Licensed\r\n */ package a;").as_deref(),
            Some("/*\n * Licensed\n */\n")
        );
        assert_eq!(
            licence("// Copyright\n// Me\npackage a;").as_deref(),
            Some("// Copyright\n// Me\n")
        );
        assert_eq!(licence("/** A gate. */ class Gate {} /* Licence */"), None);
        assert_eq!(licence("/*/ Licence"), None);
    }
}
