//! The tools that run tests: `run_tests` and `explain`.

use std::num::NonZeroUsize;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Desk;
use super::recordings::{MAX_TRIED, suggest_why};
use crate::base::display::{printable, shorten};
use crate::base::progress::Progress;
use crate::front::mcp::arguments::{parse, strings};
use crate::front::mcp::reply::ToolReply;
use crate::ops::assistant::WarmTests;
use crate::ops::report::{self, VerdictLog};

const MAX_MESSAGE_CHARS: usize = 200;
const MAX_CODE_CHARS: usize = 400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunTestsCall {
    /// Each is CLASS#METHOD, CLASS or FILE:LINE. By default those that the edits affect.
    #[serde(default, deserialize_with = "strings")]
    tests: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainCall {
    /// CLASS#METHOD or FILE:LINE. A CLASS stands for the first of its tests that fails.
    test: String,
    /// A Git revision on which the test passes. By default the files on which run_tests last saw it pass, else HEAD, else the base of the branch.
    against: Option<String>,
    /// For a flaky test: run it up to so many times, until it has both passed and failed.
    repeat: Option<NonZeroUsize>,
}

pub fn run_tests(
    desk: &Desk,
    warm: &mut WarmTests,
    call: RunTestsCall,
    progress: &dyn Progress,
) -> Result<ToolReply> {
    let tests = call.tests.iter().map(|it| parse("tests", it)).collect::<Result<_>>()?;
    let (mut board, notes) = desk.assistant.run_tests(warm, tests, progress)?;
    if !board.errors.is_empty() && !board.tests.iter().any(|it| it.has_run) {
        // These verdicts are of the last files that compiled, and would pass for today's.
        board.tests.iter_mut().for_each(|it| it.is_out_of_date = true);
    }
    let failing = Vec::from_iter(board.tests.iter().filter(|it| it.fails()));
    let mut json = report::verdicts_json(&board);
    json["tally"] = json!(board.tally());
    json["failures"] = Value::from_iter(failing.iter().map(|it| {
        json!({
            "test": it.name,
            "path": it.file.to_string_lossy(),
            "line": it.failed_at.unwrap_or(it.line),
            "message": it.message.as_deref().map(|it| shorten(it, MAX_MESSAGE_CHARS)),
        })
    }));
    let mut reply = ToolReply::new(VerdictLog::default().next(&board), json, &board.root);
    notes.into_iter().for_each(|note| reply.note(note));
    let again = if call.tests.is_empty() { json!({}) } else { json!({"tests": call.tests}) };
    if let Some(first) = failing.first() {
        reply.suggest("explain", json!({"test": first.name}), "to learn why it fails");
    } else if board.errors.is_empty() {
        reply.suggest("run_tests", again, "after your next edit");
    } else {
        reply.suggest("run_tests", again, "once the errors are mended");
    }
    Ok(reply)
}

pub fn explain(
    desk: &Desk,
    warm: &mut WarmTests,
    call: ExplainCall,
    progress: &dyn Progress,
) -> Result<ToolReply> {
    let (test, repeat) = (parse("test", &call.test)?, call.repeat.map(NonZeroUsize::get));
    let (recording, explanation) =
        desk.assistant.explain(warm, test, call.against, repeat, progress)?;
    let root = desk.assistant.root()?;
    let mut text = report::terminal_entry(&[], &explanation);
    let mut json = report::brief(&explanation, &root);
    // Some clients show only the JSON, so it needs the values too.
    json["story"] = Value::from_iter(explanation.story.iter().map(|it| {
        json!({"class": it.place.class, "line": it.place.line, "visit": it.visit, "message": it.message})
    }));
    // The old file lies outside the project, where an agent may not be allowed to read.
    if let Some(old) = explanation.cause.as_ref().and_then(|it| it.fixed.as_ref()?.span.as_ref()) {
        let code = shorten(old.text(), MAX_CODE_CHARS);
        text += &format!("in the good version: {}\n", printable(&code));
        json["cause"]["fixed"]["code"] = code.into();
    }
    let mut reply = ToolReply::new(text, json, &root);

    let test = explanation.test.as_ref().unwrap_or(&call.test);
    if explanation.cause.as_ref().is_some_and(|it| it.confirmed) {
        reply.suggest("run_tests", json!({"tests": [test]}), "once you have mended the cause");
    }
    let cause = explanation.cause.iter().map(|it| &it.place);
    let suspects = explanation.suspects.iter().map(|it| &it.place);
    let output = explanation.output.iter().map(|it| &it.place);
    let places = cause.chain(suspects).chain(output).filter(|it| !it.class.is_empty());
    let lines = Vec::from_iter(places.take(MAX_TRIED).map(|it| (it.class.as_str(), it.line)));
    suggest_why(&mut reply, &recording, test, &lines);
    Ok(reply)
}
