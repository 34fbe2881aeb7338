//! The `rich` policy.
//!
//! Randoop draws each argument evenly from the values of its type, so every dull value makes the
//! good ones rarer. The limits here weigh that against reach; `docs/coverage.md` has the evidence.

mod compose;
mod dice;
mod gifts;
mod probes;
mod regex;
mod retype;
mod tested;

use dice::Dice;
pub use gifts::Gift;
use gifts::Neighbours;

use super::facts::{Role, Use};
use super::pool::Pool;
use super::project::Declared;
use super::{Origin, Place, classic};
use crate::java::{Expression, Type, Types, Value};

const MAX_TRACED: usize = 200;

/// A use whose value is known.
struct Folded<'a> {
    value: Value,
    used: &'a Use,
}

/// Adds to a pool that has the class's `classic` values. Returns the values for other records.
pub fn enrich(class: Declared, pool: &mut Pool) -> Vec<Gift> {
    let neighbours = Neighbours::of(class);
    let takes = class.class.members.takes().with(neighbours.types());
    let mut folded = fold(class);
    folded.retain(|it| !pool.drops(&it.value));

    for (value, line) in &class.class.written {
        derive(value, Role::Other, takes, &class.place(*line), pool);
    }
    for Folded { value, used } in &folded {
        let place = class.place(used.line);
        if !matches!(used.expression, Expression::Literal(_)) {
            pool.add_seed(value, Origin::Constant, &place);
        }
        derive(value, used.role, takes, &place, pool);
    }
    let mut add_example = |value: &Value, origin, place: &Place| {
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
    neighbours.gifts(class, &folded, pool)
}

/// Adds what one value gives in one role, to a class with parameters of the types `takes`.
pub fn derive(value: &Value, role: Role, takes: Types, place: &Place, pool: &mut Pool) {
    if pool.drops(value) {
        return;
    }
    let mut add = |value, origin| _ = pool.add(value, origin, place);
    retype::as_arguments(value, takes, |value| add(value, Origin::Retyped));
    match role {
        Role::Limit | Role::Sought => {
            retype::as_compared(value, takes, |value| add(value, Origin::Retyped));
            for near in retype::boundaries(value, role, takes) {
                retype::as_compared(&near, takes, |value| add(value, Origin::Boundary));
                add(near, Origin::Boundary);
            }
        }
        Role::Length if takes.has(Type::String) => {
            retype::strings_around_length(value).for_each(|value| add(value, Origin::Boundary));
        }
        Role::Regex => regex::examples(value).into_iter().for_each(|it| add(it, Origin::Regex)),
        _ => {}
    }
}

/// Whether a class has literals of a type that it takes, but only where level `CLASS` gives none.
pub fn is_unreached(class: Declared) -> bool {
    let direct = class.class.members.signatures.iter().map(|it| it.direct).collect();
    let unreached = class.class.members.takes().without(direct);
    let is_for_text = |value: &Value| value.kind() == Type::Char && unreached.has(Type::String);
    (class.class.uses.iter())
        .filter(|used| !unreached.is_empty() && matches!(used.role, Role::Limit | Role::Sought))
        .filter_map(|used| used.expression.fold(&class))
        .filter(|value| !classic::is_randoop_default(value))
        .any(|value| unreached.has(value.kind()) || is_for_text(&value))
}

fn fold<'a>(class: Declared<'a>) -> Vec<Folded<'a>> {
    let fold = |used: &'a Use| Some(Folded { value: used.expression.fold(&class)?, used });
    class.class.uses.iter().filter_map(fold).collect()
}

fn traced(class: Declared) -> Vec<(Value, Place)> {
    let traced = class.project.traced(&class.class.name).iter();
    traced.map(|it| (it.value.clone(), class.place(it.line))).collect()
}

/// The distinct items, thinned evenly to at most `most` of each type.
fn spread<T>(mut items: Vec<T>, most: usize, value: impl Fn(&T) -> &Value) -> Vec<T> {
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
