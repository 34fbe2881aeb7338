//! Gathers the clues against each line of main code that ran.

use std::collections::BTreeMap;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::Clue;
use crate::base::progress::{Cancelled, Progress};
use crate::diagnose::explain::explanation::OutputKind;
use crate::diagnose::explain::outputs::Focus;
use crate::traces::trace::{Distances, Edge, EdgeKind, NodeId, Role, Run, SiteId, Slice, StepId};

/// At this distance from the output, nearness counts half.
const HALF_NEAR: f32 = 40.;
/// A longer line is no more likely to be wrong.
const MAX_LENGTH: usize = 120;
/// An exception this near to the one that ended the test is taken for its cause.
const MAX_CAUSE_DISTANCE: u16 = 16;

pub struct Line {
    /// Its visit that is nearest to the output, else its last.
    pub step: StepId,
    /// Each with its strength, which for most is 1.
    pub clues: BTreeMap<Clue, f32>,
    distance: Option<u16>,
    has_branched: bool,
    /// A bit for each clue that was noted, as a line in a loop gets the same ones a million times.
    noted: u32,
}

impl Line {
    fn note(&mut self, clue: Clue) {
        if self.noted & 1 << clue as u32 == 0 {
            self.noted |= 1 << clue as u32;
            self.clues.insert(clue, 1.);
        }
    }
}

pub struct Findings<'r> {
    run: &'r Run,
    /// The one that ran last comes first.
    pub lines: Vec<Line>,
    line_of: IndexVec<SiteId, Option<usize>>,
    pub distances: Distances,
    /// The last step that can have had a part in the failure.
    end: StepId,
}

impl<'r> Findings<'r> {
    pub fn gather(run: &'r Run, focus: &Focus, progress: &dyn Progress) -> Result<Self, Cancelled> {
        let (flow, output) = (run.flow(), &focus.roots[0]);
        let assertion = flow.assertions.iter().find(|it| it.failed && output.contains(&it.node));
        let roots: Vec<NodeId> =
            output.iter().copied().chain(assertion.and_then(|it| it.comparison)).collect();
        let end = roots.iter().map(|&it| flow.node(it).step).fold(focus.step, StepId::max);
        let awaits_an_event = assertion
            .map_or(focus.output.kind == OutputKind::Assertion && flow.crash.is_none(), |it| {
                it.relation.awaits_an_event() && it.thrown.is_none()
            });
        let (line_of, distances) =
            (index_vec![None; run.trace.sites.len()], Distances::with_guards(flow, &roots));
        let mut evidence = Self { run, lines: Vec::new(), line_of, distances, end };
        evidence.find_lines();
        evidence.weigh_order(awaits_an_event);
        progress.proceed()?;
        evidence.weigh_slice(output, &roots, awaits_an_event);
        progress.proceed()?;
        evidence.weigh_inputs();
        if let Some(thrown) =
            flow.crash.as_ref().map(|it| it.node).or(assertion.and_then(|it| it.thrown))
        {
            evidence.weigh_exception(thrown);
        }
        evidence.weigh_code();
        Ok(evidence)
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        (0..=self.end.index()).map(StepId::new)
    }

    fn line(&mut self, step: StepId) -> Option<&mut Line> {
        Some(&mut self.lines[self.line_of[self.run.trace.step(step).site]?])
    }

    fn note(&mut self, step: StepId, clue: Clue) {
        if let Some(line) = self.line(step) {
            line.note(clue);
        }
    }

    fn is_main(&self, step: StepId) -> bool {
        self.line_of[self.run.trace.step(step).site].is_some()
    }

    /// A lambda has sites of its own, on the lines of the method around it.
    fn find_lines(&mut self) {
        let (run, mut known) = (self.run, FxHashMap::default());
        let mut is_seen = index_vec![false; run.trace.sites.len()];
        for step in self.steps().rev() {
            let site = run.trace.step(step).site;
            if !std::mem::replace(&mut is_seen[site], true)
                && let Some(file) = run.file_of(step).filter(|it| !it.is_test)
                && let line = run.trace.sites[site].line
                && file.layout.statement_at(line).is_some()
            {
                self.line_of[site] = Some(*known.entry((&file.key, line)).or_insert_with(|| {
                    self.lines.push(Line {
                        step,
                        clues: BTreeMap::new(),
                        distance: None,
                        has_branched: false,
                        noted: 0,
                    });
                    self.lines.len() - 1
                }));
            }
        }
    }

    fn weigh_order(&mut self, awaits_an_event: bool) {
        let run = self.run;
        let passed = run.flow().assertions.iter().filter(|it| !it.failed && it.step < self.end);
        if let Some(passed) = passed.map(|it| it.step).max() {
            self.lines.iter_mut().for_each(|line| _ = line.clues.insert(Clue::Unproven, 1.));
            for step in self.steps().take(passed.index()) {
                self.line(step).map(|line| line.clues.remove(&Clue::Unproven));
            }
        }
        self.lines.iter_mut().take(1).for_each(|line| _ = line.clues.insert(Clue::RanLast, 1.));
        let callers = run.trace.calls.iter().filter_map(|it| it.caller);
        let end = self.end;
        for step in callers.filter(|&it| it <= end) {
            self.note(step, Clue::CallsProject);
        }
        for index in (0..self.lines.len()).filter(|_| awaits_an_event) {
            let step = self.lines[index].step;
            let is_other = |&later: &StepId| {
                self.line_of[run.trace.step(later).site].is_some_and(|it| it != index)
            };
            if !run.around(step).1.iter().any(is_other) {
                self.note(step, Clue::EndedWithoutIt);
            }
            self.lines[index].clues.insert(Clue::Earliness, (index as f32).ln_1p());
        }
    }

    fn weigh_slice(&mut self, output: &[NodeId], roots: &[NodeId], awaits_an_event: bool) {
        let flow = self.run.flow();
        let (slice, output) = (Slice::new(flow, output), FxHashSet::from_iter(output));
        let mut is_data = index_vec![false; flow.node_count()];
        roots.iter().for_each(|&root| is_data[root] = true);
        let carries_a_value = |edge: &Edge| match edge.kind() {
            EdgeKind::SkippedWrite => flow.node(edge.target()).role != Role::Branch,
            kind => matches!(kind, EdgeKind::Data | EdgeKind::Library),
        };
        for (id, node) in flow.nodes().rev() {
            let distance = self.distances.of(id);
            if is_data[id] {
                flow.edges(id).filter(carries_a_value).for_each(|it| is_data[it.target()] = true);
            }
            let Some(line) = self.line(node.step) else { continue };
            line.has_branched |= node.role == Role::Branch;
            let Some(distance) = distance else { continue };
            if line.distance.is_none_or(|known| distance < known) {
                (line.distance, line.step) = (Some(distance), node.step);
                line.clues.insert(Clue::Nearness, 1. / (1. + f32::from(distance) / HALF_NEAR));
            }
            let is_work = !flow.is_copy(id);
            let clues = [
                (Clue::Reaches, !awaits_an_event),
                (Clue::InSlice, slice.contains(id)),
                (Clue::Computed, is_work && is_data[id]),
                (Clue::Decided, node.role == Role::Branch && output.contains(&id)),
                (Clue::Throws, is_data[id] && flow.throw_at(id).is_some()),
                (
                    Clue::CallsLibrary,
                    is_work && flow.edges(id).any(|it| it.kind() == EdgeKind::Library),
                ),
            ];
            clues.into_iter().filter(|it| it.1).for_each(|it| line.note(it.0));
        }
    }

    /// Only what ran for the last statement of the test that called main code counts.
    fn weigh_inputs(&mut self) {
        let (run, flow) = (self.run, self.run.flow());
        let is_test = |&step: &StepId| run.file_of(step).is_some_and(|it| it.is_test);
        let Some(last) = self.steps().rfind(|&it| self.is_main(it)) else { return };
        let caller = (0..last.index()).map(StepId::new).rfind(is_test);
        let last_statement = caller.map_or(StepId::new(0), |it| run.visit(it)[0])..=self.end;
        let mut is_input = index_vec![false; flow.node_count()];
        for (id, node) in flow.nodes() {
            let is_operand = |it: &Edge| {
                matches!(it.kind(), EdgeKind::Data | EdgeKind::Library | EdgeKind::Index)
            };
            let is_literal = matches!(
                node.role,
                Role::Constant { .. } | Role::NewArray { .. } | Role::Supplied { .. }
            );
            is_input[id] = is_literal && is_test(&node.step)
                || flow.edges(id).filter(is_operand).any(|it| is_input[it.target()]);
            if is_input[id] && last_statement.contains(&node.step) && !flow.is_copy(id) {
                self.note(node.step, Clue::UsesInput);
            }
        }
    }

    fn weigh_exception(&mut self, thrown: NodeId) {
        let (run, flow) = (self.run, self.run.flow());
        let is_near = |node| self.distances.of(node).is_some_and(|it| it < MAX_CAUSE_DISTANCE);
        let first = flow.throws.iter().map(|it| it.node).find(|&it| it <= thrown && is_near(it));
        let first = flow.node(first.unwrap_or(thrown));
        if let Some(step) = run.stack(first.step).find(|&it| self.is_main(it))
            && !self.text_of(step).starts_with("throw ")
        {
            self.note(step, Clue::Threw);
        }
        if let Some(branch) =
            first.control.map(|it| flow.node(it)).filter(|it| it.role == Role::Branch)
        {
            self.note(branch.step, Clue::DecidedToThrow);
        }
    }

    fn text_of(&self, step: StepId) -> &'r str {
        self.run
            .file_of(step)
            .map_or("", |file| file.line(self.run.trace.site_of(step).line).trim())
    }

    /// Faults are more often where there is more to get wrong.
    fn weigh_code(&mut self) {
        let run = self.run;
        let test = run.test().map(|it| it.class).unwrap_or_default();
        let simple_name = |class: &'_ str| class.rsplit('.').next().unwrap_or_default().to_owned();
        for index in 0..self.lines.len() {
            let Line { step, has_branched, .. } = self.lines[index];
            let (text, site) = (self.text_of(step), run.trace.step(step).site);
            let statement = run.place_of(step).span;
            let is_tested = |name: &str| name.len() > 1 && simple_name(&test).contains(name);
            let returned = text.strip_prefix("return ").and_then(|it| it.strip_suffix(';'));
            let junctions = text.matches("&&").count() + text.matches("||").count();
            let clues = [
                (Clue::InTestedClass, simple_name(run.class_of(step)).split('$').any(is_tested)),
                (
                    Clue::ReturnsLiteral,
                    returned.is_some_and(|it| {
                        matches!(it, "true" | "false" | "null") || it.parse::<i64>().is_ok()
                    }),
                ),
                (Clue::HasLiteral, has_literal(statement.as_ref().map_or(text, |it| it.text()))),
                (Clue::ContinuesStatement, run.statement_of(site).1 != run.trace.sites[site].line),
                (Clue::InConstructor, run.method_of(step) == "<init>"),
                (Clue::BuildsException, run.builds_exception(step)),
            ];
            let line = &mut self.lines[index].clues;
            line.extend(clues.into_iter().filter(|it| it.1).map(|it| (it.0, 1.)));
            line.insert(Clue::Length, (text.len().min(MAX_LENGTH) as f32).ln_1p());
            line.extend(has_branched.then_some((Clue::Junctions, junctions.min(2) as f32)));
        }
    }
}

/// A constant such as `MAX_SIZE` counts too.
fn has_literal(code: &str) -> bool {
    let is_literal = |word: &str| {
        let is_constant =
            word.len() > 2 && word.chars().all(|it| it.is_ascii_uppercase() || it == '_');
        is_constant
            || matches!(word, "true" | "false")
            || word.starts_with(|it: char| it.is_ascii_digit())
    };
    code.contains(['"', '\'']) || crate::lang::java::words(code).any(is_literal)
}
