//! Randoop gives a method only the literals of the class that declares it. So a class's values must
//! also stand under its member classes, its supertypes, and the classes that build its arguments.

use super::{FoldedUse, spread};
use crate::lang::java::{LiteralValue, Type, Types};
use crate::sources::literals::facts::UseRole;
use crate::sources::literals::pool::{ValuePool, best_of_each_type};
use crate::sources::literals::project::Declared;
use crate::sources::literals::{ExportedValue, Origin};

/// For each parameter type of the JDK that only wraps text, the class whose constructor takes it.
const WRAPPERS: [(&str, &str); 4] = [
    ("Reader", "java.io.StringReader"),
    ("StringReader", "java.io.StringReader"),
    ("Scanner", "java.util.Scanner"),
    ("StringTokenizer", "java.util.StringTokenizer"),
];

/// The most values of each type to give to a class, so that they do not crowd out its own.
const MAX_SHARED: usize = 100;
/// The same for a wrapper, which has no values of its own, or for all member classes together.
const MAX_DELEGATED: usize = 2000;

/// Values for the record of another class.
pub struct SharedValues {
    pub class: String,
    entries: Vec<ExportedValue>,
    /// How many of each type the class takes from all other classes together.
    most: usize,
}

impl SharedValues {
    fn new(class: &str, offered: &[ExportedValue], types: Types, most: usize) -> Self {
        let taken = offered.iter().filter(|entry| types.has(entry.value.kind()));
        Self {
            class: class.to_owned(),
            entries: best_of_each_type(taken, most).cloned().collect(),
            most,
        }
    }

    /// Joins the values that several classes share with one class.
    pub fn merge(shares: Vec<Self>) -> Vec<ExportedValue> {
        let most = shares.iter().map(|share| share.most).max().unwrap_or(0);
        spread(shares.into_iter().flat_map(|share| share.entries).collect(), most, |it| &it.value)
    }
}

/// The other classes through which values reach a class, each with the types that it lets in.
pub struct Collaborators<'a> {
    wrappers: Vec<&'static str>,
    supertypes: Vec<(&'a str, Types)>,
    arguments: Vec<(&'a str, Types)>,
}

impl<'a> Collaborators<'a> {
    pub fn of(class: Declared<'a>) -> Self {
        let Some(own) = class.class.members.signatures.first() else {
            return Self { wrappers: Vec::new(), supertypes: Vec::new(), arguments: Vec::new() };
        };
        // Types that the class takes as parameters itself need no other class to reach it.
        let lets_in = |other: Declared<'a>| {
            let signature = other.class.members.signatures.first()?;
            let types = signature.direct.without(own.direct);
            (!other.file.is_test && !types.is_empty()).then_some((signature.class.as_str(), types))
        };
        let is_taken = |name: &str| {
            own.classes.iter().any(|it| **it == *name) && class.resolve(name).is_none()
        };
        let wrappers =
            WRAPPERS.iter().filter(|(name, _)| is_taken(name)).map(|&(_, wrapper)| wrapper);
        Self {
            wrappers: wrappers.collect(),
            supertypes: class.with_supertypes().into_iter().filter_map(lets_in).collect(),
            arguments: own
                .classes
                .iter()
                .filter_map(|name| lets_in(class.resolve(name)?))
                .collect(),
        }
    }

    /// The types worth growing values of, beyond those that the class takes itself.
    pub fn types(&self) -> Types {
        let wrapped = self.wrappers.iter().map(|_| Types::of(Type::String));
        self.supertypes.iter().map(|&(_, types)| types).chain(wrapped).collect()
    }

    pub fn shares(
        &self,
        class: Declared,
        folded: &[FoldedUse],
        pool: &ValuePool,
    ) -> Vec<SharedValues> {
        let mut shares = Vec::new();
        let members = class.class.members.signatures.get(1..).unwrap_or_default();
        let most = (MAX_DELEGATED / members.len().max(1)).max(MAX_SHARED);
        let best: Vec<_> = best_of_each_type(pool.entries(), most).cloned().collect();
        for member in members {
            shares.push(SharedValues::new(&member.class, &best, member.direct, most));
        }
        let compared = compared(class, folded, pool);
        let wrappers = (self.wrappers.iter()).map(|wrapper| {
            SharedValues::new(wrapper, pool.entries(), Types::of(Type::String), MAX_DELEGATED)
        });
        let supertypes = (self.supertypes.iter()).map(|&(supertype, types)| {
            SharedValues::new(supertype, pool.entries(), types, MAX_SHARED)
        });
        let arguments = (self.arguments.iter())
            .map(|&(argument, types)| SharedValues::new(argument, &compared, types, MAX_SHARED));
        for mut share in wrappers.chain(supertypes).chain(arguments) {
            share.entries.iter_mut().for_each(|entry| entry.origin = Origin::Collaborator);
            shares.push(share);
        }
        shares
    }
}

/// What a class compares with, which may be a part of an argument: `user.age() >= 18`.
fn compared(class: Declared, folded: &[FoldedUse], pool: &ValuePool) -> Vec<ExportedValue> {
    let mut entries = Vec::new();
    for FoldedUse { value, used } in folded {
        let steps: &[i64] = match used.role {
            UseRole::Limit => &[-1, 0, 1],
            UseRole::Sought => &[0],
            _ => continue,
        };
        let numbers = steps.iter().filter_map(|&step| value.as_integer()?.checked_add(step));
        let near = numbers
            .flat_map(|number| Type::INTEGERS.map(|kind| LiteralValue::integer(kind, number)));
        let values = near.flatten().chain([value.clone()]).filter(|value| !pool.drops(value));
        let place = class.place(used.line);
        entries.extend(values.map(|value| ExportedValue {
            value,
            origin: Origin::Written,
            place: place.clone(),
        }));
    }
    entries
}
