//! Records the test or reads the trace that `launch` names.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use super::wire::Wire;
use crate::base::progress::Progress;
use crate::diagnose::debugger::Debugger;
use crate::ops::record::{self, Options};
use crate::ops::select::TestRequest;
use crate::ops::{explain::Runs, traces};
use crate::sources::project::{BuildOptions, BuildTool, classpath_from};
use crate::traces::trace::{Run, StepId};

/// Editors add keys of their own, so unknown ones are no mistake.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchArguments {
    test: Option<String>,
    trace: Option<PathBuf>,
    root: Option<PathBuf>,
    /// The test's source, which tells its module.
    file: Option<PathBuf>,
    classpath: Option<String>,
    #[serde(default)]
    stop_on_entry: bool,
    build: Option<BuildTool>,
    #[serde(default)]
    build_args: Vec<String>,
    #[serde(default)]
    javac_args: Vec<String>,
    encoding: Option<String>,
    timeout: Option<NonZeroU64>,
    max_steps: Option<NonZeroU32>,
}

pub struct Launched {
    pub debugger: Debugger,
    pub start: StepId,
    /// For the `stopped` event.
    pub reason: &'static str,
    pub message: Option<String>,
}

pub fn launch(arguments: LaunchArguments, wire: &Wire) -> Result<Launched> {
    let stop_on_entry = arguments.stop_on_entry;
    let runs = Runs::of(arguments.run(wire)?, None);
    // A trace whose test cannot be told can still be walked.
    let explanation = runs.explain(None, wire).unwrap_or_default();
    wire.proceed()?;
    explanation.notes.iter().for_each(|note| wire.print("console", &format!("Note: {note}")));
    let (debugger, output) = (Debugger::new(runs.buggy), explanation.output);
    if let Some(test) = &explanation.test {
        let output = output.as_ref().map_or(String::new(), |it| format!(": {}", it.message));
        wire.print("console", &format!("{test} {}{output}", explanation.verdict));
    }
    wire.print(
        "console",
        "Step back as you would forwards. `why NAME` goes to where a value came from.",
    );
    let (start, reason) = match &output {
        _ if stop_on_entry => (debugger.entry(), "entry"),
        Some(output) if output.failed => (debugger.output(Some(&output.place)), "exception"),
        _ => (debugger.output(output.as_ref().map(|it| &it.place)), "step"),
    };
    let start = start.context("the trace has no steps: none of the project's code ran")?;
    Ok(Launched {
        debugger,
        start,
        reason,
        message: output.filter(|_| !stop_on_entry).map(|it| it.message),
    })
}

impl LaunchArguments {
    fn run(self, progress: &dyn Progress) -> Result<Run> {
        let root = std::path::absolute(self.root.unwrap_or(".".into()))?;
        let encoding =
            self.encoding.filter(|it| !it.is_empty()).map(|it| it.parse()).transpose()?;
        let test = match (self.trace, self.test) {
            (Some(trace), _) => return traces::load(&root.join(trace), &root, encoding, progress),
            (None, Some(test)) => test.parse().map_err(|mistake: String| anyhow!(mistake))?,
            (None, None) => bail!("give `test`, such as demo.CartTest#adds, or `trace`, a file"),
        };
        let defaults = Options::default();
        let options = Options {
            classpath: classpath_from(&root, self.classpath)?,
            build: BuildOptions {
                tool: self.build,
                build_args: self.build_args,
                javac_args: self.javac_args,
                encoding,
            },
            timeout: self.timeout.map_or(defaults.timeout, |it| Duration::from_secs(it.get())),
            max_steps: self.max_steps.map_or(defaults.max_steps, |it| it.get().into()),
            ..defaults
        };
        let request = TestRequest {
            near: self.file.map(|it| root.join(it)),
            root,
            tests: vec![test],
            options,
        };
        let (root, _, options) = request.project()?;
        record::load(&record::record(&request, progress)?, &root, options.build.encoding, progress)
    }
}
