//! The edit that makes a failed assertion expect the value that it got.

use serde::Serialize;

use super::explanation::Input;
use super::outputs::Focus;
use crate::base::place::Place;
use crate::lang::frameworks::Relation;
use crate::lang::java::{Literal, LiteralValue, TokenKind, Tokens, Type};
use crate::traces::trace::{Assertion, CallId, NodeId, Role, Run, Slice};

/// A recording has only the start of a much longer text.
const MAX_TEXT: usize = 900;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExpectedEdit {
    /// Of the literal.
    #[serde(flatten)]
    pub place: Place,
    pub new_text: String,
}

/// `None` unless the expected value is one literal in the test method, which serves nothing else.
pub fn edit(
    run: &Run,
    focus: &Focus,
    inputs: &[Input],
    test: Option<CallId>,
) -> Option<ExpectedEdit> {
    let flow = run.flow();
    let assertion = flow.assertions.iter().find(|it| focus.roots[0].first() == Some(&it.node))?;
    if !assertion.failed || assertion.relation != Relation::Equal {
        return None;
    }
    let constant = constant_behind(run, assertion.comparison?)?;
    let (step, expected) = (flow.step_of(constant), assertion.expected.as_deref()?);
    let visits = run.visits_to(&[run.statement_of(run.trace.step(assertion.step).site)]);
    let is_checked_once = visits[0].len() == 1 && Some(run.trace.step(step).call) == test;
    if !is_checked_once || Slice::new(flow, &[assertion.node]).contains(constant) {
        return None;
    }

    let file = run.file_of(step)?;
    let source = file.document.source();
    let (tokens, code) =
        (source.tokens(), &file.layout.statement_at(run.trace.site_of(step).line)?.code);
    let is_input = |it: &Literal| {
        let start = source.range(it.tokens.clone()).start;
        let mut spans = inputs.iter().filter_map(|it| it.place.span.as_ref());
        spans.any(|span| span.path() == file.path() && span.bytes.contains(&start))
    };
    let literals = (tokens.index_at(code.start)..tokens.count())
        .take_while(|&at| tokens.span(at).start < code.end)
        .filter(|&at| tokens.kind(at) != TokenKind::TextBlock)
        .filter_map(|at| tokens.literal(at))
        .filter(|it| {
            it.value.to_string() == expected && is_operand(tokens, it, assertion) && !is_input(it)
        });
    let [literal] = &Vec::from_iter(literals)[..] else { return None };
    let new_text = parsed(literal.value.kind(), assertion.actual.as_deref()?)?.to_source();
    let place = Place {
        class: run.class_of(step).into(),
        line: source.line_of_token(literal.tokens.start),
        span: Some(file.span(source.range(literal.tokens.clone()))),
    };
    Some(ExpectedEdit { place, new_text })
}

/// Goes back through what only hands a value on.
fn constant_behind(run: &Run, mut node: NodeId) -> Option<NodeId> {
    let flow = run.flow();
    while !matches!(flow.role_of(node), Role::Constant { .. }) {
        let [only] = Vec::from_iter(flow.operands(node))[..] else { return None };
        node = only;
    }
    Some(node)
}

/// Whether a literal is the whole value of a variable, or a whole argument of the assertion.
fn is_operand(tokens: &Tokens, literal: &Literal, assertion: &Assertion) -> bool {
    let (before, after) = (literal.tokens.start.wrapping_sub(1), literal.tokens.end);
    if tokens.text(before) == "=" {
        return tokens.is(after, b';');
    }
    let opener =
        (0..literal.tokens.start).rfind(|&at| tokens.is(at, b'(') && tokens.closer(at) >= after);
    let called = opener.map_or("", |at| tokens.text(at.wrapping_sub(1)));
    matches!([tokens.text(before), tokens.text(after)], ["(" | ",", ")" | ","])
        && [&assertion.method, "is", "equalTo"].contains(&called)
}

/// The value that prints as `text`.
fn parsed(kind: Type, text: &str) -> Option<LiteralValue> {
    let value = match kind {
        Type::String if text == "null" || text.len() > MAX_TEXT || text.contains('\u{fffd}') => {
            return None;
        }
        Type::String => LiteralValue::string(text),
        Type::Char => LiteralValue::Char(text.encode_utf16().next()?),
        Type::Float => LiteralValue::Float(text.parse().ok().filter(|it: &f32| it.is_finite())?),
        Type::Double => LiteralValue::Double(text.parse().ok().filter(|it: &f64| it.is_finite())?),
        _ => LiteralValue::integer(kind, text.parse().ok()?)?,
    };
    (value.to_string() == text).then_some(value)
}
