//! The inputs in a slice: the values in it that are written in test code.

mod compiled;
mod constants;
mod supplied;
mod written;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::explanation::{FlowsIn, Input, OutputKind};
use super::outputs::Focus;
use crate::base::place::Place;
use crate::compare::{Alignment, Side};
use crate::project::SourceFile;
use crate::trace::{CallId, NodeId, Role, Run, Slice};

/// Where the expression of a value starts, and the value if the run showed it.
struct ValueSite {
    file: Arc<SourceFile>,
    offset: usize,
    value: Option<String>,
}

/// Sorted by file, line and column.
pub fn find(
    run: &Run,
    alignment: Option<&Alignment>,
    slices: &[Slice],
    focus: &Focus,
    test_call: Option<CallId>,
) -> Vec<Input> {
    let test_class =
        test_call.and_then(|call| run.calls.first_step(call)).map(|step| run.class_of(step));
    let mut inputs = BTreeMap::new();
    for (side, slice) in Side::BOTH.into_iter().zip(slices) {
        let own = alignment.map_or(run, |alignment| alignment.runs[side]);
        // After a crash the fixed run goes on to values that the buggy run never came to.
        let was_reached = |&node: &NodeId| {
            let partner =
                |alignment: &Alignment| alignment.partner(side, own.flow().node(node).step);
            side == Side::Buggy
                || focus.output.kind != OutputKind::Crash
                || alignment.and_then(partner).is_some()
        };
        for mut input in in_run(own, slice.nodes().filter(was_reached), test_class) {
            if let Some(alignment) = alignment.filter(|_| side == Side::Fixed) {
                let Some(place) = in_buggy_source(alignment, &input.place) else { continue };
                (input.place, input.flows_in) = (place, FlowsIn::Fixed);
            }
            let start = input.place.span.as_ref().map(|span| span.bytes.start);
            let key = (input.place.class.clone(), input.place.line, start, input.value.clone());
            let flows_in = input.flows_in;
            let known = inputs.entry(key).or_insert(input);
            if known.flows_in != flows_in {
                known.flows_in = FlowsIn::Both;
            }
        }
    }
    inputs.into_values().collect()
}

fn in_run(run: &Run, nodes: impl Iterator<Item = NodeId>, test_class: Option<&str>) -> Vec<Input> {
    let mut locator = compiled::Locator::new(run);
    let (mut origins, mut unplaced, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for id in nodes {
        let node = run.flow().node(id);
        let is_value = matches!(
            node.role,
            Role::Written { .. }
                | Role::Constant { .. }
                | Role::NewArray { .. }
                | Role::Supplied { .. }
        );
        let file = run.file_of(node.step);
        let is_in_test =
            file.map_or(Some(run.class_of(node.step)) == test_class, |file| file.is_test);
        if !is_value || !(is_in_test || matches!(node.role, Role::Written { .. })) {
            continue;
        }
        let value = node.value.show(&run.trace.symbols).map(String::from);
        if !seen.insert((run.trace.step(node.step).site, node.role, value.clone())) {
            continue;
        }
        match (node.role, file) {
            (Role::Written { class, offset }, _) => {
                let file = run.sources.of_class(&run.trace.symbols[class]).cloned();
                origins.extend(file.map(|file| ValueSite { file, offset: offset as usize, value }));
            }
            (Role::Supplied { parameter, invocation }, Some(file)) => {
                let line = run.trace.site_of(node.step).line;
                unplaced.extend(supplied::input(
                    file,
                    line,
                    parameter.into(),
                    invocation.into(),
                    value,
                ));
            }
            (_, Some(file)) => origins.extend(locator.origins(id, file)),
            (_, None) => unplaced.extend(value.map(|value| without_source(run, id, value))),
        }
    }
    written::inputs(&origins).into_iter().chain(unplaced).collect()
}

/// An input of which only the line and the variable are known.
fn without_source(run: &Run, id: NodeId, value: String) -> Input {
    let step = run.flow().node(id).step;
    let name = run.nodes_of(step).iter().find_map(|&user| match run.flow().node(user).role {
        Role::Stored(name) if run.flow().operands(user).eq([id]) => {
            Some(run.trace.symbols[name].to_owned())
        }
        _ => None,
    });
    Input { place: run.place_of(step), name, value, flows_in: FlowsIn::Buggy }
}

/// The same text on the same line of the buggy run's copy of the test.
fn in_buggy_source(alignment: &Alignment, place: &Place) -> Option<Place> {
    let Some(span) = &place.span else { return Some(place.clone()) };
    let fixed = alignment.runs[Side::Fixed].sources.of_class(&place.class)?;
    let file = alignment.runs[Side::Buggy].sources.of_class(&fixed.key)?;
    let line = alignment.edits.map(Side::Fixed, fixed)?.twin(place.line)?;
    let line_start = fixed.text().line_range(place.line - 1).start;
    let nth = fixed.text().as_str()[line_start..span.bytes.start].matches(span.text()).count();
    let own_start = file.text().line_range(line - 1).start;
    let (column, _) = file.text().as_str()[own_start..].match_indices(span.text()).nth(nth)?;
    let bytes = own_start + column..own_start + column + span.bytes.len();
    let is_on_line = file.text().line_of(bytes.start) + 1 == line;
    is_on_line.then(|| Place { class: place.class.clone(), line, span: Some(file.span(bytes)) })
}
