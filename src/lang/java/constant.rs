//! Constant expressions over numbers, chars and strings (JLS 15.29): reading and folding them.

use std::ops::Range;

use super::{Arithmetic, LiteralValue, TokenKind, Tokens, Type};

/// No constant that people write is longer, and the limit bounds the depth of recursion.
const MAX_TOKENS: usize = 200;
/// Bounds cycles of names, and names that double in length at each step.
const MAX_STEPS: u32 = 500;
const MAX_STRING: usize = 4000;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] =
    [&["|"], &["^"], &["&"], &["<<", ">>", ">>>"], &["+", "-"], &["*", "/", "%"]];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Literal(LiteralValue),
    /// A dotted name.
    Name(Box<str>),
    Cast(Type, Box<Self>),
    Binary(&'static str, Box<[Self; 2]>),
}

/// Finds what the names in an expression stand for.
pub trait Scope: Sized {
    /// The definition of a name, and the scope that it is written in.
    fn definition(&self, name: &str) -> Option<(&Expression, Self)>;
}

impl Expression {
    /// The longest constant expression that starts at a token, and the index after it.
    /// `is_constant` says whether a name, without its qualifier, may be that of a constant.
    pub fn read(
        tokens: &Tokens,
        start: usize,
        is_constant: &dyn Fn(&str) -> bool,
    ) -> Option<(Self, usize)> {
        let reader = ExpressionParser { tokens, is_constant, limit: start + MAX_TOKENS };
        let first = reader.operand(start)?;
        // In `x - 1 + 2` there is no 3.
        let before = operator(tokens, start.wrapping_sub(1));
        Some(reader.extend(first, before.map_or(0, |(_, level)| level + 1)))
    }

    /// The value that javac folds this to, if every name in it is known.
    pub fn fold(&self, scope: &impl Scope) -> Option<LiteralValue> {
        self.fold_within(scope, &mut { MAX_STEPS })
    }

    fn fold_within(&self, scope: &impl Scope, steps: &mut u32) -> Option<LiteralValue> {
        *steps = steps.checked_sub(1)?;
        match self {
            Self::Literal(value) => Some(value.clone()),
            Self::Name(name) => match scope.definition(name) {
                Some((expression, scope)) => expression.fold_within(&scope, steps),
                None => jdk_constant(name),
            },
            Self::Cast(kind, operand) => cast(&operand.fold_within(scope, steps)?, *kind),
            Self::Binary(operator, operands) => {
                let left = operands[0].fold_within(scope, steps)?;
                apply(operator, &left, &operands[1].fold_within(scope, steps)?)
            }
        }
    }
}

/// An expression, and the index after it.
type Read = (Expression, usize);

struct ExpressionParser<'a> {
    tokens: &'a Tokens,
    is_constant: &'a dyn Fn(&str) -> bool,
    limit: usize,
}

impl ExpressionParser<'_> {
    fn binary(&self, start: usize, loosest: usize) -> Option<Read> {
        Some(self.extend(self.operand(start)?, loosest))
    }

    /// Takes in the operators that follow, from the level `loosest` up.
    fn extend(&self, (mut left, mut end): Read, loosest: usize) -> Read {
        while let Some((symbol, level)) = operator(self.tokens, end)
            && level >= loosest
            && let Some((right, next)) = self.binary(end + 1, level + 1)
            // What follows must not claim the right operand, as in `1 + 2 * x` or `1 + "a".length()`.
            && operator(self.tokens, next).is_none_or(|(_, following)| following <= level)
            && !self.tokens.is(next, b'.')
        {
            (left, end) = (Expression::Binary(symbol, Box::new([left, right])), next);
        }
        (left, end)
    }

    fn operand(&self, at: usize) -> Option<Read> {
        let tokens = self.tokens;
        let with_minus_one = |symbol| {
            let (operand, end) = self.operand(at + 1)?;
            let operands = [operand, Expression::Literal(LiteralValue::Int(-1))];
            Some((Expression::Binary(symbol, Box::new(operands)), end))
        };
        let literal = |at| Some((Expression::Literal(tokens.literal(at)?.value), at + 1));
        match tokens.kind(at) {
            _ if at >= self.limit => None,
            TokenKind::Symbol(b'-') if tokens.kind(at + 1) == TokenKind::Number => literal(at + 1),
            // `Tokens::literal` has the signs of a number already.
            TokenKind::Symbol(b'-') if tokens.is(at + 1, b'-') => None,
            TokenKind::Symbol(b'-') => with_minus_one("*"),
            TokenKind::Symbol(b'~') => with_minus_one("^"),
            TokenKind::Symbol(b'(') => self.parenthesized(at..tokens.closer(at)),
            TokenKind::Word => self.name(at),
            _ => literal(at),
        }
    }

    fn parenthesized(&self, brackets: Range<usize>) -> Option<Read> {
        let (open, close) = (brackets.start, brackets.end);
        if close == open + 2
            && let Some(kind) = Type::named(self.tokens.text(open + 1))
        {
            let (operand, end) = self.operand(close + 1)?;
            return Some((Expression::Cast(kind, Box::new(operand)), end));
        }
        let (inner, end) = (close < self.limit).then(|| self.binary(open + 1, 0))??;
        (end == close).then_some((inner, close + 1))
    }

    fn name(&self, start: usize) -> Option<Read> {
        let mut end = self.tokens.name_end(start);
        if self.tokens.is(end, b'(') {
            end = end.checked_sub(2).filter(|&end| end > start)?;
        }
        let is_value =
            !matches!(self.tokens.kind(end), TokenKind::Word | TokenKind::Symbol(b'[' | b'='));
        (is_value && (self.is_constant)(self.tokens.text(end - 1)))
            .then(|| (Expression::Name(self.tokens.joined(start..end).into()), end))
    }
}

/// The binary operator at a token, and its level in [`OPERATORS`].
fn operator(tokens: &Tokens, index: usize) -> Option<(&'static str, usize)> {
    if matches!(tokens.kind(index), TokenKind::Symbol(b',' | b';' | b'(' | b')' | b'=')) {
        return None;
    }
    let text = tokens.text(index);
    OPERATORS.iter().zip(0..).find_map(|(symbols, level)| {
        Some((*symbols.iter().find(|&&symbol| symbol == text)?, level))
    })
}

/// Java's cast, which wraps integers and saturates floats.
pub fn cast(value: &LiteralValue, kind: Type) -> Option<LiteralValue> {
    let whole = match *value {
        LiteralValue::String(_) => return (kind == Type::String).then(|| value.clone()),
        LiteralValue::Char(unit) => unit.into(),
        _ if kind == Type::Long => value.as_integer().or(value.as_floating().map(|x| x as i64))?,
        _ => value.as_integer().or(value.as_floating().map(|x| (x as i32).into()))?,
    };
    Some(match kind {
        Type::Byte => LiteralValue::Byte(whole as i8),
        Type::Short => LiteralValue::Short(whole as i16),
        Type::Char => LiteralValue::Char(whole as u16),
        Type::Int => LiteralValue::Int(whole as i32),
        Type::Long => LiteralValue::Long(whole),
        Type::Float => LiteralValue::Float(value.as_floating().map_or(whole as f32, |x| x as f32)),
        Type::Double => LiteralValue::Double(value.as_floating().unwrap_or(whole as f64)),
        Type::String => return None,
    })
}

/// An arithmetic, shift or bit operator with Java's promotions; `None` where Java would throw.
pub fn apply(operator: &str, left: &LiteralValue, right: &LiteralValue) -> Option<LiteralValue> {
    let promoted = |value: &LiteralValue| match value.kind() {
        Type::Byte | Type::Short | Type::Char => Type::Int,
        kind => kind,
    };
    let (is_shift, arithmetic) = (operator.starts_with(['<', '>']), Arithmetic::spelled(operator)?);
    let kind = if is_shift { promoted(left) } else { promoted(left).max(promoted(right)) };
    let result = match kind {
        Type::String => {
            let units = [left.to_units(), right.to_units()].concat();
            return (operator == "+" && units.len() <= MAX_STRING)
                .then(|| LiteralValue::String(units.into()));
        }
        Type::Float | Type::Double => {
            let number = |value| cast(value, kind)?.as_floating();
            let result = arithmetic.on_doubles(number(left)?, number(right)?)?;
            // The sign of a computed NaN differs between processors.
            LiteralValue::Double(if result.is_nan() { f64::NAN } else { result })
        }
        _ => {
            let number = |value| cast(value, kind)?.as_integer();
            let bits = if kind == Type::Int { 32 } else { 64 };
            LiteralValue::Long(arithmetic.on_integers(number(left)?, number(right)?, bits)?)
        }
    };
    cast(&result, kind)
}

/// A limit of `java.lang`, such as `Integer.MAX_VALUE`.
pub fn jdk_constant(name: &str) -> Option<LiteralValue> {
    let (class, field) = name.trim_start_matches("java.lang.").split_once('.')?;
    let double = match (class, field) {
        ("Byte", "MIN_VALUE") => return Some(LiteralValue::Byte(i8::MIN)),
        ("Byte", "MAX_VALUE") => return Some(LiteralValue::Byte(i8::MAX)),
        ("Short", "MIN_VALUE") => return Some(LiteralValue::Short(i16::MIN)),
        ("Short", "MAX_VALUE") => return Some(LiteralValue::Short(i16::MAX)),
        ("Integer", "MIN_VALUE") => return Some(LiteralValue::Int(i32::MIN)),
        ("Integer", "MAX_VALUE") => return Some(LiteralValue::Int(i32::MAX)),
        ("Long", "MIN_VALUE") => return Some(LiteralValue::Long(i64::MIN)),
        ("Long", "MAX_VALUE") => return Some(LiteralValue::Long(i64::MAX)),
        ("Character", "MIN_VALUE") => return Some(LiteralValue::Char(u16::MIN)),
        ("Character", "MAX_VALUE") => return Some(LiteralValue::Char(u16::MAX)),
        ("Float", "MIN_VALUE") => f32::from_bits(1).into(),
        ("Float", "MIN_NORMAL") => f32::MIN_POSITIVE.into(),
        ("Float", "MAX_VALUE") => f32::MAX.into(),
        ("Double", "MIN_VALUE") => f64::from_bits(1),
        ("Double", "MIN_NORMAL") => f64::MIN_POSITIVE,
        ("Double", "MAX_VALUE") => f64::MAX,
        ("Float" | "Double", "NaN") => f64::NAN,
        ("Float" | "Double", "POSITIVE_INFINITY") => f64::INFINITY,
        ("Float" | "Double", "NEGATIVE_INFINITY") => f64::NEG_INFINITY,
        ("Math" | "StrictMath", "PI") => std::f64::consts::PI,
        ("Math" | "StrictMath", "E") => std::f64::consts::E,
        _ => return None,
    };
    Some(if class == "Float" {
        LiteralValue::Float(double as f32)
    } else {
        LiteralValue::Double(double)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Nothing;

    impl Scope for Nothing {
        fn definition(&self, _: &str) -> Option<(&Expression, Self)> {
            None
        }
    }

    #[test]
    fn folds_the_longest_constant_prefix_as_javac_does() {
        for (code, expected) in [
            ("60 * 60 * 24 + 1", "86401"),
            ("1 + 2 * x", "1"),
            ("(1 << 33) | ~0xF >>> 28", "15"),
            ("1L << 33", "8589934592L"),
            ("Integer.MAX_VALUE + 1", "-2147483648"),
            ("(byte) 200", "-56"),
            ("(char) ('a' + 1)", "'b'"),
            ("(int) 1e20", "2147483647"),
            ("-(7 / 2) * 0.5f", "-1.5f"),
            ("-(0.0)", "-0.0"),
            (r#"1 + 2 + "a" + 'b' + 1.0"#, r#""3ab1.0""#),
            ("Long.MIN_VALUE / -1", "-9223372036854775808L"),
            ("1 / 0", "none"),
        ] {
            let is_constant = |name: &str| name != "x";
            let (expression, _) =
                Expression::read(&Tokens::new(code.into()), 0, &is_constant).unwrap();
            let folded = expression.fold(&Nothing).map_or("none".into(), |value| value.to_source());
            assert_eq!(folded, expected, "{code}");
        }
    }
}
