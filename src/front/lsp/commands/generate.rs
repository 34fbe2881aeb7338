//! The command that writes tests.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, FileUri};
use crate::front::lsp::errors::failed;
use crate::ops::files::classpath_from;
use crate::ops::generate::{
    self as ops, Accident, ClassOutcome, GenerateRequest, Generated, SearchOptions,
};
use crate::ops::literals::ClassGlob;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    uri: Option<FileUri>,
    classes: Option<Vec<String>>,
    output: Option<PathBuf>,
    force: Option<bool>,
    all: Option<bool>,
    classpath: Option<String>,
    seed: Option<i64>,
}

pub async fn generate(call: &CommandCall<'_>, argument: Generate) -> Result<Value> {
    let editor = &call.state.editor;
    let mut generated = run(call, argument.clone()).await?;
    if let [class] = &generated.classes[..]
        && let ClassOutcome::Kept { path, changed } = &class.outcome
    {
        let question = format!("{}.{}", ops::why_kept(path, changed), ops::failures(path, changed));
        match editor.confirm(&question, "Overwrite").await {
            Some(true) => generated = run(call, Generate { force: Some(true), ..argument }).await?,
            Some(false) => return Ok(json!(generated)),
            None => {}
        }
    }
    let problems = generated.problems();
    for Accident { place, call, exception, .. } in
        generated.classes.iter().flat_map(|it| it.crashes())
    {
        let (class, line, call) = (&place.class, place.line, call.replace('\n', " "));
        let crash = format!("jglean: {class} crashes at line {line} with {exception}: {call}");
        editor.tell(MessageType::WARNING, &crash).await;
    }
    if generated.written().next().is_none() {
        if !problems.is_empty() {
            return Err(failed(anyhow!(problems.join("\n"))));
        }
        let summary = format!("Nothing to add to the project's tests: {}.", generated.coverage());
        editor.tell(MessageType::INFO, &summary).await;
        return Ok(json!(generated));
    }
    for problem in problems.iter().chain(&generated.warnings) {
        editor.tell(MessageType::WARNING, &format!("jglean: {problem}")).await;
    }
    let obstacles = match &generated.classes[..] {
        [class] => class.obstacles().iter().map(|it| format!("; {it}")).collect(),
        _ => String::new(),
    };
    let summary = format!(
        "Wrote {}{obstacles}. They pin today's behaviour, right or wrong.",
        generated.summary()
    );
    editor.tell(MessageType::INFO, &summary).await;
    if let [(path, _)] = generated.written().collect::<Vec<_>>()[..] {
        editor.open(path);
    }
    Ok(json!(generated))
}

async fn run(call: &CommandCall<'_>, argument: Generate) -> Result<Generated> {
    let Generate { uri, classes, output, force, all, classpath, seed } = argument;
    call.run("Generating tests", move |state, progress| {
        let (settings, path) = (state.session.settings(), uri.map(|uri| uri.0));
        let classes = classes
            .iter()
            .flatten()
            .map(|it| ClassGlob::new(it))
            .collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(path.is_some() || !classes.is_empty(), "pass `uri` or `classes`");
        let root = state.folder_for(path.as_deref());
        let output = output.map(|it| root.join(it));
        let request = GenerateRequest {
            build: settings.build_options(),
            classpath: classpath_from(&root, classpath.or(settings.classpath))?,
            search: SearchOptions { seed: seed.unwrap_or(0), ..SearchOptions::default() },
            force: force.unwrap_or(false),
            all: all.unwrap_or(false),
            root,
            path,
            classes,
        };
        state.build(progress, || {
            ops::generate_tests(&state.workspace, &request, output.as_deref(), progress)
        })
    })
    .await
}
