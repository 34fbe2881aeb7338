//! The control flow of one method: where the arms of each branch meet again.
//!
//! Code that can only end in a `throw` is left out, so that a guard controls its own `throw` and
//! not the rest of the method.

use super::{Code, Op};

pub struct ControlFlowGraph {
    successors: Vec<Vec<usize>>,
    /// The immediate post-dominator of each instruction from which the method can return.
    joins: Vec<Option<usize>>,
}

impl ControlFlowGraph {
    pub fn of(code: &Code) -> Self {
        let exit = code.instructions.len();
        let graph = |throws_exit: bool| {
            let successors = code.ops().map(|(index, op)| match op {
                Op::Return(_) => vec![exit],
                Op::Throw if throws_exit => vec![exit],
                _ => {
                    let mut next = op.targets();
                    next.extend(op.falls_through().then_some(index + 1));
                    next.sort_unstable();
                    next.dedup();
                    next
                }
            });
            let successors: Vec<_> = successors.chain([Vec::new()]).collect();
            Self { joins: post_dominators(&successors), successors }
        };
        Some(graph(false)).filter(|graph| graph.returns_from(0)).unwrap_or_else(|| graph(true))
    }

    /// Where the arms of a branch meet again. The method's end is one past its last instruction.
    pub fn join(&self, branch: usize) -> Option<usize> {
        self.joins[branch]
    }

    pub fn returns_from(&self, instruction: usize) -> bool {
        self.joins[instruction].is_some()
    }

    /// Whether every other way from this branch ends in a `throw`.
    pub fn is_only_way_on(&self, branch: usize, taken: usize) -> bool {
        self.successors[branch].iter().all(|next| (*next == taken) == self.returns_from(*next))
    }

    /// The instructions on the ways that a branch did not take, up to where they meet.
    pub fn untaken(&self, branch: usize, taken: usize) -> Vec<usize> {
        let others = self.successors[branch].iter().copied().filter(|next| *next != taken);
        let stops = |at| at == branch || Some(at) == self.join(branch) || !self.returns_from(at);
        let reached = self.reach(others.collect(), stops);
        (0..self.successors.len() - 1).filter(|at| reached[*at]).collect()
    }

    /// Where a handler falls back into the code that follows the `try` starting at `normal`.
    pub fn handler_join(&self, handler: usize, normal: usize) -> Option<usize> {
        let reached = self.reach(vec![normal], |_| false);
        let chain = std::iter::successors(Some(handler), |at| self.join(*at));
        chain.take(self.joins.len()).find(|at| reached[*at])
    }

    fn reach(&self, mut pending: Vec<usize>, stops: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.successors.len()];
        while let Some(at) = pending.pop() {
            if !stops(at) && !std::mem::replace(&mut reached[at], true) {
                pending.extend(&self.successors[at]);
            }
        }
        reached
    }
}

/// Cooper, Harvey and Kennedy's algorithm, run backwards from the last node.
fn post_dominators(successors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let exit = successors.len() - 1;
    let order = backward_postorder(successors);
    let mut rank = vec![0; successors.len()];
    order.iter().enumerate().for_each(|(position, node)| rank[*node] = position);
    let mut joins = vec![None; successors.len()];
    joins[exit] = Some(exit);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &node in order.iter().rev().skip(1) {
            let known = successors[node].iter().copied().filter(|next| joins[*next].is_some());
            let join = known.reduce(|mut one, mut other| {
                while one != other {
                    let earlier = if rank[one] < rank[other] { &mut one } else { &mut other };
                    *earlier = joins[*earlier].unwrap_or(exit);
                }
                one
            });
            changed |= std::mem::replace(&mut joins[node], join) != join;
        }
    }
    joins
}

fn backward_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, next) in successors.iter().enumerate() {
        next.iter().for_each(|next| predecessors[*next].push(node));
    }
    let mut seen = vec![false; successors.len()];
    let (mut order, mut path) = (Vec::new(), vec![successors.len() - 1]);
    while let Some(&node) = path.last() {
        match predecessors[node].pop() {
            Some(earlier) if !std::mem::replace(&mut seen[earlier], true) => path.push(earlier),
            Some(_) => {}
            None => order.extend(path.pop()),
        }
    }
    order
}
