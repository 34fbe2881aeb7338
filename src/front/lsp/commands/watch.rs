//! The commands of live tests.

use anyhow::{Context, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::record::queries;
use super::{CommandCall, FileUri, NoKeys};
use crate::base::text::Text;
use crate::front::lsp::drift::Drift;
use crate::front::lsp::errors::failed;
use crate::front::lsp::live;
use crate::ops::select::TestRequest;

const OFF: &str = "live tests are off, or have not compiled the project yet";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartWatching {
    uri: Option<FileUri>,
    #[serde(default)]
    tests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunAgain {
    tests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LineInFile {
    uri: FileUri,
    line: u32,
}

pub fn start(call: &CommandCall<'_>, StartWatching { uri, tests }: StartWatching) -> Result<Value> {
    call.state.session.ensure_trusted().map_err(failed)?;
    let file = uri.map(|it| it.0);
    let root = call.state.folder_for(file.as_deref());
    let near = TestRequest { root, near: file, tests: queries(&tests)?, ..TestRequest::default() };
    // The file only says which project is meant. All of that is watched.
    let root = near.project().map_err(failed)?.0;
    let near = TestRequest { root, near: near.near.filter(|_| !tests.is_empty()), ..near };
    live::start(call.state, near).map(|()| Value::Null).map_err(failed)
}

pub fn stop(call: &CommandCall<'_>, _: NoKeys) -> Result<Value> {
    live::stop(call.state);
    Ok(Value::Null)
}

pub fn run_again(call: &CommandCall<'_>, RunAgain { tests }: RunAgain) -> Result<Value> {
    call.state.live.saves().ok_or_else(|| failed(anyhow!(OFF)))?.ask_for(tests);
    Ok(Value::Null)
}

pub async fn tests_at(
    call: &CommandCall<'_>,
    LineInFile { uri, line }: LineInFile,
) -> Result<Value> {
    call.run_quietly(move |state, _| {
        let (board, file) = (state.live.board().context(OFF)?, dunce::canonicalize(&uri.0)?);
        let drift = Drift::between(&Text::new(state.workspace.encodings().read(&file)?.text), &state.workspace.text_of(&uri.0)?);
        let saved = drift.before(line.saturating_sub(1)).context("this line has not been saved")? + 1;
        let coverage = board.coverage(&file);
        let (line, tests) = coverage.iter().find(|it| it.0 == saved).context("this line has no code of its own")?;
        let mut tests = tests.clone();
        tests.sort_by_key(|it| !it.fails());
        Ok(json!({"line": line, "tests": Vec::from_iter(tests.iter().map(|it| live::describe(state, it)))}))
    })
    .await
}

pub async fn coverage(call: &CommandCall<'_>, _: NoKeys) -> Result<Value> {
    call.run_quietly(move |state, _| {
        let board = state.live.board().context(OFF)?;
        let files = board.sources().filter(|file| !board.tests.iter().any(|it| it.file == *file));
        let files = files.filter_map(|file| {
            let lines = Vec::from_iter(
                board.coverage(&file).iter().map(|(line, tests)| (*line, tests.len())),
            );
            (!lines.is_empty()).then(|| json!({"uri": live::uri_of(state, &file), "lines": lines}))
        });
        Ok(files.collect())
    })
    .await
}
