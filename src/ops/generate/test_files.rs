//! Writes the tests of each class into a file, but never over someone's work or a failing test.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::conventions::Conventions;
use super::formatting::format_written;
use super::signature::{Untouched, signed, untouched};
use super::subjects::{self, SubjectClass, SubjectGroup, class_path};
use super::{ClassOutcome, ClassResult, GenerateRequest, Generated, search_each};
use crate::base::place::TextFile;
use crate::base::progress::Progress;
use crate::base::text::{self, Encoding, Text};
use crate::lang::java::Source;
use crate::lang::jvm::ClassPath;
use crate::sources::project::Encodings;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{EarlierFailure, Generator, Hazard, Rerun, TestOrder, framework};

/// Surefire runs classes whose names end in `Test`, and `FooTest` is left for people.
const SUFFIX: &str = "GeneratedTest";

/// Without `output`, tests go into the test sources of their class's module.
pub fn generate_tests(
    workspace: &Workspace,
    request: &GenerateRequest,
    output: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Generated> {
    let mut warnings = Vec::new();
    let groups = subjects::find(workspace, request, &mut warnings, progress)?;
    for group in &groups {
        framework(&ClassPath::open(&group.classpath)?)?;
    }
    let conventions = Conventions::of(workspace, request);
    let classes = search_each(&groups, request, progress, |generator, group, class| {
        let outcome = write_tests(generator, request, &conventions, output, group, class);
        ClassResult::new(class, outcome)
    })?;
    let mut generated = Generated { classes, warnings };
    if output.is_none() && request.classpath.is_none() {
        format_written(&mut generated, request, progress)?;
    }
    Ok(generated)
}

fn write_tests(
    generator: &Generator<'_>,
    request: &GenerateRequest,
    conventions: &Conventions,
    output: Option<&Path>,
    group: &SubjectGroup,
    class: &SubjectClass,
) -> Result<ClassOutcome> {
    let name = format!("{}{SUFFIX}", class.simple_name());
    let folder = output.or(group.test_sources.as_deref());
    let folder = folder.map_or_else(|| test_sources(&request.root, class), Path::to_owned);
    let path = folder.join(class_path(&class.neighbour(&name), "java"));
    let encoding = Encodings::new(request.build.encoding).of(class.file.as_ref().unwrap_or(&path));
    let earlier = read(&path, encoding)?;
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
    let text = class.file.as_deref().and_then(|it| Some(text::read(it, Some(encoding)).ok()?.text));
    let source = text.clone().map(|it| Source::new(Text::new(it), Path::new("")));
    let mut findings = generator.tests(&TestOrder {
        class: &class.name,
        name: &name,
        values: &class.values,
        source: source.as_ref(),
        own_tests: &conventions.tests_of(class, group, encoding),
        prefers_assertj: conventions.prefers_assertj,
        style: &conventions.style,
    })?;
    if let Some((path, text)) = class.file.clone().zip(text.clone()) {
        let file = Arc::new(TextFile { path, text: Text::new(text) });
        for crash in findings.crashes.iter_mut().filter(|it| it.place.line > 0) {
            crash.place.span = Some(file.line_span(crash.place.line));
        }
    }
    // It may have been edited while the search ran.
    if !request.force && read(&path, encoding)? != earlier {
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
    let licence =
        text.as_deref().filter(|_| output.is_none()).and_then(licence).unwrap_or_default();
    let head = ours.map(|it| it.head.replace("\r\n", "\n")).filter(|it| !it.is_empty());
    text::save(&path, &encoded(&signed(&head.unwrap_or(licence), &findings.source), encoding))?;
    Ok(ClassOutcome::Written { path, findings })
}

/// Saves the source of a class below a folder. It replaces only a file of ours that nobody has edited.
pub fn save_tests(
    folder: &Path,
    class: &str,
    [head, source]: [&str; 2],
    encoding: Option<Encoding>,
) -> Result<PathBuf> {
    let path = folder.join(class_path(class, "java"));
    let encoding = Encodings::new(encoding).of(&path);
    let is_free = read(&path, encoding)?.is_none_or(|it| untouched(&it).is_some());
    ensure!(is_free, "{} was kept, as it has been edited or is not ours", path.display());
    text::save(&path, &encoded(&signed(head, source), encoding))?;
    Ok(path)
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
fn read(path: &Path, encoding: Encoding) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let text = text::read(path, Some(encoding))?.text;
    if untouched(&text).is_some() {
        return Ok(Some(text));
    }
    // Earlier releases wrote UTF-8 in every project. The checksum tells whether this is their file.
    Ok(Some(text::read(path, None).map_or(text, |it| it.text)))
}

/// A character that the encoding lacks becomes a Unicode escape.
fn encoded(source: &str, encoding: Encoding) -> Vec<u8> {
    let escaped = |character: char| {
        let units = character.encode_utf16(&mut [0; 2]).to_vec();
        units.iter().flat_map(|unit| format!("\\u{unit:04x}").into_bytes()).collect()
    };
    source.chars().flat_map(|it| encoding.encode(it).unwrap_or_else(|| escaped(it))).collect()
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
    fn a_file_is_written_in_its_encoding_and_known_again() {
        let (file, latin1) = (signed("// ©\n", "class Café { int 合; }\n"), Encoding::Latin1);
        let bytes = encoded(&file, latin1);
        assert!(bytes.starts_with(b"// \xa9\n") && bytes.ends_with(b"Caf\xe9 { int \\u5408; }\n"));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("A.java");
        for bytes in [bytes, file.into_bytes()] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(untouched(&read(&path, latin1).unwrap().unwrap()).unwrap().head, "// ©\n");
        }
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
