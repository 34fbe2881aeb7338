//! `jglean steps`.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use super::Format;
use super::console::Bar;
use super::record::SourceArgs;
use crate::ops;
use crate::ops::explain::NamedLine;
use crate::ops::report;

/// List the steps of a trace, with the values that each read and wrote
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean steps buggy.exec | less
  jglean steps run.jgt --format json
  jglean steps run.jgt --in Cart#total --variable sum --last 20
  jglean steps run.jgt --state 12")]
pub struct StepsArgs {
    /// A trace from `jglean record` or from Microbat
    trace: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Show the call stack and its variables as they stood before this step of the test's thread
    #[arg(long, value_name = "STEP", conflicts_with = "format")]
    state: Option<usize>,

    /// Show the dependence graph: each value, and those that it depends on
    #[arg(long, conflicts_with_all = ["format", "state"])]
    flow: bool,

    /// The project, from whose sources the graph of a Microbat trace is inferred
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,

    #[command(flatten)]
    sources: SourceArgs,

    #[command(flatten, next_help_heading = "Filters")]
    filter: FilterArgs,
}

#[derive(clap::Args)]
#[group(conflicts_with_all = ["state", "flow"])]
struct FilterArgs {
    /// Only steps in this class or method, such as Cart, demo.Cart#total or total
    #[arg(long = "in", value_name = "NAME")]
    within: Option<String>,
    /// Only steps on this line
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<NamedLine>,
    /// Only steps that read or write a variable of this name
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Start at the step of this number
    #[arg(long, value_name = "STEP")]
    from: Option<usize>,
    /// End with the step of this number
    #[arg(long, value_name = "STEP")]
    to: Option<usize>,
    /// Of the steps that pass the other filters, only the last N of each thread
    #[arg(long, value_name = "N")]
    last: Option<usize>,
}

pub fn run(args: StepsArgs) -> anyhow::Result<ExitCode> {
    let mut out = BufWriter::new(stdout().lock());
    if let Some(order) = args.state {
        let run = ops::traces::load(&args.trace, &args.root, args.sources.encoding, &Bar::new())?;
        report::state_text(&run, ops::traces::main_step(&run.trace, order)?, &mut out)?;
    } else if args.flow {
        let run = ops::traces::load(&args.trace, &args.root, args.sources.encoding, &Bar::new())?;
        report::flow_text(&run.trace, &mut out)?;
    } else {
        let trace = ops::traces::read(&args.trace, &Bar::new())?;
        let FilterArgs { within, at, variable, from, to, last } = args.filter;
        let filter = report::StepFilter { within, at, variable, from, to, last };
        match args.format {
            Format::Text => report::steps_text(&trace, &filter, &mut out)?,
            Format::Json => report::steps_json(&trace, &filter, &mut out)?,
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
