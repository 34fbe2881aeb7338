//! `jglean align`.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use super::Format;
use super::console::{self, Bar};
use super::record::SourceArgs;
use crate::ops::report;
use crate::ops::traces;

/// Pair the steps of a failing run with those of a good run
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  jglean align buggy.exec fixed.exec --root buggy --fixed-root fixed")]
pub struct AlignArgs {
    /// The trace of the failing version
    buggy: PathBuf,
    /// The trace of the good version
    fixed: PathBuf,
    /// The project of the failing version
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// The project of the good version [default: the same]
    #[arg(long, value_name = "DIR")]
    fixed_root: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: AlignArgs) -> anyhow::Result<ExitCode> {
    let bar = Bar::new();
    let fixed_root = args.fixed_root.as_ref().unwrap_or(&args.root);
    let [buggy, fixed] = traces::load_both(
        [(&args.buggy, &args.root), (&args.fixed, fixed_root)],
        args.sources.encoding,
        &bar,
    )?;
    let pairs = traces::align(&buggy, &fixed, &bar)?;
    drop(bar);
    let only_fixed = fixed.sources.notes.iter().filter(|note| !buggy.sources.notes.contains(note));
    buggy.sources.notes.iter().chain(only_fixed).for_each(|note| console::warning(note));
    let mut out = BufWriter::new(stdout().lock());
    match args.format {
        Format::Text => report::pairs_text([&buggy.trace, &fixed.trace], &pairs, &mut out)?,
        Format::Json => writeln!(out, "{{\"pairs\":{}}}", serde_json::to_string(&pairs)?)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
