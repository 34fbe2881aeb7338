//! The backward dynamic slice: everything that some nodes depend on.

use fixedbitset::FixedBitSet;

use super::{Edge, EdgeKind, Flow, NodeId, Role};

pub struct Slice(FixedBitSet);

impl Slice {
    /// Follows the edges that [`Flow::dependences`] gives.
    pub fn new(flow: &Flow, roots: &[NodeId]) -> Self {
        let mut members = FixedBitSet::with_capacity(flow.node_count());
        members.extend(roots.iter().map(|root| root.index()));
        // Nodes depend only on earlier ones, so one pass from the end finds them all.
        for id in flow.ids().rev() {
            if members[id.index()] {
                flow.dependences(id).for_each(|earlier| members.insert(earlier.index()));
            }
        }
        Self(members)
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.0[node.index()]
    }

    /// In the order they arose.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.ones().map(NodeId::new)
    }
}

impl Flow {
    /// The nodes through which an input can reach this one, its control last.
    pub fn dependences(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges(id).filter(|&edge| self.carries_inputs(edge)).map(Edge::target)
    }

    /// The same without the control.
    pub fn operands(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let is_operand =
            |&edge: &Edge| edge.kind() != EdgeKind::Control && self.carries_inputs(edge);
        self.edges(id).filter(is_operand).map(Edge::target)
    }

    #[inline]
    pub(super) fn carries_inputs(&self, edge: Edge) -> bool {
        match edge.kind() {
            // Otherwise every value that a guard checks would be an input of all that follows.
            EdgeKind::Guard => false,
            // A literal index only says which element is meant.
            EdgeKind::Index => !matches!(self.role_of(edge.target()), Role::Constant { .. }),
            _ => true,
        }
    }
}
