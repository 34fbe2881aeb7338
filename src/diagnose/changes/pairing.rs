//! Finds which things of one version are which things of the other.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Larger rewrites are left unpaired: comparing each with each would take too long.
const MAX_COMPARISONS: usize = 40_000;

/// Whether so many items on each side are left unpaired by likeness.
pub fn are_too_many([old, new]: [usize; 2]) -> bool {
    old * new > MAX_COMPARISONS
}

/// Pairs the nth item of each key with the nth of the other side, and leaves the rest in `items`.
pub fn by_key<T, K: Hash + Eq>(
    items: &mut [Vec<T>; 2],
    key: impl Fn(&T) -> Option<K>,
) -> Vec<[T; 2]> {
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (index, key) in items[1].iter().map(&key).enumerate() {
        key.into_iter().for_each(|key| waiting.entry(key).or_default().push_back(index));
    }
    let partner = |(index, item)| Some([index, waiting.get_mut(&key(item)?)?.pop_front()?]);
    let pairs = items[0].iter().enumerate().filter_map(partner).collect();
    take(items, pairs)
}

/// Pairs the items that are most alike first. `likeness` is `None` for two that cannot be a pair.
pub fn by_likeness<T>(
    items: &mut [Vec<T>; 2],
    likeness: impl Fn(&T, &T) -> Option<u32>,
) -> Vec<[T; 2]> {
    if are_too_many(items.each_ref().map(Vec::len)) {
        return Vec::new();
    }
    let all = (0..items[0].len()).flat_map(|a| (0..items[1].len()).map(move |b| [a, b]));
    let mut scored: Vec<_> =
        all.filter_map(|[a, b]| Some((likeness(&items[0][a], &items[1][b])?, [a, b]))).collect();
    scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    take(items, scored.into_iter().map(|(_, pair)| pair).collect())
}

/// Of two pairs that share an item, the first is taken.
fn take<T>(items: &mut [Vec<T>; 2], pairs: Vec<[usize; 2]>) -> Vec<[T; 2]> {
    let [mut left, mut right] =
        std::mem::take(items).map(|all| all.into_iter().map(Some).collect::<Vec<_>>());
    let taken = pairs.into_iter().filter_map(|[a, b]| {
        left[a].as_ref().and(right[b].as_ref())?;
        Some([left[a].take()?, right[b].take()?])
    });
    let taken = taken.collect();
    *items = [left, right].map(|rest| rest.into_iter().flatten().collect());
    taken
}

/// Pairs two lists without crossing, so that the pairs are as alike as possible.
pub fn in_order(counts: [usize; 2], likeness: impl Fn(usize, usize) -> u32) -> Vec<[usize; 2]> {
    let [old, new] = counts;
    if are_too_many(counts) {
        return Vec::new();
    }
    // best[i][j] is the highest likeness of what follows i and j.
    let mut best = vec![vec![0; new + 1]; old + 1];
    for i in (0..old).rev() {
        for j in (0..new).rev() {
            best[i][j] =
                (likeness(i, j) + best[i + 1][j + 1]).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < old && j < new {
        if best[i][j] == best[i + 1][j] {
            i += 1;
        } else if best[i][j] == best[i][j + 1] {
            j += 1;
        } else {
            pairs.push([i, j]);
            (i, j) = (i + 1, j + 1);
        }
    }
    pairs
}

/// Some tokens without their order.
#[derive(Clone, Default)]
pub struct Bag(Vec<u64>);

impl Bag {
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut hashes: Vec<_> =
            words.map(|it| xxhash_rust::xxh3::xxh3_64(it.as_bytes())).collect();
        hashes.sort_unstable();
        Self(hashes)
    }

    /// The percentage of their tokens that two bags share.
    pub fn overlap(&self, other: &Self) -> u32 {
        let mut theirs = other.0.iter().peekable();
        let shared = self.0.iter().filter(|&own| {
            while theirs.next_if(|&it| it < own).is_some() {}
            theirs.next_if_eq(&own).is_some()
        });
        (200 * shared.count() / (self.0.len() + other.0.len()).max(1)) as u32
    }
}
