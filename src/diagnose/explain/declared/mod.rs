//! Suspects that are no code: annotations and resources, which a framework acts on.
//!
//! The slice cannot reach them, as no step runs there. Each rule starts from something that the run
//! shows, such as a query or a refusal, and looks up what declared it.

mod members;
mod properties;
mod queries;
mod requests;
mod resources;
mod rows;
mod values;

use std::collections::BTreeSet;

use super::exchange::{Exchange, sightings_until};
use super::outputs::Focus;
use super::suspects::Suspect;
use crate::base::place::Place;
use crate::lang::java::words;
use crate::traces::trace::{Distances, Run, Sighting, Verdict};

pub use values::declaration_behind;

pub struct DeclaredLead {
    pub suspect: Suspect,
    pub strength: Strength,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// The failure itself points at it.
    Named,
    /// It steered what the test looked at.
    Involved,
}

/// What the rules look at.
pub struct Scene<'a> {
    run: &'a Run,
    distances: &'a Distances,
    exchange: Exchange<'a>,
    /// Those during the test.
    sightings: &'a [Sighting],
    /// The line of the test that failed.
    check: &'a str,
    actual: Option<&'a str>,
    expected: Option<&'a str>,
    /// The messages of the failure and of its causes.
    complaint: String,
}

impl<'a> Scene<'a> {
    pub fn new(run: &'a Run, focus: &'a Focus, distances: &'a Distances) -> Self {
        let line = run.trace.site_of(focus.step).line;
        let exchange = Exchange::before(run, focus.step);
        let mut messages = Vec::from_iter(exchange.handled.map(|it| it.1));
        if let Verdict::Failed(failure) = &run.trace.verdict {
            messages.extend(failure.chain().map(|it| &*it.message));
        }
        Self {
            run,
            distances,
            exchange,
            sightings: sightings_until(run, focus.step),
            check: run.file_of(focus.step).map_or("", |it| it.line(line)),
            actual: focus.output.value.as_deref(),
            expected: focus.output.expected.as_deref(),
            complaint: messages.join("\n"),
        }
    }

    /// The strongest first. Within one strength, the order of the rules counts.
    pub fn leads(&self) -> Vec<DeclaredLead> {
        let rules =
            [requests::leads, properties::leads, queries::leads, rows::leads, values::leads];
        let mut leads: Vec<DeclaredLead> = rules.iter().flat_map(|rule| rule(self)).collect();
        leads.sort_by_key(|it| it.strength);
        let mut seen = BTreeSet::new();
        leads.retain(|DeclaredLead { suspect: Suspect { place, .. }, .. }| {
            seen.insert((place.span.as_ref().map(|it| it.path().to_owned()), place.line))
        });
        leads
    }

    /// Whether the failure shows this value, though the test did not ask for it.
    fn reports(&self, value: &str) -> bool {
        const SHORTEST: usize = 3;
        let is_quoted = || value.len() >= SHORTEST && has_whole(&self.complaint, value);
        (self.actual == Some(value) || is_quoted())
            && self.expected != Some(value)
            && !has_whole(self.check, value)
    }

    /// Whether the failed check names a property, as `getCity()` and `$.city` both name `city`.
    fn checks(&self, property: &str) -> bool {
        words(self.check).any(|it| is_property(it, property))
    }
}

fn lead(strength: Strength, (place, member): (Place, &str), reason: String) -> DeclaredLead {
    let suspect = Suspect { place, reason, message: String::new(), method: member.into() };
    DeclaredLead { suspect, strength }
}

/// Whether a word is this property or one of its accessors.
fn is_property(word: &str, property: &str) -> bool {
    let bare = ["get", "set", "is", ""].iter().filter_map(|it| word.strip_prefix(it));
    bare.into_iter().any(|it| it.eq_ignore_ascii_case(property))
}

/// Whether a text holds a part that no letter or digit touches.
fn has_whole(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}

/// From 0 to 1, for equal texts.
fn likeness(one: &str, other: &str) -> f32 {
    const MAX_CHARS: usize = 200;
    if one.len().max(other.len()) > MAX_CHARS {
        return 0.;
    }
    similar::TextDiff::from_chars(one, other).ratio()
}
