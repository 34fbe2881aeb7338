//! The dependence graph of a run. `docs/traces.md` states which dependences belong in it.

use super::{StepId, Text, Value};

/// Nodes are numbered in the order they arose, and depend only on earlier ones.
pub type NodeId = u32;

#[derive(Default)]
pub struct Flow {
    nodes: Vec<Node>,
    operands: Vec<NodeId>,
    /// In the order they ran.
    pub assertions: Vec<Assertion>,
    /// Set if an exception other than a failed assertion ended the test.
    pub crash: Option<Crash>,
}

/// One value that the run produced, or one decision that it took.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub step: StepId,
    pub role: Role,
    pub value: Value,
    /// The decision that made this node run: a branch in its method, else whatever made the call run.
    pub control: Option<NodeId>,
    operands_end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A constant that the compiler placed on the step's line: a literal, `null`, a folded
    /// expression, an enum constant or a class. Equal constants of one line are counted from 0.
    Constant {
        nth: u16,
    },
    /// An array made on the step's line, which stands for its length too. Counted likewise.
    NewArray {
        nth: u16,
    },
    /// A value written at this byte offset in the source of this class.
    Written {
        class: Text,
        offset: u32,
    },
    /// An argument that the framework passed to the step's method, from one of its annotations.
    /// Both numbers count from 0.
    Supplied {
        parameter: u8,
        invocation: u16,
    },
    /// Stored in the local, parameter or field of this name.
    Stored(Text),
    StoredElement,
    Returned,
    /// A condition or a switch. Its value tells the ways apart.
    Branch,
    /// Anything else that was computed from its operands.
    Derived,
}

#[derive(Clone, Debug)]
pub struct Assertion {
    /// The step that called the assertion method.
    pub step: StepId,
    pub method: String,
    /// Depends on the actual value and all that it holds, and on what made the assertion run.
    pub node: NodeId,
    /// As `String.valueOf` or `Arrays.deepToString` prints it.
    pub actual: Option<String>,
    pub expected: Option<String>,
    pub failed: bool,
}

#[derive(Clone, Debug)]
pub struct Crash {
    /// Depends on the bad index, the null reference or the exception, at the step that threw.
    pub node: NodeId,
    /// The bad index, `null`, or else the exception's message.
    pub value: Option<String>,
    /// The exception's class, if recorded.
    pub exception: Option<String>,
}

impl Flow {
    pub fn add(
        &mut self,
        step: StepId,
        role: Role,
        value: Value,
        operands: impl IntoIterator<Item = NodeId>,
        control: Option<NodeId>,
    ) -> NodeId {
        self.operands.extend(operands);
        let operands_end = self.operands.len() as u32;
        self.nodes.push(Node { step, role, value, control, operands_end });
        self.nodes.len() as NodeId - 1
    }

    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// For a recorder that learns the final order of steps last.
    pub fn renumber_steps(&mut self, new_id: impl Fn(StepId) -> StepId) {
        let assertions = self.assertions.iter_mut().map(|assertion| &mut assertion.step);
        for step in self.nodes.iter_mut().map(|node| &mut node.step).chain(assertions) {
            *step = new_id(*step);
        }
    }

    /// The operands of a node, then its control.
    pub fn dependences(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.operands(id).iter().copied().chain(self.node(id).control)
    }

    /// The data dependences of a node.
    pub fn operands(&self, id: NodeId) -> &[NodeId] {
        let start = id.checked_sub(1).map_or(0, |before| self.node(before).operands_end);
        &self.operands[start as usize..self.node(id).operands_end as usize]
    }
}
