//! The values that traced methods received, as literals.

use rustc_hash::FxHashSet;

use crate::lang::java::{LiteralValue, Type};
use crate::sources::literals::Traced;
use crate::sources::literals::line;
use crate::traces::trace::{Location, Trace, Value};

/// The distinct numbers, chars and strings that traced methods were called with, in order.
pub fn traced(trace: &Trace) -> Vec<Traced> {
    let (mut received, mut seen, mut assigned) =
        (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for step in trace.threads.iter().flat_map(|thread| thread.steps.iter().copied()) {
        let call = trace.step(step).call;
        let locals = trace.writes(step).filter(|write| write.location == Location::Local);
        assigned.extend(locals.map(|write| (call, write.name)));

        // Arguments are writes of the step before the callee's, but Microbat shows a string only
        // where the callee reads it.
        let callee = trace.step_into(step);
        let passed =
            trace.writes(step).filter(|it| matches!(it.location, Location::Parameter { .. }));
        let passed = passed.filter_map(|write| Some((write, callee?)));
        let read = trace
            .reads(step)
            .filter(|it| it.location == Location::Local && !assigned.contains(&(call, it.name)));
        for (access, at) in passed.chain(read.map(|read| (read, step))) {
            let Some(kind) = Type::named(&trace.symbols[access.type_name]) else { continue };
            let (site, value) = (trace.site_of(at), access.typed_value(&trace.symbols));
            let Some(shown) = value.show(&trace.symbols).filter(|_| value != Value::Null) else {
                continue;
            };
            if seen.insert((site.class, access.type_name, shown.clone())) {
                let (class, line) = (trace.symbols[site.class].into(), site.line);
                received.extend(literal(kind, &shown).map(|value| Traced { class, line, value }));
            }
        }
    }
    received
}

fn literal(kind: Type, shown: &str) -> Option<LiteralValue> {
    Some(match kind {
        Type::String => LiteralValue::string(shown),
        Type::Char => LiteralValue::Char(shown.encode_utf16().next()?),
        _ => line::read_line(&format!("{}:{shown}", kind.name())).ok()??,
    })
}
