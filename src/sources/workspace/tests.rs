//! A buffer after any edits must be what a fresh reading of its text is.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{BufferEdit, Workspace};
use crate::base::progress::Unwatched;
use crate::base::text::{Position, Text};
use crate::lang::java::{Document, Source};
use crate::ops::literals::{Selection, describe, list};
use crate::sources::literals::FileFacts;

const START: &str = r#"package demo;
/** Takes "😀" or 'x'. */
class Gate {
  static final int LIMIT = 6 * 7; // é
  String block = """
    a
    """;
  boolean open(String word, char c, double d) {
    return word.matches("[a-c]+\\d") || c >= 'k' && c < 'q' + 9 && d < -2.5 || word.length() > LIMIT;
  }
}
enum Side { LEFT(0x10L); Side(long n) {} }
"#;

const PIECES: &[&str] = &[
    "",
    "",
    "😀",
    "é",
    "\r\n",
    "\r",
    "\n",
    "\"",
    "\"\"\"",
    "'",
    "/*",
    "*/",
    "//",
    "\\",
    "\\u0022",
    "\\ud83d",
    "{",
    "}",
    "(",
    ")",
    "-",
    "41",
    "1.5f",
    ";",
    " ",
    "class B { int n = 3; }",
    "\"ok\"",
];

fn change() -> impl Strategy<Value = BufferEdit> {
    let parts = (0..14u32, 0..60u32, select(&[0, 0, 0, 1u32][..]), -2..6, select(PIECES));
    parts.prop_map(|(line, column, lines, columns, text)| {
        let end = Position { line: line + lines, column: column.saturating_add_signed(columns) };
        BufferEdit { range: Some(Position { line, column }..end), text: text.into() }
    })
}

/// Applies a change as an editor does, with none of the code under test.
fn apply(text: &mut String, change: &BufferEdit) {
    let offset = |wanted: Position| {
        let mut at = Position { line: 0, column: 0 };
        for (index, character) in text.char_indices() {
            let is_break = matches!(character, '\r' | '\n');
            at.column += character.len_utf16() as u32;
            if character == '\n' && text[..index].ends_with('\r') {
                at.column = 0;
            } else if at.line == wanted.line && (is_break || at.column > wanted.column) {
                return index;
            } else if is_break {
                at = Position { line: at.line + 1, column: 0 };
            }
        }
        text.len()
    };
    let range = change.range.as_ref().unwrap();
    let (from, to) = (offset(range.start), offset(range.end));
    text.replace_range(from.min(to)..from.max(to), &change.text);
}

/// The tree with the place of each node.
fn shape(document: &Document) -> Vec<(u16, std::ops::Range<usize>)> {
    let (mut shape, mut pending) = (Vec::new(), vec![document.root()]);
    while let Some(node) = pending.pop() {
        shape.push((node.kind_id(), node.byte_range()));
        pending.extend(node.children(&mut node.walk()));
    }
    shape
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn live_facts_equal_fresh_ones(
        messages in prop::collection::vec(prop::collection::vec(change(), 1..4), 1..6),
    ) {
        let path = Path::new("/nowhere/Gate.java");
        let workspace = Workspace::new(None);
        let mut text = START.to_owned();
        workspace.open(path, text.clone()).unwrap();
        workspace.open_file(path).unwrap().document();
        for changes in messages {
            workspace.edit(path, &changes).unwrap();
            changes.iter().for_each(|change| apply(&mut text, change));

            let live = workspace.open_file(path).unwrap();
            prop_assert_eq!(live.text().as_str(), &text);
            let fresh = FileFacts::new(&Source::new(Text::new(text.clone()), path), path);
            prop_assert_eq!(&*live.facts(), &fresh);
            // tree-sitter promises equal trees only where there is no error to recover from.
            let fresh = Document::parse(Text::new(text.clone()), path);
            if !fresh.root().has_error() {
                prop_assert_eq!(shape(live.document().unwrap()), shape(&fresh));
            }
        }
    }

    #[test]
    fn what_a_hover_shows_is_in_the_export(changes in prop::collection::vec(change(), 0..3)) {
        let path = Path::new("/nowhere/Gate.java");
        let workspace = Workspace::new(None);
        workspace.open(path, START.into()).unwrap();
        workspace.edit(path, &changes).unwrap();
        let file = workspace.open_file(path).unwrap();
        let records = list(&workspace, &Selection::default(), &Unwatched).unwrap().records;
        for index in 0..file.source().tokens().count() {
            let offset = file.source().range(index..index + 1).start;
            let Some(described) = describe(&workspace, &file, offset, None).unwrap() else { continue };
            let record = records.iter().find(|record| record.class == described.class);
            for derived in described.derived {
                let is_exported = record.unwrap().entries.iter().any(|it| it.value == derived.value);
                prop_assert!(is_exported, "{derived:?} in {}", file.text().as_str());
            }
        }
    }
}

#[test]
fn a_buffer_wins_over_the_disk_until_it_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("A.java");
    let workspace = Workspace::new(None);
    workspace.set_roots(vec![folder.path().to_owned()]);
    let written = || {
        workspace.scan(&Unwatched).unwrap();
        let files = workspace.files(None);
        files.first().map(|file| file.classes[0].written[0].0.to_string())
    };

    std::fs::write(&path, "class A { int n = 41; }").unwrap();
    assert_eq!(written().unwrap(), "41");
    workspace.open(&path, "class A { int n = 7; }".into()).unwrap();
    std::fs::write(&path, "class A { int n = 42; }").unwrap();
    assert_eq!(written().unwrap(), "7");
    workspace.close(&path);
    assert_eq!(written().unwrap(), "42");
    std::fs::remove_file(&path).unwrap();
    assert_eq!(written(), None);
}

#[test]
fn a_file_that_vanishes_during_a_scan_is_a_warning() {
    struct Remover(std::path::PathBuf);
    impl crate::base::progress::Progress for Remover {
        fn stage(&self, _: &str, total: Option<u64>) {
            if total.is_some() {
                std::fs::remove_file(&self.0).unwrap();
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    for name in ["Gone", "Kept"] {
        std::fs::write(folder.path().join(format!("{name}.java")), format!("class {name} {{}}"))
            .unwrap();
    }
    let workspace = Workspace::new(None);
    workspace.set_roots(vec![folder.path().to_owned()]);
    let warnings = workspace.scan(&Remover(folder.path().join("Gone.java"))).unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("Gone.java"), "{warnings:?}");
    assert_eq!(workspace.files(None)[0].classes[0].name, "Kept");
}

#[test]
fn a_vast_table_has_facts_but_no_tree() {
    let path = Path::new("/nowhere/A.java");
    let workspace = Workspace::new(None);
    workspace.open(path, format!("class A {{ int[] a = {{{}}}; }}", "7,".repeat(150_000))).unwrap();
    let file = workspace.open_file(path).unwrap();
    assert!(file.document().is_none());
    assert_eq!(file.facts().classes[0].written.len(), 1);
}
