//! The tools that read a recording: `why` and `steps`.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Desk;
use crate::base::display::first_few;
use crate::base::progress::Progress;
use crate::front::mcp::arguments::parse;
use crate::front::mcp::pages::MAX_BYTES;
use crate::front::mcp::reply::ToolReply;
use crate::ops::assistant::changed_since;
use crate::ops::explain::{self, NamedLine, Question};
use crate::ops::report::{self, StepFilter};
use crate::ops::store::Loaded;

const MAX_STEPS: usize = 20;
/// So many lines are tried, and so many variables of each, for one that `why` can answer about.
pub const MAX_TRIED: usize = 4;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhyCall {
    /// A test that you have explained.
    test: String,
    /// FILE:LINE, such as Cart.java:31. The variable is taken as it stood after that line.
    at: String,
    /// A local, a field, `this`, a path such as cart.owner.name, or an element such as prices[2].
    name: String,
    /// Which visit to the line, from 1. By default the last.
    visit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepsCall {
    /// A test that you have explained.
    test: String,
    /// Only steps in this class or method, such as Cart, demo.Cart#total or total.
    #[serde(rename = "in")]
    within: Option<String>,
    /// Only steps on this FILE:LINE.
    at: Option<String>,
    /// Only steps that read or write a variable of this name.
    variable: Option<String>,
    /// Start at the step of this number.
    from: Option<usize>,
    /// End with the step of this number.
    to: Option<usize>,
    /// Only the last so many that pass the other filters. Pages then go backwards.
    last: Option<NonZeroUsize>,
}

pub fn why(desk: &Desk, WhyCall { test, at, name, visit }: WhyCall) -> Result<ToolReply> {
    let question = Question { at: parse("at", &at)?, name, visit };
    let recording = recording_of(desk, &test)?;
    let answer = explain::why(&recording.runs.buggy, &question)?;
    let notes = String::from_iter(answer.notes.iter().map(|it| format!("note: {it}\n")));
    let text = report::answer_text(&answer) + &notes;
    let mut reply = ToolReply::new(text, json!(answer), &desk.assistant.root()?);
    let origin = answer.story.last().map_or(at, |it| line_name(&it.place.class, it.place.line));
    let arguments = json!({"test": test, "at": origin, "last": 5});
    reply.suggest("steps", arguments, "to see the last visits to that line");
    warn_if_old(&mut reply, &recording, &test);
    Ok(reply)
}

pub fn steps(desk: &Desk, call: StepsCall, progress: &dyn Progress) -> Result<ToolReply> {
    let StepsCall { test, within, at, variable, from, to, last } = call;
    let mut again =
        json!({"test": test, "in": within, "at": at, "variable": variable, "from": from, "to": to});
    again.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, it| !it.is_null()));
    let at = at.map(|it| parse("at", &it)).transpose()?;
    let recording = recording_of(desk, &test)?;
    let mut filter = StepFilter { within, at, variable, from, to, last: None };
    let page = match last {
        Some(last) => last_page(&recording, &mut filter, last.get(), &mut again)?,
        None => first_page(&recording, &mut filter, &mut again, progress)?,
    };
    let mut text = Vec::new();
    report::steps_text(&recording.runs.buggy.trace, &filter, &mut text)?;
    let (text, root) = (String::from_utf8(text)?, desk.assistant.root()?);
    let mut reply = ToolReply::new(text, page.json.clone(), &root);
    if page.has_more {
        reply.suggest("steps", again, "for the next page");
    }
    let lines = page.steps().filter_map(|step| {
        Some((step["class"].as_str()?, u32::try_from(step["line"].as_u64()?).ok()?))
    });
    let last_lines = Vec::from_iter(Vec::from_iter(lines).into_iter().rev().take(MAX_TRIED));
    if last_lines.is_empty() {
        reply.note("no step passes these filters".into());
    }
    suggest_why(&mut reply, &recording, &test, &last_lines);
    warn_if_old(&mut reply, &recording, &test);
    Ok(reply)
}

/// Suggests a question that is known to have an answer, about the first of some lines that has one.
/// Each is a class and a line.
pub fn suggest_why(reply: &mut ToolReply, recording: &Loaded, test: &str, lines: &[(&str, u32)]) {
    for &(class, line) in lines {
        let at = line_name(class, line);
        if let Some(name) = askable_variable(recording, &at) {
            let arguments = json!({"test": test, "at": at, "name": name});
            return reply.suggest(
                "why",
                arguments,
                "or another variable, to learn where its value came from",
            );
        }
    }
    reply.suggest("steps", json!({"test": test, "last": 10}), "to see the last lines that ran");
}

fn askable_variable(recording: &Loaded, at: &str) -> Option<String> {
    let at: NamedLine = at.parse().ok()?;
    // A line that makes calls has a step before and after each.
    let filter =
        StepFilter { at: Some(at.clone()), last: Some(MAX_TRIED), ..StepFilter::default() };
    let page = StepPage::of(recording, &filter).ok()?;
    let accesses = page.steps().flat_map(|step| [&step["reads"], &step["writes"]]);
    let names = accesses.filter_map(Value::as_array).flatten().filter_map(|it| it["name"].as_str());
    let has_story = |name: &&str| {
        let question = Question { at: at.clone(), name: name.to_string(), visit: None };
        explain::why(&recording.runs.buggy, &question).is_ok_and(|it| !it.story.is_empty())
    };
    names.take(MAX_TRIED).find(has_story).map(String::from)
}

struct StepPage {
    /// As `jglean steps` gives it, but only with the threads that have steps.
    json: Value,
    has_more: bool,
}

impl StepPage {
    fn of(recording: &Loaded, filter: &StepFilter) -> Result<Self> {
        let mut bytes = Vec::new();
        report::steps_json(&recording.runs.buggy.trace, filter, &mut bytes)?;
        let mut json: Value = serde_json::from_slice(&bytes)?;
        if let Some(threads) = json["threads"].as_array_mut() {
            threads.retain(|it| it["steps"].get(0).is_some());
        }
        Ok(Self { json, has_more: false })
    }

    fn threads(&self) -> impl Iterator<Item = &Vec<Value>> {
        self.json["threads"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it["steps"].as_array())
    }

    fn steps(&self) -> impl Iterator<Item = &Value> {
        self.threads().flatten()
    }

    fn fits(&self) -> bool {
        self.steps().count() <= MAX_STEPS && self.json.to_string().len() <= MAX_BYTES
    }
}

/// Lowers the filter's `to` until its steps fit on a page. `again` becomes the call for the next page.
fn first_page(
    recording: &Loaded,
    filter: &mut StepFilter,
    again: &mut Value,
    progress: &dyn Progress,
) -> Result<StepPage> {
    // One step more than fits is enough to tell that a page is too long.
    filter.last = Some(MAX_STEPS + 1);
    let whole = StepPage::of(recording, filter)?;
    if whole.fits() {
        return Ok(whole);
    }
    let end = whole.steps().map(order_of).max().unwrap_or_default();
    // The least `to` that gives too much. The page ends before it, unless it would then be empty.
    let (mut low, mut high) = (0, end);
    while low < high {
        progress.proceed()?;
        let middle = low.midpoint(high);
        filter.to = Some(middle);
        if StepPage::of(recording, filter)?.fits() { low = middle + 1 } else { high = middle }
    }
    filter.to = Some(high.saturating_sub(1));
    if StepPage::of(recording, filter)?.steps().next().is_none() {
        filter.to = Some(high);
    }
    let next = filter.to.unwrap_or(end) + 1;
    again["from"] = next.into();
    Ok(StepPage { has_more: next <= end, ..StepPage::of(recording, filter)? })
}

/// Sets the filter's `last` to as many of the `wanted` steps as fit on a page.
fn last_page(
    recording: &Loaded,
    filter: &mut StepFilter,
    wanted: usize,
    again: &mut Value,
) -> Result<StepPage> {
    let mut count = wanted.min(MAX_STEPS) + 1;
    let page = loop {
        count -= 1;
        filter.last = Some(count);
        let page = StepPage::of(recording, filter)?;
        if page.fits() || count == 1 {
            break page;
        }
    };
    let full = page.threads().filter(|steps| steps.len() == count);
    let first = full.map(|steps| order_of(&steps[0])).max().unwrap_or_default();
    (again["to"], again["last"]) = (first.saturating_sub(1).into(), (wanted - count).into());
    Ok(StepPage { has_more: count < wanted && first > 1, ..page })
}

fn order_of(step: &Value) -> usize {
    step["order"].as_u64().unwrap_or_default() as usize
}

fn recording_of(desk: &Desk, test: &str) -> Result<Arc<Loaded>> {
    let found = desk.assistant.recording(&parse("test", test)?)?;
    found.with_context(|| {
        format!("there is no recording of {test}; first call explain {}", json!({"test": test}))
    })
}

fn warn_if_old(reply: &mut ToolReply, recording: &Loaded, test: &str) {
    if let Some(files) = first_few(&changed_since(recording), 3) {
        reply.note(format!(
            "the recording is older than your edits of {files}, so these are the lines and values from before"
        ));
        reply.suggest("explain", json!({"test": test}), "to record it again");
    }
}

/// As `at` takes it.
fn line_name(class: &str, line: u32) -> String {
    format!("{}:{line}", class.split('$').next().unwrap_or(class))
}
