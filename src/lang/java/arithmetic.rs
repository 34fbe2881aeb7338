//! Java's operators on two numbers of one type, for the source and the bytecode alike.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    And,
    Or,
    Xor,
}

impl Arithmetic {
    pub fn spelled(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            ">>>" => Self::ShiftRightUnsigned,
            "&" => Self::And,
            "|" => Self::Or,
            "^" => Self::Xor,
            _ => return None,
        })
    }

    /// The result is in the low `bits`, which are 32 or 64. `None` where Java throws.
    #[inline]
    pub fn on_integers(self, left: i64, right: i64, bits: i64) -> Option<i64> {
        let distance = right & (bits - 1);
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left << distance,
            Self::ShiftRight => left >> distance,
            Self::ShiftRightUnsigned => {
                ((left.cast_unsigned() & u64::MAX >> (64 - bits)) >> distance).cast_signed()
            }
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
        })
    }

    /// Also right for floats: a double has so many more digits that rounding twice does no harm.
    #[inline]
    pub fn on_doubles(self, left: f64, right: f64) -> Option<f64> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left % right,
            _ => return None,
        })
    }
}
