//! Which tests a round runs, and in which order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use roaring::RoaringBitmap;

use crate::run::live::{ClassKey, Memory, TestRecord};
use crate::sources::project::TestTarget;

/// How long each batch should take. The last holds for all later ones. A short first batch brings the
/// likeliest failures at once, and a newer save costs only the batch that is running.
const BATCHES: [Duration; 3] =
    [Duration::from_secs(1), Duration::from_secs(10), Duration::from_secs(30)];
/// Less than this is not worth another JVM.
const SMALLEST_BATCH: Duration = Duration::from_secs(2);
const UNKNOWN_CLASS: Duration = Duration::from_millis(200);
/// A test that has finished before is given this long, and so many times what it took then.
const PATIENCE: Duration = Duration::from_secs(10);
const SLOWDOWN: u32 = 20;

/// What is to run of one class.
pub struct ClassPlan {
    pub key: ClassKey,
    pub targets: Vec<TestTarget>,
    cost: Duration,
    /// After this long, one of its tests is taken to hang. `None` if that is not known.
    pub patience: Option<Duration>,
}

pub struct Planner<'a> {
    pub memory: &'a Memory,
    /// The facts that are true today.
    pub holding: &'a RoaringBitmap,
    /// The names of the tests that are to run in any case.
    pub wanted: &'a BTreeSet<String>,
    /// Whether tests that reach outside their JVM run again by themselves.
    pub repeats_outside: bool,
    pub changed: &'a BTreeSet<PathBuf>,
}

impl Planner<'_> {
    /// `classes` has the tests that each class declares today.
    pub fn batches(&self, classes: &BTreeMap<ClassKey, Vec<TestTarget>>) -> Vec<Vec<ClassPlan>> {
        let mut plans: Vec<_> = classes.iter().filter_map(|(key, it)| self.plan(key, it)).collect();
        plans.sort_by_cached_key(|it| self.unlikeliness(&it.key));
        let mut left: Duration = plans.iter().map(|it| it.cost).sum();
        let (mut batches, mut room) = (Vec::<Vec<ClassPlan>>::new(), Duration::ZERO);
        for plan in plans {
            if batches.is_empty() || plan.cost > room && left > SMALLEST_BATCH {
                room = BATCHES[batches.len().min(BATCHES.len() - 1)];
                batches.push(Vec::new());
            }
            (room, left) = (room.saturating_sub(plan.cost), left - plan.cost);
            batches.last_mut().expect("one has been pushed").push(plan);
        }
        batches
    }

    fn records_of(&self, key: &ClassKey) -> impl Iterator<Item = (&String, &TestRecord)> + Clone {
        self.memory.classes.get(key).into_iter().flatten()
    }

    fn plan(&self, key: &ClassKey, declared: &[TestTarget]) -> Option<ClassPlan> {
        let holds = |facts: &RoaringBitmap| facts.is_subset(self.holding);
        if self.memory.empty.get(key).is_some_and(holds) {
            return None;
        }
        let known = self.records_of(key);
        let is_due = |(name, it): &(&String, &TestRecord)| {
            self.wanted.contains(*name)
                || !holds(&it.facts) && (it.escape.is_none() || self.repeats_outside)
        };
        let due: Vec<_> = known.clone().filter(is_due).map(|(_, it)| it).collect();
        let is_new = |it: &&TestTarget| {
            !it.name.method.is_empty()
                && !self
                    .memory
                    .classes
                    .get(key)
                    .is_some_and(|all| all.contains_key(&it.name.to_string()))
        };
        // All verdicts of a class go when its declarations change, and then it may have new tests.
        let may_have_new = known.clone().all(|(_, it)| !holds(&it.facts));
        let new: Vec<_> = declared.iter().filter(is_new).filter(|_| may_have_new).collect();
        let targets: Vec<_> = if due.len() == known.clone().count() {
            declared.to_vec()
        } else {
            let alone = |it: &TestTarget| TestTarget { with_class: false, ..it.clone() };
            due.iter().map(|it| &it.target).chain(new.iter().copied()).map(alone).collect()
        };
        let longest = due.iter().map(|it| it.longest_wait).collect::<Option<Vec<_>>>();
        let longest = longest.filter(|_| new.is_empty()).and_then(|it| it.into_iter().max());
        let took: Duration = due.iter().map(|it| it.duration).sum();
        (!targets.is_empty()).then(|| ClassPlan {
            key: key.clone(),
            targets,
            cost: if due.is_empty() { UNKNOWN_CLASS } else { took },
            patience: longest.map(|it| PATIENCE + it * SLOWDOWN),
        })
    }

    /// First come the classes that fail, then those that are named after a changed file, then those
    /// that reach least. The last also keeps what a large test leaves behind from the small ones.
    fn unlikeliness(&self, key: &ClassKey) -> (bool, bool, u64) {
        let mut stems = self.changed.iter().filter_map(|it| it.file_stem()?.to_str());
        let simple = key.1.rsplit('.').next().unwrap_or_default();
        (
            !self.records_of(key).any(|(_, it)| it.standing.is_bad()),
            !stems.any(|it| simple.contains(it)),
            self.records_of(key).map(|(_, it)| it.facts.len()).max().unwrap_or(0),
        )
    }
}
