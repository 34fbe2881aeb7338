//! The values that each variable took on each line, for editors to show.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::run::Run;
use super::source::SourceFile;
use crate::trace::{Access, Text, Value, Variable};

/// How many of a variable's first values are kept, besides its last.
const KEPT: usize = 20;

pub struct LineValues {
    pub file: Arc<SourceFile>,
    /// From 1.
    pub line: u32,
    /// A variable's name, or `return` for what the line returned.
    pub name: String,
    /// Whether the line assigned these values rather than read them.
    pub is_written: bool,
    /// The first values, in order.
    pub first: Vec<String>,
    pub last: String,
    pub count: usize,
}

#[derive(Default)]
struct Seen {
    first: Vec<Access>,
    last: Option<Access>,
    count: usize,
}

/// Sorted by file, line and name.
pub fn by_line(run: &Run) -> Vec<LineValues> {
    let trace = &run.trace;
    let mut seen: FxHashMap<(u32, Option<Text>, bool), Seen> = FxHashMap::default();
    for (id, step) in (0..).zip(&trace.steps) {
        // A step that resumes a line after a call repeats what the line had read.
        let resumes =
            id > 0 && trace.step(id - 1).call != step.call && !run.around(id).0.is_empty();
        let reads = trace.reads(id).iter().filter(|_| !resumes).map(|read| (read, false));
        for (access, is_written) in reads.chain(trace.writes(id).iter().map(|write| (write, true)))
        {
            let name = match (access.variable, is_written) {
                (Variable::Returned, true) => None,
                (Variable::Returned | Variable::Element, _) | (Variable::Parameter(_), true) => {
                    continue;
                }
                _ => Some(access.name),
            };
            if access.value != Value::Unknown {
                let seen = seen.entry((step.site, name, is_written)).or_default();
                seen.first.extend((seen.count < KEPT).then_some(*access));
                (seen.last, seen.count) = (Some(*access), seen.count + 1);
            }
        }
    }
    let show = |access: Access| {
        access.typed_value(&trace.texts).show(&trace.texts).unwrap_or_default().into_owned()
    };
    let lines = seen.into_iter().filter_map(|((site, name, is_written), seen)| {
        let file = run.sources.of_site(site)?.clone();
        let name = name.map_or("return", |name| &trace.texts[name]);
        let is_invented = name == "this" || name.contains('$') || name.starts_with("CR_");
        (!is_invented).then_some(LineValues {
            file,
            line: trace.sites[site as usize].line,
            name: name.into(),
            is_written,
            first: seen.first.into_iter().map(show).collect(),
            last: show(seen.last?),
            count: seen.count,
        })
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by_cached_key(|line| {
        (line.file.key.clone(), line.line, line.name.clone(), line.is_written)
    });
    lines
}
