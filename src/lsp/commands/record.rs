//! `jglean.recordTest`, the only command that runs the project's code.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::traces::{Analyze, add, describe, explain, test_name};
use super::{CommandCall, FileUri, classpath_from};
use crate::lsp::errors::failed;
use crate::lsp::state::ServerState;
use crate::ops::explain::ExplainRequest;
use crate::ops::record::{self as recording, Options};
use crate::ops::store::{Loaded, TraceId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RecordOptions {
    test: String,
    against: Option<String>,
    fixed_root: Option<PathBuf>,
    uri: Option<FileUri>,
    classpath: Option<String>,
    timeout: Option<NonZeroU64>,
    max_steps: Option<NonZeroU32>,
    explain: Option<bool>,
}

pub async fn record(call: &CommandCall<'_>, argument: RecordOptions) -> Result<Value> {
    let (state, settings) = (call.state, call.state.settings());
    if !settings.may_run_tests() {
        return Err(failed(anyhow!("this folder is not trusted, so its tests are not run")));
    }
    let test = test_name(&argument.test)?;
    let file = argument.uri.as_ref().map(|uri| &*uri.0);
    let folder = state.folder_for(file);
    let root = file.map_or(folder.clone(), |file| recording::project_root(&folder, file));
    let defaults = Options::default();
    let options = Options {
        classpath: classpath_from(&folder, argument.classpath.or(settings.classpath))
            .map_err(failed)?,
        timeout: argument
            .timeout
            .or(settings.timeout)
            .map_or(defaults.timeout, |it| Duration::from_secs(it.get())),
        max_steps: argument
            .max_steps
            .or(settings.max_steps)
            .map_or(defaults.max_steps, |it| it.get().into()),
    };
    let title = format!("Recording {}", test.method);
    let request = ExplainRequest {
        root,
        test: Some(test),
        against: argument.against,
        fixed_root: argument.fixed_root.map(|root| folder.join(root)),
        options,
        ..ExplainRequest::default()
    };
    let recorded =
        call.run(&title, move |_, progress| Ok(Loaded::new(request.runs(progress)?, None)));
    let loaded = Arc::new(recorded.await?);
    let id = add(state, &loaded);
    if argument.explain == Some(true) {
        present(state, id).await?;
    }
    Ok(describe(state, id, &loaded))
}

/// Explains a fresh recording in place of earlier ones of its test.
async fn present(state: &Arc<ServerState>, id: TraceId) -> Result<()> {
    state.traces.supersede(id);
    // The request's token has had its one begin and end.
    let analysis = explain(&CommandCall { state, token: None }, Analyze::of(id)).await?;
    let explanation = &analysis.explanation;
    let verdict = match explanation.passed {
        Some(true) => "The test passed",
        Some(false) => "The test failed",
        None => "The test did not finish",
    };
    let output =
        explanation.output.as_ref().map_or(String::new(), |output| format!(": {}", output.message));
    state.editor.tell(MessageType::INFO, &format!("{verdict}{output}")).await;
    Ok(())
}
