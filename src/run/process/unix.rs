//! A child and its descendants on Unix, where a parent's id always names a living parent.
//!
//! They stay in our process group, so that a terminal's signals reach them too.

use std::ffi::OsString;
use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

pub struct ProcessTree(Child);

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        command.spawn().map(Self)
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.0.stdin.take().zip(self.0.stdout.take())
    }

    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    /// Their descendants are killed too.
    pub fn kill_those_with(&mut self, argument: &str) {
        self.kill_where(|arguments| arguments.iter().any(|it| it == argument));
    }

    pub fn kill(&mut self) {
        self.kill_where(|_| true);
        // Both fail only if it is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }

    /// Kills each process whose arguments fit, and all below that one.
    fn kill_where(&mut self, fits: impl Fn(&[OsString]) -> bool) {
        // The id of a child that has been waited for may be another program's by now.
        if !matches!(self.status(), Ok(None)) {
            return;
        }
        let Ok(mut system) = System::new() else { return };
        let bare = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, bare);
        let mut pending = vec![(Pid::from_u32(self.0.id()), false)];
        while let Some((pid, is_parent_doomed)) = pending.pop() {
            let (only, with_arguments) = ([pid], bare.with_cmd(UpdateKind::Always));
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&only),
                false,
                with_arguments,
            );
            let Some(process) = system.process(pid) else { continue };
            let is_doomed = is_parent_doomed || fits(process.cmd());
            let children = system.processes().values().filter(|it| it.parent() == Some(pid));
            pending.extend(children.map(|child| (child.pid(), is_doomed)));
            if is_doomed {
                process.kill();
            }
        }
    }
}
