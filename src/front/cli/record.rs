//! `jglean record`, and the options that `explain` shares with it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::console::{self, Bar};
use crate::base::text::Encoding;
use crate::ops::record::{self, BuildOptions, BuildTool, Options, TestQuery, Verdict};
use crate::ops::select::TestRequest;

const EXAMPLES: &str = "\
Examples:
  jglean record --test demo.FenceTest#measuresPerimeter -o fence.trace
  jglean record --test demo.FenceTest#measuresPerimeter --classpath 'lib/*' -o fence.trace";

/// Run one test and write its trace
///
/// The exit status is 0 when a trace was written, whether the test passed or not.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RecordArgs {
    /// The test to run: CLASS#METHOD, or FILE:LINE. Of a CLASS, the first that fails
    #[arg(long, value_name = "TEST")]
    test: TestQuery,

    /// The project, or a folder in it
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,

    /// Where to write the trace
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    run: RunArgs,
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// Run the test on this class path, not through Maven or Gradle. The project's sources are
    /// compiled if their classes are missing from it or out of date
    #[arg(long, value_name = "CP")]
    classpath: Option<OsString>,

    /// Stop a test that runs longer than this, not counting its build
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs(),
          value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,

    /// Record about this many steps at most; a longer test is recorded abridged
    #[arg(long, value_name = "COUNT", default_value_t = Options::default().max_steps,
          value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    max_steps: u64,

    #[command(flatten)]
    build: BuildArgs,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// The build tool, where a project has both
    #[arg(long, value_name = "TOOL", value_enum)]
    build: Option<BuildTool>,

    /// Pass this to Maven or Gradle, such as a profile or a property. Can be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,

    /// Pass this to javac, where jglean compiles for --classpath. Can be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    javac_arg: Vec<String>,

    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(clap::Args)]
pub struct SourceArgs {
    /// The encoding of the sources [default: that of jglean.toml, else of the build, else UTF-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

impl BuildArgs {
    pub fn options(&self) -> BuildOptions {
        BuildOptions {
            tool: self.build,
            build_args: self.build_arg.clone(),
            javac_args: self.javac_arg.clone(),
            encoding: self.sources.encoding,
        }
    }
}

impl RunArgs {
    pub fn options(&self) -> Options {
        Options {
            classpath: self.classpath.clone(),
            timeout: Duration::from_secs(self.timeout),
            max_steps: self.max_steps,
            build: self.build.options(),
            ..Options::default()
        }
    }
}

pub fn run(args: RecordArgs) -> anyhow::Result<ExitCode> {
    let RecordArgs { test, root, output, run } = args;
    let request = TestRequest { root, near: None, tests: vec![test], options: run.options() };
    let summary = record::to_file(&request, &output, &Bar::logging())?;
    summary.notes.iter().for_each(|note| console::warning(note));
    let outcome = match summary.verdict {
        Verdict::Passed => "passed".into(),
        Verdict::Failed(message) => format!("failed: {message}"),
        Verdict::Skipped(reason) => format!("was skipped: {reason}"),
        Verdict::CutShort(reason) => {
            console::warning(&format!("the trace is partial: {reason}"));
            "did not finish".into()
        }
    };
    console::status(&format!("{} {outcome}\nWrote {}", summary.test, output.display()));
    Ok(ExitCode::SUCCESS)
}
