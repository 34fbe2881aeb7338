//! Fluent assertions. Each check of a chain is an assertion of its own, on the subject as it stands.

use super::operands::CodeOutcome;
use super::{Checked, EndedCall};
use crate::lang::frameworks::Relation;
use crate::lang::frameworks::chains::{self, ChainLink, ChainStart, PROJECTIONS, SIZE_CHECKS};
use crate::traces::replay::Replay;
use crate::traces::replay::library::{FluentSubject, Model};
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::Assertion;

impl<'p> Replay<'p> {
    pub(super) fn start_chain(
        &mut self,
        start: ChainStart<'p>,
        ended: EndedCall<'_, 'p>,
    ) -> Checked {
        let (call, mut subject, mut assertion) = (ended.call, FluentSubject::default(), None);
        let first = usize::from(call.has_receiver);
        match start {
            ChainStart::Value => {
                subject.value = call.arguments.get(first).copied().unwrap_or_default();
                subject.text = self.operand_text(call, first);
            }
            ChainStart::Code { must_throw } => {
                let outcome = self.outcome_of_code(ended);
                if must_throw {
                    assertion = self.assertion_on_code(ended, Relation::Throws, &outcome);
                }
                self.take_outcome(&mut subject, outcome);
            }
            ChainStart::Awaits(name) => {
                subject.awaited = name.map(Into::into).or_else(|| self.operand_text(call, first))
            }
            ChainStart::AwaitsNothing => subject.must_not_throw = true,
        }
        self.shadow.heap.set_model(ended.result, Model::Subject(Box::new(subject)));
        Checked::of(assertion)
    }

    pub(super) fn continue_chain(
        &mut self,
        mut subject: FluentSubject,
        ended: EndedCall<'_, 'p>,
    ) -> Checked {
        let EndedCall { call, result, thrown, .. } = ended;
        let mut checked = match chains::link(call.member) {
            ChainLink::Check(Relation::Throws) => self.check_thrown_by(&mut subject, ended),
            ChainLink::Check(relation) => self.check_subject(&subject, relation, ended),
            // `first()` fails on an empty list.
            _ if thrown.is_some() || call.collected.is_some() => {
                self.check_subject(&subject, Relation::Other, ended)
            }
            ChainLink::Description => {
                subject.description = self
                    .operand_text(call, 1)
                    .filter(|it| !it.contains('%') && self.is_string(call.arguments[1].val));
                Checked::default()
            }
            ChainLink::Navigation => {
                self.navigate(&mut subject, ended);
                Checked::default()
            }
        };
        if result == call.receiver().val || chains::is_fluent(chains::result_class(call.member)) {
            self.shadow.heap.set_model(result, Model::Subject(Box::new(subject)));
        } else if result != JvmValue::Unknown {
            checked.result = self.shadow.derive(result, [subject.value.node, subject.also]).node;
        }
        checked
    }

    fn check_subject(
        &mut self,
        subject: &FluentSubject,
        relation: Relation,
        ended: EndedCall<'_, 'p>,
    ) -> Checked {
        let (call, value) = (ended.call, subject.value);
        let expected = call.arguments.get(1).copied();
        let comparison = self.comparison(ended, relation, expected);
        let mut sources = match SIZE_CHECKS.matches(call.member.name) && !subject.is_changed {
            true => self.shadow.size_of(value),
            false if subject.is_changed => self.shadow.everything_in(value),
            false => self.checked_parts(value, relation),
        };
        sources.push(subject.also);
        // After `usingRecursiveComparison` or `extracting`, only the library knows what it compared.
        let relation = if subject.is_changed { Relation::Other } else { relation };
        let actual = call.printed_at(0).map(String::from).or(subject.text.clone());
        let is_lambda =
            |it: ShadowValue| matches!(self.shadow.heap.model(it.val), Model::Function(_));
        let has_operand = expected.is_some_and(|it| !is_lambda(it));
        let assertion =
            self.assertion_on(ended, relation, value.val, sources).map(|assertion| Assertion {
                actual,
                expected: self
                    .operand_text(call, 1)
                    .filter(|text| has_operand && !text.contains("$$Lambda")),
                comparison,
                is_text: self.is_string(value.val)
                    || expected.is_some_and(|it| self.is_string(it.val)),
                thrown: value.node.filter(|_| subject.is_exception),
                description: subject.description.clone(),
                ..assertion
            });
        Checked { assertion, positions: [Some(0), Some(1).filter(|_| has_operand)], result: None }
    }

    fn check_thrown_by(
        &mut self,
        subject: &mut FluentSubject,
        ended: EndedCall<'_, 'p>,
    ) -> Checked {
        let relation =
            if subject.must_not_throw { Relation::DoesNotThrow } else { Relation::Throws };
        let outcome = self.outcome_of_code(ended);
        let assertion = self.assertion_on_code(ended, relation, &outcome);
        self.take_outcome(subject, outcome);
        Checked::of(assertion.map(|it| Assertion { expected: subject.awaited.take(), ..it }))
    }

    fn take_outcome(&mut self, subject: &mut FluentSubject, outcome: CodeOutcome) {
        subject.is_exception = outcome.exception.is_some();
        subject.value = outcome.exception.unwrap_or_default();
        subject.also = self.shadow.journal.merge(outcome.sources);
        subject.text = Some(outcome.text);
    }

    fn navigate(&mut self, subject: &mut FluentSubject, ended: EndedCall<'_, 'p>) {
        let call = ended.call;
        let mut sources: Vec<_> = call.callback_results().collect();
        if PROJECTIONS.matches(call.member.name) && !sources.is_empty() {
            sources.extend(self.shadow.number_of_elements(subject.value).into_iter().flatten());
            let results = call.callbacks.iter().map(|callback| callback.result);
            sources.extend(results.flat_map(|result| self.shadow.everything_in(result)));
            subject.value = ShadowValue::default();
        }
        self.shadow.journal.extend(&mut subject.also, sources);
        (subject.is_changed, subject.text) = (true, None);
    }
}
