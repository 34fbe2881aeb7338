//! How often a verdict must come again before it is believed.

use super::FailingTest;
use crate::diagnose::changes::ChangeId;
use crate::traces::trace::Trace;

/// For a run in which chance had a part.
pub const REPEATS: usize = 4;
/// If the traces do not show the change at work either, chance is the likelier cause.
const SUSPICIOUS_REPEATS: usize = 10;

/// For the claim that `lead` makes the test fail.
pub fn repeats(test: &FailingTest, lead: ChangeId) -> usize {
    let may_vary = test.contrast.runs().into_iter().any(|it| may_vary(&it.trace))
        || test.allowance.leaves_files(test.tree().root());
    match (may_vary, test.contrast.is_seen_at_work(lead)) {
        (true, true) => REPEATS,
        (true, false) if test.changes().all[lead].is_code() => SUSPICIOUS_REPEATS,
        (true, false) => REPEATS,
        (false, true) => 0,
        // A library may have drawn what the recording does not show.
        (false, false) => 1,
    }
}

pub fn may_vary(trace: &Trace) -> bool {
    !trace.draws.is_empty() || trace.threads.iter().filter(|it| !it.steps.is_empty()).count() > 1
}
