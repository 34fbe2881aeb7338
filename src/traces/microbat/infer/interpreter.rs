//! The state of a replay, and how it adds nodes to the flow.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Recorded, StepCursor};
use super::heap::{HeapIndex, InferredHeap, InferredObject, Tracked};
use super::ir::{ClassId, SourceMethod};
use super::program::SourceProgram;
use crate::base::progress::Progress;
use crate::lang::frameworks::library;
use crate::traces::microbat::MicrobatTrace;
use crate::traces::trace::known::{Known, Primitive};
use crate::traces::trace::{CallId, CallTree, Edge, EdgeKind, Flow, NodeId, Role, Symbol, Value};

/// Calls and expressions nested deeper are replayed later, cut off from their arguments.
pub const MAX_DEPTH: usize = 3000;

/// How many units may run that have no step of their own: in loops on one line, or in code that
/// the trace does not show. More is allowed for each step of the trace.
const SPARE_FUEL: usize = 1_000_000;
const FUEL_PER_STEP: usize = 20;

/// The limits of [`Interpreter::width`].
const WIDTH: usize = 5000;
const NARROW_WIDTH: usize = 16;
const MAX_WIDE_OPERANDS: usize = 20_000_000;

/// An exception on its way up.
#[derive(Clone, Copy)]
pub struct Thrown {
    pub exception: Tracked,
    pub origin: ThrowCause,
}

#[derive(Clone, Copy)]
pub enum ThrowCause {
    /// An index into the flow's assertions.
    Assertion(usize),
    /// A `throw`, with the message and the class of what it threw where known.
    Throw {
        message: Option<Symbol>,
        class: Option<Symbol>,
    },
    NullReference,
    BadIndex(i64),
    Library,
}

pub type Eval<T = Tracked> = Result<T, Thrown>;

/// One activation of a method.
pub struct SourceFrame {
    pub method: Rc<SourceMethod>,
    pub locals: Vec<Tracked>,
    pub this: Tracked,
    /// Whether the cursor walks this call's own steps. Otherwise the trace does not show it.
    pub is_traced: bool,
    pub unit: usize,
    /// The decisions that are in force, innermost last, and the units over which each holds.
    pub decisions: Vec<(Range<usize>, NodeId)>,
    pub call_control: Option<NodeId>,
    /// The trace shows that the current unit does not complete.
    pub will_throw: bool,
    /// The last thing in the current unit that could have thrown.
    pub suspect: Option<Thrown>,
    /// A loop on one line ran for a number of rounds that had to be guessed.
    pub has_guessed: bool,
}

pub struct Interpreter<'t> {
    pub trace: &'t MicrobatTrace,
    pub calls: &'t CallTree,
    pub program: SourceProgram<'t>,
    pub progress: &'t dyn Progress,
    pub flow: Flow,
    pub heap: InferredHeap,
    pub statics: FxHashMap<(ClassId, Symbol), Tracked>,
    pub initialised: FxHashSet<ClassId>,
    /// The latest closure of each lambda, by the address of its method.
    pub closures: FxHashMap<*const SourceMethod, HeapIndex>,
    pub cursor: StepCursor<'t>,
    pub control: Option<NodeId>,
    /// The calls that other threads began with, and that have not been replayed yet.
    pub waiting: Vec<CallId>,
    /// Calls that were nested too deeply to replay in place.
    pub postponed: Vec<CallId>,
    /// The variable that the current call's result goes to, as recorded.
    pub hint: Option<Recorded>,
    /// What the last step of a test without source read.
    pub bare_ending: Option<NodeId>,
    /// Evaluating an operand that may not have run.
    pub is_tentative: bool,
    /// Running static code from before the recording, whose nodes are filed under the current step.
    pub is_initialising: bool,
    pub depth: usize,
    pub fuel: usize,
}

impl<'t> Interpreter<'t> {
    /// The flow, and whether the fuel lasted to the end.
    pub fn replay(
        trace: &'t MicrobatTrace,
        calls: &'t CallTree,
        program: SourceProgram<'t>,
        progress: &'t dyn Progress,
    ) -> (Flow, bool) {
        let Some(cursor) =
            calls.roots().iter().find_map(|&root| StepCursor::new(trace, calls, root))
        else {
            return (Flow::default(), true);
        };

        let is_on_main =
            |&root: &CallId| calls.first_step(root).is_some_and(|step| trace.is_on_main(step));
        let (roots, waiting): (Vec<CallId>, _) =
            calls.roots().iter().partition(|root| is_on_main(root));
        let (flow, heap, statics, initialised, closures, postponed) = Default::default();
        let fuel = SPARE_FUEL + FUEL_PER_STEP * trace.steps.len();
        let mut interpreter = Self {
            trace,
            calls,
            program,
            progress,
            flow,
            heap,
            statics,
            initialised,
            closures,
            cursor,
            waiting,
            postponed,
            fuel,
            control: None,
            hint: None,
            bare_ending: None,
            is_tentative: false,
            is_initialising: false,
            depth: 0,
        };
        // The framework calls all of these on one instance of the test class.
        let test = Tracked::constant(Known::Object(
            interpreter
                .heap
                .add(InferredObject { is_seen_whole: true, ..InferredObject::default() }),
        ));
        let mut failure = None;
        for root in roots {
            let outcome = interpreter.replay_call(root, test, None);
            failure = failure.or(outcome.err());
        }
        while let Some(call) = interpreter.postponed.pop().or_else(|| interpreter.waiting.pop()) {
            let outcome = interpreter.replay_call(call, Tracked::default(), None);
            // A test with a time limit runs on a thread of its own.
            failure = failure.or(outcome
                .err()
                .filter(|thrown| matches!(thrown.origin, ThrowCause::Assertion(_))));
        }
        interpreter.conclude(failure);
        (interpreter.flow, interpreter.fuel > 0)
    }

    pub fn text(&self, text: Symbol) -> &str {
        &self.program.symbols[text]
    }

    pub fn add(
        &mut self,
        role: Role,
        value: Value,
        operands: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        let is_kept = !self.is_initialising || matches!(role, Role::Written { .. });
        let role = if is_kept { role } else { Role::Derived };
        self.flow.add(
            self.cursor.step(),
            role,
            value,
            operands.into_iter().map(data_edge),
            self.control,
        )
    }

    /// A node that depends on all of these, without adding one where a single node will do.
    pub fn merge(&mut self, nodes: impl IntoIterator<Item = Option<NodeId>>) -> Option<NodeId> {
        let mut nodes = nodes.into_iter().flatten().peekable();
        let first = nodes.next()?;
        while nodes.next_if_eq(&first).is_some() {}
        if nodes.peek().is_none() {
            return Some(first);
        }
        Some(self.flow.add(
            self.cursor.step(),
            Role::Derived,
            Value::Unknown,
            std::iter::once(first).chain(nodes).map(data_edge),
            None,
        ))
    }

    /// A node for these values and for what a library can see in them.
    pub fn merge_contents(&mut self, values: &[Tracked]) -> Option<NodeId> {
        if values.iter().all(|value| value.object().is_none()) {
            return self.merge(values.iter().map(|value| value.node));
        }
        let nodes = self.heap.contents(values, false, self.width());
        self.merge(nodes.into_iter().map(Some))
    }

    /// How many parts of an object one use of it may depend on. A loop that keeps passing a large
    /// collection to a library would fill the memory, so the limit drops once the flow is large.
    pub fn width(&self) -> usize {
        if self.flow.edge_count() < MAX_WIDE_OPERANDS { WIDTH } else { NARROW_WIDTH }
    }

    /// A value that also depends on `more`.
    pub fn also(
        &mut self,
        value: Tracked,
        more: impl IntoIterator<Item = Option<NodeId>>,
    ) -> Tracked {
        Tracked { node: self.merge(std::iter::once(value.node).chain(more)), ..value }
    }

    /// Notes that the current code changed an object in a way that depends on `more`.
    pub fn touch(&mut self, object: HeapIndex, more: impl IntoIterator<Item = Option<NodeId>>) {
        let nodes = [self.heap[object].state, self.control].into_iter().chain(more);
        self.heap[object].state = self.merge(nodes);
    }

    pub fn allocate(&mut self, object: InferredObject) -> Tracked {
        Tracked { node: self.control, known: Known::Object(self.heap.add(object)) }
    }

    /// The node of a value being stored or returned, corrected by what the trace recorded of it.
    pub fn stored_as(
        &mut self,
        role: Role,
        mut value: Tracked,
        recorded: Option<Recorded>,
    ) -> Tracked {
        let mut shown = Value::Unknown;
        if let Some(recorded) = recorded {
            value.known = self.recall(recorded, value.known);
            shown = recorded.0.typed_value(self.program.symbols);
        }
        if let Some(object) =
            value.object().map(|id| &self.heap[id]).filter(|object| object.is_enum_constant)
        {
            shown = object.text.map_or(shown, Value::Text);
        }
        let shown = if shown == Value::Unknown { value.known.to_value() } else { shown };
        Tracked { node: Some(self.add(role, shown, value.node)), ..value }
    }

    /// A recorded value in the replay's terms. `computed` is what the replay expected.
    pub fn recall(&mut self, (access, identity): Recorded, computed: Known) -> Known {
        let type_name = self.text(access.type_name);
        let primitive = Primitive::named(type_name);
        match (access.value, identity.object) {
            (Value::Null, _) => Known::Null,
            (Value::Bool(truth), _) => Known::Bool(truth),
            (Value::Char(unit), _) => Known::Char(unit),
            (Value::Int(number), _) => Known::Long(number).convert(primitive),
            (Value::Float(number), _) => Known::Float(number),
            (Value::Double(number), _) => Known::Double(number),
            (Value::Text(text), _) if type_name == "String" => Known::String(text),
            // A variable of type Object can hold a string or a box that the replay knows better.
            _ if !matches!(computed, Known::Unknown | Known::Null | Known::Object(_)) => computed,
            (value, Some(identity)) => {
                let is_immutable = library::is_immutable(type_name);
                let id = self.heap.identify(identity, Tracked::constant(computed).object());
                let object = &mut self.heap[id];
                object.is_immutable |= is_immutable;
                if let (Value::Text(text) | Value::Object(text, _), false) =
                    (value, object.is_enum_constant)
                {
                    object.text = Some(text);
                }
                Known::Object(id)
            }
            (_, None) => computed,
        }
    }
}

impl SourceFrame {
    pub fn new(
        method: &Rc<SourceMethod>,
        this: Tracked,
        is_traced: bool,
        call_control: Option<NodeId>,
    ) -> Self {
        Self {
            method: method.clone(),
            locals: vec![Tracked::default(); method.locals.len()],
            this: Tracked::constant(this.known),
            is_traced,
            unit: 0,
            decisions: Vec::new(),
            call_control,
            will_throw: false,
            suspect: None,
            has_guessed: false,
        }
    }

    /// Whether the values recorded at the cursor are those of the current unit. A step holds only
    /// the last value of each variable, which is no use inside a loop on one line.
    pub fn sees_values(&self) -> bool {
        self.is_traced && self.method.units.get(self.unit).is_none_or(|unit| !unit.is_in_tight_loop)
    }
}

/// Inferred dependences are not told apart.
fn data_edge(target: NodeId) -> Edge {
    Edge::new(EdgeKind::Data, target)
}
