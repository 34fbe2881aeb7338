//! Works out what counts for one test, of all that its JVM has met.
//!
//! A test also depends on what it did not run itself: its class's set-up, static initialisers,
//! results that an earlier test left in a cache, and an application that an earlier test started.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::keepers::Keeper;
use super::{Cut, ReachLog, Spot, Stretch};
use crate::lang::jvm::name_hash;
use crate::run::recorder::confinement::Act;
use crate::run::recorder::episodes::Episode;

/// The hashes are those of a `ClassPrint`, and each comes with that of its class's name.
#[derive(Default)]
pub struct TestReach {
    /// The lines that the test and its set-up ran.
    pub lines: Vec<u64>,
    /// The methods, shapes and whole classes on which it depends.
    pub parts: Vec<(u64, u64)>,
    /// Their paths start at the root.
    pub files: BTreeSet<PathBuf>,
    /// The class files of which only the shape counts.
    pub scanned: BTreeSet<PathBuf>,
    /// The first thing that it did outside its JVM and its folders.
    pub escape: Option<Act>,
    pub duration: Duration,
    /// The longest of its stretches, those of its set-up included.
    pub longest_wait: Duration,
}

/// What the tests of one JVM have in common.
pub struct Shares {
    /// The stretches of each episode.
    of_episode: FxHashMap<usize, Vec<usize>>,
    /// The stretches between tests, by the outermost class that they may serve.
    of_class: FxHashMap<String, Vec<usize>>,
    /// How many stretches at the start may serve any class.
    discovery: usize,
    /// Set if tests ran at the same time, so that nobody can tell whose a spot is.
    is_parallel: bool,
    /// For each stretch, what has lasted by its end, and what tests with a context have met by then.
    so_far: Vec<[RoaringBitmap; 2]>,
    with_context: BTreeSet<String>,
}

fn outermost(episode: &Episode) -> &str {
    let class = episode.subject.classes.last().map_or("", String::as_str);
    class.split('$').next().unwrap_or(class)
}

impl Shares {
    pub fn of(log: &ReachLog, episodes: &[Episode]) -> Self {
        let all = &log.stretches;
        let discovery = all.iter().position(|it| it.cut == Cut::Discovered && it.episodes == 0);
        let mut shares = Self {
            of_episode: FxHashMap::default(),
            of_class: FxHashMap::default(),
            discovery: discovery.unwrap_or(0) + 1,
            is_parallel: all.iter().any(|it| it.open.len() > 1),
            so_far: Vec::new(),
            with_context: BTreeSet::new(),
        };
        for class in BTreeSet::from_iter(episodes.iter().map(outermost)) {
            if log.has_context(episodes.iter().filter(|it| outermost(it) == class)) {
                shares.with_context.insert(class.into());
            }
        }
        let mut so_far = [RoaringBitmap::new(), RoaringBitmap::new()];
        for (index, stretch) in all.iter().enumerate() {
            let neighbours = neighbours(stretch, index.checked_sub(1).map(|it| &all[it]));
            let classes = neighbours.iter().filter_map(|&it| episodes.get(it)).map(outermost);
            let classes = BTreeSet::from_iter(classes);
            if stretch.open.is_empty() {
                for &class in &classes {
                    shares.of_class.entry(class.into()).or_default().push(index);
                }
            }
            for &episode in &stretch.open {
                shares.of_episode.entry(episode).or_default().push(index);
            }
            so_far[0] |= &stretch.lasting;
            if classes.iter().any(|it| shares.with_context.contains(*it)) {
                so_far[1] |= &stretch.met;
            }
            shares.so_far.push(so_far.clone());
        }
        shares
    }

    /// For a test that has finished. `needed` are its episodes and those that it leans on.
    pub fn reach(&self, log: &ReachLog, episodes: &[Episode], needed: &[usize]) -> TestReach {
        let own = needed.iter().filter_map(|it| self.of_episode.get(it)).flatten();
        let mut stretches = BTreeSet::from_iter(own.copied());
        let duration = stretches.iter().filter_map(|&it| log.duration_of(it)).sum();
        let classes = BTreeSet::from_iter(needed.iter().map(|&it| outermost(&episodes[it])));
        stretches.extend(classes.iter().filter_map(|it| self.of_class.get(*it)).flatten());
        if self.is_parallel {
            stretches.extend(0..log.stretches.len());
        }
        let mut direct = RoaringBitmap::new();
        stretches.iter().for_each(|&it| direct |= &log.stretches[it].met);

        let mut inherited = RoaringBitmap::new();
        for stretch in log.stretches.iter().take(self.discovery) {
            // Discovery loads all test classes, and the types in their signatures.
            let is_load = |it: &u32| matches!(log.spots[*it as usize], Spot::Class(_));
            inherited.extend(stretch.met.iter().filter(|it| !is_load(it)));
        }
        if let Some([lasting, contexts]) = stretches.last().map(|&it| &self.so_far[it]) {
            inherited |= lasting;
            if classes.iter().any(|it| self.with_context.contains(*it)) {
                inherited |= contexts;
            }
        }
        // What the set-up of a class makes outlives a test, as what is inherited does.
        let set_up = stretches.iter().map(|&it| &log.stretches[it]).filter(|it| it.open.is_empty());
        set_up.for_each(|it| inherited |= &it.met);

        let names = needed.iter().flat_map(|&it| &episodes[it].subject.classes);
        let mut reach = log.close(&direct, inherited, names.map(|it| name_hash(it)).collect());
        reach.escape = stretches.iter().find_map(|&it| log.stretches[it].escape.clone());
        // The first stretch of a JVM has no known start.
        let waits = stretches.iter().filter_map(|&it| log.duration_of(it));
        (reach.duration, reach.longest_wait) = (duration, waits.max().unwrap_or_default());
        reach
    }
}

/// The episodes that a stretch may serve. Between two tests lie a tear-down and a set-up.
fn neighbours(stretch: &Stretch, before: Option<&Stretch>) -> Vec<usize> {
    if !stretch.open.is_empty() {
        return stretch.open.clone();
    }
    let mut found = Vec::new();
    if stretch.cut == Cut::ClassEnded || before.is_none_or(|it| it.cut == Cut::Notice) {
        found.extend(stretch.episodes.checked_sub(1));
    }
    if stretch.cut != Cut::ClassEnded {
        found.push(stretch.episodes);
    }
    found
}

impl ReachLog {
    fn duration_of(&self, stretch: usize) -> Option<Duration> {
        Some(self.stretches[stretch].ended? - self.stretches[stretch.checked_sub(1)?].ended?)
    }

    /// Adds the classes of some names to `found`, and all that their shapes name.
    fn add_shapes(&self, mut pending: Vec<u64>, found: &mut FixedBitSet) {
        while let Some(name) = pending.pop() {
            for &class in self.by_name.get(&name).into_iter().flatten() {
                if !found.put(class) {
                    pending.extend(&self.classes[class].print.shape.names);
                }
            }
        }
    }

    /// Whether the classes of some tests, their supertypes or their annotations ask for one.
    fn has_context<'a>(&self, episodes: impl Iterator<Item = &'a Episode>) -> bool {
        let names = episodes.flat_map(|it| &it.subject.classes).map(|it| name_hash(it));
        let mut found = FixedBitSet::with_capacity(self.classes.len());
        self.add_shapes(names.collect(), &mut found);
        found.ones().any(|it| self.classes[it].names_a_context)
    }

    /// Follows some spots to the classes that they name, and those to what their keepers have kept.
    fn close(
        &self,
        direct: &RoaringBitmap,
        mut inherited: RoaringBitmap,
        mut names: Vec<u64>,
    ) -> TestReach {
        let (mut reach, mut seen) = (TestReach::default(), RoaringBitmap::new());
        let mut classes = FixedBitSet::with_capacity(self.classes.len());
        let (mut methods, mut reads_lines) = (BTreeSet::new(), false);
        loop {
            let fresh = (direct | &inherited) - &seen;
            if fresh.is_empty() && names.is_empty() {
                break;
            }
            for number in &fresh {
                match &self.spots[number as usize] {
                    &Spot::Line { class, method, start } => {
                        let print = &self.classes[class].print;
                        let its = &print.methods[&method];
                        reach.lines.extend(direct.contains(number).then(|| its.line_hash(start)));
                        if methods.insert((class, method)) {
                            reach.parts.push((print.name, its.code.hash));
                            names.extend(&its.code.names);
                            reads_lines |= self.classes[class].reads_lines;
                        }
                    }
                    &Spot::Class(class) => names.push(self.classes[class].print.name),
                    &Spot::Unprobed(class) => {
                        let print = &self.classes[class].print;
                        reach.parts.push((print.name, print.whole));
                        names.extend(print.methods.values().flat_map(|it| &it.code.names));
                    }
                    Spot::File(path) => _ = reach.files.insert(path.clone()),
                    Spot::Scanned(path) => _ = reach.scanned.insert(path.clone()),
                }
            }
            seen |= fresh;
            self.add_shapes(std::mem::take(&mut names), &mut classes);
            let outlived = self.outliving(&inherited);
            for index in classes.ones() {
                for &(first, keeper) in &self.classes[index].keepers {
                    let counts = match keeper {
                        Keeper::Initialiser => true,
                        Keeper::Static => seen.contains(first),
                        Keeper::Instance => seen.contains(first) && outlived.contains(index),
                    };
                    if let Some(kept) = self.kept.get(&first).filter(|_| counts) {
                        inherited |= kept;
                    }
                }
            }
            // An object that has just been found to outlive a test may have kept something too.
            if self.outliving(&inherited) != outlived {
                names.extend(classes.minimum().map(|it| self.classes[it].print.name));
            }
        }
        for print in classes.ones().map(|it| &self.classes[it].print) {
            reach
                .parts
                .push((print.name, if reads_lines { print.whole } else { print.shape.hash }));
        }
        reach
    }

    /// The classes of which an object was made among these spots.
    fn outliving(&self, inherited: &RoaringBitmap) -> FixedBitSet {
        let is_made = |&index: &usize| {
            self.classes[index].constructors.iter().any(|&it| inherited.contains(it))
        };
        (0..self.classes.len()).filter(is_made).collect()
    }
}
