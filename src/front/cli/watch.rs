//! `jglean watch`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::Format;
use super::console::{self, Bar};
use super::explain::TrialArgs;
use super::record::RunArgs;
use crate::ops::explain::{Detail, Explanation, Runs};
use crate::ops::record::TestQuery;
use crate::ops::report::{self, VerdictLog};
use crate::ops::select::TestRequest;
use crate::ops::session::UserSession;
use crate::ops::watch::{Board, Listener, Saves, WatchRequest};

/// After each save, run the tests that it affects, and explain those that it breaks
///
/// It runs until it is interrupted.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean watch                     all tests that the build's `test` runs
  jglean watch --test CartTest     only these, even if they reach outside their JVM
  jglean watch --format json       one event a line, for a script")]
pub struct WatchArgs {
    /// CLASS#METHOD, FILE:LINE or CLASS. Can be repeated [default: those of the build]
    #[arg(long, value_name = "TEST")]
    test: Vec<TestQuery>,
    /// The project, or a folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    trials: TrialArgs,
    #[command(flatten, next_help_heading = "Running")]
    run: RunArgs,
}

struct Printer<'a> {
    format: Format,
    root: PathBuf,
    bar: &'a Bar,
    log: VerdictLog,
    /// Those of this round.
    explained: Vec<Explanation>,
}

pub fn run(args: WatchArgs) -> Result<ExitCode> {
    let request = WatchRequest {
        tests: TestRequest {
            root: args.root,
            near: None,
            tests: args.test,
            options: args.run.options(),
        },
        confirmation: args.trials.apply(),
        detail: Detail::Findings,
        most_explained: usize::MAX,
        explains_again: false,
    };
    let saves = Arc::new(Saves::default());
    let stopped = saves.clone();
    console::on_interrupt(move || stopped.stop());
    let (bar, root) = (&Bar::logging(), request.tests.project()?.0);
    let printer = Printer {
        format: args.format,
        root,
        bar,
        log: VerdictLog::default(),
        explained: Vec::new(),
    };
    request.run((&saves, &UserSession::default()), printer, bar)?;
    Ok(ExitCode::SUCCESS)
}

impl Listener for Printer<'_> {
    fn show(&mut self, board: Board) -> Result<()> {
        self.explained.clear();
        match self.format {
            Format::Text => self.bar.print(&self.log.next(&board))?,
            Format::Json if board.is_complete => {
                self.bar.print(&format!("{}\n", report::verdicts_json(&board)))?
            }
            Format::Json => {}
        }
        Ok(())
    }

    fn explained(&mut self, _: Runs, explanation: Explanation) -> Result<()> {
        if matches!(self.format, Format::Json) {
            let mut event = report::brief(&explanation, &self.root);
            event["event"] = "explanation".into();
            return Ok(self.bar.print(&format!("{event}\n"))?);
        }
        let gap = if self.explained.is_empty() { "\n" } else { "" };
        self.bar
            .print(&format!("{gap}{}", report::terminal_entry(&self.explained, &explanation)))?;
        self.explained.push(explanation);
        Ok(())
    }

    fn warn(&mut self, note: &str) -> Result<()> {
        console::warning(note);
        Ok(())
    }

    fn rest(&mut self) {
        self.explained.clear();
        self.bar.rest();
    }
}
