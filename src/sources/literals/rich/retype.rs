//! One value in other types, and the values just beside it.

use crate::lang::java::{self, LiteralValue, Type, Types};
use crate::sources::literals::classic;
use crate::sources::literals::facts::UseRole;

/// Randoop refuses longer strings.
const MAX_LENGTH: i64 = 1000;

/// The value as each other type in `takes` that can stand for it: 7 as 7.0, 'x' as "x".
pub fn as_arguments(value: &LiteralValue, takes: Types, mut emit: impl FnMut(LiteralValue)) {
    match (value, value.as_units()) {
        (LiteralValue::Char(unit), _) => emit(LiteralValue::String([*unit].into())),
        (_, Some([unit])) if takes.has(Type::Char) => emit(LiteralValue::Char(*unit)),
        (_, Some(_)) => {}
        _ => {
            let numeric = takes.iter().filter(|&kind| kind < Type::Char && kind != value.kind());
            numeric.filter_map(|kind| as_number(value, kind)).for_each(emit);
        }
    }
}

fn as_number(value: &LiteralValue, kind: Type) -> Option<LiteralValue> {
    match (value.as_floating(), kind) {
        (Some(number), Type::Float) => classic::narrowed(number),
        (_, Type::Float | Type::Double) => java::cast(value, kind),
        // A large one would more likely be a size that exhausts memory than a case.
        (Some(number), _) if number.fract() != 0.0 || number.abs() > 1e6 => None,
        _ => LiteralValue::integer(kind, java::cast(value, Type::Long)?.as_integer()?),
    }
}

/// Code compares chars with numbers, and code points with chars, so each may stand for the other.
pub fn as_compared(value: &LiteralValue, takes: Types, mut emit: impl FnMut(LiteralValue)) {
    match *value {
        LiteralValue::Char(unit) => {
            emit(LiteralValue::String([unit].into()));
            let codes = [Type::Byte, Type::Int].into_iter().filter(|&kind| takes.has(kind));
            codes.filter_map(|kind| LiteralValue::integer(kind, unit.into())).for_each(emit);
        }
        LiteralValue::Int(code @ 9..=0xffff) if takes.has(Type::Char) => {
            emit(LiteralValue::Char(code as u16))
        }
        _ => {}
    }
}

/// The values on either side of one that is compared, where `classic` does not give them.
pub fn boundaries(value: &LiteralValue, role: UseRole, takes: Types) -> Vec<LiteralValue> {
    let sides = |number: i64, kind| {
        [-1, 1].map(|step| LiteralValue::integer(kind, number.checked_add(step)?))
    };
    let near = match *value {
        _ if role != UseRole::Limit => return Vec::new(),
        LiteralValue::Char(unit) => sides(unit.into(), Type::Char),
        LiteralValue::Float(x) if x.is_finite() => {
            [x.next_down(), x.next_up()].map(LiteralValue::Float).map(Some)
        }
        LiteralValue::Double(x) if x.is_finite() => {
            [x.next_down(), x.next_up()].map(LiteralValue::Double).map(Some)
        }
        // An integer may be the limit of a double.
        LiteralValue::Int(number) if takes.has(Type::Double) => {
            [-0.5, 0.5].map(|step| Some(LiteralValue::Double(f64::from(number) + step)))
        }
        _ => return Vec::new(),
    };
    near.into_iter().flatten().collect()
}

/// Strings one shorter than a length, as long, and one longer.
pub fn strings_around_length(length: &LiteralValue) -> impl Iterator<Item = LiteralValue> {
    let length = length.as_integer().filter(|length| (1..MAX_LENGTH).contains(length));
    let lengths = length.into_iter().flat_map(|length| length - 1..=length + 1);
    lengths
        .map(|length| LiteralValue::String((0x61..=0x7a).cycle().take(length as usize).collect()))
}
