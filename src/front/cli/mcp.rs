//! `jglean mcp`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::explain::TrialArgs;
use super::record::RunArgs;
use crate::ops::assistant::Assistant;

/// Serve a coding agent, through the Model Context Protocol on stdin and stdout
///
/// Its tools run and explain the tests of one project. Nothing runs until a tool is called.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean mcp                       your agent runs this, in the project's folder
  jglean mcp --root ~/shop --build-arg=-Pfast")]
pub struct McpArgs {
    /// The project, or a folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    trials: TrialArgs,
    #[command(flatten, next_help_heading = "Running")]
    run: RunArgs,
}

pub fn run(args: McpArgs) -> anyhow::Result<ExitCode> {
    let assistant = Assistant::new(&args.root, args.run.options(), args.trials.apply())?;
    crate::front::mcp::serve(assistant)
}
