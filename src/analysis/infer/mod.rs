//! Infers the dependences of a trace that records only lines and variables, as Microbat's do.
//!
//! The source is replayed along the recorded steps. The trace says which way each branch went and
//! which method each call reached; the source says which operand went where, literals included.
//! The replay computes values to tell elements and keys apart, and the recorded values correct it.
//! Wherever it loses step, it goes on from the line that the trace shows.

mod assertions;
mod bare;
mod callbacks;
mod calls;
mod cursor;
mod eval;
mod failure;
mod heap;
mod ir;
mod library;
mod lower;
mod machine;
mod places;
mod program;
mod stepping;
mod sway;

use super::groups::CallTree;
use super::source::Sources;
use crate::progress::Progress;
use crate::trace::{Flow, Trace};
use machine::Machine;
use program::Program;

/// Enough for [`machine::MAX_DEPTH`] levels of replay in a debug build.
const STACK_SIZE: usize = 64 << 20;

pub fn flow(
    trace: &mut Trace,
    calls: &CallTree,
    sources: &mut Sources,
    progress: &dyn Progress,
) -> anyhow::Result<Flow> {
    let mut texts = std::mem::take(&mut trace.texts);
    let replayed = std::thread::scope(|scope| {
        let replay = || Machine::replay(trace, calls, Program::new(sources, &mut texts), progress);
        let thread =
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, replay)?;
        anyhow::Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    trace.texts = texts;
    progress.proceed()?;
    let (flow, is_complete) = replayed?;
    if !is_complete {
        let note = "a loop that Microbat recorded as one step ran too long to follow; record the test with jglean";
        trace.notes.push(note.into());
    }
    Ok(flow)
}
