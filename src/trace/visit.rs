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
        let goes_on = |&later: &usize| self.continues(steps[later - 1], steps[later]);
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
            let mut previous = None;
            for &step in self.calls.steps(call) {
                if let Some(position) = positions[self.trace.step(step).site]
                    && !previous.is_some_and(|previous| self.continues(previous, step))
                {
                    visits[position].push(step);
                }
                previous = Some(step);
            }
        }
        visits.iter_mut().for_each(|steps| steps.sort_unstable());
        visits
    }

    /// Whether a step is part of the same visit as the one before it in its call.
    fn continues(&self, earlier: StepId, later: StepId) -> bool {
        let [one, other] = [earlier, later].map(|step| self.trace.step(step));
        if one.site != other.site {
            return self.statement_of(one.site) == self.statement_of(other.site);
        }
        // Otherwise a loop on one line has begun its next turn.
        self.trace.previous_in_thread(later) != Some(earlier)
    }
}
