//! What can speak against a line. `weights.rs` says how much each clue counts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    /// The test passes with a mutant of it.
    Mended,
    MendedByBranch,
    MendedOnEveryVisit,
    /// Less, the more lines are mended.
    MendedAlone,
    MethodMended,
    Mutated,
    /// No mutant of it changes the failure.
    Unmoved,

    /// It made the library call or the access that threw. A `throw` statement only reports a fault.
    Threw,
    DecidedToThrow,
    /// The output is an exception that it threw.
    Throws,
    /// It is one of the branches that stand for something that failed to happen.
    Decided,
    /// It computed a value that went into the output, and did not just copy one.
    Computed,
    InSlice,
    /// The output or its comparison depends on it, if only through a guard.
    Reaches,
    MethodReaches,
    /// Of its steps.
    ReachingShare,
    /// From 1 at the output towards 0, as are the next four.
    Nearness,
    SliceNearness,
    ValueNearness,
    /// To the piece of a text that differs.
    WrongPartNearness,
    /// Among the lines before one that was on the stack.
    BeforeThrow,
    /// It is in the slice of something that failed to happen, which holds every branch.
    SliceOfNonEvent,
    UsesInput,
    MethodUsesInput,

    /// Something was to happen and did not, and this line ended its call.
    EndedWithoutIt,
    RanLast,
    /// The logarithm of how many lines ran after it.
    Earliness,
    EarlinessOfNonEvent,
    /// It did not run before the latest assertion that passed.
    Unproven,
    RanAfterPass,
    /// The logarithm of how many lines of the test led to it.
    CallingLines,

    /// Over the tests of the class.
    Ochiai,
    RelativeOchiai,
    MethodOchiai,
    /// The logarithm of how many passing tests run it.
    PassingRuns,
    /// No passing test runs it. Less, the more lines that holds for.
    OnlyFailing,
    /// It went a way that no passing test goes.
    NewBranch,
    MethodHasNewBranch,
    /// The share of the other failing tests that do not run it.
    MissedByFailing,
    /// It did not run again with the test, as it fills a cache or a constant.
    OnlyFirstRun,

    /// It is in a class that the test's class is named after.
    InTestedClass,
    ClassNameOverlap,
    InTestsPackage,
    /// The rare words that the test's name shares with the name of its method.
    NameInMethod,
    NameShareOfMethod,
    NameInLine,
    /// The rare words that it shares with the last statements of the test.
    CheckInLine,
    /// The same for the strings in the test.
    LiteralsInLine,
    LiteralsInMethod,

    Branches,
    GoesBothWays,
    /// Of the conditions that it joins.
    Junctions,
    /// It compares with `<` or `>`.
    Orders,
    ChecksNull,
    Loops,
    Calculates,
    Declares,
    ReturnsVariable,
    BuildsException,
    /// The logarithm of how many lines of its method ran.
    MethodLength,
}

/// The strength of each clue against one line, which for most is 0 or 1.
#[derive(Clone)]
pub struct Clues([f32; Clue::COUNT]);

impl Clue {
    pub const COUNT: usize = Self::MethodLength as usize + 1;
}

impl Default for Clues {
    fn default() -> Self {
        Self([0.; Clue::COUNT])
    }
}

impl Clues {
    pub fn get(&self, clue: Clue) -> f32 {
        self.0[clue as usize]
    }

    pub fn has(&self, clue: Clue) -> bool {
        self.get(clue) > 0.
    }

    /// Keeps the greatest strength.
    pub fn raise(&mut self, clue: Clue, strength: f32) {
        self.0[clue as usize] = self.get(clue).max(strength);
    }

    pub fn note(&mut self, clue: Clue, holds: bool) {
        self.raise(clue, f32::from(holds));
    }
}

/// From 1 at no distance towards 0.
pub fn nearness(distance: impl Into<f32>, half: f32) -> f32 {
    1. / (1. + distance.into() / half)
}
