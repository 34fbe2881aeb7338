//! What further runs of a failing test have shown, and what that says against each line.

use rustc_hash::FxHashMap;

use super::clues::Clue;
use super::evidence::Findings;

/// A class with dots, and a line of it.
pub type ClassLine = (String, u32);

#[derive(Clone, Default)]
pub struct Experiments {
    /// In the order they ran.
    pub mutants: Vec<MutantResult>,
    /// How many other tests of the class passed, and how many failed.
    pub passing_tests: usize,
    pub failing_tests: usize,
    /// For each line that ran again with the test.
    pub coverage: FxHashMap<ClassLine, LineCoverage>,
}

#[derive(Clone)]
pub struct MutantResult {
    pub line: ClassLine,
    pub mutation: Mutation,
    /// The one visit that was changed, from 1, and how many there are. `None` if all were.
    pub visit: Option<(u32, u32)>,
    pub effect: MutantEffect,
}

#[derive(Clone)]
pub enum Mutation {
    /// `is_always` if the test also goes that way by itself.
    Branch {
        jumps: bool,
        is_always: bool,
    },
    SkippedCall(String),
    Constant {
        from: i32,
        to: i32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum MutantEffect {
    Passes,
    FailsAlike,
    FailsOtherwise,
}

/// Among the other tests of the class.
#[derive(Clone, Copy, Default)]
pub struct LineCoverage {
    pub passing: usize,
    pub failing: usize,
    /// Whether the test takes a branch here that none of the passing ones takes.
    pub has_new_branch: bool,
}

impl<'r> Findings<'r> {
    /// Returns the most telling mutant of each line with which the test passes.
    pub fn weigh_experiments<'e>(
        &mut self,
        experiments: &'e Experiments,
    ) -> FxHashMap<usize, &'e MutantResult> {
        let places: FxHashMap<_, _> = self.places().collect();
        let index_of = |(class, line): &ClassLine| places.get(&(&**class, *line)).copied();
        let mut by_line = FxHashMap::<usize, Vec<&MutantResult>>::default();
        for mutant in &experiments.mutants {
            if let Some(index) = index_of(&mutant.line) {
                by_line.entry(index).or_default().push(mutant);
            }
        }
        let mut mends = FxHashMap::default();
        for (index, mutants) in by_line {
            let clues = &mut self.lines[index].clues;
            clues.note(Clue::Mutated, true);
            clues.note(
                Clue::Unmoved,
                mutants.iter().all(|it| it.effect == MutantEffect::FailsAlike),
            );
            let passing = mutants.into_iter().filter(|it| it.effect == MutantEffect::Passes);
            for mutant in passing.clone() {
                clues.note(Clue::Mended, true);
                clues
                    .note(Clue::MendedByBranch, matches!(mutant.mutation, Mutation::Branch { .. }));
                clues.note(Clue::MendedOnEveryVisit, mutant.visit.is_none());
            }
            mends.extend(passing.min_by_key(|it| it.visit.is_some()).map(|it| (index, it)));
        }
        for &index in mends.keys() {
            self.lines[index].clues.raise(Clue::MendedAlone, (mends.len() as f32).sqrt().recip());
        }
        self.spread(Clue::Mended, Clue::MethodMended);

        let mut coverage = vec![None; self.lines.len()];
        for (line, covered) in &experiments.coverage {
            if let Some(index) = index_of(line) {
                coverage[index] = Some(*covered);
            }
        }
        self.weigh_coverage(&coverage, experiments);
        mends
    }

    fn weigh_coverage(&mut self, coverage: &[Option<LineCoverage>], experiments: &Experiments) {
        if experiments.passing_tests == 0 {
            return;
        }
        let others = experiments.failing_tests as f32;
        let ochiai = |it: &LineCoverage| {
            let failing = it.failing as f32 + 1.;
            failing / ((others + 1.) * (failing + it.passing as f32)).sqrt()
        };
        let greatest = coverage.iter().flatten().map(ochiai).fold(0., f32::max);
        let unshared = coverage.iter().flatten().filter(|it| it.passing == 0).count() as f32;
        for (line, covered) in self.lines.iter_mut().zip(coverage) {
            let clues = &mut line.clues;
            clues.note(Clue::OnlyFirstRun, covered.is_none());
            let Some(covered) = covered else { continue };
            clues.raise(Clue::Ochiai, ochiai(covered));
            clues.raise(Clue::RelativeOchiai, ochiai(covered) / greatest);
            clues.raise(Clue::PassingRuns, (covered.passing as f32).ln_1p());
            clues.note(Clue::NewBranch, covered.has_new_branch && covered.passing > 0);
            clues.raise(Clue::MissedByFailing, (others - covered.failing as f32) / others.max(1.));
            if covered.passing == 0 {
                clues.raise(Clue::OnlyFailing, unshared.sqrt().recip());
            }
        }
        self.spread(Clue::RelativeOchiai, Clue::MethodOchiai);
        self.spread(Clue::NewBranch, Clue::MethodHasNewBranch);
    }
}
