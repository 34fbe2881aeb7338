//! "Where did this value come from?"

use super::{Debugger, Variable};
use crate::traces::trace::{Edge, EdgeKind, NodeId, Role, StepId, Value};

impl Debugger {
    /// The stop at the line that made a variable's value, passing over those that only copied it.
    pub fn origin(&self, variable: &Variable, now: StepId) -> Option<StepId> {
        let flow = self.run.flow();
        let source = |&node: &NodeId| {
            if let Some(element) = flow.carried_from(node) {
                return Some(element);
            }
            // Where a branch skipped a write, the value is the one from before.
            let carries = |edge: &Edge| match edge.kind() {
                EdgeKind::SkippedWrite => flow.node(edge.target()).role != Role::Branch,
                kind => matches!(kind, EdgeKind::Data | EdgeKind::Library),
            };
            flow.edges(node)
                .filter(carries)
                .max_by_key(|it| it.target())
                .filter(|_| flow.is_copy(node))
                .map(Edge::target)
        };
        let own = variable.node.or_else(|| self.store_of(variable, now))?;
        // The stack holds booleans and chars as ints.
        let plain = |node| match flow.node(node).value {
            Value::Bool(truth) => Value::Int(truth.into()),
            Value::Char(unit) => Value::Int(unit.into()),
            value => value,
        };
        let copies = std::iter::successors(Some(own), source)
            .take_while(|&it| [Value::Unknown, plain(own)].contains(&plain(it)));
        let made = copies.filter(|&it| plain(it) != Value::Unknown).last().unwrap_or(own);
        // A variable that only a later read shows has that read for its node.
        Some(flow.node(made).step).filter(|&it| it < now).map(|it| self.stop_of(it))
    }

    /// Microbat's accesses name no node, so it is the latest store of that name and value.
    fn store_of(&self, variable: &Variable, now: StepId) -> Option<NodeId> {
        let trace = &self.run.trace;
        let role = Role::Stored(trace.symbols.find(&variable.name).filter(|_| self.is_microbat())?);
        let mut nodes = trace.flow.nodes();
        nodes
            .rfind(|(_, it)| it.step < now && it.role == role && it.value == variable.value)
            .map(|it| it.0)
    }
}
