//! The steps of a trace, and the pairs of two, as text and as JSON. Both are written as a stream.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::base::display::{abbreviate, printable};
use crate::diagnose::explain::NamedLine;
use crate::traces::trace::{Access, Location, SiteId, StepId, Thread, Trace, Verdict, key_of};

/// Deeper calls are not indented further.
const MAX_INDENT: usize = 30;

/// Which steps to list. They keep their numbers.
#[derive(Default)]
pub struct StepFilter {
    /// A class, a `CLASS#METHOD` or a method, each by its simple or its qualified name.
    pub within: Option<String>,
    pub at: Option<NamedLine>,
    /// A variable that the step reads or writes.
    pub variable: Option<String>,
    pub from: Option<usize>,
    pub to: Option<usize>,
    /// How many of each thread's last steps are kept, of those that the others let through.
    pub last: Option<usize>,
}

impl StepFilter {
    fn select(&self, trace: &Trace, thread: &Thread) -> Vec<StepId> {
        let sites: Vec<bool> =
            trace.sites.indices().map(|site| self.has_site(trace, site)).collect();
        let has_variable = |step, name: &str| {
            let mut accesses = trace.reads(step).chain(trace.writes(step));
            accesses.any(|it| {
                trace.symbols[it.name]
                    .strip_prefix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
            })
        };
        let range = thread.steps.iter().copied().take(self.to.unwrap_or(usize::MAX));
        let mut steps: Vec<StepId> = range
            .skip(self.from.unwrap_or(1).saturating_sub(1))
            .filter(|&step| sites[trace.step(step).site.index()])
            .filter(|&step| self.variable.as_deref().is_none_or(|name| has_variable(step, name)))
            .collect();
        steps.split_off(steps.len().saturating_sub(self.last.unwrap_or(usize::MAX)))
    }

    fn has_site(&self, trace: &Trace, id: SiteId) -> bool {
        let site = &trace.sites[id];
        let (class, method) = (&trace.symbols[site.class], &trace.symbols[site.method]);
        let is_named = |class: &str, name: &str| {
            format!(".{}.", class.replace('$', "."))
                .contains(&format!(".{}.", name.replace('$', ".")))
        };
        let is_within = |name: &str| match name.split_once('#') {
            Some((owner, name)) => is_named(class, owner) && method == name,
            None => is_named(&format!("{class}.{method}"), name),
        };
        let is_at = |NamedLine { file, line }: &NamedLine| {
            let (key, given) = (
                format!(".{}", key_of(trace, id)),
                format!(".{}", file.trim_end_matches(".java").replace(['/', '\\'], ".")),
            );
            *line == site.line && (key.ends_with(&given) || given.ends_with(&key))
        };
        self.within.as_deref().is_none_or(is_within) && self.at.as_ref().is_none_or(is_at)
    }
}

#[derive(Serialize)]
struct TraceJson<T> {
    passed: Option<bool>,
    message: Option<String>,
    threads: T,
}

#[derive(Serialize)]
struct ThreadJson<'t, S> {
    name: &'t str,
    main: bool,
    steps: S,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StepJson<'t> {
    order: usize,
    class: &'t str,
    method: String,
    line: u32,
    invocation_parent: Option<usize>,
    reads: Vec<AccessJson<'t>>,
    writes: Vec<AccessJson<'t>>,
}

#[derive(Serialize)]
struct AccessJson<'t> {
    name: &'t str,
    r#type: &'t str,
    value: Option<Cow<'t, str>>,
}

/// Serialises an iterator without collecting it.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn steps_json(trace: &Trace, filter: &StepFilter, out: &mut impl Write) -> io::Result<()> {
    let threads = trace.threads.iter().map(|thread| {
        let steps =
            filter.select(trace, thread).into_iter().map(move |step| step_json(trace, step));
        ThreadJson { name: &thread.name, main: thread.is_main, steps: Streamed(steps) }
    });
    let json = TraceJson {
        passed: trace.verdict.passed(),
        message: trace.verdict.message(),
        threads: Streamed(threads),
    };
    serde_json::to_writer(&mut *out, &json)?;
    writeln!(out)
}

fn step_json<'t>(trace: &'t Trace, step: StepId) -> StepJson<'t> {
    let (site, symbols) = (trace.site_of(step), &trace.symbols);
    let json = |access: Access| AccessJson {
        name: &symbols[access.name],
        r#type: &symbols[access.type_name],
        value: access.value.show(symbols),
    };
    let order = |step: StepId| trace.position_in_thread(step) + 1;
    StepJson {
        order: order(step),
        class: &symbols[site.class],
        method: format!(
            "{}#{}{}",
            &symbols[site.class], &symbols[site.method], &symbols[site.descriptor]
        ),
        line: site.line,
        invocation_parent: trace.caller_of(step).map(order),
        reads: trace.reads(step).map(json).collect(),
        writes: trace.writes(step).map(json).collect(),
    }
}

pub fn steps_text(trace: &Trace, filter: &StepFilter, out: &mut impl Write) -> io::Result<()> {
    let threads = trace.threads.iter().map(|thread| (thread, filter.select(trace, thread)));
    for (thread, steps) in threads.filter(|(_, steps)| !steps.is_empty()) {
        writeln!(out, "thread {}", abbreviate(&thread.name))?;
        for step in steps {
            let order = trace.position_in_thread(step) + 1;
            let callers =
                std::iter::successors(trace.caller_of(step), |&step| trace.caller_of(step));
            let indent = "  ".repeat(callers.take(MAX_INDENT).count());
            let (reads, writes) = (
                listed(trace, "reads", trace.reads(step)),
                listed(trace, "writes", trace.writes(step)),
            );
            writeln!(out, "{order:>7}  {indent}{}{reads}{writes}", location(trace, step))?;
        }
    }
    let verdict = match trace.verdict {
        Verdict::Passed => "passed",
        Verdict::Failed(_) => "failed: ",
        Verdict::Skipped(_) => "skipped: ",
        Verdict::CutShort(_) => "cut short: ",
    };
    writeln!(out, "{verdict}{}", printable(&trace.verdict.message().unwrap_or_default()))
}

/// Both main threads side by side. A step that only one run took has a line to itself.
pub fn pairs_text(traces: [&Trace; 2], pairs: &[[u32; 2]], out: &mut impl Write) -> io::Result<()> {
    let mains = traces.map(Trace::main_steps);
    let cell = |side: usize, order: u32| {
        format!("{order:>7}  {}", location(traces[side], mains[side][order as usize - 1]))
    };
    let mut is_paired = vec![false; mains[1].len() + 1];
    pairs.iter().for_each(|&[_, fixed]| is_paired[fixed as usize] = true);
    let ends = [mains[0].len() as u32 + 1, mains[1].len() as u32 + 1];
    let mut next = [1, 1];
    for &[buggy, fixed] in pairs.iter().chain([&ends]) {
        for order in next[0]..buggy {
            writeln!(out, "{:<50} <", cell(0, order))?;
        }
        for order in (next[1]..fixed).filter(|&order| !is_paired[order as usize]) {
            writeln!(out, "{:<50} > {}", "", cell(1, order))?;
        }
        if buggy < ends[0] {
            writeln!(out, "{:<50} = {}", cell(0, buggy), cell(1, fixed))?;
        }
        next = [buggy + 1, next[1].max(fixed + 1)];
    }
    writeln!(
        out,
        "{} pairs, of {} steps now and {} in the good run",
        pairs.len(),
        mains[0].len(),
        mains[1].len()
    )
}

pub(super) fn location(trace: &Trace, step: StepId) -> String {
    let site = trace.site_of(step);
    printable(&format!(
        "{}.{}:{}",
        &trace.symbols[site.class], &trace.symbols[site.method], site.line
    ))
    .into_owned()
}

fn listed(trace: &Trace, verb: &str, accesses: impl Iterator<Item = Access>) -> String {
    let shown = accesses.map(|access| {
        let name = match (access.location, &trace.symbols[access.name]) {
            (Location::Returned, method) if verb == "reads" && access.node.is_some() => {
                &format!("{method}()")
            }
            (Location::Returned, _) => "return",
            (_, name) => name,
        };
        let value = access
            .typed_value(&trace.symbols)
            .show(&trace.symbols)
            .map_or("?".into(), |value| abbreviate(&value));
        format!("{}={value}", abbreviate(name))
    });
    let shown: Vec<_> = shown.collect();
    if shown.is_empty() { String::new() } else { format!("  {verb} {}", shown.join(", ")) }
}
