//! `jglean explain`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anyhow::Context;

use super::console::{self, Bar};
use super::record::{Interruptible, RunArgs};
use crate::analysis::Explanation;
use crate::ops::record;
use crate::ops::traces::{self, LoadedTrace};
use crate::progress::Progress;
use crate::trace::TestName;
use crate::{report, text};

const NO_NAME: &str = "the trace does not show which test to record; name it with --test";

/// Explain a test: its output, the inputs that reach it, and where it parts from a fixed run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean explain --test demo.FenceTest#measuresPerimeter
  jglean explain --test demo.FenceTest#measuresPerimeter --against HEAD~1
  jglean explain buggy.exec --root buggy --fixed fixed.exec --fixed-root fixed
  jglean explain run.jgt --format html -o report.html")]
pub struct Args {
    /// A trace from `jglean record` or from Microbat; without one, the test is recorded now
    #[arg(required_unless_present = "test")]
    trace: Option<PathBuf>,
    /// The test to record, or its name in the trace
    #[arg(long, value_name = "CLASS#METHOD")]
    test: Option<TestName>,
    /// The project
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// A trace of the same test on the fixed program
    #[arg(long, value_name = "TRACE")]
    fixed: Option<PathBuf>,
    /// The project of the fixed program; without --fixed, the test is recorded there
    #[arg(long, value_name = "DIR")]
    fixed_root: Option<PathBuf>,
    /// Take the fixed program from this git revision, and run today's test on it
    #[arg(long, value_name = "REV", conflicts_with_all = ["fixed", "fixed_root"])]
    against: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Recording")]
    run: RunArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let explanation = explain(&args, &Interruptible::new(Bar::new()))?;
    let report = match args.format {
        Format::Text => report::terminal(&explanation),
        Format::Json => serde_json::to_string_pretty(&explanation)? + "\n",
        Format::Html => report::html(&explanation),
    };
    if args.format != Format::Text || args.output.is_some() {
        explanation.notes.iter().for_each(|note| console::warning(note));
    }
    match (&args.output, args.format) {
        (Some(path), Format::Text) => text::save(path, strip_str(&report).to_string().as_bytes())?,
        (Some(path), _) => text::save(path, report.as_bytes())?,
        (None, Format::Text) => anstream::stdout().write_all(report.as_bytes())?,
        (None, _) => std::io::stdout().write_all(report.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn explain(args: &Args, progress: &dyn Progress) -> anyhow::Result<Explanation> {
    let fixed_root = args.fixed_root.as_ref().unwrap_or(&args.root);
    let options = args.run.options();
    let (buggy, fixed) = match (&args.trace, &args.fixed, &args.test) {
        (Some(trace), Some(fixed), _) => {
            let [buggy, fixed] =
                LoadedTrace::load_both([(trace, &args.root), (fixed, fixed_root)], progress)?;
            (buggy, Some(fixed))
        }
        (Some(trace), None, _) => (LoadedTrace::load(trace, Some(&args.root), progress)?, None),
        (None, _, test) => {
            let trace =
                record::trace(&args.root, test.as_ref().context(NO_NAME)?, &options, progress)?;
            let fixed = args
                .fixed
                .as_ref()
                .map(|fixed| LoadedTrace::load(fixed, Some(fixed_root), progress));
            (LoadedTrace::new(trace, &args.root, progress)?, fixed.transpose()?)
        }
    };
    let test = || args.test.clone().or_else(|| buggy.test()).context(NO_NAME);
    let fixed = match (fixed, &args.against, &args.fixed_root) {
        (None, Some(revision), _) => {
            let (trace, checkout) =
                record::against(&args.root, revision, &test()?, &options, progress)?;
            Some(LoadedTrace::new(trace, checkout.root(), progress)?)
        }
        (None, _, Some(root)) => {
            let trace = record::fixed_trace(root, &test()?, &options, progress)
                .context("cannot record the fixed program")?;
            Some(LoadedTrace::new(trace, root, progress)?)
        }
        (fixed, ..) => fixed,
    };
    traces::explain(&buggy, fixed.as_ref(), args.test.as_ref(), progress)
}
