//! The `classic` policy: what a number gives, and what Randoop has already.

use super::Origin;
use crate::lang::java::{LiteralValue, Type};

/// Calls `emit` with each value that a number gives, itself included.
pub fn derive(value: &LiteralValue, mut emit: impl FnMut(LiteralValue, Origin)) {
    let origins = [Origin::Widened, Origin::Nearby, Origin::Nearby, Origin::Nearby];
    if let Some(number) = value.as_integer() {
        let near =
            [Some(number), number.checked_neg(), number.checked_sub(1), number.checked_add(1)];
        for (number, origin) in near.into_iter().zip(origins) {
            let typed =
                Type::INTEGERS.into_iter().filter_map(|kind| LiteralValue::integer(kind, number?));
            typed.for_each(|value| emit(value, origin));
        }
    } else if let Some(number) = value.as_floating() {
        let near = [number, -number, 1.0 / number].into_iter().zip(origins);
        for (number, origin) in near.filter(|(number, _)| number.is_finite()) {
            emit(LiteralValue::Double(number), origin);
            narrowed(number).into_iter().for_each(|float| emit(float, origin));
        }
    }
}

/// A double as a float, unless rounding makes it infinite or zero.
pub fn narrowed(number: f64) -> Option<LiteralValue> {
    let float = number as f32;
    let is_kept = float.is_finite() == number.is_finite() && (float == 0.0) == (number == 0.0);
    is_kept.then_some(LiteralValue::Float(float))
}

/// Whether Randoop tries this value without being told.
pub fn is_randoop_default(value: &LiteralValue) -> bool {
    const NUMBERS: [i8; 5] = [-1, 0, 1, 10, 100];
    match value {
        LiteralValue::Char(unit) => b"# 4a".map(u16::from).contains(unit),
        LiteralValue::String(units) => units.is_empty() || **units == b"hi!".map(u16::from),
        _ => NUMBERS.into_iter().any(|number| {
            value.as_integer() == Some(number.into())
                || value.as_floating().map(f64::to_bits) == Some(f64::from(number).to_bits())
        }),
    }
}
