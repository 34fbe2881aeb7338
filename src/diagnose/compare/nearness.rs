//! How like the good run a trial was that passed.

use rustc_hash::FxHashSet;

use super::{Alignment, Contrast, Likeness, Side, SidedNode};
use crate::base::progress::{Cancelled, Progress};
use crate::diagnose::changes::ChangeSet;
use crate::traces::trace::{Distances, Role, Run, StepId};

/// Only what the good run's output depends on counts.
#[derive(Clone, Debug, Default)]
pub struct Nearness {
    /// Whether it did something else where both real runs agree. Then its two halves do not fit.
    pub strays: bool,
    /// How many branches went another way than in the good run.
    pub other_ways: usize,
    /// The likely changes whose methods ran today, and not in the trial.
    pub skipped: ChangeSet,
}

impl Contrast<'_> {
    pub fn nearness(&self, trial: &Run, progress: &dyn Progress) -> Result<Nearness, Cancelled> {
        let good = self.runs()[Side::Fixed];
        let mut nearness = Nearness { skipped: self.skipped_by(trial), ..Nearness::default() };
        let roots = self.suspicion.symptoms.roots.iter().filter(|it| it.side == Side::Fixed);
        let mut roots: Vec<_> = roots.map(|it| it.node).collect();
        if roots.is_empty() {
            roots.extend(good.flow().assertions.iter().map(|it| it.node));
        }
        let with_trial = Alignment::of([trial, good], progress)?;
        for (node, _) in Distances::with_guards(good.flow(), &roots).all() {
            let point = SidedNode { side: Side::Fixed, node };
            if !matches!(with_trial.likeness(point), Likeness::Differs(_)) {
                continue;
            }
            let is_branch = good.flow().role_of(node) == Role::Branch;
            let has_partner =
                self.alignment.partner(Side::Fixed, good.flow().step_of(node)).is_some();
            nearness.other_ways += usize::from(is_branch);
            nearness.strays |= match self.alignment.likeness(point) {
                Likeness::Same => true,
                // An edited condition that went the same way has no likeness.
                Likeness::Unknown => is_branch && has_partner,
                Likeness::Differs(_) => false,
            };
        }
        Ok(nearness)
    }

    fn skipped_by(&self, trial: &Run) -> ChangeSet {
        let sites = FxHashSet::from_iter(trial.trace.steps.iter().map(|it| it.site));
        let name = |symbol| &trial.trace.symbols[symbol];
        let methods = sites.iter().map(|&it| &trial.trace.sites[it]);
        let methods = FxHashSet::from_iter(methods.map(|it| (name(it.class), name(it.method))));
        let today = self.runs()[Side::Buggy];
        // Compilers number lambdas, and an edit shifts the numbers.
        let is_skipped = |step: StepId| {
            let method = today.method_of(step);
            !method.starts_with("lambda$") && !methods.contains(&(today.class_of(step), method))
        };
        let likely = self.suspicion.ranking.iter().filter(|it| self.is_likely(it.change));
        let skipped =
            likely.filter(|it| matches!(it.step, Some((Side::Buggy, step)) if is_skipped(step)));
        skipped.map(|it| it.change).collect()
    }
}
