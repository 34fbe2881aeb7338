//! Progress reports and cancellation for long-running work.

/// Implemented by each front: a bar on the terminal, `$/progress` in an editor.
pub trait Progress: Sync {
    /// Names what happens now, and how many units it has if that is known.
    fn stage(&self, _title: &str, _total: Option<u64>) {}

    /// Counts finished units of the current stage.
    fn advance(&self, _units: u64) {}

    fn is_cancelled(&self) -> bool {
        false
    }

    /// Whether a cancellation may end a build before that has come to its tests. A build that is
    /// killed may leave a file half written, which only the user may risk.
    fn is_urgent(&self) -> bool {
        true
    }

    /// Fails once the user has cancelled, so that `?` unwinds the work.
    fn proceed(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// For work that nobody watches.
pub struct Unwatched;

impl Progress for Unwatched {}
