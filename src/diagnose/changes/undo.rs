//! The files of the buggy version with some of its changes undone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::imports::imports_of;
use super::resources::lines_of;
use super::statements::JavaCode;
use super::{ChangeId, ChangeKind, ChangeSet, Changes, FileId, FileVersion, Side, Undoing};
use crate::base::text::Text;
use crate::lang::java::{TokenKind, Tokens};
use crate::sources::project::SourceTree;

/// The files that differ from the buggy version, by their relative paths.
#[derive(Default)]
pub struct Undone {
    /// `None` for one that is gone.
    pub files: BTreeMap<PathBuf, Option<UndoneFile>>,
}

pub enum UndoneFile {
    Java(Spliced),
    Other(Vec<u8>),
}

/// A text, and where each part of it came from.
pub struct Spliced {
    pub text: Text,
    /// Each with the offset at which it starts.
    pub(super) parts: Vec<(usize, TextOrigin)>,
}

#[derive(Clone, Copy)]
pub(super) enum TextOrigin {
    /// From this offset of the buggy text.
    Kept(usize),
    Change(ChangeId),
    Import,
}

struct Replacement<'a> {
    bytes: Range<usize>,
    text: &'a str,
    order: usize,
    origin: TextOrigin,
}

impl Changes {
    /// `tree` is the buggy version.
    pub fn undo(&self, set: &ChangeSet, tree: &SourceTree) -> Undone {
        let mut by_file = BTreeMap::<FileId, Vec<ChangeId>>::new();
        for &id in set {
            by_file.entry(self.all[id].files[Side::Buggy]).or_default().push(id);
        }
        let mut undone = Undone::default();
        for (&file, ids) in &by_file {
            let pair = &self.files[file];
            let whole = ids.iter().find(|&&id| matches!(self.all[id].pieces[..], [Undoing::File]));
            if let Some(&id) = whole {
                undone.files.insert(pair.relative.clone(), None);
                if let Some(fixed) = &pair.versions[Side::Fixed] {
                    undone.files.insert(fixed.relative.clone(), Some(self.restored(id, fixed)));
                }
            } else if let Some(code) = JavaCode::of(self, file, Side::Buggy) {
                undone.files.insert(
                    pair.relative.clone(),
                    Some(UndoneFile::Java(self.undo_java(&code, ids))),
                );
            } else if let [Some(buggy), Some(fixed)] = &pair.versions {
                undone
                    .files
                    .insert(pair.relative.clone(), Some(self.undo_lines([buggy, fixed], ids)));
            }
        }
        for change in
            set.iter().map(|&id| &self.all[id]).filter(|it| it.kind == ChangeKind::Renamed)
        {
            undone.rename(&self.files[change.files[Side::Buggy]].relative, &change.names, tree);
        }
        undone
    }

    fn restored(&self, id: ChangeId, fixed: &FileVersion) -> UndoneFile {
        let Some(code) = JavaCode::of(self, self.all[id].files[Side::Fixed], Side::Fixed) else {
            return UndoneFile::Other(fixed.bytes.clone());
        };
        let (mut text, mut next) = (String::new(), 0);
        for import in imports_of(self, &code, Side::Fixed).0 {
            text.extend([code.text(next..import.tokens.start), import.text]);
            next = import.tokens.end;
        }
        text += &code.text(next..code.tokens().count());
        UndoneFile::Java(Spliced {
            text: Text::new(text),
            parts: vec![(0, TextOrigin::Change(id))],
        })
    }

    fn undo_lines(&self, versions: [&FileVersion; 2], ids: &[ChangeId]) -> UndoneFile {
        let [mut lines, fixed] = versions.map(|it| lines_of(&it.bytes));
        for piece in ids.iter().rev().flat_map(|&id| &self.all[id].pieces) {
            if let Undoing::Lines([own, other]) = piece {
                lines.splice(own.clone(), fixed[other.clone()].iter().copied());
            }
        }
        let mut bytes = Vec::new();
        for line in lines {
            // A last line without a line end may no longer be the last.
            bytes.extend(bytes.last().is_some_and(|&it| it != b'\n').then_some(b'\n'));
            bytes.extend(line);
        }
        UndoneFile::Other(bytes)
    }

    fn undo_java(&self, code: &JavaCode, ids: &[ChangeId]) -> Spliced {
        let written = code.version.plain.text.as_str();
        let is_within = |inner: ChangeId, outer: ChangeId| {
            let [own, other] = [inner, outer].map(|id| &self.all[id].scope);
            let takes_it_away =
                matches!(self.all[outer].kind, ChangeKind::Added | ChangeKind::Reordered);
            inner != outer
                && takes_it_away
                && !own.is_empty()
                && other.start <= own.start
                && own.end <= other.end
        };
        let moved_text = |&id: &ChangeId| {
            let inner = ids.iter().filter(|&&inner| {
                self.all[id].kind == ChangeKind::Reordered && is_within(inner, id)
            });
            let inner = inner.flat_map(|&inner| self.replacements(inner, "")).collect();
            format!("\n{}\n", splice(written, self.all[id].scope.clone(), inner).text.as_str())
        };
        let moved: Vec<String> = ids.iter().map(moved_text).collect();
        let replacements = || {
            let outer = ids
                .iter()
                .zip(&moved)
                .filter(|&(&id, _)| !ids.iter().any(|&other| is_within(id, other)));
            outer.flat_map(|(&id, moved)| self.replacements(id, moved)).collect::<Vec<_>>()
        };
        let draft =
            Tokens::new(splice(written, 0..written.len(), replacements()).text.as_str().into());
        let bare = (0..draft.count())
            .filter(|&at| draft.kind(at) == TokenKind::Word && !draft.is(at.wrapping_sub(1), b'.'));
        let used: FxHashSet<&str> = bare.map(|at| draft.text(at)).chain(["*"]).collect();

        let (present, top) = imports_of(self, code, Side::Buggy);
        let origins: std::collections::BTreeSet<FileId> =
            ids.iter().map(|&id| self.all[id].files[Side::Fixed]).collect();
        let origins = origins.into_iter().filter_map(|file| JavaCode::of(self, file, Side::Fixed));
        let mut wanted: Vec<_> =
            origins.flat_map(|it| imports_of(self, &it, Side::Fixed).0).collect();
        let brought: String = replacements().iter().map(|it| it.text).collect();
        wanted.retain(|import| {
            let is_single_class = import.name != "*" && !import.text.contains(" static ");
            let clashes = |other: &super::imports::ImportLine| {
                other.text == import.text || is_single_class && other.name == import.name
            };
            used.contains(&*import.name)
                && (import.name == "*" || brought.contains(&import.name))
                && !present.iter().any(clashes)
        });
        let unused = present.iter().filter(|it| !used.contains(&*it.name));
        let imports = wanted
            .iter()
            .map(|it| (top..top, &*it.text))
            .chain(unused.map(|it| (code.bytes(it.tokens.clone()), "")));
        let mut all = replacements();
        all.extend(imports.map(|(bytes, text)| Replacement {
            bytes,
            text,
            order: 0,
            origin: TextOrigin::Import,
        }));
        splice(written, 0..written.len(), all)
    }

    fn replacements<'a>(
        &'a self,
        id: ChangeId,
        moved: &'a str,
    ) -> impl Iterator<Item = Replacement<'a>> {
        let origin = TextOrigin::Change(id);
        self.all[id].pieces.iter().filter_map(move |piece| match piece {
            Undoing::Text(bytes, text, order) => {
                Some(Replacement { bytes: bytes.clone(), text, order: *order, origin })
            }
            &Undoing::MoveTo(at, order) => {
                Some(Replacement { bytes: at..at, text: moved, order, origin })
            }
            _ => None,
        })
    }
}

fn splice(written: &str, range: Range<usize>, mut replacements: Vec<Replacement>) -> Spliced {
    replacements.sort_by_key(|it| (it.bytes.start, it.bytes.end, it.order));
    let (mut text, mut parts, mut next) = (String::new(), Vec::new(), range.start);
    let end =
        Replacement { bytes: range.end..range.end, text: "", order: 0, origin: TextOrigin::Import };
    for replacement in replacements.into_iter().chain([end]) {
        let Some(kept) = written.get(next..replacement.bytes.start) else { continue };
        for (part, origin) in
            [(kept, TextOrigin::Kept(next)), (replacement.text, replacement.origin)]
        {
            parts.push((text.len(), origin));
            text += part;
        }
        next = replacement.bytes.end;
    }
    Spliced { text: Text::new(text), parts }
}

impl Undone {
    /// The same Java files with nothing undone, to show that compiling them again changes nothing.
    pub fn control(&self, tree: &SourceTree) -> Self {
        let java = self.files.keys().filter(|path| crate::sources::project::is_java(path));
        let kept = java.filter_map(|path| {
            Some((path.clone(), Some(UndoneFile::kept(tree.peek(&tree.root().join(path)).ok()?))))
        });
        Self { files: kept.collect() }
    }

    /// Gives the class of a file its fixed name, wherever Java code mentions it.
    fn rename(&mut self, file: &Path, names: &[String], tree: &SourceTree) {
        let [name, fixed_name] = names else { return };
        for path in tree.java_files() {
            if let (Ok(relative), Ok(text)) = (path.strip_prefix(tree.root()), tree.peek(path))
                && text.as_str().contains(name)
            {
                self.files.entry(relative.into()).or_insert(Some(UndoneFile::kept(text)));
            }
        }
        for file in self.files.values_mut() {
            let Some(UndoneFile::Java(Spliced { text, .. })) = file else { continue };
            let tokens = Tokens::new(text.as_str().into());
            for at in (0..tokens.count()).rev().filter(|&at| tokens.text(at) == name) {
                text.replace(tokens.span(at), fixed_name);
            }
        }
        let contents = self.files.insert(file.into(), None).flatten();
        self.files.insert(file.with_file_name(format!("{fixed_name}.java")), contents);
    }
}

impl UndoneFile {
    pub fn kept(text: Text) -> Self {
        Self::Java(Spliced { text, parts: vec![(0, TextOrigin::Kept(0))] })
    }

    /// Java is written in ASCII, which reads the same in whatever encoding the build expects.
    pub fn to_bytes(&self) -> Vec<u8> {
        let escape = |unit: u16| match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => vec![byte],
            None => format!("\\u{unit:04x}").into_bytes(),
        };
        match self {
            Self::Java(it) if it.text.as_str().is_ascii() => it.text.as_str().into(),
            Self::Java(it) => it.text.as_str().encode_utf16().flat_map(escape).collect(),
            Self::Other(bytes) => bytes.clone(),
        }
    }
}
