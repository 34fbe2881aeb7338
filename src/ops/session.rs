//! What a front that serves many requests keeps between them: settings, trust and the build lock.

use std::sync::{Mutex, PoisonError, TryLockError};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::settings::Settings;
use crate::base::progress::Progress;

#[derive(Default)]
pub struct UserSession {
    settings: Mutex<Settings>,
    /// One build runs at a time, as two would write to the same folders.
    building: Mutex<()>,
}

impl UserSession {
    pub fn settings(&self) -> Settings {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes new settings. After a mistake the old ones stay, but for `trusted`: otherwise an
    /// untrusted folder could earn trust by misspelling a setting. `trusted` holds until it is sent again.
    pub fn configure(&self, section: &Value) -> Result<()> {
        let mut settings = self.settings.lock().unwrap_or_else(PoisonError::into_inner);
        settings.trusted = section["trusted"].as_bool().or(settings.trusted);
        // Lua cannot tell an empty object from an empty array.
        let is_empty = section.is_null() || section.as_array().is_some_and(Vec::is_empty);
        let new = if is_empty { Settings::default() } else { Settings::deserialize(section)? };
        *settings = Settings { trusted: settings.trusted, ..new };
        Ok(())
    }

    pub fn is_trusted(&self) -> bool {
        self.settings().trusted != Some(false)
    }

    pub fn ensure_trusted(&self) -> Result<()> {
        ensure!(self.is_trusted(), "this folder is not trusted, so its code is not run");
        Ok(())
    }

    /// Does work that builds the project or runs its code: only with trust, and one at a time.
    pub fn run_code<T>(
        &self,
        progress: &dyn Progress,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        loop {
            self.ensure_trusted()?;
            let turn = self.building.try_lock();
            // A lock that a panic has poisoned is held all the same.
            if !matches!(turn, Err(TryLockError::WouldBlock)) {
                return work();
            }
            progress.stage("Waiting for another run", None);
            progress.proceed()?;
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::panics::contained;
    use crate::base::progress::{Cancelled, Unwatched};

    struct Impatient;

    impl Progress for Impatient {
        fn is_cancelled(&self) -> bool {
            true
        }
    }

    #[test]
    fn one_run_goes_at_a_time_even_after_a_panic() {
        let session = UserSession::default();
        assert!(contained::<()>(|| session.run_code(&Unwatched, || panic!("in a run"))).is_err());
        let second = session.run_code(&Impatient, || Ok(session.run_code(&Impatient, || Ok(()))));
        assert!(second.unwrap().unwrap_err().is::<Cancelled>());
    }
}
