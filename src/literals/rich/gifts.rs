//! Randoop gives a method only the literals of the class that declares it. So a class's values must
//! also stand under its member classes, its supertypes, and the classes that build its arguments.

use super::{Folded, spread};
use crate::java::{Type, Types};
use crate::literals::facts::{Role, Signature};
use crate::literals::pool::Pool;
use crate::literals::project::Declared;
use crate::literals::{Entry, Origin};

/// For each parameter type of the JDK that only wraps text, the class whose constructor takes it.
const WRAPPERS: [(&str, &str); 4] = [
    ("Reader", "java.io.StringReader"),
    ("StringReader", "java.io.StringReader"),
    ("Scanner", "java.util.Scanner"),
    ("StringTokenizer", "java.util.StringTokenizer"),
];

/// Of each type, for a class that has work of its own, and for one that has none.
const MAX_SHARED: usize = 100;
const MAX_WRAPPED: usize = 2000;

/// Values for the record of another class.
pub struct Gift {
    pub class: String,
    entries: Vec<Entry>,
    /// How many of each type the class takes from all givers together.
    most: usize,
}

impl Gift {
    /// The values of all gifts to one class.
    pub fn unwrap_all(gifts: Vec<Self>) -> Vec<Entry> {
        let most = gifts.iter().map(|gift| gift.most).max().unwrap_or(0);
        spread(gifts.into_iter().flat_map(|gift| gift.entries).collect(), most, |it| &it.value)
    }
}

/// The other classes through which values reach a class, each with the types that it lets in.
pub struct Neighbours<'a> {
    wrappers: Vec<&'static str>,
    supertypes: Vec<(&'a str, Types)>,
    arguments: Vec<(&'a str, Types)>,
}

impl<'a> Neighbours<'a> {
    pub fn of(class: Declared<'a>) -> Self {
        let Some(own) = class.class.members.signatures.first() else {
            return Self { wrappers: Vec::new(), supertypes: Vec::new(), arguments: Vec::new() };
        };
        // Where the class takes a type itself, that is the better way in.
        let lets_in = |other: Declared<'a>| {
            let signature: &Signature = other.class.members.signatures.first()?;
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
        let mut types = self.supertypes.iter().fold(Types::default(), |all, it| all.with(it.1));
        if !self.wrappers.is_empty() {
            types.insert(Type::String);
        }
        types
    }

    pub fn gifts(&self, class: Declared, folded: &[Folded], pool: &Pool) -> Vec<Gift> {
        let entries = |is_wanted: &dyn Fn(&Entry) -> bool, origin: Option<Origin>| {
            let wanted = pool.entries().iter().filter(|entry| is_wanted(entry));
            wanted.map(|it| Entry { origin: origin.unwrap_or(it.origin), ..it.clone() }).collect()
        };
        let gift = |class: &str, entries, most| Gift { class: class.to_owned(), entries, most };
        let shared = Some(Origin::Collaborator);

        let mut gifts = Vec::new();
        for nested in class.class.members.signatures.iter().skip(1) {
            let taken = entries(&|entry| nested.direct.has(entry.value.kind()), None);
            gifts.push(gift(&nested.class, taken, MAX_WRAPPED));
        }
        for wrapper in &self.wrappers {
            let strings = entries(&|entry| entry.value.kind() == Type::String, shared);
            gifts.push(gift(wrapper, strings, MAX_WRAPPED));
        }
        for &(supertype, types) in &self.supertypes {
            gifts.push(gift(
                supertype,
                entries(&|entry| types.has(entry.value.kind()), shared),
                MAX_SHARED,
            ));
        }
        for &(argument, types) in &self.arguments {
            gifts.push(gift(argument, compared(class, folded, types), MAX_SHARED));
        }
        gifts
    }
}

/// What a class compares with, which may be a part of its arguments: `user.age() >= 18`.
fn compared(class: Declared, folded: &[Folded], types: Types) -> Vec<Entry> {
    let mut entries = Vec::new();
    for Folded { value, used } in folded {
        let steps: &[i64] = match used.role {
            Role::Limit => &[-1, 0, 1],
            Role::Sought => &[0],
            _ => continue,
        };
        let values: Vec<_> = match value.as_integer() {
            Some(number) => (steps.iter().filter_map(|step| number.checked_add(*step)))
                .flat_map(|number| {
                    Type::INTEGERS.map(|kind| crate::java::Value::integer(kind, number))
                })
                .flatten()
                .collect(),
            None => vec![value.clone()],
        };
        entries.extend(values.into_iter().filter(|value| types.has(value.kind())).map(|value| {
            Entry { value, origin: Origin::Collaborator, place: class.place(used.line) }
        }));
    }
    entries
}
