//! Takes out the ints that do more harm than good.

use rustc_hash::FxHashSet;

use super::FoldedUse;
use crate::lang::java::LiteralValue;
use crate::sources::literals::facts::UseRole;
use crate::sources::literals::pool::ValuePool;
use crate::sources::literals::{ExportedValue, Origin};

/// As a size or a count, a larger int makes one call run for minutes.
const LARGE: i64 = 1_000_000;
/// With more ints than this, Randoop too seldom draws a month, a day or an index.
const CROWD: usize = 40;
const SMALL: i64 = 31;

/// An int stays if it was chosen, or lies beside one with which the class compares an int.
pub fn thin_ints(folded: &[FoldedUse], pool: &mut ValuePool) {
    let (mut compared, mut longs) = (FxHashSet::default(), FxHashSet::default());
    for FoldedUse { value, used } in folded {
        match (value, used.role) {
            (&LiteralValue::Int(number), UseRole::Limit | UseRole::Sought | UseRole::Length) => {
                compared.extend([-1, 0, 1].map(|step| i64::from(number) + step));
            }
            (&LiteralValue::Long(number), _) => _ = longs.insert(number),
            _ => {}
        }
    }
    let int = |entry: &ExportedValue| match entry.value {
        LiteralValue::Int(number) => Some(i64::from(number)),
        _ => None,
    };
    let is_crowded = pool.entries().iter().filter_map(int).count() > CROWD;
    pool.retain(|entry| {
        let Some(number) = int(entry).filter(|it| !compared.contains(it)) else { return true };
        match entry.origin {
            // `long MAX = 999999999` spells an int that the class never uses as one.
            Origin::Written => number < LARGE || !longs.contains(&number),
            Origin::Widened | Origin::Nearby | Origin::Retyped if is_crowded => {
                (0..=SMALL).contains(&number)
            }
            Origin::Widened | Origin::Nearby | Origin::Retyped => number < LARGE,
            _ => true,
        }
    });
}
