//! Strings built from the short strings and chars of a class, and from its examples.
//!
//! A parser looks for its fragments inside longer text, and often for several in a row, so no one
//! of them alone gets far.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Dice, Folded, knob};
use crate::java::Value;
use crate::literals::facts::{Role, as_fragment};
use crate::literals::pool::Pool;
use crate::literals::project::Declared;
use crate::literals::{FileFacts, Origin, Place};

const MAX_EXAMPLE: usize = 60;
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

    let most = (distinct * knob("PER", 8)).min(knob("MOST", 600));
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
        let roll = self.dice.below(100);
        if roll < knob("MUTATE", 30) && !self.examples.is_empty() {
            return self.mutate();
        }
        let first = self.dice.below(self.fragments.len());
        let Fragment { units, line, .. } = *self.fragments.get(first)?;
        let mut count = 2 + self.dice.below(knob("PARTS", 3));
        if self.dice.below(100) < knob("LONG", 0) {
            count *= 3;
        }
        if self.dice.below(100) < knob("WALK", 0) {
            return Some((self.walk(first, count + 1), self.file.place(line)));
        }
        let units = match self.dice.below(20) {
            0..2 => units.repeat(count),
            2 => swap_case(units),
            3..9 => self.glue(first, count, WINDOW, 0),
            9..14 => self.glue(first, count, self.fragments.len(), 0),
            _ => self.glue(first, count + 1, WINDOW, 2),
        };
        Some((units, self.file.place(line)))
    }

    /// Joins `count` of the `window` fragments from `first` on. One in `filler_odds` is a filler.
    fn glue(&mut self, first: usize, count: usize, window: usize, filler_odds: usize) -> Units {
        let mut units = Vec::new();
        for _ in 0..count {
            if filler_odds > 0 && self.dice.below(filler_odds) == 0 {
                units.extend(self.filler());
            } else {
                let index = (first + self.dice.below(window)) % self.fragments.len();
                units.extend(self.piece(index));
            }
        }
        units
    }

    /// Joins fragments in the order of the source, as a path through the code would meet them.
    fn walk(&mut self, mut index: usize, count: usize) -> Units {
        let mut units = Vec::new();
        for _ in 0..count {
            if self.dice.below(4) == 0 {
                units.extend(self.filler());
            }
            units.extend(self.piece(index % self.fragments.len()));
            index += 1 + self.dice.below(3);
        }
        units
    }

    /// A fragment or, since it may be a set such as "AEIOU", now and then one of its characters.
    fn piece(&mut self, index: usize) -> Units {
        let units = self.fragments[index].units;
        if self.dice.below(100) < knob("SPLIT", 0) {
            vec![units[self.dice.below(units.len())]]
        } else {
            units.to_vec()
        }
    }

    fn filler(&mut self) -> Units {
        if self.dice.below(100) < knob("EXFILL", 0)
            && let Some((example, _)) = self.dice.pick(&self.examples)
            && example.len() <= 12
        {
            return example.to_vec();
        }
        FILLERS[self.dice.below(FILLERS.len())].encode_utf16().collect()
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
            _ => swap_case(&example),
        };
        Some((units, place))
    }
}

fn swap_case(units: &[u16]) -> Units {
    let is_letter = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphabetic());
    units.iter().map(|&unit| if is_letter(unit) { unit ^ 0x20 } else { unit }).collect()
}
