//! Child processes that can be cancelled and leave nothing running.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::code_page;
use crate::base::progress::Progress;
#[cfg(unix)]
use unix::ProcessTree as Tree;
#[cfg(windows)]
use windows::JobTree as Tree;

pub const POLL: Duration = Duration::from_millis(2);
const MAX_OUTPUT: u64 = 1 << 20;

/// Killed with all its descendants when dropped.
pub struct Process {
    tree: Tree,
    /// Standard output and error together. A file, as a pipe would outlive a killed child.
    output: File,
}

pub struct Finished {
    pub succeeded: bool,
    pub output: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        Self::spawn(command.stdin(Stdio::null()), None)
    }

    /// Starts a process that talks over its standard input and output.
    pub fn start_piped(command: &mut Command) -> Result<(Self, ChildStdin, ChildStdout)> {
        let mut process = Self::spawn(command.stdin(Stdio::piped()), Some(Stdio::piped()))?;
        let (input, output) = process.tree.take_pipes().context("the process has no pipes")?;
        Ok((process, input, output))
    }

    fn spawn(command: &mut Command, stdout: Option<Stdio>) -> Result<Self> {
        let output = tempfile::tempfile().context("cannot make a temporary file")?;
        command.stdout(stdout.unwrap_or(output.try_clone()?.into())).stderr(output.try_clone()?);
        let tree = Tree::spawn(command)
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Self { tree, output })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.tree.status()?)
    }

    /// The processor time that it has used. Zero if the system does not tell.
    pub fn cpu_time(&self) -> Duration {
        let Ok(mut system) = System::new() else { return Duration::ZERO };
        let pid = Pid::from_u32(self.tree.id());
        let cpu = ProcessRefreshKind::nothing().without_tasks().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, cpu);
        Duration::from_millis(system.process(pid).map_or(0, |it| it.accumulated_cpu_time()))
    }

    /// The last [`MAX_OUTPUT`] bytes that it wrote, without terminal escapes.
    pub fn output(&mut self) -> Result<String> {
        let start = self.output.metadata()?.len().saturating_sub(MAX_OUTPUT);
        self.output.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        self.output.read_to_end(&mut bytes)?;
        Ok(anstream::adapter::strip_str(&code_page::decode(&bytes)).to_string())
    }

    /// Kills those of its JVMs that were given this argument, which no other program may have.
    pub fn kill_those_with(&mut self, argument: &str) {
        self.tree.kill_those_with(argument);
    }

    pub fn kill(&mut self) {
        self.tree.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn run(command: &mut Command, progress: &dyn Progress) -> Result<Finished> {
    let mut process = Process::start(command)?;
    loop {
        let status = process.status()?;
        progress.proceed()?;
        match status {
            Some(status) => {
                return Ok(Finished { succeeded: status.success(), output: process.output()? });
            }
            None => thread::sleep(POLL),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_busy_process_uses_processor_time() {
        let busy = Process::start(Command::new("sh").args(["-c", "while :; do :; done"])).unwrap();
        let mut looks = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(10)));
        assert!(looks.any(|_| !busy.cpu_time().is_zero()));
    }
}
