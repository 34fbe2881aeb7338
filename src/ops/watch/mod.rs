//! Live tests: after each save, the verdicts of the tests that it affects, and then their causes.

mod asked;
mod board;
mod causes;
mod changes;
mod plan;
mod round;
mod watched;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::explain::{Confirmation, Detail, Explanation, Runs};
use super::select::TestRequest;
use super::session::UserSession;
use crate::base::progress::{Cancelled, Progress};
use crate::run::live::Wake;
pub use crate::run::live::{Saves, Standing};
pub use asked::AskedRounds;
pub use board::{Board, TestRow};
use round::LiveRun;

#[derive(Clone)]
pub struct WatchRequest {
    /// With no test named, all those that the build's `test` runs.
    pub tests: TestRequest,
    pub confirmation: Option<Confirmation>,
    pub detail: Detail,
    /// How many failures of one round are explained.
    pub most_explained: usize,
    /// Whether a test that fails as it did before is explained again, on the new sources.
    pub explains_again: bool,
}

/// Hears what live tests find. An error of its own ends them.
pub trait Listener {
    /// Called before each batch of tests, and once all verdicts are in.
    fn show(&mut self, board: Board) -> Result<()>;

    fn explained(&mut self, runs: Runs, explanation: Explanation) -> Result<()>;

    fn warn(&mut self, note: &str) -> Result<()>;

    /// There is nothing to do until the next save.
    fn rest(&mut self) {}
}

impl WatchRequest {
    /// Goes on until `saves` is stopped. `progress` only hears of stages.
    pub fn run(
        &self,
        (saves, session): (&Arc<Saves>, &UserSession),
        listener: impl Listener,
        progress: &dyn Progress,
    ) -> Result<()> {
        let _watcher = saves.follow(&self.tests.project()?.0)?;
        let mut watch = LiveRun::open(self.clone(), saves.clone(), Box::new(listener), None)?;
        let mut next = Some((Wake::default(), Instant::now()));
        while let Some(wake) = next {
            watch.follow_config(&wake.0)?;
            let until_saved = UntilSaved { saves, progress };
            match session.run_code(&Stoppable(saves), || watch.round(wake, &until_saved)) {
                Err(error) if !error.is::<Cancelled>() => return Err(error),
                _ if until_saved.is_cancelled() => {}
                _ => {
                    watch.listener.rest();
                    watch.stand_by(&Stoppable(saves));
                }
            }
            next = saves.wait();
        }
        Ok(())
    }
}

/// For work that a newer save makes useless.
struct UntilSaved<'a> {
    saves: &'a Saves,
    progress: &'a dyn Progress,
}

impl Progress for UntilSaved<'_> {
    fn stage(&self, title: &str, total: Option<u64>) {
        self.progress.stage(title, total);
    }

    fn is_cancelled(&self) -> bool {
        self.saves.is_stopped() || self.saves.is_superseded()
    }

    fn is_urgent(&self) -> bool {
        self.saves.is_stopped()
    }
}

struct Stoppable<'a>(&'a Saves);

impl Progress for Stoppable<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_stopped()
    }
}
