//! The dependence graph of a run. `docs/explaining.md` states which dependences belong in it.

use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use oxc_index::define_nonmax_u32_index_type;

use super::packed::{PackedValues, Pool, pack_node, unpack_node};
use super::rows::PackedRows;
use super::{ObjectId, StepId, Symbol, Value};
use crate::lang::frameworks::Relation;

define_nonmax_u32_index_type! {
    /// Nodes are numbered in the order they arose, and depend only on earlier ones.
    pub struct NodeId;
}

#[derive(Default)]
pub struct Flow {
    nodes: PackedRows<5>,
    roles: Pool<Role>,
    values: PackedValues,
    /// Which nodes only hand on a value. Worked out when the flow is complete and first asked.
    pub(super) copies: OnceLock<FixedBitSet>,
    edges: Vec<Edge>,
    /// The edges along which a summary of library code hands on a value unchanged.
    carriers: FixedBitSet,
    /// In the order they ran.
    pub assertions: Vec<Assertion>,
    /// Set if an exception other than a failed assertion ended the test.
    pub crash: Option<Crash>,
    /// Those of the test's other rows.
    pub further_crashes: Vec<Crash>,
    /// Every exception but those of assertions, in order.
    pub throws: Vec<Throw>,
    /// Values whose origin lies outside the trace, in order, each with what gave it.
    pub untraced: Vec<(NodeId, Symbol)>,
    /// The library calls that changed an object, in order, each as a node for what it was passed.
    pub changes: Vec<(NodeId, ObjectId)>,
}

/// One value that the run produced, or one decision that it took.
#[derive(Clone, Copy, Debug)]
pub struct FlowNode {
    pub step: StepId,
    pub role: Role,
    pub value: Value,
    /// The decision that made this node run: a branch in its method, else whatever made the call run.
    pub control: Option<NodeId>,
}

// The columns of a node.
const STEP: usize = 0;
const ROLE: usize = 1;
const VALUE: usize = 2;
const CONTROL: usize = 3;
const EDGES_END: usize = 4;

/// Why one node depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// The value was computed from the other.
    Data,
    /// The other is the reference through which a field or an element was reached.
    Address,
    /// The other chose an element of an array or a list.
    Index,
    /// The other decided that this one runs.
    Control,
    /// The other is a check that would have thrown, had it gone the other way.
    Guard,
    /// The other is a branch that skipped a write of this variable: a potential dependence.
    SkippedWrite,
    /// A summary of library code says so.
    Library,
}

/// A dependence on an earlier node. The kind takes the low three bits.
#[derive(Clone, Copy)]
pub struct Edge(u32);

impl Edge {
    pub fn new(kind: EdgeKind, target: NodeId) -> Self {
        Self((target.index() as u32) << 3 | kind as u32)
    }

    #[inline]
    pub fn kind(self) -> EdgeKind {
        use EdgeKind::*;
        const KINDS: [EdgeKind; 8] =
            [Data, Address, Index, Control, Guard, SkippedWrite, Library, Library];
        KINDS[self.0 as usize & 7]
    }

    pub fn target(self) -> NodeId {
        NodeId::new(self.0 as usize >> 3)
    }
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
        class: Symbol,
        offset: u32,
    },
    /// An argument that the framework passed to the step's method, from one of its annotations.
    /// Both numbers count from 0.
    Supplied {
        parameter: u8,
        invocation: u16,
    },
    /// Stored in the local, parameter or field of this name.
    Stored(Symbol),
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
    pub relation: Relation,
    /// Depends on the actual value and all that it holds, and on what made the assertion run.
    pub node: NodeId,
    /// Depends on the expected value, and on the traced code that compared the two.
    pub comparison: Option<NodeId>,
    /// As `String.valueOf` or `Arrays.deepToString` prints it.
    pub actual: Option<String>,
    pub expected: Option<String>,
    /// Whether it compared strings.
    pub is_text: bool,
    /// Whether one of the two was null, which prints as a string could.
    pub has_null: bool,
    /// Whether the test passed the actual value in the place of the expected one.
    pub is_swapped: bool,
    /// Where the exception that it checked was thrown.
    pub thrown: Option<NodeId>,
    /// What the test itself says about the check.
    pub description: Option<String>,
    /// The library's message, if the check did not hold.
    pub complaint: Option<String>,
    /// Whether it made the test fail.
    pub failed: bool,
}

impl Assertion {
    /// For the actual or the expected value.
    pub fn is_string(&self, value: &str) -> bool {
        self.is_text && !(self.has_null && value == "null")
    }

    pub fn new(step: StepId, method: &str, relation: Relation, node: NodeId) -> Self {
        let (comparison, actual, expected, thrown, description, complaint) = Default::default();
        let (method, is_text, is_swapped, failed) = (method.into(), false, false, false);
        Self {
            step,
            method,
            relation,
            node,
            comparison,
            actual,
            expected,
            is_text,
            has_null: false,
            is_swapped,
            thrown,
            description,
            complaint,
            failed,
        }
    }
}

/// An exception at the place where it arose.
#[derive(Clone, Copy, Debug)]
pub struct Throw {
    pub node: NodeId,
    pub class: Symbol,
    pub message: Option<Symbol>,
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
        edges: impl IntoIterator<Item = Edge>,
        control: Option<NodeId>,
    ) -> NodeId {
        self.edges.extend(edges);
        let (role, value) = (self.roles.add(role), self.values.pack(value));
        let edges_end = self.edges.len() as u32;
        self.nodes.push([step.index() as u32, role, value, pack_node(control), edges_end]);
        NodeId::new(self.nodes.count() - 1)
    }

    /// Gives the newest node one more dependence.
    pub fn add_edge(&mut self, edge: Edge) {
        if let Some(newest) = self.nodes.last_mut() {
            self.edges.push(edge);
            newest[EDGES_END] += 1;
        }
    }

    /// Notes that the newest node has the very value of one of its operands.
    pub fn mark_carrier(&mut self, operand: NodeId) {
        let Some(newest) = self.ids().next_back() else { return };
        if let Some(edge) = self.edge_range(newest).find(|&it| self.edges[it].target() == operand) {
            if self.carriers.len() <= edge {
                self.carriers.grow(2 * edge + 1);
            }
            self.carriers.insert(edge);
        }
    }

    /// The operand that a library handed on, as `list.get` does with what `list.add` stored.
    pub fn carried_from(&self, id: NodeId) -> Option<NodeId> {
        self.edge_range(id).find(|&it| self.carriers.contains(it)).map(|it| self.edges[it].target())
    }

    pub fn throw_at(&self, node: NodeId) -> Option<&Throw> {
        self.throws.binary_search_by_key(&node, |throw| throw.node).ok().map(|at| &self.throws[at])
    }

    pub fn change_at(&self, node: NodeId) -> Option<ObjectId> {
        self.changes
            .binary_search_by_key(&node, |change| change.0)
            .ok()
            .map(|at| self.changes[at].1)
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.count()
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + size_of_val(&self.edges[..]) + self.values.bytes()
    }

    /// In the order they arose.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        (0..self.nodes.count()).map(NodeId::new)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, FlowNode)> + Clone {
        self.ids().map(|id| (id, self.node(id)))
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> FlowNode {
        let value = self.values.unpack(self.nodes.get(id.index(), VALUE));
        FlowNode {
            step: self.step_of(id),
            role: self.role_of(id),
            value,
            control: self.control_of(id),
        }
    }

    /// These two are quicker than [`Self::node`], for passes over all edges.
    #[inline]
    pub fn step_of(&self, id: NodeId) -> StepId {
        StepId::new(self.nodes.get(id.index(), STEP) as usize)
    }

    #[inline]
    pub fn role_of(&self, id: NodeId) -> Role {
        self.roles.get(self.nodes.get(id.index(), ROLE))
    }

    #[inline]
    fn control_of(&self, id: NodeId) -> Option<NodeId> {
        unpack_node(self.nodes.get(id.index(), CONTROL))
    }

    /// Every dependence of a node, its control last.
    #[inline]
    pub fn edges(&self, id: NodeId) -> impl Iterator<Item = Edge> {
        let control = self.control_of(id).map(|control| Edge::new(EdgeKind::Control, control));
        self.edges[self.edge_range(id)].iter().copied().chain(control)
    }

    #[inline]
    fn edge_range(&self, id: NodeId) -> Range<usize> {
        let start = if id == 0 { 0 } else { self.nodes.get(id.index() - 1, EDGES_END) };
        start as usize..self.nodes.get(id.index(), EDGES_END) as usize
    }
}
