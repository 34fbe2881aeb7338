//! The words that a line shares with the test. People name a test after what it is about.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::Clue;
use super::evidence::Findings;
use crate::lang::java::words;

/// So `parses` and `parser` are one word.
const STEM_LENGTH: usize = 5;
/// Of the test's statements, counted from the failure backwards.
const CHECK_STATEMENTS: usize = 12;
const LITERAL_STATEMENTS: usize = 40;
/// Two rare words are as telling as more.
const MAX_OVERLAP: f32 = 2.;
const MAX_CHARS: usize = 400;
const COMMON: &str = "and asser case class com else equal false final for get if in int is java \
    new no not null of on org priva publi retur set stati strin test the this to true void with";

type Stems = BTreeSet<String>;

/// How rare each word is among some texts.
struct Rarity<'a> {
    counts: FxHashMap<&'a str, usize>,
    total: f32,
}

impl<'a> Rarity<'a> {
    fn among(texts: &'a [Stems]) -> Self {
        let mut counts = FxHashMap::default();
        texts.iter().flatten().for_each(|stem| *counts.entry(&**stem).or_default() += 1);
        Self { counts, total: texts.len() as f32 }
    }

    /// A word that only one of the texts has counts 1.
    fn overlap(&self, one: &Stems, other: &Stems) -> f32 {
        let counts = one.intersection(other).filter_map(|it| self.counts.get(&**it));
        let sum: f32 = counts.map(|&count| (self.total / count as f32).ln_1p()).sum();
        (sum / self.total.ln_1p()).min(MAX_OVERLAP)
    }
}

fn stems(text: &str) -> Stems {
    let mut stems = Stems::new();
    for name in words(&text[..text.floor_char_boundary(MAX_CHARS)]) {
        for word in name.to_snake_case().split(|it: char| !it.is_alphabetic()) {
            let stem = match word.chars().count() {
                ..=3 => word,
                4..=STEM_LENGTH => word.trim_end_matches('s'),
                _ => &word[..word.floor_char_boundary(STEM_LENGTH)],
            };
            if stem.len() > 1 && !COMMON.split(' ').any(|it| it == stem) {
                stems.insert(stem.into());
            }
        }
    }
    stems
}

/// The package, and the simple name.
fn split(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("", class))
}

impl Findings<'_> {
    pub fn weigh_names(&mut self) {
        let run = self.run;
        let Some(test) = run.test() else { return };
        let (package, test_class) = split(&test.class);
        let (name, class_name) = (stems(&test.method), stems(test_class));
        let (check, literals) = self.words_of_test();
        let of_lines: Vec<_> = self.lines.iter().map(|it| stems(it.statement())).collect();
        let method_name = |lines: &Vec<usize>| {
            let line = &self.lines[lines[0]];
            let is_named = !run.method_of(line.step).starts_with('<');
            let method = line.file.layout.method_at(line.number).filter(|_| is_named);
            method.map(|it| stems(&it.name)).unwrap_or_default()
        };
        let of_methods: Vec<_> = self.methods.iter().map(method_name).collect();
        let (in_lines, in_methods) = (Rarity::among(&of_lines), Rarity::among(&of_methods));
        for (lines, own_name) in self.methods.iter().zip(&of_methods) {
            let body = lines
                .iter()
                .flat_map(|&it| of_lines[it].intersection(&literals))
                .cloned()
                .collect();
            let (own_package, class) = split(run.class_of(self.lines[lines[0]].step));
            let own_class = stems(class);
            let share = |part: usize, whole: usize| part as f32 / whole.max(1) as f32;
            let of_method = [
                (
                    Clue::InTestedClass,
                    class.split('$').any(|it| it.len() > 1 && test_class.contains(it)).into(),
                ),
                (
                    Clue::ClassNameOverlap,
                    share(
                        own_class.intersection(&class_name).count(),
                        own_class.union(&class_name).count(),
                    ),
                ),
                (Clue::InTestsPackage, (own_package == package).into()),
                (Clue::NameInMethod, in_methods.overlap(own_name, &name)),
                (
                    Clue::NameShareOfMethod,
                    share(own_name.intersection(&name).count(), own_name.len()),
                ),
                (Clue::LiteralsInMethod, in_lines.overlap(&body, &literals)),
            ];
            for &index in lines {
                let (clues, own) = (&mut self.lines[index].clues, &of_lines[index]);
                of_method.iter().for_each(|&(clue, strength)| clues.raise(clue, strength));
                clues.raise(Clue::NameInLine, in_lines.overlap(own, &name));
                clues.raise(Clue::CheckInLine, in_lines.overlap(own, &check));
                clues.raise(Clue::LiteralsInLine, in_lines.overlap(own, &literals));
            }
        }
    }

    /// Those of its statements since the latest assertion that passed, and those in its strings.
    fn words_of_test(&self) -> (Stems, Stems) {
        let (mut check, mut literals, mut seen) =
            (Stems::new(), Stems::new(), FxHashSet::default());
        let steps = self
            .steps()
            .rev()
            .filter(|&it| self.is_in_test(it) && seen.insert(self.run.trace.step(it).site));
        for (position, step) in steps.take(LITERAL_STATEMENTS).enumerate() {
            let Some(statement) = self.run.place_of(step).span else { continue };
            if position < CHECK_STATEMENTS && self.last_pass.is_none_or(|it| it < step) {
                check.extend(stems(statement.text()));
            }
            let unescaped = statement.text().replace("\\\"", " ");
            literals.extend(unescaped.split('"').skip(1).step_by(2).flat_map(stems));
        }
        (check, literals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_meet_and_common_words_go() {
        assert_eq!(stems("testParsesHTMLTags2"), stems("get_parser(html, TAG)"));
    }
}
