//! The changes in a file that is not Java, line by line.

use std::path::Path;

use similar::{Algorithm, DiffTag};

use super::{Change, ChangeKind, FileDiff, FileId, FilePair, FileVersion, Side, Undoing, summary};
use crate::lang::java::layout::Lines;

const BUILD_FILE_ENDS: [&str; 7] = [
    "pom.xml",
    ".gradle",
    ".gradle.kts",
    "gradle.properties",
    ".versions.toml",
    "maven.config",
    "jvm.config",
];
/// Sources that only the build can compile.
const OTHER_LANGUAGES: [&str; 3] = [".kt", ".groovy", ".scala"];

pub fn compare(file: &FilePair, id: FileId) -> FileDiff {
    let name = file.relative.to_string_lossy();
    let needs_build = BUILD_FILE_ENDS.iter().chain(&OTHER_LANGUAGES).any(|end| name.ends_with(end));
    let kind = if needs_build { ChangeKind::Build } else { ChangeKind::Resource };
    let whole = |summary: String| {
        let fixed = file.versions[Side::Fixed].as_ref().map(|_| file.top(Side::Fixed));
        let change = Change::new(kind, id, file.top(Side::Buggy), summary);
        vec![Change { pieces: vec![Undoing::File], fixed, ..change }]
    };
    let is_binary = |it: &FileVersion| it.bytes.contains(&0);
    let changes = match &file.versions {
        [_, None] => whole("the file is new".into()),
        [None, _] => whole("the file is gone".into()),
        [Some(buggy), Some(fixed)] if buggy.relative != fixed.relative => {
            whole(format!("the file was {}", fixed.relative.display()))
        }
        [Some(buggy), Some(fixed)] if is_binary(buggy) || is_binary(fixed) => {
            whole("the file differs".into())
        }
        [Some(buggy), Some(fixed)] => by_line([buggy, fixed], kind, id),
    };
    FileDiff { changes, ..FileDiff::default() }
}

/// Each with its line end.
pub fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn by_line(versions: [&FileVersion; 2], kind: ChangeKind, id: FileId) -> Vec<Change> {
    let lines = versions.map(|it| lines_of(&it.bytes));
    let [buggy, fixed] = lines.each_ref().map(|all| {
        all.iter().map(|line| meaning(line, &versions[0].relative, kind)).collect::<Vec<_>>()
    });
    let deadline = Some(std::time::Instant::now() + super::statements::DIFF_TIME);
    let hunks = similar::capture_diff_slices_deadline(Algorithm::Myers, &buggy, &fixed, deadline);
    let hunks = hunks.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    let split = hunks.flat_map(|(_, old, new)| match old.len() == new.len() {
        true => old.zip(new).map(|(a, b)| [a..a + 1, b..b + 1]).collect(),
        false => vec![[old, new]],
    });
    let change = |ranges: [std::ops::Range<usize>; 2]| {
        let meanings = [&buggy, &fixed];
        let firsts =
            Side::BOTH.map(|side| ranges[side].clone().find(|&it| !meanings[side][it].is_empty()));
        firsts.iter().flatten().next()?;
        let [place, fixed] = Side::BOTH.map(|side| {
            let (all, start) = (meanings[side], ranges[side].start);
            let near = (start..all.len()).chain((0..start).rev()).find(|&it| !all[it].is_empty());
            versions[side].place("", near.unwrap_or(0) as u32 + 1)
        });
        let shown = Side::BOTH
            .map(|side| firsts[side].map_or("", |line| versions[side].plain.line(line as u32 + 1)));
        let key = |line: &str| line.split(['=', ':']).next().unwrap_or_default().trim().to_owned();
        Some(Change {
            fixed: Some(fixed),
            lines: firsts.map(|it| Vec::from_iter(it.map(|it| it as u32 + 1).map(Lines::single))),
            names: shown.map(key).into(),
            scope: 0..1,
            pieces: vec![Undoing::Lines(ranges)],
            ..Change::new(kind, id, place, summary(shown))
        })
    };
    split.filter_map(change).collect()
}

/// What counts in a line. In a template or a data file even the blanks may.
fn meaning<'a>(line: &'a [u8], path: &Path, kind: ChangeKind) -> &'a [u8] {
    let code = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start();
    let bare = code.strip_suffix(b"\n").unwrap_or(code);
    let bare = bare.strip_suffix(b"\r").unwrap_or(bare);
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    match (extension, bare) {
        ("properties" | "yml" | "yaml" | "toml", [b'#', ..]) | ("sql", [b'-', b'-', ..]) => b"",
        ("xml", [b'<', b'!', b'-', b'-', .., b'-', b'-', b'>']) | (_, []) => b"",
        ("properties" | "xml" | "json" | "sql", _) => bare,
        (_, [b'/', b'/', ..]) if kind == ChangeKind::Build => b"",
        _ if kind == ChangeKind::Build => bare,
        _ => &line[..line.len() - (code.len() - bare.len())],
    }
}
