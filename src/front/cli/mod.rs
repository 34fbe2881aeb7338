//! The command line: parses arguments, calls `ops`, prints.

mod align;
mod check;
mod console;
mod debug;
mod diff;
mod explain;
mod generate;
mod literals;
mod mcp;
mod record;
mod serve;
mod steps;
mod watch;
mod why;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Gleans test values from Java: literals for Randoop, and the inputs, output and cause of a test.
#[derive(Parser)]
#[command(
    name = "jglean",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  jglean literals . -o randoop-literals.txt
  jglean explain --test demo.FenceTest#measuresPerimeter --against HEAD~1"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::GenerateArgs),
    Randoop(generate::RandoopArgs),
    Literals(literals::LiteralsArgs),
    Check(check::CheckArgs),
    Explain(explain::ExplainArgs),
    Diff(diff::DiffArgs),
    Watch(watch::WatchArgs),
    Record(record::RecordArgs),
    Why(why::WhyArgs),
    Steps(steps::StepsArgs),
    Align(align::AlignArgs),
    Debug(debug::DebugArgs),
    Serve(serve::ServeArgs),
    Mcp(mcp::McpArgs),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Runs the `jglean` command with this process's arguments.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Generate(args) => generate::run(args),
        Command::Randoop(args) => generate::run_randoop(args),
        Command::Literals(args) => literals::run(args),
        Command::Check(args) => check::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Watch(args) => watch::run(args),
        Command::Record(args) => record::run(args),
        Command::Why(args) => why::run(args),
        Command::Steps(args) => steps::run(args),
        Command::Align(args) => align::run(args),
        Command::Debug(_) => super::dap::serve(),
        Command::Serve(_) => super::lsp::serve(),
        Command::Mcp(args) => mcp::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        console::error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // clap_complete panics when its writer fails, so it never gets stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "jglean", &mut script);
    io::Write::write_all(&mut io::stdout(), &script)?;
    Ok(ExitCode::SUCCESS)
}

/// `jglean ... | head` is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let kind = kind.or_else(|| cause.downcast_ref::<serde_json::Error>()?.io_error_kind());
        kind == Some(io::ErrorKind::BrokenPipe)
    })
}
