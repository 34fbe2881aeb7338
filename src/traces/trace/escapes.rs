//! When code that was not recorded may have changed a variable.
//!
//! An object *escapes* when such code can reach it. From then on, each time that any such code
//! runs, the object may change.

use rustc_hash::FxHashMap;

use super::{ObjectId, StepId};

#[derive(Default)]
pub struct Escapes {
    /// The step at which each array escaped, and each object whose fields can be written.
    pub since: FxHashMap<ObjectId, StepId>,
    /// In the order of the steps, with at most one for each.
    pub runs: Vec<UnseenRun>,
    /// Those of the runs whose code could write a static field.
    pub reflective_runs: Vec<UnseenRun>,
}

/// Code that was not recorded ran during a step, or right after it.
#[derive(Clone, Copy, Debug)]
pub struct UnseenRun {
    pub step: StepId,
    /// How many of the step's reads came before all of that code.
    pub reads_before: u16,
    /// How many of the step's writes came before the last of it.
    pub writes_before: u16,
}

impl Escapes {
    /// The runs that could change an object.
    pub fn runs_with(&self, object: ObjectId) -> &[UnseenRun] {
        let Some(&since) = self.since.get(&object) else { return &[] };
        &self.runs[self.runs.partition_point(|it| it.step < since)..]
    }

    pub fn add_run(&mut self, run: UnseenRun, is_reflective: bool) {
        add(&mut self.runs, run);
        if is_reflective {
            add(&mut self.reflective_runs, run);
        }
    }

    /// Puts the runs of all threads in order.
    pub fn sort(&mut self) {
        for runs in [&mut self.runs, &mut self.reflective_runs] {
            runs.sort_by_key(|it| it.step);
            for run in std::mem::take(runs) {
                add(runs, run);
            }
        }
    }
}

fn add(runs: &mut Vec<UnseenRun>, run: UnseenRun) {
    match runs.last_mut() {
        Some(last) if last.step == run.step => {
            last.reads_before = last.reads_before.min(run.reads_before);
            last.writes_before = last.writes_before.max(run.writes_before);
        }
        _ => runs.push(run),
    }
}
