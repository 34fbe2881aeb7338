//! Gives each sighting of a framework its place in the run.

use super::Replay;
use super::journal::Provenance;
use super::library::PendingCall;
use crate::lang::frameworks::declarations::is_proxy;
use crate::lang::frameworks::mocks;
use crate::traces::trace::{Sight, Sighting, StepId};

/// Beyond these, the middle ones are dropped: the first fill the database, and the last matter most.
const MAX_SIGHTINGS: usize = 20_000;

impl<'p> Replay<'p> {
    pub(super) fn sighted(&mut self, sight: Sight) {
        let caller = self.thread().frames.last().map(|frame| frame.step);
        self.add_sighting(caller, sight);
    }

    /// Notes a library call that ended, if no traced method of its name stood behind the proxy.
    pub(super) fn note_proxy(&mut self, step: StepId, call: &PendingCall<'p>, node: Provenance) {
        let (owner, name) = (call.member.owner, call.member.name);
        let class = self.shadow.heap.class_name(call.receiver().val, &self.shadow.journal.symbols);
        if call.has_receiver
            && is_proxy(class)
            && !call.is_entered
            && !mocks::is_mock(class)
            && call.callbacks.iter().all(|it| it.name != name)
        {
            let sight =
                Sight::Proxied { class: owner.replace('/', "."), method: name.into(), node };
            self.add_sighting(Some(step), sight);
        }
    }

    fn add_sighting(&mut self, caller: Option<StepId>, sight: Sight) {
        if self.sightings.len() == MAX_SIGHTINGS {
            self.sightings.drain(MAX_SIGHTINGS / 2..MAX_SIGHTINGS * 3 / 4);
        }
        self.sightings.push(Sighting { caller, time: self.shadow.journal.step_count(), sight });
    }
}
