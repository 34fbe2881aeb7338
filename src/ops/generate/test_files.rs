//! Writes the tests of each class into a file, but never over someone's work.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::subjects::{self, SubjectClass, SubjectGroup, class_path};
use super::{ClassOutcome, ClassResult, GenerateRequest, Generated, search_each};
use crate::base::progress::Progress;
use crate::base::text;
use crate::generate::{Generator, framework};
use crate::jvm::ClassPath;
use crate::project::{GENERATED_NOTICE, temporary_folder};
use crate::workspace::Workspace;

/// Surefire runs classes whose names end in `Test`, and `FooTest` is left for people.
const SUFFIX: &str = "GeneratedTest";
const CHECKSUM: &str = "// jglean does not overwrite this file once you change it. Checksum: ";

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
    let classes = search_each(&groups, request.search, progress, |generator, group, class| {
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
    let is_protected =
        || anyhow::Ok(!request.force && path.exists() && !is_untouched(&read(&path)?));
    if is_protected()? {
        return Ok(ClassOutcome::Kept { path });
    }
    let findings = generator.tests(&class.name, &name, &class.values)?;
    if findings.methods == 0 {
        return Ok(ClassOutcome::Empty { findings });
    }
    // It may have been edited while the search ran.
    if is_protected()? {
        return Ok(ClassOutcome::Kept { path });
    }
    // Builds that check licences would refuse a source without one.
    let source =
        class.file.as_deref().filter(|_| output.is_none()).and_then(|it| text::read(it, None).ok());
    let licence = source.as_ref().and_then(|it| licence(&it.text)).unwrap_or_default();
    text::save(&path, signed(&licence, &findings.source).as_bytes())?;
    Ok(ClassOutcome::Written { path, findings })
}

/// `src/test/java` beside the class's `src/main`, or else under the root.
fn test_sources(root: &Path, class: &SubjectClass) -> PathBuf {
    let main =
        class.file.iter().flat_map(|file| file.ancestors()).find(|it| it.ends_with("src/main"));
    main.map_or(root.join("src/test"), |main| main.with_file_name("test")).join("java")
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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

fn signed(licence: &str, source: &str) -> String {
    let head = format!("{licence}{GENERATED_NOTICE}\n");
    let checksum = xxh3_64([&head, source].concat().as_bytes());
    format!("{head}{CHECKSUM}{checksum:016x}\n{source}")
}

/// Git may have changed the line ends.
fn is_untouched(file: &str) -> bool {
    let file = file.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let parts =
        file.split_once(CHECKSUM).and_then(|(head, rest)| Some((head, rest.split_once('\n')?)));
    parts.is_some_and(|(head, (stated, source))| {
        stated == format!("{:016x}", xxh3_64([head, source].concat().as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edit_but_that_of_line_ends_protects_a_file() {
        let file = signed("/* Copyright */\n", "class A {\n}\n");
        assert!(is_untouched(&file) && is_untouched(&file.replace('\n', "\r\n")));
        for at in 0..file.len() {
            assert!(!is_untouched(&format!("{}x{}", &file[..at], &file[at..])), "at {at}");
        }
        assert!(!is_untouched("") && !is_untouched("class A {}"));
    }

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
