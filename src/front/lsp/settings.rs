//! What the user sets in the editor.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::sources::literals::Policy;
use crate::sources::project::{BuildOptions, BuildTool};

/// The key under which editors that mix the settings of many tools send ours.
pub const SECTION: &str = "jglean";

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub policy: Option<Policy>,
    pub output: Option<PathBuf>,
    pub classpath: Option<String>,
    pub encoding: Option<String>,
    pub timeout: Option<NonZeroU64>,
    pub max_steps: Option<NonZeroU32>,
    pub confirm: Option<bool>,
    pub confirm_outside: Option<bool>,
    pub budget: Option<NonZeroU32>,
    build: Option<BuildTool>,
    #[serde(default)]
    build_args: Vec<String>,
    #[serde(default)]
    javac_args: Vec<String>,
    trusted: Option<bool>,
}

impl Settings {
    /// Takes new settings. After a mistake the old ones stay, but for `trusted`: otherwise an
    /// untrusted folder could earn trust by misspelling a setting. `trusted` holds until it is sent again.
    pub fn update(&mut self, section: &Value) -> serde_json::Result<()> {
        self.trusted = section["trusted"].as_bool().or(self.trusted);
        // Lua cannot tell an empty object from an empty array.
        let is_empty = section.is_null() || section.as_array().is_some_and(Vec::is_empty);
        let new = if is_empty { Self::default() } else { Self::deserialize(section)? };
        *self = Self { trusted: self.trusted, ..new };
        Ok(())
    }

    pub fn build_options(&self) -> BuildOptions {
        BuildOptions {
            tool: self.build,
            build_args: self.build_args.clone(),
            javac_args: self.javac_args.clone(),
            encoding: self.encoding.as_deref().and_then(|name| name.parse().ok()),
        }
    }

    pub fn may_run_tests(&self) -> bool {
        self.trusted != Some(false)
    }
}
