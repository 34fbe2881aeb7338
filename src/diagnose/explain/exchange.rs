//! What became of the last request that a test sent to its program. A status alone hides that.

use super::difference::cut;
use super::wording::{one_line, place_of, without_package};
use crate::base::display::first_few;
use crate::lang::jvm::top_level;
use crate::traces::trace::{NodeId, Run, Sight, Sighting, StepId, Violation};

const MAX_VIOLATIONS: usize = 3;
const MAX_MESSAGE_CHARS: usize = 240;

#[derive(Default)]
pub struct Exchange<'r> {
    /// Its method and its path.
    pub request: Option<(&'r str, &'r str)>,
    /// The class and the name of the method that the request was meant for.
    pub handler: Option<(&'r str, &'r str)>,
    /// The class and the message of the exception that was turned into the response.
    pub handled: Option<(&'r str, &'r str)>,
    /// Where that arose, if in traced code.
    pub thrown: Option<NodeId>,
    /// The method that made the response of it.
    pub advice: Option<(&'r str, &'r str)>,
    pub violations: Vec<&'r Violation>,
}

/// Those from the start of the test's method, or of its set-up, up to a step of it.
pub fn sightings_until(run: &Run, step: StepId) -> &[Sighting] {
    let all = &run.trace.sightings;
    let outermost = run.stack(step).last().unwrap_or(step);
    let start = run.around(outermost).0.first().copied().unwrap_or(outermost);
    let [from, to] =
        [start.index(), step.index() + 1].map(|it| all.partition_point(|one| one.time <= it));
    &all[from..to.max(from)]
}

impl<'r> Exchange<'r> {
    pub fn before(run: &'r Run, step: StepId) -> Self {
        let sightings = sightings_until(run, step);
        let is_request = |it: &Sighting| matches!(it.sight, Sight::Request { .. });
        // A server sends itself a second request, for its error page.
        let is_own = |it: &Sighting| matches!(&it.sight, Sight::Request { path, .. } if !path.ends_with("/error"));
        let start = sightings.iter().rposition(is_own).or(sightings.iter().rposition(is_request));
        let mut exchange = Self::default();
        for Sighting { sight, time, .. } in &sightings[start.unwrap_or(0)..] {
            match sight {
                Sight::Request { method, path } => {
                    _ = exchange.request.get_or_insert((method, path))
                }
                Sight::Handler { class, method } if exchange.handled.is_some() => {
                    exchange.advice.get_or_insert((class, method));
                }
                Sight::Handler { class, method } => exchange.handler = Some((class, method)),
                Sight::Handled { class, message } if exchange.handled.is_none() => {
                    exchange.handled = Some((class, message));
                    let since = start.map_or(0, |it| sightings[it].time);
                    exchange.thrown = origin(run, class, since..*time);
                }
                Sight::Violation(violation) => exchange.violations.push(violation),
                _ => {}
            }
        }
        // A validator gives them in the order of a hash table.
        exchange.violations.sort_by_key(|it| (&it.path, &it.constraint));
        exchange.violations.dedup();
        exchange
    }

    /// Such as `GET /greet ended in NullPointerException (…) at demo.Greeter:13`.
    pub fn in_words(&self, run: &Run) -> Option<String> {
        let request = self.request.map(|(method, path)| format!("{method} {path}"));
        if request.is_none() && self.handled.is_none() {
            return None;
        }
        let request = request.unwrap_or("the request".into());
        let broken: Vec<_> = self.violations.iter().map(|it| violation(it)).collect();
        if let Some(broken) = first_few(&broken, MAX_VIOLATIONS).filter(|_| self.thrown.is_none()) {
            return Some(format!("{request} was found invalid: {broken}"));
        }
        let Some((class, message)) = self.handled else {
            return self.is_unrouted(run).then(|| format!("{request} reached no handler method"));
        };
        let mut words = format!("{request} ended in {}", without_package(class));
        if !message.is_empty() {
            words += &format!(" ({})", cut(&one_line(message), MAX_MESSAGE_CHARS));
        }
        if let Some(node) = self.thrown {
            words += &format!(" at {}", place_of(run, node));
        }
        if let Some((class, method)) = self.advice.filter(|it| run.sources.of_class(it.0).is_some())
        {
            words += &format!(", which {}.{method} handled", without_package(class));
        }
        Some(words)
    }

    /// Whether the request came to none of the project's methods.
    pub fn is_unrouted(&self, run: &Run) -> bool {
        self.request.is_some()
            && self.thrown.is_none()
            && self.handler.is_none_or(|(class, _)| {
                run.sources.read(top_level(class)).is_none()
                    && run.trace.symbols.find(class).is_none()
            })
    }
}

/// Such as `telephone = "12" breaks @Pattern (must be ten digits)`.
pub fn violation(Violation { path, value, constraint, message, .. }: &Violation) -> String {
    let subject = if path.is_empty() { value.clone() } else { format!("{path} = {value}") };
    one_line(&format!("{subject} breaks @{constraint} ({message})"))
}

/// The first exception of a class that arose in these steps.
fn origin(run: &Run, class: &str, steps: std::ops::Range<usize>) -> Option<NodeId> {
    let flow = run.flow();
    let is_it = |it: &&crate::traces::trace::Throw| {
        &run.trace.symbols[it.class] == class && steps.contains(&flow.step_of(it.node).index())
    };
    flow.throws.iter().find(is_it).map(|it| it.node)
}
