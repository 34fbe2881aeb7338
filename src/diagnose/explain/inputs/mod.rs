//! The inputs in a slice: the values in it that are written in test code.

mod compiled;
mod constants;
mod supplied;
mod written;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::explanation::{FlowsIn, Input, OutputKind};

use crate::base::place::Place;
use crate::diagnose::compare::{Alignment, Side};
use crate::sources::project::SourceFile;
use crate::traces::trace::{Access, CallId, NodeId, ObjectKind, Role, Run, Slice, StepId};

/// Where the expression of a value starts, and the value if the run showed it.
struct ValueSite {
    file: Arc<SourceFile>,
    offset: usize,
    value: Option<String>,
}

/// The file and line of a call in test code, and the name of the method that it called.
type TracedCalls<'r> = FxHashSet<(&'r str, u32, &'r str)>;

/// Sorted by file, line and column.
pub fn find(
    run: &Run,
    alignment: Option<&Alignment>,
    slices: &[Slice],
    kind: OutputKind,
    test_call: Option<CallId>,
) -> Vec<Input> {
    let test_class =
        test_call.and_then(|call| run.calls.first_step(call)).map(|step| run.class_of(step));
    let mut inputs = BTreeMap::new();
    for (side, slice) in Side::BOTH.into_iter().zip(slices) {
        let own = alignment.map_or(run, |alignment| alignment.runs[side]);
        // After a crash or a hang the good run goes on to values that today's run never came to.
        let was_reached = |&node: &NodeId| {
            let partner =
                |alignment: &Alignment| alignment.partner(side, own.flow().node(node).step);
            side == Side::Buggy
                || kind == OutputKind::Assertion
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
    let (mut sites, mut unplaced, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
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
                sites.extend(file.map(|file| ValueSite { file, offset: offset as usize, value }));
            }
            (Role::Supplied { parameter, invocation }, Some(file)) => {
                unplaced.extend(supplied::input(
                    run,
                    file,
                    node.step,
                    parameter.into(),
                    invocation.into(),
                ));
            }
            (_, Some(file)) => sites.extend(locator.sites(id, file)),
            (_, None) => unplaced.extend(value.map(|value| without_source(run, id, value))),
        }
    }
    written::inputs(&sites, &lines_that_call(run)).into_iter().chain(unplaced).collect()
}

/// The calls in test code whose arguments are inputs even inside an assertion: calls of traced
/// methods, and `contains` on a collection, whose argument chooses an element.
fn lines_that_call(run: &Run) -> TracedCalls<'_> {
    let calls = run.trace.calls.iter_enumerated().filter_map(|(id, call)| {
        let (caller, first) = (call.caller?, run.calls.first_step(id)?);
        let file = run.file_of(caller).filter(|file| file.is_test)?;
        Some((file.key.as_str(), run.trace.site_of(caller).line, run.method_of(first)))
    });
    let is_collection = |read: Access| {
        let kind = read.value.object().map(|id| run.trace.objects[id].kind);
        matches!(kind, Some(ObjectKind::List | ObjectKind::Set | ObjectKind::Collection))
    };
    let lookups = run.flow().assertions.iter().filter_map(|assertion| {
        let file = run
            .file_of(assertion.step)
            .filter(|_| run.trace.reads(assertion.step).any(is_collection))?;
        Some((file.key.as_str(), run.trace.site_of(assertion.step).line, "contains"))
    });
    calls.chain(lookups).collect()
}

/// A note on the values in a slice that could not be followed to their origin.
pub fn untraced(run: &Run, slice: &Slice) -> Option<String> {
    const MAX_NAMED: usize = 3;
    let mut sources = Vec::new();
    // The latest are the nearest to the output. Those of class initialisers rarely matter.
    let in_slice = run.flow().untraced.iter().rev().filter(|(node, _)| slice.contains(*node));
    for &(node, source) in in_slice {
        let step = run.flow().node(node).step;
        let source = format!(
            "{} at {}:{}",
            &run.trace.symbols[source],
            run.class_of(step),
            run.trace.site_of(step).line
        );
        if sources.len() < MAX_NAMED
            && !sources.contains(&source)
            && run.method_of(step) != "<clinit>"
        {
            sources.push(source);
        }
    }
    (!sources.is_empty()).then(|| {
        format!(
            "some inputs could not be traced: a value comes from {}",
            sources.join(", and one from ")
        )
    })
}

/// Whether a node is a value that is written in test code.
pub fn is_test_value(run: &Run, id: NodeId) -> bool {
    let node = run.flow().node(id);
    let is_literal = matches!(
        node.role,
        Role::Constant { .. }
            | Role::Written { .. }
            | Role::NewArray { .. }
            | Role::Supplied { .. }
    );
    is_literal && run.file_of(node.step).is_some_and(|file| file.is_test)
}

/// A note if the output may depend on a branch, by a skipped write that the replay did not look for.
pub fn unexplored(run: &Run, slice: &Slice, output: StepId) -> Option<String> {
    let flow = run.flow();
    let mut branches = run.trace.partial_skips.clone();
    branches.retain(|&it| !slice.contains(it) && flow.step_of(it) <= output);
    let last = *branches.last()?;
    // Only a branch that a further value of the test has reached can hide an input.
    let mut is_reached = oxc_index::index_vec![false; flow.node_count()];
    for id in flow.ids().take_while(|&id| id <= last).filter(|&id| !slice.contains(id)) {
        is_reached[id] = is_test_value(run, id) || flow.operands(id).any(|it| is_reached[it]);
    }
    let step = flow.step_of(*branches.iter().rfind(|&&it| is_reached[it])?);
    let (class, line) = (run.class_of(step), run.trace.site_of(step).line);
    Some(format!(
        "the branch at {class}:{line} skipped more code than jglean looks through, so an input that decided it may be missing"
    ))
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

/// The same text on the same line of today's run's copy of the test.
fn in_buggy_source(alignment: &Alignment, place: &Place) -> Option<Place> {
    let Some(span) = &place.span else { return Some(place.clone()) };
    let fixed = alignment.runs[Side::Fixed].sources.of_class(&place.class)?;
    let file = alignment.runs[Side::Buggy].sources.of_class(&fixed.key)?;
    let line = alignment.edits.twin(Side::Fixed, fixed, place.line)?;
    let line_start = fixed.text().line_range(place.line - 1).start;
    let nth = fixed.text().as_str()[line_start..span.bytes.start].matches(span.text()).count();
    let own_start = file.text().line_range(line - 1).start;
    let (column, _) = file.text().as_str()[own_start..].match_indices(span.text()).nth(nth)?;
    let bytes = own_start + column..own_start + column + span.bytes.len();
    let is_on_line = file.text().line_of(bytes.start) + 1 == line;
    is_on_line.then(|| Place { class: place.class.clone(), line, span: Some(file.span(bytes)) })
}
