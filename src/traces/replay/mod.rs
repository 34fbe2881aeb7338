//! Steps through the recorded bytecode with a shadow stack and heap, to find every dependence.
//!
//! A frame runs ahead (`execute`) until it reaches an instruction whose outcome only the JVM knew,
//! and waits there. The next event of its thread says whether that instruction completed (`memory`,
//! `calls`), entered another traced method (`calls`), or threw (`exceptions`). Calls that enter no
//! traced method are summarised by `library`.

mod assertions;
mod calls;
mod exceptions;
mod execute;
mod frame;
mod gaps;
mod heap;
mod journal;
mod library;
mod memory;
mod plan;
mod program;
mod rows;
mod sightings;
mod skipped;
#[cfg(test)]
mod tests;
mod value;

use std::rc::Rc;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use crate::base::bytes::{ByteReader, Damage};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::sources::project::TestName;
use crate::traces::recording::Recording;
use crate::traces::recording::events::{Event, Events, Observed};
use crate::traces::trace::{Gap, NodeId, ObjectId, Sighting, StepId, Symbol, ThreadStop, Trace};
use assertions::Assertions;
use exceptions::Exceptions;
use frame::ShadowFrame;
use journal::Provenance;
use library::ShadowState;
use plan::MethodPlan;
use program::TracedClasses;
use rows::Rows;
use value::{JvmValue, ShadowValue};

/// How much work goes by between two looks at whether the user has cancelled.
const PROGRESS_WORK: usize = 1 << 18;
/// A replay may do this much work, and [`WORK_PER_BYTE`] more for each byte of events read.
const FREE_WORK: usize = 100_000_000;
const WORK_PER_BYTE: usize = 400;
/// Work is counted roughly in proportion to memory.
const SLOT_WORK: usize = 4;
const OBJECT_WORK: usize = 24;
const USUAL_SLOTS: usize = 16;

const TOO_COSTLY: &str = "the trace takes more memory to replay than its size allows";

struct Replay<'p> {
    test: &'p TestName,
    shadow: ShadowState<'p>,
    plans: FxHashMap<usize, Option<Rc<MethodPlan<'p>>>>,
    threads: Vec<ShadowThread<'p>>,
    current: usize,
    main_thread: Option<usize>,
    statics: FxHashMap<Symbol, ShadowValue>,
    /// The branches passed so far whose other arm would have thrown.
    guards: Vec<Provenance>,
    partial_skips: Vec<NodeId>,
    assertions: Assertions,
    exceptions: Exceptions,
    rows: Rows,
    /// Whether a framework tries the test on many samples.
    is_property: bool,
    /// The first method whose events stopped fitting its code.
    lost_in: Option<String>,
    gaps: Vec<Gap>,
    /// Stands for the latest turns that were left out.
    latest_gap: Provenance,
    stops: Vec<ThreadStop>,
    sightings: Vec<Sighting>,
    first_sizes: FxHashMap<ObjectId, (StepId, usize)>,
    last_impure_call: Option<StepId>,
    /// Whether other tests ran in the same JVM before this one, and were cut out of the events.
    lacks_other_tests: bool,
}

#[derive(Default)]
struct ShadowThread<'p> {
    frames: Vec<ShadowFrame<'p>>,
    /// A method that was entered, and those of its parameters that have been reported.
    entering: Option<(Rc<MethodPlan<'p>>, Vec<JvmValue>)>,
}

pub fn replay(recording: &Recording, progress: &dyn Progress) -> Result<Trace> {
    let program = TracedClasses::parse(&recording.classes)?;
    let mut machine = Replay::new(&program, &recording.test);
    machine.rows = Rows::after(recording.earlier_rows);
    let mut events = Events::new(ByteReader::new(&recording.events));
    let (mut reported, mut reported_work) = (0, 0);
    progress.stage("Replaying the trace", Some(recording.events.len() as u64));
    loop {
        let (offset, work) = (events.offset(), machine.shadow.journal.work());
        machine.shadow.journal.max_work = FREE_WORK + WORK_PER_BYTE * offset;
        if machine.shadow.journal.is_full() {
            machine.omit_rest();
            let note = format!("{TOO_COSTLY}; record it with a lower {}", Setting::MaxSteps);
            return Ok(machine.finish(recording, Some(note)));
        }
        let stray = || Damage { offset, cause: "an event of no known thread or method".into() };
        let handled = events.next().and_then(|event| {
            event.map(|event| machine.handle(event).ok_or_else(stray)).transpose()
        });
        if handled.context("the events are damaged")?.is_none() {
            break;
        }
        if work - reported_work >= PROGRESS_WORK {
            progress.advance((offset - reported) as u64);
            progress.proceed()?;
            (reported, reported_work) = (offset, work);
        }
    }
    Ok(machine.finish(recording, None))
}

impl<'p> Replay<'p> {
    fn new(program: &'p TracedClasses<'p>, test: &'p TestName) -> Self {
        Self {
            test,
            shadow: ShadowState::new(program),
            plans: FxHashMap::default(),
            threads: Vec::new(),
            current: 0,
            main_thread: None,
            statics: FxHashMap::default(),
            guards: Vec::new(),
            partial_skips: Vec::new(),
            assertions: Assertions::default(),
            exceptions: Exceptions::default(),
            rows: Rows::default(),
            is_property: false,
            lost_in: None,
            gaps: Vec::new(),
            latest_gap: None,
            stops: Vec::new(),
            sightings: Vec::new(),
            first_sizes: FxHashMap::default(),
            last_impure_call: None,
            lacks_other_tests: false,
        }
    }

    /// `None` if no recorder could have written this event.
    fn handle(&mut self, event: Event) -> Option<()> {
        let ShadowState { heap, journal, .. } = &mut self.shadow;
        if matches!(
            event,
            Event::NewThread(_) | Event::Type(..) | Event::Object { .. } | Event::Enter(_)
        ) {
            journal.charge(OBJECT_WORK);
        }
        match event {
            Event::NewThread(name) => {
                journal.add_thread(name);
                self.threads.push(ShadowThread::default());
                self.switch_to(self.threads.len() - 1);
            }
            _ if self.threads.is_empty() => return None,
            Event::Thread(thread) => self.switch_to(thread),
            Event::Type(name, kind) => heap.add_type(journal.symbols.intern(&name), kind),
            Event::Object { type_number, content } => {
                heap.add_described(type_number, content, &mut journal.symbols);
                // Only a call that was cut out introduces an object outside all calls.
                let thread = self.thread();
                if thread.frames.is_empty()
                    && thread.entering.is_none()
                    && self.main_thread.is_none()
                {
                    self.lacks_other_tests = true;
                    self.shadow.give_up_all();
                }
            }
            Event::Size(collection, size) => {
                let collection = heap.observed(Observed::Reference(collection)).object()?;
                // A test that was cut out may have seen it first, and changed it since.
                if let Some(latest) =
                    journal.step_count().checked_sub(1).filter(|_| !self.lacks_other_tests)
                {
                    self.first_sizes.insert(collection, (StepId::new(latest), size));
                }
            }
            Event::Message(exception, text) => {
                let exception = heap.observed(Observed::Reference(exception)).object()?;
                self.exceptions.messages.insert(exception, text);
            }
            Event::Operand(position, text) => self.learn_operand(position, text, false),
            Event::Printed(position, text) => self.learn_operand(position, text, true),
            Event::Collected(message) => {
                if let Some(call) = self.waiting_call() {
                    call.collected = Some(message);
                }
            }
            Event::Enter(method) => {
                self.thread().entering = Some((self.plan(method)?, Vec::new()));
                self.enter_when_ready();
            }
            Event::Value(observed) => self.observe(observed),
            Event::Mark(_) => return None,
            Event::Done => self.resume(None),
            // These fail for a frame that was lost before its gap began, which is no damage.
            Event::Gap { number, head } => _ = self.begin_gap(number, head),
            Event::GapEnd(turns) => _ = self.end_gap(turns),
            Event::Resumed { instruction, locals } => {
                _ = self.resume_after_gap(instruction, locals)
            }
            Event::Local(slot) => _ = self.expect_local(slot),
            Event::Omitted(method) => self.omit_calls(method)?,
            Event::Full => self.omit_rest(),
            Event::Stopped(stop) => self.stops.push(*stop),
            Event::Sighted(sight) => self.sighted(*sight),
            Event::Exit(method) => self.exit(method),
            Event::Thrown { method, exception, handler } => {
                let exception = heap.observed(Observed::Reference(exception)).object()?;
                self.throw(method, exception, handler);
            }
        }
        Some(())
    }

    fn observe(&mut self, observed: Observed) {
        let val = self.shadow.heap.observed(observed);
        if let Some((_, parameters)) = &mut self.thread().entering {
            parameters.push(val);
            self.enter_when_ready();
        } else if self.take_local(val).is_none() {
            self.resume(Some(observed));
        }
    }

    /// Completes the instruction that the top frame waits at.
    fn resume(&mut self, observed: Option<Observed>) {
        if let Some(mut frame) = self.thread().frames.pop() {
            let completed = if frame.is_lost { None } else { self.complete(&mut frame, observed) };
            self.run(frame, completed);
        }
    }

    /// Runs a frame ahead if it is still in step, and puts it back on its thread.
    fn run(&mut self, mut frame: ShadowFrame<'p>, in_step: Option<()>) {
        if in_step.and_then(|()| self.run_ahead(&mut frame)).is_none() {
            self.lose(&mut frame);
        }
        self.thread().frames.push(frame);
    }

    fn lose(&mut self, frame: &mut ShadowFrame<'p>) {
        frame.is_lost = true;
        let MethodPlan { class, method, .. } = *frame.plan;
        self.lost_in
            .get_or_insert_with(|| format!("{}.{}", class.name.replace('/', "."), method.name));
    }

    /// Takes the innermost frame of a method off its thread, dropping those above it.
    fn take_frame_of(&mut self, method: usize) -> Option<ShadowFrame<'p>> {
        let thread = self.thread();
        thread.entering = None;
        let found = thread.frames.iter().rposition(|frame| frame.plan.number == method);
        let searched = thread.frames.len() - found.unwrap_or(0);
        self.shadow.journal.charge(searched);
        self.thread().frames.drain(found?..).next()
    }

    fn switch_to(&mut self, thread: usize) {
        self.current = thread;
        self.shadow.journal.switch_to(thread);
    }

    fn thread(&mut self) -> &mut ShadowThread<'p> {
        &mut self.threads[self.current]
    }

    fn plan(&mut self, method: usize) -> Option<Rc<MethodPlan<'p>>> {
        let ShadowState { program, journal, .. } = &mut self.shadow;
        let plan = self.plans.entry(method);
        let plan = plan
            .or_insert_with(|| MethodPlan::new(program, method, journal).map(Rc::new))
            .clone()?;
        // The caller goes on to make a frame. Its size comes from the file, so it counts as work.
        let slots = usize::from(plan.code.max_locals) + usize::from(plan.code.max_stack);
        journal.charge(slots.saturating_sub(USUAL_SLOTS) * SLOT_WORK);
        Some(plan)
    }

    /// The verdict stays the framework's, even if the replay gave up. `gave_up` says why it did.
    fn finish(mut self, recording: &Recording, gave_up: Option<String>) -> Trace {
        let verdict = recording.verdict.clone();
        self.find_failures(&verdict);
        let open = self.open_calls();
        let mut notes = recording.notes.clone();
        notes.extend(gave_up);
        notes.extend(self.lost_in.map(|method| format!("part of {method} could not be replayed")));
        if self.rows.was_search_cut {
            notes.push("the test has too many rows to search, so its arguments may not be traced to the row that gave them".into());
        }
        if self.shadow.bulk.has_collapsed {
            notes.push("large collections were copied or searched so often that they are followed as a whole, not element by element".into());
        }
        let test = Some(recording.test.clone());
        let ShadowState { program, heap, mut journal, .. } = self.shadow;
        let (objects, classes) = (heap.into_objects(), program.shapes(&mut journal));
        let stamps = recording.sources.clone();
        let (gaps, stops, last_impure_call) = (self.gaps, self.stops, self.last_impure_call);
        let mut trace = Trace {
            test,
            verdict,
            notes,
            stamps,
            objects,
            classes,
            gaps,
            open,
            stops,
            last_impure_call,
            partial_skips: self.partial_skips,
            sightings: self.sightings,
            first_sizes: self.first_sizes,
            ..journal.finish(self.main_thread)
        };
        trace.notes.extend(trace.note_on_gaps());
        trace
    }
}
