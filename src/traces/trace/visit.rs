//! Visits: the steps that one execution of a statement takes in its own call.

use oxc_index::IndexVec;

use super::{Run, SiteId, StepId};

/// A library call with a callback can come back to its line any number of times.
const MAX_STEPS: usize = 256;

/// A statement, by its file and its first line. Where there is no source, a line of a class.
pub type StatementKey<'r> = (&'r str, u32);

impl Run {
    pub fn statement_of(&self, site: SiteId) -> StatementKey<'_> {
        let (class, line) = (self.trace.sites[site].class, self.trace.sites[site].line);
        match self.sources.of_site(site) {
            Some(file) => {
                (&file.key, file.layout.statement_at(line).map_or(line, |it| it.lines.first))
            }
            None => (&self.trace.symbols[class], line),
        }
    }

    /// The steps of the visit that a step belongs to.
    pub fn visit(&self, step: StepId) -> &[StepId] {
        let steps = self.calls.steps(self.trace.step(step).call);
        let at = steps.partition_point(|&other| other < step);
        let goes_on = |&later: &usize| self.continues(&steps[..later], steps[later]);
        let before = (1..=at).rev().take(MAX_STEPS).take_while(goes_on).count();
        let after = (at + 1..steps.len()).take(MAX_STEPS).take_while(goes_on).count();
        &steps[at - before..=at + after]
    }

    /// The first step of each visit to each of these statements.
    pub fn visits_to(&self, statements: &[StatementKey<'_>]) -> Vec<Vec<StepId>> {
        let position = |site| statements.iter().position(|it| *it == self.statement_of(site));
        let positions: IndexVec<SiteId, _> = self.trace.sites.indices().map(position).collect();
        let mut visits = vec![Vec::new(); statements.len()];
        for call in self.trace.calls.indices() {
            let steps = self.calls.steps(call);
            for (at, &step) in steps.iter().enumerate() {
                if let Some(position) = positions[self.trace.step(step).site]
                    && !self.continues(&steps[..at], step)
                {
                    visits[position].push(step);
                }
            }
        }
        visits.iter_mut().for_each(|steps| steps.sort_unstable());
        visits
    }

    /// Whether a step is part of the same visit as the last of those `before` it in its call.
    fn continues(&self, before: &[StepId], step: StepId) -> bool {
        let site = self.trace.step(step).site;
        match before.last().map(|&earlier| self.trace.step(earlier).site) {
            Some(earlier) if earlier != site => {
                self.statement_of(earlier) == self.statement_of(site)
            }
            _ => self.stays_on_line(before, step),
        }
    }

    /// Whether a step goes on with the line that the steps `before` it in its call had reached.
    pub fn stays_on_line(&self, before: &[StepId], step: StepId) -> bool {
        let trace = &self.trace;
        let is_on_line = |other: StepId| trace.step(other).site == trace.step(step).site;
        match *before {
            [.., earlier] if !is_on_line(earlier) => false,
            [.., earlier] if trace.previous_in_thread(step) != Some(earlier) => true,
            // The head of a `for` goes on from its update to its condition.
            [.., body, update] if !is_on_line(body) => {
                trace.step(update).instruction > trace.step(step).instruction
            }
            // A call begins, or the next turn of a loop on one line.
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::{run, step_at};

    #[test]
    fn the_head_of_a_for_loop_is_visited_once_a_turn_and_once_to_leave() {
        let run =
            run("", "int n = 0;\nfor (int i = 0; i < 80; i++) {\nn += i;\n}\nassertEquals(0, n);");
        let statement =
            |line| run.statement_of(run.trace.step(step_at(&run, "MainTest", line)).site);
        let visits = run.visits_to(&[3, 4].map(statement));
        assert_eq!([visits[0].len(), visits[1].len()], [81, 80]);
    }
}
