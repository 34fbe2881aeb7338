//! `workspace/executeCommand`. A test holds `docs/protocol.md` to these names and arguments.

mod diff;
mod generate;
mod literals;
mod record;
mod traces;
mod watch;
mod why;

use std::path::PathBuf;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, ProgressToken, Url};

use super::convert;
use super::jobs::Audience;
use super::state::ServerState;
use crate::base::progress::Progress;

pub use literals::output_path;
pub use record::keep_recorded;
pub use traces::redraw;

const LIST_CLASSES: &str = "jglean.listClasses";
const LIST_LITERALS: &str = "jglean.listLiterals";
pub const EXPORT: &str = "jglean.exportLiterals";
pub const DROP: &str = "jglean.dropLiteral";
pub const RESTORE: &str = "jglean.restoreLiteral";
const LOAD: &str = "jglean.loadTrace";
const LIST_TRACES: &str = "jglean.listTraces";
const UNLOAD: &str = "jglean.unloadTrace";
const ANALYZE: &str = "jglean.analyzeTrace";
const REPORT: &str = "jglean.renderReport";
const LOCATE: &str = "jglean.locate";
pub const RECORD: &str = "jglean.recordTest";
const EXPLAIN_FAILURES: &str = "jglean.explainFailures";
pub const WHY: &str = "jglean.why";
pub const GENERATE: &str = "jglean.generateTests";
const DIFF: &str = "jglean.diff";
const START_WATCHING: &str = "jglean.startWatching";
const STOP_WATCHING: &str = "jglean.stopWatching";
const RUN_TESTS: &str = "jglean.runTests";
const TESTS_AT: &str = "jglean.testsAt";
const COVERAGE: &str = "jglean.coverage";

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    LIST_CLASSES, LIST_LITERALS, EXPORT, DROP, RESTORE, GENERATE, DIFF,
    LOAD, LIST_TRACES, UNLOAD, ANALYZE, REPORT, LOCATE, RECORD, EXPLAIN_FAILURES, WHY,
    START_WATCHING, STOP_WATCHING, RUN_TESTS, TESTS_AT, COVERAGE,
];

pub async fn execute(state: &Arc<ServerState>, params: ExecuteCommandParams) -> Result<Value> {
    let call =
        &CommandCall { state, token: params.work_done_progress_params.work_done_token.clone() };
    match params.command.as_str() {
        LIST_CLASSES => literals::list_classes(call, argument(&params)?).await,
        LIST_LITERALS => literals::list(call, argument(&params)?).await,
        EXPORT => literals::export(call, argument(&params)?).await,
        DROP => literals::curate(call, argument(&params)?, true).await,
        RESTORE => literals::curate(call, argument(&params)?, false).await,
        GENERATE => generate::generate(call, argument(&params)?).await,
        DIFF => diff::diff(call, argument(&params)?).await,
        LOAD => traces::load(call, argument(&params)?).await,
        LIST_TRACES => traces::list(call, argument(&params)?).await,
        UNLOAD => traces::unload(call, argument(&params)?),
        ANALYZE => traces::analyze(call, argument(&params)?).await,
        REPORT => traces::report(call, argument(&params)?).await,
        LOCATE => traces::locate(call, argument(&params)?).await,
        RECORD => record::record(call, argument(&params)?).await,
        EXPLAIN_FAILURES => record::explain_failures(call, argument(&params)?).await,
        WHY => why::answer(call, argument(&params)?).await,
        START_WATCHING => watch::start(call, argument(&params)?),
        STOP_WATCHING => watch::stop(call, argument(&params)?),
        RUN_TESTS => watch::run_again(call, argument(&params)?),
        TESTS_AT => watch::tests_at(call, argument(&params)?).await,
        COVERAGE => watch::coverage(call, argument(&params)?).await,
        unknown => Err(Error::invalid_params(format!("there is no command {unknown}"))),
    }
}

fn argument<T: DeserializeOwned>(params: &ExecuteCommandParams) -> Result<T> {
    let parsed = match &params.arguments[..] {
        [object @ Value::Object(..)] => T::deserialize(object),
        [] | [Value::Null] => T::deserialize(json!({})),
        // Lua sends an empty table as an array.
        [Value::Array(items)] if items.is_empty() => T::deserialize(json!({})),
        _ => Err(serde_json::Error::custom("expected one object")),
    };
    parsed.map_err(|cause| {
        Error::invalid_params(convert::plain(&format!(
            "wrong argument for {}: {cause}",
            params.command
        )))
    })
}

/// One command being carried out.
struct CommandCall<'a> {
    state: &'a Arc<ServerState>,
    token: Option<ProgressToken>,
}

impl CommandCall<'_> {
    /// Runs work in the background, with progress under this title.
    async fn run<T: Send + 'static>(
        &self,
        title: &str,
        work: impl FnOnce(&ServerState, &dyn Progress) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (state, audience) =
            (self.state.clone(), self.state.editor.audience(self.token.clone()));
        self.state.jobs.run(title, audience, move |progress| work(&state, progress)).await
    }

    /// For what a view asks at every pause in typing: progress only if the request wants it.
    async fn run_quietly<T: Send + 'static>(
        &self,
        work: impl FnOnce(&ServerState, &dyn Progress) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let audience = self.token.clone().map_or(Audience::Nobody, Audience::Requester);
        let state = self.state.clone();
        self.state.jobs.run("jglean", audience, move |progress| work(&state, progress)).await
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoKeys {}

/// A path that is given as a URI.
#[derive(Clone)]
struct FileUri(PathBuf);

impl<'de> Deserialize<'de> for FileUri {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let uri = Url::deserialize(deserializer)?;
        convert::path(&uri)
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("{uri} is not a file: URI")))
    }
}
