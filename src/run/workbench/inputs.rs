//! The files that a project's classes are made from, and what we keep of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::base::text::{self, Text};
use crate::lang::java::{Source, Tokens};
use crate::run::build::BuildModel;
use crate::run::git::tracked_though_ignored;
use crate::sources::project::{Encodings, all_files, is_java, is_litter};

/// No build makes classes or resources of these, unless they lie among sources or resources.
const BYSTANDER_FOLDERS: [&str; 7] =
    [".git", ".github", ".gradle", ".kotlin", ".idea", ".settings", ".vscode"];
const BYSTANDER_ENDS: [&str; 8] =
    [".md", ".adoc", ".log", ".iml", ".jgt", ".gitignore", "changes.xml", "jglean.toml"];

/// By their paths from the project's root.
pub type FileHashes = BTreeMap<PathBuf, u64>;

/// What the compiler's other inputs can see of a Java file.
#[derive(Clone, Serialize, Deserialize)]
pub struct JavaShape {
    /// Its top-level classes, with slashes. The first is named after the file, and may not exist.
    pub classes: Vec<String>,
    /// Stays the same when only comments and the bodies of methods change.
    pub hash: u64,
    pub is_plain_utf8: bool,
}

impl JavaShape {
    /// `None` for a file that cannot be read as text.
    pub fn read(file: &Path, encodings: &Encodings) -> Option<Self> {
        let bytes = fs::read(file).ok()?;
        let text = text::decode(&bytes, Some(encodings.of(file))).ok()?.text;
        let is_plain_utf8 = text.as_bytes() == bytes;
        let source = Source::new(Text::new(text), file);
        let namesake = format!("{}.{}", source.package(), file.file_stem()?.to_str()?);
        let mut classes = vec![namesake.trim_start_matches('.').replace('.', "/")];
        let declared = source.classes().iter().map(|it| it.name.replace('.', "/"));
        classes.extend(declared.filter(|it| *it != classes[0]).collect::<Vec<_>>());
        Some(Self { classes, hash: hash_without_bodies(source.tokens()), is_plain_utf8 })
    }
}

fn hash_without_bodies(tokens: &Tokens) -> u64 {
    let (mut hash, mut index) = (Xxh3::new(), 0);
    let (mut has_parameters, mut is_type) = (false, false);
    while index < tokens.count() {
        let text = tokens.text(index);
        hash.update(text.as_bytes());
        hash.update(b" ");
        match text {
            "class" | "interface" | "enum" | "record" | "module" => is_type = true,
            ")" => has_parameters = true,
            "{" if has_parameters && !is_type && !is_in_annotation(tokens, index) => {
                index = tokens.closer(index).max(index);
                has_parameters = false;
            }
            "{" | "}" | ";" => (has_parameters, is_type) = (false, false),
            _ => {}
        }
        index += 1;
    }
    hash.digest()
}

/// Whether a brace starts a list of values, as in `@A(b = {1})` or `int[] c() default {1}`.
fn is_in_annotation(tokens: &Tokens, brace: usize) -> bool {
    matches!(tokens.text(brace.saturating_sub(1)), "(" | "=" | "default")
}

pub fn hash_of(file: &Path) -> Option<u64> {
    let mut hash = Xxh3::new();
    io::copy(&mut File::open(file).ok()?, &mut hash).ok()?;
    Some(hash.digest())
}

pub fn hash_each(root: &Path, files: BTreeSet<PathBuf>) -> FileHashes {
    let entry = |file: PathBuf| Some((file.strip_prefix(root).ok()?.to_owned(), hash_of(&file)?));
    files.into_par_iter().filter_map(entry).collect()
}

pub fn differences(one: &FileHashes, other: &FileHashes) -> BTreeSet<PathBuf> {
    one.keys().chain(other.keys()).filter(|it| one.get(*it) != other.get(*it)).cloned().collect()
}

/// All files under `root` on which the build of `model` may depend. `root` is any copy of its project.
pub fn scan(root: &Path, model: &BuildModel) -> FileHashes {
    let moved = |path: &Path| Some(root.join(path.strip_prefix(&model.root).ok()?));
    let made: Vec<_> = output_folders(model).iter().filter_map(|it| moved(it)).collect();
    let is_made = |path: &Path| made.iter().any(|folder| path.starts_with(folder));
    let holds_module =
        |folder: &Path| model.compilations.iter().any(|it| it.module.starts_with(folder));
    let idle = model.idle_modules.iter().filter(|it| !holds_module(it));
    let idle: Vec<_> = idle.filter_map(|it| moved(it)).collect();
    let is_bystander = |file: &Path| {
        let relative = file.strip_prefix(root).unwrap_or(file);
        relative.iter().any(|part| BYSTANDER_FOLDERS.iter().any(|it| part == *it))
            || BYSTANDER_ENDS.iter().any(|end| relative.to_string_lossy().ends_with(end))
            || is_java(file) && idle.iter().any(|folder| file.starts_with(folder))
    };
    let mut files = BTreeSet::from_iter(all_files(root));
    files.extend(tracked_though_ignored(root));
    files.retain(|file| !is_bystander(file));

    // The build reads these whatever Git ignores.
    let sources = model.compilations.iter().flat_map(|it| &it.sources);
    let resources = model.modules.iter().flat_map(|it| &it.resources);
    let folders = sources.chain(resources).filter(|it| !holds_module(it));
    for folder in folders.filter_map(|it| moved(it)).chain([root.join(".mvn")]) {
        let entries = WalkDir::new(folder).follow_links(true).into_iter();
        let entries = entries.filter_entry(|it| !is_made(it.path())).flatten();
        files.extend(entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()));
    }
    files.retain(|file| !is_made(file) && !is_litter(file));
    hash_each(root, files)
}

/// Such as `target`, for each module.
fn output_folders(model: &BuildModel) -> BTreeSet<PathBuf> {
    let folder = |module: &Path, output: &Path| {
        Some(module.join(output.strip_prefix(module).ok()?.iter().next()?))
    };
    let all = model.compilations.iter();
    all.map(|it| folder(&it.module, &it.output).unwrap_or(it.output.clone())).collect()
}

/// Changes when one of these files does, or a file in one of these folders.
pub fn stamp_of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
    let entries = paths.into_iter().flat_map(|it| WalkDir::new(it).sort_by_file_name()).flatten();
    let facts = entries.map(|entry| {
        let facts = entry.path().metadata().ok().map(|it| (it.len(), it.modified().ok()));
        format!("{} {facts:?}\n", entry.path().display())
    });
    xxh3_64(String::from_iter(facts).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_bodies_leave_the_shape_as_it_is() {
        let hash = |code: &str, with| hash_without_bodies(&Tokens::new(code.replace('#', with)));
        let hidden = [
            "class A { int f() { return #; } }",
            "class A { /* # */ @B(1) A() throws C, D { f(#); } }",
            "record A(int b) { void f() {} void g() { if (b) { f(#); } } }",
        ];
        let shown = [
            "class A { void f() {} static final int B = #; }",
            "@B(1) class A { int c#; }",
            "record A(int b) implements C { static final int D = #; }",
            "class A { @B(1) @C({#}) @D(e = {1}) void f() {} }",
            "class A { @B(1) @D(e = {#}) void f() {} }",
            "@interface A { int[] b() default {#}; }",
        ];
        for code in hidden.iter().chain(&shown) {
            assert_eq!(hash(code, "1") == hash(code, "2"), hidden.contains(code), "{code}");
        }
    }
}
