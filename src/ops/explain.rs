//! Explaining a test, from trace files or by recording it now.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::record::{self, Options};
use super::traces;
use crate::agent::ClassOwner;
use crate::base::progress::Progress;
use crate::explain::Explanation;
use crate::project::TestName;
use crate::trace::Run;

const NO_NAME: &str = "the trace does not show which test to record; name it with --test";

/// Where the runs to explain come from. A run that has no trace file is recorded.
#[derive(Default)]
pub struct ExplainRequest {
    pub root: PathBuf,
    pub trace: Option<PathBuf>,
    pub test: Option<TestName>,
    pub fixed_trace: Option<PathBuf>,
    pub fixed_root: Option<PathBuf>,
    /// A Git revision that holds the fixed program.
    pub against: Option<String>,
    pub options: Options,
}

/// A run of a test, and perhaps one of the same test on the fixed program.
pub struct Runs {
    pub buggy: Run,
    pub fixed: Option<Run>,
}

impl ExplainRequest {
    pub fn runs(&self, progress: &dyn Progress) -> Result<Runs> {
        let Self { root, options, .. } = self;
        let fixed_root = self.fixed_root.as_ref().unwrap_or(root);
        let buggy = match (&self.trace, &self.fixed_trace) {
            (Some(trace), Some(fixed)) => {
                let [buggy, fixed] =
                    traces::load_both([(trace, root), (fixed, fixed_root)], progress)?;
                return Ok(Runs { buggy, fixed: Some(fixed) });
            }
            (Some(trace), None) => traces::load(trace, root, progress)?,
            (None, _) => record::run(
                root,
                self.test.as_ref().context(NO_NAME)?,
                options,
                ClassOwner::ThisRoot,
                progress,
            )?,
        };
        let test = || self.test.clone().or_else(|| buggy.test()).context(NO_NAME);
        let fixed = match (&self.fixed_trace, &self.against, &self.fixed_root) {
            (Some(trace), ..) => Some(traces::load(trace, fixed_root, progress)?),
            (None, Some(revision), _) => {
                Some(record::against(root, revision, &test()?, options, progress)?)
            }
            (None, None, Some(root)) => Some(
                record::run(root, &test()?, options, ClassOwner::OtherVersion, progress)
                    .context("cannot record the fixed program")?,
            ),
            (None, None, None) => None,
        };
        Ok(Runs { buggy, fixed })
    }
}

pub fn explain(request: &ExplainRequest, progress: &dyn Progress) -> Result<Explanation> {
    let Runs { buggy, fixed } = request.runs(progress)?;
    crate::explain::explain(&buggy, fixed.as_ref(), request.test.as_ref(), progress)
}
