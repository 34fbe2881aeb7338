//! `jglean check`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::console;
use crate::base::display::printable;
use crate::base::text::Severity;
use crate::ops::check::check_file;
use crate::ops::literals::ClassPath;

/// Report what Randoop would reject or silently misread in a literals file
///
/// An error aborts Randoop's run. A warning is a line that it reads as another value than it seems
/// to be. Either gives exit status 1. A file named jglean.toml is checked as a configuration.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean check randoop-literals.txt
  jglean check randoop-literals.txt --classpath target/classes")]
pub struct CheckArgs {
    /// The literals file
    file: PathBuf,

    /// Also report classes that are not on this class path
    #[arg(long, value_name = "CP")]
    classpath: Option<OsString>,
}

pub fn run(args: CheckArgs) -> anyhow::Result<ExitCode> {
    let classpath = args.classpath.as_deref().map(ClassPath::open).transpose()?;
    classpath.iter().flat_map(ClassPath::warnings).for_each(|warning| console::warning(&warning));
    let (text, faults) = check_file(&args.file, classpath.as_ref())?;
    if faults.is_empty() {
        console::status(&format!("{}: no faults", args.file.display()));
        return Ok(ExitCode::SUCCESS);
    }
    let mut out = io::stdout().lock();
    let printed = faults.iter().try_for_each(|fault| {
        let label = match fault.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let line = format!("{}: {label}: {}", fault.place(&args.file, &text), fault.advice());
        writeln!(out, "{}", printable(&line))
    });
    // A closed pipe must not turn faults into success.
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::FAILURE),
    }
}
