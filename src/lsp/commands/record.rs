//! `jglean.recordTest`, the only command that runs the project's code.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::traces::{Analyze, add, describe, explain, test_name};
use super::{Call, FileUri};
use crate::lsp::errors::failed;
use crate::lsp::state::State;
use crate::lsp::traces::{Loaded, TraceId};
use crate::ops::record::{self as recording, Options};
use crate::ops::traces::LoadedTrace;
use crate::progress::Progress;
use crate::trace::TestName;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    test: String,
    against: Option<String>,
    uri: Option<FileUri>,
    classpath: Option<String>,
    explain: Option<bool>,
}

pub async fn record(call: &Call<'_>, argument: Record) -> Result<Value> {
    let (state, settings) = (call.state, call.state.settings());
    if !settings.may_run_tests() {
        return Err(failed(anyhow!("this folder is not trusted, so its tests are not run")));
    }
    let test = test_name(&argument.test)?;
    let file = argument.uri.as_ref().map(|uri| &*uri.0);
    let folder = state.folder_for(file);
    let root = file.map_or(folder.clone(), |file| recording::project_root(&folder, file));
    let classpath = argument.classpath.or(settings.classpath).filter(|entries| !entries.is_empty());
    let classpath =
        classpath.map(|entries| from_folder(&folder, &entries)).transpose().map_err(failed)?;
    let options = Options { classpath, ..Options::default() };
    let title = format!("Recording {}", test.method);
    let recorded = call.run(&title, move |_, progress| {
        run_test(&root, &test, argument.against.as_deref(), &options, progress)
    });
    let loaded = Arc::new(recorded.await?);
    let id = add(state, &loaded);
    if argument.explain == Some(true) {
        present(state, id, &loaded).await?;
    }
    Ok(describe(state, id, &loaded))
}

/// A class path whose relative entries start at `folder`, not wherever the editor started us.
fn from_folder(folder: &Path, classpath: &str) -> anyhow::Result<OsString> {
    Ok(env::join_paths(env::split_paths(classpath).map(|entry| folder.join(entry)))?)
}

fn run_test(
    root: &Path,
    test: &TestName,
    against: Option<&str>,
    options: &Options,
    progress: &dyn Progress,
) -> anyhow::Result<Loaded> {
    let trace = LoadedTrace::new(recording::trace(root, test, options, progress)?, root, progress)?;
    let fixed = against.map(|revision| {
        let (trace, checkout) = recording::against(root, revision, test, options, progress)?;
        LoadedTrace::new(trace, checkout.root(), progress)
    });
    Ok(Loaded::new(trace, None, fixed.transpose()?))
}

/// Explains a fresh recording in place of earlier ones of its test, which would pile up.
async fn present(state: &Arc<State>, id: TraceId, loaded: &Loaded) -> Result<()> {
    for (other_id, other) in state.traces.all() {
        if other_id != id
            && other.path.is_none()
            && other.trace.summary().test == loaded.trace.summary().test
        {
            state.traces.remove(other_id);
        }
    }
    // The request's token has had its one begin and end.
    let analysis = explain(&Call { state, token: None }, Analyze::of(id)).await?;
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
