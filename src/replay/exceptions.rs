//! Where an exception came from, what it controls, and whether it ended the test.

use rustc_hash::FxHashMap;

use super::Replay;
use super::frame::{Caller, ShadowFrame};
use super::journal::Provenance;
use super::library::PendingCall;
use super::value::{JvmValue, ShadowValue};
use crate::jvm::Op;
use crate::recording::probes::Probe;
use crate::trace::{Crash, ObjectId, ObjectKind, Verdict};

#[derive(Default)]
pub struct Exceptions {
    pub messages: FxHashMap<ObjectId, String>,
    origins: FxHashMap<ObjectId, ThrowSite>,
    /// Those that left all traced code, each with whether it left the test method, and its thread.
    escaped: Vec<(ObjectId, bool, usize)>,
}

#[derive(Clone, Copy)]
struct ThrowSite {
    node: Provenance,
    /// The bad index or the null reference.
    culprit: Option<JvmValue>,
}

impl<'p> Replay<'p> {
    pub(super) fn throw(&mut self, method: usize, exception: ObjectId, handler: Option<usize>) {
        let Some(mut frame) = self.take_frame_of(method) else { return };
        let is_passing = frame.passing == Some(exception);
        // A frame that an exception merely passes through takes no further step.
        if !is_passing {
            frame.focus(&mut self.shadow.journal);
        }
        let call = frame.call.take();
        let known = self.exceptions.origins.get(&exception).copied().filter(|_| is_passing);
        let origin = known.unwrap_or_else(|| self.originate(&frame, call.as_deref(), exception));
        self.exceptions.origins.insert(exception, origin);
        let thrown = ShadowValue { val: JvmValue::Object(exception), node: origin.node };
        if let Some(call) = call {
            if !call.is_entered {
                frame.focus(&mut self.shadow.journal);
                self.check_assertion(&frame, &call, JvmValue::Unknown, Some(exception));
            }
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
        let is_test = frame.plan.method.name == self.test.method;
        match self.threads[self.current].frames.last_mut() {
            Some(caller) => caller.passing = Some(exception),
            None => self.exceptions.escaped.push((exception, is_test, self.current)),
        }
        (self.shadow.journal.step, self.shadow.journal.control) = (frame.step, frame.control());
        self.hand_back(frame, thrown, true);
    }

    /// The waiting instruction threw.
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
            (Op::GetStatic(_) | Op::PutStatic(_), _) => (Vec::new(), None),
            (op, _) => {
                let culprit = operand(usize::from(matches!(op, Op::PutField(_))));
                (vec![culprit.node], Some(culprit.val).filter(|val| *val == JvmValue::Null))
            }
        };
        ThrowSite { node: self.shadow.derive(culprit.unwrap_or(thrown), operands).node, culprit }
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

    /// Decides which assertion or which exception made the test fail.
    pub(super) fn settle_failure(&mut self, verdict: &Verdict) {
        if *verdict == Verdict::Passed {
            return;
        }
        let rank =
            |&&(_, is_test, thread): &&(_, bool, _)| (!is_test, Some(thread) != self.main_thread);
        let candidates = self.exceptions.escaped.iter().min_by_key(rank);
        let escaped = candidates.map(|escape| escape.0);
        let kind = escaped.map(|exception| self.shadow.heap.object(exception).kind);
        let all: Vec<ObjectId> = self.exceptions.escaped.iter().map(|escape| escape.0).collect();
        if self.mark_failures(&all, escaped, kind == Some(ObjectKind::AssertionError)) {
            return;
        }
        let Some((exception, origin)) =
            escaped.and_then(|it| self.exceptions.origins.get_key_value(&it))
        else {
            return;
        };
        let (heap, symbols) = (&self.shadow.heap, &self.shadow.journal.symbols);
        let value = match origin.culprit {
            Some(culprit) => heap.value(culprit).show(symbols).map(String::from),
            None => self.exceptions.messages.get(exception).cloned(),
        };
        let exception = Some(heap.class_name(JvmValue::Object(*exception), symbols).to_owned());
        let crash = origin.node.map(|node| Crash { node, value, exception });
        self.shadow.journal.flow.crash = crash.filter(|_| matches!(verdict, Verdict::Failed(_)));
    }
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
