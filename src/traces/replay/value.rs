//! Values as the replay holds them, and the JVM's arithmetic on them.

use std::cmp::Ordering;

use super::journal::Provenance;
use crate::lang::jvm::{Arithmetic, Comparison, Sort};
use crate::traces::trace::ObjectId;

#[derive(Clone, Copy, Debug, Default)]
pub enum JvmValue {
    /// Made inside a library and not seen yet.
    #[default]
    Unknown,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Null,
    Object(ObjectId),
}

/// A value and where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShadowValue {
    pub val: JvmValue,
    pub node: Provenance,
}

impl ShadowValue {
    pub fn object(self) -> Option<ObjectId> {
        self.val.object()
    }

    pub fn unknown(node: Provenance) -> Self {
        Self { val: JvmValue::Unknown, node }
    }
}

/// Floats compare by their bits, except that all NaNs are equal.
impl PartialEq for JvmValue {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Float(a), Self::Float(b)) => {
                a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
            }
            (Self::Double(a), Self::Double(b)) => {
                a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
            }
            (Self::Unknown, Self::Unknown) => true,
            _ => self.order(*other) == Some(Ordering::Equal),
        }
    }
}

/// Rust's `as` saturates and rounds just as Java's casts do.
macro_rules! cast {
    ($number:expr, $sort:expr) => {
        match $sort {
            Sort::Int => JvmValue::Int($number as i32),
            Sort::Long => JvmValue::Long($number as i64),
            Sort::Float => JvmValue::Float($number as f32),
            Sort::Double => JvmValue::Double($number as f64),
            Sort::Reference => return None,
        }
    };
}

impl JvmValue {
    pub fn object(self) -> Option<ObjectId> {
        if let Self::Object(id) = self { Some(id) } else { None }
    }

    pub fn int(self) -> Option<i32> {
        if let Self::Int(number) = self { Some(number) } else { None }
    }

    /// As a position in a list or an array.
    pub fn index(self) -> Option<usize> {
        self.convert(Sort::Int)?.int()?.try_into().ok()
    }

    /// Whether a field or an element holds this before its first write.
    pub fn is_default(self) -> bool {
        self == Self::Null || self.convert(Sort::Double) == Some(Self::Double(0.0))
    }

    pub fn width(self) -> u16 {
        if matches!(self, Self::Long(_) | Self::Double(_)) { 2 } else { 1 }
    }

    /// `None` where the JVM throws.
    pub fn apply(self, operator: Arithmetic, other: Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Int(a), Self::Int(b)) => {
                Self::Int(operator.on_integers(a.into(), b.into(), 32)? as i32)
            }
            (Self::Long(a), Self::Long(b)) => Self::Long(operator.on_integers(a, b, 64)?),
            (Self::Long(a), Self::Int(b)) => Self::Long(operator.on_integers(a, b.into(), 64)?),
            (Self::Float(a), Self::Float(b)) => {
                Self::Float(operator.on_doubles(a.into(), b.into())? as f32)
            }
            (Self::Double(a), Self::Double(b)) => Self::Double(operator.on_doubles(a, b)?),
            _ => return None,
        })
    }

    pub fn negate(self) -> Option<Self> {
        Some(match self {
            Self::Int(number) => Self::Int(number.wrapping_neg()),
            Self::Long(number) => Self::Long(number.wrapping_neg()),
            Self::Float(number) => Self::Float(-number),
            Self::Double(number) => Self::Double(-number),
            _ => return None,
        })
    }

    pub fn convert(self, sort: Sort) -> Option<Self> {
        Some(match self {
            Self::Int(number) => cast!(i64::from(number), sort),
            Self::Long(number) => cast!(number, sort),
            Self::Float(number) => cast!(f64::from(number), sort),
            Self::Double(number) => cast!(number, sort),
            _ => return None,
        })
    }

    /// To the type with this descriptor.
    pub fn narrow(self, letter: u8) -> Option<Self> {
        let number = self.int()?;
        Some(Self::Int(match letter {
            b'B' => (number as i8).into(),
            b'C' => (number as u16).into(),
            _ => (number as i16).into(),
        }))
    }

    /// `None` for NaN, and for references that differ.
    pub fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Long(a), Self::Long(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(&b),
            (Self::Object(a), Self::Object(b)) if a == b => Some(Ordering::Equal),
            (Self::Null, Self::Null) => Some(Ordering::Equal),
            _ => None,
        }
    }

    /// Without another value, compares with zero or null.
    pub fn satisfies(self, comparison: Comparison, other: Option<Self>) -> bool {
        let zero = if self.int().is_some() { Self::Int(0) } else { Self::Null };
        let order = self.order(other.unwrap_or(zero));
        match comparison {
            Comparison::Equal => order.is_some_and(Ordering::is_eq),
            Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arithmetic::*;
    use super::JvmValue::*;
    use super::*;

    #[test]
    fn computes_as_the_jvm_does() {
        assert_eq!(Int(i32::MIN).apply(Divide, Int(-1)), Some(Int(i32::MIN)));
        assert_eq!(Int(1).apply(Remainder, Int(0)), None);
        assert_eq!(Int(-7).apply(Remainder, Int(2)), Some(Int(-1)));
        assert_eq!(Int(1).apply(ShiftLeft, Int(33)), Some(Int(2)));
        assert_eq!(Long(-1).apply(ShiftRightUnsigned, Int(-1)), Some(Long(1)));
        assert_eq!(Double(-5.5).apply(Remainder, Double(2.0)), Some(Double(-1.5)));
        assert_eq!(Double(f64::NAN).convert(Sort::Int), Some(Int(0)));
        assert_eq!(Float(1e30).convert(Sort::Long), Some(Long(i64::MAX)));
        assert_eq!(Long(1 << 32 | 5).convert(Sort::Int), Some(Int(5)));
        assert_eq!(Int(-1).narrow(b'C'), Some(Int(65535)));
        assert_eq!(Double(0.0).order(Double(-0.0)), Some(Ordering::Equal));
    }
}
