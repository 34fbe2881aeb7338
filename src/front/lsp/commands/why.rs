//! `jglean.why`.

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::{CommandCall, FileUri};
use crate::front::lsp::drift::Drift;
use crate::ops::explain::{NamedLine, Question, why};
use crate::ops::store::TraceId;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Why {
    id: TraceId,
    uri: FileUri,
    /// From 1, in the file as it was recorded.
    line: u32,
    /// Set if the line counts in the file as it is now.
    #[serde(default)]
    current: bool,
    name: String,
    visit: Option<usize>,
    /// Also send the answer as a message, for a client that ignores a command's result.
    #[serde(default)]
    show: bool,
}

pub async fn answer(
    call: &CommandCall<'_>,
    Why { id, uri, mut line, current, name, visit, show }: Why,
) -> Result<Value> {
    let answer = call.run("Following a value back", move |state, _| {
        let (loaded, real) =
            (state.traces.get(id)?, dunce::canonicalize(&uri.0).unwrap_or(uri.0.clone()));
        let recorded = loaded.runs.buggy.sources.all().into_iter().find(|it| it.path() == real);
        if let Some(recorded) = recorded.filter(|_| current) {
            let drift = Drift::between(recorded.text(), &state.workspace.text_of(&uri.0)?);
            line = drift
                .before(line.saturating_sub(1))
                .context("this line has changed since the run")?
                + 1;
        }
        let file = uri.0.to_str().context("the file's path is not Unicode")?.into();
        why(&loaded.runs.buggy, &Question { at: NamedLine { file, line }, name, visit })
    });
    let answer = answer.await?;
    if show {
        let text =
            anstream::adapter::strip_str(&crate::ops::report::answer_text(&answer)).to_string();
        call.state.editor.tell(MessageType::INFO, text.trim_end()).await;
    }
    Ok(json!(answer))
}
