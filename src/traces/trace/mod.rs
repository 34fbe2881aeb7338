//! One run of one test, whatever recorded it: its steps, objects and dependences.

mod collections;
mod distance;
mod escapes;
mod flow;
mod gaps;
mod groups;
pub mod known;
mod objects;
mod packed;
mod rows;
mod run;
mod sightings;
mod slice;
mod sources;
mod state;
mod stuck;
mod value;
mod verdict;
mod verify;
mod visit;

use std::ops::Range;

use oxc_index::{IndexVec, define_nonmax_u32_index_type};
use rustc_hash::FxHashMap;

use crate::lang::frameworks::chance::Chance;
use crate::lang::frameworks::globals::Global;
use crate::sources::project::TestName;

pub use collections::{CollectionEdit, CollectionItem, ItemOrder, ListPosition};
pub use distance::Distances;
pub use escapes::{Escapes, UnseenRun};
pub use flow::{Assertion, Crash, Edge, EdgeKind, Flow, NodeId, Role, Throw};
pub use gaps::{Activity, Gap, Omitted, OpenCall, ThreadStop};
pub use groups::CallTree;
pub use objects::{ClassShape, FieldShape, Object, ObjectId, ObjectKind};
pub use packed::Accesses;
pub use run::Run;
pub use sightings::{Sight, Sighting, Violation};
pub use slice::Slice;
pub use sources::{SourceStamp, Sources, key_of};
pub use state::{Binding, State, VariableKey};
pub use stuck::StuckLoop;
pub use value::{Symbol, Symbols, Value};
pub use verdict::{Failure, StackFrame, Verdict};
pub use visit::StatementKey;

define_nonmax_u32_index_type! {
    /// Steps are numbered in the order they began, whatever their thread.
    pub struct StepId;
}
define_nonmax_u32_index_type! { pub struct CallId; }
define_nonmax_u32_index_type! { pub struct SiteId; }
define_nonmax_u32_index_type! { pub struct ThreadId; }

#[derive(Default)]
pub struct Trace {
    /// Known only if the recorder stored it.
    pub test: Option<TestName>,
    pub verdict: Verdict,
    pub symbols: Symbols,
    pub sites: IndexVec<SiteId, Site>,
    pub threads: IndexVec<ThreadId, Thread>,
    /// Microbat does not order threads, so in its traces one thread's steps follow another's.
    pub steps: IndexVec<StepId, Step>,
    pub calls: IndexVec<CallId, Call>,
    pub accesses: Accesses,
    pub objects: IndexVec<ObjectId, Object>,
    /// The traced classes, by their binary names.
    pub classes: FxHashMap<Symbol, ClassShape>,
    /// The local variables of each method that ran, by [`Site::method_key`].
    pub scopes: FxHashMap<[Symbol; 3], Vec<LocalScope>>,
    /// Where a summary says that library code changed an object, in the order of the steps.
    pub library_writes: Vec<(StepId, ObjectId)>,
    pub escapes: Escapes,
    /// What library calls did to collections, in the order of the replay.
    pub collection_edits: Vec<(StepId, ObjectId, CollectionEdit)>,
    /// The objects of traced classes that traced code made with `new`. No library filled their fields.
    pub new_objects: Vec<ObjectId>,
    pub flow: Flow,
    /// The branches that skipped more code than the replay looks through, in order.
    pub partial_skips: Vec<NodeId>,
    /// What an abridged recording leaves out, in order.
    pub gaps: Vec<Gap>,
    pub open: Vec<OpenCall>,
    /// Empty unless jglean stopped the test because its time was up.
    pub stops: Vec<ThreadStop>,
    /// The last step whose library call may have changed something, or read what others change.
    pub last_impure_call: Option<StepId>,
    /// Where traced code asked a library for a random number, the time, or the like, in order.
    pub draws: Vec<Draw>,
    pub global_writes: Vec<GlobalWrite>,
    /// The size of a collection when traced code first saw it, with the latest step by then.
    pub first_sizes: FxHashMap<ObjectId, (StepId, usize)>,
    /// In order.
    pub sightings: Vec<Sighting>,
    /// The source files as they were when the test was recorded.
    pub stamps: Vec<SourceStamp>,
    /// What a reader should know about the recording, such as a method left untraced.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Draw {
    /// What the call gave.
    pub node: NodeId,
    pub chance: Chance,
}

/// A call that set what a library keeps for the whole JVM.
#[derive(Clone, Copy)]
pub struct GlobalWrite {
    pub node: NodeId,
    pub global: Global,
    /// The name of the property, or of the class with slashes.
    pub key: Option<Symbol>,
    /// Whether the old value was put back, by this write or a later one.
    pub is_undone: bool,
}

/// A line of one method.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The binary name, such as `demo.Outer$Inner`.
    pub class: Symbol,
    /// The JVM's name, such as `length`, `<init>` or `lambda$main$0`.
    pub method: Symbol,
    /// The JVM's descriptor, such as `(II)I`.
    pub descriptor: Symbol,
    /// The source file's name without folders, if recorded.
    pub file: Option<Symbol>,
    pub line: u32,
}

pub struct Thread {
    pub name: String,
    /// Whether the test method ran here. True of at most one thread.
    pub is_main: bool,
    pub steps: Vec<StepId>,
}

/// A stay on one line. A line that calls traced code has one step before the callee's and one after.
#[derive(Clone, Debug)]
pub struct Step {
    pub site: SiteId,
    pub call: CallId,
    /// The index of its first instruction, which tells what locals are in scope.
    pub instruction: u16,
    /// Indexes into [`Trace::accesses`].
    pub reads: Range<u32>,
    pub writes: Range<u32>,
}

/// One activation of a traced method.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// The nearest traced step that was running on this thread, even with library code between.
    pub caller: Option<StepId>,
    pub thread: ThreadId,
    pub this: Option<ObjectId>,
}

/// A local variable, and the instructions of its method at which it exists.
#[derive(Clone, Debug)]
pub struct LocalScope {
    pub name: Symbol,
    pub type_name: Symbol,
    pub instructions: Range<u16>,
}

/// A read or a write of a variable. Arguments are writes of the calling step.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub location: Location,
    pub name: Symbol,
    /// A primitive's keyword, `String`, or a class name.
    pub type_name: Symbol,
    pub value: Value,
    /// The node that a write made, or that gave a read its value. Microbat's traces have none.
    pub node: Option<NodeId>,
}

/// Where a variable lives. With its name, that tells it from every other variable of the run.
/// A part is `None` where the recorder did not store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A local of the step's own call.
    Local,
    /// A parameter of a method of `class`. A library's method has no call.
    Parameter {
        class: Symbol,
        call: Option<CallId>,
    },
    /// `class` declares the field.
    Field {
        object: Option<ObjectId>,
        class: Option<Symbol>,
    },
    Static {
        class: Option<Symbol>,
    },
    Element {
        array: Option<ObjectId>,
        index: u32,
    },
    Returned,
}

impl Trace {
    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id]
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.steps.raw[..])
            + size_of_val(&self.objects.raw[..])
            + self.accesses.bytes()
            + self.flow.bytes()
    }

    pub fn site_of(&self, step: StepId) -> &Site {
        &self.sites[self.step(step).site]
    }

    /// The step that called the method in which `step` ran.
    pub fn caller_of(&self, step: StepId) -> Option<StepId> {
        self.calls[self.step(step).call].caller
    }

    pub fn thread_of(&self, step: StepId) -> ThreadId {
        self.calls[self.step(step).call].thread
    }

    pub fn reads(&self, step: StepId) -> impl DoubleEndedIterator<Item = Access> + Clone {
        self.accesses.range(self.step(step).reads.clone())
    }

    pub fn writes(&self, step: StepId) -> impl DoubleEndedIterator<Item = Access> + Clone {
        self.accesses.range(self.step(step).writes.clone())
    }

    pub fn main_thread(&self) -> Option<ThreadId> {
        self.threads.position(|thread| thread.is_main).or(self.threads.indices().next())
    }

    pub fn main_steps(&self) -> &[StepId] {
        self.main_thread().map_or(&[], |main| &self.threads[main].steps)
    }

    pub fn is_on_main(&self, step: StepId) -> bool {
        Some(self.thread_of(step)) == self.main_thread()
    }

    /// How many steps of its thread came before this one.
    pub fn position_in_thread(&self, step: StepId) -> usize {
        if self.threads.len() == 1 {
            return step.index();
        }
        self.threads[self.thread_of(step)].steps.partition_point(|&other| other < step)
    }

    pub fn next_in_thread(&self, step: StepId) -> Option<StepId> {
        self.threads[self.thread_of(step)].steps.get(self.position_in_thread(step) + 1).copied()
    }

    pub fn previous_in_thread(&self, step: StepId) -> Option<StepId> {
        let position = self.position_in_thread(step).checked_sub(1)?;
        Some(self.threads[self.thread_of(step)].steps[position])
    }

    /// The first step of the traced method that this step ends by calling.
    pub fn step_into(&self, step: StepId) -> Option<StepId> {
        self.next_in_thread(step).filter(|&next| self.caller_of(next) == Some(step))
    }
}

impl Site {
    /// The class, name and descriptor of its method.
    pub fn method_key(&self) -> [Symbol; 3] {
        [self.class, self.method, self.descriptor]
    }
}

impl Access {
    /// The value as Java would show it, where the recorder saw a boolean or a char as a number.
    pub fn typed_value(&self, symbols: &Symbols) -> Value {
        match (self.value, &symbols[self.type_name]) {
            (Value::Int(number), "boolean") => Value::Bool(number != 0),
            (Value::Int(number), "char") => Value::Char(number as u16),
            (value, _) => value,
        }
    }
}

impl Location {
    /// Whether it goes with its call, as a local or a parameter does.
    pub fn is_in_frame(self) -> bool {
        matches!(self, Self::Local | Self::Parameter { .. })
    }

    pub fn is_element(self) -> bool {
        matches!(self, Self::Element { .. })
    }
}
