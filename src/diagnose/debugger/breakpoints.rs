//! Breakpoints, and running to the next one in either direction.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use oxc_index::IndexVec;

use super::{Debugger, Direction, FrameAt, HitCount, Variable, Watch};
use crate::traces::trace::{SiteId, StepId};

#[derive(Default)]
pub struct Breakpoints {
    /// By canonical path.
    pub lines: BTreeMap<PathBuf, Vec<LineBreakpoint>>,
    pub thrown: Option<ExceptionFilter>,
    pub data: Vec<DataBreakpoint>,
}

pub struct LineBreakpoint {
    pub id: u32,
    pub line: u32,
    pub condition: Option<Watch>,
    /// From 0, for one that stands within its line.
    pub column: Option<u32>,
    /// Visits are counted from the start of the run.
    pub hits: Option<HitCount>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExceptionFilter {
    All,
    /// Those that failed the test.
    Uncaught,
}

/// Forwards it stops at each write of a variable, and backwards where its value came from.
#[derive(Clone)]
pub struct DataBreakpoint {
    pub id: u32,
    pub variable: Variable,
    /// When the variable was chosen.
    pub seen_at: StepId,
}

pub struct Halt {
    pub stop: StepId,
    pub reason: HaltReason,
    pub breakpoint: Option<u32>,
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HaltReason {
    Line,
    Exception,
    Data,
}

impl Debugger {
    /// The line at which a breakpoint would stop: its own, or another of its statement. `None` if none ran.
    pub fn line_that_ran(&self, path: &Path, line: u32) -> Option<u32> {
        let sites = || {
            let in_file = self.run.trace.sites.indices().filter(|&it| self.visited[it]);
            in_file
                .filter(|&it| self.run.sources.of_site(it).is_some_and(|file| file.path() == path))
        };
        let file = self.run.sources.of_site(sites().next()?)?;
        let statement =
            file.layout.statement_at(line).map_or(line..=line, |it| it.lines.first..=it.lines.last);
        let lines =
            sites().map(|it| self.run.trace.sites[it].line).filter(|it| statement.contains(it));
        let is_same_statement = |&other: &u32| {
            other == line
                || file
                    .layout
                    .statement_at(other)
                    .is_some_and(|it| it.lines.first == *statement.start())
        };
        lines.filter(is_same_statement).min_by_key(|it| it.abs_diff(line))
    }

    /// The first stop on a line of a file.
    pub fn first_visit(&self, path: &Path, line: u32) -> Option<StepId> {
        let (trace, line) = (&self.run.trace, self.line_that_ran(path, line)?);
        let is_there = |site: SiteId| {
            trace.sites[site].line == line
                && self.run.sources.of_site(site).is_some_and(|it| it.path() == path)
        };
        trace.steps.indices().find(|&it| is_there(trace.step(it).site) && self.is_stop(it))
    }

    /// The first breakpoint after `from` in a direction, but not beyond `limit`.
    pub fn halt(
        &self,
        all: &Breakpoints,
        from: StepId,
        direction: Direction,
        limit: Option<StepId>,
    ) -> Option<Halt> {
        let is_ahead = |stop: StepId| match direction {
            Direction::Forward => from < stop && limit.is_none_or(|it| stop <= it),
            Direction::Backward => stop < from && limit.is_none_or(|it| it <= stop),
        };
        let thrown = all.thrown.into_iter().flat_map(|which| self.exceptions(which));
        let thrown = thrown.map(|(stop, message)| Halt {
            stop,
            reason: HaltReason::Exception,
            breakpoint: None,
            message: Some(message),
        });
        let data = all.data.iter().flat_map(|it| self.data_halts(it, from, direction));
        let distance = |halt: &Halt| halt.stop.index().abs_diff(from.index());
        let nearest = thrown.chain(data).filter(|it| is_ahead(it.stop)).min_by_key(distance);
        let line =
            self.line_halt(all, from, direction, nearest.as_ref().map(|it| it.stop).or(limit));
        nearest.into_iter().chain(line).min_by_key(distance)
    }

    fn line_halt(
        &self,
        all: &Breakpoints,
        from: StepId,
        direction: Direction,
        limit: Option<StepId>,
    ) -> Option<Halt> {
        let trace = &self.run.trace;
        all.lines.values().flatten().next()?;
        let at_site = |site: SiteId| {
            let in_file =
                self.run.sources.of_site(site).and_then(|file| all.lines.get(file.path()));
            in_file
                .into_iter()
                .flatten()
                .filter(|it| it.line == trace.sites[site].line)
                .filter(|it| it.column.is_none_or(|column| self.is_at_column(site, column)))
                .collect::<Vec<_>>()
        };
        let by_site: IndexVec<SiteId, _> = trace.sites.indices().map(at_site).collect();
        let stops_of = |wanted: u32| {
            let by_site = &by_site;
            trace.steps.indices().filter(move |&it| {
                by_site[trace.step(it).site].iter().any(|it| it.id == wanted) && self.is_stop(it)
            })
        };
        let counted = all.lines.values().flatten().filter(|it| it.hits.is_some());
        let counted: BTreeMap<_, Vec<_>> =
            counted.map(|it| (it.id, stops_of(it.id).collect())).collect();
        let hit = |stop: StepId| {
            let here = by_site[trace.step(stop).site].iter().filter(|_| self.is_stop(stop));
            let visit = |id| counted[&id].partition_point(|&it| it <= stop);
            here.filter(|it| it.hits.is_none_or(|hits| hits.holds(visit(it.id)))).find_map(
                |breakpoint| {
                    let message = match breakpoint
                        .condition
                        .as_ref()
                        .map(|it| self.holds(it, FrameAt::top(stop)))
                    {
                        Some(Ok(false)) => return None,
                        Some(Err(error)) => {
                            Some(format!("stopped, since the condition may hold: {error:#}"))
                        }
                        _ => None,
                    };
                    Some(Halt {
                        stop,
                        reason: HaltReason::Line,
                        breakpoint: Some(breakpoint.id),
                        message,
                    })
                },
            )
        };
        match direction {
            Direction::Forward => (from.index() + 1
                ..limit.map_or(trace.steps.len(), |it| it.index() + 1))
                .map(StepId::new)
                .find_map(hit),
            Direction::Backward => {
                (limit.map_or(0, StepId::index)..from.index()).rev().map(StepId::new).find_map(hit)
            }
        }
    }

    fn data_halts(
        &self,
        breakpoint: &DataBreakpoint,
        from: StepId,
        direction: Direction,
    ) -> Vec<Halt> {
        let DataBreakpoint { id, variable, seen_at } = breakpoint;
        let stops =
            match (direction, variable.key) {
                (Direction::Forward, Some(key)) => {
                    let mut writes =
                        self.run.state_at(from).later_writes(key).map(|it| self.stop_of(it));
                    vec![writes.find(|&it| it > from)]
                }
                (Direction::Forward, None) => Vec::new(),
                (Direction::Backward, key) => {
                    let current = key.and_then(|key| self.run.state_at(from).last_write(key));
                    let current = current.map(|it| Variable {
                        node: it.node,
                        value: it.value,
                        ..variable.clone()
                    });
                    vec![current.map_or_else(
                        || self.origin(variable, *seen_at),
                        |it| self.origin(&it, from),
                    )]
                }
            };
        let verb = if direction == Direction::Forward { "writes" } else { "made the value of" };
        let message = Some(format!("This line {verb} {}", variable.name));
        let halt = |stop| Halt {
            stop,
            reason: HaltReason::Data,
            breakpoint: Some(*id),
            message: message.clone(),
        };
        stops.into_iter().flatten().map(halt).collect()
    }

    /// The stops at lines that throw, each with its exception.
    pub fn exceptions(&self, which: ExceptionFilter) -> impl Iterator<Item = (StepId, String)> {
        let (flow, symbols) = (self.run.flow(), &self.run.trace.symbols);
        let failed = flow.assertions.iter().filter(|it| it.failed).map(|it| {
            (
                it.step,
                it.complaint
                    .clone()
                    .or_else(|| self.run.trace.verdict.message())
                    .unwrap_or(format!("{} failed", it.method)),
            )
        });
        let crash = flow.crash.iter().map(|it| {
            (flow.node(it.node).step, self.run.trace.verdict.message().unwrap_or_default())
        });
        let others = flow.throws.iter().filter(move |_| which == ExceptionFilter::All).map(|it| {
            let message = it.message.map_or(String::new(), |it| format!(": {}", &symbols[it]));
            (flow.node(it.node).step, format!("{}{message}", &symbols[it.class]))
        });
        failed.chain(others).chain(crash).map(|(step, message)| (self.stop_of(step), message))
    }
}
