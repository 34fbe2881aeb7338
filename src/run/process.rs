//! Child processes that can be cancelled and leave nothing running.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::progress::Progress;

pub const POLL: Duration = Duration::from_millis(2);
const MAX_OUTPUT: u64 = 1 << 20;

/// Killed with all its descendants when dropped.
pub struct Process {
    child: Child,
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
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (input, output) = pipes.context("the process has no pipes")?;
        Ok((process, input, output))
    }

    fn spawn(command: &mut Command, stdout: Option<Stdio>) -> Result<Self> {
        let output = tempfile::tempfile().context("cannot make a temporary file")?;
        command.stdout(stdout.unwrap_or(output.try_clone()?.into())).stderr(output.try_clone()?);
        let child = command
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Self { child, output })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.child.try_wait()?)
    }

    /// The processor time that it has used. Zero if the system does not tell.
    pub fn cpu_time(&self) -> Duration {
        let Ok(mut system) = System::new() else { return Duration::ZERO };
        let pid = Pid::from_u32(self.child.id());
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
        Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string())
    }

    /// Kills the processes of its tree that were given this argument, with their descendants.
    pub fn kill_those_with(&mut self, argument: &str) {
        if matches!(self.child.try_wait(), Ok(None)) {
            kill_trees(Pid::from_u32(self.child.id()), |it| it.iter().any(|it| it == argument));
        }
    }

    pub fn kill(&mut self) {
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        kill_trees(Pid::from_u32(self.child.id()), |_| true);
        // Both fail only if it is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Kills each process at or below `root` whose arguments fit, and all below that one.
fn kill_trees(root: Pid, fits: impl Fn(&[OsString]) -> bool) {
    let Ok(mut system) = System::new() else { return };
    let bare = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, bare);
    let mut pending = vec![(root, false)];
    while let Some((pid, is_parent_doomed)) = pending.pop() {
        let with_arguments = bare.with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, with_arguments);
        let Some(process) = system.process(pid) else { continue };
        let is_doomed = is_parent_doomed || fits(process.cmd());
        let children = system.processes().values().filter(|it| it.parent() == Some(pid));
        pending.extend(children.map(|child| (child.pid(), is_doomed)));
        if is_doomed {
            process.kill();
        }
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
