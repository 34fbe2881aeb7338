//! Summaries of the code that is not traced. `docs/recording.md` states their rules.
//!
//! The runtime never looks inside a library object. A [`Model`] holds what was put in, and the
//! values that come out again are matched against it. Whatever has no model falls to `general`.

mod arrays;
mod call;
mod collections;
mod collectors;
mod contents;
mod functions;
mod general;
mod pipeline;
mod pool;
mod sequence;
mod streams;
mod table;
mod tasks;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub use call::{Call, Callback};
pub use general::starts_with_any;
pub use pipeline::Ticket;

use self::collections::{Cursor, Entry, Members, Part};
use self::collectors::Collector;
use self::functions::Function;
use self::pipeline::Pipeline;
use self::sequence::Sequence;
use self::streams::Stream;
use self::table::Table;
use super::heap::{Heap, Key};
use super::journal::{Journal, Label, Source};
use super::program::Program;
use super::value::{ObjectId, Slot, Val};
use crate::recorder::classfile::Member;
use crate::trace::{Role, Value, Variable};

/// What all threads share.
pub struct World<'p> {
    pub program: &'p Program<'p>,
    pub heap: Heap<'p>,
    pub journal: Journal,
    /// The lambdas and method references made so far, by the name and descriptor that they call.
    functions: FxHashMap<(&'p str, &'p str), Vec<Slot>>,
    /// The streams that are running.
    pipelines: BTreeMap<usize, Pipeline>,
    /// The values that mocks were told to return.
    stubs: FxHashMap<Key, Source>,
}

#[derive(Clone, Default)]
pub enum Model<'p> {
    #[default]
    None,
    Sequence(Box<Sequence>),
    Table(Box<Table>),
    /// Part or all of another collection.
    View(ObjectId, Part),
    Cursor(Box<Cursor>),
    Entry(Box<Entry>),
    Function(Box<Function<'p>>),
    Stream(Box<Stream>),
    Optional(Box<Members>),
    Collector(Box<Collector>),
    /// What these tasks or other futures will give.
    Future(Vec<Slot>),
    /// A fluent assertion, by its index in the flow.
    Assertion(usize),
}

impl<'p> World<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self {
            program,
            heap: Heap::default(),
            journal: Journal::default(),
            functions: FxHashMap::default(),
            pipelines: BTreeMap::new(),
            stubs: FxHashMap::default(),
        }
    }

    pub fn derive(&mut self, val: Val, from: impl IntoIterator<Item = Source>) -> Slot {
        Slot { val, node: self.journal.node(Role::Derived, self.heap.value(val), from) }
    }

    pub fn new_object(&mut self) -> Slot {
        let object = self.heap.add_unseen(Model::None);
        self.derive(object, [])
    }

    pub fn assign(
        &mut self,
        variable: Variable,
        label: Label,
        val: Val,
        from: impl IntoIterator<Item = Source>,
    ) -> Slot {
        let value = label.typed(self.heap.value(val));
        self.journal.write(variable, label, value);
        Slot { val, node: self.journal.node(Role::Stored(label.name), value, from) }
    }

    pub fn log_read(&mut self, variable: Variable, label: Label, val: Val) {
        self.heap.name(val, label.name);
        self.journal.read(variable, label, self.heap.value(val));
    }

    /// Does what must happen before a call runs, as it may call back or wake another thread.
    pub fn prepare(&mut self, call: &mut Call<'p>) {
        self.call_through_function(call);
        self.feed_continuation(call);
        self.hand_over_early(call);
        self.start_pipeline(call);
    }

    /// Applies the effects of a library call that returned, and says where its result came from.
    pub fn summarise(&mut self, call: &mut Call<'p>, result: Val) -> Source {
        if call.member.is_boxing() {
            return call.argument_or_receiver().node;
        }
        if call.is_constructor() && !call.has_receiver {
            call.arguments.insert(0, self.derive(result, []));
            call.has_receiver = true;
        }
        self.log_strings(call);
        let modelled = [
            Self::dynamic_call,
            Self::stream_call,
            Self::collector_call,
            Self::array_call,
            Self::collection_call,
            Self::task_call,
        ];
        match modelled.into_iter().find_map(|summary| summary(self, call, result)) {
            Some(mut sources) => {
                sources.extend(&call.via);
                let is_void = call.signature.result == "V" && !call.is_constructor();
                if is_void { None } else { self.derive(result, sources).node }
            }
            None => self.general_call(call, result),
        }
    }

    /// Forgets what was kept for a call that has ended, one way or another.
    pub fn close(&mut self, call: &Call<'p>) {
        if let Some(id) = call.pipeline {
            self.pipelines.remove(&id);
        }
    }

    /// Notes that a branch skipped this call, if the call would have changed its receiver.
    pub fn skip_change(
        &mut self,
        receiver: Val,
        callee: Member<'_>,
        key: Key,
        branch: Source,
    ) -> Option<()> {
        let receiver = self.heap.mutable(receiver).filter(|_| general::mutates(callee))?;
        let id = match &self.heap.parts(receiver).model {
            Model::Cursor(cursor) if callee.name == "remove" => cursor.source?,
            Model::Cursor(_) | Model::Stream(_) | Model::Assertion(_) => return None,
            _ => receiver,
        };
        let (id, _) = self.collection(id);
        let parts = self.heap.parts_mut(id);
        match &mut parts.model {
            Model::Table(table) => table.skip(callee.name, key, branch, &mut self.journal),
            Model::Sequence(list) if callee.name != "set" => {
                self.journal.extend(&mut list.shape, [branch]);
            }
            _ => self.journal.extend(&mut parts.state, [branch]),
        }
        Some(())
    }

    /// Strings passed to a library are worth having as literals.
    fn log_strings(&mut self, call: &Call<'p>) {
        for (position, argument) in call.parameters().iter().enumerate() {
            let is_string =
                self.heap.class_name(argument.val, &self.journal.texts) == "java.lang.String";
            if let (true, text @ Value::Text(_)) = (is_string, self.heap.value(argument.val)) {
                let owner = self.journal.texts.intern(&call.member.owner.replace('/', "."));
                let label = self.journal.label(&format!("arg{position}"), "Ljava/lang/String;");
                self.journal.write(Variable::Parameter(owner), label, text);
            }
        }
    }
}

/// What a summary returns: the sources of the result, or `None` if the call is not its business.
type Summary = Option<Vec<Source>>;
