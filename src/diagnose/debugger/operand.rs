//! Values as Java's operators see them: by their class, and for `==` by their identity.
//!
//! A variable of a trace holds a string's text or a box's number, and not which object that is.
//! So the answer comes from all the run's objects with that value, and is refused if they differ.

use std::cmp::Ordering;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Debugger, Variable};
use crate::lang::java::{self, LiteralValue, Type};
use crate::traces::trace::known::Primitive;
use crate::traces::trace::{Role, Symbol, Trace, Value, VariableKey};

/// The agent cuts strings at this length.
const MAX_WHOLE_TEXT: usize = 1000;
const STRING: &str = "java.lang.String";

/// A value that need not be in the trace.
#[derive(Clone, Debug, PartialEq)]
pub enum Computed {
    Null,
    Truth(bool),
    Literal(LiteralValue),
    /// Any object but a string or a box.
    Reference(Value),
}

pub struct Operand {
    pub value: Computed,
    source: OperandSource,
}

#[derive(Clone, Copy, PartialEq)]
enum OperandSource {
    /// A primitive, or the result of an operator.
    Fresh,
    /// Written in the expression, or in the declaration of a constant.
    Constant,
    /// An object of the run.
    Recorded(Peers),
}

/// The objects of one class that have one value.
#[derive(Clone, Copy, PartialEq)]
struct Peers {
    class: Option<Symbol>,
    count: u32,
}

/// Finds the run's strings, boxes and the like by their values. The parts are built when needed.
#[derive(Default)]
pub struct ValueIndex {
    texts: FxHashMap<Symbol, Vec<Peers>>,
    boxes: OnceLock<FxHashMap<(u8, u64), Vec<Peers>>>,
    literals: OnceLock<FxHashSet<Symbol>>,
}

impl ValueIndex {
    pub fn new(trace: &Trace) -> Self {
        let text = |value| if let Value::Text(text) = value { Some(text) } else { None };
        Self { texts: peers_by(trace, text), ..Self::default() }
    }

    fn peers(&self, trace: &Trace, value: Value) -> &[Peers] {
        let found = match value {
            Value::Text(text) => self.texts.get(&text),
            _ => bits_of(value)
                .and_then(|it| self.boxes.get_or_init(|| peers_by(trace, bits_of)).get(&it)),
        };
        found.map_or(&[], Vec::as_slice)
    }

    /// Whether code that ran spells out this string.
    fn is_literal(&self, trace: &Trace, text: &str) -> bool {
        let literals = self.literals.get_or_init(|| {
            let constants =
                trace.flow.nodes().filter(|it| matches!(it.1.role, Role::Constant { .. }));
            constants
                .filter_map(|it| if let Value::Text(text) = it.1.value { Some(text) } else { None })
                .collect()
        });
        trace.symbols.find(text).is_some_and(|it| literals.contains(&it))
    }
}

fn peers_by<K: Eq + std::hash::Hash>(
    trace: &Trace,
    key: impl Fn(Value) -> Option<K>,
) -> FxHashMap<K, Vec<Peers>> {
    let mut by_value = FxHashMap::<K, Vec<Peers>>::default();
    for object in trace.objects.iter().filter(|it| it.class.is_some()) {
        let Some(key) = key(object.value) else { continue };
        let all = by_value.entry(key).or_insert_with(|| Vec::with_capacity(1));
        match all.iter_mut().find(|it| it.class == object.class) {
            Some(peers) => peers.count += 1,
            None => all.push(Peers { class: object.class, count: 1 }),
        }
    }
    by_value
}

fn bits_of(value: Value) -> Option<(u8, u64)> {
    Some(match value {
        Value::Bool(truth) => (b'Z', truth.into()),
        Value::Char(unit) => (b'C', unit.into()),
        Value::Int(number) => (b'J', number.cast_unsigned()),
        Value::Float(number) => (b'F', number.to_bits().into()),
        Value::Double(number) => (b'D', number.to_bits()),
        _ => return None,
    })
}

impl Operand {
    pub fn constant(value: Computed) -> Self {
        Self { value, source: OperandSource::Constant }
    }

    pub fn fresh(value: Computed) -> Self {
        Self { value, source: OperandSource::Fresh }
    }

    /// As `equals` has it, for an object whose class does not define that itself.
    pub fn equals(&self, other: &Self) -> bool {
        self.value == other.value
            && match (self.source, other.source) {
                (OperandSource::Recorded(own), OperandSource::Recorded(other)) => {
                    own.class == other.class
                }
                _ => true,
            }
    }

    fn is_string(&self) -> bool {
        matches!(self.value, Computed::Literal(LiteralValue::String(_)))
    }

    fn is_reference(&self) -> bool {
        self.is_string()
            || matches!(self.value, Computed::Null | Computed::Reference(_))
            || matches!(self.source, OperandSource::Recorded(_))
    }
}

impl Debugger {
    /// The groups of objects that a variable's string, box or the like may be among.
    fn peers_of(&self, type_name: &str, value: Value) -> Vec<Peers> {
        let trace = &self.run.trace;
        let name = |peers: &Peers| peers.class.map_or("", |it| &trace.symbols[it]);
        let declared = if type_name == "String" { STRING } else { type_name };
        let mut all = self.values.peers(trace, value).to_vec();
        if declared == STRING || all.iter().any(|it| name(it) == declared) {
            all.retain(|it| name(it) == declared);
        } else if !may_be_string(declared) {
            all.retain(|it| name(it) != STRING);
        }
        all
    }

    /// A string has the same kind of value as an enum constant or a date.
    pub(super) fn is_string(&self, type_name: &str, text: Symbol) -> bool {
        let peers = self.peers_of(type_name, Value::Text(text));
        let string = self.run.trace.symbols.find(STRING);
        may_be_string(type_name) && (peers.is_empty() || peers.iter().any(|it| it.class == string))
    }

    pub(super) fn operand(&self, variable: &Variable) -> Result<Operand> {
        let Variable { name, type_name, value, node, key } = variable;
        let symbols = &self.run.trace.symbols;
        let (mut source, mut class) = (OperandSource::Fresh, type_name.as_str());
        if Primitive::named(type_name).is_none() {
            let peers = match self.peers_of(type_name, *value)[..] {
                [] => Peers { class: None, count: 0 },
                [only] => only,
                _ => bail!("the trace does not show the class of {name}"),
            };
            class = peers.class.map_or(class, |it| &symbols[it]);
            let is_constant = node.is_none()
                && matches!(key, Some(VariableKey::Static(..)))
                && type_name == "String";
            source =
                if is_constant { OperandSource::Constant } else { OperandSource::Recorded(peers) };
        }
        let value = match *value {
            Value::Unknown => bail!("{name} was not recorded"),
            Value::Null => Computed::Null,
            Value::Bool(truth) => Computed::Truth(truth),
            Value::Char(unit) => Computed::Literal(LiteralValue::Char(unit)),
            Value::Int(number) => Computed::Literal(whole(class, number)),
            Value::Float(number) => Computed::Literal(LiteralValue::Float(number)),
            Value::Double(number) => Computed::Literal(LiteralValue::Double(number)),
            Value::Text(text) if self.is_string(type_name, text) => {
                let text = &symbols[text];
                ensure!(
                    text.encode_utf16().count() <= MAX_WHOLE_TEXT,
                    "only the start of {name} was recorded"
                );
                // Half of a surrogate pair is stored as this character.
                ensure!(
                    !text.contains(char::REPLACEMENT_CHARACTER),
                    "{name} was not recorded exactly"
                );
                Computed::Literal(LiteralValue::string(text))
            }
            Value::Text(_) | Value::Object(..) => Computed::Reference(*value),
        };
        Ok(Operand { value, source })
    }

    pub(super) fn apply(
        &self,
        operator: &str,
        left: &Operand,
        right: &Operand,
    ) -> Result<Computed> {
        use Computed::{Literal, Truth};
        let wants_same = operator == "==";
        if matches!(operator, "==" | "!=") && left.is_reference() && right.is_reference() {
            return Ok(Truth(self.are_same(left, right)? == wants_same));
        }
        let result = match (&left.value, operator, &right.value) {
            (Truth(left), "==" | "!=", Truth(right)) => Some(Truth((left == right) == wants_same)),
            (Truth(left), "&&" | "&", Truth(right)) => Some(Truth(left & right)),
            (Truth(left), "||" | "|", Truth(right)) => Some(Truth(left | right)),
            (Truth(left), "^", Truth(right)) => Some(Truth(left ^ right)),
            (Literal(left), "==" | "!=" | "<" | "<=" | ">" | ">=", Literal(right)) => {
                compare(left, right).map(|order| Truth(satisfies(order, operator)))
            }
            (
                Literal(left),
                "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" | ">>>",
                Literal(right),
            ) => java::apply(operator, left, right).map(Literal),
            _ => None,
        };
        result.ok_or_else(|| anyhow::anyhow!("`{operator}` gives no result for these values"))
    }

    /// Whether two references are to one object.
    fn are_same(&self, left: &Operand, right: &Operand) -> Result<bool> {
        use OperandSource::{Constant, Recorded};
        let is_text_like = |it: &Operand| matches!(it.value, Computed::Reference(Value::Text(_)));
        ensure!(
            !(is_text_like(left) && right.is_string() || left.is_string() && is_text_like(right)),
            "only a string can be compared with a string"
        );
        if !left.equals(right) {
            return Ok(false);
        }
        let is_sure = match (&left.value, left.source, right.source) {
            (Computed::Null | Computed::Reference(Value::Object(..)), ..)
            | (_, Constant, Constant) => true,
            (_, Recorded(peers), Recorded(_)) => peers.count == 1,
            (Computed::Literal(text), Recorded(peers), Constant)
            | (Computed::Literal(text), Constant, Recorded(peers)) => {
                peers.count == 1 && self.values.is_literal(&self.run.trace, &text.to_string())
            }
            _ => false,
        };
        ensure!(
            is_sure,
            "they are equal, but the trace does not show whether they are one object; try equals"
        );
        Ok(true)
    }
}

fn may_be_string(type_name: &str) -> bool {
    matches!(
        type_name.trim_start_matches("java.lang."),
        "" | "String" | "Object" | "CharSequence" | "Comparable" | "java.io.Serializable"
    )
}

fn whole(class: &str, number: i64) -> LiteralValue {
    let kind = match class {
        "byte" | "java.lang.Byte" => Type::Byte,
        "short" | "java.lang.Short" => Type::Short,
        "long" | "java.lang.Long" => Type::Long,
        _ => Type::Int,
    };
    LiteralValue::integer(kind, number).unwrap_or(LiteralValue::Long(number))
}

/// `None` unless both are numbers, and `Some(None)` if one is NaN.
fn compare(left: &LiteralValue, right: &LiteralValue) -> Option<Option<Ordering>> {
    let kinds = [left.kind(), right.kind()];
    if kinds.contains(&Type::String) {
        return None;
    }
    let wider = [Type::Double, Type::Float].into_iter().find(|it| kinds.contains(it));
    let kind = wider.unwrap_or(Type::Long);
    let (left, right) = (java::cast(left, kind)?, java::cast(right, kind)?);
    Some(match wider {
        Some(_) => left.as_floating().partial_cmp(&right.as_floating()),
        None => left.as_integer().partial_cmp(&right.as_integer()),
    })
}

fn satisfies(order: Option<Ordering>, operator: &str) -> bool {
    let Some(order) = order else { return operator == "!=" };
    match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    }
}
