//! The lines of main code that ran, and what the order of their steps says against each.

use std::sync::Arc;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::{Clue, Clues};
use crate::base::progress::{Cancelled, Progress};
use crate::diagnose::explain::explanation::OutputKind;
use crate::diagnose::explain::outputs::Focus;
use crate::sources::project::SourceFile;
use crate::traces::trace::{Assertion, Distances, NodeId, Run, SiteId, StepId};

pub struct Line<'r> {
    pub file: &'r Arc<SourceFile>,
    pub number: u32,
    /// Its visit that is nearest to the output, else its last.
    pub step: StepId,
    pub steps: u32,
    /// An index into [`Findings::methods`].
    pub method: usize,
    /// Whether it only copies a value in a constructor that a container called.
    pub is_wiring: bool,
    pub clues: Clues,
}

pub struct Findings<'r> {
    pub run: &'r Run,
    /// The one that ran last comes first.
    pub lines: Vec<Line<'r>>,
    /// The lines of each method as it is written, with its lambdas. A field's initialiser counts as one.
    pub methods: Vec<Vec<usize>>,
    line_of: IndexVec<SiteId, Option<usize>>,
    /// From the output, and from what it was compared with.
    pub distances: Distances,
    /// The last step that can have had a part in the failure.
    pub end: StepId,
    /// That of the latest assertion that passed.
    pub last_pass: Option<StepId>,
    /// Whether the test waited for an exception or a call that did not come.
    pub is_non_event: bool,
}

impl<'r> Line<'r> {
    pub fn text(&self) -> &'r str {
        self.file.line(self.number).trim()
    }

    /// The whole of the statement that it is a part of.
    pub fn statement(&self) -> &'r str {
        let statement = self.file.layout.statement_at(self.number);
        let written =
            statement.map(|it| self.file.document.source().written_range(it.code.clone()));
        written.map_or(self.text(), |it| &self.file.text().as_str()[it])
    }
}

impl<'r> Findings<'r> {
    pub fn gather(run: &'r Run, focus: &Focus, progress: &dyn Progress) -> Result<Self, Cancelled> {
        let (flow, output) = (run.flow(), &focus.roots[0]);
        let assertion: Option<&Assertion> =
            flow.assertions.iter().find(|it| it.failed && output.contains(&it.node));
        let roots: Vec<NodeId> =
            output.iter().copied().chain(assertion.and_then(|it| it.comparison)).collect();
        let end = roots.iter().map(|&it| flow.node(it).step).fold(focus.step, StepId::max);
        let is_non_event = assertion
            .map_or(focus.output.kind == OutputKind::Assertion && flow.crash.is_none(), |it| {
                it.relation.awaits_an_event() && it.thrown.is_none()
            });
        let passed = flow.assertions.iter().filter(|it| !it.failed && it.step < end);
        let mut evidence = Self {
            run,
            lines: Vec::new(),
            methods: Vec::new(),
            line_of: index_vec![None; run.trace.sites.len()],
            distances: Distances::with_guards(flow, &roots),
            end,
            last_pass: passed.map(|it| it.step).max(),
            is_non_event,
        };
        evidence.find_lines();
        evidence.weigh_order();
        progress.proceed()?;
        evidence.weigh_slice(output, &roots);
        progress.proceed()?;
        evidence.weigh_inputs();
        // A framework may have turned an exception into the output.
        let handled = output.iter().copied().find(|&it| flow.throw_at(it).is_some());
        let thrown = flow.crash.as_ref().map(|it| it.node).or(assertion.and_then(|it| it.thrown));
        if let Some(thrown) = thrown.or(handled) {
            evidence.weigh_exception(thrown);
        }
        if let Some(assertion) = assertion {
            evidence.weigh_wrong_part(assertion);
        }
        evidence.weigh_names();
        evidence.weigh_code();
        Ok(evidence)
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        (0..=self.end.index()).map(StepId::new)
    }

    /// `None` for a step in test code, or without a source.
    pub fn index_of(&self, step: StepId) -> Option<usize> {
        self.line_of[self.run.trace.step(step).site]
    }

    pub fn is_in_test(&self, step: StepId) -> bool {
        self.run.file_of(step).is_some_and(|it| it.is_test)
    }

    pub fn raise(&mut self, step: StepId, clue: Clue, strength: f32) {
        if let Some(index) = self.index_of(step) {
            self.lines[index].clues.raise(clue, strength);
        }
    }

    /// Gives each line the greatest strength that a clue has in its method.
    pub fn spread(&mut self, own: Clue, of_method: Clue) {
        for method in &self.methods {
            let greatest =
                method.iter().map(|&it| self.lines[it].clues.get(own)).fold(0., f32::max);
            method.iter().for_each(|&it| self.lines[it].clues.raise(of_method, greatest));
        }
    }

    /// Each class and line that ran as one of the lines, with the index of that.
    pub fn places(&self) -> impl Iterator<Item = ((&'r str, u32), usize)> {
        let trace = &self.run.trace;
        let sites = trace.sites.iter().zip(&self.line_of);
        sites.filter_map(|(site, index)| Some(((&trace.symbols[site.class], site.line), (*index)?)))
    }

    /// A lambda has sites of its own, on the lines of the method around it.
    fn find_lines(&mut self) {
        let (run, mut lines, mut methods) = (self.run, FxHashMap::default(), FxHashMap::default());
        let mut is_seen = index_vec![false; run.trace.sites.len()];
        for step in self.steps().rev() {
            let site = run.trace.step(step).site;
            if !std::mem::replace(&mut is_seen[site], true)
                && let Some(file) = run.file_of(step).filter(|it| !it.is_test)
                && let number = run.trace.sites[site].line
                && let Some(statement) = file.layout.statement_at(number)
            {
                let index = *lines.entry((&file.key, number)).or_insert(self.lines.len());
                self.line_of[site] = Some(index);
                if index == self.lines.len() {
                    let start =
                        file.layout.method_at(number).map_or(statement.lines, |it| it.lines).first;
                    let method = *methods.entry((&file.key, start)).or_insert(self.methods.len());
                    if method == self.methods.len() {
                        self.methods.push(Vec::new());
                    }
                    self.methods[method].push(index);
                    self.lines.push(Line {
                        file,
                        number,
                        step,
                        steps: 0,
                        is_wiring: false,
                        method,
                        clues: Clues::default(),
                    });
                }
            }
        }
    }

    fn weigh_order(&mut self) {
        let (run, trace) = (self.run, &self.run.trace);
        // For each call, the line of the test that led to it.
        let mut origins = index_vec![None; trace.calls.len()];
        for (id, call) in trace.calls.iter_enumerated() {
            if let Some(caller) = call.caller {
                let step = trace.step(caller);
                origins[id] =
                    if self.is_in_test(caller) { Some(step.site) } else { origins[step.call] };
            }
        }
        let mut calling_lines = vec![FxHashSet::default(); self.lines.len()];
        let mut is_proven = vec![false; self.lines.len()];
        for step in self.steps() {
            let Some(index) = self.index_of(step) else { continue };
            let is_after_pass = self.last_pass.is_none_or(|it| it < step);
            self.lines[index].steps += 1;
            self.lines[index].clues.note(Clue::RanAfterPass, is_after_pass);
            is_proven[index] |= !is_after_pass;
            calling_lines[index].extend(origins[trace.step(step).call]);
        }
        for index in 0..self.lines.len() {
            let is_other = |&later: &StepId| self.index_of(later).is_some_and(|it| it != index);
            let has_ended =
                self.is_non_event && !run.around(self.lines[index].step).1.iter().any(is_other);
            let line = &mut self.lines[index];
            let is_copy = |&it: &NodeId| run.flow().is_copy(it);
            line.is_wiring = calling_lines[index].is_empty()
                && run.method_of(line.step) == "<init>"
                && run.nodes_of(line.step).iter().all(is_copy);
            let (clues, earliness) = (&mut line.clues, (index as f32).ln_1p());
            clues.note(Clue::Unproven, self.last_pass.is_some() && !is_proven[index]);
            clues.note(Clue::RanLast, index == 0);
            clues.note(Clue::EndedWithoutIt, has_ended);
            clues.raise(Clue::CallingLines, (calling_lines[index].len().max(1) as f32).ln());
            clues.raise(Clue::Earliness, earliness);
            clues.raise(Clue::EarlinessOfNonEvent, if self.is_non_event { earliness } else { 0. });
        }
    }
}
