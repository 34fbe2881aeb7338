//! `jglean diff`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::console::Bar;
use super::explain::TrialArgs;
use super::generate::ProjectArgs;
use crate::base::progress::Cancelled;
use crate::ops::diff::{DiffRequest, diff};
use crate::ops::explain::GoodChoice;
use crate::ops::literals::ClassGlob;
use crate::ops::report;

/// Find the calls that your change has altered, and the line that is to blame for each
///
/// It calls the changed classes of both versions with arbitrary arguments, under the guards of
/// `generate`. Finding no difference is no proof that there is none.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean diff                          your uncommitted changes, or else your branch
  jglean diff --against HEAD~1 --exit-code
  jglean diff --class 'demo.fares.*' -o diff-tests")]
pub struct DiffArgs {
    /// Take the old version from this Git revision [default: HEAD if there are uncommitted changes,
    /// else the merge base with the default branch]
    #[arg(long, value_name = "REV", conflicts_with = "fixed_root")]
    against: Option<String>,
    /// The project of the old version
    #[arg(long, value_name = "DIR")]
    fixed_root: Option<PathBuf>,
    /// Only the top-level classes whose full name matches [default: all that have changed]
    #[arg(long = "class", value_name = "GLOB", num_args = 1.., value_parser = ClassGlob::new)]
    classes: Vec<ClassGlob>,
    /// Exit with 1 if anything differs
    #[arg(long)]
    exit_code: bool,
    /// Write a test for each difference under this folder. It passes on the old version
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Keep a recording of each difference in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: DiffFormat,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    trials: TrialArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DiffFormat {
    Text,
    Json,
    Markdown,
}

pub fn run(args: DiffArgs) -> Result<ExitCode> {
    let (workspace, search) = args.project.open(args.classes)?;
    let old = GoodChoice::named(args.against, args.fixed_root);
    let confirmation = args.trials.apply();
    let request = DiffRequest { search, old, confirmation, output: args.output, keep: args.keep };
    let answer = diff(&workspace, &request, &Bar::logging())?;
    let report = match args.format {
        DiffFormat::Text => report::differences_text(&answer),
        DiffFormat::Json => serde_json::to_string_pretty(&answer)? + "\n",
        DiffFormat::Markdown => report::differences_markdown(&answer),
    };
    anstream::stdout().write_all(report.as_bytes())?;
    ensure!(!answer.is_cancelled, Cancelled);
    let fails = args.exit_code && !answer.differences.is_empty();
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
