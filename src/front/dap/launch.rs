//! Records the test or reads the trace that `launch` names.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use super::wire::Wire;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::ops::debug::{Debugger, StepId};
use crate::ops::select::TestRequest;
use crate::ops::settings::Settings;
use crate::ops::{explain::Runs, traces};

/// Editors add keys of their own, so unknown ones are no mistake.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchArguments {
    test: Option<String>,
    trace: Option<PathBuf>,
    root: Option<PathBuf>,
    /// The test's source, which tells its module.
    file: Option<PathBuf>,
    #[serde(default)]
    stop_on_entry: bool,
    stop_at: Option<StopAt>,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Deserialize)]
struct StopAt {
    path: PathBuf,
    /// From 1.
    line: u32,
}

/// What messages call a setting: its key in the launch configuration.
pub fn spell(setting: Setting) -> Option<(&'static str, &'static str)> {
    let key = match setting {
        Setting::BuildArgs => "`buildArgs`",
        Setting::Classpath => "`classpath`",
        Setting::MaxSteps => "`maxSteps`",
        Setting::Root => "`root`",
        Setting::Timeout => "`timeout`",
        _ => return None,
    };
    Some(("give", key))
}

pub struct Launched {
    pub debugger: Debugger,
    pub start: StepId,
    /// For the `stopped` event.
    pub reason: &'static str,
    pub message: Option<String>,
}

pub fn launch(mut arguments: LaunchArguments, wire: &Wire) -> Result<Launched> {
    let (stop_on_entry, stop_at) = (arguments.stop_on_entry, arguments.stop_at.take());
    let runs = arguments.run(wire)?;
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
    if let Some(StopAt { path, line }) = stop_at {
        match debugger.first_visit(&dunce::canonicalize(&path).unwrap_or(path), line) {
            Some(start) => return Ok(Launched { debugger, start, reason: "goto", message: None }),
            None => wire.print("important", &format!("Line {line} did not run in this recording.")),
        }
    }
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
    fn run(self, progress: &dyn Progress) -> Result<Runs> {
        let root = std::path::absolute(self.root.unwrap_or(".".into()))?;
        let encoding = self.settings.encoding()?;
        let test = match (self.trace, self.test) {
            (Some(trace), _) => {
                return Ok(Runs::of(
                    traces::load(&root.join(trace), &root, encoding, progress)?,
                    None,
                ));
            }
            (None, Some(test)) => test.parse().map_err(|mistake: String| anyhow!(mistake))?,
            (None, None) => bail!("give `test`, such as demo.CartTest#adds, or `trace`, a file"),
        };
        let options = self.settings.run_options(&root)?;
        let request = TestRequest {
            near: self.file.map(|it| root.join(it)),
            root,
            tests: vec![test],
            options,
        };
        Runs::record(&request, progress)
    }
}
