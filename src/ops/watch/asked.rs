//! Live tests that wait to be asked. A save alone runs nothing.

use std::any::Any;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use anyhow::{Context, Result};

use super::round::LiveRun;
use super::{Board, Listener, Saves, WatchRequest};
use crate::base::progress::{Cancelled, Progress};
use crate::ops::explain::{Explanation, Runs};
use crate::run::live::Wake;
use crate::sources::project::TestQuery;

pub struct AskedRounds {
    live: LiveRun<'static>,
    heard: Receiver<Heard>,
    _watcher: Box<dyn Any>,
}

enum Heard {
    Verdicts(Box<Board>),
    Note(String),
}

impl AskedRounds {
    /// Runs nothing yet. It shares the warm javac of `other`.
    pub fn open(request: WatchRequest, other: Option<&Self>) -> Result<Self> {
        let saves = Arc::new(Saves::default());
        let watcher = saves.follow(&request.tests.project()?.0)?;
        let (sender, heard) = channel();
        let warm = other.map(|it| &it.live.suite.runner.bench);
        let live = LiveRun::open(request, saves, Box::new(sender), warm)?;
        Ok(Self { live, heard, _watcher: Box::new(watcher) })
    }

    pub fn tests(&self) -> &[TestQuery] {
        &self.live.request.tests.tests
    }

    /// Runs the tests that were named, or else those that the edits since the last round affect.
    /// Gives their verdicts, and notes.
    pub fn run(&mut self, progress: &dyn Progress) -> Result<(Board, Vec<String>)> {
        let mut wake = self.wake()?;
        if !self.tests().is_empty() {
            wake.0.wanted.extend(self.live.memory.records().map(|it| it.target.name.to_string()));
        }
        self.live.asked_round(wake, progress)?;
        let (mut board, mut notes) = (None, Vec::new());
        for heard in self.heard.try_iter() {
            match heard {
                Heard::Verdicts(latest) => board = Some(*latest),
                Heard::Note(note) => notes.push(note),
            }
        }
        Ok((board.context("the round has given no verdicts")?, notes))
    }

    /// Whether these rounds have seen a test pass, or any test of a class.
    pub fn has_seen_pass(&self, test: &TestQuery) -> bool {
        let targets = self.live.tests.resolve(test).unwrap_or_default();
        let mut passed = self.live.memory.records().filter(|it| it.passed_in.is_some());
        passed.any(|record| targets.iter().any(|it| it.is_same(&record.target)))
    }

    pub fn explain(
        &mut self,
        test: &TestQuery,
        against: Option<String>,
        progress: &dyn Progress,
    ) -> Result<(Runs, Explanation)> {
        let wake = self.wake()?;
        self.live.look(wake);
        self.live.explain_asked(test, against, progress)
    }

    pub fn stand_by(&mut self, progress: &dyn Progress) {
        self.live.stand_by(progress);
    }

    /// What has been saved since the last call.
    fn wake(&mut self) -> Result<(Wake, Instant)> {
        self.live.saves.ask_for([]);
        let wake = self.live.saves.wait().ok_or(Cancelled)?;
        self.live.follow_config(&wake.0)?;
        Ok(wake)
    }
}

impl Listener for Sender<Heard> {
    fn show(&mut self, board: Board) -> Result<()> {
        if board.is_complete {
            _ = self.send(Heard::Verdicts(board.into()));
        }
        Ok(())
    }

    fn explained(&mut self, _: Runs, _: Explanation) -> Result<()> {
        Ok(())
    }

    fn warn(&mut self, note: &str) -> Result<()> {
        _ = self.send(Heard::Note(note.into()));
        Ok(())
    }
}
