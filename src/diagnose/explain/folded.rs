//! The slice, folded so that each source line stands once and a long run stays readable.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::display::abbreviate;
use crate::base::place::Place;
use crate::diagnose::compare::{Alignment, Likeness, Side, SidedNode};
use crate::traces::trace::{NodeId, Role, Run, Slice, StepId};

/// More lines than this are cut down to those that matter most. A set of lines must fit a `u64`.
const MAX_LINES: usize = 60;

#[derive(Default)]
pub struct FoldedSlice {
    /// In the order in which their lines first ran.
    pub lines: Vec<SliceLine>,
    /// From a line to a line that depends on it.
    pub links: BTreeSet<(usize, usize)>,
    /// How many lines of the slice are left out.
    pub omitted: usize,
}

/// One line, as the buggy and the good run saw it.
pub struct SliceLine {
    pub sides: [Option<Visit>; 2],
    pub differs: bool,
    pub is_cause: bool,
    pub is_output: bool,
    is_test: bool,
    /// In the steps of today's run.
    first_step: StepId,
}

pub struct Visit {
    pub place: Place,
    /// How often the line ran.
    pub times: usize,
    /// What it did the first time that the runs differed, else the last time.
    pub effect: Option<String>,
    step: StepId,
    node: Option<NodeId>,
}

pub struct SliceFolder<'a> {
    pub run: &'a Run,
    pub alignment: Option<&'a Alignment<'a>>,
    pub slices: &'a [Slice],
    pub output: StepId,
    pub cause: Option<StepId>,
}

/// A line that both runs share, or else a site of one run.
type LineKey = (Option<Side>, usize);

impl SliceFolder<'_> {
    pub fn fold(&self) -> FoldedSlice {
        let mut lines: FxHashMap<LineKey, SliceLine> = FxHashMap::default();
        for (side, slice) in Side::BOTH.into_iter().zip(self.slices) {
            for node in slice.nodes().filter(|&node| !self.is_argument(side, node)) {
                self.note(&mut lines, side, self.run(side).flow().step_of(node), Some(node));
            }
        }
        self.note(&mut lines, Side::Buggy, self.output, None).is_output = true;
        if let Some(cause) = self.cause {
            self.note(&mut lines, Side::Buggy, cause, None).is_cause = true;
        }
        let mut lines: Vec<_> = lines.into_iter().collect();
        let omitted = lines.len().saturating_sub(MAX_LINES);
        lines.sort_by_key(|(key, line)| {
            (
                !(line.is_cause || line.is_output),
                !line.is_test,
                !line.differs,
                line.first_step,
                *key,
            )
        });
        lines.truncate(MAX_LINES);
        lines.sort_by_key(|(key, line)| (line.is_output, line.first_step, *key));
        let indexes = lines.iter().enumerate().map(|(index, (key, _))| (*key, index)).collect();
        let mut lines: Vec<_> = lines.into_iter().map(|(_, line)| self.finish(line)).collect();
        Side::BOTH.into_iter().for_each(|side| self.count_visits(&mut lines, side));
        FoldedSlice { lines, links: self.links(&indexes), omitted }
    }

    fn run(&self, side: Side) -> &Run {
        self.alignment.map_or(self.run, |alignment| alignment.runs[side])
    }

    /// Whether a node only passes an argument. Showing those would link a calling line to its
    /// callee in both directions.
    fn is_argument(&self, side: Side, node: NodeId) -> bool {
        let run = self.run(side);
        matches!(run.flow().role_of(node), Role::Stored(_) | Role::Derived)
            && run.trace.step_into(run.flow().step_of(node)).is_some()
    }

    fn key(&self, side: Side, step: StepId) -> LineKey {
        let site = self.run(side).trace.step(step).site;
        let shared =
            self.alignment.and_then(|alignment| alignment.edits.sites[side][site].shared_line);
        shared.map_or((Some(side), site.index()), |line| (None, line as usize))
    }

    fn note<'s>(
        &self,
        lines: &'s mut FxHashMap<LineKey, SliceLine>,
        side: Side,
        step: StepId,
        node: Option<NodeId>,
    ) -> &'s mut SliceLine {
        let run = self.run(side);
        let line = lines.entry(self.key(side, step)).or_insert_with(|| {
            let anchor = self
                .alignment
                .filter(|_| side == Side::Fixed)
                .and_then(|alignment| alignment.anchor(side, step));
            let is_test = run.file_of(step).is_some_and(|file| file.is_test);
            SliceLine {
                first_step: anchor.map_or(step, |(_, partner)| partner),
                is_test,
                sides: [None, None],
                differs: false,
                is_cause: false,
                is_output: false,
            }
        });
        let fresh = |run: &Run, step| Visit {
            place: run.place_of(step),
            times: 1,
            effect: None,
            step,
            node: None,
        };
        let visit = line.sides[side].get_or_insert_with(|| fresh(run, step));
        let Some(node) = node.filter(|&node| !line.differs && has_effect(run.flow().role_of(node)))
        else {
            return line;
        };
        visit.node = Some(node);
        if let Some(Likeness::Differs(twin)) =
            self.alignment.map(|alignment| alignment.likeness(SidedNode { side, node }))
        {
            let other = self.run(side.other());
            let twin_step = other.flow().node(twin).step;
            line.sides[side.other()].get_or_insert_with(|| fresh(other, twin_step)).node =
                Some(twin);
            line.differs = true;
        }
        line
    }

    /// Counts visits outside the slice too. Otherwise a loop that ran equally often in both runs
    /// could show two different counts.
    fn count_visits(&self, lines: &mut [SliceLine], side: Side) {
        let run = self.run(side);
        let visits: Vec<_> =
            lines.iter_mut().filter_map(|line| line.sides[side].as_mut()).collect();
        let statements: Vec<_> =
            visits.iter().map(|it| run.statement_of(run.trace.step(it.step).site)).collect();
        for (visit, steps) in visits.into_iter().zip(run.visits_to(&statements)) {
            visit.times = steps.len();
        }
    }

    fn finish(&self, mut line: SliceLine) -> SliceLine {
        for (side, visit) in Side::BOTH.into_iter().zip(&mut line.sides) {
            if let Some(visit) = visit {
                visit.effect = visit.node.and_then(|node| effect(self.run(side), node));
            }
        }
        line
    }

    /// Dependences between the lines that are shown, also where they pass through others.
    fn links(&self, indexes: &FxHashMap<LineKey, usize>) -> BTreeSet<(usize, usize)> {
        let mut sources_of = [0u64; MAX_LINES];
        for (side, slice) in Side::BOTH.into_iter().zip(self.slices) {
            let flow = self.run(side).flow();
            // For each node, the nearest shown lines that it depends on, as a bit set. Few sets are
            // distinct, so a node holds only an index into `sets`.
            let mut origins = oxc_index::index_vec![0u16; flow.node_count()];
            let (mut sets, mut known) = (vec![0u64], FxHashMap::from_iter([(0u64, 0u16)]));
            for node in slice.nodes() {
                let is_decision = |&control: &NodeId| flow.role_of(control) == Role::Branch;
                let earlier =
                    flow.operands(node).chain(flow.node(node).control.filter(is_decision));
                let sources =
                    earlier.fold(0, |all, earlier| all | sets[usize::from(origins[earlier])]);
                let line = indexes.get(&self.key(side, flow.step_of(node)));
                let set: u64 = match line.filter(|_| !self.is_argument(side, node)) {
                    Some(&line) => {
                        sources_of[line] |= sources;
                        1 << line
                    }
                    None => sources,
                };
                // If the indexes run out, the empty set is used, and the graph lacks a few links.
                origins[node] = *known.entry(set).or_insert_with(|| {
                    u16::try_from(sets.len()).inspect(|_| sets.push(set)).unwrap_or(0)
                });
            }
        }
        let pairs = (0..MAX_LINES).flat_map(|from| (0..MAX_LINES).map(move |to| (from, to)));
        pairs.filter(|&(from, to)| from != to && sources_of[to] >> from & 1 == 1).collect()
    }
}

fn has_effect(role: Role) -> bool {
    matches!(role, Role::Stored(_) | Role::StoredElement | Role::Returned | Role::Branch)
}

fn effect(run: &Run, node: NodeId) -> Option<String> {
    let (node, symbols) = (run.flow().node(node), &run.trace.symbols);
    let value = abbreviate(&node.value.show(symbols)?);
    Some(match node.role {
        Role::Stored(name) => format!("{} = {value}", &symbols[name]),
        Role::Returned => format!("returns {value}"),
        Role::Branch => {
            let next = run.around(node.step).1.first();
            next.map_or("leaves the method".into(), |&next| {
                format!("goes to line {}", run.trace.site_of(next).line)
            })
        }
        _ => format!("stores {value}"),
    })
}
