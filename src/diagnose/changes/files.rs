//! Pairs the files of two trees, though they were moved or renamed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::pairing::{self, Bag};
use super::{FileId, Side};
use crate::base::place::{Place, TextFile};
use crate::base::progress::{Cancelled, Progress};
use crate::base::text::{self, Encoding, Text};
use crate::lang::java::{Source, TokenKind};
use crate::sources::project::{SourceTree, checked_source, is_java, is_test, is_test_resource};

/// The percentage of its words that a class keeps if it was only renamed and edited.
const RENAMED_OVERLAP: u32 = 65;

pub struct FilePair {
    pub versions: [Option<FileVersion>; 2],
    /// Its path in the buggy tree, or the one that it would have there.
    pub relative: PathBuf,
    absolute: PathBuf,
    /// Whether it is a test or serves one.
    pub is_test: bool,
}

pub struct FileVersion {
    pub relative: PathBuf,
    /// A binary file has an empty text.
    pub plain: Arc<TextFile>,
    /// Only of a Java file.
    pub source: Option<Source>,
    /// Only of any other file.
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
    /// Says where a stray byte may hide a change.
    pub stray: Option<String>,
}

/// The buggy names of the classes that were renamed or moved, by their fixed names.
#[derive(Default)]
pub struct Renames {
    pub simple: FxHashMap<String, String>,
    pub qualified: FxHashMap<String, String>,
}

pub fn pair(
    trees: [&SourceTree; 2],
    progress: &dyn Progress,
) -> Result<IndexVec<FileId, FilePair>, Cancelled> {
    if trees[Side::Buggy].is_same(trees[Side::Fixed]) {
        return Ok(IndexVec::new());
    }
    let mut paths = Side::BOTH.map(|side| own_files(trees[side], trees[side.other()].root()));
    let in_both = pairing::by_key(&mut paths, |path| Some(path.clone()));
    let read_if_changed = |[path, _]: [PathBuf; 2]| {
        progress.proceed()?;
        let [buggy, fixed] = trees.map(|tree| tree.bytes(&tree.root().join(&path)).ok());
        let read = |side: Side, bytes| Some(FileVersion::new(trees[side], &path, bytes?));
        Ok((buggy != fixed).then(|| [read(Side::Buggy, buggy), read(Side::Fixed, fixed)]))
    };
    let changed = in_both.into_par_iter().map(read_if_changed).collect::<Result<Vec<_>, _>>()?;
    let mut lone = Side::BOTH.map(|side| {
        let read = |path: &PathBuf| {
            let bytes = trees[side].bytes(&trees[side].root().join(path)).ok()?;
            let version = FileVersion::new(trees[side], path, bytes);
            Some((version.words(), version))
        };
        paths[side].par_iter().filter_map(read).collect::<Vec<_>>()
    });
    let moved = pair_moved(&mut lone).into_iter().map(|pair| pair.map(|(_, it)| Some(it)));
    let [added, removed] = lone.map(|all| all.into_iter().map(|(_, version)| Some(version)));
    let all = changed.into_iter().flatten().chain(moved);
    let all = all.chain(added.map(|it| [it, None])).chain(removed.map(|it| [None, it]));
    let pair = |versions: [Option<FileVersion>; 2]| {
        let relative = versions.iter().flatten().next()?.relative.clone();
        let absolute = trees[Side::Buggy].root().join(&relative);
        let is_test = match versions.iter().flatten().find_map(|it| it.source.as_ref()) {
            Some(source) => is_test(source, &absolute),
            None => is_test_resource(&relative),
        };
        Some(FilePair { absolute, relative, is_test, versions })
    };
    let mut pairs: Vec<_> = all.filter_map(pair).collect();
    pairs.sort_by(|a, b| a.relative.cmp(&b.relative));
    Ok(pairs.into())
}

/// One version may be kept in a folder of the other.
fn own_files(tree: &SourceTree, other_root: &Path) -> Vec<PathBuf> {
    let holds_other = other_root != tree.root() && other_root.starts_with(tree.root());
    let is_made = |path: &Path| {
        path.extension().is_some_and(|it| ["class", "jgt", "exec"].iter().any(|made| it == *made))
    };
    let mut files = tree.all_files();
    files.retain(|path| !(is_made(path) || holds_other && path.starts_with(other_root)));
    files.iter().filter_map(|path| Some(path.strip_prefix(tree.root()).ok()?.into())).collect()
}

fn pair_moved(lone: &mut [Vec<(Bag, FileVersion)>; 2]) -> Vec<[(Bag, FileVersion); 2]> {
    let mut pairs = pairing::by_key(lone, |(_, it)| it.source.as_ref().map(|_| it.key()));
    pairs.extend(pairing::by_key(lone, |(_, it)| {
        (!it.bytes.is_empty()).then(|| xxhash_rust::xxh3::xxh3_128(&it.bytes))
    }));
    let others = lone.each_mut().map(|all| all.extract_if(.., |(_, it)| it.source.is_none()));
    let others = others.map(Vec::from_iter);
    pairs.extend(pairing::by_likeness(lone, |(own_words, own), (words, other)| {
        let score = own_words.overlap(words) + if own.stem() == other.stem() { 40 } else { 0 };
        (score >= RENAMED_OVERLAP).then_some(score)
    }));
    lone.iter_mut().zip(others).for_each(|(all, others)| all.extend(others));
    pairs
}

impl FileVersion {
    pub fn new(tree: &SourceTree, relative: &Path, mut bytes: Vec<u8>) -> Self {
        let path = tree.root().join(relative);
        let (encoding, mut source, mut stray) = (tree.encodings.of(&path), None, None);
        let decoded = if is_java(relative) {
            tree.decoded(&path)
        } else {
            text::decode(&bytes, Some(encoding))
        };
        let decoded = decoded.ok().filter(|it| !it.text.contains('\0'));
        let text = Text::new(decoded.as_ref().map(|it| it.text.clone()).unwrap_or_default());
        if is_java(relative) {
            (source, bytes) = (Some(Source::new(text.clone(), relative)), Vec::new());
            stray = decoded.and_then(|it| checked_source(it, &path).err()).map(|it| it.to_string());
        }
        let plain = Arc::new(TextFile { path, text });
        Self { relative: relative.into(), plain, source, bytes, encoding, stray }
    }

    pub fn stem(&self) -> &str {
        self.relative.file_stem().and_then(|it| it.to_str()).unwrap_or_default()
    }

    /// The class that a Java file is named after. Empty for any other file.
    pub fn key(&self) -> String {
        match self.source.as_ref().map(Source::package) {
            None => String::new(),
            Some("") => self.stem().into(),
            Some(package) => format!("{package}.{}", self.stem()),
        }
    }

    /// Whether a program could well read it, unlike the documents and settings around a project.
    pub fn may_be_read(&self) -> bool {
        let is_hidden = self.relative.to_string_lossy().starts_with('.');
        let is_document = self.relative.extension().is_none_or(|it| it == "md" || it == "adoc");
        self.relative.iter().any(|part| part == "resources") || !(is_hidden || is_document)
    }

    pub fn place(&self, class: &str, line: u32) -> Place {
        Place { class: class.into(), line, span: Some(self.plain.line_span(line)) }
    }

    /// The names and literals of its classes. Keywords would make any two small classes alike.
    fn words(&self) -> Bag {
        const COMMON: [&str; 7] =
            ["public", "private", "static", "final", "class", "return", "this"];
        let Some(source) = &self.source else { return Bag::default() };
        let tokens = source.tokens();
        let indexes = source.classes().iter().flat_map(|class| class.tokens.clone());
        let words = indexes.filter(|&it| !matches!(tokens.kind(it), TokenKind::Symbol(_)));
        let words = words.map(|it| tokens.text(it));
        Bag::of(words.filter(|&word| word != self.stem() && !COMMON.contains(&word)))
    }
}

impl FilePair {
    pub fn is_java(&self) -> bool {
        is_java(&self.relative)
    }

    /// The line on which its class is named, or its first. The file may be gone.
    pub fn top(&self, side: Side) -> Place {
        let Some(version) = &self.versions[side] else {
            let gone = TextFile { path: self.absolute.clone(), text: Text::new(String::new()) };
            return Place {
                class: String::new(),
                line: 1,
                span: Some(Arc::new(gone).line_span(1)),
            };
        };
        let named = version
            .source
            .as_ref()
            .and_then(|source| Some(source.line_of_token(source.classes().first()?.name_token?)));
        version.place(&version.key(), named.unwrap_or(1))
    }
}

impl Renames {
    pub fn of(files: &IndexVec<FileId, FilePair>) -> Self {
        let mut renames = Self::default();
        for file in files {
            if let [Some(buggy), Some(fixed)] = &file.versions
                && buggy.key() != fixed.key()
            {
                renames.qualified.insert(fixed.key(), buggy.key());
                if buggy.stem() != fixed.stem() {
                    renames.simple.insert(fixed.stem().into(), buggy.stem().into());
                }
            }
        }
        renames
    }
}
