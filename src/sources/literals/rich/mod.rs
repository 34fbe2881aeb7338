//! The `rich` policy.
//!
//! Randoop draws each argument evenly from the values of its type, so every dull value makes the
//! good ones rarer. The limits here weigh that against reach; `docs/coverage.md` has the evidence.

mod collaborators;
mod compose;
mod probes;
mod random;
mod regex;
mod retype;
mod tested;
mod thinning;

use super::facts::{Use, UseRole};
use super::pool::ValuePool;
use super::project::Declared;
use super::{Origin, SourceLine, classic};
use crate::lang::java::{Expression, LiteralValue, Type, Types};
use collaborators::Collaborators;
use random::SeededRandom;

pub use collaborators::SharedValues;
pub use regex::examples as regex_examples;

const MAX_TRACED: usize = 200;

/// A use whose value is known.
struct FoldedUse<'a> {
    value: LiteralValue,
    used: &'a Use,
}

/// Adds to a pool that has the class's `classic` values. Returns the values for other records.
pub fn enrich(class: Declared, pool: &mut ValuePool) -> Vec<SharedValues> {
    let collaborators = Collaborators::of(class);
    let takes = class.class.members.takes().with(collaborators.types());
    let mut folded = fold(class);
    folded.retain(|it| !pool.drops(&it.value));

    for (value, line) in &class.class.written {
        derive(value, UseRole::Other, takes, &class.place(*line), pool);
    }
    for FoldedUse { value, used } in &folded {
        let place = class.place(used.line);
        if !matches!(used.expression, Expression::Literal(_)) {
            pool.add_seed(value, Origin::Constant, &place);
        }
        derive(value, used.role, takes, &place, pool);
    }
    let mut add_example = |value: &LiteralValue, origin, place: &SourceLine| {
        if !pool.drops(value) {
            pool.add(value.clone(), origin, place);
            retype::as_arguments(value, takes, |value| _ = pool.add(value, origin, place));
        }
    };
    for (value, place) in spread(traced(class), MAX_TRACED, |(value, _)| value) {
        add_example(&value, Origin::Trace, &place);
    }
    for (value, place) in tested::values(class) {
        add_example(&value, Origin::Test, &place);
    }
    for (value, line) in &class.class.examples {
        add_example(value, Origin::Javadoc, &class.place(*line));
    }
    probes::add(class, takes, pool);
    if takes.has(Type::String) {
        compose::add(class, &folded, pool);
    }
    thinning::thin_ints(&folded, pool);
    collaborators.shares(class, &folded, pool)
}

/// Adds what one value gives in one role, to a class with parameters of the types `takes`.
pub fn derive(
    value: &LiteralValue,
    role: UseRole,
    takes: Types,
    place: &SourceLine,
    pool: &mut ValuePool,
) {
    if pool.drops(value) {
        return;
    }
    let mut add = |value, origin| _ = pool.add(value, origin, place);
    retype::as_arguments(value, takes, |value| add(value, Origin::Retyped));
    match role {
        UseRole::Limit | UseRole::Sought => {
            retype::as_compared(value, takes, |value| add(value, Origin::Retyped));
            for near in retype::boundaries(value, role, takes) {
                retype::as_compared(&near, takes, |value| add(value, Origin::Boundary));
                add(near, Origin::Boundary);
            }
        }
        UseRole::Length if takes.has(Type::String) => {
            retype::strings_around_length(value).for_each(|value| add(value, Origin::Boundary));
        }
        UseRole::Regex => regex_examples(value).into_iter().for_each(|it| add(it, Origin::Regex)),
        _ => {}
    }
}

/// Whether a class has literals of a type that it takes, but only where level `CLASS` gives none.
pub fn is_unreached(class: Declared) -> bool {
    let direct = class.class.members.signatures.iter().map(|it| it.direct).collect();
    let unreached = class.class.members.takes().without(direct);
    let is_for_text =
        |value: &LiteralValue| value.kind() == Type::Char && unreached.has(Type::String);
    // It looks into a text that no string of ours can reach.
    let reads_text = unreached.has(Type::String) && !class.class.topics.is_empty();
    reads_text
        || (class.class.uses.iter())
            .filter(|used| {
                !unreached.is_empty() && matches!(used.role, UseRole::Limit | UseRole::Sought)
            })
            .filter_map(|used| used.expression.fold(&class))
            .filter(|value| !classic::is_randoop_default(value))
            .any(|value| unreached.has(value.kind()) || is_for_text(&value))
}

fn fold<'a>(class: Declared<'a>) -> Vec<FoldedUse<'a>> {
    let fold = |used: &'a Use| Some(FoldedUse { value: used.expression.fold(&class)?, used });
    class.class.uses.iter().filter_map(fold).collect()
}

fn traced(class: Declared) -> Vec<(LiteralValue, SourceLine)> {
    let traced = class.project.traced(&class.class.name).iter();
    traced.map(|it| (it.value.clone(), class.place(it.line))).collect()
}

/// The distinct items, thinned evenly to at most `most` of each type.
fn spread<T>(mut items: Vec<T>, most: usize, value: impl Fn(&T) -> &LiteralValue) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.retain(|item| seen.insert(value(item).clone()));
    let (mut totals, mut credits) = ([0; Type::ALL.len()], [0; Type::ALL.len()]);
    items.iter().for_each(|item| totals[value(item).kind() as usize] += 1);
    items.retain(|item| {
        let kind = value(item).kind() as usize;
        credits[kind] += most;
        let is_kept = credits[kind] >= totals[kind];
        credits[kind] %= totals[kind];
        is_kept
    });
    items
}
