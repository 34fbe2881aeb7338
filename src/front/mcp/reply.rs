//! The answer to a call: the same facts as text and as JSON, and what to ask next.

use std::fmt::Write;
use std::path::Path;

use anstream::adapter::strip_str;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

use super::pages::{ListRest, Pages};
use crate::base::display::shorten;

const MAX_TEXT_CHARS: usize = 4000;

pub struct ToolReply {
    /// It may have colours. If it is empty, the JSON stands in for it.
    text: String,
    json: Value,
    next: Vec<NextCall>,
}

#[derive(Serialize)]
struct NextCall {
    tool: &'static str,
    arguments: Value,
    purpose: &'static str,
}

impl ToolReply {
    /// Paths in `json` are made to start at `root`.
    pub fn new(text: String, mut json: Value, root: &Path) -> Self {
        shorten_paths(&mut json, root);
        Self { text, json, next: Vec::new() }
    }

    pub fn of_json(json: Value) -> Self {
        Self { text: String::new(), json, next: Vec::new() }
    }

    pub fn suggest(&mut self, tool: &'static str, arguments: Value, purpose: &'static str) {
        self.next.push(NextCall { tool, arguments, purpose });
    }

    pub fn note(&mut self, note: String) {
        let _ = writeln!(self.text, "note: {note}");
        match &mut self.json["notes"] {
            Value::Array(notes) => notes.insert(0, note.into()),
            absent => *absent = json!([note]),
        }
    }

    pub fn into_result(self, pages: &Pages) -> CallToolResult {
        let (mut json, omitted) = pages.fit(self.json);
        let mut text = cut_text(strip_str(&self.text).to_string().trim());
        if text.is_empty() {
            text = json.to_string();
        }
        for ListRest { list, count, cursor } in &omitted {
            let call = json!({"cursor": cursor});
            let _ = write!(text, "\nomitted: {count} of `{list}`; call more {call}");
        }
        for NextCall { tool, arguments, purpose } in &self.next {
            let _ = write!(text, "\nnext: {tool} {arguments} {purpose}");
        }
        if !omitted.is_empty() {
            json["omitted"] = json!(omitted);
        }
        json["next"] = json!(self.next);
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = Some(json);
        result
    }
}

/// Keeps both ends of a long text, as notes and totals stand last.
pub fn cut_text(text: &str) -> String {
    const END_CHARS: usize = MAX_TEXT_CHARS / 4;
    if text.chars().count() <= MAX_TEXT_CHARS {
        return text.into();
    }
    let end = &text[text.char_indices().nth_back(END_CHARS).map_or(0, |it| it.0)..];
    let end = end.split_once('\n').map_or(end, |it| it.1);
    format!("{}\n[the text is cut here]\n{end}", shorten(text, MAX_TEXT_CHARS - END_CHARS))
}

fn shorten_paths(value: &mut Value, root: &Path) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| shorten_paths(it, root)),
        Value::Object(keys) => {
            if let Some(Value::String(path)) = keys.get_mut("path") {
                *path = from_root(path.as_ref(), root);
            }
            keys.values_mut().for_each(|it| shorten_paths(it, root));
        }
        _ => {}
    }
}

pub fn from_root(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into()
}
