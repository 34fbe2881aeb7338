//! Which commit to try next, in search of the last one on which a test passes.

use std::collections::BTreeMap;

/// Each takes a build.
pub const MAX_PROBES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommitState {
    Good,
    Bad,
    /// The test cannot be built or run there.
    Skipped,
}

/// What is known of a line of commits. They are counted from the newest, 0.
pub struct Bisection {
    pub count: usize,
    pub known: BTreeMap<usize, CommitState>,
}

impl Bisection {
    /// The newest good commit, and the nearest bad one after it.
    pub fn bounds(&self) -> Option<(usize, Option<usize>)> {
        let (&good, _) = self.known.iter().find(|it| *it.1 == CommitState::Good)?;
        Some((good, self.known.range(..good).rfind(|it| *it.1 == CommitState::Bad).map(|it| *it.0)))
    }

    pub fn next(&self) -> Option<usize> {
        let is_new = |index: &usize| !self.known.contains_key(index);
        if let Some((good, bad)) = self.bounds() {
            let first = bad.map_or(0, |it| it + 1);
            return (first..good).filter(is_new).min_by_key(|it| it.abs_diff((first + good) / 2));
        }
        // Most faults are recent, so it goes back in doubling strides.
        let strides = std::iter::successors(Some(1usize), |it| it.checked_mul(2))
            .filter_map(|it| it.min(self.count).checked_sub(1));
        // Today's test seldom compiles on old code, so the good commits lie before the skipped ones.
        let gaps = self.known.iter().zip(self.known.iter().skip(1)).filter(|(a, b)| b.0 - a.0 > 1);
        let gaps = gaps.filter(|(a, b)| [a.1, b.1].contains(&&CommitState::Skipped));
        let gap = gaps.max_by_key(|(a, b)| (*a.1 == CommitState::Bad, b.0 - a.0));
        strides.take(usize::BITS as usize).find(is_new).or(gap.map(|(a, b)| (a.0 + b.0) / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The history has a letter for each commit. Returns the bounds and the number of builds.
    fn bisect(history: &str) -> (Option<(usize, Option<usize>)>, usize) {
        let mut bisection = Bisection { count: history.len(), known: BTreeMap::new() };
        while let Some(index) = bisection.next() {
            let state = match history.as_bytes()[index] {
                b'g' => CommitState::Good,
                b'b' => CommitState::Bad,
                _ => CommitState::Skipped,
            };
            bisection.known.insert(index, state);
        }
        (bisection.bounds(), bisection.known.len())
    }

    #[test]
    fn it_finds_the_last_good_commit_among_those_that_build() {
        assert_eq!(bisect("gggg"), (Some((0, None)), 1));
        assert_eq!(bisect("bb-gg"), (Some((3, Some(1))), 4));
        assert_eq!(bisect("bbbbbbbbbg----------------------").0, Some((9, Some(8))));
        assert_eq!(bisect(&("b".repeat(700) + &"g".repeat(300))), (Some((700, Some(699))), 20));
        assert_eq!(bisect("bbbbbbbbb"), (None, 5));
    }
}
