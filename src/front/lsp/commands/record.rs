//! The commands that run the project's tests.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use super::traces::{add, describe, redraw};
use super::{CommandCall, FileUri};
use crate::base::progress::Cancelled;
use crate::front::lsp::convert::plain;
use crate::front::lsp::errors::failed;
use crate::front::lsp::state::ServerState;
use crate::ops::explain::{ExplainRequest, Explanation, GoodChoice, Runs};
use crate::ops::record::{BuildTool, TestQuery};
use crate::ops::report::Failures;
use crate::ops::select::TestRequest;
use crate::ops::settings::Settings;
use crate::ops::store::{Analysis, Loaded};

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
    alone: Option<bool>,
    repeat: Option<NonZeroUsize>,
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
    let (mut tests, notes) = run(call, &title, argument, 1, is_shown).await?;
    let (description, analysis) = tests.pop().ok_or_else(|| failed(anyhow!(notes.join("\n"))))?;
    if !is_shown {
        return Ok(description);
    }
    let explanation = &analysis.explanation;
    let verdict = match explanation.verdict {
        "passed" => "The test passed",
        "failed" => "The test failed",
        "skipped" => "The test was skipped",
        _ => "The test did not finish",
    };
    let output =
        explanation.output.as_ref().map_or(String::new(), |output| format!(": {}", output.message));
    announce(call.state, &explanation.notes, Some(format!("{verdict}{output}"))).await;
    Ok(description)
}

/// Explains the tests that are named, else the failures of the last build.
pub async fn explain_failures(call: &CommandCall<'_>, argument: RecordOptions) -> Result<Value> {
    let (tests, notes) = run(call, "Explaining the failures", argument, usize::MAX, true).await?;
    let (tests, analyses): (Vec<_>, Vec<_>) = tests.into_iter().unzip();
    if tests.is_empty() {
        announce(call.state, &[], Some(format!("No test fails: {}", notes.join("; ")))).await;
    } else {
        announce(
            call.state,
            &notes,
            Some(Failures::tally_of(analyses.iter().map(|it| &it.explanation))),
        )
        .await;
    }
    Ok(json!({"tests": tests, "notes": notes}))
}

/// A loaded trace as `jglean.listTraces` gives it, and its analysis.
type RecordedTest = (Value, Arc<Analysis>);

/// Loads each of the first `most` tests as soon as it is explained, so that a cancellation keeps it.
async fn run(
    call: &CommandCall<'_>,
    title: &str,
    argument: RecordOptions,
    most: usize,
    is_shown: bool,
) -> Result<(Vec<RecordedTest>, Vec<String>)> {
    let request = request(call.state, argument, is_shown)?;
    let work = call.run(title, move |state, progress| {
        let mut tests = Vec::new();
        let mut overview = state.build(progress, || {
            request.explain_each(progress, &mut |runs, explanation| {
                if tests.len() < most {
                    let (description, analysis) = keep_recorded(state, runs, explanation, is_shown);
                    if tests.is_empty() && is_shown {
                        state.traces.choose(&analysis);
                        redraw(state);
                    }
                    tests.push((description, analysis));
                }
                Ok(())
            })
        })?;
        // The request may have been answered already, so the note cannot go with the answer.
        if let Some(note) = overview.notes.pop_if(|_| overview.is_cancelled) {
            state.editor.mention(format!("jglean: {note}"));
            bail!(Cancelled);
        }
        // The last build has named all that fail.
        let is_explained = |name: &str| tests.iter().any(|(it, _)| it["test"] == name);
        let is_over = |name: &str| {
            overview.sound.iter().any(|it| it == name)
                || request.tests.tests.is_empty() && !is_explained(name)
        };
        if is_shown && state.traces.drop_failures(is_over) {
            redraw(state);
        }
        Ok((tests, overview.notes))
    });
    work.await
}

pub fn queries<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<Vec<TestQuery>> {
    let parse =
        |name: &String| name.parse().map_err(|it: String| Error::invalid_params(plain(&it)));
    names.into_iter().map(parse).collect()
}

fn request(state: &ServerState, argument: RecordOptions, is_shown: bool) -> Result<ExplainRequest> {
    let tests = queries(argument.test.iter().chain(&argument.tests))?;
    let near = argument.uri.map(|uri| uri.0);
    let root = state.folder_for(near.as_deref());
    let set = state.session.settings();
    let list = |own: Vec<String>, set| if own.is_empty() { set } else { own };
    let settings = Settings {
        classpath: argument.classpath.or(set.classpath),
        timeout: argument.timeout.or(set.timeout),
        max_steps: argument.max_steps.or(set.max_steps),
        confirm: argument.confirm.or(set.confirm),
        confirm_outside: argument.confirm_outside.or(set.confirm_outside),
        budget: argument.budget.or(set.budget),
        build: argument.build.or(set.build),
        build_args: list(argument.build_args, set.build_args),
        javac_args: list(argument.javac_args, set.javac_args),
        ..set
    };
    let options = settings.run_options(&root).map_err(failed)?;
    let good = match (argument.against, argument.fixed_root) {
        (Some(revision), _) => GoodChoice::Revision(revision),
        _ if argument.bisect => GoodChoice::Bisect,
        (_, Some(folder)) => GoodChoice::Folder(root.join(folder)),
        _ if argument.alone.unwrap_or(!is_shown) => GoodChoice::None,
        _ => GoodChoice::Likely,
    };
    // A run that is only recorded needs no mutants for its suspects.
    let is_wanted = is_shown || !matches!(good, GoodChoice::None);
    let confirmation = settings.confirmation().filter(|_| is_wanted);
    Ok(ExplainRequest {
        good,
        repeat: argument.repeat.map(NonZeroUsize::get),
        confirmation,
        tests: TestRequest { root, near, tests, options },
        ..ExplainRequest::default()
    })
}

/// Loads a fresh recording. One that is shown takes the place of earlier ones of its test.
pub fn keep_recorded(
    state: &ServerState,
    runs: Runs,
    explanation: Explanation,
    is_shown: bool,
) -> RecordedTest {
    let loaded = Arc::new(Loaded::new(runs, None));
    let id = add(state, &loaded);
    let analysis = Arc::new(Analysis::new(id, None, explanation));
    if is_shown {
        state.traces.supersede(id);
        state.traces.keep(analysis.clone());
        redraw(state);
    }
    (describe(state, id, &loaded), analysis)
}

async fn announce(state: &ServerState, notes: &[String], summary: Option<String>) {
    for note in notes {
        state.editor.tell(MessageType::WARNING, &format!("jglean: {note}")).await;
    }
    if let Some(summary) = summary {
        state.editor.tell(MessageType::INFO, &summary).await;
    }
}
