//! `jglean why`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::Format;
use super::console::{self, Bar};
use super::record::SourceArgs;
use crate::ops;
use crate::ops::explain::{NamedLine, Question, why};
use crate::ops::report;

/// Tell how a variable came by its value: the lines that made it, and the inputs that reach it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean why run.jgt --at Cart.java:31 total
  jglean why run.jgt --at CartTest.java:12 cart.owner.name --format json
  jglean why run.jgt --at Cart.java:28 'prices[2]' --visit 1")]
pub struct WhyArgs {
    /// A trace from `jglean record` or from Microbat
    trace: PathBuf,
    /// A variable, a path such as a.b.c, or an element such as a[2]
    name: String,
    /// The line after which to take the variable. The end of the file's path is enough
    #[arg(long, value_name = "FILE:LINE")]
    at: NamedLine,
    /// Take this visit to the line, counted from 1, instead of the last
    #[arg(long, value_name = "N")]
    visit: Option<usize>,
    /// The project
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    sources: SourceArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(
    WhyArgs { trace, name, at, visit, root, sources, format }: WhyArgs,
) -> anyhow::Result<ExitCode> {
    let run = ops::traces::load(&trace, &root, sources.encoding, &Bar::new())?;
    let answer = why(&run, &Question { at, name, visit })?;
    answer.notes.iter().for_each(|note| console::warning(note));
    match format {
        Format::Text => anstream::stdout().write_all(report::answer_text(&answer).as_bytes())?,
        Format::Json => writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&answer)?)?,
    }
    Ok(ExitCode::SUCCESS)
}
