//! A child and its descendants on Windows, held together by a job object.
//!
//! Windows keeps the id of a parent that has ended, and gives that id to other programs, so it
//! cannot show whose child a process is. A job can. The system also ends it when jglean is killed.

use std::process::{ChildStdin, ChildStdout, Command, ExitStatus};
use std::{io, mem};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

pub struct JobTree {
    job: Box<dyn ChildWrapper>,
}

impl JobTree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut wrapped = CommandWrap::from(mem::replace(command, Command::new("")));
        // The job comes last, so that all within it speaks of the child alone.
        let job = wrapped.wrap(KillOnDrop).wrap(JobObject).spawn();
        *command = wrapped.into_command();
        Ok(Self { job: job? })
    }

    pub fn id(&self) -> u32 {
        self.job.id()
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.job.stdin().take().zip(self.job.stdout().take())
    }

    /// Of the child alone. A build may leave a server running in the job.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.job.inner_mut().try_wait()
    }

    /// No other program has the argument. Their descendants end with the job.
    pub fn kill_those_with(&mut self, argument: &str) {
        if !matches!(self.status(), Ok(None)) {
            return;
        }
        let Ok(mut system) = System::new() else { return };
        let bare = ProcessRefreshKind::nothing();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, bare);
        let jvms = system.processes_by_exact_name("java.exe".as_ref()).map(|it| it.pid());
        let (jvms, with_arguments) = (Vec::from_iter(jvms), bare.with_cmd(UpdateKind::Always));
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&jvms), false, with_arguments);
        for process in system.processes().values() {
            if process.cmd().iter().any(|it| it == argument) {
                process.kill();
            }
        }
    }

    /// Waits until all are gone, as their files cannot be deleted before.
    pub fn kill(&mut self) {
        if let Err(error) = self.job.kill() {
            tracing::debug!("cannot end a job: {error}");
        }
    }
}
