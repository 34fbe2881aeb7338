//! Writes out the clues against every line, for `tests/bench/fit_suspects.py`.

use serde_json::{Map, Value, json};

use super::evidence::{Findings, Line};
use super::reasons::reason;
use super::weights::WEIGHTS;

const VARIABLE: &str = "JGLEAN_CLUES";

/// Does nothing unless the variable names a file.
pub fn dump(evidence: &Findings, has_experiments: bool) {
    let Some(path) = std::env::var_os(VARIABLE) else { return };
    let row = |line: &Line| {
        let clues = WEIGHTS.iter().map(|it| (format!("{:?}", it.0), line.clues.get(it.0)));
        let clues: Map<_, _> =
            clues.filter(|it| it.1 != 0.).map(|it| (it.0, it.1.into())).collect();
        json!({
            "path": line.file.path().to_string_lossy(),
            "line": line.number,
            "statement": line.file.layout.statement_at(line.number).map(|it| it.lines.first),
            "method": line.method,
            "hasReason": reason(line, None).is_some(),
            "clues": clues,
        })
    };
    let lines = Value::from_iter(evidence.lines.iter().map(row));
    let all = json!({"hasExperiments": has_experiments, "lines": lines});
    if let Err(error) = std::fs::write(&path, all.to_string()) {
        tracing::warn!("cannot write {}: {error}", path.display());
    }
}
