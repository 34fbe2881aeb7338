//! `jglean explain`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::adapter::strip_str;

use super::console::{self, Bar};
use super::record::{Interruptible, RunArgs};
use crate::base::text;
use crate::ops::explain::{ExplainRequest, explain};
use crate::project::TestName;
use crate::report;

/// Explain a test: its output, the inputs that reach it, and where it parts from a fixed run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean explain --test demo.FenceTest#measuresPerimeter
  jglean explain --test demo.FenceTest#measuresPerimeter --against HEAD~1
  jglean explain buggy.exec --root buggy --fixed fixed.exec --fixed-root fixed
  jglean explain run.jgt --format html -o report.html")]
pub struct ExplainArgs {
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
    format: ReportFormat,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Recording")]
    run: RunArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Html,
}

pub fn run(args: ExplainArgs) -> anyhow::Result<ExitCode> {
    let request = ExplainRequest {
        root: args.root,
        trace: args.trace,
        test: args.test,
        fixed_trace: args.fixed,
        fixed_root: args.fixed_root,
        against: args.against,
        options: args.run.options(),
    };
    let explanation = explain(&request, &Interruptible::new(Bar::new()))?;
    let report = match args.format {
        ReportFormat::Text => report::terminal(&explanation),
        ReportFormat::Json => serde_json::to_string_pretty(&explanation)? + "\n",
        ReportFormat::Html => report::html(&explanation),
    };
    if args.format != ReportFormat::Text || args.output.is_some() {
        explanation.notes.iter().for_each(|note| console::warning(note));
    }
    match (&args.output, args.format) {
        (Some(path), ReportFormat::Text) => {
            text::save(path, strip_str(&report).to_string().as_bytes())?
        }
        (Some(path), _) => text::save(path, report.as_bytes())?,
        (None, ReportFormat::Text) => anstream::stdout().write_all(report.as_bytes())?,
        (None, _) => std::io::stdout().write_all(report.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
