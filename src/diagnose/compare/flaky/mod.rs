//! The cause where two runs of the same code end differently: an earlier test, or chance.

mod chance;
mod order;

use std::fmt;

use serde::Serialize;

use super::differences::{Lead, Symptoms, walk};
use super::{Alignment, Cause, Likeness, Side, SidedNode};
use crate::sources::project::TestName;
use crate::traces::trace::{Run, StepId};

pub use order::earlier_tests;

/// How a test was seen to fail and to pass on the same code.
#[derive(Clone)]
pub enum Flakiness {
    Order(OrderDependence),
    Chance(RunCount),
}

#[derive(Clone)]
pub struct OrderDependence {
    /// A smallest set that turns its verdict, in the order they ran.
    pub tests: Vec<TestName>,
    /// Whether it fails after them. Otherwise it fails without them.
    pub are_polluters: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct RunCount {
    pub total: usize,
    pub failed: usize,
}

impl Flakiness {
    pub(super) fn cause(&self, alignment: &Alignment, symptoms: &Symptoms) -> Option<Cause> {
        match self {
            Self::Order(dependence) => order::cause(alignment, symptoms, dependence),
            Self::Chance(runs) => chance::cause(alignment, symptoms, *runs),
        }
    }
}

/// For where the recordings show no place.
impl fmt::Display for Flakiness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Order(OrderDependence { tests, are_polluters }) => {
                let names = Vec::from_iter(tests.iter().map(ToString::to_string)).join(", ");
                let [after, alone] =
                    if *are_polluters { ["fails", "passes"] } else { ["passes", "fails"] };
                write!(out, "it {after} after {names}, and {alone} alone")
            }
            Self::Chance(RunCount { total, failed }) => write!(
                out,
                "it failed in {failed} of {total} runs, but the recordings do not show what differs"
            ),
        }
    }
}

/// What `starts` depend on and the runs do not share, nearest first.
fn unshared(alignment: &Alignment, starts: &[SidedNode]) -> Vec<SidedNode> {
    let mut found = Vec::new();
    walk(alignment, starts, |lead| match lead {
        Lead::Node(point, likeness) if likeness != Likeness::Same => found.push(point),
        _ => {}
    });
    found
}

/// The nodes at which the runs first differ on the way to the output.
fn parting(symptoms: &Symptoms) -> Vec<SidedNode> {
    let nodes = symptoms.differences.first().into_iter();
    nodes.flat_map(|nodes| Side::BOTH.map(|side| SidedNode { side, node: nodes[side] })).collect()
}

/// Such as `Pool:8`.
fn short_place(run: &Run, step: StepId) -> String {
    format!("{}:{}", simple_name(run.class_of(step)), run.trace.site_of(step).line)
}

fn simple_name(class: &str) -> &str {
    class.rsplit(['.', '/']).next().unwrap_or_default()
}
