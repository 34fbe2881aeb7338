//! How far each node of a slice is from its roots, in the effort that a reader needs to get there.

use oxc_index::{IndexVec, index_vec};

use super::{Edge, EdgeKind, Flow, NodeId, Role, Value};

const UNREACHED: u16 = u16::MAX;

pub struct Distances(IndexVec<NodeId, u16>);

impl Distances {
    /// Over the edges of a [`super::Slice`].
    pub fn new(flow: &Flow, roots: &[NodeId]) -> Self {
        Self::over(flow, roots, |edge| flow.carries_inputs(edge))
    }

    /// Also through guards, which pass on no value but can be at fault.
    pub fn with_guards(flow: &Flow, roots: &[NodeId]) -> Self {
        Self::over(flow, roots, |_| true)
    }

    fn over(flow: &Flow, roots: &[NodeId], follows: impl Fn(Edge) -> bool) -> Self {
        let mut distances = index_vec![UNREACHED; flow.node_count()];
        roots.iter().for_each(|&root| distances[root] = 0);
        for id in distances.indices().rev() {
            if distances[id] == UNREACHED {
                continue;
            }
            let here = distances[id];
            for edge in flow.edges(id).filter(|&edge| follows(edge)) {
                let there = beyond(flow, id, here, edge);
                distances[edge.target()] = distances[edge.target()].min(there);
            }
        }
        Self(distances)
    }

    pub fn of(&self, node: NodeId) -> Option<u16> {
        Some(self.0[node]).filter(|&distance| distance != UNREACHED)
    }

    /// A shortest way from a node that was reached to a root.
    pub fn way_from(&self, flow: &Flow, start: NodeId) -> Vec<NodeId> {
        let mut way = vec![start];
        for (id, distance) in self.all().filter(|&(id, _)| id > start) {
            let last = way[way.len() - 1];
            let is_shortest = |edge: Edge| {
                edge.target() == last && beyond(flow, id, distance, edge) == self.0[last]
            };
            if flow.edges(id).any(is_shortest) {
                way.push(id);
            }
        }
        way
    }

    /// The nodes that were reached, in the order they arose.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (NodeId, u16)> {
        self.0.iter_enumerated().filter(|(_, it)| **it != UNREACHED).map(|(id, it)| (id, *it))
    }
}

/// The distance of an edge's target, by way of a node at this distance.
#[inline]
fn beyond(flow: &Flow, from: NodeId, distance: u16, edge: Edge) -> u16 {
    let own = if flow.is_copy(from) { 0 } else { 2 };
    distance.saturating_add(own + length(flow, from, edge)).min(UNREACHED - 1)
}

/// Where a value came from matters more than why its line ran, and that more than whose field it is.
#[inline]
fn length(flow: &Flow, from: NodeId, edge: Edge) -> u16 {
    let is_decision = || flow.role_of(edge.target()) == Role::Branch;
    let by_kind = match edge.kind() {
        EdgeKind::Data | EdgeKind::Library => 0,
        EdgeKind::SkippedWrite if !is_decision() => return 0,
        EdgeKind::Control if is_decision() => 2,
        EdgeKind::Index | EdgeKind::SkippedWrite => 4,
        EdgeKind::Control | EdgeKind::Guard => 8,
        EdgeKind::Address => 12,
    };
    by_kind + u16::from(flow.step_of(edge.target()) != flow.step_of(from))
}

impl Flow {
    /// Whether a node only hands on a value, as `this.size = size` and `return size` do.
    pub fn is_copy(&self, id: NodeId) -> bool {
        let copies = || self.ids().filter(|&id| self.hands_on(id)).map(NodeId::index).collect();
        self.copies.get_or_init(copies).contains(id.index())
    }

    fn hands_on(&self, id: NodeId) -> bool {
        if matches!(self.role_of(id), Role::Constant { .. } | Role::Branch) {
            return false;
        }
        let node = self.node(id);
        let is_value = |edge: &Edge| matches!(edge.kind(), EdgeKind::Data | EdgeKind::Library);
        let mut operands = self.edges(id).filter(is_value);
        let source = operands.next().map(|edge| self.node(edge.target()).value);
        match (node.role, source, operands.next()) {
            // The node of a null reference that threw has the value null.
            (Role::Derived, Some(Value::Null | Value::Int(_)), _)
                if self.throw_at(id).is_some() =>
            {
                false
            }
            (Role::Derived, None, _) => {
                self.edges(id).any(|edge| edge.kind() == EdgeKind::SkippedWrite)
            }
            (Role::Derived, Some(source), None) => source == node.value || source == Value::Unknown,
            // `i++` is a store of another number.
            (Role::Stored(_) | Role::StoredElement | Role::Returned, Some(source), None) => {
                !matches!((source, node.value), (Value::Int(old), Value::Int(new)) if old != new)
            }
            _ => false,
        }
    }
}
