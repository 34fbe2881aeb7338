//! `jglean explain`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstream::adapter::strip_str;
use anyhow::ensure;

use super::console::{self, Bar};
use super::record::RunArgs;
use crate::base::progress::Cancelled;
use crate::base::text;
use crate::ops::explain::{Confirmation, DEFAULT_BUDGET, Detail, ExplainRequest, GoodChoice};
use crate::ops::record::{TestQuery, ensure_replaceable};
use crate::ops::report::{self, Failures};
use crate::ops::select::TestRequest;

/// Explain tests: their outputs, the inputs that reach them, and the change that broke them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean explain                       the failures of the last build, and what broke them
  jglean explain --test FenceTest      the failing tests of a class
  jglean explain --test demo.FenceTest#measuresPerimeter --against HEAD~1
  jglean explain --test PinTest#hasFourDigits --repeat 200
  jglean explain --bisect              for a fault that is older than this branch
  jglean explain --format markdown     for a job summary or a review comment
  jglean explain now.exec --root now --fixed good.exec --fixed-root good
  jglean explain run.jgt --format html -o report.html")]
pub struct ExplainArgs {
    /// A trace from `jglean record` or from Microbat; without one, the tests are recorded now
    trace: Option<PathBuf>,
    /// CLASS#METHOD, FILE:LINE, or CLASS for its failing tests. Can be repeated [default: the
    /// failures of the last build]
    #[arg(long, value_name = "TEST")]
    test: Vec<TestQuery>,
    /// The project, or a folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// A trace of the same test on the good version
    #[arg(long, value_name = "TRACE")]
    fixed: Option<PathBuf>,
    /// The project of the good version; without --fixed, the test is recorded there
    #[arg(long, value_name = "DIR")]
    fixed_root: Option<PathBuf>,
    /// Take the good version from this Git revision [default: HEAD if there are uncommitted
    /// changes, then the merge base with the default branch]
    #[arg(long, value_name = "REV", conflicts_with_all = ["fixed", "fixed_root"])]
    against: Option<String>,
    /// Find the last commit on which today's test passes, and take the good version from that
    #[arg(long, conflicts_with_all = ["fixed", "fixed_root", "against"])]
    bisect: bool,
    /// Look for no good version, and run no other test
    #[arg(long, conflicts_with_all = ["fixed", "fixed_root", "against", "bisect"])]
    alone: bool,
    /// Run each test up to N times, until it has both passed and failed
    #[arg(long, value_name = "N", conflicts_with_all = ["trace", "fixed"])]
    repeat: Option<NonZeroUsize>,
    #[command(flatten)]
    trials: TrialArgs,
    #[arg(long, value_enum, default_value = "text", default_value_if("brief", "true", "json"))]
    format: ReportFormat,
    /// Give short JSON, with paths that start at the root
    #[arg(long)]
    brief: bool,
    /// Keep each recording in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "trace")]
    keep: Option<PathBuf>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Recording")]
    run: RunArgs,
}

#[derive(clap::Args)]
pub struct TrialArgs {
    /// Do not run the test again, with changes undone or with mutants
    #[arg(long)]
    no_confirm: bool,
    /// Run those trials though the test starts processes, reaches servers or changes files outside
    /// the project. They may then do what either real run did
    #[arg(long, conflicts_with = "no_confirm")]
    confirm: bool,
    /// Start no more of those trials for a test after this long
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_BUDGET.as_secs(),
          value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    budget: u64,
    /// Log each trial to stderr
    #[arg(short, long)]
    verbose: bool,
}

impl TrialArgs {
    /// Turns the log on if that is asked for, and says how far to go to confirm a cause.
    pub fn apply(&self) -> Option<Confirmation> {
        if self.verbose {
            console::log_details();
        }
        let budget = Duration::from_secs(self.budget);
        (!self.no_confirm).then_some(Confirmation { budget, reaches_outside: self.confirm })
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Html,
    Markdown,
}

pub fn run(args: ExplainArgs) -> anyhow::Result<ExitCode> {
    if let Some(output) = &args.output {
        let inputs: Vec<&Path> =
            args.trace.iter().chain(&args.fixed).map(PathBuf::as_path).collect();
        ensure_replaceable(output, &inputs)?;
    }
    ensure!(!args.brief || args.format == ReportFormat::Json, "--brief is a form of --format json");
    let good = match (args.against, args.fixed_root) {
        (Some(revision), _) => GoodChoice::Revision(revision),
        (_, Some(folder)) => GoodChoice::Folder(folder),
        _ if args.bisect => GoodChoice::Bisect,
        _ if args.alone => GoodChoice::None,
        _ => GoodChoice::Likely,
    };
    let request = ExplainRequest {
        tests: TestRequest {
            root: args.root,
            near: None,
            tests: args.test,
            options: args.run.options(),
        },
        trace: args.trace,
        fixed_trace: args.fixed,
        good,
        repeat: args.repeat.map(NonZeroUsize::get),
        keep: args.keep,
        confirmation: args.trials.apply(),
        detail: if args.format == ReportFormat::Html { Detail::Full } else { Detail::Findings },
    };
    let progress = if request.records() { Bar::logging() } else { Bar::interruptible() };
    let mut tests = Vec::new();
    let is_streamed = args.format == ReportFormat::Text && args.output.is_none();
    let overview = request.explain_each(&progress, &mut |_, explanation| {
        if is_streamed {
            progress.print(&report::terminal_entry(&tests, &explanation))?;
        }
        tests.push(explanation);
        Ok(())
    })?;
    drop(progress);
    let all = Failures::new(tests, overview.notes);
    let report = match (args.format, all.tests.first().filter(|_| !overview.is_list)) {
        _ if is_streamed => report::terminal_end(&all),
        (ReportFormat::Text, _) => report::terminal_list(&all),
        (ReportFormat::Json, only) if args.brief => {
            let root = request.tests.project()?.0;
            let brief =
                only.map_or_else(|| report::brief_list(&all, &root), |it| report::brief(it, &root));
            format!("{brief}\n")
        }
        (ReportFormat::Json, Some(only)) => serde_json::to_string_pretty(only)? + "\n",
        (ReportFormat::Json, None) => serde_json::to_string_pretty(&all)? + "\n",
        (ReportFormat::Html, _) => report::html_list(&all),
        (ReportFormat::Markdown, _) => report::markdown(&all),
    };
    if !is_streamed {
        for test in &all.tests {
            let name = test.test.as_ref().filter(|_| overview.is_list);
            let prefix = name.map(|name| format!("{name}: ")).unwrap_or_default();
            test.notes.iter().for_each(|note| console::warning(&format!("{prefix}{note}")));
        }
        all.notes.iter().for_each(|note| console::warning(note));
    }
    match (&args.output, args.format) {
        (Some(path), ReportFormat::Text) => {
            text::save_private(path, strip_str(&report).to_string().as_bytes())?
        }
        (Some(path), _) => text::save_private(path, report.as_bytes())?,
        (None, ReportFormat::Text) => anstream::stdout().write_all(report.as_bytes())?,
        (None, _) => std::io::stdout().write_all(report.as_bytes())?,
    }
    ensure!(!overview.is_cancelled, Cancelled);
    Ok(ExitCode::SUCCESS)
}
