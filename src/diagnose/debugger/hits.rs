//! Which visits of a line a breakpoint counts: by their number, and by the lambda that they are in.

use std::ops::Range;
use std::str::FromStr;

use anyhow::{Context, Result};

use super::Debugger;
use crate::base::text::{Columns, Position};
use crate::lang::java::syntax::walk;
use crate::sources::project::SourceFile;
use crate::traces::trace::SiteId;

/// Such as `>= 2` or `% 3`. A number alone means just that visit.
#[derive(Clone, Copy)]
pub struct HitCount(fn(usize, usize) -> bool, usize);

impl HitCount {
    /// Visits count from 1.
    pub fn holds(self, visit: usize) -> bool {
        self.0(visit, self.1)
    }
}

impl FromStr for HitCount {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "a hit count is a number from 1, perhaps after ==, >, >=, <, <= or %";
        let (operator, number) =
            text.split_at(text.find(|it: char| it.is_ascii_digit()).context(FORM)?);
        let number = number.trim().parse().ok().filter(|&it| it > 0).context(FORM)?;
        let test: fn(usize, usize) -> bool = match operator.trim() {
            "" | "=" | "==" => |visit, it| visit == it,
            ">" => |visit, it| visit > it,
            ">=" => |visit, it| visit >= it,
            "<" => |visit, it| visit < it,
            "<=" => |visit, it| visit <= it,
            "%" => |visit, it| visit % it == 0,
            _ => anyhow::bail!(FORM),
        };
        Ok(Self(test, number))
    }
}

/// The code of the lambdas that have a part on a line, outer ones first.
fn lambdas_on(file: &SourceFile, line: u32) -> Vec<Range<usize>> {
    let (source, mut found) = (file.document.source(), Vec::new());
    walk(file.document.root(), |node, _| {
        let lines = source.line_of_code(node.start_byte())..=source.line_of_code(node.end_byte());
        if node.kind() == "lambda_expression" && *lines.start() == line {
            found.push(source.written_range(node.byte_range()));
        }
        lines.contains(&line)
    });
    found
}

impl Debugger {
    /// Whether a breakpoint at a column, counted from 0, is about a site of its line. A line is
    /// recorded as a whole, so only its lambdas can be told from the rest and from each other.
    pub(super) fn is_at_column(&self, site: SiteId, column: u32) -> bool {
        let (trace, Some(file)) = (&self.run.trace, self.run.sources.of_site(site)) else {
            return true;
        };
        let own = &trace.sites[site];
        let lambdas = lambdas_on(file, own.line);
        let offset = file
            .text()
            .offset(Position { line: own.line.saturating_sub(1), column }, Columns::Utf16);
        let number_of = |site: SiteId| {
            let rest = trace.symbols[trace.sites[site].method].strip_prefix("lambda$")?;
            rest.rsplit('$').next()?.parse::<usize>().ok()
        };
        let is_beside =
            |&it: &SiteId| (trace.sites[it].class, trace.sites[it].line) == (own.class, own.line);
        let mut numbers: Vec<_> =
            trace.sites.indices().filter(is_beside).filter_map(number_of).collect();
        numbers.sort_unstable();
        numbers.dedup();
        // javac numbers the lambdas of one line from left to right, unless one holds another.
        let are_told_apart =
            numbers.len() == lambdas.len() && lambdas.windows(2).all(|it| it[0].end <= it[1].start);
        match lambdas.iter().position(|it| it.contains(&offset)) {
            Some(index) if are_told_apart => number_of(site) == Some(numbers[index]),
            Some(_) => number_of(site).is_some(),
            None => !are_told_apart || number_of(site).is_none(),
        }
    }
}
