//! The commands that run the project's tests.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use super::traces::{add, describe, redraw};
use super::{CommandCall, FileUri};
use crate::diagnose::explain::Explanation;
use crate::front::lsp::convert::{plain, with_settings};
use crate::front::lsp::errors::failed;
use crate::front::lsp::state::ServerState;
use crate::ops::explain::{Confirmation, DEFAULT_BUDGET, ExplainRequest};
use crate::ops::record::Options;
use crate::ops::report::Failures;
use crate::ops::select::TestRequest;
use crate::ops::store::{Analysis, Loaded};
use crate::sources::project::{BuildOptions, BuildTool, classpath_from};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RecordOptions {
    test: Option<String>,
    #[serde(default)]
    tests: Vec<String>,
    against: Option<String>,
    fixed_root: Option<PathBuf>,
    #[serde(default)]
    bisect: bool,
    confirm: Option<bool>,
    confirm_outside: Option<bool>,
    budget: Option<NonZeroU32>,
    uri: Option<FileUri>,
    classpath: Option<String>,
    build: Option<BuildTool>,
    #[serde(default)]
    build_args: Vec<String>,
    #[serde(default)]
    javac_args: Vec<String>,
    timeout: Option<NonZeroU64>,
    max_steps: Option<NonZeroU32>,
    explain: Option<bool>,
}

/// Records one test. Of a class, that is the first one to fail.
pub async fn record(call: &CommandCall<'_>, argument: RecordOptions) -> Result<Value> {
    let name = argument.test.as_ref().or(argument.tests.first());
    let name = name.ok_or_else(|| Error::invalid_params("missing field `test`"))?;
    let title = format!("Recording {}", name.rsplit(['#', '/']).next().unwrap_or(name));
    let is_shown = argument.explain == Some(true);
    let (mut tests, notes) = run(call, &title, argument).await?;
    tests.truncate(1);
    let (loaded, explanation) = tests.pop().ok_or_else(|| failed(anyhow!(notes.join("\n"))))?;
    if !is_shown {
        return Ok(describe(call.state, add(call.state, &loaded), &loaded));
    }
    let verdict = match explanation.verdict {
        "passed" => "The test passed",
        "failed" => "The test failed",
        "skipped" => "The test was skipped",
        _ => "The test did not finish",
    };
    let output =
        explanation.output.as_ref().map_or(String::new(), |output| format!(": {}", output.message));
    let (summary, notes) = (format!("{verdict}{output}"), explanation.notes.clone());
    let description = show(call.state, &loaded, explanation);
    announce(call.state, &notes, Some(summary)).await;
    Ok(description)
}

/// Explains the tests that are named, else the failures of the last build.
pub async fn explain_failures(call: &CommandCall<'_>, argument: RecordOptions) -> Result<Value> {
    let (tests, notes) = run(call, "Explaining the failures", argument).await?;
    let summary = (!tests.is_empty()).then(|| Failures::tally_of(tests.iter().map(|(_, it)| it)));
    let tests: Vec<_> = tests
        .into_iter()
        .map(|(loaded, explanation)| show(call.state, &loaded, explanation))
        .collect();
    announce(call.state, &notes, summary).await;
    Ok(json!({"tests": tests, "notes": notes}))
}

type RecordedTests = (Vec<(Arc<Loaded>, Explanation)>, Vec<String>);

async fn run(
    call: &CommandCall<'_>,
    title: &str,
    argument: RecordOptions,
) -> Result<RecordedTests> {
    let request = request(call.state, argument)?;
    let work = call.run(title, move |state, progress| {
        let mut tests = Vec::new();
        let overview = state.build(&request.tests.root, progress, || {
            request.explain_each(progress, &mut |runs, explanation| {
                tests.push((Arc::new(Loaded::new(runs, None)), explanation));
            })
        })?;
        Ok((tests, overview.notes))
    });
    work.await
}

fn request(state: &ServerState, argument: RecordOptions) -> Result<ExplainRequest> {
    let settings = state.settings();
    if !settings.may_run_tests() {
        return Err(failed(anyhow!("this folder is not trusted, so its tests are not run")));
    }
    let names = argument.test.iter().chain(&argument.tests);
    let tests = names
        .map(|name| name.parse().map_err(|mistake: String| Error::invalid_params(plain(&mistake))));
    let tests = tests.collect::<Result<_>>()?;
    let near = argument.uri.map(|uri| uri.0);
    let root = state.folder_for(near.as_deref());
    let build = BuildOptions {
        tool: argument.build,
        build_args: argument.build_args,
        javac_args: argument.javac_args,
        encoding: None,
    };
    let defaults = Options::default();
    let options = Options {
        build: build.or(&settings.build_options()),
        classpath: classpath_from(&root, argument.classpath.or(settings.classpath))
            .map_err(failed)?,
        timeout: argument
            .timeout
            .or(settings.timeout)
            .map_or(defaults.timeout, |it| Duration::from_secs(it.get())),
        max_steps: argument
            .max_steps
            .or(settings.max_steps)
            .map_or(defaults.max_steps, |it| it.get().into()),
        ..defaults
    };
    let budget = argument.budget.or(settings.budget);
    let confirmation = Confirmation {
        budget: budget.map_or(DEFAULT_BUDGET, |it| Duration::from_secs(it.get().into())),
        reaches_outside: argument.confirm_outside.or(settings.confirm_outside) == Some(true),
    };
    Ok(ExplainRequest {
        against: argument.against,
        bisect: argument.bisect,
        confirmation: (argument.confirm.or(settings.confirm) != Some(false))
            .then_some(confirmation),
        fixed_root: argument.fixed_root.map(|it| root.join(it)),
        tests: TestRequest { root, near, tests, options },
        ..ExplainRequest::default()
    })
}

/// Shows a fresh recording in place of earlier ones of its test.
fn show(state: &ServerState, loaded: &Arc<Loaded>, explanation: Explanation) -> Value {
    let id = add(state, loaded);
    state.traces.supersede(id);
    state.traces.keep(Arc::new(Analysis::new(id, None, explanation, state.workspace.roots())));
    redraw(state);
    describe(state, id, loaded)
}

async fn announce(state: &ServerState, notes: &[String], summary: Option<String>) {
    for note in notes {
        state.editor.tell(MessageType::WARNING, &format!("jglean: {}", with_settings(note))).await;
    }
    if let Some(summary) = summary {
        state.editor.tell(MessageType::INFO, &summary).await;
    }
}
