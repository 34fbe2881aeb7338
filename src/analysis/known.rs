//! What is known of a Java value without running the program, and Java's operators on it.

use crate::java;
use crate::trace::{Text, Texts, Value};

/// Longer strings are left unknown, or a loop that appends would keep every prefix.
const MAX_STRING: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Known {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(Text),
    /// An index into the heap of a replay.
    Object(u32),
    /// No value, but the name of a class or a package.
    Type(Text),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftUnsigned,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Primitive {
    pub fn named(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "boolean" => Self::Boolean,
            "byte" => Self::Byte,
            "short" => Self::Short,
            "char" => Self::Char,
            "int" => Self::Int,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return None,
        })
    }
}

impl Operator {
    pub fn spelled(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            ">>>" => Self::ShiftUnsigned,
            "&" | "&&" => Self::And,
            "|" | "||" => Self::Or,
            "^" => Self::Xor,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => return None,
        })
    }

    /// A prefix operator as a binary one and its left operand, so that `-x` is `-1 * x`.
    pub fn prefix(symbol: &str) -> Option<(Known, Self)> {
        Some(match symbol {
            "+" => (Known::Int(1), Self::Multiply),
            "-" => (Known::Int(-1), Self::Multiply),
            "~" => (Known::Int(-1), Self::Xor),
            "!" => (Known::Bool(true), Self::Xor),
            _ => return None,
        })
    }

    fn compare<T: PartialOrd>(self, left: T, right: T) -> Known {
        Known::Bool(match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
            _ => return Known::Unknown,
        })
    }

    pub fn apply(self, left: Known, right: Known, texts: &mut Texts) -> Known {
        use Known::{Bool, Null, Object, String, Unknown};
        let is_equality = matches!(self, Self::Equal | Self::NotEqual);
        match (left, right) {
            (Unknown, _) | (_, Unknown) => Unknown,
            (String(_), _) | (_, String(_)) if self == Self::Add => {
                let joined =
                    left.show(texts).zip(right.show(texts)).map(|(left, right)| left + &right);
                joined.map_or(Unknown, |joined| Known::string(&joined, texts))
            }
            (Null, _) | (_, Null) | (Object(_), Object(_)) if is_equality => {
                self.compare(left == right, true)
            }
            (Bool(left), Bool(right)) => match self {
                Self::And => Bool(left & right),
                Self::Or => Bool(left | right),
                Self::Xor => Bool(left ^ right),
                _ => self.compare(left, right),
            },
            _ => self
                .on_integers(left, right)
                .or_else(|| self.on_decimals(left, right))
                .unwrap_or_default(),
        }
    }

    fn on_integers(self, left: Known, right: Known) -> Option<Known> {
        let (a, b) = (left.as_integer()?, right.as_integer()?);
        let is_shift = matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftUnsigned);
        let is_long =
            matches!(left, Known::Long(_)) || !is_shift && matches!(right, Known::Long(_));
        let distance = b & if is_long { 63 } else { 31 };
        let result = match self {
            Self::Divide | Self::Remainder if b == 0 => return Some(Known::Unknown),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a << distance,
            Self::ShiftRight => a >> distance,
            Self::ShiftUnsigned if is_long => (a as u64 >> distance) as i64,
            Self::ShiftUnsigned => (a as u32 >> distance).into(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            _ => return Some(self.compare(a, b)),
        };
        Some(if is_long { Known::Long(result) } else { Known::Int(result as i32) })
    }

    fn on_decimals(self, left: Known, right: Known) -> Option<Known> {
        let (a, b) = (left.as_decimal()?, right.as_decimal()?);
        let result = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            _ => return Some(self.compare(a, b)),
        };
        let is_double = matches!(left, Known::Double(_)) || matches!(right, Known::Double(_));
        Some(if is_double { Known::Double(result) } else { Known::Float(result as f32) })
    }
}

impl Known {
    pub fn string(text: &str, texts: &mut Texts) -> Self {
        if text.len() > MAX_STRING { Self::Unknown } else { Self::String(texts.intern(text)) }
    }

    pub fn of_literal(literal: &java::Value, texts: &mut Texts) -> Self {
        match *literal {
            java::Value::Byte(number) => Self::Int(number.into()),
            java::Value::Short(number) => Self::Int(number.into()),
            java::Value::Int(number) => Self::Int(number),
            java::Value::Long(number) => Self::Long(number),
            java::Value::Float(number) => Self::Float(number),
            java::Value::Double(number) => Self::Double(number),
            java::Value::Char(unit) => Self::Char(unit),
            java::Value::String(_) => Self::String(texts.intern(&literal.to_string())),
        }
    }

    /// A constant of `java.lang` that tests often name, such as `Integer.MAX_VALUE`.
    pub fn of_jdk_constant(class: &str, name: &str) -> Self {
        match (class, name) {
            ("Integer", "MAX_VALUE") => Self::Int(i32::MAX),
            ("Integer", "MIN_VALUE") => Self::Int(i32::MIN),
            ("Long", "MAX_VALUE") => Self::Long(i64::MAX),
            ("Long", "MIN_VALUE") => Self::Long(i64::MIN),
            ("Short", "MAX_VALUE") => Self::Int(i16::MAX.into()),
            ("Short", "MIN_VALUE") => Self::Int(i16::MIN.into()),
            ("Byte", "MAX_VALUE") => Self::Int(i8::MAX.into()),
            ("Byte", "MIN_VALUE") => Self::Int(i8::MIN.into()),
            ("Byte", "SIZE") | ("Long" | "Double", "BYTES") => Self::Int(8),
            ("Integer" | "Float", "SIZE") => Self::Int(32),
            ("Long" | "Double", "SIZE") => Self::Int(64),
            ("Double", "MAX_VALUE") => Self::Double(f64::MAX),
            ("Double", "NaN") => Self::Double(f64::NAN),
            ("Double", "POSITIVE_INFINITY") => Self::Double(f64::INFINITY),
            ("Double", "NEGATIVE_INFINITY") => Self::Double(f64::NEG_INFINITY),
            ("Math", "PI") => Self::Double(std::f64::consts::PI),
            ("Math", "E") => Self::Double(std::f64::consts::E),
            ("Boolean", "TRUE" | "FALSE") => Self::Bool(name == "TRUE"),
            _ => Self::Unknown,
        }
    }

    /// What a field or an element holds before its first assignment.
    pub fn default_of(primitive: Option<Primitive>) -> Self {
        match primitive {
            None => Self::Null,
            Some(Primitive::Boolean) => Self::Bool(false),
            number => Self::Int(0).convert(number),
        }
    }

    pub fn as_integer(self) -> Option<i64> {
        match self {
            Self::Char(unit) => Some(unit.into()),
            Self::Int(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_decimal(self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => self.as_integer().map(|number| number as f64),
        }
    }

    pub fn as_index(self) -> Option<usize> {
        self.as_integer()?.try_into().ok()
    }

    /// The value after a cast or an assignment to this type. Other types change nothing.
    pub fn convert(self, to: Option<Primitive>) -> Self {
        let (Some(to), Some(decimal)) = (to, self.as_decimal()) else { return self };
        let int = self.as_integer().map_or(decimal as i32, |number| number as i32);
        match to {
            Primitive::Boolean => Self::Bool(int != 0),
            Primitive::Byte => Self::Int((int as i8).into()),
            Primitive::Short => Self::Int((int as i16).into()),
            Primitive::Char => Self::Char(int as u16),
            Primitive::Int => Self::Int(int),
            Primitive::Long => Self::Long(self.as_integer().unwrap_or(decimal as i64)),
            Primitive::Float => Self::Float(decimal as f32),
            Primitive::Double => Self::Double(decimal),
        }
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Unknown | Self::Object(_) | Self::Type(_) => Value::Unknown,
            Self::Null => Value::Null,
            Self::Bool(truth) => Value::Bool(truth),
            Self::Char(unit) => Value::Char(unit),
            Self::Int(number) => Value::Int(number.into()),
            Self::Long(number) => Value::Int(number),
            Self::Float(number) => Value::Float(number),
            Self::Double(number) => Value::Double(number),
            Self::String(text) => Value::Text(text),
        }
    }

    /// As `String.valueOf` prints it.
    pub fn show(self, texts: &Texts) -> Option<String> {
        self.to_value().show(texts).map(Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::Known::*;
    use super::*;

    fn apply(left: Known, symbol: &str, right: Known) -> Known {
        Operator::spelled(symbol).unwrap().apply(left, right, &mut Texts::default())
    }

    #[test]
    fn operators_follow_java() {
        assert_eq!(apply(Int(i32::MAX), "+", Int(1)), Int(i32::MIN));
        assert_eq!(apply(Int(i32::MAX), "+", Long(1)), Long(1 << 31));
        assert_eq!(apply(Int(i32::MIN), "/", Int(-1)), Int(i32::MIN));
        assert_eq!(apply(Int(-7), "%", Int(2)), Int(-1));
        assert_eq!(apply(Int(-1), ">>>", Long(60)), Int(15));
        assert_eq!(apply(Int(1), "/", Int(0)), Unknown);
        assert_eq!(apply(Char(97), "*", Float(0.5)), Float(48.5));
        assert_eq!(apply(Double(f64::NAN), "!=", Double(f64::NAN)), Bool(true));
        assert_eq!(apply(Object(3), "==", Null), Bool(false));
        assert_eq!(Double(300.9).convert(Some(Primitive::Byte)), Int(44));
    }
}
