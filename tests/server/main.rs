//! Drives the built language server over stdio, as an editor does.

mod client;
mod curation;
mod editing;
mod faults;
mod generating;
mod literals;
mod protocol;
mod recording;
#[path = "../support/mod.rs"]
mod support;
mod sync;
mod traces;

use std::path::PathBuf;

use tempfile::TempDir;

const GATE: &str = r#"package demo;

public class Gate {
    boolean opens(int code, String word) {
        return code == 42 && word.equals("sesame");
    }
}
"#;

/// A project with one class. Gives its folder and that class's file.
fn gate_project() -> (TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let gate = support::write(root.path(), "src/main/java/demo/Gate.java", GATE);
    (root, gate)
}

/// The code action or lens whose title starts with these words.
#[track_caller]
fn titled<'a>(offers: &'a [serde_json::Value], words: &str) -> &'a serde_json::Value {
    let fits = |offer: &&serde_json::Value| {
        offer["command"]["title"].as_str().is_some_and(|title| title.starts_with(words))
    };
    offers.iter().find(fits).unwrap_or_else(|| panic!("no `{words}` in {offers:#?}"))
}

#[track_caller]
fn assert_has(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no `{words}` in: {text}");
}

/// Asserts that Markdown shows `words` only inside fenced code, and has no control character.
#[track_caller]
fn assert_stays_text(markdown: &str, words: &str) {
    assert_has(markdown, words);
    assert!(!markdown.contains(|c: char| c.is_control() && c != '\n'), "{markdown:?}");
    let mut open_fence = None;
    for line in markdown.lines() {
        let fence = line.trim_start().chars().take_while(|&c| c == '`').count();
        match open_fence {
            None if fence >= 3 => open_fence = Some(fence),
            None => assert!(!line.contains(words) && !line.contains('<'), "{markdown}"),
            Some(length) if fence >= length => open_fence = None,
            Some(_) => {}
        }
    }
    assert_eq!(open_fence, None, "{markdown}");
}
