//! Calls, entries and returns.

use std::rc::Rc;

use super::Replay;
use super::assertions::EndedCall;
use super::frame::{Caller, ShadowFrame};
use super::journal::Provenance;
use super::library::{Callback, EscapeLevel, PendingCall};
use super::plan::MethodPlan;
use super::value::{JvmValue, ShadowValue};
use crate::lang::frameworks::library::is_pure;
use crate::lang::jvm::{InvokeKind, Op};
use crate::traces::recording::events::Observed;
use crate::traces::recording::probes::Probe;
use crate::traces::trace::{Location, Role};

impl<'p> Replay<'p> {
    pub(super) fn begin_call(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        how: InvokeKind,
        at: u16,
    ) -> Option<()> {
        let plan = Rc::clone(&frame.plan);
        let callee = plan.callees.get(&at)?;
        let count = callee.signature.parameters.len() + usize::from(how.has_receiver());
        let arguments = frame.pop_many(count)?;
        let mut call = PendingCall::new(
            callee.member,
            callee.signature.clone(),
            how.has_receiver(),
            arguments,
        );
        call.assertion =
            callee.assertion.map(|it| if how.has_receiver() { it.after_receiver() } else { it });
        let previous = plan.op(frame.at.saturating_sub(1));
        call.follows_new_array = matches!(previous, Op::NewArray { .. } | Op::StoreElement);
        call.shows_operands = callee.shows_operands;
        if call.shows_operands {
            self.expect_operands();
        }
        call.guards_before = self.guards.len();
        if how == InvokeKind::Dynamic {
            call.site = plan.class.pool.dynamic(at).map(|site| (&plan.class.pool, site));
        }
        let work = self.shadow.journal.work();
        self.shadow.prepare(&mut call);
        self.shadow.limit_bulk(&call, JvmValue::Unknown, self.shadow.journal.work() - work);
        frame.call = Some(Box::new(call));
        Some(())
    }

    pub(super) fn finish_call(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        seen: Option<Observed>,
    ) -> Option<()> {
        let mut call = frame.call.take()?;
        let &Op::Invoke(_, callee) = frame.op() else { return None };
        let is_constructor = frame.plan.callees.get(&callee)?.member.name == "<init>";
        if let (true, Some(Observed::Reference(number))) = (is_constructor, seen) {
            self.shadow.heap.bind(call.receiver().object()?, number);
            if call.is_entered && frame.plan.probes[frame.at] != Probe::This {
                self.shadow.journal.new_objects.push(call.receiver().object()?);
            }
        }
        let val = seen.map_or(JvmValue::Unknown, |seen| self.shadow.heap.observed(seen));
        let work = self.shadow.journal.work();
        let node = match call.returned {
            Some((label, returned)) => {
                if !is_constructor && seen.is_some() {
                    self.shadow.log_read(
                        Location::Returned,
                        label,
                        ShadowValue { val, ..returned },
                    );
                }
                returned.node
            }
            None => {
                let receiver =
                    self.shadow.heap.class_name(call.receiver().val, &self.shadow.journal.symbols);
                if !is_pure(call.member.owner, call.member.name, receiver) {
                    self.last_impure_call = Some(frame.step);
                }
                call.via.extend(self.literals(frame));
                match self.check_assertion(EndedCall {
                    frame,
                    call: &call,
                    result: val,
                    thrown: None,
                }) {
                    Some(result) => result,
                    None => {
                        let node = self.shadow.summarise(&mut call, val);
                        self.note_proxy(frame.step, &call, node);
                        let is_plain = seen.is_some() && self.shadow.heap.mutable(val).is_none();
                        if let Some(label) = frame.plan.callees[&callee].result.filter(|_| is_plain)
                        {
                            self.shadow.log_read(
                                Location::Returned,
                                label,
                                ShadowValue { val, node },
                            );
                        }
                        node
                    }
                }
            }
        };
        self.shadow.limit_bulk(&call, val, self.shadow.journal.work() - work);
        if call.returned.is_none() {
            self.shadow.library_returned(&call, val, node);
        }
        self.shadow.close(&call);
        frame.passing = frame.passing.filter(|_| !call.threw());
        match frame.plan.probes[frame.at] {
            Probe::Value(_) if !is_constructor => frame.stack.push(ShadowValue { val, node }),
            // A new string or box is immutable, so its sources go on the reference.
            Probe::Value(_)
                if self.shadow.heap.mutable(val).is_none() && call.returned.is_none() =>
            {
                frame.stack.last_mut()?.node = node;
            }
            _ => {}
        }
        Some(())
    }

    /// Starts the method being entered once all its parameters have been reported.
    pub(super) fn enter_when_ready(&mut self) {
        let is_ready = |(plan, seen): &mut (Rc<MethodPlan<'p>>, Vec<JvmValue>)| {
            seen.len() + usize::from(plan.method.is_constructor()) >= plan.parameters.len()
        };
        let Some((plan, seen)) = self.thread().entering.take_if(is_ready) else { return };
        if plan.method.name == self.test.method && self.thread().frames.is_empty() {
            self.main_thread.get_or_insert(self.current);
        }
        let mut caller = self.thread().frames.pop();
        let id = self.shadow.journal.add_call(caller.as_ref().map(|caller| caller.step));
        let mut frame = ShadowFrame::new(plan, id);
        frame.guard = caller.as_ref().and_then(|caller| caller.guard);
        let is_direct = |caller: &&mut ShadowFrame<'p>| {
            caller.call.as_ref().is_some_and(|call| call.enters(frame.plan.member(), &seen))
        };
        let in_step = match caller.as_mut().filter(is_direct) {
            Some(caller) => self.enter_directly(caller, &mut frame, seen),
            None if frame.plan.method.name == "<clinit>" => Some(()),
            None => self.enter_from_library(caller.as_mut(), &mut frame, seen),
        };
        if let Some(mut caller) = caller {
            caller.site = None;
            self.thread().frames.push(caller);
        }
        frame.focus(&mut self.shadow.journal);
        self.run(frame, in_step);
    }

    fn enter_directly(
        &mut self,
        caller: &mut ShadowFrame<'p>,
        frame: &mut ShadowFrame<'p>,
        seen: Vec<JvmValue>,
    ) -> Option<()> {
        caller.focus(&mut self.shadow.journal);
        let call = caller.call.as_mut()?;
        call.is_entered = true;
        if frame.plan.method.is_constructor() && !call.has_receiver {
            call.arguments.insert(0, self.shadow.new_object());
            call.has_receiver = true;
        }
        if !call.via.is_empty() {
            self.shadow.journal.control = self.shadow.journal.merge(call.via.iter().copied());
        }
        // Through a function, an argument may have been boxed or widened on its way.
        let mut arguments = call.arguments.clone();
        arguments.iter_mut().rev().zip(seen.iter().rev()).for_each(|(slot, val)| slot.val = *val);
        frame.entry = Caller::Direct;
        self.bind_parameters(frame, &arguments)
    }

    fn enter_from_library(
        &mut self,
        caller: Option<&mut ShadowFrame<'p>>,
        frame: &mut ShadowFrame<'p>,
        seen: Vec<JvmValue>,
    ) -> Option<()> {
        frame.base_control = caller.as_ref().and_then(|caller| caller.control());
        if let Some(caller) = &caller {
            self.shadow.journal.step = caller.step;
        }
        self.shadow.library_calls_back(caller.as_ref().and_then(|it| it.call.as_deref()), &seen);
        frame.focus(&mut self.shadow.journal);
        let is_root = caller.is_none();
        let call = caller.and_then(|caller| caller.call.as_deref_mut());
        let mut entry = self.shadow.begin_callback(call, frame.plan.member(), &seen);
        let this = frame.plan.method.is_constructor().then(|| self.shadow.new_object());
        if is_root && entry.stage_call.is_none() {
            self.supply(&frame.plan, this, &mut entry.arguments[entry.captured..]);
        }
        let arguments: Vec<ShadowValue> = this.into_iter().chain(entry.arguments).collect();
        self.bind_parameters(frame, &arguments)?;
        frame.entry =
            Caller::Callback { function: entry.function, arguments, stage_call: entry.stage_call };
        Some(())
    }

    fn bind_parameters(
        &mut self,
        frame: &mut ShadowFrame<'p>,
        arguments: &[ShadowValue],
    ) -> Option<()> {
        let plan = Rc::clone(&frame.plan);
        frame.base_control = self.shadow.journal.control;
        for (&(slot, label), argument) in plan.parameters.iter().zip(arguments) {
            *frame.local(slot)? = if slot == 0 && !plan.method.is_static {
                // The receiver chose which method runs.
                let this = self.shadow.derive(argument.val, [argument.node]);
                frame.base_control = this.node;
                self.shadow.journal.set_this(frame.id, this.object());
                this
            } else {
                self.shadow.assign(
                    Location::Parameter { class: plan.class_name, call: Some(frame.id) },
                    label,
                    argument.val,
                    [argument.node],
                )
            };
        }
        Some(())
    }

    pub(super) fn exit(&mut self, method: usize) {
        let Some(mut frame) = self.take_frame_of(method) else { return };
        frame.focus(&mut self.shadow.journal);
        if frame.is_lost && frame.gap.is_none() {
            self.shadow.ran_unrecorded(frame.locals.iter().map(|it| it.val));
        }
        // The class may have been initialised for a test that was cut out, which then used it.
        if self.lacks_other_tests
            && matches!(frame.entry, Caller::Initialiser)
            && self.thread().frames.is_empty()
        {
            self.shadow.give_up_all();
        }
        let result = match frame.op() {
            _ if frame.is_lost => ShadowValue::unknown(frame.gap.as_ref().and_then(|it| it.node)),
            Op::Return(None) if frame.plan.method.is_constructor() => {
                frame.locals.first().copied().unwrap_or_default()
            }
            Op::Return(None) => ShadowValue::default(),
            Op::Return(Some(_)) => {
                let ShadowValue { val, node } = frame.stack.pop().unwrap_or_default();
                ShadowValue { val, node: self.log_return(&frame.plan, val, node) }
            }
            _ => {
                self.lose(&mut frame);
                ShadowValue::default()
            }
        };
        if self.thread().frames.is_empty() && matches!(frame.entry, Caller::Callback { .. }) {
            self.check_property(&frame, result);
            self.collect_rows(&frame.plan, result);
        }
        if matches!(frame.entry, Caller::Callback { .. }) {
            self.give_to_library(&frame, result.val);
        }
        self.hand_back(frame, result, false);
    }

    fn give_to_library(&mut self, callback: &ShadowFrame<'p>, result: JvmValue) {
        let caller = self.threads[self.current].frames.last();
        if let Some(call) = caller.and_then(|it| it.call.as_deref()) {
            return self.shadow.library_took(call, result);
        }
        let class = &callback.plan.class.name;
        let rest_of_test = self.test.class.strip_prefix(&class.replace('/', "."));
        let is_test = rest_of_test.is_some_and(|it| it.is_empty() || it.starts_with('$'));
        if callback.plan.method.is_constructor() && is_test {
            self.shadow.escape_annotated_fields(class, result);
        } else {
            self.shadow.escape(result, EscapeLevel::Reflection);
        }
    }

    fn log_return(&mut self, plan: &MethodPlan<'p>, val: JvmValue, from: Provenance) -> Provenance {
        let value = plan.result.typed(self.shadow.heap.value(val));
        let node = self.shadow.journal.node(Role::Returned, value, [from]);
        self.shadow.journal.write(Location::Returned, plan.result, value, node);
        node
    }

    /// Gives the result or the exception of a finished frame to whoever called it.
    pub(super) fn hand_back(&mut self, frame: ShadowFrame<'p>, result: ShadowValue, threw: bool) {
        let call =
            self.threads[self.current].frames.last_mut().and_then(|it| it.call.as_deref_mut());
        match (frame.entry, call) {
            (Caller::Direct, Some(call)) => call.returned = Some((frame.plan.result, result)),
            (Caller::Callback { function, arguments, stage_call }, call) => {
                let callback = Callback { name: &frame.plan.method.name, arguments, result, threw };
                self.shadow.end_callback(call, function, stage_call, callback);
            }
            _ => {}
        }
    }
}
