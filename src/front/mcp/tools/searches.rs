//! The tools that call the project's classes: `diff` and `generate`.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Desk;
use crate::base::progress::{Cancelled, Progress};
use crate::front::listing;
use crate::front::mcp::arguments::strings;
use crate::front::mcp::reply::{ToolReply, from_root};
use crate::ops::diff::{self, DiffRequest};
use crate::ops::explain::GoodChoice;
use crate::ops::files::Workspace;
use crate::ops::generate::{GenerateRequest, generate_tests};
use crate::ops::literals::ClassGlob;
use crate::ops::report;

const MAX_EFFORT: u16 = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiffCall {
    /// The Git revision of the old version. By default HEAD if there are uncommitted changes, else the base of the branch.
    against: Option<String>,
    /// Only the top-level classes whose full name matches one of these globs. By default all that have changed.
    #[serde(default, alias = "classes", deserialize_with = "strings")]
    class: Vec<String>,
    /// A folder in the project, for a test of each difference. Each passes on the old version.
    output: Option<PathBuf>,
    /// The same seed gives the same result.
    seed: Option<i64>,
    /// Search this many times as long.
    #[schemars(range(max = MAX_EFFORT))]
    effort: Option<NonZeroU16>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateCall {
    /// The top-level classes whose full name matches one of these globs, such as demo.Cart or demo.*.
    #[serde(alias = "classes", deserialize_with = "strings")]
    class: Vec<String>,
    /// A folder in the project. By default its test sources.
    output: Option<PathBuf>,
    /// Write also what the project's own tests already cover.
    all: Option<bool>,
    /// Overwrite a generated file that someone has edited, or whose tests fail now. Ask the user first.
    force: Option<bool>,
    /// The same seed gives the same result.
    seed: Option<i64>,
    /// Search this many times as long.
    #[schemars(range(max = MAX_EFFORT))]
    effort: Option<NonZeroU16>,
}

pub fn diff(desk: &Desk, call: DiffCall, progress: &dyn Progress) -> Result<ToolReply> {
    let (workspace, search) = search(desk, &call.class, call.seed, call.effort)?;
    let request = DiffRequest {
        search,
        old: GoodChoice::named(call.against, None),
        confirmation: desk.assistant.confirmation,
        output: output_folder(desk, call.output.as_deref())?,
        keep: None,
    };
    let mut answer = diff::diff(&workspace, &request, progress)?;
    ensure!(!answer.is_cancelled, Cancelled);
    answer.written = answer.written.iter().map(|it| from_root(it.as_ref(), &answer.root)).collect();
    let mut reply = ToolReply::new(report::differences_text(&answer), json!(answer), &answer.root);
    let purpose = match answer.differences.is_empty() {
        true => "to hear what the project's own tests say",
        false => "once you have mended each difference that you did not intend",
    };
    reply.suggest("run_tests", json!({}), purpose);
    Ok(reply)
}

pub fn generate(desk: &Desk, call: GenerateCall, progress: &dyn Progress) -> Result<ToolReply> {
    ensure!(!call.class.is_empty(), "`class`: name at least one class");
    let (workspace, mut request) = search(desk, &call.class, call.seed, call.effort)?;
    (request.all, request.force) = (call.all == Some(true), call.force == Some(true));
    let output = output_folder(desk, call.output.as_deref())?;
    let generated = generate_tests(&workspace, &request, output.as_deref(), progress)?;

    let root = desk.assistant.root()?;
    let mut text = listing::of_tests(&generated, &|path| from_root(path, &root));
    text.extend(generated.warnings.iter().map(|it| format!("warning: {it}\n")));
    text.extend(generated.problems().iter().map(|it| format!("error: {it}\n")));
    let mut reply = ToolReply::new(text, json!(generated), &root);
    if generated.written().next().is_some() {
        reply.note("these tests pin today's behaviour, right or wrong; read them".into());
    }
    reply.suggest("run_tests", json!({}), "after your next edit");
    Ok(reply)
}

fn search(
    desk: &Desk,
    classes: &[String],
    seed: Option<i64>,
    effort: Option<NonZeroU16>,
) -> Result<(Workspace, GenerateRequest)> {
    let classes = classes.iter().map(|it| ClassGlob::new(it)).collect::<Result<_>>();
    let (workspace, mut request) = desk.assistant.search(classes.context("`class`")?);
    request.search.seed = seed.unwrap_or(request.search.seed);
    request.search.effort = effort.map_or(request.search.effort, NonZeroU16::get);
    ensure!(request.search.effort <= MAX_EFFORT, "`effort`: it is at most {MAX_EFFORT}");
    Ok((workspace, request))
}

fn output_folder(desk: &Desk, given: Option<&Path>) -> Result<Option<PathBuf>> {
    given.map(|it| desk.assistant.output_folder(it).context("`output`")).transpose()
}
