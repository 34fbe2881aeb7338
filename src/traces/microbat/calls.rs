//! Groups steps into calls, which Microbat records only as links between steps.

use super::table::StoredStep;
use crate::traces::trace::{Call, Location, StepId, Trace};

/// Fills in the calls of the thread whose steps start at `first`.
pub fn link(trace: &mut Trace, first: StepId, stored: &[StoredStep]) {
    // The latest step under each parent, with a last place for steps that have none.
    let mut latest_child: Vec<Option<u32>> = vec![None; stored.len() + 1];
    for (index, step) in (0..).zip(stored) {
        let sibling =
            latest_child[step.parent.map_or(stored.len(), |at| at as usize)].replace(index);
        let continued = sibling
            .filter(|&before| continues(trace, first + before as usize, first + index as usize));
        let call =
            continued.map(|before| trace.step(first + before as usize).call).unwrap_or_else(|| {
                let is_real = |&parent: &u32| {
                    let resumes = stored[parent as usize].step_over.is_some();
                    resumes
                        || !is_next_fixture(trace, first + parent as usize, first + index as usize)
                };
                let caller = step.parent.filter(is_real).map(|parent| first + parent as usize);
                trace.calls.push(Call { caller, thread: trace.threads.next_idx(), this: None })
            });
        trace.steps[first + index as usize].call = call;
    }
}

/// Microbat names each line after the first method that ran it, so only the method's name tells:
/// a field's line belongs to every constructor.
fn continues(trace: &Trace, before: StepId, step: StepId) -> bool {
    let (old, new) = (trace.site_of(before), trace.site_of(step));
    // A line also writes the results of included library methods.
    let is_own_result = |name: &str| {
        name.split_once('#').is_some_and(|(class, _)| class == &trace.symbols[old.class])
    };
    let mut writes = trace.writes(before);
    let returned = writes.any(|write| {
        write.location == Location::Returned && is_own_result(&trace.symbols[write.name])
    });
    let enters_a_lambda = trace.symbols[new.method].starts_with("lambda$");
    old.class == new.class && (old.method == new.method || enters_a_lambda) && !returned
}

/// Microbat makes the last step of a constructor or a set-up method the parent of whatever JUnit
/// runs next.
fn is_next_fixture(trace: &Trace, parent: StepId, step: StepId) -> bool {
    let is_closing_brace = trace.reads(parent).chain(trace.writes(parent)).next().is_none();
    let ends_a_method =
        is_closing_brace || &trace.symbols[trace.site_of(parent).method] == "<init>";
    let callee = trace.site_of(step);
    let could_be_a_fixture =
        &trace.symbols[callee.descriptor] == "()V" && &trace.symbols[callee.method] != "<init>";
    trace.caller_of(parent).is_none() && ends_a_method && could_be_a_fixture
}
