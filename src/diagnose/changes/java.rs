//! The changes in a Java file, member by member.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::members::{self, ClassMember, MemberKind, members_of, variables};
use super::statements::{self, Hunk, JavaCode};
use super::{
    Change, ChangeKind, Changes, FileDiff, FileId, Side, Undoing, imports, pairing, summary,
};
use crate::base::place::Place;
use crate::lang::java::TokenKind;
use crate::lang::java::syntax::is_constant_name;

/// The percentage of its tokens that a method keeps if it only moved to another class.
const MOVED_OVERLAP: u32 = 50;

pub fn compare(changes: &Changes, file: FileId) -> FileDiff {
    let mut diff = FileDiff::default();
    let code = match Side::BOTH.map(|side| JavaCode::of(changes, file, side)) {
        [Some(buggy), Some(fixed)] => [buggy, fixed],
        [Some(code), None] => return whole_file(changes, &code, Side::Buggy),
        [None, Some(code)] => return whole_file(changes, &code, Side::Fixed),
        [None, None] => return diff,
    };
    diff.changes.extend(imports::changed(changes, &code));
    let [name, fixed_name] = code.each_ref().map(|it| it.version.stem());
    if name != fixed_name {
        let (pair, summary) = (&changes.files[file], format!("the class was named {fixed_name}"));
        diff.changes.push(Change {
            fixed: Some(pair.top(Side::Fixed)),
            names: vec![name.into(), fixed_name.into()],
            pieces: vec![Undoing::Name],
            ..Change::new(ChangeKind::Renamed, file, pair.top(Side::Buggy), summary)
        });
    }
    let mut classes: Vec<Option<[ClassMember; 2]>> = vec![None];
    while let Some(class) = classes.pop() {
        let mut lone =
            Side::BOTH.map(|side| members_of(&code[side], class.as_ref().map(|it| &it[side])));
        let pairs = members::pair(&mut lone, &code);
        diff.is_coarse |= pairing::are_too_many(lone.each_ref().map(Vec::len));
        let owner = class.as_ref().map(|it| &it[Side::Buggy]);
        diff.arrange(&code, owner, &pairs, &lone);
        for pair in pairs {
            diff.compare_members(&code, &pair);
            classes.extend((pair[0].kind == MemberKind::Class).then_some(Some(pair)));
        }
        for side in Side::BOTH {
            diff.unpaired[side].extend(methods_in(&code[side], lone[side].clone()));
        }
    }
    diff
}

/// A method that left one class for another is added and removed, and its body may differ too.
pub fn compare_moved_methods(changes: &Changes, diffs: &[FileDiff]) -> FileDiff {
    let mut lone = Side::BOTH.map(|side| {
        let methods = diffs.iter().flat_map(|diff| &diff.unpaired[side]);
        methods.filter_map(|(file, it)| Some((JavaCode::of(changes, *file, side)?, it))).collect()
    });
    let mut diff = FileDiff::default();
    let namesakes = pairing::by_key(&mut lone, |(_, it): &(_, &ClassMember)| Some(it.signature()));
    for [(buggy, own), (fixed, other)] in namesakes {
        let has_bodies = [own, other].iter().all(|it| it.body < it.tokens.end);
        if has_bodies && own.bag(&buggy).overlap(&other.bag(&fixed)) >= MOVED_OVERLAP {
            let known = diff.changes.len();
            diff.compare_members(&[buggy, fixed], &[own.clone(), other.clone()]);
            let found = diff.changes.split_off(known);
            diff.changes.extend(found.into_iter().filter(|it| it.kind != ChangeKind::Header));
        }
    }
    diff
}

fn whole_file(changes: &Changes, code: &JavaCode, side: Side) -> FileDiff {
    let (file, classes) = (&changes.files[code.file], members_of(code, None));
    let (kind, fate) = [(ChangeKind::Added, "new"), (ChangeKind::Removed, "gone")][side];
    let summary = format!("the class {} is {fate}", code.version.stem());
    let mut change = Change::new(kind, code.file, file.top(Side::Buggy), summary);
    change.fixed = (side == Side::Fixed).then(|| file.top(side));
    change.member[side] = code.lines(0..code.tokens().count());
    change.lines[side].extend(change.member[side]);
    change.names = classes.iter().map(|it| it.name.clone()).collect();
    change.declares = change.names.clone();
    change.pieces.push(Undoing::File);
    let mut diff = FileDiff { changes: vec![change], ..FileDiff::default() };
    diff.unpaired[side] = methods_in(code, classes);
    diff
}

fn methods_in(code: &JavaCode, mut pending: Vec<ClassMember>) -> Vec<(FileId, ClassMember)> {
    let mut methods = Vec::new();
    while let Some(member) = pending.pop() {
        match member.kind {
            MemberKind::Class => pending.extend(members_of(code, Some(&member))),
            MemberKind::Method => methods.push((code.file, member)),
            _ => {}
        }
    }
    methods
}

impl FileDiff {
    /// Notes the members of a class that came, went, or changed places.
    fn arrange(
        &mut self,
        code: &[JavaCode; 2],
        owner: Option<&ClassMember>,
        pairs: &[[ClassMember; 2]],
        [added, removed]: &[Vec<ClassMember>; 2],
    ) {
        let [buggy, fixed] = code;
        let ordered: Vec<_> = pairs.iter().filter(|it| it[0].is_ordered()).collect();
        let starts: Vec<usize> = ordered.iter().map(|it| it[0].tokens.start).collect();
        let mut sorted = starts.clone();
        sorted.sort_unstable();
        let kept = similar::capture_diff_slices(Algorithm::Myers, &starts, &sorted);
        let kept =
            kept.iter().filter(|it| it.tag() == DiffTag::Equal).flat_map(|it| it.old_range());
        let in_place: Vec<&[ClassMember; 2]> = kept.map(|index| ordered[index]).collect();
        // The offset in the buggy text at which a member of the fixed one belongs.
        let anchor = |member: &ClassMember| {
            let constants = pairs.iter().filter(|it| it[0].kind == MemberKind::Constants);
            let mut before = constants.chain(in_place.iter().copied());
            let before = before.rfind(|it| it[1].tokens.start <= member.tokens.start);
            let end = before.map(|it| it[0].tokens.end).or(owner.map(|it| it.body + 1));
            let end = end.unwrap_or(buggy.tokens().count());
            buggy.bytes(end.saturating_sub(1)..end).end
        };
        for member in added {
            let mut change = about(buggy, Side::Buggy, member, ChangeKind::Added, "is new");
            change.pieces.push(Undoing::Text(change.scope.clone(), String::new(), 0));
            self.changes.push(change);
        }
        let moved =
            ordered.iter().filter(|it| !in_place.iter().any(|kept| std::ptr::eq(*kept, **it)));
        let moved = moved.map(|[own, other]| {
            let mut change =
                about(buggy, Side::Buggy, own, ChangeKind::Reordered, "stood elsewhere");
            change.fixed = Some(place(fixed, other, other.name_token));
            change.pieces = vec![
                Undoing::Text(change.scope.clone(), String::new(), 0),
                Undoing::MoveTo(anchor(other), other.tokens.start),
            ];
            Change { lines: Default::default(), declares: Vec::new(), ..change }
        });
        let gone = removed.iter().map(|member| {
            let (change, at) =
                (about(fixed, Side::Fixed, member, ChangeKind::Removed, "is gone"), anchor(member));
            let top = || buggy.version.place(&buggy.version.key(), 1);
            Change {
                place: owner.map_or_else(top, |it| place(buggy, it, it.name_token)),
                fixed: Some(change.place.clone()),
                scope: at..at,
                pieces: vec![Undoing::Text(
                    at..at,
                    format!("\n{}\n", fixed.text(member.tokens.clone())),
                    member.tokens.start,
                )],
                ..change
            }
        });
        self.changes.extend(moved.chain(gone));
    }

    fn compare_members(&mut self, code: &[JavaCode; 2], pair: &[ClassMember; 2]) {
        let kind = pair[0].kind;
        let parts = match kind {
            MemberKind::Class => {
                vec![(ChangeKind::Header, pair.each_ref().map(|it| it.tokens.start..it.body + 1))]
            }
            MemberKind::Field | MemberKind::Constants => {
                vec![(ChangeKind::Field, pair.each_ref().map(|it| it.tokens.clone()))]
            }
            _ if pair.iter().all(|it| it.body + 1 < it.tokens.end) => vec![
                (ChangeKind::Header, pair.each_ref().map(|it| it.tokens.start..it.body + 1)),
                (ChangeKind::Statement, pair.each_ref().map(|it| it.body + 1..it.tokens.end - 1)),
            ],
            _ => vec![(ChangeKind::Header, pair.each_ref().map(|it| it.tokens.clone()))],
        };
        let words = |side: Side| pair[side].tokens.clone().map(move |at| code[side].word(at));
        let code = &match kind == MemberKind::Method && !words(Side::Buggy).eq(words(Side::Fixed)) {
            true => [code[0].clone(), code[1].with_locals_of(&code[0], pair.each_ref())],
            false => code.clone(),
        };
        for (change_kind, ranges) in parts {
            let found = statements::diff(code, ranges, kind);
            self.is_coarse |= found.is_coarse;
            let mut twins: Vec<_> = found
                .twins
                .iter()
                .map(|at| Side::BOTH.map(|side| (code[side].file, code[side].line(at[side]))))
                .collect();
            twins.dedup();
            self.twins.extend(twins);
            let cosmetic =
                found.cosmetic.into_iter().map(|hunk| (ChangeKind::Cosmetic, vec![hunk]));
            let groups = found.groups.into_iter().map(|group| (change_kind, group)).chain(cosmetic);
            self.changes.extend(groups.map(|(kind, group)| edit(code, pair, kind, &group)));
        }
        let last_line = |side: Side| code[side].line(pair[side].tokens.end.saturating_sub(1));
        self.twins.push(Side::BOTH.map(|side| (code[side].file, last_line(side))));
    }
}

fn about(
    code: &JavaCode,
    side: Side,
    member: &ClassMember,
    kind: ChangeKind,
    fate: &str,
) -> Change {
    let summary = match member.kind {
        MemberKind::Initialiser => format!("an initialiser {fate}"),
        MemberKind::Method => format!("`{}()` {fate}", member.name),
        _ => format!("`{}` {fate}", member.name),
    };
    let mut change = Change::new(kind, code.file, place(code, member, member.name_token), summary);
    change.member[side] = code.lines(member.tokens.clone());
    change.lines[side].extend(change.member[side]);
    let names = vec![member.name.clone()];
    Change { declares: names.clone(), names, scope: code.bytes(member.tokens.clone()), ..change }
}

fn place(code: &JavaCode, member: &ClassMember, token: usize) -> Place {
    code.version.place(&member.class, code.line(token))
}

fn edit(code: &[JavaCode; 2], pair: &[ClassMember; 2], kind: ChangeKind, group: &[Hunk]) -> Change {
    let has_words = |side: Side, range: &Range<usize>| {
        range.clone().any(|at| !matches!(code[side].tokens().text(at), "{" | "}" | ";" | ","))
    };
    let telling =
        group.iter().find(|hunk| Side::BOTH.iter().any(|&side| has_words(side, &hunk[side])));
    let telling = telling.unwrap_or(&group[0]);
    let [place, fixed] = Side::BOTH.map(|side| {
        place(&code[side], &pair[side], landmark(&code[side], &pair[side], telling[side].clone()))
    });
    let shown =
        Side::BOTH.map(|side| code[side].on_one_line(in_context(code, telling)[side].clone()));
    let mut names: Vec<String> = pair.iter().map(|it| it.name.clone()).collect();
    let mut declares = Vec::new();
    for (side, hunk) in
        Side::BOTH.into_iter().flat_map(|side| group.iter().map(move |it| (side, it)))
    {
        let tokens = code[side].tokens();
        // A hunk may hold only the type of a variable, or only its value.
        let is_open = statement_start(&code[side], hunk[side].end) < hunk[side].end;
        let statement = statement_start(&code[side], hunk[side].start)
            ..hunk[side].end + if is_open { 2 } else { 0 };
        declares.extend(variables(tokens, statement).map(|at| code[side].word(at).to_owned()));
        if pair[side].kind == MemberKind::Constants {
            let words = hunk[side].clone().filter(|&at| tokens.kind(at) == TokenKind::Word);
            names.extend(words.map(|at| tokens.text(at).to_owned()));
        }
    }
    names.dedup();
    let is_in_head = telling[0].start < pair[0].body;
    declares.extend(names.iter().filter(|_| is_in_head).cloned());
    let piece = |[buggy, fixed]: &Hunk| {
        let bytes = match buggy.is_empty() && buggy.start > pair[0].tokens.start {
            true => {
                code[0].bytes(buggy.start - 1..buggy.start).end
                    ..code[0].bytes(buggy.start - 1..buggy.start).end
            }
            false => code[0].bytes(buggy.clone()),
        };
        Undoing::Text(bytes, format!(" {} ", code[1].text(fixed.clone())), fixed.start)
    };
    let lines = |side: Side| {
        let own = |hunk: &Hunk| {
            let is_inside = statement_start(&code[side], hunk[side].start) < hunk[side].start;
            let around = hunk[side].start.saturating_sub(1)..hunk[side].start;
            let range =
                if hunk[side].is_empty() && is_inside { around } else { hunk[side].clone() };
            code[side].lines(range.clone()).filter(|_| is_inside || has_words(side, &range))
        };
        group.iter().filter_map(own).collect()
    };
    let mut before = code[0]
        .tokens()
        .outermost(pair[0].tokens.start..telling[0].start)
        .map(|at| code[0].word(at));
    let is_fixed = is_constant_name(&pair[0].name)
        || code[0].tokens().outermost(pair[0].tokens.clone()).any(|at| code[0].word(at) == "final");
    let is_constant =
        pair[0].kind == MemberKind::Field && is_fixed && before.any(|word| word == "=");
    let is_annotation = pair[0].kind == MemberKind::Field
        && Side::BOTH.iter().all(|&side| telling[side].end < pair[side].name_token);
    let kind = match kind {
        ChangeKind::Field if is_constant => ChangeKind::Constant,
        ChangeKind::Field if is_annotation => ChangeKind::Header,
        _ => kind,
    };
    let extent = |it: &ClassMember| {
        if it.kind == MemberKind::Class { it.tokens.start..it.body } else { it.tokens.clone() }
    };
    Change {
        files: code.each_ref().map(|it| it.file),
        fixed: Some(fixed),
        lines: Side::BOTH.map(lines),
        member: Side::BOTH.map(|side| code[side].lines(pair[side].tokens.clone())),
        names,
        declares,
        scope: code[0].bytes(extent(&pair[0])),
        pieces: group.iter().map(piece).collect(),
        ..Change::new(kind, code[0].file, place, summary([&shown[0], &shown[1]]))
    }
}

/// A hunk within a statement, with enough of the words around it to be found by eye.
fn in_context(code: &[JavaCode; 2], hunk: &Hunk) -> Hunk {
    const WORDS: usize = 4;
    let is_inside =
        |side: Side, at: usize| !matches!(code[side].tokens().text(at), ";" | "{" | "}" | ":" | "");
    let is_shared = |at: [usize; 2]| {
        is_inside(Side::Buggy, at[0])
            && [hunk[0].start, hunk[0].end]
                .iter()
                .any(|&it| code[0].line(it) == code[0].line(at[0]))
            && code[0].word(at[0]) == code[1].word(at[1])
    };
    let ends_statement = Side::BOTH
        .iter()
        .any(|&side| !hunk[side].is_empty() && !is_inside(side, hunk[side].end - 1));
    let before = (1..=WORDS)
        .take_while(|&by| is_shared(hunk.each_ref().map(|it| it.start.wrapping_sub(by))))
        .count();
    let after = (0..WORDS)
        .take_while(|&by| !ends_statement && is_shared(hunk.each_ref().map(|it| it.end + by)))
        .count();
    hunk.each_ref().map(|it| it.start - before..it.end + after)
}

fn statement_start(code: &JavaCode, at: usize) -> usize {
    (0..at).rfind(|&it| matches!(code.tokens().text(it), ";" | "{" | "}")).map_or(0, |it| it + 1)
}

/// The token to point at for some code, or for a gap where code has gone. It is never a brace.
fn landmark(code: &JavaCode, member: &ClassMember, range: Range<usize>) -> usize {
    let tokens = code.tokens();
    let is_code = |&at: &usize| {
        !matches!(tokens.text(at), "{" | "}" | ";" | ")" | "," | "try" | "else" | "finally" | "do")
    };
    let is_in_statement = statement_start(code, range.end) < range.end;
    let stays = |&at: &usize| !tokens.is(at, b'}') && (at == range.end || !is_in_statement);
    let mut later = (range.end..member.tokens.end).take_while(stays);
    let earlier = || (member.tokens.start..range.start).rfind(is_code);
    range
        .clone()
        .find(is_code)
        .or(later.find(is_code))
        .or_else(earlier)
        .unwrap_or(member.name_token)
}
