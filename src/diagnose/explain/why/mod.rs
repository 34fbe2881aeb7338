//! The value of a variable after a visit to a line, with its story and its inputs.

mod moment;

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::explanation::{Input, OutputKind};
use super::inputs;
use super::story::{self, StoryLine};
use crate::base::place::Place;
use crate::sources::project::SourceFile;
use crate::traces::trace::{Run, Slice, Value};
use moment::Moment;

/// How many visits are searched, from the last, for one that has the variable.
const MAX_SEARCHED_VISITS: usize = 100;

/// A line of a file, which may be named by the end of its path, or by its class.
#[derive(Clone)]
pub struct NamedLine {
    pub file: String,
    pub line: u32,
}

pub struct Question {
    pub at: NamedLine,
    /// Such as `total`, `cart.owner.name` or `sizes[2]`.
    pub name: String,
    /// From 1. By default the last.
    pub visit: Option<usize>,
}

#[derive(Serialize)]
pub struct Answer {
    pub name: String,
    /// As `String.valueOf` or `Arrays.toString` prints it. `None` if the trace does not show it.
    pub value: Option<String>,
    /// One line for people, with the fields of an object.
    pub message: String,
    pub at: Place,
    pub visit: usize,
    pub visits: usize,
    pub story: Vec<StoryLine>,
    pub inputs: Vec<Input>,
    pub notes: Vec<String>,
}

impl FromStr for NamedLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        match parts {
            Some((file, line @ 1..)) if !file.is_empty() => Ok(Self { file: file.into(), line }),
            _ => Err("expected FILE:LINE, such as Cart.java:12".into()),
        }
    }
}

impl NamedLine {
    fn file_in(&self, run: &Run) -> Result<Arc<SourceFile>> {
        let (given, all) = (Path::new(&self.file), run.sources.all());
        let real = dunce::canonicalize(given).ok();
        let is_meant = |file: &&Arc<SourceFile>| {
            let is_class = file
                .key
                .strip_suffix(&self.file)
                .is_some_and(|it| it.is_empty() || it.ends_with('.'));
            is_class || file.path().ends_with(given) || real.as_deref() == Some(file.path())
        };
        match all.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            [] => bail!(
                "no code of {} ran in this trace{}",
                self.file,
                run.sources.notes.iter().map(|it| format!("; {it}")).collect::<String>()
            ),
            [one, other, ..] => bail!(
                "{} could be {} or {}; give more of its path",
                self.file,
                one.path().display(),
                other.path().display()
            ),
        }
    }
}

pub fn why(run: &Run, Question { at, name, visit }: &Question) -> Result<Answer> {
    let (file, line) = (at.file_in(run)?, at.line);
    let first_line = file.layout.statement_at(line).map_or(line, |it| it.lines.first);
    let starts = run.visits_to(&[(&file.key, first_line)]).remove(0);
    ensure!(
        !starts.is_empty(),
        "line {line} of {} did not run{}",
        at.file,
        nearest_line(run, &file, line)
    );
    let (first, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
    let moment_of = |index: usize| Moment::after(run, starts[index]);
    let index = match *visit {
        Some(visit) if (1..=starts.len()).contains(&visit) => visit - 1,
        Some(visit) => {
            bail!("there is no visit {visit}; the visits to that line are 1 to {}", starts.len())
        }
        // A lambda on the line has other variables, and a loop's head loses its own at the end.
        None => (0..starts.len())
            .rev()
            .take(MAX_SEARCHED_VISITS)
            .find(|&it| moment_of(it).variable(first).is_some())
            .unwrap_or(starts.len() - 1),
    };
    let moment = moment_of(index);
    let variable = moment.variable(first).with_context(|| {
        format!("there is no {first} at line {line} of {}{}", at.file, moment.names())
    })?;
    let found = moment.follow(variable, rest).with_context(|| format!("cannot follow {name}"))?;
    let (roots, message) = (moment.roots(found), format!("{name} = {}", moment.shown(found)));
    let slice = Slice::new(run.flow(), &roots);
    let origin = roots.iter().map(|&root| run.flow().node(root).step).max().unwrap_or(moment.last);
    let mut notes: Vec<String> =
        run.trace.notes.iter().chain(&run.sources.notes).cloned().collect();
    notes.extend(inputs::untraced(run, &slice));
    if found.value == Value::Unknown {
        notes.push(format!("the recording does not show what {name} holds there"));
    } else if roots.is_empty() {
        notes.push(format!("no recorded code assigned {name}"));
    }
    let test_call = run.test().and_then(|test| run.call_of(&test));
    Ok(Answer {
        name: name.clone(),
        value: moment.printed(found.value),
        message,
        at: run.place_of(moment.last),
        visit: index + 1,
        visits: starts.len(),
        story: if roots.is_empty() { Vec::new() } else { story::tell(run, &roots, (origin, None)) },
        inputs: inputs::find(run, None, &[slice], OutputKind::Assertion, test_call),
        notes,
    })
}

fn nearest_line(run: &Run, file: &SourceFile, line: u32) -> String {
    let in_file = run
        .trace
        .steps
        .iter()
        .filter(|step| run.sources.of_site(step.site).is_some_and(|it| it.key == file.key));
    let nearest =
        in_file.map(|step| run.trace.sites[step.site].line).min_by_key(|it| it.abs_diff(line));
    nearest.map(|line| format!("; the nearest that did is {line}")).unwrap_or_default()
}
