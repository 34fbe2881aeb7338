//! Loading traces, pairing them and explaining them.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::analysis::{self, Alignment, BUGGY, Explanation, Run};
use crate::progress::{Progress, Unwatched};
use crate::trace::{TestName, Trace, Value, Variable};
use crate::{microbat, recorder};

/// Reads a trace of either recorder. An error names the file.
pub fn read(path: &Path, progress: &dyn Progress) -> Result<Trace> {
    let context = || format!("cannot read the trace {}", path.display());
    let (file, first_bytes) = open(path).with_context(context)?;
    if recorder::is_recording(&first_bytes) {
        return recorder::read(path, progress);
    }
    if !microbat::is_microbat(&first_bytes) {
        let cause = if first_bytes.is_empty() {
            "it is empty"
        } else {
            "it is neither a jglean nor a Microbat trace"
        };
        return Err(anyhow::anyhow!("at byte 0: {cause}")).with_context(context);
    }
    let size = file.metadata().with_context(context)?.len();
    microbat::read(file, size, progress).with_context(context)
}

fn open(path: &Path) -> Result<(File, Vec<u8>)> {
    // Opening a pipe would wait for its writer.
    if !path.metadata()?.is_file() {
        bail!("it is not a regular file");
    }
    let (mut file, mut first_bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(32).read_to_end(&mut first_bytes)?;
    file.rewind()?;
    Ok((file, first_bytes))
}

/// A trace with the sources that it was recorded from.
pub struct LoadedTrace(Run);

#[derive(Clone, Serialize)]
pub struct Summary {
    pub steps: usize,
    pub test: Option<String>,
    pub passed: Option<bool>,
}

/// A value that a method was called with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Received {
    /// The binary name of the method's class.
    pub class: String,
    /// A line of that class where the method ran.
    pub line: u32,
    /// A primitive's keyword, or `String`.
    pub type_name: String,
    /// As `String.valueOf` prints it.
    pub value: String,
}

impl LoadedTrace {
    /// Looks for sources under `root`, by default the current folder.
    pub fn load(path: &Path, root: Option<&Path>, progress: &dyn Progress) -> Result<Self> {
        progress.stage(&format!("Reading {}", path.display()), None);
        Self::new(read(path, progress)?, root.unwrap_or(Path::new(".")), progress)
    }

    /// Loads two traces at once, each with its root.
    pub fn load_both(traces: [(&Path, &Path); 2], progress: &dyn Progress) -> Result<[Self; 2]> {
        let load = |(path, root)| Self::load(path, Some(root), progress);
        let (first, second) = rayon::join(|| load(traces[0]), || load(traces[1]));
        Ok([first?, second?])
    }

    pub fn new(trace: Trace, root: &Path, progress: &dyn Progress) -> Result<Self> {
        let root = dunce::canonicalize(root)
            .with_context(|| format!("cannot open the root {}", root.display()))?;
        anyhow::ensure!(root.is_dir(), "the root {} is not a folder", root.display());
        Run::new(trace, &root, progress).map(Self)
    }

    pub fn summary(&self) -> Summary {
        let trace = &self.0.trace;
        let test = self.test().map(|test| test.to_string());
        Summary { steps: trace.steps.len(), test, passed: trace.verdict.passed() }
    }

    pub fn received_values(&self) -> Vec<Received> {
        received_in(&self.0.trace)
    }

    pub fn test(&self) -> Option<TestName> {
        self.0.test()
    }

    pub fn trace(&self) -> &Trace {
        &self.0.trace
    }

    /// What is missing from the sources.
    pub fn notes(&self) -> &[String] {
        &self.0.sources.notes
    }
}

pub fn explain(
    buggy: &LoadedTrace,
    fixed: Option<&LoadedTrace>,
    test: Option<&TestName>,
    progress: &dyn Progress,
) -> Result<Explanation> {
    analysis::explain(&buggy.0, fixed.map(|fixed| &fixed.0), test, progress)
}

/// The paired steps of the main threads, by their order from 1.
pub fn align(
    buggy: &LoadedTrace,
    fixed: &LoadedTrace,
    progress: &dyn Progress,
) -> Result<Vec<[u32; 2]>> {
    let alignment = Alignment::new([&buggy.0, &fixed.0], progress)?;
    let [own, other] = [buggy, fixed]
        .map(|loaded| loaded.trace().main_thread().map_or(0..0, |main| main.steps.clone()));
    let pairs = own.clone().filter_map(|step| {
        let partner = alignment.partner(BUGGY, step).filter(|partner| other.contains(partner))?;
        Some([step - own.start + 1, partner - other.start + 1])
    });
    Ok(pairs.collect())
}

/// The distinct numbers, chars and strings that traced methods were called with, in order.
pub fn received_values(path: &Path) -> Result<Vec<Received>> {
    Ok(received_in(&read(path, &Unwatched)?))
}

fn received_in(trace: &Trace) -> Vec<Received> {
    let mut seen = FxHashSet::default();
    let mut received = Vec::new();
    let mut assigned = FxHashSet::default();
    for step in 0..trace.steps.len() as u32 {
        // Arguments are writes of the step before the callee's, but Microbat shows a string only
        // where the callee reads it.
        let call = trace.step(step).call;
        let locals = trace.writes(step).iter().filter(|write| write.variable == Variable::Local);
        assigned.extend(locals.map(|write| (call, write.name)));
        let callee = (step as usize + 1 < trace.steps.len()).then_some(step + 1);
        let passed = trace.writes(step).iter().filter_map(|write| Some((write, callee?)));
        for (access, at) in passed.chain(trace.reads(step).iter().map(|read| (read, step))) {
            let (site, type_name) = (trace.site_of(at), &trace.texts[access.type_name]);
            let is_scalar =
                type_name == "String" || type_name.bytes().all(|byte| byte.is_ascii_lowercase());
            let is_argument = match access.variable {
                Variable::Parameter(_) => at != step && trace.caller_of(at) == Some(step),
                Variable::Local => at == step && !assigned.contains(&(call, access.name)),
                _ => false,
            };
            let value = access.typed_value(&trace.texts);
            if !is_argument || !is_scalar || matches!(value, Value::Null | Value::Bool(_)) {
                continue;
            }
            let Some(value) = value.show(&trace.texts) else { continue };
            if seen.insert((site.class, access.type_name, value.clone())) {
                let (class, type_name) = (trace.texts[site.class].into(), type_name.into());
                received.push(Received { class, line: site.line, type_name, value: value.into() });
            }
        }
    }
    received
}
