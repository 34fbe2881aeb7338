//! `jglean steps`.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use super::Format;
use super::console::Bar;
use crate::{ops, report};

/// List the steps of a trace, with the values that each read and wrote
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean steps buggy.exec | less
  jglean steps run.jgt --format json")]
pub struct Args {
    /// A trace from `jglean record` or from Microbat
    trace: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let trace = ops::traces::read(&args.trace, &Bar::new())?;
    let mut out = BufWriter::new(stdout().lock());
    match args.format {
        Format::Text => report::steps_text(&trace, &mut out)?,
        Format::Json => report::steps_json(&trace, &mut out)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
