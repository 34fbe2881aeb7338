//! The value of a number literal (JLS 3.10.1 and 3.10.2).

use std::borrow::Cow;

use super::LiteralValue;

/// The value of `spelling` after `minuses` unary minus signs; `None` where javac would refuse it.
pub fn decode(spelling: &str, minuses: usize) -> Option<LiteralValue> {
    let text = if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
        Cow::Borrowed(spelling)
    } else {
        Cow::Owned(spelling.to_ascii_lowercase().replace('_', ""))
    };
    let value = if is_floating(&text) { floating(&text)? } else { integer(&text, minuses > 0)? };
    Some(match value {
        _ if minuses.is_multiple_of(2) => value,
        LiteralValue::Int(number) => LiteralValue::Int(number.wrapping_neg()),
        LiteralValue::Long(number) => LiteralValue::Long(number.wrapping_neg()),
        LiteralValue::Float(number) => LiteralValue::Float(-number),
        LiteralValue::Double(number) => LiteralValue::Double(-number),
        _ => value,
    })
}

pub fn is_floating(spelling: &str) -> bool {
    match spelling.as_bytes() {
        [b'0', b'x' | b'X', ..] => spelling.contains(['p', 'P']),
        _ => spelling.contains(['.', 'e', 'E', 'f', 'F', 'd', 'D']),
    }
}

fn integer(text: &str, follows_minus: bool) -> Option<LiteralValue> {
    let (text, bits) = text.strip_suffix('l').map_or((text, 32), |text| (text, 64));
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x', ..] => (&text[2..], 16),
        [b'0', b'b', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let number = u64::from_str_radix(digits, radix).ok()?;
    let all_bits = u64::MAX >> (64 - bits);
    let largest = if radix == 10 { all_bits / 2 + u64::from(follows_minus) } else { all_bits };
    (number <= largest).then_some(if bits == 64 {
        LiteralValue::Long(number as i64)
    } else {
        LiteralValue::Int(number as i32)
    })
}

fn floating(text: &str) -> Option<LiteralValue> {
    let is_float = text.ends_with('f');
    let text = text.strip_suffix(['f', 'd']).unwrap_or(text);
    let value = match (text.strip_prefix("0x"), is_float) {
        (Some(hex), true) => LiteralValue::Float(f32::from_bits(hex_bits(hex, 24, 127)? as u32)),
        (Some(hex), false) => LiteralValue::Double(f64::from_bits(hex_bits(hex, 53, 1023)?)),
        (None, true) => LiteralValue::Float(text.parse().ok()?),
        (None, false) => LiteralValue::Double(text.parse().ok()?),
    };
    value.as_floating()?.is_finite().then_some(value)
}

/// The bits of a hexadecimal float, rounded once, to nearest and ties to even. The crates that
/// read these either refuse inexact values or round twice.
fn hex_bits(text: &str, precision: i64, max_exponent: i64) -> Option<u64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // So far down, a digit can only break a tie.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let Some(top_bit) = mantissa.checked_ilog2() else { return Some(0) };
    let magnitude = (exponent + i64::from(top_bit)).max(1 - max_exponent);
    let dropped = magnitude - (precision - 1) - exponent;
    let kept = match dropped {
        ..=0 => mantissa << -dropped,
        1..=120 => (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped,
        _ => 0,
    };
    // The leading one of a normal number carries into the exponent, as does a rounding overflow.
    let biased = (magnitude + max_exponent - 1) as u64;
    (magnitude <= max_exponent).then(|| (biased << (precision - 1)) + kept as u64)
}
