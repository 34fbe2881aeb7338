//! Compares the code of two members, statement by statement.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};

use super::members::{ClassMember, MemberKind, variables};
use super::pairing::{self, Bag};
use super::{Changes, FileId, FileVersion, Side};
use crate::lang::java::layout::Lines;
use crate::lang::java::{Source, TokenKind, Tokens};

/// After this a diff settles for larger hunks.
pub const DIFF_TIME: Duration = Duration::from_secs(5);
/// Percentages of shared tokens: for two statements to be one, and to be compared line by line.
const EDITED_OVERLAP: u32 = 30;
const CLOSE_OVERLAP: u32 = 70;

/// One version of a Java file. The fixed one reads with the names of the buggy one.
#[derive(Clone)]
pub struct JavaCode<'a> {
    pub file: FileId,
    pub version: &'a FileVersion,
    pub source: &'a Source,
    classes: Option<&'a FxHashMap<String, String>>,
    locals: FxHashMap<&'a str, &'a str>,
}

/// Tokens of each version that stand in each other's place. One side may be empty.
pub type Hunk = [Range<usize>; 2];

#[derive(Default)]
pub struct CodeDiff {
    /// The hunks of a group open and close each other's brackets.
    pub groups: Vec<Vec<Hunk>>,
    /// Those that differ only in `final`.
    pub cosmetic: Vec<Hunk>,
    /// Tokens that are the same in both versions, or begin the same statement.
    pub twins: Vec<[usize; 2]>,
    pub is_coarse: bool,
}

impl<'a> JavaCode<'a> {
    pub fn of(changes: &'a Changes, file: FileId, side: Side) -> Option<Self> {
        let version = changes.files[file].versions[side].as_ref()?;
        let classes =
            Some(&changes.renames.simple).filter(|it| side == Side::Fixed && !it.is_empty());
        Some(Self {
            file,
            version,
            source: version.source.as_ref()?,
            classes,
            locals: FxHashMap::default(),
        })
    }

    pub fn tokens(&self) -> &'a Tokens {
        self.source.tokens()
    }

    pub fn package(&self) -> &'a str {
        self.source.package()
    }

    pub fn word(&self, at: usize) -> &'a str {
        let text = self.tokens().text(at);
        let local = self.locals.get(text).copied().filter(|_| self.is_bare(at));
        local.or_else(|| Some(self.classes?.get(text)?.as_str())).unwrap_or(text)
    }

    /// Whether a name could be that of a local.
    fn is_bare(&self, at: usize) -> bool {
        let tokens = self.tokens();
        !matches!(tokens.text(at.wrapping_sub(1)), "." | "::") && !tokens.is(at + 1, b'(')
    }

    /// As they are written, but for the names.
    pub fn text(&self, range: Range<usize>) -> String {
        let written = self.version.plain.text.as_str();
        let (mut text, mut copied) = (String::new(), self.bytes(range.clone()));
        for at in range.filter(|&at| self.word(at) != self.tokens().text(at)) {
            let token = self.bytes(at..at + 1);
            text.extend([&written[copied.start..token.start], self.word(at)]);
            copied.start = token.end;
        }
        text + &written[copied]
    }

    /// The first few of them, with one blank wherever there was space or a comment.
    pub fn on_one_line(&self, range: Range<usize>) -> String {
        const ENOUGH: usize = 100;
        let (tokens, start) = (self.tokens(), range.start);
        let gap = |at: usize| {
            if at > start && tokens.span(at - 1).end < tokens.span(at).start { " " } else { "" }
        };
        range.take(ENOUGH).flat_map(|at| [gap(at), self.word(at)]).collect()
    }

    pub fn bytes(&self, range: Range<usize>) -> Range<usize> {
        self.source.range(range)
    }

    pub fn line(&self, at: usize) -> u32 {
        self.source.line_of_token(at)
    }

    pub fn lines(&self, range: Range<usize>) -> Option<Lines> {
        let last = range.end.checked_sub(1).filter(|_| !range.is_empty())?;
        Some(Lines { first: self.line(range.start), last: self.line(last) })
    }

    /// Gives the locals that only this version has the names of those that only the other has. A
    /// wrong pair does no harm, as the new name is not in use here.
    pub fn with_locals_of(&self, other: &Self, [theirs, own]: [&ClassMember; 2]) -> Self {
        let lone = |code: &Self, member: &ClassMember, against: (&Self, &ClassMember)| {
            let tokens = code.tokens();
            let used = against.1.tokens.clone().filter(|&at| against.0.is_bare(at));
            let mut known: FxHashSet<&str> = used.map(|at| against.0.tokens().text(at)).collect();
            // Frameworks read the names of parameters.
            let is_annotated = (member.tokens.start..member.body)
                .any(|at| tokens.is(at, b'@') && tokens.text(at + 1) != "Override");
            let start = if is_annotated { member.body } else { member.name_token };
            let declared = variables(tokens, start..member.tokens.end);
            let declared = declared.map(|at| (code.word(at - 1), tokens.text(at)));
            declared.filter(|(_, name)| known.insert(name)).collect::<Vec<(&'a str, &'a str)>>()
        };
        let mut names = [lone(self, own, (other, theirs)), lone(other, theirs, (self, own))];
        let pairs = pairing::by_key(&mut names, |&(type_name, _)| Some(type_name));
        Self {
            locals: pairs.iter().map(|[own, theirs]| (own.1, theirs.1)).collect(),
            ..self.clone()
        }
    }

    /// Opening brackets less closing ones.
    fn depth(&self, range: Range<usize>) -> i32 {
        let step = |at| match self.tokens().kind(at) {
            TokenKind::Symbol(b'(' | b'{') => 1,
            TokenKind::Symbol(b')' | b'}') => -1,
            _ => 0,
        };
        range.map(step).sum()
    }
}

/// Compares these tokens of two members.
pub fn diff(code: &[JavaCode; 2], ranges: Hunk, kind: MemberKind) -> CodeDiff {
    let mut found = CodeDiff::default();
    let words = |side: Side, range: Range<usize>| range.map(move |at| code[side].word(at));
    let is_same = |[buggy, fixed]: Hunk| words(Side::Buggy, buggy).eq(words(Side::Fixed, fixed));
    let twins = |[buggy, fixed]: Hunk| buggy.zip(fixed).map(<[usize; 2]>::from);
    if is_same(ranges.clone()) {
        return CodeDiff { twins: twins(ranges).collect(), ..found };
    }
    let units = Side::BOTH.map(|side| units(code[side].tokens(), ranges[side].clone(), kind));
    let counts =
        |word: &&str| *word != "final" || matches!(kind, MemberKind::Field | MemberKind::Class);
    let keys = Side::BOTH.map(|side| {
        let (tokens, mut heads) = (code[side].tokens(), FxHashMap::default());
        // A closing brace goes by the head of its block. Otherwise any would match any other.
        let key = |unit: &Range<usize>| {
            let head = heads.remove(&unit.start);
            if tokens.is(unit.end - 1, b'{') {
                heads.insert(tokens.closer(unit.end - 1), unit.clone());
            }
            words(side, unit.clone())
                .chain(words(side, head.unwrap_or_default()))
                .filter(counts)
                .collect()
        };
        units[side].iter().map(key).collect::<Vec<Vec<&str>>>()
    });
    let span = |side: Side, indexes: Range<usize>| {
        let start = |index: usize| units[side].get(index).map_or(ranges[side].end, |it| it.start);
        start(indexes.start)..start(indexes.end)
    };
    let hunk = |buggy, fixed| [span(Side::Buggy, buggy), span(Side::Fixed, fixed)];
    let mut hunks = Vec::new();
    for (tag, old, new) in operations(Algorithm::Patience, &keys) {
        if tag == DiffTag::Equal {
            for pair in old.zip(new).map(|(a, b)| hunk(a..a + 1, b..b + 1)) {
                found.twins.extend(twins(pair.clone()));
                found.cosmetic.extend((!is_same(pair.clone())).then_some(pair));
            }
            continue;
        }
        let bags = [&keys[0][old.clone()], &keys[1][new.clone()]]
            .map(|keys| keys.iter().map(|key| Bag::of(key.iter().copied())).collect::<Vec<_>>());
        let likeness = |a: usize, b: usize| {
            let starts_alike = keys[0][old.start + a].first() == keys[1][new.start + b].first();
            let score = bags[0][a].overlap(&bags[1][b]) + if starts_alike { 20 } else { 0 };
            let [buggy, fixed] =
                hunk(old.start + a..old.start + a + 1, new.start + b..new.start + b + 1);
            let fits = code[0].depth(buggy) == code[1].depth(fixed);
            match keys[0][old.start + a].first() {
                Some(&"}") if starts_alike => 1 + score,
                _ if fits && score >= EDITED_OVERLAP => score * score,
                _ => 0,
            }
        };
        found.is_coarse |= pairing::are_too_many([old.len(), new.len()]);
        let mut from = [old.start, new.start];
        for [a, b] in pairing::in_order([old.len(), new.len()], likeness) {
            let is_close = bags[0][a].overlap(&bags[1][b]) >= CLOSE_OVERLAP;
            let [a, b] = [old.start + a, new.start + b];
            hunks.extend(whole_statements(code, hunk(from[0]..a, from[1]..b)));
            hunks.extend(edited(code, hunk(a..a + 1, b..b + 1), is_close, &mut found.twins));
            from = [a + 1, b + 1];
        }
        let rest = hunk(from[0]..old.end, from[1]..new.end);
        found.twins.extend(twins(rest.clone()).take(1));
        hunks.extend(whole_statements(code, rest));
    }
    hunks.retain(|hunk| !is_same(hunk.clone()));
    CodeDiff { groups: balanced(code, hunks), ..found }
}

fn operations<T: Ord + std::hash::Hash>(
    algorithm: Algorithm,
    [old, new]: &[Vec<T>; 2],
) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let (mut old_end, mut new_end) = (0, 0);
    let all = similar::capture_diff_slices_deadline(algorithm, old, new, deadline);
    // The position of an insertion's empty side is not to be relied on.
    let placed = all.iter().map(|it| it.as_tag_tuple()).map(|(tag, old, new)| {
        (old_end, new_end) = (old_end + old.len(), new_end + new.len());
        (tag, old_end - old.len()..old_end, new_end - new.len()..new_end)
    });
    placed.collect()
}

/// Splits code into simple statements, heads, closing braces, labels, annotations and table rows.
fn units(tokens: &Tokens, range: Range<usize>, kind: MemberKind) -> Vec<Range<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Inside {
        Block,
        Parentheses,
        Table,
    }
    let outermost = if kind == MemberKind::Constants { Inside::Table } else { Inside::Block };
    let (mut cuts, mut open, mut at) = (vec![range.start], Vec::new(), range.start);
    while at < range.end {
        let (start, inside) = (cuts[cuts.len() - 1], open.last().copied().unwrap_or(outermost));
        match tokens.kind(at) {
            TokenKind::Symbol(b'@') if at == start => {
                let end = tokens.name_end(at + 1);
                at = if tokens.is(end, b'(') { tokens.closer(end) } else { end - 1 };
                cuts.push(at + 1);
            }
            TokenKind::Symbol(b'(') => open.push(Inside::Parentheses),
            TokenKind::Symbol(b')') => drop(open.pop()),
            TokenKind::Symbol(b'{') if inside == Inside::Table && at == start => {
                at = tokens.closer(at)
            }
            TokenKind::Symbol(b'{') => {
                let is_table = matches!(tokens.text(at.wrapping_sub(1)), "=" | "]");
                open.push(if is_table { Inside::Table } else { Inside::Block });
                cuts.push(at + 1);
            }
            TokenKind::Symbol(b'}') => {
                open.pop();
                cuts.extend([at, at + 1]);
            }
            TokenKind::Symbol(b';') if inside != Inside::Parentheses => cuts.push(at + 1),
            TokenKind::Symbol(b',') if inside == Inside::Table => cuts.push(at + 1),
            TokenKind::Symbol(b':') if matches!(tokens.text(start), "case" | "default") => {
                cuts.push(at + 1)
            }
            _ => {}
        }
        at += 1;
    }
    cuts.retain(|&cut| cut < range.end);
    cuts.push(range.end);
    cuts.dedup();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Code that only one version has falls into its statements.
fn whole_statements(code: &[JavaCode; 2], hunk: Hunk) -> Vec<Hunk> {
    let side = match [hunk[0].is_empty(), hunk[1].is_empty()] {
        [true, true] => return Vec::new(),
        [false, false] => return vec![hunk],
        [false, true] => Side::Buggy,
        [true, false] => Side::Fixed,
    };
    let (tokens, range) = (code[side].tokens(), hunk[side].clone());
    let (mut depth, mut start, mut parts) = (0, range.start, Vec::new());
    for at in range.clone() {
        depth += code[side].depth(at..at + 1);
        let goes_on = matches!(tokens.text(at + 1), "else" | "catch" | "finally" | ";" | ",")
            || tokens.text(start) == "do" && tokens.is(at, b'}');
        if at + 1 == range.end || depth == 0 && matches!(tokens.text(at), ";" | "}") && !goes_on {
            let mut part = hunk.clone();
            part[side] = start..at + 1;
            parts.push(part);
            start = at + 1;
        }
    }
    parts
}

/// A long statement with small edits has one hunk for each edited line.
fn edited(
    code: &[JavaCode; 2],
    pair: Hunk,
    is_close: bool,
    twins: &mut Vec<[usize; 2]>,
) -> Vec<Hunk> {
    twins.push([pair[0].start, pair[1].start]);
    let words = Side::BOTH.map(|side| pair[side].clone().map(|at| code[side].word(at)).collect());
    let mut hunks: Vec<Hunk> = Vec::new();
    for (tag, old, new) in operations(Algorithm::Myers, &words) {
        let [old, new] =
            [(old, pair[0].start), (new, pair[1].start)].map(|(it, by)| it.start + by..it.end + by);
        if tag == DiffTag::Equal {
            twins.extend(old.zip(new).map(<[usize; 2]>::from));
            continue;
        }
        let is_apart = |last: &Hunk| {
            is_close
                && old.start >= last[0].end + 2
                && code[0].line(old.start) > code[0].line(last[0].end)
        };
        match hunks.last_mut().filter(|last| !is_apart(last)) {
            Some(last) => (last[0].end, last[1].end) = (old.end, new.end),
            None => hunks.push([old, new]),
        }
    }
    hunks
}

fn balanced(code: &[JavaCode; 2], hunks: Vec<Hunk>) -> Vec<Vec<Hunk>> {
    let (mut groups, mut open, mut excess) = (Vec::new(), Vec::new(), 0);
    for hunk in hunks {
        let own = code[0].depth(hunk[0].clone()) - code[1].depth(hunk[1].clone());
        if own == 0 {
            groups.push(vec![hunk]);
            continue;
        }
        open.push(hunk);
        excess += own;
        groups.extend((excess == 0).then(|| std::mem::take(&mut open)));
    }
    groups.extend((!open.is_empty()).then_some(open));
    groups.sort_by_key(|group| (group[0][0].start, group[0][1].start));
    groups
}
