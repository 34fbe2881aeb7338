//! The JSON schemas of the tools. Those of the answers name the keys that an agent needs, and allow others.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// Some clients refuse a list of types, or a format that they do not know. So each key has one plain type.
pub fn input<T: JsonSchema>() -> JsonObject {
    let schema = SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>();
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.retain(|key, _| key != "$schema" && key != "title");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in
        properties.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut)
    {
        property.remove("format");
        if let Some(plain) = property.get("type").and_then(|it| it.get(0)).cloned() {
            property.insert("type".into(), plain);
        }
    }
    schema
}

/// Adds the keys that every answer has.
pub fn output(mut keys: Value) -> JsonObject {
    let call = object(json!({"tool": text(), "arguments": {"type": "object"}, "purpose": text()}));
    let rest = object(json!({"list": text(), "count": number(), "cursor": text()}));
    keys["next"] = about(list(call), "What to ask next");
    keys["omitted"] = about(list(rest), "The lists that were cut short. `more` has their rest");
    let mut schema = object(keys).as_object().cloned().unwrap_or_default();
    schema.insert("required".into(), json!(["next"]));
    schema
}

pub fn verdicts() -> Value {
    let path_line = |mut keys: Value| {
        (keys["path"], keys["line"]) = (or_null(text()), or_null(number()));
        object(keys)
    };
    let tally =
        json!({"passed": number(), "failed": number(), "skipped": number(), "outOfDate": number()});
    json!({
        "changed": about(texts(), "The files that were edited since the last such call"),
        "ran": about(texts(), "The tests that ran in this call"),
        "failing": about(texts(), "All that fail now, whether they ran or not"),
        "failures": list(path_line(json!({"test": text(), "message": or_null(text())}))),
        "outOfDate": about(texts(), "Tests with no verdict on today's files. Name one to run it"),
        "flaky": texts(),
        "errors": about(list(path_line(json!({"message": text()}))), "Why tests did not compile or run"),
        "tally": object(tally),
    })
}

pub fn explanation() -> Value {
    let values = json!({"value": or_null(text()), "expected": or_null(text())});
    json!({
        "test": or_null(text()),
        "verdict": {"enum": ["passed", "failed", "skipped", "unfinished"]},
        "output": about(or_null(place(values)), "The assertion or the crash"),
        "cause": cause(),
        "story": about(list(place(json!({"class": text()}))), "The lines that led to the output, with their values"),
        "good": about(or_null(text()), "The version that it was compared with"),
        "candidates": about(list(place(json!({}))), "With no confirmed cause, other edits"),
        "suspects": about(list(place(json!({"reason": text()}))), "With no confirmed cause, lines to look at"),
        "notes": texts(),
    })
}

pub fn why() -> Value {
    let visits = json!({"visit": number(), "visits": number()});
    json!({
        "value": about(or_null(text()), "Null if the recording does not show it"),
        "message": text(),
        "visit": number(),
        "visits": number(),
        "story": about(list(place(visits)), "The lines that made the value, in the order they ran"),
        "inputs": about(list(place(json!({"value": text()}))), "The values in test code that reach it"),
        "notes": texts(),
    })
}

pub fn steps() -> Value {
    let accesses = list(object(json!({"name": text(), "type": text(), "value": or_null(text())})));
    let step = object(json!({
        "order": about(number(), "Its number in its thread, for `from` and `to`"),
        "method": text(),
        "line": number(),
        "reads": accesses,
        "writes": accesses,
    }));
    json!({
        "passed": {"type": ["boolean", "null"]},
        "threads": list(object(json!({"name": text(), "steps": list(step)}))),
        "notes": texts(),
    })
}

pub fn differences() -> Value {
    let call = about(text(), "Java statements, and last the expression that differs");
    let difference =
        json!({"class": text(), "call": call, "before": text(), "after": text(), "cause": cause()});
    json!({
        "good": about(text(), "The old version"),
        "differences": list(object(difference)),
        "unreached": about(list(place(json!({}))), "The edits that no call ran"),
        "signatures": object(json!({"added": texts(), "removed": texts()})),
        "written": texts(),
        "notes": texts(),
    })
}

pub fn generated() -> Value {
    let class = object(json!({
        "class": text(),
        "status": {"enum": ["written", "empty", "kept", "failed"]},
        "path": text(),
        "reason": about(text(), "Why it failed"),
        "tests": number(),
        "branches": number(),
        "coveredBranches": number(),
        "findings": about(list(place(json!({"call": text(), "exception": text()}))), "Crashes on valid input"),
    }));
    json!({"classes": list(class), "warnings": texts(), "notes": texts()})
}

pub fn page() -> Value {
    json!({"items": list(json!({}))})
}

fn cause() -> Value {
    or_null(place(json!({
        "kind": {"enum": ["change", "order", "chance"]},
        "confirmed": about(json!({"type": "boolean"}), "Whether a run has proved it. If not, it is a guess"),
        "changes": about(list(json!({"type": "object"})), "The edits that had to be undone together"),
    })))
}

fn place(mut keys: Value) -> Value {
    (keys["path"], keys["line"], keys["message"]) = (text(), number(), text());
    object(keys)
}

fn object(keys: Value) -> Value {
    json!({"type": "object", "properties": keys})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn texts() -> Value {
    list(text())
}

fn number() -> Value {
    json!({"type": "integer"})
}

fn or_null(mut schema: Value) -> Value {
    schema["type"] = json!([schema["type"], "null"]);
    schema
}

fn about(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}
