//! The commands about literals.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, FileUri, NoKeys};
use crate::base::overwrite::{self, WouldOverwrite};
use crate::base::progress::Progress;
use crate::front::lsp::errors;
use crate::front::lsp::state::ServerState;
use crate::ops::files::{classpath_from, has_unsaved_edits};
use crate::ops::literals::{
    self as ops, ClassGlob, ClassPath, ExportFormat, Exported, Listing, Policy, Selection,
};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct List {
    uri: Option<FileUri>,
    classes: Option<Vec<String>>,
    policy: Option<Policy>,
    classpath: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    uri: Option<FileUri>,
    classes: Option<Vec<String>>,
    policy: Option<Policy>,
    classpath: Option<String>,
    output: Option<PathBuf>,
    force: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Curate {
    uri: FileUri,
    class: String,
    literal: String,
}

pub async fn list_classes(call: &CommandCall<'_>, _: NoKeys) -> Result<Value> {
    call.run_quietly(|state, progress| {
        state.workspace.scan(progress)?;
        let files = state.workspace.files(None);
        let mut classes: Vec<_> = (files.iter().filter(|file| !file.is_test))
            .flat_map(|file| file.classes.iter().map(|class| (&class.name, &file.path, class.line)))
            .collect();
        classes.sort();
        Ok(classes.iter().map(|(name, path, line)| json!({"name": name, "path": path.to_string_lossy(), "line": line})).collect())
    })
    .await
}

pub async fn list(call: &CommandCall<'_>, what: List) -> Result<Value> {
    call.run_quietly(|state, progress| Ok(serde_json::to_value(listing(state, what, progress)?)?))
        .await
}

pub async fn export(call: &CommandCall<'_>, argument: Export) -> Result<Value> {
    let Export { uri, classes, policy, classpath, output, force } = argument;
    let path = output_path(call.state, uri.as_ref().map(|uri| &*uri.0), output);
    let what = List { uri, classes, policy, classpath };
    let editor = &call.state.editor;
    let mut force = force.unwrap_or(false);
    let (exported, summary) = loop {
        match write(call, what.clone(), path.clone(), force).await? {
            Ok(written) => break written,
            Err(refusal) => ask_to_overwrite(call.state, refusal).await?,
        }
        force = true;
    };
    let shown = path.strip_prefix(call.state.folder_for(None)).unwrap_or(&path).display();
    editor.tell(MessageType::INFO, &format!("Wrote {summary} to {shown}")).await;
    if let [first, others @ ..] = &exported.warnings[..] {
        exported.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" ({} more in the log)", others.len())
        };
        editor.tell(MessageType::WARNING, &format!("jglean: {first}{more}")).await;
    }
    Ok(json!(exported))
}

async fn ask_to_overwrite(state: &ServerState, refusal: WouldOverwrite) -> Result<()> {
    let question = format!("{}.", overwrite::reason(&refusal.0));
    let error = errors::failed(refusal.into());
    match state.editor.confirm(&question, "Overwrite").await {
        Some(true) => Ok(()),
        // Editors do not report a cancellation, and the user knows of this one.
        Some(false) => Err(Error { code: ErrorCode::RequestCancelled, ..error }),
        None => Err(error),
    }
}

/// Where an export about `file` goes.
pub fn output_path(state: &ServerState, file: Option<&Path>, asked: Option<PathBuf>) -> PathBuf {
    let chosen =
        asked.or(state.session.settings().output).filter(|path| !path.as_os_str().is_empty());
    state.folder_for(file).join(chosen.unwrap_or(ops::DEFAULT_OUTPUT.into()))
}

/// Gives what was written with its summary, or the refusal that the user may overrule.
async fn write(
    call: &CommandCall<'_>,
    what: List,
    path: PathBuf,
    force: bool,
) -> Result<std::result::Result<(Exported, String), WouldOverwrite>> {
    call.run("Exporting literals", move |state, progress| {
        let mut listing = listing(state, what, progress)?;
        if let Some(reason) = listing.left_out.first().filter(|_| listing.records.is_empty()) {
            bail!("there is nothing to export but {reason}");
        }
        if !force && path.exists() && has_unsaved_edits(&state.workspace, &path) {
            return Ok(Err(WouldOverwrite(path)));
        }
        match ops::export(&mut listing, ExportFormat::Randoop, &path, force) {
            Ok(exported) => Ok(Ok((exported, listing.summary()))),
            Err(error) => error.downcast().map(Err),
        }
    })
    .await
}

/// Scans first: that waits out a scan under way, and sees changes that no event told of.
fn listing(state: &ServerState, what: List, progress: &dyn Progress) -> anyhow::Result<Listing> {
    let globs = what.classes.iter().flatten().map(|pattern| ClassGlob::new(pattern));
    let folder = state.folder_for(what.uri.as_ref().map(|uri| &*uri.0));
    let classpath = classpath_from(&folder, what.classpath)?;
    let selection = Selection {
        path: what.uri.map(|uri| uri.0),
        classes: globs.collect::<anyhow::Result<_>>()?,
        policy: what.policy.or(state.session.settings().policy),
        traced: state.traces.received(),
        classpath: classpath.as_deref().map(ClassPath::open).transpose()?,
    };
    if let Some(path) = &selection.path {
        ensure!(
            path.exists() || state.open_paths.contains(path),
            "{} does not exist",
            path.display()
        );
    }
    let unreadable = state.workspace.scan(progress)?;
    let mut listing = ops::list(&state.workspace, &selection, progress)?;
    listing.warnings.extend(unreadable);
    Ok(listing)
}

pub async fn curate(
    call: &CommandCall<'_>,
    Curate { uri, class, literal }: Curate,
    is_dropped: bool,
) -> Result<Value> {
    let changed = call.run_quietly(move |state, _| {
        ops::set_dropped(&state.workspace, &uri.0, &class, &literal, is_dropped)
    });
    let path = changed.await?;
    call.state.stale.lenses.notify_one();
    call.state.editor.tell(MessageType::INFO, &format!("Changed {}", path.display())).await;
    Ok(json!({"path": path.to_string_lossy()}))
}
