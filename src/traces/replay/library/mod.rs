//! Summaries of the code that is not traced. `docs/recording.md` states their rules.
//!
//! The runtime never looks inside a library object. A [`Model`] holds what was put in, and the
//! values that come out again are matched against it. Whatever has no model falls to `general`.

mod aliases;
mod arrays;
mod bulk;
mod call;
mod collections;
mod collectors;
mod contents;
mod edits;
mod escapes;
mod functions;
mod general;
mod globals;
mod mocks;
mod multiset;
mod pipeline;
mod reach;
mod sequence;
mod streams;
mod table;
mod tasks;

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::heap::{Key, ShadowHeap};
use super::journal::{Journal, Label, Provenance};
use super::program::TracedClasses;
use super::value::{JvmValue, ShadowValue};
use crate::lang::frameworks::chance;
use crate::lang::frameworks::conduct::Conduct;
use crate::lang::frameworks::library::mutates;
use crate::lang::jvm::Member;
use crate::traces::replay::heap::Contents;
use crate::traces::trace::{Draw, EdgeKind, Location, NodeId, ObjectId, Role, Value};
use collections::{Elements, IteratorModel, MapEntry, MapView};
use collectors::Collector;
use functions::Function;
use mocks::Mocks;
use pipeline::Pipeline;
use sequence::Sequence;
use streams::StreamModel;
use table::Table;

pub use call::{Callback, PendingCall};
pub use pipeline::StageCall;
pub use reach::EscapeLevel;

/// The state of a replay that all threads share.
pub struct ShadowState<'p> {
    pub program: &'p TracedClasses<'p>,
    pub heap: ShadowHeap<Model<'p>>,
    pub journal: Journal,
    /// The lambdas and method references made so far, by the name and descriptor that they call.
    functions: FxHashMap<(&'p str, &'p str), Vec<ShadowValue>>,
    followed: edits::Followed,
    aliases: aliases::Aliases,
    reach: reach::ReachGraph,
    /// Looked up once for each method, since that compares many names.
    conducts: RefCell<FxHashMap<Member<'p>, Conduct>>,
    /// Whether the recording has begun to leave out calls, so that any call may hide some.
    pub omits_calls: bool,
    /// The element that the call being summarised returns, if its summary is sure of that.
    returned_element: Provenance,
    /// The streams that are running.
    pipelines: BTreeMap<usize, Pipeline>,
    mocks: Mocks<'p>,
    globals: globals::Globals,
    pub bulk: bulk::BulkWork,
}

#[derive(Clone, Default)]
pub enum Model<'p> {
    #[default]
    None,
    Sequence(Box<Sequence>),
    Table(Box<Table>),
    /// Part or all of another collection.
    View(ObjectId, MapView),
    Iterator(Box<IteratorModel>),
    Entry(Box<MapEntry>),
    Function(Box<Function<'p>>),
    Stream(Box<StreamModel>),
    Optional(Box<Elements>),
    Collector(Box<Collector>),
    /// What these tasks or other futures will give.
    Future(Vec<ShadowValue>),
    Subject(Box<FluentSubject>),
}

/// What a fluent assertion is about.
#[derive(Clone, Default)]
pub struct FluentSubject {
    pub value: ShadowValue,
    /// What else the checks depend on, such as the results of a function that extracted a part.
    pub also: Provenance,
    pub text: Option<String>,
    pub description: Option<String>,
    /// Whether the chain has moved to a part of the value, or changed how it is compared.
    pub is_changed: bool,
    pub is_exception: bool,
    /// The exception that the code after `isThrownBy` is to throw.
    pub awaited: Option<String>,
    pub must_not_throw: bool,
}

impl Contents for Model<'_> {
    fn is_blank(&self) -> bool {
        matches!(self, Self::None)
    }

    fn entry_key(&self) -> Option<JvmValue> {
        if let Self::Entry(entry) = self { Some(entry.key.val) } else { None }
    }
}

impl<'p> ShadowState<'p> {
    pub fn new(program: &'p TracedClasses<'p>) -> Self {
        Self {
            program,
            heap: ShadowHeap::default(),
            journal: Journal::default(),
            functions: FxHashMap::default(),
            followed: edits::Followed::default(),
            aliases: aliases::Aliases::default(),
            reach: reach::ReachGraph::default(),
            conducts: RefCell::default(),
            omits_calls: false,
            returned_element: None,
            pipelines: BTreeMap::new(),
            mocks: Mocks::default(),
            globals: Default::default(),
            bulk: Default::default(),
        }
    }

    pub fn derive(
        &mut self,
        val: JvmValue,
        from: impl IntoIterator<Item = Provenance>,
    ) -> ShadowValue {
        ShadowValue { val, node: self.journal.node(Role::Derived, self.heap.value(val), from) }
    }

    /// A node with the value of `original`, which depends on more.
    fn pass_on(&mut self, original: ShadowValue, with: Provenance) -> ShadowValue {
        let passed = self.derive(original.val, [original.node, with]);
        self.journal.carries(original.node);
        passed
    }

    pub fn new_object(&mut self) -> ShadowValue {
        let object = self.heap.add_unseen(Model::None);
        self.derive(object, [])
    }

    pub fn assign(
        &mut self,
        location: Location,
        label: Label,
        val: JvmValue,
        from: impl IntoIterator<Item = Provenance>,
    ) -> ShadowValue {
        let value = label.typed(self.heap.value(val));
        let node = self.journal.node(Role::Stored(label.name), value, from);
        self.journal.write(location, label, value, node);
        ShadowValue { val, node }
    }

    pub fn log_read(&mut self, location: Location, label: Label, read: ShadowValue) -> ShadowValue {
        self.heap.name(read.val, label.name);
        self.journal.read(location, label, self.heap.value(read.val), read.node);
        read
    }

    /// Does what must happen before a call runs, as it may call back or wake another thread.
    pub fn prepare(&mut self, call: &mut PendingCall<'p>) {
        self.call_through_function(call);
        self.feed_continuation(call);
        self.hand_over_early(call);
        self.start_pipeline(call);
    }

    /// Applies the effects of a library call that returned, and says where its result came from.
    pub fn summarise(&mut self, call: &mut PendingCall<'p>, result: JvmValue) -> Provenance {
        let outer = self.journal.edge_kind.replace(EdgeKind::Library);
        let node = self.apply_summary(call, result);
        let node = self.through_globals(call, result, node);
        if let Some(chance) = chance::drawn_by(call.member) {
            self.note_draw(chance, node);
        }
        if let Some(receiver) = self.heap.mutable(call.receiver().val)
            && !call.is_constructor()
            && mutates(call.member.name, call.member.descriptor)
        {
            let passed = self.journal.merge(call.parameters().iter().map(|it| it.node));
            self.journal.flow.changes.extend(passed.map(|passed| (passed, receiver)));
        }
        self.follow_aliases(call, result);
        self.journal.edge_kind = outer;
        node
    }

    /// A call without a result of its own, such as `start`, gets a node for it.
    fn note_draw(&mut self, chance: chance::Chance, result: Provenance) {
        let Journal { flow, draws, step, .. } = &self.journal;
        let is_new = |&it: &NodeId| {
            flow.step_of(it) == *step && draws.last().is_none_or(|last| last.node < it)
        };
        let node = result.filter(is_new).or_else(|| self.journal.merge([]));
        self.journal.draws.extend(node.map(|node| Draw { node, chance }));
    }

    fn apply_summary(&mut self, call: &mut PendingCall<'p>, result: JvmValue) -> Provenance {
        if call.member.is_boxing() {
            return call.argument_or_receiver().node;
        }
        if call.is_constructor() && !call.has_receiver {
            call.arguments.insert(0, self.derive(result, []));
            call.has_receiver = true;
        }
        self.log_strings(call);
        self.returned_element = None;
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
                if is_void {
                    return None;
                }
                let node = self.derive(result, sources).node;
                self.journal.carries(self.returned_element.take());
                node
            }
            None => self.general_call(call, result),
        }
    }

    /// Forgets what was kept for a call that has ended, one way or another.
    pub fn close(&mut self, call: &PendingCall<'p>) {
        if let Some(id) = call.pipeline {
            self.pipelines.remove(&id);
        }
    }

    /// Notes that a branch skipped this call, if the call would have changed its receiver.
    pub fn skip_change(
        &mut self,
        receiver: JvmValue,
        callee: Member<'_>,
        key: Key,
        branch: Provenance,
    ) -> Option<()> {
        let receiver =
            self.heap.mutable(receiver).filter(|_| mutates(callee.name, callee.descriptor))?;
        let id = match &self.heap.parts(receiver).model {
            Model::Iterator(iterator) if callee.name == "remove" => iterator.source?,
            Model::Iterator(_) | Model::Stream(_) | Model::Subject(_) => return None,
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
    fn log_strings(&mut self, call: &PendingCall<'p>) {
        for (position, argument) in call.parameters().iter().enumerate() {
            let is_string =
                self.heap.class_name(argument.val, &self.journal.symbols) == "java.lang.String";
            if let (true, text @ Value::Text(_)) = (is_string, self.heap.value(argument.val)) {
                let owner = self.journal.symbols.intern(&call.member.owner.replace('/', "."));
                let label = self.journal.label(&format!("arg{position}"), "Ljava/lang/String;");
                self.journal.write(
                    Location::Parameter { class: owner, call: None },
                    label,
                    text,
                    argument.node,
                );
            }
        }
    }
}

/// What a summary returns: the sources of the result, or `None` if it does not cover the call.
type CallSummary = Option<Vec<Provenance>>;
