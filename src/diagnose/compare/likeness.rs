//! Whether a node had the same value in the other run.

use super::{Alignment, Side};
use crate::traces::trace::{Access, NodeId, Role, StepId, Value};

/// A node of one of the two runs.
#[derive(Clone, Copy, PartialEq)]
pub struct SidedNode {
    pub side: Side,
    pub node: NodeId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Same,
    /// Holds the other run's node, which has a different value.
    Differs(NodeId),
    Unknown,
}

impl Alignment<'_> {
    pub fn step_of(&self, point: SidedNode) -> StepId {
        self.runs[point.side].flow().step_of(point.node)
    }

    pub fn likeness(&self, point: SidedNode) -> Likeness {
        let Some(twin) = self.counterpart(point) else { return Likeness::Unknown };
        let node = self.runs[point.side].flow().node(point.node);
        let other = self.runs[point.side.other()].flow().node(twin);
        let mut is_same = self.are_equal(point.side, node.value, other.value);
        if node.role == Role::Branch
            && (self.is_edited(point.side, node.step)
                || self.is_edited(point.side.other(), other.step))
        {
            is_same = self.went_the_same_way(point.side, [node.step, other.step], is_same);
        }
        match is_same {
            Some(true) => Likeness::Same,
            Some(false) => Likeness::Differs(twin),
            None => Likeness::Unknown,
        }
    }

    /// Whether a step and its partner read a variable of one name and found different values.
    pub fn read_differently(&self, side: Side, step: StepId) -> bool {
        let Some(partner) = self.partner(side, step) else { return false };
        let (own, other) = (&self.runs[side].trace, &self.runs[side.other()].trace);
        // What a line reads after writing it, as `i` in a `for`, says nothing about earlier lines.
        let is_from_before = |read: &Access| {
            !read.location.is_element()
                && !own
                    .writes(step)
                    .any(|write| write.name == read.name && write.value == read.value)
        };
        own.reads(step).filter(is_from_before).take(50).any(|read| {
            let namesakes = other
                .reads(partner)
                .filter(|twin| other.symbols[twin.name] == own.symbols[read.name]);
            let mut verdicts =
                namesakes.map(|twin| self.are_equal(side, read.value, twin.value)).peekable();
            verdicts.peek().is_some() && verdicts.all(|is_same| is_same == Some(false))
        })
    }

    /// `None` if a value is unknown or is an object, or if two texts differ only in identity hashes.
    pub fn are_equal(&self, side: Side, own: Value, other: Value) -> Option<bool> {
        let symbols = |side: Side| &self.runs[side].trace.symbols;
        match (own, other) {
            (Value::Unknown, _) | (_, Value::Unknown) => None,
            (Value::Null, _) | (_, Value::Null) => Some(own == other),
            (Value::Object(..), _) | (_, Value::Object(..)) => None,
            (Value::Int(own), Value::Int(other)) => Some(own == other),
            _ => {
                let (own, other) = (own.show(symbols(side))?, other.show(symbols(side.other()))?);
                let is_same = own == other;
                (is_same || !without_hashes(&own).eq(without_hashes(&other))).then_some(is_same)
            }
        }
    }

    /// The node that plays the same part in the partner step.
    fn counterpart(&self, SidedNode { side, node }: SidedNode) -> Option<NodeId> {
        let (own, other) = (self.runs[side], self.runs[side.other()]);
        let (step, role) = (own.flow().step_of(node), own.flow().role_of(node));
        if !matches!(role, Role::Stored(_) | Role::StoredElement | Role::Returned | Role::Branch) {
            return None;
        }
        let is_twin = |&twin: &NodeId| match (role, other.flow().role_of(twin)) {
            (Role::Stored(name), Role::Stored(twin)) => {
                own.trace.symbols[name] == other.trace.symbols[twin]
            }
            (role, twin) => role == twin,
        };
        let partner = self.partner(side, step)?;
        // A loop on one line can put any number of nodes in one step.
        const MAX_NODES: usize = 500;
        let earlier =
            &own.nodes_of(step)[..own.nodes_of(step).partition_point(|&earlier| earlier < node)];
        if earlier.len() > MAX_NODES {
            return None;
        }
        let nth = earlier.iter().filter(|&&earlier| own.flow().role_of(earlier) == role).count();
        let twins = other.nodes_of(partner).iter().take(MAX_NODES);
        twins.copied().filter(is_twin).nth(nth)
    }

    /// An edited condition may be negated or reordered, so where the runs went next tells more
    /// than its value does. `Some(false)` if they parted, and otherwise `None`.
    fn went_the_same_way(
        &self,
        side: Side,
        steps: [StepId; 2],
        same_value: Option<bool>,
    ) -> Option<bool> {
        let next_pair = |skip_new_lines: bool| {
            let [own, other] = [(side, steps[0]), (side.other(), steps[1])].map(|(side, step)| {
                let is_new =
                    |step| self.partner(side, step).is_none() && self.is_edited(side, step);
                let on_line = |later| {
                    self.runs[side].trace.step(later).site == self.runs[side].trace.step(step).site
                };
                let mut later = self.runs[side].around(step).1.iter().copied().take(100);
                later.find(|&later| !(on_line(later) || skip_new_lines && is_new(later)))
            });
            own.map_or(other.is_none(), |own| other.is_some() && self.partner(side, own) == other)
        };
        match (next_pair(true), same_value) {
            (false, _) => Some(false),
            (true, Some(false)) if !next_pair(false) => Some(false),
            (true, _) => None,
        }
    }
}

/// The parts of a text around the identity hashes in it, as in `Cart@1b6d3586`, which differ in every run.
fn without_hashes(text: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_HASH: usize = 6;
    text.split('@').enumerate().map(|(index, part)| {
        let rest = part.trim_start_matches(|c| matches!(c, '0'..='9' | 'a'..='f'));
        if index > 0 && part.len() - rest.len() >= SHORTEST_HASH { rest } else { part }
    })
}
