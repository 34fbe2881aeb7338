//! Finds the write by which earlier tests have turned a test's verdict.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{OrderDependence, parting, short_place, simple_name, unshared};
use crate::base::display::counted;
use crate::diagnose::compare::differences::Symptoms;
use crate::diagnose::compare::{Alignment, Cause, CauseKind, Side};
use crate::lang::frameworks::globals::Global;
use crate::traces::trace::{Access, CallId, EdgeKind, Location, NodeId, Run, StepId, Value};

/// For each call of a run, whether it served an earlier test. `alone` is a run of just the test.
///
/// Set-up methods run for each test. So the last calls of each are the test's own, as many as it has alone.
pub fn earlier_tests(run: &Run, alone: &Run) -> IndexVec<CallId, bool> {
    let mut own = FxHashMap::<_, usize>::default();
    for (_, method) in calls_before_test(alone) {
        *own.entry(method).or_default() += 1;
    }
    let mut is_earlier = index_vec![false; run.trace.calls.len()];
    for (call, method) in calls_before_test(run).into_iter().rev() {
        match own.get_mut(&method).filter(|left| **left > 0) {
            Some(left) => *left -= 1,
            None => is_earlier[call] = true,
        }
    }
    for (id, call) in run.trace.calls.iter_enumerated() {
        if let Some(caller) = call.caller {
            is_earlier[id] = is_earlier[run.trace.step(caller).call];
        }
    }
    is_earlier
}

/// Those that the framework made, each with its class and method.
fn calls_before_test(run: &Run) -> Vec<(CallId, (&str, &str))> {
    let test = run.test().and_then(|it| run.calls.first_step(run.call_of(&it)?));
    let outermost = test.and_then(|it| run.stack(it).last()).map(|it| run.trace.step(it).call);
    let before = run.calls.roots().iter().take_while(|&&call| Some(call) != outermost);
    let named = |&call: &CallId| {
        let step = run.calls.first_step(call)?;
        Some((call, (run.class_of(step), run.method_of(step))))
    };
    before.filter_map(named).collect()
}

/// How likely a write is to be the one that a reader would mend, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Oddness {
    /// It sets a static field or a global, on a line that the test does not run alone.
    NewStatic,
    /// It changes an object, on such a line.
    NewChange,
    /// The test would run its line too.
    Usual,
    /// So it would, to make an object that is then kept.
    LazyStart,
    /// It is part of making an object.
    Construction,
    ClassStart,
}

/// What the recording shows of a write's effect, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Impact {
    PartsTheRuns,
    ReachesTheOutput,
    /// Libraries may read it unseen.
    SetsAGlobal,
    IsRead,
    Unseen,
}

struct Leftover {
    node: NodeId,
    /// Such as ``"`free`"`` or `the default locale`.
    what: String,
    oddness: Oddness,
    effect: Impact,
    /// The step of the test that read it.
    reader: Option<StepId>,
}

struct LeftoverSearch<'a> {
    alignment: &'a Alignment<'a>,
    /// That of the run in which the earlier tests took part.
    side: Side,
    run: &'a Run,
    /// The lines that the test runs alone.
    usual: FxHashSet<(&'a str, u32)>,
}

pub fn cause(
    alignment: &Alignment,
    symptoms: &Symptoms,
    OrderDependence { tests, are_polluters }: &OrderDependence,
) -> Option<Cause> {
    let side = if *are_polluters { Side::Buggy } else { Side::Fixed };
    let (run, alone) = (alignment.runs[side], &alignment.runs[side.other()].trace);
    let usual = alone.sites.iter().map(|it| (&alone.symbols[it.class], it.line)).collect();
    let leftover = LeftoverSearch { alignment, side, run, usual }.likeliest(symptoms);
    let who = match &tests[..] {
        [only] => format!("{}#{}", simple_name(&only.class), only.method),
        _ => counted(tests.len(), "earlier test", "earlier tests"),
    };
    let is_one = tests.len() == 1;
    let what = leftover.as_ref().map_or("something", |it| &it.what);
    let title = match are_polluters {
        true => format!("{who} {} {what} changed", if is_one { "leaves" } else { "leave" }),
        false => format!("it leans on {who}, which {} {what}", if is_one { "sets" } else { "set" }),
    };
    let (step, effect) = match &leftover {
        Some(leftover) => (run.flow().step_of(leftover.node), leftover.describe(run)),
        None => {
            let starts = run.calls.roots().iter().filter_map(|&it| run.calls.first_step(it));
            let mut earlier = starts.filter(|&it| alignment.is_of_earlier_test(side, it));
            let last = earlier
                .clone()
                .rfind(|&it| tests.iter().any(|test| test.method == run.method_of(it)));
            let words =
                "the recording shows no such write; it may be in a library, a file or a database";
            (last.or_else(|| earlier.next_back())?, words.into())
        }
    };
    let names = Vec::from_iter(tests.iter().map(ToString::to_string));
    let mut cause = Cause::new(run.place_of(step), None, title, effect);
    (cause.kind, cause.confirmed) = (CauseKind::Order, true);
    if *are_polluters {
        (cause.polluters, cause.step) = (names, Some(step));
        cause.differences = Vec::from_iter(leftover.map(|it| it.node));
    } else {
        cause.leans_on = names;
    }
    Some(cause)
}

impl Leftover {
    fn doubt(&self) -> Impact {
        match (self.oddness, self.effect) {
            (oddness, _) if oddness >= Oddness::LazyStart => Impact::IsRead,
            // The flow may be lost on its way to the output, as in a socket.
            (_, Impact::PartsTheRuns) | (Oddness::NewStatic, Impact::IsRead) => {
                Impact::ReachesTheOutput
            }
            (_, effect) => effect,
        }
    }

    fn describe(&self, run: &Run) -> String {
        let step = run.flow().step_of(self.node);
        let is_test = |&step: &StepId| run.file_of(step).is_some_and(|it| it.is_test);
        let caller = run.stack(step).find(is_test).filter(|&it| it != step);
        let caller = caller.map(|it| format!(", called from {}", short_place(run, it)));
        let reader = match self.reader {
            Some(reader) => format!("read at {}", short_place(run, reader)),
            None => "the recording does not show it being read".into(),
        };
        let doubt =
            if self.effect == Impact::IsRead { ", but not seen to reach the output" } else { "" };
        format!("written here{}; {reader}{doubt}", caller.unwrap_or_default())
    }
}

impl LeftoverSearch<'_> {
    fn is_earlier(&self, node: NodeId) -> bool {
        self.alignment.is_of_earlier_test(self.side, self.run.flow().step_of(node))
    }

    fn likeliest(&self, symptoms: &Symptoms) -> Option<Leftover> {
        let (flow, trace) = (self.run.flow(), &self.run.trace);
        let behind = |starts| {
            let own =
                unshared(self.alignment, starts).into_iter().filter(|it| it.side == self.side);
            Vec::from_iter(own.map(|it| it.node))
        };
        let parting = parting(symptoms);
        let readers = [
            (Impact::PartsTheRuns, behind(&parting)),
            (Impact::ReachesTheOutput, behind(&symptoms.roots)),
            (Impact::IsRead, flow.ids().rev().collect()),
        ];
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for (effect, readers) in readers {
            for reader in readers.into_iter().filter(|&it| !self.is_earlier(it)) {
                for edge in flow.edges(reader).filter(|it| it.kind() != EdgeKind::Guard) {
                    let node = edge.target();
                    if self.is_earlier(node) && seen.insert(node) {
                        found.extend(self.leftover(node, effect, Some(flow.step_of(reader))));
                    }
                }
            }
        }
        let globals = trace.global_writes.iter().rev().map(|it| (it.node, Impact::SetsAGlobal));
        let is_static = |it: &Access| matches!(it.location, Location::Static { .. });
        let statics = trace.steps.indices().rev().flat_map(|it| trace.writes(it)).filter(is_static);
        let statics = statics.filter_map(|it| Some((it.node?, Impact::Unseen)));
        for (node, effect) in globals.chain(statics).filter(|it| self.is_earlier(it.0)) {
            found.extend(self.leftover(node, effect, None));
        }
        // What the test would do by itself is to blame only if nothing else is in sight.
        found.retain(|it| it.oddness < Oddness::LazyStart || it.effect < Impact::IsRead);
        let is_in_tests =
            |it: &Leftover| self.run.file_of(flow.step_of(it.node)).is_some_and(|it| it.is_test);
        found.into_iter().min_by_key(|it| (it.doubt(), it.oddness, it.effect, !is_in_tests(it)))
    }

    /// `None` if the node is no write, or has been undone.
    fn leftover(&self, node: NodeId, effect: Impact, reader: Option<StepId>) -> Option<Leftover> {
        let (run, step) = (self.run, self.run.flow().step_of(node));
        let (what, is_static) = self.target_of(node)?;
        let is_within = |method| run.stack(step).any(|it| run.method_of(it) == method);
        let is_usual = self.usual.contains(&(run.class_of(step), run.trace.site_of(step).line));
        let keeps_object = matches!(run.flow().node(node).value, Value::Object(..));
        let oddness = match (is_static, is_usual) {
            (true, false) if !is_within("<clinit>") => Oddness::NewStatic,
            _ if is_within("<clinit>") => Oddness::ClassStart,
            (true, _) if keeps_object => Oddness::LazyStart,
            (false, _) if is_within("<init>") => Oddness::Construction,
            (_, false) => Oddness::NewChange,
            (_, true) => Oddness::Usual,
        };
        Some(Leftover { node, what, oddness, effect, reader })
    }

    /// What a node has written, in words, and whether that belongs to no object.
    fn target_of(&self, node: NodeId) -> Option<(String, bool)> {
        let (trace, step) = (&self.run.trace, self.run.flow().step_of(node));
        if let Ok(index) = trace.global_writes.binary_search_by_key(&node, |it| it.node) {
            let write = trace.global_writes[index];
            let key = write.key.map_or("", |it| &trace.symbols[it]);
            let what = match write.global {
                Global::Property => format!("the property `{key}`"),
                Global::Locale => "the default locale".into(),
                Global::Zone => "the default time zone".into(),
                Global::OfClass => format!("the state of `{}`", simple_name(key)),
            };
            return (!write.is_undone).then_some((what, true));
        }
        let named = |access: Access| format!("`{}`", &trace.symbols[access.name]);
        let is_shared = |it: &Access| !it.location.is_in_frame();
        if let Some(write) = trace.writes(step).filter(is_shared).find(|it| it.node == Some(node)) {
            return Some((named(write), matches!(write.location, Location::Static { .. })));
        }
        let first = trace.library_writes.partition_point(|it| it.0 < step);
        let written = trace.library_writes[first..].iter().take_while(|it| it.0 == step);
        let changed = self.run.nodes_of(step).iter().filter_map(|&it| trace.flow.change_at(it));
        let changed = Vec::from_iter(changed.chain(written.map(|it| it.1)));
        // A call in the middle of a statement splits it, so its variable may have been read earlier.
        let mut reads = self.run.visit(step).iter().flat_map(|&it| trace.reads(it));
        let holder = reads
            .find(|it| matches!(it.value, Value::Object(_, Some(id)) if changed.contains(&id)));
        (!changed.is_empty()).then(|| (holder.map_or("a shared object".into(), named), false))
    }
}
