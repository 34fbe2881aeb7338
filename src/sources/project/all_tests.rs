//! Lists all test classes of a project, and keeps that list right while its files change.

use std::path::Path;

use super::foreign::foreign_class;
use super::test_methods::DeclaredClass;
use super::{TestIndex, TestTarget, all_files, is_java, is_source};
use crate::lang::java::words;

/// A class of such a name may have tests that its source does not show.
const NAME_ENDS: [&str; 6] = ["Test", "Tests", "TestCase", "Spec", "Suite", "Specification"];
/// In Java, it also has a supertype or one of these.
const MARKS: [&str; 5] = ["AnalyzeClasses", "ArchTest", "Cucumber", "RunWith", "Suite"];

fn has_name_of_test(class: &str) -> bool {
    class.starts_with("Test") || NAME_ENDS.iter().any(|it| class.ends_with(it))
}

fn is_in_program(file: &Path) -> bool {
    file.ancestors().any(|it| it.ends_with("src/main"))
}

impl TestIndex {
    /// The tests of all classes at or below a folder. The build may not run them all.
    pub fn all(&self, folder: &Path) -> Vec<TestTarget> {
        let mut found = Vec::new();
        for file in self.files.iter().filter(|it| it.starts_with(folder) && !is_in_program(it)) {
            let classes = self.classes_in(file);
            for class in classes.iter().filter(|it| !it.is_abstract && !it.name.contains('$')) {
                let targets = self.tests_of(class);
                if targets[0].is_declared_test || self.may_hide_tests(class) {
                    found.extend(targets);
                }
            }
        }
        let is_foreign_test = |file: &Path| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            is_source(file) && !is_java(file) && !is_in_program(file) && has_name_of_test(&stem)
        };
        let foreign = all_files(folder).into_iter().filter(|it| is_foreign_test(it));
        found.extend(foreign.filter_map(|it| foreign_class(&it)));
        found
    }

    fn may_hide_tests(&self, class: &DeclaredClass) -> bool {
        let has_mark = || {
            let source = self.encodings.read(&class.file);
            source.is_ok_and(|it| words(&it.text).any(|word| MARKS.contains(&word)))
        };
        has_name_of_test(class.name.rsplit('.').next().unwrap_or_default())
            && (!class.supertypes.is_empty() || has_mark())
    }

    /// Call this when a file has changed. Returns whether the list of tests may have changed too.
    pub fn forget(&mut self, file: &Path, exists: bool) -> bool {
        let was_read = self.parsed.get_mut().remove(file).is_some();
        self.files.retain(|it| it != file);
        self.files.extend((exists && is_java(file)).then(|| file.into()));
        was_read || !is_in_program(file)
    }

    /// The line of a test's method in its file, else that of its class.
    pub fn line_of(&self, target: &TestTarget) -> u32 {
        if !is_java(&target.file) {
            return 1;
        }
        let classes = self.classes_in(&target.file);
        let Some(class) = classes.iter().find(|it| it.name == target.name.class) else { return 1 };
        let is_meant =
            |parameters| target.name.parameters.as_ref().is_none_or(|it| it == parameters);
        let mut methods = class.methods.iter().filter(|it| it.is_test);
        let method = methods.find(|it| it.name == target.name.method && is_meant(&it.parameters));
        method.map_or(class.lines, |it| it.lines).first
    }
}
