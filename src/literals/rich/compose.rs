//! Strings built from the short strings and chars of a class, and from its examples.
//!
//! A parser looks for its fragments inside longer text, and often for several in a row, so no one
//! of them alone gets far.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Dice, Folded};
use crate::java::Value;
use crate::literals::facts::{Role, as_fragment};
use crate::literals::pool::Pool;
use crate::literals::project::Declared;
use crate::literals::{FileFacts, Origin, Place};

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
    examples: Vec<(Arc<[u16]>, Place)>,
    dice: Dice,
}

pub fn add(class: Declared, folded: &[Folded], pool: &mut Pool) {
    let fragments: Vec<_> = folded.iter().filter_map(Fragment::new).collect();
    let is_example =
        |origin| matches!(origin, Origin::Trace | Origin::Test | Origin::Javadoc | Origin::Regex);
    let examples = (pool.entries().iter().filter(|entry| is_example(entry.origin)))
        .filter_map(|entry| match &entry.value {
            Value::String(units) if (2..=MAX_EXAMPLE).contains(&units.len()) => {
                Some((units.clone(), entry.place.clone()))
            }
            _ => None,
        })
        .collect();
    let distinct = fragments.iter().map(|it| it.units).collect::<FxHashSet<_>>().len();
    let mut composer =
        Composer { file: class.file, fragments, examples, dice: Dice::new(&class.class.name) };

    let most = (distinct * PER_FRAGMENT).min(MAX_COMPOSED);
    let mut add = |(units, place): (Units, Place)| {
        pool.add(Value::String(units.into()), Origin::Composed, &place)
    };
    composer.runs().take(most / 4).for_each(|run| _ = add(run));
    let mut count = 0;
    for _ in 0..most * 2 {
        count += usize::from(count < most && composer.compose().is_some_and(&mut add));
    }
}

impl<'a> Fragment<'a> {
    fn new(Folded { value, used }: &'a Folded) -> Option<Self> {
        let units = as_fragment(value)?;
        let fragment = Self { units, line: used.line, statement: used.statement };
        (used.role != Role::Regex).then_some(fragment)
    }
}

impl Composer<'_> {
    /// The fragments of each statement in a row: `s[0] == 'o' && s[1] == 'k'` gives "ok".
    fn runs(&self) -> impl Iterator<Item = (Units, Place)> {
        let statements = self.fragments.chunk_by(|a, b| a.statement == b.statement);
        statements.filter(|run| (2..=12).contains(&run.len())).map(|run| {
            let mut parts: Vec<_> = run.iter().map(|fragment| fragment.units).collect();
            // `c == 'o' || c == 'O'` is one letter.
            parts.dedup_by(|a, b| *a == swap_case(b));
            (parts.concat(), self.file.place(run[0].line))
        })
    }

    fn compose(&mut self) -> Option<(Units, Place)> {
        if self.dice.one_in(3) && !self.examples.is_empty() {
            return self.mutate();
        }
        let total = self.fragments.len();
        let first = self.dice.below(total);
        let Fragment { units, line, .. } = *self.fragments.get(first)?;
        // A long string passes through more branches of a loop, but fewer checks of its shape.
        let count = (2 + self.dice.below(3)) * if self.dice.one_in(5) { 3 } else { 1 };
        let mut walked = first;
        let units = match self.dice.below(24) {
            0..2 => units.repeat(count),
            2 => swap_case(units),
            3..8 => self.glue(count, None, |dice| first + dice.below(WINDOW)),
            8..13 => self.glue(count, None, |dice| dice.below(total)),
            13..19 => self.glue(count + 1, Some(2), |dice| first + dice.below(WINDOW)),
            // In the order of the source, as a path through the code would meet them.
            _ => self.glue(count + 1, Some(5), |dice| {
                walked += 1 + dice.below(3);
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
        mut choose: impl FnMut(&mut Dice) -> usize,
    ) -> Units {
        let mut glued = Vec::new();
        for _ in 0..count {
            if filler_odds.is_some_and(|odds| self.dice.one_in(odds)) {
                glued.extend(self.filler());
                continue;
            }
            let units = self.fragments[choose(&mut self.dice) % self.fragments.len()].units;
            // The fragment may be a set of characters, such as "AEIOU".
            if self.dice.one_in(10) {
                glued.extend(self.dice.pick(units));
            } else {
                glued.extend(units);
            }
        }
        glued
    }

    fn filler(&mut self) -> Units {
        match self.dice.pick(&self.examples) {
            Some((example, _)) if example.len() <= MAX_FILLER && self.dice.one_in(3) => {
                example.to_vec()
            }
            _ => FILLERS[self.dice.below(FILLERS.len())].encode_utf16().collect(),
        }
    }

    /// An example with one small change, which gets past the first checks and fails a later one.
    fn mutate(&mut self) -> Option<(Units, Place)> {
        let (example, place) = self.dice.pick(&self.examples)?.clone();
        let fragment = self.dice.pick(&self.fragments)?.units;
        let (before, after) = example.split_at(self.dice.below(example.len()));
        let units = match self.dice.below(8) {
            0 | 1 => [before, fragment, after].concat(),
            2 | 3 => [before, fragment, &after[1..]].concat(),
            4 => [&example, fragment].concat(),
            5 => [before, &after[1..]].concat(),
            6 => before.to_vec(),
            _ if self.dice.one_in(2) => swap_case(&example),
            _ => [before, &swap_case(after)].concat(),
        };
        Some((units, place))
    }
}

fn swap_case(units: &[u16]) -> Units {
    let is_letter = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphabetic());
    units.iter().map(|&unit| if is_letter(unit) { unit ^ 0x20 } else { unit }).collect()
}
