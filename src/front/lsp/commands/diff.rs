//! The command that finds what a change has altered.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, FileUri};
use crate::base::progress::Cancelled;
use crate::ops::diff::{DiffRequest, ReplayableDiff};
use crate::ops::explain::GoodChoice;
use crate::ops::files::classpath_from;
use crate::ops::generate::{GenerateRequest, SearchOptions};
use crate::ops::literals::ClassGlob;
use crate::ops::report;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DiffOptions {
    uri: Option<FileUri>,
    against: Option<String>,
    fixed_root: Option<PathBuf>,
    #[serde(default)]
    classes: Vec<String>,
    output: Option<PathBuf>,
    classpath: Option<String>,
    seed: Option<i64>,
}

/// The answer stays shown, in the place of the last one.
pub async fn diff(call: &CommandCall<'_>, argument: DiffOptions) -> Result<Value> {
    let work = call.run("Finding what has changed", move |state, progress| {
        let DiffOptions { uri, against, fixed_root, classes, output, classpath, seed } = argument;
        let (settings, near) = (state.session.settings(), uri.map(|uri| uri.0));
        let root = state.folder_for(near.as_deref());
        let search = GenerateRequest {
            classes: classes.iter().map(|it| ClassGlob::new(it)).collect::<anyhow::Result<_>>()?,
            classpath: classpath_from(&root, classpath.or(settings.classpath.clone()))?,
            build: settings.build_options(),
            search: SearchOptions { seed: seed.unwrap_or(0), ..SearchOptions::default() },
            root: root.clone(),
            path: near,
            force: false,
            all: false,
        };
        let request = DiffRequest {
            search,
            old: GoodChoice::named(against, fixed_root.map(|it| root.join(it))),
            confirmation: settings.confirmation(),
            output: output.map(|it| root.join(it)),
            keep: None,
        };
        let work = || ReplayableDiff::new(&state.workspace, request, progress);
        let found = Arc::new(state.build(progress, work)?);
        state.diff.send_replace(Some(found.clone()));
        state.stale.diagnostics.notify_one();
        state.stale.lenses.notify_one();
        ensure!(!found.answer.is_cancelled, Cancelled);
        Ok(found)
    });
    let found = work.await?;
    let editor = &call.state.editor;
    for note in &found.answer.notes {
        editor.tell(MessageType::WARNING, &format!("jglean: {note}")).await;
    }
    editor.tell(MessageType::INFO, &report::differences_summary(&found.answer)).await;
    Ok(json!(found.answer))
}
