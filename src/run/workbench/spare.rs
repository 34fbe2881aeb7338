//! JVMs that are started before their tests are known. Each is used once, so no state is left over.

use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, JoinHandle};

use anyhow::Result;

use crate::base::progress::Progress;
use crate::run::process::POLL;
use crate::run::recorder::{Options, ParkedJvm, Session};

/// One for the verdicts, and one to record what has failed.
const COUNT: usize = 2;

#[derive(Default)]
pub struct Spares {
    /// Changes with all that a JVM may have read as it started.
    key: u64,
    waiting: Vec<JoinHandle<Result<ParkedJvm>>>,
    /// Set once such a JVM has turned out to be of no use.
    is_hopeless: bool,
}

impl Spares {
    /// Starts those that are missing, in the background. `folders` are the root and the stage.
    pub fn fill(
        &mut self,
        key: u64,
        (folders, options): ([&PathBuf; 2], &Options),
        prepare: impl Fn() -> Result<(Session, Command)>,
    ) -> Result<()> {
        if key != self.key {
            *self = Self { key, ..Self::default() };
        }
        while self.waiting.len() < COUNT && !self.is_hopeless {
            let (session, command) = prepare()?;
            self.waiting.push(session.park(command, folders.map(PathBuf::clone), options.clone()));
        }
        Ok(())
    }

    pub fn end(&mut self) {
        self.waiting.clear();
    }

    /// One that is still starting is waited for, as it is ahead of any new one.
    pub fn take(&mut self, key: u64, progress: &dyn Progress) -> Result<Option<ParkedJvm>> {
        if key != self.key || self.waiting.is_empty() {
            return Ok(None);
        }
        while !self.waiting[0].is_finished() {
            progress.proceed()?;
            thread::sleep(POLL);
        }
        match self.waiting.remove(0).join() {
            Ok(Ok(mut jvm)) => return Ok(jvm.is_alive().then_some(jvm)),
            Ok(Err(error)) => tracing::debug!("no spare JVM: {error:#}"),
            Err(_) => {}
        }
        self.is_hopeless = true;
        Ok(None)
    }
}
