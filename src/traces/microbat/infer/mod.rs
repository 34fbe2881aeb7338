//! Infers the dependences of a trace that records only lines and variables, as Microbat's do.
//!
//! The source is replayed along the recorded steps. The trace says which way each branch went and
//! which method each call reached; the source says which operand went where, literals included.
//! The replay computes values to tell elements and keys apart, and the recorded values correct it.
//! Wherever it disagrees with the trace, it goes on from the line that the trace shows.

mod assertions;
mod bare;
mod callbacks;
mod calls;
mod cursor;
mod eval;
mod failure;
mod heap;
mod interpreter;
mod ir;
mod library;
mod lower;
mod places;
mod potential;
mod program;
mod stepping;

use super::MicrobatTrace;
use crate::base::progress::Progress;
use crate::sources::project::SourceTree;
use crate::traces::trace::{CallTree, Run, Sources, Trace};
use interpreter::Interpreter;
use program::SourceProgram;

/// Enough for [`interpreter::MAX_DEPTH`] levels of replay in a debug build.
const STACK_SIZE: usize = 64 << 20;

impl MicrobatTrace {
    /// Infers the flow from the sources in `tree`.
    pub fn into_run(mut self, tree: SourceTree, progress: &dyn Progress) -> anyhow::Result<Run> {
        let mut sources = Sources::for_trace(&self, tree);
        let calls = CallTree::new(&self);
        let mut symbols = std::mem::take(&mut self.trace.symbols);
        let replayed = std::thread::scope(|scope| {
            let replay = || {
                Interpreter::replay(
                    &self,
                    &calls,
                    SourceProgram::new(&mut sources, &mut symbols),
                    progress,
                )
            };
            let thread =
                std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, replay)?;
            anyhow::Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        progress.proceed()?;
        let (flow, is_complete) = replayed?;
        let mut trace = Trace { symbols, flow, ..self.trace };
        if !is_complete {
            let note = "a loop that Microbat recorded as one step ran too long to follow; record the test with jglean";
            trace.notes.push(note.into());
        }
        Ok(Run::new(trace, sources))
    }
}
