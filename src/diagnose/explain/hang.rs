//! Where a test that never returned is stuck, and with which values.

use super::story::binding;
use super::wording::without_package;
use crate::lang::frameworks::limits::is_time_out;
use crate::traces::trace::{
    Access, Activity, Location, NodeId, OpenCall, Role, Run, StackFrame, StepId, StuckLoop,
    ThreadStop, Value, Verdict,
};

const MAX_VALUES: usize = 6;
const MAX_THREADS: usize = 6;

pub struct Hang {
    /// Where the test's own thread stands.
    pub step: StepId,
    /// What keeps the threads where they are.
    pub roots: Vec<NodeId>,
    pub message: String,
}

/// One thread that had not ended.
struct Stuck<'r> {
    run: &'r Run,
    open: OpenCall,
    stop: Option<&'r ThreadStop>,
    in_loop: Option<StuckLoop>,
}

/// `None` unless jglean, or a time-out of the framework's, stopped the test.
pub fn find(run: &Run) -> Option<Hang> {
    let trace = &run.trace;
    let mut open = trace.open.clone();
    let start = match &trace.verdict {
        Verdict::CutShort(_) if !trace.stops.is_empty() => "did not return",
        Verdict::Failed(failure) if is_time_out(&failure.exception, &failure.message) => {
            // A framework ends a wait by an interrupt.
            let crash = run
                .flow()
                .crash
                .iter()
                .filter(|it| it.exception.as_deref() == Some("java.lang.InterruptedException"));
            open.extend(crash.map(|it| OpenCall {
                step: run.flow().node(it.node).step,
                awaited: Some(it.node),
                is_recorded: true,
            }));
            "timed out"
        }
        _ => return None,
    };
    let is_from_test = |open: &OpenCall| {
        run.stack(open.step).any(|it| run.file_of(it).is_some_and(|it| it.is_test))
    };
    open.sort_by_key(|it| (!trace.is_on_main(it.step), !is_from_test(it), it.step));
    // If the test's own thread has ended, its failure says where it waited.
    open.first().filter(|it| trace.is_on_main(it.step) || trace.verdict.passed().is_none())?;
    let threads: Vec<Stuck> =
        open.iter().take(MAX_THREADS).map(|&open| Stuck::new(run, open)).collect();
    let mut parts = vec![threads[0].words()];
    parts.extend(threads[1..].iter().map(|it| format!("thread \"{}\" {}", it.name(), it.words())));
    parts.extend(
        open.len()
            .checked_sub(MAX_THREADS)
            .filter(|&it| it > 0)
            .map(|more| format!("{more} more threads have not ended")),
    );
    let deadlock = if is_deadlock(&trace.stops) { ", in a deadlock" } else { "" };
    Some(Hang {
        step: threads[0].step(),
        roots: threads.iter().flat_map(Stuck::roots).collect(),
        message: format!("{start}{deadlock}: it {}", parts.join("; ")),
    })
}

/// Whether some threads wait for each other's locks.
fn is_deadlock(stops: &[ThreadStop]) -> bool {
    let owner_of = |stop: &&ThreadStop| {
        let name = stop.lock_owner.as_ref().filter(|_| stop.activity == Activity::Waiting)?;
        stops.iter().find(|it| it.name == *name && !std::ptr::eq(*it, *stop))
    };
    stops
        .iter()
        .any(|first| std::iter::successors(Some(first), owner_of).nth(stops.len()).is_some())
}

impl<'r> Stuck<'r> {
    fn new(run: &'r Run, open: OpenCall) -> Self {
        let name = &run.trace.threads[run.trace.thread_of(open.step)].name;
        let stop = run.trace.stops.iter().find(|it| it.name == *name);
        // A thread that waits with no limit is stuck there, whatever loop lies around the wait.
        let waits = stop.is_some_and(|it| it.activity == Activity::Waiting);
        let in_loop = StuckLoop::around(&run.trace, &run.calls, open.step).filter(|_| !waits);
        Self { run, open, stop, in_loop }
    }

    fn name(&self) -> &str {
        &self.run.trace.threads[self.run.trace.thread_of(self.open.step)].name
    }

    fn own_frame(&self) -> Option<&StackFrame> {
        self.run.trace.own_frames(&self.stop?.stack).next()
    }

    /// Taking a lock has no probe, so the trace may have run on past the line that waits for one.
    fn step(&self) -> StepId {
        if let Some(found) = &self.in_loop {
            return found.heads[2];
        }
        let is_there = |&step: &StepId| {
            let frame = self.own_frame();
            frame.is_some_and(|it| {
                it.line == self.run.trace.site_of(step).line && it.class == self.run.class_of(step)
            })
        };
        let step = self.run.back_from(self.open.step).find(is_there).unwrap_or(self.open.step);
        // The interpreter reports the line after a `synchronized` that it waits at.
        let takes_lock = |step| {
            self.run.place_of(step).span.is_some_and(|it| it.text().starts_with("synchronized"))
        };
        let is_blocked = self
            .stop
            .is_some_and(|it| it.lock_owner.is_some() && it.stack.first() == self.own_frame());
        let before = self.run.around(step).0.last().copied();
        before.filter(|&it| is_blocked && takes_lock(it) && !takes_lock(step)).unwrap_or(step)
    }

    /// Whether the trace has the line at which the thread stood, or one just before it.
    fn is_traced_to_the_end(&self) -> bool {
        let is_there = |frame: &StackFrame| {
            frame.class == self.run.class_of(self.step())
                && frame.method == self.run.method_of(self.step())
        };
        self.open.is_recorded && self.own_frame().is_none_or(is_there)
    }

    fn roots(&self) -> Vec<NodeId> {
        let run = self.run;
        let Some(found) = &self.in_loop else {
            return self
                .open
                .awaited
                .into_iter()
                .chain(run.nodes_of(self.step()).iter().copied())
                .collect();
        };
        let thread = run.trace.thread_of(self.open.step);
        let nodes = found
            .turn(true)
            .filter(|&it| run.trace.thread_of(it) == thread)
            .flat_map(|it| run.nodes_of(it));
        nodes.copied().filter(|&it| run.flow().node(it).role == Role::Branch).collect()
    }

    fn words(&self) -> String {
        let (run, step) = (self.run, self.step());
        let mut place = format!("{}:{}", run.class_of(step), run.trace.site_of(step).line);
        if let Some(found) = &self.in_loop {
            let values = unchanged(run, found).join(", ");
            return match (found.is_endless(&run.trace), values.is_empty()) {
                (true, true) => format!("is in an endless loop at {place}"),
                (true, false) => {
                    format!("is in an endless loop at {place}, where every turn has {values}")
                }
                (false, true) => format!("was still in the loop at {place}"),
                (false, false) => format!(
                    "was still in the loop at {place}, whose last recorded turns both had {values}"
                ),
            };
        }
        if let Some(frame) = self.own_frame().filter(|_| !self.is_traced_to_the_end()) {
            place = format!("{}:{}", frame.class, frame.line);
        }
        let Some(stop) = self.stop else { return format!("was still at {place}") };
        let library = stop.stack.iter().take_while(|&it| Some(it) != self.own_frame()).last();
        let library = library.filter(|it| !it.class.starts_with("jglean."));
        let call = library
            .map(|it| format!(" in {}.{}", without_package(&it.class), it.method))
            .unwrap_or_default();
        match (&stop.lock_owner, stop.activity) {
            (Some(owner), _) => {
                format!("waits at {place} for a lock that thread \"{owner}\" holds")
            }
            (None, Activity::Running) => format!("was still running{call} at {place}"),
            (None, _) => format!("waits{call} at {place}"),
        }
    }
}

/// The variables that the loop's method read with one value in both turns. Those that it writes come first.
fn unchanged(run: &Run, found: &StuckLoop) -> Vec<String> {
    let trace = &run.trace;
    let call = trace.step(found.heads[0]).call;
    let steps = found.turn(false).chain(found.turn(true)).filter(|&it| trace.step(it).call == call);
    let is_same =
        |one: &Access, other: &Access| (one.name, one.location) == (other.name, other.location);
    let reads = || steps.clone().flat_map(|it| trace.reads(it));
    let writes = || steps.clone().flat_map(|it| trace.writes(it));
    let mut steady: Vec<Access> = Vec::new();
    for read in
        found.turn(true).filter(|&it| trace.step(it).call == call).flat_map(|it| trace.reads(it))
    {
        let is_telling = !matches!(read.value, Value::Object(..) | Value::Unknown)
            && !trace.symbols[read.name].contains('$');
        if steady.len() < MAX_VALUES * 2
            && is_telling
            && !steady.iter().any(|it| is_same(it, &read))
        {
            let values: Vec<Value> = reads()
                .chain(writes())
                .filter(|it| is_same(it, &read))
                .map(|it| it.value)
                .collect();
            steady.extend(
                (values.len() > 1 && values.iter().all(|it| *it == read.value)).then_some(read),
            );
        }
    }
    steady.sort_by_key(|read| {
        (read.location == Location::Returned, !writes().any(|it| is_same(&it, read)))
    });
    steady.iter().take(MAX_VALUES).map(|&it| binding(run, it).to_string()).collect()
}
