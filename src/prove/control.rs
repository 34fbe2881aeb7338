//! Whether a test has failed at the same place and in the same way as when it was recorded.

use crate::lang::frameworks::limits::is_about_resources;
use crate::traces::trace::{Failure, Run, Verdict};

/// A number of this many digits is taken for a hash, a port or a time.
const SHORTEST_ARBITRARY_NUMBER: usize = 5;

/// For a verdict on today's sources, whose lines are those of the recorded `run`.
pub fn fails_at_the_same_place(run: &Run, verdict: &Verdict) -> bool {
    let (then, now) = match (&run.trace.verdict, verdict) {
        (Verdict::Failed(then), Verdict::Failed(now)) => (then, now),
        (Verdict::CutShort(_), now) => return now.is_bad(),
        _ => return false,
    };
    let own_frames = |failure: &Failure| {
        let own = failure.stack.iter().filter(|it| run.sources.of_class(&it.class).is_some());
        own.map(|it| (it.class.clone(), it.line)).collect::<Vec<_>>()
    };
    // Time, stack and memory run out anywhere.
    then.exception == now.exception
        && (is_about_resources(&then.exception, &then.message)
            || own_frames(then) == own_frames(now))
}

/// Leaves aside what differs between any two copies of a project.
pub fn says_the_same(one: &Verdict, other: &Verdict) -> bool {
    match (one, other) {
        (Verdict::Failed(one), Verdict::Failed(other)) => {
            one.exception == other.exception
                && (is_about_resources(&one.exception, &one.message)
                    || steady_words(&one.message).eq(steady_words(&other.message)))
        }
        (Verdict::CutShort(_), other) => other.is_bad(),
        _ => false,
    }
}

/// Not the paths, nor the long numbers.
fn steady_words(message: &str) -> impl Iterator<Item = &str> {
    let is_path = |part: &&str| part.matches(['/', '\\']).count() > 1;
    let is_arbitrary = |word: &&str| {
        word.len() >= SHORTEST_ARBITRARY_NUMBER && word.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let parts = message.split_whitespace().filter(move |it| !is_path(it));
    let words = parts.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '-'));
    words.filter(move |it| !is_arbitrary(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_differs_by_its_values_but_not_by_paths_or_hashes() {
        let alike = |messages: [&str; 2]| {
            let [one, other] = messages.map(|it| Verdict::Failed(Failure::with_message(it)));
            says_the_same(&one, &other)
        };
        assert!(alike(["no /home/a/x.txt in Cart@1b6d3586", "no /tmp/b/x.txt in Cart@4554617c"]));
        assert!(!alike(["expected:<3> but was:<7>", "expected:<3> but was:<-7>"]));
        assert!(!alike(["expected:<[EUR]> but was:<[USD]>", "expected:<[EUR]> but was:<[GBP]>"]));
    }
}
