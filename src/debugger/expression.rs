//! Watches, hovers and conditions: names, fields, indexes, operators and a few methods.
//!
//! No code can run in a recording, so other calls are refused.

use anyhow::{Context, Result, bail, ensure};

use super::{Debugger, FrameAt, Variable};
use crate::java::{self, LiteralValue, TokenKind, Tokens};
use crate::trace::{ObjectKind, StepId, Value};

/// This bounds the depth of the parser's and the evaluator's recursion.
const MAX_TOKENS: usize = 200;
/// The agent cuts strings at this length.
const MAX_WHOLE_TEXT: usize = 1000;
const MAX_OUTER_CLASSES: usize = 20;
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>", ">>>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Debug)]
pub enum Watch {
    Constant(Computed),
    Name(String),
    Field(Box<Watch>, String),
    Index(Box<[Watch; 2]>),
    /// The receiver comes first.
    Call(String, Vec<Watch>),
    Binary(&'static str, Box<[Watch; 2]>),
}

/// A value that need not be in the trace.
#[derive(Clone, Debug, PartialEq)]
pub enum Computed {
    Null,
    Truth(bool),
    Literal(LiteralValue),
    Reference(Value),
}

pub enum Evaluated {
    Held(Variable),
    Computed(Computed),
}

struct WatchParser {
    tokens: Tokens,
    at: usize,
}

impl Watch {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = WatchParser { tokens: Tokens::new(text.into()), at: 0 };
        ensure!(parser.tokens.count() <= MAX_TOKENS, "the expression is too long");
        let watch = parser.binary(0)?;
        parser.expect("")?;
        Ok(watch)
    }
}

impl WatchParser {
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.tokens.text(self.at) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> anyhow::Error {
        match self.tokens.text(self.at) {
            "" => anyhow::anyhow!("the expression ends too early"),
            "=" | "++" | "--" => anyhow::anyhow!("a recording cannot be changed"),
            other => anyhow::anyhow!("unexpected `{other}`"),
        }
    }

    fn word(&mut self) -> Result<String> {
        ensure!(self.tokens.kind(self.at) == TokenKind::Word, self.unexpected());
        self.at += 1;
        Ok(self.tokens.text(self.at - 1).into())
    }

    fn binary(&mut self, loosest: usize) -> Result<Watch> {
        let mut left = self.operand()?;
        loop {
            let next = self.tokens.text(self.at);
            let mut levels = OPERATORS.iter().enumerate().skip(loosest);
            let found =
                levels.find_map(|(level, all)| Some((level, *all.iter().find(|it| **it == next)?)));
            let Some((level, operator)) = found else { return Ok(left) };
            self.at += 1;
            left = Watch::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
    }

    fn operand(&mut self) -> Result<Watch> {
        let mut watch = if let Some(literal) =
            self.tokens.literal(self.at).filter(|it| it.tokens.start == self.at)
        {
            self.at = literal.tokens.end;
            Watch::Constant(Computed::Literal(literal.value))
        } else if let Some(literal) =
            self.tokens.literal(self.at + 1).filter(|it| it.tokens.start == self.at)
        {
            self.at = literal.tokens.end;
            Watch::Constant(Computed::Literal(literal.value))
        } else if self.take("!") {
            return Ok(Watch::Binary(
                "^",
                Box::new([Watch::Constant(Computed::Truth(true)), self.operand()?]),
            ));
        } else if self.take("-") {
            return Ok(Watch::Binary(
                "*",
                Box::new([
                    Watch::Constant(Computed::Literal(LiteralValue::Int(-1))),
                    self.operand()?,
                ]),
            ));
        } else if self.take("(") {
            let inner = self.binary(0)?;
            self.expect(")")?;
            inner
        } else {
            match self.word()?.as_str() {
                "null" => Watch::Constant(Computed::Null),
                truth @ ("true" | "false") => Watch::Constant(Computed::Truth(truth == "true")),
                name if self.take("(") => bail!(cannot_call(name)),
                name => Watch::Name(name.into()),
            }
        };
        loop {
            watch = if self.take("[") {
                let index = self.binary(0)?;
                self.expect("]")?;
                Watch::Index(Box::new([watch, index]))
            } else if self.take(".") {
                self.member(watch)?
            } else {
                return Ok(watch);
            };
        }
    }

    fn member(&mut self, owner: Watch) -> Result<Watch> {
        let name = self.word()?;
        if !self.take("(") {
            return Ok(Watch::Field(Box::new(owner), name));
        }
        let mut operands = vec![owner];
        while !self.take(")") {
            if operands.len() > 1 {
                self.expect(",")?;
            }
            operands.push(self.binary(0)?);
        }
        Ok(Watch::Call(name, operands))
    }
}

fn cannot_call(name: &str) -> String {
    format!("{name}() cannot run in a recording")
}

impl Debugger {
    pub fn holds(&self, condition: &Watch, frame: FrameAt) -> Result<bool> {
        match self.compute(condition, frame)? {
            Computed::Truth(truth) => Ok(truth),
            _ => bail!("the condition is no boolean"),
        }
    }

    pub fn evaluate(&self, watch: &Watch, frame: FrameAt) -> Result<Evaluated> {
        Ok(match watch {
            Watch::Constant(value) => Evaluated::Computed(value.clone()),
            Watch::Name(name) => Evaluated::Held(
                self.look_up(name, frame).with_context(|| format!("there is no {name} here"))?,
            ),
            Watch::Field(owner, name) => self.field(owner, name, frame)?,
            Watch::Index(operands) => self.index(&operands[0], &operands[1], frame)?,
            Watch::Call(name, operands) => self.call(name, operands, frame)?,
            Watch::Binary(operator, operands) => {
                Evaluated::Computed(self.binary(operator, operands, frame)?)
            }
        })
    }

    /// Nearer scopes come first.
    fn look_up(&self, name: &str, frame: FrameAt) -> Option<Variable> {
        let find = |all: Vec<Variable>| all.into_iter().rfind(|it| it.name == name);
        let outer = |&id: &_| {
            self.fields(id, frame.now)
                .iter()
                .find(|it| it.name.starts_with("this$"))?
                .value
                .object()
        };
        let mut owners =
            std::iter::successors(self.run.state_at(frame.now).this(frame.step), outer)
                .take(MAX_OUTER_CLASSES);
        let class = self.run.class_of(frame.step);
        let classes = std::iter::successors(Some(class), |it| Some(it.rsplit_once('$')?.0));
        find(self.locals(frame))
            .or_else(|| owners.find_map(|id| find(self.fields(id, frame.now))))
            .or_else(|| {
                classes
                    .filter_map(|it| self.run.trace.symbols.find(it))
                    .find_map(|it| find(self.statics(it, frame.now)))
            })
            .or_else(|| find(self.read_by_line(frame)))
    }

    fn field(&self, owner: &Watch, name: &str, frame: FrameAt) -> Result<Evaluated> {
        if let Watch::Name(class) = owner
            && self.look_up(class, frame).is_none()
        {
            return self.static_field(class, name, frame.now);
        }
        let owner = self.object(owner, frame)?;
        if name == "length" && self.kind(owner.value) == ObjectKind::Array {
            return Ok(number(self.length(owner.value, frame.now).unwrap_or_default()));
        }
        let fields = owner.value.object().map(|id| self.fields(id, frame.now)).unwrap_or_default();
        let field = fields.into_iter().rfind(|it| it.name == name);
        field
            .map(Evaluated::Held)
            .with_context(|| format!("{} has no recorded field {name}", owner.name))
    }

    fn static_field(&self, class: &str, name: &str, now: StepId) -> Result<Evaluated> {
        if let Some(limit) = java::jdk_constant(&format!("{class}.{name}")) {
            return Ok(Evaluated::Computed(Computed::Literal(limit)));
        }
        let trace = &self.run.trace;
        let named = trace
            .classes
            .keys()
            .filter(|&&it| trace.symbols[it].rsplit(['.', '$']).next() == Some(class));
        let mut found =
            named.filter_map(|&it| self.statics(it, now).into_iter().rfind(|it| it.name == name));
        let only = found.next().with_context(|| format!("there is no {class}.{name} here"))?;
        ensure!(found.next().is_none(), "several classes are named {class}");
        Ok(Evaluated::Held(only))
    }

    /// A variable that can be looked into.
    fn object(&self, watch: &Watch, frame: FrameAt) -> Result<Variable> {
        let Evaluated::Held(variable) = self.evaluate(watch, frame)? else {
            bail!("a computed value has no parts")
        };
        ensure!(
            !matches!(variable.value, Value::Null | Value::Unknown),
            "{} is {}",
            variable.name,
            self.text(&variable, frame.now)
        );
        Ok(variable)
    }

    fn index(&self, owner: &Watch, index: &Watch, frame: FrameAt) -> Result<Evaluated> {
        let (owner, index) = (self.object(owner, frame)?, self.compute(index, frame)?);
        let known = owner.value.object().zip(self.length(owner.value, frame.now));
        let (id, length) =
            known.with_context(|| format!("the trace shows no elements of {}", owner.name))?;
        if self.kind(owner.value) == ObjectKind::Map {
            let is_key = |key| {
                self.computed(&Variable { value: key, ..Variable::default() })
                    .is_ok_and(|it| it == index)
            };
            let collections = self.run.state_at(frame.now).collections();
            let entry = collections
                .with_items(id, frame.now, |items| items.iter().find(|it| is_key(it.key)).copied());
            return match entry.flatten() {
                Some(entry) => Ok(Evaluated::Held(self.item(ObjectKind::Map, entry, 0))),
                None if matches!(index, Computed::Reference(_)) => {
                    bail!("another object may be equal to that key")
                }
                None => Ok(Evaluated::Computed(Computed::Null)),
            };
        }
        let at = if let Computed::Literal(number) = &index { number.as_integer() } else { None };
        let at = at.context("an index must be an integer")?;
        let element =
            usize::try_from(at).ok().and_then(|at| self.elements(id, at..at + 1, frame.now).pop());
        let element = element
            .with_context(|| format!("{} has the length {length}, so no index {at}", owner.name))?;
        Ok(Evaluated::Held(Variable { name: format!("{}{}", owner.name, element.name), ..element }))
    }

    fn call(&self, name: &str, operands: &[Watch], frame: FrameAt) -> Result<Evaluated> {
        let truth = |truth| Evaluated::Computed(Computed::Truth(truth));
        let values =
            operands.iter().map(|it| self.compute(it, frame)).collect::<Result<Vec<_>>>()?;
        let length =
            |value| self.length(value, frame.now).context("the trace does not show its contents");
        use {Computed::Literal, LiteralValue::String as Text};
        Ok(match (name, &values[..]) {
            (_, [Computed::Null, ..]) => bail!("{name}() is called on null"),
            ("get", [Computed::Reference(_), _]) => {
                self.index(&operands[0], &operands[1], frame)?
            }
            ("size", &[Computed::Reference(value)]) => number(length(value)?),
            ("isEmpty", &[Computed::Reference(value)]) => truth(length(value)? == 0),
            ("length", [Literal(Text(text))]) => number(text.len()),
            ("isEmpty", [Literal(Text(text))]) => truth(text.is_empty()),
            ("equals", [own @ (Literal(_) | Computed::Truth(_)), other]) => truth(own == other),
            ("startsWith", [Literal(Text(text)), Literal(Text(part))]) => {
                truth(text.starts_with(part))
            }
            ("endsWith", [Literal(Text(text)), Literal(Text(part))]) => truth(text.ends_with(part)),
            ("contains", [Literal(Text(text)), Literal(Text(part))]) => {
                truth(part.is_empty() || text.windows(part.len()).any(|it| it == &**part))
            }
            _ => bail!(cannot_call(name)),
        })
    }

    /// `==` compares strings by their text, since a trace does not tell equal ones apart.
    fn binary(
        &self,
        operator: &str,
        [left, right]: &[Watch; 2],
        frame: FrameAt,
    ) -> Result<Computed> {
        use Computed::{Literal, Truth};
        let left = self.compute(left, frame)?;
        if matches!((operator, &left), ("&&", Truth(false)) | ("||", Truth(true))) {
            return Ok(left);
        }
        let right = self.compute(right, frame)?;
        let order = if let (Literal(left), Literal(right)) = (&left, &right) {
            compare(left, right)
        } else {
            None
        };
        Ok(match (&left, operator, &right, order) {
            (_, "==" | "!=", _, Some(order)) => {
                Truth(order.is_some_and(|it| it.is_eq()) == (operator == "=="))
            }
            (_, "==" | "!=", _, None) => Truth((left == right) == (operator == "==")),
            (_, "<", _, Some(order)) => Truth(order.is_some_and(|it| it.is_lt())),
            (_, "<=", _, Some(order)) => Truth(order.is_some_and(|it| it.is_le())),
            (_, ">", _, Some(order)) => Truth(order.is_some_and(|it| it.is_gt())),
            (_, ">=", _, Some(order)) => Truth(order.is_some_and(|it| it.is_ge())),
            (Truth(left), "&&" | "&", Truth(right), _) => Truth(left & right),
            (Truth(left), "||" | "|", Truth(right), _) => Truth(left | right),
            (Truth(left), "^", Truth(right), _) => Truth(left ^ right),
            (Literal(left), _, Literal(right), _)
                if let Some(result) = java::apply(operator, left, right) =>
            {
                Literal(result)
            }
            _ => bail!("`{operator}` gives no result for these values"),
        })
    }

    fn compute(&self, watch: &Watch, frame: FrameAt) -> Result<Computed> {
        match self.evaluate(watch, frame)? {
            Evaluated::Computed(value) => Ok(value),
            Evaluated::Held(variable) => self.computed(&variable),
        }
    }

    fn computed(&self, Variable { name, type_name, value, .. }: &Variable) -> Result<Computed> {
        let is_long = matches!(type_name.as_str(), "long" | "java.lang.Long");
        Ok(Computed::Literal(match *value {
            Value::Unknown => bail!("{name} was not recorded"),
            Value::Null => return Ok(Computed::Null),
            Value::Bool(truth) => return Ok(Computed::Truth(truth)),
            Value::Object(..) => return Ok(Computed::Reference(*value)),
            Value::Char(unit) => LiteralValue::Char(unit),
            Value::Int(number) => i32::try_from(number)
                .ok()
                .filter(|_| !is_long)
                .map_or(LiteralValue::Long(number), LiteralValue::Int),
            Value::Float(number) => LiteralValue::Float(number),
            Value::Double(number) => LiteralValue::Double(number),
            Value::Text(text) => {
                let text = &self.run.trace.symbols[text];
                ensure!(
                    text.encode_utf16().count() < MAX_WHOLE_TEXT,
                    "only the start of {name} was recorded"
                );
                LiteralValue::string(text)
            }
        }))
    }

    pub fn computed_text(&self, value: &Computed, now: StepId) -> String {
        match value {
            Computed::Null => "null".into(),
            Computed::Truth(truth) => truth.to_string(),
            Computed::Literal(text @ (LiteralValue::String(_) | LiteralValue::Char(_))) => {
                text.to_source()
            }
            Computed::Literal(number) => number.to_string(),
            &Computed::Reference(value) => {
                self.text(&Variable { value, ..Variable::default() }, now)
            }
        }
    }
}

fn number(count: usize) -> Evaluated {
    Evaluated::Computed(Computed::Literal(LiteralValue::Int(count as i32)))
}

/// `None` unless both are numbers, and `Some(None)` if one is NaN.
fn compare(left: &LiteralValue, right: &LiteralValue) -> Option<Option<std::cmp::Ordering>> {
    let cast = |value, kind| java::cast(value, kind).filter(|_| value.kind() != java::Type::String);
    if left.as_floating().is_none() && right.as_floating().is_none() {
        return Some(
            cast(left, java::Type::Long)?
                .as_integer()
                .partial_cmp(&cast(right, java::Type::Long)?.as_integer()),
        );
    }
    Some(
        cast(left, java::Type::Double)?
            .as_floating()
            .partial_cmp(&cast(right, java::Type::Double)?.as_floating()),
    )
}
