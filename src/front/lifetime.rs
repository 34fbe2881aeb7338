//! A server's reasons to leave that no message announces.

use std::thread;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};
use tokio::sync::watch;

/// How long cancelled jobs get to stop their processes and remove their temporary files.
pub const CLEAN_UP: Duration = Duration::from_secs(3);
const EDITOR_CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// A flag that, once raised, ends the message loop and cancels every job.
#[derive(Clone, Default)]
pub struct Departure(watch::Sender<bool>);

impl Departure {
    pub fn announce(&self) {
        self.0.send_replace(true);
    }

    pub fn is_announced(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        _ = self.0.subscribe().wait_for(|&announced| announced).await;
    }

    /// Leaves in good order on SIGTERM, SIGHUP or Ctrl-C, so that no recording outlives us.
    pub fn follow_signals(&self) {
        let departure = self.clone();
        if let Err(error) = ctrlc::set_handler(move || departure.announce()) {
            tracing::warn!("cannot watch for signals: {error}");
        }
    }

    /// Leaves with the editor's process, even if a child of it still holds our input open.
    pub fn follow_editor(&self, pid: u32) {
        let pid = Pid::from_u32(pid);
        let Ok(mut system) = System::new() else { return };
        let mut is_alive = move || {
            let nothing_more = ProcessRefreshKind::nothing().without_tasks();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, nothing_more);
            system.process(pid).is_some_and(|editor| editor.status() != ProcessStatus::Zombie)
        };
        // From inside a container the editor's process cannot be seen at all.
        if !is_alive() {
            return;
        }
        let departure = self.clone();
        thread::spawn(move || {
            while is_alive() {
                thread::sleep(EDITOR_CHECK_INTERVAL);
            }
            departure.announce();
        });
    }
}
