//! Finds in the source a constant that was recorded from bytecode, with only its line and value.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::ValueSite;
use super::constants::{ConstantFolder, Folded};
use crate::lang::java::layout::Lines;
use crate::lang::java::syntax::walk;
use crate::sources::project::SourceFile;
use crate::traces::trace::known::Known;
use crate::traces::trace::{NodeId, Role, Run, Symbols, Value};

/// How many steps of one statement are searched for its earlier constants.
const MAX_STEPS: usize = 200;

pub struct Locator<'r> {
    run: &'r Run,
    test_files: Vec<Arc<SourceFile>>,
    symbols: Symbols,
    /// By file, first line of the statement, and whether the code is a lambda's.
    statements: FxHashMap<(String, u32, bool), Candidates>,
}

/// What a statement makes the compiler emit, in order.
#[derive(Default)]
struct Candidates {
    constants: Vec<(String, Folded)>,
    /// The offset of each array initialiser; `None` for an array that is made by its length.
    arrays: Vec<Option<usize>>,
}

impl<'r> Locator<'r> {
    pub fn new(run: &'r Run) -> Self {
        let test_files = run.sources.all().into_iter().filter(|file| file.is_test).collect();
        Self { run, test_files, symbols: Symbols::default(), statements: FxHashMap::default() }
    }

    pub fn sites(&mut self, id: NodeId, file: &Arc<SourceFile>) -> Vec<ValueSite> {
        let node = self.run.flow().node(id);
        let line = self.run.trace.site_of(node.step).line;
        let lines =
            file.layout.statement_at(line).map_or(Lines::single(line), |statement| statement.lines);
        let in_lambda = self.run.method_of(node.step).starts_with("lambda$");
        let rank = self.rank(id, lines);
        let mut folder =
            ConstantFolder { files: &self.test_files, symbols: &mut self.symbols, parts_seen: 0 };
        let key = (file.key.clone(), lines.first, in_lambda);
        let found = self
            .statements
            .entry(key)
            .or_insert_with(|| candidates(&mut folder, file, lines, in_lambda));
        if matches!(node.role, Role::NewArray { .. }) {
            let offset = found.arrays.get(rank).copied().flatten();
            return Vec::from_iter(offset.map(|offset| ValueSite {
                file: file.clone(),
                offset,
                value: None,
            }));
        }
        let shown = node.value.show(&self.run.trace.symbols).unwrap_or_default();
        let chosen = choose(&found.constants, node.value, &shown, rank, &self.symbols);
        let is_whole = |folded: &Folded| {
            folded.parts.len() == 1 && !matches!(node.value, Value::Unknown | Value::Object(..))
        };
        let sites = chosen.into_iter().flat_map(|folded| {
            let value = folded
                .value
                .show(&self.symbols)
                .or(Some(shown.to_string()))
                .filter(|_| is_whole(folded));
            folded.parts.iter().map(move |part| ValueSite {
                file: part.file.clone(),
                offset: part.offset,
                value: value.clone(),
            })
        });
        sites.collect()
    }

    /// How many equal constants come before this one in its statement. The replay numbers them
    /// within a line, so those of the statement's other lines are added.
    fn rank(&self, id: NodeId, lines: Lines) -> usize {
        let (run, node) = (self.run, self.run.flow().node(id));
        let position = |other: NodeId| {
            let other = run.flow().node(other);
            let line = run.trace.site_of(other.step).line;
            match (node.role, other.role) {
                (Role::Constant { .. }, Role::Constant { nth }) if other.value == node.value => {
                    Some((line, nth))
                }
                (Role::NewArray { .. }, Role::NewArray { nth }) => Some((line, nth)),
                _ => None,
            }
        };
        let Some((own_line, nth)) = position(id) else { return 0 };
        let earlier = run.around(node.step).0.iter().rev().take(MAX_STEPS);
        let earlier = earlier.take_while(|&&step| lines.contains(run.trace.site_of(step).line));
        let mut others: Vec<_> = earlier
            .flat_map(|&step| run.nodes_of(step))
            .filter_map(|&other| position(other))
            .collect();
        others.retain(|&(line, _)| line != own_line);
        others.sort_unstable();
        others.dedup();
        others.len() + usize::from(nth)
    }
}

/// The expression that gave a value: one that equals it, else pieces of it, else one whose value
/// the source does not show.
fn choose<'c>(
    constants: &'c [(String, Folded)],
    value: Value,
    shown: &str,
    rank: usize,
    symbols: &Symbols,
) -> Vec<&'c Folded> {
    let number = match value {
        Value::Bool(truth) => Some(u8::from(truth).into()),
        Value::Char(unit) => Some(unit.into()),
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number.into()),
        Value::Double(number) => Some(number),
        _ => None,
    };
    let is_equal = |(name, folded): &&(String, Folded)| match (folded.value, value) {
        (Known::Unknown, _) => name == shown,
        (Known::Bool(truth), _) => {
            number == Some(u8::from(truth).into()) || truth.to_string() == shown
        }
        (Known::Float(own), Value::Float(_)) | (Known::Float(own), Value::Double(_))
            if own.is_nan() =>
        {
            shown == "NaN"
        }
        (known, Value::Text(_) | Value::Null) => {
            known.show(symbols).is_some_and(|own| own == shown)
                && (known == Known::Null) == (value == Value::Null)
        }
        (known, Value::Float(own)) => known.as_decimal().is_some_and(|number| number as f32 == own),
        (known, _) => {
            known.as_decimal().is_some() && known.as_decimal() == number
                || known.show(symbols).is_some_and(|own| own == "NaN" && shown == own)
        }
    };
    let nth_of =
        |all: Vec<&'c (String, Folded)>, rank: usize| all.get(rank).map(|(_, folded)| vec![folded]);
    let equal: Vec<_> = constants.iter().filter(is_equal).collect();
    if !equal.is_empty() {
        // A rank past the last is a constant that the compiler added, such as a comparison's 0 or 1.
        return nth_of(equal, rank).unwrap_or_default();
    }
    let is_piece = |folded: &&Folded| {
        matches!(value, Value::Text(_))
            && folded
                .value
                .show(symbols)
                .is_some_and(|piece| !piece.is_empty() && shown.contains(&piece))
    };
    let pieces: Vec<_> = constants.iter().map(|(_, folded)| folded).filter(is_piece).collect();
    if pieces.len() > 1 {
        return pieces;
    }
    let foreign: Vec<_> =
        constants.iter().filter(|(_, folded)| folded.value == Known::Unknown).collect();
    // Take the last, since in an assertion the first is usually the expected value.
    let last = foreign.len().saturating_sub(1);
    nth_of(foreign, last).unwrap_or_default()
}

fn candidates(
    folder: &mut ConstantFolder,
    file: &Arc<SourceFile>,
    lines: Lines,
    in_lambda: bool,
) -> Candidates {
    let document = &file.document;
    let mut found = Candidates::default();
    walk(document.root(), |node, ancestors| {
        let is_compiled =
            !matches!(node.kind(), "modifiers" | "switch_label" | "import_declaration");
        let own = Lines::of(document, node.byte_range());
        if !is_compiled || !own.overlaps(lines) {
            return false;
        }
        let is_lambda = |outer: &&Node| outer.kind() == "lambda_expression";
        let owner = ancestors
            .iter()
            .rev()
            .take(500)
            .find(|outer| is_lambda(outer) || outer.kind() == "class_body");
        let Some(&parent) = ancestors.last().filter(|_| {
            lines.contains(own.first) && owner.is_some_and(|owner| is_lambda(&owner)) == in_lambda
        }) else {
            return true;
        };
        let is = |field| parent.child_by_field_name(field) == Some(node);
        if is("name")
            || is("field")
            || is("type")
            || is("left") && parent.kind() == "assignment_expression" && node.kind() == "identifier"
        {
            return false;
        }
        match node.kind() {
            "array_initializer" => found.arrays.push(Some(node.start_byte())),
            "array_creation_expression" if node.child_by_field_name("value").is_none() => {
                found.arrays.push(None)
            }
            _ => {}
        }
        let Some(folded) = folder.fold(file, node, 0) else { return true };
        let name = document.text_of(node).rsplit('.').next().unwrap_or_default();
        found.constants.push((name.into(), folded));
        false
    });
    found
}
