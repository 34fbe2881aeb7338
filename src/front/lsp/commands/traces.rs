//! The commands about traces.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, NoKeys};
use crate::front::lsp::convert::plain;
use crate::front::lsp::drift::Drift;
use crate::front::lsp::errors::failed;
use crate::front::lsp::state::ServerState;
use crate::ops::explain::Runs;
use crate::ops::record::TestName;
use crate::ops::store::{Analysis, Loaded, MAX_BYTES, TraceId};
use crate::ops::traces;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    path: PathBuf,
    root: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Locate {
    id: TraceId,
    path: PathBuf,
    line: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Which {
    id: TraceId,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Analyze {
    id: TraceId,
    fixed_id: Option<TraceId>,
    test: Option<String>,
}

impl Analyze {
    pub fn of(id: TraceId) -> Self {
        Self { id, fixed_id: None, test: None }
    }
}

pub async fn load(call: &CommandCall<'_>, Load { path, root }: Load) -> Result<Value> {
    let path = call.state.folder_for(None).join(path);
    let root = match root {
        Some(root) => call.state.folder_for(None).join(root),
        None => call.state.folder_for(call.state.workspace.root_of(&path).as_deref()),
    };
    let encoding = call.state.session.settings().build_options().encoding;
    let loaded = call.run("Loading a trace", move |_, progress| {
        Ok(Loaded::new(Runs::of(traces::load(&path, &root, encoding, progress)?, None), Some(path)))
    });
    let loaded = Arc::new(loaded.await?);
    // The file may have changed, so it is the older copy that goes.
    let source = |it: &Loaded| {
        (
            it.path.as_ref().and_then(|it| dunce::canonicalize(it).ok()),
            it.runs.buggy.sources.tree().root().to_owned(),
        )
    };
    for (id, _) in call.state.traces.all().iter().filter(|(_, old)| source(old) == source(&loaded))
    {
        call.state.traces.remove(*id);
        redraw(call.state);
    }
    Ok(describe(call.state, add(call.state, &loaded), &loaded))
}

/// Where a line of an analysed file is now. One that was changed gives the place where it stood.
pub async fn locate(call: &CommandCall<'_>, Locate { id, path, line }: Locate) -> Result<Value> {
    call.run_quietly(move |state, _| {
        let file =
            state.traces.get(id)?.runs.buggy.sources.all().into_iter().find(|it| it.path() == path);
        let path = state.workspace.as_given(&path);
        let drift = file
            .zip(state.workspace.text_of(&path).ok())
            .map(|(old, new)| Drift::between(old.text(), &new));
        let moved = drift.and_then(|drift| {
            (0..line.min(drift.old_lines()))
                .rev()
                .find_map(|above| Some(drift.now(above)?.saturating_add(line - above)))
        });
        Ok(json!({"path": path.to_string_lossy(), "line": moved.unwrap_or(line)}))
    })
    .await
}

pub async fn list(call: &CommandCall<'_>, _: NoKeys) -> Result<Value> {
    let all = call.state.traces.all();
    call.run_quietly(move |state, _| {
        Ok(all.iter().map(|(&id, loaded)| describe(state, id, loaded)).collect())
    })
    .await
}

pub fn unload(call: &CommandCall<'_>, Which { id }: Which) -> Result<Value> {
    call.state.traces.get(id).map_err(failed)?;
    call.state.traces.remove(id);
    call.state.stale.lenses.notify_one();
    redraw(call.state);
    Ok(Value::Null)
}

pub async fn analyze(call: &CommandCall<'_>, argument: Analyze) -> Result<Value> {
    Ok(json!(explain(call, argument).await?.explanation))
}

/// The page of a trace's latest analysis. One that has none is analysed first.
pub async fn report(call: &CommandCall<'_>, Which { id }: Which) -> Result<Value> {
    let analysis = match call.state.traces.analysis_of(id) {
        Some(analysis) => analysis,
        None => explain(call, Analyze::of(id)).await?,
    };
    call.state.traces.choose(&analysis);
    redraw(call.state);
    call.run_quietly(move |_, _| Ok(crate::ops::report::html(&analysis.explanation).into())).await
}

async fn explain(
    call: &CommandCall<'_>,
    Analyze { id, fixed_id, test }: Analyze,
) -> Result<Arc<Analysis>> {
    let test = test.as_deref().map(test_name).transpose()?;
    let analysis = call.run("Explaining the test", move |state, progress| {
        state.traces.analyze(id, fixed_id, test.as_ref(), progress)
    });
    let analysis = analysis.await?;
    redraw(call.state);
    for note in &analysis.explanation.notes {
        call.state.editor.tell(MessageType::WARNING, &format!("jglean: {note}")).await;
    }
    Ok(analysis)
}

fn test_name(text: &str) -> Result<TestName> {
    text.parse().map_err(|mistake: String| Error::invalid_params(plain(&mistake)))
}

pub fn add(state: &ServerState, loaded: &Arc<Loaded>) -> TraceId {
    // The values in a trace count towards the lenses.
    state.stale.lenses.notify_one();
    let id = state.traces.add(loaded.clone());
    for dropped in state.traces.shrink_to(MAX_BYTES) {
        let name = dropped.summary().test.unwrap_or_else(|| "an unnamed test".into());
        let limit = MAX_BYTES >> 30;
        state.editor.mention(format!(
            "Unloaded the trace of {name}, to keep all traces within {limit} GiB."
        ));
        redraw(state);
    }
    id
}

pub fn redraw(state: &ServerState) {
    state.stale.diagnostics.notify_one();
    state.editor.refresh_hints();
}

pub fn describe(state: &ServerState, id: TraceId, loaded: &Loaded) -> Value {
    let mut description = json!(loaded.summary());
    description["id"] = id.into();
    description["path"] = json!(loaded.path.as_ref().map(|path| path.to_string_lossy()));
    description["root"] = loaded.runs.buggy.sources.tree().root().to_string_lossy().into();
    if let Some(analysis) = state.traces.analysis_of(id) {
        description["explanation"] = json!(analysis.explanation);
    }
    description
}
