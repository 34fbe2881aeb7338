//! What a condition came to as it is written, which the jumps of its bytecode do not say.

use tree_sitter::Node;

use crate::lang::java::syntax::{children, path_to};
use crate::traces::trace::{Role, Run, StepId, Value};

pub struct Evaluation {
    /// Such as `is true` or `ends the loop`.
    pub words: String,
    /// Set for an `if`, whose words are just this value.
    pub truth: Option<bool>,
}

/// `None` if the visit is to no condition, or if the trace leaves its outcome open.
pub fn outcome(run: &Run, visit: &[StepId]) -> Option<Evaluation> {
    let (&last, file) = (visit.last()?, run.file_of(visit[0])?);
    let head = file.layout.statement_at(run.trace.site_of(last).line)?;
    let path = path_to(file.document.root(), head.code.start);
    let statement = *path
        .iter()
        .rfind(|node| node.kind().ends_with("_statement") || node.kind() == "switch_expression")?;
    let nodes = visit.iter().flat_map(|&step| run.nodes_of(step)).map(|&it| run.flow().node(it));
    let branches: Vec<Value> =
        nodes.filter(|it| it.role == Role::Branch).map(|it| it.value).collect();
    let next = run.around(last).1.first().map(|&next| run.trace.site_of(next).line);
    if branches.is_empty()
        || (statement.start_byte() != head.code.start && statement.kind() != "do_statement")
    {
        return None;
    }
    let (body, words) = match statement.kind() {
        "if_statement" => ("consequence", ["is false", "is true"]),
        "while_statement" | "for_statement" | "do_statement" => {
            ("body", ["ends the loop", "goes on"])
        }
        "enhanced_for_statement" => ("body", ["has no more elements", "goes on"]),
        "switch_expression" => {
            return Some(Evaluation { words: format!("goes to line {}", next?), truth: None });
        }
        _ => return None,
    };
    let body = statement.child_by_field_name(body)?;
    let first =
        if body.kind() == "block" { children(body).find(|it| !it.is_extra()) } else { Some(body) };
    let is_apart = first.is_some_and(|first| !head.lines.contains(file.document.line_of(first)));
    let holds = if is_apart {
        let next = file.layout.statement_at(next?);
        next.is_some_and(|next| body.byte_range().contains(&next.code.start))
    } else {
        by_jumps(statement, &file.document, &branches)?
    };
    let truth = (statement.kind() == "if_statement").then_some(holds);
    Some(Evaluation { words: words[usize::from(holds)].into(), truth })
}

/// Of comparisons that only `&&` joins, each falls through if it holds.
fn by_jumps(
    statement: Node,
    document: &crate::lang::java::Document,
    branches: &[Value],
) -> Option<bool> {
    let text = document.text_of(statement.child_by_field_name("condition")?);
    let is_plain = !["||", "!(", "?"].iter().any(|it| text.contains(it));
    let own = &branches[..branches.len().min(text.matches("&&").count() + 1)];
    (is_plain && statement.kind() != "do_statement")
        .then(|| own.iter().all(|it| *it == Value::Bool(true)))
}
