//! Shrinks a set that has some effect to one from which no member can be left out.

use anyhow::Result;

/// `has_effect` holds for all of `0..count` and not for the empty set. Lower numbers are likelier.
///
/// It looks for the shortest start of the list that has the effect. The last member of that is
/// needed, and the search goes on among those before it.
pub fn smallest(
    count: usize,
    mut has_effect: impl FnMut(&[usize]) -> Result<bool>,
) -> Result<Vec<usize>> {
    const GROWTH: usize = 4;
    let (mut needed, mut enough) = (Vec::new(), count);
    while enough > 0 && (needed.is_empty() || !has_effect(&needed)?) {
        let mut too_few = 0;
        while enough - too_few > 1 {
            let length = (too_few * GROWTH).max(1).min(too_few.midpoint(enough));
            if has_effect(&Vec::from_iter(needed.iter().copied().chain(0..length)))? {
                enough = length;
            } else {
                too_few = length;
            }
        }
        enough -= 1;
        needed.push(enough);
    }
    // One test may undo what another did, and then a member can turn out to be needless.
    let mut index = 0;
    while needed.len() > 1 && index < needed.len() {
        let rest = [&needed[..index], &needed[index + 1..]].concat();
        (needed, index) = if has_effect(&rest)? { (rest, 0) } else { (needed, index + 1) };
    }
    Ok(needed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_good_guess_takes_one_try() {
        let mut tries = 0;
        let found = smallest(1000, |set| {
            tries += 1;
            Ok(set.contains(&0))
        });
        assert_eq!((found.unwrap(), tries), (vec![0], 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_member_can_be_left_out(
            polluters in prop::collection::btree_set(0..40usize, 1..4),
            cleaner in 0..40usize,
            spoiler in 0..40usize,
        ) {
            let has_effect = |set: &[usize]| {
                polluters.iter().all(|it| set.contains(it)) && (!set.contains(&cleaner) || set.contains(&spoiler))
            };
            let found = smallest(40, |set| Ok(has_effect(set))).unwrap();
            prop_assert!(has_effect(&found));
            for member in &found {
                prop_assert!(!has_effect(&Vec::from_iter(found.iter().copied().filter(|it| it != member))));
            }
        }
    }
}
