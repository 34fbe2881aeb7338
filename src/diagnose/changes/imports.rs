//! Imports follow the code that uses them. One is a change only if a name now means something else.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::statements::JavaCode;
use super::{Change, ChangeKind, Changes, Side, Undoing, summary};
use crate::lang::java::{DeclarationKind, TokenKind, declarations};

pub struct ImportLine {
    /// With the class's buggy name, if it was moved or renamed.
    pub text: String,
    /// The name that it brings in, or `*`.
    pub name: String,
    pub tokens: Range<usize>,
}

/// The imports of a file, and the offset at which another could go.
pub fn imports_of(changes: &Changes, code: &JavaCode, side: Side) -> (Vec<ImportLine>, usize) {
    let (tokens, mut imports, mut top) = (code.tokens(), Vec::new(), 0);
    for declared in declarations(tokens, 0..tokens.count()) {
        let DeclarationKind::Header { keyword } = declared.kind else { continue };
        if tokens.text(keyword) == "package" {
            top = code.bytes(declared.tokens).end;
            continue;
        }
        let modifier =
            Some(tokens.text(keyword + 1)).filter(|it| matches!(*it, "static" | "module"));
        let mut name = tokens.joined(keyword + 1 + modifier.iter().len()..declared.tokens.end - 1);
        let ends = name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]);
        let mut moved =
            ends.filter_map(|end| Some((end, changes.renames.qualified.get(&name[..end])?)));
        if let Some((end, class)) = moved.next().filter(|_| side == Side::Fixed) {
            name.replace_range(..end, class);
        }
        let simple = if modifier == Some("module") {
            "*"
        } else {
            name.rsplit('.').next().unwrap_or_default()
        };
        let text =
            format!("import {}{name};", modifier.map_or(String::new(), |it| format!("{it} ")));
        imports.push(ImportLine { text, name: simple.into(), tokens: declared.tokens });
    }
    (imports, top)
}

pub fn changed(changes: &Changes, code: &[JavaCode; 2]) -> Vec<Change> {
    let [(buggy, top), (fixed, _)] = Side::BOTH.map(|side| imports_of(changes, &code[side], side));
    let has_wildcard = buggy.iter().chain(&fixed).any(|it| it.name == "*");
    let mut lone = [(&buggy, &fixed), (&fixed, &buggy)].map(|(own, other)| {
        own.iter().filter(|it| other.iter().all(|other| other.text != it.text)).collect::<Vec<_>>()
    });
    if lone.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let used = code.each_ref().map(|code| {
        let all = code.source.classes().iter().flat_map(|class| class.tokens.clone());
        let bare = all.filter(|&at| {
            code.tokens().kind(at) == TokenKind::Word && !code.tokens().is(at.wrapping_sub(1), b'.')
        });
        bare.map(|at| code.word(at)).collect::<FxHashSet<_>>()
    });
    let has_moved = |name: &str| {
        changes.renames.qualified.values().any(|it| it.rsplit('.').next() == Some(name))
    };
    for all in &mut lone {
        all.retain(|it| used.iter().all(|names| names.contains(&*it.name)) && !has_moved(&it.name));
    }
    let replaced = super::pairing::by_key(&mut lone, |it| Some(it.name.clone()));
    let [added, removed] = lone;
    let all = replaced.into_iter().map(|pair| pair.map(Some));
    let all = all
        .chain(added.into_iter().map(|it| [Some(it), None]))
        .chain(removed.into_iter().map(|it| [None, Some(it)]));
    let change = |pair: [Option<&ImportLine>; 2]| {
        let is_sure = !has_wildcard || pair.iter().all(Option::is_some);
        let kind = if is_sure { ChangeKind::Header } else { ChangeKind::Cosmetic };
        let [place, fixed] = Side::BOTH.map(|side| match pair[side] {
            Some(import) => code[side]
                .version
                .place(&code[side].version.key(), code[side].line(import.tokens.start)),
            None => changes.files[code[side].file].top(side),
        });
        let texts = pair.map(|it| it.map_or("", |it| &it.text));
        let bytes = pair[0].map_or(top..top, |it| code[0].bytes(it.tokens.clone()));
        let names: Vec<String> = pair.iter().flatten().take(1).map(|it| it.name.clone()).collect();
        Change {
            fixed: Some(fixed),
            declares: names.clone(),
            names,
            pieces: vec![Undoing::Text(bytes, texts[1].into(), 0)],
            ..Change::new(kind, code[0].file, place, summary(texts))
        }
    };
    all.map(change).collect()
}
