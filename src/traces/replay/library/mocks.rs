//! Mocks: what they were told to return, and how they were called.

use rustc_hash::FxHashMap;

use super::{PendingCall, ShadowState};
use crate::lang::frameworks::mocks::{self, MockCall};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::JvmValue;
use crate::traces::trace::ObjectId;

/// A mock, or `None` for all static methods.
type Mock = Option<ObjectId>;

#[derive(Default)]
pub struct Mocks<'p> {
    /// The values to return, by the method's name where that is known.
    stubs: FxHashMap<(Option<&'p str>, Key), Provenance>,
    /// For each method, a node for all its calls so far and their arguments.
    calls: FxHashMap<Mock, FxHashMap<&'p str, Provenance>>,
    /// The arguments of those calls, for captors.
    passed: FxHashMap<Key, Provenance>,
    /// The method of the latest library call.
    latest: Option<&'p str>,
    /// If that was a call of a mock: the mock, and its entry in `calls` before.
    undo: Option<(Mock, Provenance)>,
    /// The method that `when` has named.
    stubbing: Option<&'p str>,
    /// A mock whose next call only names a method, and whether to verify it.
    primed: Option<(ObjectId, bool)>,
}

impl<'p> ShadowState<'p> {
    /// A method of the project's that ran no traced code has been replaced.
    pub fn is_mock(&self, call: &PendingCall<'p>) -> bool {
        let class = self.heap.class_name(call.receiver().val, &self.journal.symbols);
        mocks::is_mock(class) || self.program.resolve(call.member).is_some()
    }

    /// Notes what a call does to mocks, and returns what its result has from them.
    pub(super) fn mock_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> Provenance {
        let Some(part) = mocks::part_of(call.member) else {
            return self.stubbed_call(call, result);
        };
        match part {
            MockCall::When => {
                let named = match self.heap.model(call.parameters().first()?.val) {
                    super::Model::Function(it) if call.callbacks.is_empty() => {
                        Some(it.target.member.name)
                    }
                    _ => self.mocks.latest,
                };
                if let (Some((mock, before)), Some(name)) =
                    (self.mocks.undo.take(), self.mocks.latest)
                {
                    self.mocks.calls.entry(mock).or_default().insert(name, before);
                }
                self.mocks.stubbing = named;
            }
            MockCall::Returns => {
                let method = self.mocks.stubbing.filter(|_| call.has_receiver);
                for &argument in call.parameters() {
                    for value in self.members(argument).items.into_iter().chain([argument]) {
                        let key = self.heap.key(value.val);
                        self.mocks.stubs.insert((method, key), value.node);
                        // Of another method, only an object that is the very same is this stub.
                        if matches!(key, Key::Identity(_)) {
                            self.mocks.stubs.insert((None, key), value.node);
                        }
                    }
                }
            }
            MockCall::StubsNext | MockCall::VerifiesNext => {
                self.mocks.primed = Some((result.object()?, part == MockCall::VerifiesNext));
            }
            MockCall::Captured if call.member.name == "getValue" => {
                return *self.mocks.passed.get(&self.heap.key(result))?;
            }
            MockCall::Captured => {
                let mut all: Vec<Provenance> = self.mocks.passed.values().copied().collect();
                all.sort_unstable();
                return self.journal.merge(all);
            }
            MockCall::VerifiesAll => {}
        }
        None
    }

    fn stubbed_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> Provenance {
        let (mock, name, is_mock) =
            (call.receiver().object(), call.member.name, self.is_mock(call));
        let is_named_only =
            self.mocks.primed.take_if(|(primed, _)| Some(*primed) == mock).is_some();
        (self.mocks.latest, self.mocks.undo) = (Some(name), None);
        if is_mock && !is_named_only {
            let mut sources = Vec::new();
            for &argument in call.parameters() {
                self.mocks.passed.insert(self.heap.key(argument.val), argument.node);
                sources.extend(self.everything_in(argument));
            }
            let calls = self.mocks.calls.entry(mock).or_default().entry(name).or_default();
            self.mocks.undo = Some((mock, *calls));
            self.journal.extend(calls, sources);
        }
        let stub = |method| self.mocks.stubs.get(&(method, self.heap.key(result))).copied();
        stub(Some(name)).or_else(|| stub(None).filter(|_| is_mock))?
    }

    /// If this call verifies mocks, the calls that it is about.
    pub fn verified_calls(&mut self, call: &PendingCall<'p>) -> Option<Vec<Provenance>> {
        let receiver = call.receiver().object();
        if self
            .mocks
            .primed
            .take_if(|&mut (mock, verifies)| verifies && Some(mock) == receiver)
            .is_some()
        {
            let calls = self.mocks.calls.get(&receiver).and_then(|it| it.get(call.member.name));
            return Some(Vec::from_iter(calls.copied()));
        }
        if mocks::part_of(call.member)? != MockCall::VerifiesAll {
            return None;
        }
        let listed = call.parameters().iter().flat_map(|&argument| self.members(argument).items);
        let given: Vec<Mock> = listed.map(|mock| mock.object()).collect();
        let meant =
            self.mocks.calls.iter().filter(|(mock, _)| given.is_empty() || given.contains(mock));
        let mut calls: Vec<Provenance> =
            meant.flat_map(|(_, calls)| calls.values().copied()).collect();
        calls.sort_unstable();
        Some(calls)
    }
}
