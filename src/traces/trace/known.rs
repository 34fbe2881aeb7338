//! What is known of a Java value without running the program, and Java's operators on it.

use super::{Symbol, Symbols, Value};
use crate::lang::java;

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
    String(Symbol),
    /// An index into the heap of a replay.
    Object(u32),
    /// No value, but the name of a class or a package.
    Type(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Boolean,
    Number(java::Type),
}

/// A binary operator, by its symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator(pub &'static str);

impl Primitive {
    pub fn named(keyword: &str) -> Option<Self> {
        let number = java::Type::named(keyword).filter(|&kind| kind != java::Type::String);
        number.map(Self::Number).or((keyword == "boolean").then_some(Self::Boolean))
    }
}

impl Operator {
    pub fn spelled(symbol: &str) -> Option<Self> {
        let all = "+ - * / % << >> >>> & && | || ^ == != < <= > >=";
        all.split(' ').find(|&known| known == symbol).map(Self)
    }

    /// A prefix operator as a binary one and its left operand, so that `-x` is `-1 * x`.
    pub fn prefix(symbol: &str) -> Option<(Known, Self)> {
        Some(match symbol {
            "+" => (Known::Int(1), Self("*")),
            "-" => (Known::Int(-1), Self("*")),
            "~" => (Known::Int(-1), Self("^")),
            "!" => (Known::Bool(true), Self("^")),
            _ => return None,
        })
    }

    pub fn apply(self, left: Known, right: Known, symbols: &mut Symbols) -> Known {
        use Known::{Bool, Null, Object, String, Unknown};
        let result = match (left, self.0, right) {
            (Unknown, ..) | (.., Unknown) => None,
            (String(_), "+", _) | (_, "+", String(_)) => {
                let parts = left.show(symbols).zip(right.show(symbols));
                parts.map(|(left, right)| Known::string(&(left + &right), symbols))
            }
            (Null, ..) | (.., Null) | (Object(_), _, Object(_)) => {
                self.compare(left == right, true)
            }
            (Bool(left), "&" | "&&", Bool(right)) => Some(Bool(left & right)),
            (Bool(left), "|" | "||", Bool(right)) => Some(Bool(left | right)),
            (Bool(left), "^", Bool(right)) => Some(Bool(left ^ right)),
            (Bool(left), _, Bool(right)) => self.compare(left, right),
            _ => self.on_numbers(left, right),
        };
        result.unwrap_or_default()
    }

    fn on_numbers(self, left: Known, right: Known) -> Option<Known> {
        let compared = match left.as_integer().zip(right.as_integer()) {
            Some((left, right)) => self.compare(left, right),
            None => self.compare(left.as_decimal()?, right.as_decimal()?),
        };
        compared.or_else(|| {
            Known::of_number(&java::apply(self.0, &left.to_number()?, &right.to_number()?)?)
        })
    }

    fn compare<T: PartialOrd>(self, left: T, right: T) -> Option<Known> {
        Some(Known::Bool(match self.0 {
            "==" => left == right,
            "!=" => left != right,
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            ">=" => left >= right,
            _ => return None,
        }))
    }
}

impl Known {
    pub fn string(text: &str, symbols: &mut Symbols) -> Self {
        if text.len() > MAX_STRING { Self::Unknown } else { Self::String(symbols.intern(text)) }
    }

    pub fn of_literal(literal: &java::LiteralValue, symbols: &mut Symbols) -> Self {
        Self::of_number(literal)
            .unwrap_or_else(|| Self::String(symbols.intern(&literal.to_string())))
    }

    fn of_number(number: &java::LiteralValue) -> Option<Self> {
        Some(match *number {
            java::LiteralValue::Byte(number) => Self::Int(number.into()),
            java::LiteralValue::Short(number) => Self::Int(number.into()),
            java::LiteralValue::Int(number) => Self::Int(number),
            java::LiteralValue::Long(number) => Self::Long(number),
            java::LiteralValue::Float(number) => Self::Float(number),
            java::LiteralValue::Double(number) => Self::Double(number),
            java::LiteralValue::Char(unit) => Self::Char(unit),
            java::LiteralValue::String(_) => return None,
        })
    }

    fn to_number(self) -> Option<java::LiteralValue> {
        Some(match self {
            Self::Int(number) => java::LiteralValue::Int(number),
            Self::Long(number) => java::LiteralValue::Long(number),
            Self::Float(number) => java::LiteralValue::Float(number),
            Self::Double(number) => java::LiteralValue::Double(number),
            Self::Char(unit) => java::LiteralValue::Char(unit),
            _ => return None,
        })
    }

    /// A constant of `java.lang` that tests often name, such as `Integer.MAX_VALUE`.
    pub fn of_jdk_constant(class: &str, name: &str) -> Self {
        match (class, name) {
            ("Byte", "SIZE") => Self::Int(8),
            ("Integer" | "Float", "SIZE") => Self::Int(32),
            ("Long" | "Double", "SIZE") => Self::Int(64),
            ("Boolean", "TRUE" | "FALSE") => Self::Bool(name == "TRUE"),
            _ => java::jdk_constant(&format!("{class}.{name}"))
                .and_then(|limit| Self::of_number(&limit))
                .unwrap_or_default(),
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
        let converted = match (to, self.to_number()) {
            (Some(Primitive::Boolean), Some(_)) => Some(Self::Bool(self.as_integer() != Some(0))),
            (Some(Primitive::Number(kind)), Some(number)) => {
                java::cast(&number, kind).and_then(|cast| Self::of_number(&cast))
            }
            _ => None,
        };
        converted.unwrap_or(self)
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
    pub fn show(self, symbols: &Symbols) -> Option<String> {
        self.to_value().show(symbols).map(Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::Known::*;
    use super::*;

    fn apply(left: Known, symbol: &str, right: Known) -> Known {
        Operator::spelled(symbol).unwrap().apply(left, right, &mut Symbols::default())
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
        assert_eq!(Double(300.9).convert(Some(Primitive::Number(java::Type::Byte))), Int(44));
    }
}
