//! `jglean generate` and `jglean randoop`.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Format;
use super::console::{self, Bar};
use super::record::BuildArgs;
use crate::base::display::counted;
use crate::front::listing;
use crate::ops::files::Workspace;
use crate::ops::generate::{self as ops, GenerateRequest, Generated, RandoopRun, SearchOptions};
use crate::ops::literals::ClassGlob;

/// Write unit tests for classes
///
/// It calls the classes with arbitrary arguments, in a scratch folder, and stops calls that change
/// the world outside them or depend on it. That guards against accidents and is no sandbox. The
/// tests pin today's behaviour, right or wrong. A file whose tests fail now is kept.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean generate --class demo.Gate
  jglean generate --class 'demo.parser.*' --classpath 'classes:lib/*' -o generated")]
pub struct GenerateArgs {
    #[command(flatten)]
    search: SearchArgs,

    /// Write package folders under this one [default: the project's test sources]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Write also what the project's own tests already cover
    #[arg(long)]
    all: bool,

    /// What to print
    #[arg(long, default_value = "text")]
    format: Format,
}

/// Write all that Randoop needs for classes, and run it
///
/// It finds values and objects as `generate` does, so it calls the classes with arbitrary arguments.
/// Randoop itself has no guards: it is kept from the methods in which the search was stopped, and
/// from those whose code could write files, use the network or start processes.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean randoop --class 'demo.*' -o randoop
  jglean randoop --class 'demo.*' -o randoop --jar randoop-all-4.3.4.jar -- --output-limit=200")]
pub struct RandoopArgs {
    #[command(flatten)]
    search: SearchArgs,

    /// The folder for Randoop's inputs and tests
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Also run this Randoop
    #[arg(long, value_name = "RANDOOP_JAR")]
    jar: Option<PathBuf>,

    /// How long Randoop generates
    #[arg(long, value_name = "SECONDS", default_value_t = 20, requires = "jar",
          value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,

    /// Further flags for Randoop
    #[arg(last = true, value_name = "FLAG", requires = "jar")]
    flags: Vec<String>,
}

#[derive(clap::Args)]
struct SearchArgs {
    /// The top-level classes whose full name matches; may be repeated
    #[arg(long = "class", value_name = "GLOB", required = true, num_args = 1.., value_parser = ClassGlob::new)]
    classes: Vec<ClassGlob>,

    #[command(flatten)]
    project: ProjectArgs,

    /// Let calls write files, use the network and start processes
    #[arg(long)]
    unguarded: bool,

    /// Overwrite files whose tests fail now, that were changed by hand, or that jglean did not write
    #[arg(long)]
    force: bool,

    /// Log to stderr what was dropped and why
    #[arg(short, long)]
    verbose: bool,
}

#[derive(clap::Args)]
pub struct ProjectArgs {
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,

    /// Use this class path, not Maven's or Gradle's. The project's sources are compiled if their
    /// classes are missing from it or out of date
    #[arg(long, value_name = "CP")]
    classpath: Option<OsString>,

    #[command(flatten)]
    build: BuildArgs,

    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,

    /// Search this many times as long
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    effort: u16,
}

impl SearchArgs {
    fn open(self) -> Result<(Workspace, GenerateRequest)> {
        if self.verbose {
            console::log_details();
        }
        let (workspace, mut request) = self.project.open(self.classes)?;
        (request.search.guarded, request.force) = (!self.unguarded, self.force);
        Ok((workspace, request))
    }
}

impl ProjectArgs {
    pub fn open(self, classes: Vec<ClassGlob>) -> Result<(Workspace, GenerateRequest)> {
        let Self { root, classpath, build, seed, effort } = self;
        let root = dunce::canonicalize(&root)
            .with_context(|| format!("cannot read {}", root.display()))?;
        let (build, search) = (build.options(), SearchOptions { seed, effort, guarded: true });
        let workspace = Workspace::new(build.encoding);
        workspace.set_roots(vec![root.clone()]);
        let (path, force, all) = Default::default();
        Ok((
            workspace,
            GenerateRequest { root, path, classes, classpath, build, search, force, all },
        ))
    }
}

pub fn run(args: GenerateArgs) -> Result<ExitCode> {
    let (workspace, request) = args.search.open()?;
    let request = GenerateRequest { all: args.all, ..request };
    let generated =
        ops::generate_tests(&workspace, &request, args.output.as_deref(), &Bar::logging())?;
    match args.format {
        Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string(&generated)?)?,
        Format::Text => {
            write!(io::stdout(), "{}", listing::of_tests(&generated, &shown))?;
            if generated.written().next().is_some() {
                console::status(&format!(
                    "Wrote {}.\nThese tests pin today's behaviour, right or wrong. Read them before you keep them.",
                    generated.summary()
                ));
            }
        }
    }
    Ok(conclude(&generated))
}

pub fn run_randoop(args: RandoopArgs) -> Result<ExitCode> {
    let time_limit = Duration::from_secs(args.time_limit.into());
    let randoop = args.jar.map(|jar| RandoopRun::new(&jar, time_limit, args.flags)).transpose()?;
    let (workspace, request) = args.search.open()?;
    if randoop.is_some() && !request.force {
        RandoopRun::check_no_tests(&args.output)?;
    }
    let (generated, kit) =
        ops::prepare_randoop(&workspace, &request, &args.output, &Bar::logging())?;
    let classes = listing::of_classes(&generated, &shown, &|_, findings| {
        format!(
            "{}, {}",
            counted(findings.values.len(), "literal", "literals"),
            counted(findings.methods, "helper", "helpers")
        )
    });
    write!(io::stdout(), "{classes}")?;
    let status = conclude(&generated);
    if generated.written().next().is_some() {
        console::status(&format!("Wrote Randoop's inputs to {}", shown(kit.folder())));
        match randoop {
            None => console::status(&format!("Run Randoop with:\n  {}", kit.command_line()?)),
            Some(randoop) => {
                let (counts, folder) = randoop.run(&kit, &Bar::logging())?;
                console::status(&format!(
                    "{}\nRandoop wrote its tests to {}",
                    counts.join("\n"),
                    shown(&folder)
                ));
            }
        }
    }
    Ok(status)
}

/// Reports what went wrong. It is a failure if a class failed or kept its file, or if none got one.
fn conclude(generated: &Generated) -> ExitCode {
    generated.warnings.iter().for_each(|warning| console::warning(warning));
    let errors = generated.problems();
    errors.iter().for_each(|error| console::error(error));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
