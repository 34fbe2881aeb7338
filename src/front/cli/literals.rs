//! `jglean literals`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::console::{self, Bar};
use super::record::SourceArgs;
use crate::ops::files::Workspace;
use crate::ops::literals::{
    self as ops, ClassGlob, ClassPath, ExportFormat, Listing, Policy, Selection,
};
use crate::ops::traces;

/// Export the literals of Java sources for Randoop's --literals-file
///
/// Give it a project's root, so that it also sees the tests. It skips hidden files, what git
/// ignores, and the output folders of Maven and Gradle, and it obeys jglean.toml.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  jglean literals -o randoop-literals.txt
  jglean literals --class 'demo.parser.*' --classpath target/classes -o parser.txt
  jglean literals src/main/java --policy written --format json")]
pub struct LiteralsArgs {
    /// Java files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Which values to export [default: as in jglean.toml, else rich]
    #[arg(long)]
    policy: Option<Policy>,

    /// Export only the top-level classes whose full name matches; may be repeated
    #[arg(long = "class", value_name = "GLOB", value_parser = ClassGlob::new)]
    classes: Vec<ClassGlob>,

    /// Leave out classes that are not on this class path, since one aborts Randoop's run
    #[arg(long, value_name = "CP")]
    classpath: Option<OsString>,

    /// Add the values that methods received in this trace (policy rich); may be repeated
    #[arg(long = "trace", value_name = "FILE")]
    traces: Vec<PathBuf>,

    #[command(flatten)]
    sources: SourceArgs,

    /// What to write
    #[arg(long, default_value = "randoop")]
    format: ExportFormat,

    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Overwrite a file that was changed by hand, or that jglean did not write
    #[arg(long)]
    force: bool,
}

pub fn run(args: LiteralsArgs) -> Result<ExitCode> {
    let workspace = Workspace::new(args.sources.encoding);
    let mut listing = list(&workspace, &args)?;
    match &args.output {
        None => ops::render(&mut listing, args.format, io::stdout().lock())?,
        Some(path) => _ = ops::export(&mut listing, args.format, path, args.force)?,
    }
    summarize(&listing, &args)?;
    // The process ends here, and freeing each value first would only delay that.
    std::mem::forget((listing, workspace));
    Ok(ExitCode::SUCCESS)
}

fn list(workspace: &Workspace, args: &LiteralsArgs) -> Result<Listing> {
    let root = |path: &PathBuf| {
        dunce::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))
    };
    workspace.set_roots(args.paths.iter().map(root).collect::<Result<_>>()?);
    let received =
        args.traces.iter().map(|path| Ok(ops::traced(&traces::read(path, &Bar::new())?)));
    let received = received.collect::<Result<Vec<_>>>()?;
    let selection = Selection {
        path: None,
        classes: args.classes.clone(),
        policy: args.policy,
        classpath: args.classpath.as_deref().map(ClassPath::open).transpose()?,
        traced: received.concat(),
    };
    let warnings = workspace.scan(&Bar::new())?;
    warnings.iter().for_each(|warning| console::warning(warning));
    let paths: Vec<_> = args.paths.iter().map(|path| path.to_string_lossy()).collect();
    ensure!(
        !workspace.files(None).is_empty(),
        "no Java file (*.java) to read in {}",
        paths.join(", ")
    );
    ops::list(workspace, &selection, &Bar::new())
}

fn summarize(listing: &Listing, args: &LiteralsArgs) -> Result<()> {
    listing.warnings.iter().for_each(|warning| console::warning(warning));
    let target = args.output.as_deref().unwrap_or(Path::new("stdout"));
    console::status(&format!("Wrote {} to {}", listing.summary(), target.display()));
    listing.left_out.iter().for_each(|what| console::status(&format!("Left out {what}")));
    if args.format != ExportFormat::Randoop || listing.records.is_empty() {
        return Ok(());
    }
    let Some((file, classpath)) = args.output.as_ref().zip(args.classpath.as_ref()) else {
        console::status(
            "Pass -o and --classpath to get the command that runs Randoop, or use `jglean randoop`",
        );
        return Ok(());
    };
    listing
        .missing_dependencies(&mut ClassPath::open(classpath)?)
        .inspect(|it| console::warning(it));
    let command = listing.randoop_command(file, &classpath.to_string_lossy());
    console::status(&format!("Run Randoop with:\n  {command}"));
    Ok(())
}
