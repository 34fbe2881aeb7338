//! The values that a Java literal can have.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Tokens;
use crate::base::decimal::java_decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    Char,
    String,
}

impl Type {
    pub const INTEGERS: [Self; 4] = [Self::Byte, Self::Short, Self::Int, Self::Long];
    pub const ALL: [Self; 8] = [
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
        Self::Char,
        Self::String,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Byte => "byte",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Char => "char",
            Self::String => "String",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "java.lang.String" { "String" } else { name };
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// A set of types.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Types(u8);

impl Types {
    pub fn of(kind: Type) -> Self {
        Self(1 << kind as u8)
    }

    pub fn has(self, kind: Type) -> bool {
        self.0 & Self::of(kind).0 != 0
    }

    pub fn insert(&mut self, kind: Type) {
        self.0 |= Self::of(kind).0;
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Type> {
        Type::ALL.into_iter().filter(move |&kind| self.has(kind))
    }
}

/// The union.
impl FromIterator<Self> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::with)
    }
}

/// Floats compare by their bits, so `-0.0` is not `0.0` and NaN is itself.
#[derive(Clone, Debug)]
pub enum LiteralValue {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Char(u16),
    /// UTF-16 units, because a Java string may hold a lone surrogate.
    String(Arc<[u16]>),
}

impl LiteralValue {
    pub fn string(text: &str) -> Self {
        Self::String(text.encode_utf16().collect())
    }

    /// The value of one well-formed Java literal, such as `-0x1F` or `'a'`.
    pub fn from_source(spelling: &str) -> Option<Self> {
        let tokens = Tokens::new(spelling.to_owned());
        let literal = tokens.literal(tokens.count().checked_sub(1)?)?;
        (literal.tokens.start == 0).then_some(literal.value)
    }

    /// `number` as an integer type or a char, if that type holds it.
    pub fn integer(kind: Type, number: i64) -> Option<Self> {
        match kind {
            Type::Byte => number.try_into().ok().map(Self::Byte),
            Type::Short => number.try_into().ok().map(Self::Short),
            Type::Int => number.try_into().ok().map(Self::Int),
            Type::Long => Some(Self::Long(number)),
            Type::Char => number.try_into().ok().map(Self::Char),
            Type::Float | Type::Double | Type::String => None,
        }
    }

    pub fn kind(&self) -> Type {
        match self {
            Self::Byte(_) => Type::Byte,
            Self::Short(_) => Type::Short,
            Self::Int(_) => Type::Int,
            Self::Long(_) => Type::Long,
            Self::Float(_) => Type::Float,
            Self::Double(_) => Type::Double,
            Self::Char(_) => Type::Char,
            Self::String(_) => Type::String,
        }
    }

    /// The number of a byte, short, int or long.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Byte(number) => Some(number.into()),
            Self::Short(number) => Some(number.into()),
            Self::Int(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }

    /// The number of a float or double.
    pub fn as_floating(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    /// The units of a char or string.
    pub fn as_units(&self) -> Option<&[u16]> {
        match self {
            Self::Char(unit) => Some(std::slice::from_ref(unit)),
            Self::String(units) => Some(units),
            _ => None,
        }
    }

    /// The units of `String.valueOf`.
    pub fn to_units(&self) -> Vec<u16> {
        self.as_units().map_or_else(|| self.to_string().encode_utf16().collect(), Into::into)
    }

    /// The value as Java source spells it, in printable ASCII.
    pub fn to_source(&self) -> String {
        match self {
            Self::Long(_) => format!("{self}L"),
            Self::Float(number) if number.is_finite() => format!("{self}f"),
            Self::Char(unit) => quote(&[*unit], b'\''),
            Self::String(units) => quote(units, b'"'),
            _ => self.to_string(),
        }
    }

    /// Orders the values of one type. All strings have the same.
    #[inline]
    fn rank(&self) -> i64 {
        // Negative floats grow downwards.
        let floating = |number: f64| match number.to_bits().cast_signed() {
            bits @ ..0 => bits ^ i64::MAX,
            bits => bits,
        };
        match *self {
            Self::Float(number) => floating(number.into()),
            Self::Double(number) => floating(number),
            Self::Char(unit) => unit.into(),
            _ => self.as_integer().unwrap_or(0),
        }
    }
}

fn quote(units: &[u16], mark: u8) -> String {
    let mut text = Vec::with_capacity(units.len() + 16);
    text.push(mark);
    for &unit in units {
        match u8::try_from(unit) {
            Ok(special) if special == mark || special == b'\\' => text.extend([b'\\', special]),
            Ok(printable @ b' '..=b'~') => text.push(printable),
            Ok(b'\x08') => text.extend(b"\\b"),
            Ok(b'\t') => text.extend(b"\\t"),
            Ok(b'\n') => text.extend(b"\\n"),
            Ok(b'\x0c') => text.extend(b"\\f"),
            Ok(b'\r') => text.extend(b"\\r"),
            _ => {
                let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 15)];
                text.extend([b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
            }
        }
    }
    text.push(mark);
    String::from_utf8(text).expect("it is ASCII")
}

/// Prints as Java's `String.valueOf` does.
impl fmt::Display for LiteralValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Byte(number) => number.fmt(out),
            Self::Short(number) => number.fmt(out),
            Self::Int(number) => number.fmt(out),
            Self::Long(number) => number.fmt(out),
            Self::Float(number) => out.write_str(&java_decimal(*number)),
            Self::Double(number) => out.write_str(&java_decimal(*number)),
            Self::Char(unit) => out.write_str(&String::from_utf16_lossy(&[*unit])),
            Self::String(units) => out.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

impl PartialEq for LiteralValue {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(own), Self::String(other)) => own == other,
            _ => self.kind() == other.kind() && self.rank() == other.rank(),
        }
    }
}

impl Eq for LiteralValue {}

impl Hash for LiteralValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::String(units) => units.hash(state),
            _ => (self.kind(), self.rank()).hash(state),
        }
    }
}

impl Ord for LiteralValue {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::String(own), Self::String(other)) => own.cmp(other),
            _ => self.kind().cmp(&other.kind()).then_with(|| self.rank().cmp(&other.rank())),
        }
    }
}

impl PartialOrd for LiteralValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
