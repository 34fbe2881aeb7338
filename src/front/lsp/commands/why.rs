//! `jglean.why`.

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, FileUri};
use crate::ops::explain::{NamedLine, Question, why};
use crate::ops::store::TraceId;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Why {
    id: TraceId,
    uri: FileUri,
    /// From 1, in the file as it was recorded.
    line: u32,
    name: String,
    visit: Option<usize>,
    /// Also send the answer as a message, for a client that ignores a command's result.
    #[serde(default)]
    show: bool,
}

pub async fn answer(
    call: &CommandCall<'_>,
    Why { id, uri, line, name, visit, show }: Why,
) -> Result<Value> {
    let answer = call.run("Following a value back", move |state, _| {
        let file = uri.0.to_str().context("the file's path is not Unicode")?.into();
        why(
            &state.traces.get(id)?.runs.buggy,
            &Question { at: NamedLine { file, line }, name, visit },
        )
    });
    let answer = answer.await?;
    if show {
        let text =
            anstream::adapter::strip_str(&crate::ops::report::answer_text(&answer)).to_string();
        call.state.editor.tell(MessageType::INFO, text.trim_end()).await;
    }
    Ok(json!(answer))
}
