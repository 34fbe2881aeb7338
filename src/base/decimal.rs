//! Floating-point numbers as Java prints them.

use std::fmt::LowerExp;

/// The text of Java's `Double.toString` or `Float.toString`, which reads back to the same bits.
pub fn java_decimal(number: impl LowerExp) -> String {
    let shortest = format!("{number:e}");
    // Where one digit would do, Java takes the nearest number of two: 4.9E-324, not 5.0E-324.
    let scientific =
        if shortest.contains('.') { shortest } else { format!("{number:.1e}").replace(".0e", "e") };
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", "Infinity");
    };
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    let point_after = |count: usize| {
        let padded = format!("{digits:0<width$}", width = count + 1);
        format!("{sign}{}.{}", &padded[..count], &padded[count..])
    };
    match exponent.parse::<isize>() {
        Ok(power @ 0..7) => point_after(power.unsigned_abs() + 1),
        Ok(power @ -3..0) => format!("{sign}0.{}{digits}", "0".repeat(power.unsigned_abs() - 1)),
        _ => format!("{}E{exponent}", point_after(1)),
    }
}

#[cfg(test)]
mod tests {
    use super::java_decimal;

    #[test]
    fn prints_as_java_does() {
        let doubles =
            [250.0, -0.0, 0.001, 0.00012, 9_999_999.0, 1e7, -12.75, f64::NEG_INFINITY, f64::NAN];
        let printed = doubles.map(java_decimal).join(" ");
        assert_eq!(printed, "250.0 -0.0 0.001 1.2E-4 9999999.0 1.0E7 -12.75 -Infinity NaN");
        assert_eq!(java_decimal(0.1f32), "0.1");
        assert_eq!(java_decimal(f64::from_bits(1)), "4.9E-324");
        assert_eq!(java_decimal(f32::from_bits(1)), "1.4E-45");
    }
}
