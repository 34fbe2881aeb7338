//! What a user sets once for many requests, or as the keys of one.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::base::text::Encoding;
use crate::prove::{Confirmation, DEFAULT_BUDGET};
use crate::run::recorder::Options;
use crate::sources::literals::Policy;
use crate::sources::project::{BuildOptions, BuildTool, classpath_from};

#[derive(Clone, Default, PartialEq, Deserialize)]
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
    pub build: Option<BuildTool>,
    #[serde(default)]
    pub build_args: Vec<String>,
    #[serde(default)]
    pub javac_args: Vec<String>,
    pub trusted: Option<bool>,
}

impl Settings {
    pub fn encoding(&self) -> Result<Option<Encoding>> {
        self.encoding.as_deref().filter(|it| !it.is_empty()).map(str::parse).transpose()
    }

    pub fn build_options(&self) -> BuildOptions {
        BuildOptions {
            tool: self.build,
            build_args: self.build_args.clone(),
            javac_args: self.javac_args.clone(),
            encoding: self.encoding().ok().flatten(),
        }
    }

    /// The relative entries of the class path start at `root`.
    pub fn run_options(&self, root: &Path) -> Result<Options> {
        let defaults = Options::default();
        Ok(Options {
            classpath: classpath_from(root, self.classpath.clone())?,
            build: self.build_options(),
            timeout: self.timeout.map_or(defaults.timeout, |it| Duration::from_secs(it.get())),
            max_steps: self.max_steps.map_or(defaults.max_steps, |it| it.get().into()),
            ..defaults
        })
    }

    /// `None` for no trials at all.
    pub fn confirmation(&self) -> Option<Confirmation> {
        (self.confirm != Some(false)).then(|| Confirmation {
            budget: self.budget.map_or(DEFAULT_BUDGET, |it| Duration::from_secs(it.get().into())),
            reaches_outside: self.confirm_outside == Some(true),
        })
    }
}
