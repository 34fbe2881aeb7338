//! The syntax of watches, hovers and conditions.

use anyhow::{Result, bail, ensure};

use super::operand::Computed;
use crate::lang::java::{LiteralValue, TokenKind, Tokens};

/// This bounds the depth of the parser's and the evaluator's recursion.
const MAX_TOKENS: usize = 200;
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

pub(super) fn cannot_call(name: &str) -> String {
    format!("{name}() cannot run in a recording")
}
