//! An explanation as short JSON, for scripts and agents that pay for each byte.

use std::path::Path;

use serde_json::{Value, json};

use super::Failures;
use crate::base::display::shorten;
use crate::diagnose::explain::Explanation;

const MAX_PLACES: usize = 3;
const MAX_CHARS: usize = 1000;

/// Paths start at `root`.
pub fn brief(test: &Explanation, root: &Path) -> Value {
    let mut brief = json!({
        "test": test.test,
        "verdict": test.verdict,
        "output": test.output,
        "cause": test.cause,
        "good": test.good,
        "notes": test.notes,
        "trace": test.trace,
    });
    if let Some(failure) = &test.build_failure {
        brief["buildFailure"] = json!(failure);
    }
    if !test.cause.as_ref().is_some_and(|it| it.confirmed) {
        brief["candidates"] = test.candidates.iter().take(MAX_PLACES).map(|it| json!(it)).collect();
        brief["suspects"] = test.suspects.iter().take(MAX_PLACES).map(|it| json!(it)).collect();
    }
    trim(&mut brief, root);
    brief
}

pub fn brief_list(all: &Failures, root: &Path) -> Value {
    json!({"tests": Vec::from_iter(all.tests.iter().map(|it| brief(it, root))), "notes": all.notes})
}

fn trim(value: &mut Value, root: &Path) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| trim(it, root)),
        Value::Object(keys) => {
            for (key, value) in keys {
                match (key.as_str(), value.as_str()) {
                    ("path" | "trace", Some(path)) => {
                        let path = Path::new(path);
                        *value = path.strip_prefix(root).unwrap_or(path).to_string_lossy().into();
                    }
                    (_, Some(text)) => *value = shorten(text, MAX_CHARS).into(),
                    (_, None) => trim(value, root),
                }
            }
        }
        _ => {}
    }
}
