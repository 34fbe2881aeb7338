//! Looks for a smallest set of changes whose undoing makes the test pass.
//!
//! It undoes the likeliest change, then ever more of the likeliest members. Once the test passes, it
//! leaves out ever smaller parts, as delta debugging does. The compiler's errors say what has to go
//! in or come out together.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::diagnose::changes::{ChangeId, ChangeSet, Changes};
use crate::diagnose::compare::REWRITE;

/// How often one set is mended before it counts as one that does not compile.
const MAX_REPAIRS: usize = 12;

/// How far down the ranking a member is worth a trial of its own.
const MAX_MEMBERS_ALONE: usize = 16;

/// A rewrite is shrunk for this many attempts. Each of its parts needs most of the others anyway.
const MAX_ATTEMPTS_ON_A_REWRITE: usize = 100;

/// What trying a set gave.
pub enum Attempt {
    Passes,
    Fails,
    /// It does not compile. These changes of the pool are involved.
    Involves(Vec<ChangeId>),
}

/// Tries a set. The second argument is the pool.
pub type Try<'a> = &'a mut dyn FnMut(&ChangeSet, &[ChangeId]) -> Result<Attempt>;

pub struct DeltaSearch<'a> {
    changes: &'a Changes,
    /// The changes that can be undone, likeliest first.
    order: &'a [ChangeId],
    attempt: Try<'a>,
    known: FxHashMap<ChangeSet, bool>,
    /// Since a set first passed.
    attempts: usize,
    /// The smallest set that has passed so far.
    pub best: Option<ChangeSet>,
    /// The changes of that set which the others need in order to compile.
    pub along: ChangeSet,
}

impl<'a> DeltaSearch<'a> {
    pub fn new(changes: &'a Changes, order: &'a [ChangeId], attempt: Try<'a>) -> Self {
        Self {
            changes,
            order,
            attempt,
            known: FxHashMap::default(),
            attempts: 0,
            best: None,
            along: ChangeSet::new(),
        }
    }

    /// `hint` mended another test.
    pub fn run(&mut self, hint: Option<&ChangeSet>) -> Result<()> {
        let likeliest: ChangeSet = self.order.iter().take(1).copied().collect();
        let mut guesses: Vec<_> = hint.cloned().into_iter().chain([likeliest.clone()]).collect();
        guesses.sort_by_key(|set| !set.is_superset(&likeliest));
        guesses.extend(ever_more(&self.by_member(self.order)));
        for set in guesses {
            if self.grow(set, self.order)? {
                break;
            }
        }
        self.shrink()
    }

    /// Tries one set, less what does not compile in it, and shrinks it if it passes.
    pub fn run_from(&mut self, set: ChangeSet) -> Result<()> {
        self.try_until_it_compiles(set, None)?;
        self.shrink()
    }

    fn shrink(&mut self) -> Result<()> {
        let members = self.by_member(&self.ranked());
        if members.len() > 1 {
            self.leave_out(members)?;
        }
        let ranked = self.ranked();
        if ranked.len() > 1 {
            self.grow([ranked[0]].into(), &ranked)?;
        }
        self.leave_out(self.ranked().into_iter().map(|id| vec![id]).collect())?;
        if self.is_tired() {
            return self.check_likeliest();
        }
        self.find_those_along()
    }

    fn is_tired(&self) -> bool {
        self.attempts >= MAX_ATTEMPTS_ON_A_REWRITE && self.best.iter().any(|it| it.len() >= REWRITE)
    }

    /// A set that is not a smallest one must at least need the change that will lead it.
    fn check_likeliest(&mut self) -> Result<()> {
        loop {
            let ranked = self.ranked();
            if !self.try_until_it_compiles(ranked[1..].iter().copied().collect(), None)?.1 {
                return Ok(());
            }
        }
    }

    /// A change is needed if the rest compiles without it. Of those that compile only together, and
    /// that no needed change calls for, the likeliest statement stands for all.
    fn find_those_along(&mut self) -> Result<()> {
        let (mut ranked, mut needed) = (self.ranked(), ChangeSet::new());
        let best = ChangeSet::from_iter(ranked.iter().copied());
        for &id in &ranked {
            let rest = &best - &ChangeSet::from([id]);
            if rest.is_empty() || self.known.contains_key(&rest) {
                needed.insert(id);
            }
        }
        ranked.sort_by_key(|&id| !self.changes.all[id].is_code());
        let mut covered = needed.clone();
        loop {
            covered = self.try_until_it_compiles(covered, Some(&ranked))?.0;
            let Some(&next) = ranked.iter().find(|it| !covered.contains(it)) else { break };
            needed.insert(next);
            covered.insert(next);
        }
        self.along = &best - &needed;
        Ok(())
    }

    /// Whether some set with all changes undone was run, and did not just fail to compile.
    pub fn has_run_all(&self) -> bool {
        self.known.keys().any(|set| set.len() == self.order.len())
    }

    /// The best set, likeliest first.
    fn ranked(&self) -> Vec<ChangeId> {
        self.order
            .iter()
            .copied()
            .filter(|id| self.best.as_ref().is_some_and(|it| it.contains(id)))
            .collect()
    }

    fn by_member(&self, ids: &[ChangeId]) -> Vec<Vec<ChangeId>> {
        let mut indexes = FxHashMap::default();
        let mut members: Vec<Vec<ChangeId>> = Vec::new();
        for &id in ids {
            let index = *indexes.entry(self.changes.member_of(id)).or_insert(members.len());
            members.resize_with(members.len().max(index + 1), Vec::new);
            members[index].push(id);
        }
        members
    }

    /// Tries the best set without ever smaller runs of its parts, the least likely first.
    fn leave_out(&mut self, mut parts: Vec<Vec<ChangeId>>) -> Result<()> {
        let mut size = parts.len();
        while size > 1 {
            size = size.div_ceil(2);
            for chunk in parts.chunks(size).rev() {
                let mut rest = self.best.clone().unwrap_or_default();
                let before = rest.len();
                rest.retain(|id| !chunk.iter().any(|part| part.contains(id)));
                if rest.len() < before && !self.is_tired() {
                    self.try_until_it_compiles(rest, None)?;
                }
            }
            parts.retain(|part| {
                self.best.iter().any(|best| part.iter().any(|id| best.contains(id)))
            });
            size = size.min(parts.len());
        }
        Ok(())
    }

    fn grow(&mut self, set: ChangeSet, within: &[ChangeId]) -> Result<bool> {
        Ok(self.try_until_it_compiles(set, Some(within))?.1)
    }

    /// Tries a set. Until it compiles, it takes in more of `within`, or with `None` gives up more.
    /// Returns what became of the set, and whether that passed.
    fn try_until_it_compiles(
        &mut self,
        mut set: ChangeSet,
        within: Option<&[ChangeId]>,
    ) -> Result<(ChangeSet, bool)> {
        for _ in 0..MAX_REPAIRS {
            if let Some(&passes) = self.known.get(&set).or(set.is_empty().then_some(&false)) {
                return Ok((set, passes));
            }
            let pool: Vec<ChangeId> = match within {
                Some(all) => all.iter().copied().filter(|id| !set.contains(id)).collect(),
                None => set.iter().copied().collect(),
            };
            self.attempts += usize::from(self.best.is_some());
            match (self.attempt)(&set, &pool)? {
                Attempt::Involves(involved) if involved.is_empty() => break,
                Attempt::Involves(involved) => set = &set ^ &BTreeSet::from_iter(involved),
                Attempt::Fails => drop(self.known.insert(set.clone(), false)),
                Attempt::Passes => {
                    self.known.insert(set.clone(), true);
                    self.best = Some(set.clone());
                    return Ok((set, true));
                }
            }
        }
        Ok((set, false))
    }
}

/// The likeliest member, the likeliest two, four and so on.
///
/// A set as large as a rewrite is slow to get to compile and to shrink, and what is left of it may be
/// arbitrary. So the small members that it would add are first tried alone.
fn ever_more(members: &[Vec<ChangeId>]) -> Vec<ChangeSet> {
    let (mut sets, mut taken) = (Vec::new(), 0);
    while taken < members.len() {
        let count = (2 * taken).clamp(1, members.len());
        let all: ChangeSet = members[..count].iter().flatten().copied().collect();
        if all.len() >= REWRITE && count <= MAX_MEMBERS_ALONE {
            let small = members[taken..count].iter().filter(|it| it.len() < REWRITE);
            sets.extend(small.map(|it| it.iter().copied().collect::<ChangeSet>()));
        }
        sets.push(all);
        taken = count;
    }
    sets
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::base::progress::Unwatched;
    use crate::sources::project::SourceTree;

    /// Twenty methods with two changes each.
    fn forty_changes() -> Changes {
        let [buggy, fixed] = [1, 2].map(|value| {
            let methods = (0..20).map(|it| format!("void m{it}() {{ a({value}); b({value}); }}"));
            SourceTree::in_memory(&[(
                "A.java".into(),
                format!("class A {{ {} }}", methods.collect::<String>()),
            )])
        });
        Changes::between([&buggy, &fixed], &Unwatched).unwrap()
    }

    #[test]
    fn a_small_member_is_tried_alone_before_it_joins_a_rewrite() {
        let ids = |range: std::ops::Range<usize>| Vec::from_iter(range.map(ChangeId::new));
        let sets = ever_more(&[ids(0..1), ids(1..3), ids(3..30), ids(30..32), ids(32..33)]);
        assert_eq!(Vec::from_iter(sets.iter().map(ChangeSet::len)), [1, 3, 2, 32, 1, 33]);
    }

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_finds_the_faults_and_what_they_compile_with(
            faults in prop::collection::btree_set(0..40usize, 1..4),
            [user, used] in [0..40usize, 0..40usize],
            order in Just(Vec::from_iter((0..40).map(ChangeId::new))).prop_shuffle(),
        ) {
            let (changes, [user, used]) = (forty_changes(), [user, used].map(ChangeId::new));
            let mut expected: ChangeSet = faults.iter().copied().map(ChangeId::new).collect();
            let (faults, mut runs) = (expected.clone(), 0);
            expected.extend(faults.contains(&user).then_some(used));
            let mut attempt = |set: &ChangeSet, pool: &[ChangeId]| {
                if set.contains(&user) && !set.contains(&used) {
                    return Ok(Attempt::Involves(pool.iter().copied().filter(|&it| it == user || it == used).collect()));
                }
                runs += 1;
                Ok(if set.is_superset(&faults) { Attempt::Passes } else { Attempt::Fails })
            };
            let mut search = DeltaSearch::new(&changes, &order, &mut attempt);
            search.run(None).unwrap();
            let along = expected.contains(&user) && user != used;
            prop_assert_eq!(search.along, ChangeSet::from_iter(along.then_some(used)));
            prop_assert_eq!(search.best, Some(expected));
            prop_assert!(runs <= 10 + MAX_MEMBERS_ALONE + 12 * faults.len(), "{runs} runs");
        }
    }
}
