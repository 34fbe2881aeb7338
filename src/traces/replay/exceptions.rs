//! Where an exception came from, what it controls, and whether it ended the test.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Replay;
use super::assertions::EndedCall;
use super::frame::{Caller, ShadowFrame};
use super::journal::Provenance;
use super::library::PendingCall;
use super::value::{JvmValue, ShadowValue};
use crate::lang::frameworks::{is_skip, reports_collected};
use crate::lang::jvm::Op;
use crate::traces::recording::probes::Probe;
use crate::traces::trace::{Crash, Failure, ObjectId, Symbol, Throw, Verdict};

#[derive(Default)]
pub struct Exceptions {
    pub messages: FxHashMap<ObjectId, String>,
    origins: FxHashMap<ObjectId, ThrowSite>,
    /// The exceptions that each report of several failures stands for.
    gathered: FxHashMap<ObjectId, Vec<ObjectId>>,
    escaped: Vec<Escape>,
}

/// An exception that left all traced code.
struct Escape {
    exception: ObjectId,
    /// The class of the last method that it left, and whether that was the test.
    class: Symbol,
    is_test: bool,
    thread: usize,
}

#[derive(Clone, Copy)]
struct ThrowSite {
    node: Provenance,
    /// The bad index or the null reference.
    culprit: Option<JvmValue>,
}

impl<'p> Replay<'p> {
    pub(super) fn throw(&mut self, method: usize, exception: ObjectId, handler: Option<usize>) {
        let passing_above = self.thread().frames.last().and_then(|top| top.passing);
        let Some(mut frame) = self.take_frame_of(method) else { return };
        // When the stack overflows, the deepest frames have no room to report that they ended, so the
        // error seems to arise at the call that began the recursion. In a test that would say nothing.
        if passing_above == Some(exception) && self.is_in_test_class(&frame) {
            frame.passing = passing_above;
        }
        let is_passing = frame.passing == Some(exception);
        // A frame that an exception merely passes through takes no further step.
        if !is_passing {
            frame.focus(&mut self.shadow.journal);
        }
        let call = frame.call.take();
        if let Some(call) = call.as_deref().filter(|call| !call.is_entered) {
            frame.focus(&mut self.shadow.journal);
            self.check_assertion(EndedCall {
                frame: &frame,
                call,
                result: JvmValue::Unknown,
                thrown: Some(exception),
            });
            self.shadow.library_threw(call);
        }
        self.check_throw(&mut frame, exception);
        let known = self.exceptions.origins.get(&exception).copied().filter(|_| is_passing);
        let of_assertion = self
            .assertion_behind(exception)
            .map(|node| ThrowSite { node: Some(node), culprit: None });
        let origin = known
            .or(of_assertion)
            .unwrap_or_else(|| self.originate(&frame, call.as_deref(), exception));
        self.exceptions.origins.insert(exception, origin);
        // `assertAll` wraps what its executables threw.
        if let Some(call) =
            call.as_deref().filter(|call| reports_collected(call.member.name) && !call.is_entered)
        {
            let thrown =
                call.callbacks.iter().filter(|it| it.threw).filter_map(|it| it.result.object());
            self.exceptions
                .gathered
                .insert(exception, thrown.filter(|&it| it != exception).collect());
        }
        let thrown = ShadowValue { val: JvmValue::Object(exception), node: origin.node };
        if let Some(call) = call {
            self.note_proxy(frame.step, &call, origin.node);
            self.shadow.close(&call);
        }
        match handler {
            Some(handler) => {
                let in_step = catch(&mut frame, handler, thrown);
                self.run(frame, in_step);
            }
            None => self.unwind(frame, thrown, exception),
        }
    }

    fn unwind(&mut self, mut frame: ShadowFrame<'p>, thrown: ShadowValue, exception: ObjectId) {
        // No handler may cover `super(...)`, so a constructor that it fails in reports nothing.
        let is_in_super =
            |caller: &mut ShadowFrame<'p>| caller.plan.probes[caller.at] == Probe::This;
        while matches!(frame.entry, Caller::Direct)
            && let Some(constructor) = self.thread().frames.pop_if(is_in_super)
        {
            frame = constructor;
        }
        let (class, is_test) = (frame.plan.class_name, frame.plan.method.name == self.test.method);
        match self.threads[self.current].frames.last_mut() {
            Some(caller) => caller.passing = Some(exception),
            None => self.exceptions.escaped.push(Escape {
                exception,
                class,
                is_test,
                thread: self.current,
            }),
        }
        (self.shadow.journal.step, self.shadow.journal.control) = (frame.step, frame.control());
        self.hand_back(frame, thrown, true);
    }

    /// Adds the node for an exception that the waiting instruction threw.
    fn originate(
        &mut self,
        frame: &ShadowFrame<'p>,
        call: Option<&PendingCall<'p>>,
        exception: ObjectId,
    ) -> ThrowSite {
        let thrown = JvmValue::Object(exception);
        let operand = |depth| frame.peek(depth).unwrap_or_default();
        let (operands, culprit) = match (frame.op(), call) {
            (_, Some(call)) => self.shadow.blame(call, thrown),
            (Op::Throw, _) if operand(0).val == thrown => (self.shadow.contents(operand(0)), None),
            (Op::LoadElement(_), _) => self.blame_access(operand(1), operand(0), thrown),
            (Op::StoreElement, _) => self.blame_access(operand(2), operand(1), thrown),
            // The JVM wraps what a static initialiser threw.
            (Op::GetStatic(_) | Op::PutStatic(_), _) => {
                let inner = frame.passing.and_then(|it| self.exceptions.origins.get(&it));
                (Vec::from_iter(inner.map(|it| it.node)), None)
            }
            (op, _) => {
                let culprit = operand(usize::from(matches!(op, Op::PutField(_))));
                (vec![culprit.node], Some(culprit.val).filter(|val| *val == JvmValue::Null))
            }
        };
        let node = self.shadow.derive(culprit.unwrap_or(thrown), operands).node;
        let journal = &mut self.shadow.journal;
        let message =
            self.exceptions.messages.get(&exception).map(|text| journal.symbols.intern(text));
        let class = self.shadow.heap.object(exception).class;
        journal.flow.throws.extend(node.zip(class).map(|(node, class)| Throw {
            node,
            class,
            message,
        }));
        ThrowSite { node, culprit }
    }

    fn blame_access(
        &self,
        array: ShadowValue,
        index: ShadowValue,
        thrown: JvmValue,
    ) -> (Vec<Provenance>, Option<JvmValue>) {
        let Some(id) = array.object() else { return (vec![array.node], Some(JvmValue::Null)) };
        let is_bad_index = self.shadow.is_bad_index(thrown);
        let operands = vec![array.node, self.shadow.heap.parts(id).extent, index.node];
        (operands, is_bad_index.then_some(index.val))
    }

    /// As `Throwable.toString` prints it.
    pub(super) fn describe_exception(&self, exception: ObjectId) -> String {
        let class =
            self.shadow.heap.class_name(JvmValue::Object(exception), &self.shadow.journal.symbols);
        match self.exceptions.messages.get(&exception) {
            Some(message) => format!("{class}: {message}"),
            None => class.to_owned(),
        }
    }

    /// Decides which assertions and which exceptions made the test fail.
    pub(super) fn find_failures(&mut self, verdict: &Verdict) {
        if *verdict == Verdict::Passed {
            return;
        }
        let mut failures = self.likeliest_escapes(verdict);
        if let Verdict::Failed(failure) = verdict {
            if failures.is_empty() {
                self.mark_last_falsehood();
            } else if failure.suppressed.is_empty() && self.is_property {
                failures = vec![self.reported_try(failure, &failures)];
            }
        }
        if let ([only], Verdict::Failed(failure)) = (&mut failures[..], verdict)
            && self.assertion_behind(*only).is_none()
        {
            *only = self.wrapped_assertion(failure).unwrap_or(*only);
        }
        self.mark_failures(&failures);
        if !matches!(verdict, Verdict::Failed(_)) {
            return;
        }
        let parts = |exception: &ObjectId| {
            self.exceptions.gathered.get(exception).filter(|parts| !parts.is_empty()).cloned()
        };
        let failures: Vec<ObjectId> =
            failures.iter().flat_map(|it| parts(it).unwrap_or(vec![*it])).collect();
        for (position, &exception) in failures.iter().enumerate() {
            let crash = self.crash_of(exception);
            let flow = &mut self.shadow.journal.flow;
            if position == 0 { flow.crash = crash } else { flow.further_crashes.extend(crash) }
        }
    }

    /// A property fails on many samples while its framework shrinks one. The last is the smallest.
    fn reported_try(&self, reported: &Failure, escaped: &[ObjectId]) -> ObjectId {
        let is_quoted = |exception: &&ObjectId| {
            let message = self.exceptions.messages.get(exception);
            message.is_some_and(|own| reported.chain().any(|it| it.message.contains(own)))
        };
        *escaped.iter().rfind(is_quoted).unwrap_or(&escaped[escaped.len() - 1])
    }

    /// All of the best rank, since each row of a test can fail. Exceptions from a tear-down or
    /// another thread count only if there is no better one.
    fn likeliest_escapes(&self, verdict: &Verdict) -> Vec<ObjectId> {
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let class_of = |it: &Escape| heap.class_name(JvmValue::Object(it.exception), symbols);
        let reported = reported_failures(verdict);
        let classes: FxHashSet<&str> = reported.iter().map(|it| &*it.exception).collect();
        let frames = reported.iter().flat_map(|it| &it.stack);
        let on_stack: FxHashSet<&str> = frames.map(|it| &*it.class).collect();
        let rank = |it: &Escape| {
            let is_reported =
                [classes.contains(class_of(it)), on_stack.contains(&symbols[it.class])];
            // jqwik shrinks on a thread of its own.
            (is_reported, it.is_test, self.is_property || Some(it.thread) == self.main_thread)
        };
        let knows_classes = classes.iter().any(|it| !it.is_empty());
        // What ran before the first test of a JVM is in every recording, and may be another class's set-up.
        let is_foreign = |it: &Escape| !it.is_test && knows_classes && rank(it).0 == [false; 2];
        let escaped = self.exceptions.escaped.iter();
        let escaped = escaped.filter(|it| !is_skip(class_of(it)) && !is_foreign(it));
        let best = escaped.clone().map(rank).max();
        escaped.filter(|it| Some(rank(it)) == best).map(|it| it.exception).collect()
    }

    /// `None` for the failure of an assertion.
    fn crash_of(&self, exception: ObjectId) -> Option<Crash> {
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let origin = self
            .exceptions
            .origins
            .get(&exception)
            .filter(|_| self.assertion_behind(exception).is_none())?;
        let value = match origin.culprit {
            Some(culprit) => heap.value(culprit).show(symbols).map(String::from),
            None => self.exceptions.messages.get(&exception).cloned(),
        };
        let exception = Some(heap.class_name(JvmValue::Object(exception), symbols).to_owned());
        Some(Crash { node: origin.node?, value, exception })
    }
}

/// All exceptions that the framework's verdict mentions.
fn reported_failures(verdict: &Verdict) -> Vec<&Failure> {
    let Verdict::Failed(failure) = verdict else { return Vec::new() };
    std::iter::once(failure).chain(&failure.suppressed).flat_map(Failure::chain).collect()
}

/// The exception controls the handler, up to where that rejoins the normal path.
fn catch(frame: &mut ShadowFrame<'_>, handler: usize, thrown: ShadowValue) -> Option<()> {
    let rows = || frame.plan.code.handlers.iter().filter(|row| row.start == handler);
    let start = rows().map(|row| row.covers.start).min()?;
    let until = frame.plan.graph.handler_join(handler, start);
    frame.decisions.retain(|decision| !(start..handler).contains(&decision.made_at));
    frame.stack.clear();
    frame.at = handler;
    frame.decide(thrown.node, until);
    frame.stack.push(thrown);
    frame.passing = thrown.object();
    Some(()).filter(|()| !frame.is_lost)
}
