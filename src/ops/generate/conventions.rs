//! What a project's sources say about the tests to write: how they look, and which it has.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::GenerateRequest;
use super::subjects::{SubjectClass, SubjectGroup};
use crate::base::text::{self, Encoding};
use crate::lang::frameworks::sharing::names_a_context;
use crate::lang::java::words;
use crate::lang::jvm::MAX_ANCESTORS;
use crate::run::resolved;
use crate::sources::literals::FileFacts;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{CodeStyle, OwnTest, OwnTests};

/// So many files show a project's style.
const SAMPLE: usize = 60;
/// A class at the heart of a project is named by most of its tests.
const MAX_OWN_CLASSES: usize = 6;

pub struct Conventions {
    pub style: CodeStyle,
    /// Unless most of the project's tests assert in another way.
    pub prefers_assertj: bool,
    /// Those that people wrote. Empty if they are to be ignored.
    tests: Vec<Arc<FileFacts>>,
}

impl Conventions {
    pub fn of(workspace: &Workspace, request: &GenerateRequest) -> Self {
        let mut files = workspace.files(None);
        files.retain(|it| !it.is_generated && it.path.starts_with(&request.root));
        let encodings = workspace.encodings();
        let sample = files.iter().step_by(files.len().div_ceil(SAMPLE).max(1));
        let sample =
            sample.filter_map(|it| text::read(&it.path, Some(encodings.of(&it.path))).ok());
        let style = CodeStyle::of(&Vec::from_iter(sample.map(|it| it.text)));
        files.retain(|it| it.is_test);
        let importing = |prefixes: &[&str]| {
            let is_it = |name: &str| prefixes.iter().any(|it| name.starts_with(it));
            files.iter().filter(|file| file.imports.iter().any(|it| is_it(&it.name))).count()
        };
        let plain = [
            "org.junit.Assert",
            "org.junit.jupiter.api.Assertions",
            "org.testng.Assert",
            "org.hamcrest.",
        ];
        let prefers_assertj = importing(&["org.assertj."]) >= importing(&plain);
        Self { style, prefers_assertj, tests: if request.all { Vec::new() } else { files } }
    }

    fn starts_an_application(&self, file: &FileFacts, encoding: Encoding, depth: usize) -> bool {
        if file.imports.iter().any(|it| names_a_context(&it.name.replace('.', "/"))) {
            return true;
        }
        let text = text::read(&file.path, Some(encoding)).map(|it| it.text).unwrap_or_default();
        let Some(parent) = words(&text).skip_while(|it| *it != "extends").nth(1) else {
            return false;
        };
        let mut namesakes =
            self.tests.iter().filter(|it| it.path.file_stem().is_some_and(|it| it == parent));
        depth > 0 && namesakes.any(|it| self.starts_an_application(it, encoding, depth - 1))
    }

    /// The tests in its module that name a class. Those that are named after it come first.
    pub fn tests_of(
        &self,
        class: &SubjectClass,
        group: &SubjectGroup,
        encoding: Encoding,
    ) -> OwnTests {
        let (simple, package) = (class.simple_name(), class.neighbour(""));
        let package = package.trim_end_matches('.');
        let can_see = |file: &&Arc<FileFacts>| {
            let imports = file
                .imports
                .iter()
                .any(|it| it.name.starts_with(&class.name) || it.owner_of("*") == Some(package));
            let is_in_module =
                group.test_sources.as_ref().is_none_or(|it| resolved(&file.path).starts_with(it));
            (file.package == package || imports) && is_in_module
        };
        let mut files: Vec<_> = self.tests.iter().filter(can_see).collect();
        files.sort_by_key(|file| {
            !file.path.file_name().unwrap_or_default().to_string_lossy().contains(simple)
        });
        let (mut own, mut folders) =
            (OwnTests { encoding: encoding.name().into(), ..OwnTests::default() }, BTreeSet::new());
        for file in files {
            let (Some(test), Ok(text)) =
                (file.classes.first(), text::read(&file.path, Some(encoding)))
            else {
                continue;
            };
            let names = |name: &str| words(&text.text).any(|it| it == name);
            if own.classes.len() == MAX_OWN_CLASSES
                || !names(simple)
                || !words(&text.text).any(|it| it.contains("Test"))
            {
                continue;
            }
            if self.starts_an_application(file, encoding, MAX_ANCESTORS) {
                // The others mostly mock it.
                own.with_context.extend(test.name.contains(simple).then(|| test.name.clone()));
            } else {
                own.classes
                    .push(OwnTest { class: test.name.clone(), file: file.path.to_path_buf() });
                folders.extend(file.path.ancestors().nth(test.name.split('.').count()));
            }
        }
        OwnTests { folders: folders.into_iter().map(Into::into).collect(), ..own }
    }
}
