//! The backward slice: everything that some nodes depend on.

use crate::trace::{Flow, NodeId};

pub struct Slice(Vec<bool>);

impl Slice {
    pub fn new(flow: &Flow, roots: &[NodeId]) -> Self {
        let mut members = vec![false; flow.nodes().len()];
        for &root in roots {
            members[root as usize] = true;
        }
        // Nodes depend only on earlier ones, so one pass from the end finds them all.
        for id in (0..members.len() as NodeId).rev() {
            if members[id as usize] {
                flow.dependences(id).for_each(|earlier| members[earlier as usize] = true);
            }
        }
        Self(members)
    }

    /// In the order they arose.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        (0..).zip(&self.0).filter_map(|(id, &is_member)| is_member.then_some(id))
    }
}
