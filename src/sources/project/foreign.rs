//! Finds the source of a test that is written in another language than Java.

use std::path::Path;

use super::test_name::is_class_named;
use super::{TestName, TestTarget, all_files, is_java, shared_depth};
use crate::base::text;
use crate::lang::java::words;

/// Each with the name of its usual folder, and the extension of its files.
const TEST_LANGUAGES: [(&str, &str); 4] =
    [("java", "java"), ("kotlin", "kt"), ("groovy", "groovy"), ("scala", "scala")];

/// Whether a file is code, in Java or in another language of the JVM.
pub fn is_source(file: &Path) -> bool {
    TEST_LANGUAGES.iter().any(|it| file.extension() == Some(it.1.as_ref()))
}

/// The test class that a file is named after, if it declares that.
pub fn foreign_class(file: &Path) -> Option<TestTarget> {
    let class = declared_class(&text::read(file, None).ok()?.text, file.file_stem()?.to_str()?)?;
    Some(TestTarget::undeclared(TestName::new(&class, ""), &class, file))
}

/// Only the class is looked for. Its framework says which tests it has.
pub fn foreign_test(root: &Path, name: &TestName, near: &Path) -> Option<TestTarget> {
    let mut found = Vec::new();
    for file in all_files(root).into_iter().filter(|it| is_source(it) && !is_java(it)) {
        let Ok(source) = text::read(&file, None) else { continue };
        if let Some(class) = declared_class(&source.text, &name.class) {
            let runner = class.split('$').next().unwrap_or_default().to_owned();
            found.push(TestTarget::undeclared(TestName { class, ..name.clone() }, &runner, &file));
        }
    }
    found.into_iter().max_by_key(|it| shared_depth(&it.file, near))
}

/// The binary name of the class in `text` that `written` means.
fn declared_class(text: &str, written: &str) -> Option<String> {
    let package = text.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package =
        package.map(|it| format!("{}.", it.trim_end_matches(';').trim().replace('`', "")));
    let declares = |name: &str| {
        let mut pairs = words(text).zip(words(text).skip(1));
        pairs.any(|(keyword, it)| matches!(keyword, "class" | "object") && it == name)
    };
    let classes: Vec<_> = written.split(['.', '$']).skip_while(|it| !declares(it)).collect();
    let class = package.unwrap_or_default() + &classes.join("$");
    (!classes.is_empty()
        && classes.iter().all(|it| declares(it))
        && is_class_named(&class, written))
    .then_some(class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_found_by_any_end_of_its_name() {
        let text = "package demo.`in`\n\nclass OvenTest { inner class Hot { fun `a b`() {} } }";
        let found = ["OvenTest", "demo.in.OvenTest.Hot", "other.OvenTest", "OvenTest.heats"];
        let expected = [Some("demo.in.OvenTest"), Some("demo.in.OvenTest$Hot"), None, None];
        assert_eq!(
            found.map(|it| declared_class(text, it)),
            expected.map(|it| it.map(String::from))
        );
    }
}
