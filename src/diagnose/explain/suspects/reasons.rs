//! Why a line is a suspect, in words. A line without any is not listed.

use super::clues::Clue;
use super::evidence::Line;
use super::experiments::{MutantResult, Mutation};
use crate::lang::java::words;

/// How the output depends on a line. Each implies those after it.
const DEPENDENCES: [(Clue, &str); 9] = [
    (Clue::Threw, "the exception arose here"),
    (Clue::DecidedToThrow, "it decided to throw"),
    (Clue::Throws, "it threw the exception"),
    (Clue::Decided, "it decided the way to the output"),
    (Clue::WrongPartNearness, "it handled the part of the text that differs"),
    (Clue::Computed, "the output is computed from it"),
    (Clue::EndedWithoutIt, "its call ended here, without what the test waited for"),
    (Clue::InSlice, "the output depends on it"),
    (Clue::Reaches, "it had a part in reaching the check"),
];

/// What sets a line apart from the others, the most telling first.
const DISTINCTIONS: [(Clue, &str); 5] = [
    (Clue::NewBranch, "no passing test of the class takes this branch"),
    (Clue::OnlyFailing, "no passing test of the class runs it"),
    (Clue::MethodMended, "the test passes with another line of this method changed"),
    (Clue::Unproven, "it did not run for the assertions that passed"),
    (Clue::NameShareOfMethod, "the test is named after its method"),
];

pub fn reason(line: &Line, mend: Option<&MutantResult>) -> Option<String> {
    if line.is_wiring && mend.is_none() {
        return None;
    }
    let first_of = |reasons: &[(Clue, &'static str)]| {
        let applies = |it: &&(Clue, _)| match it.0 {
            Clue::WrongPartNearness => line.clues.get(it.0) == 1.,
            Clue::MethodMended if mend.is_some() => false,
            Clue::NameShareOfMethod => line.clues.get(it.0) > 0.5,
            clue => line.clues.has(clue),
        };
        reasons.iter().find(applies).map(|it| it.1)
    };
    let on_inputs = line.clues.has(Clue::UsesInput).then_some("it works on the test's values");
    let first = mend
        .map(|it| passes_if(line, it))
        .or(first_of(&DEPENDENCES).or(on_inputs).map(String::from));
    match (first, first_of(&DISTINCTIONS)) {
        (Some(first), Some(second)) => Some(format!("{first}; {second}")),
        (first, second) => first.or(second.map(String::from)),
    }
}

/// Such as `the test passes if this condition is false on visit 3 of 4`.
fn passes_if(line: &Line, mend: &MutantResult) -> String {
    let change = match &mend.mutation {
        &Mutation::Branch { jumps, is_always } => {
            let always = if is_always { "always " } else { "" };
            match is_plain_condition(line.statement()) {
                // Compilers jump when the condition that was written is false.
                true => format!("this condition is {always}{}", !jumps),
                false if is_always => "a branch on this line always goes one way".into(),
                false => "a branch on this line goes the other way".into(),
            }
        }
        Mutation::SkippedCall(method) => format!("this call of {method} is skipped"),
        &Mutation::Constant { from, to } => constant(line.statement(), from, to),
    };
    let visit = mend.visit.map(|(visit, visits)| format!(" on visit {visit} of {visits}"));
    format!("the test passes if {change}{}", visit.unwrap_or_default())
}

/// Whether a statement is an `if` whose bytecode has one jump, and that for false. Some compilers
/// turn a loop's condition round, and `if (x) continue;` may become a jump for true.
fn is_plain_condition(statement: &str) -> bool {
    let operators = ["&&", "||", "?", "->", "!(", " ^ "];
    let comparisons = ["==", "!=", " < ", " > ", "<=", ">="];
    words(statement).next() == Some("if")
        && !operators.iter().any(|it| statement.contains(it))
        && comparisons.iter().map(|it| statement.matches(it).count()).sum::<usize>() <= 1
}

/// The bytecode has one kind of constant for numbers, characters and truth values.
fn constant(statement: &str, from: i32, to: i32) -> String {
    let has = |word: &str| words(statement).any(|it| it == word);
    let truth = from != 0;
    match (has(&from.to_string()), matches!(from, 0 | 1) && has(&truth.to_string())) {
        (true, false) => format!("a {from} on this line is {to}"),
        (false, true) => format!("a {truth} on this line is {}", !truth),
        _ => format!("a value on this line is {to} rather than {from}, as the JVM counts"),
    }
}
