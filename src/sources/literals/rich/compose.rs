//! Strings built from the short strings and chars of a class, and from its examples.
//!
//! A parser looks for its fragments inside longer text, and often for several in a row, so no one
//! of them alone gets far.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{FoldedUse, SeededRandom};
use crate::lang::java::LiteralValue;
use crate::sources::literals::facts::{UseRole, as_fragment};
use crate::sources::literals::pool::ValuePool;
use crate::sources::literals::project::Declared;
use crate::sources::literals::{FileFacts, Origin, SourceLine};

/// How many strings are composed for each distinct fragment, and in all.
const PER_FRAGMENT: usize = 12;
const MAX_COMPOSED: usize = 1000;
const MAX_EXAMPLE: usize = 60;
const MAX_FILLER: usize = 12;
/// How many fragments count as near each other in the source.
const WINDOW: usize = 8;
/// What stands between fragments when they are delimiters.
const FILLERS: [&str; 8] = ["a", "b", "1", "0", "ab", "12", "A", " "];

type Units = Vec<u16>;

struct Fragment<'a> {
    units: &'a [u16],
    line: u32,
    statement: u32,
}

struct Composer<'a> {
    file: &'a FileFacts,
    /// In the order of the source, and as often as they are used.
    fragments: Vec<Fragment<'a>>,
    /// Whole inputs, from traces, tests, Javadoc and regular expressions.
    examples: Vec<(Arc<[u16]>, SourceLine)>,
    random: SeededRandom,
}

pub fn add(class: Declared, folded: &[FoldedUse], pool: &mut ValuePool) {
    let fragments: Vec<_> = folded.iter().filter_map(Fragment::new).collect();
    let is_example =
        |origin| matches!(origin, Origin::Trace | Origin::Test | Origin::Javadoc | Origin::Regex);
    let examples = (pool.entries().iter().filter(|entry| is_example(entry.origin)))
        .filter_map(|entry| match &entry.value {
            LiteralValue::String(units) if (2..=MAX_EXAMPLE).contains(&units.len()) => {
                Some((units.clone(), entry.place.clone()))
            }
            _ => None,
        })
        .collect();
    let distinct = fragments.iter().map(|it| it.units).collect::<FxHashSet<_>>().len();
    let mut composer = Composer {
        file: class.file,
        fragments,
        examples,
        random: SeededRandom::new(&class.class.name),
    };

    let most = (distinct * PER_FRAGMENT).min(MAX_COMPOSED);
    let mut add = |(units, place): (Units, SourceLine)| {
        pool.add(LiteralValue::String(units.into()), Origin::Composed, &place)
    };
    composer.runs().take(most / 4).for_each(|run| _ = add(run));
    let mut count = 0;
    for _ in 0..most * 2 {
        count += usize::from(count < most && composer.compose().is_some_and(&mut add));
    }
}

impl<'a> Fragment<'a> {
    fn new(FoldedUse { value, used }: &'a FoldedUse) -> Option<Self> {
        let units = as_fragment(value)?;
        let fragment = Self { units, line: used.line, statement: used.statement };
        (used.role != UseRole::Regex).then_some(fragment)
    }
}

impl Composer<'_> {
    /// The fragments of each statement in a row: `s[0] == 'o' && s[1] == 'k'` gives "ok".
    fn runs(&self) -> impl Iterator<Item = (Units, SourceLine)> {
        let statements = self.fragments.chunk_by(|a, b| a.statement == b.statement);
        statements.filter(|run| (2..=12).contains(&run.len())).map(|run| {
            let mut parts: Vec<_> = run.iter().map(|fragment| fragment.units).collect();
            // `c == 'o' || c == 'O'` is one letter.
            parts.dedup_by(|a, b| *a == swap_case(b));
            (parts.concat(), self.file.place(run[0].line))
        })
    }

    fn compose(&mut self) -> Option<(Units, SourceLine)> {
        if self.random.one_in(3) && !self.examples.is_empty() {
            return self.mutate();
        }
        let total = self.fragments.len();
        let first = self.random.below(total);
        let Fragment { units, line, .. } = *self.fragments.get(first)?;
        // A long string passes through more branches of a loop, but fewer checks of its shape.
        let count = (2 + self.random.below(3)) * if self.random.one_in(5) { 3 } else { 1 };
        let mut walked = first;
        let units = match self.random.below(24) {
            0..2 => units.repeat(count),
            2 => swap_case(units),
            3..8 => self.glue(count, None, |random| first + random.below(WINDOW)),
            8..13 => self.glue(count, None, |random| random.below(total)),
            13..19 => self.glue(count + 1, Some(2), |random| first + random.below(WINDOW)),
            // In the order of the source, as a path through the code would meet them.
            _ => self.glue(count + 1, Some(5), |random| {
                walked += 1 + random.below(3);
                walked
            }),
        };
        Some((units, self.file.place(line)))
    }

    /// Joins `count` parts: the fragments that `choose` gives, and one in `filler_odds` a filler.
    fn glue(
        &mut self,
        count: usize,
        filler_odds: Option<usize>,
        mut choose: impl FnMut(&mut SeededRandom) -> usize,
    ) -> Units {
        let mut glued = Vec::new();
        for _ in 0..count {
            if filler_odds.is_some_and(|odds| self.random.one_in(odds)) {
                glued.extend(self.filler());
                continue;
            }
            let units = self.fragments[choose(&mut self.random) % self.fragments.len()].units;
            // The fragment may be a set of characters, such as "AEIOU".
            if self.random.one_in(10) {
                glued.extend(self.random.pick(units));
            } else {
                glued.extend(units);
            }
        }
        glued
    }

    fn filler(&mut self) -> Units {
        match self.random.pick(&self.examples) {
            Some((example, _)) if example.len() <= MAX_FILLER && self.random.one_in(3) => {
                example.to_vec()
            }
            _ => FILLERS[self.random.below(FILLERS.len())].encode_utf16().collect(),
        }
    }

    /// An example with one small change, which gets past the first checks and fails a later one.
    fn mutate(&mut self) -> Option<(Units, SourceLine)> {
        let (example, place) = self.random.pick(&self.examples)?.clone();
        let fragment = self.random.pick(&self.fragments)?.units;
        let (before, after) = example.split_at(self.random.below(example.len()));
        let units = match self.random.below(8) {
            0 | 1 => [before, fragment, after].concat(),
            2 | 3 => [before, fragment, &after[1..]].concat(),
            4 => [&example, fragment].concat(),
            5 => [before, &after[1..]].concat(),
            6 => before.to_vec(),
            _ if self.random.one_in(2) => swap_case(&example),
            _ => [before, &swap_case(after)].concat(),
        };
        Some((units, place))
    }
}

fn swap_case(units: &[u16]) -> Units {
    let is_letter = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphabetic());
    units.iter().map(|&unit| if is_letter(unit) { unit ^ 0x20 } else { unit }).collect()
}
