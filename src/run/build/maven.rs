//! Runs tests through Surefire and Failsafe.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use roxmltree::Document;

use super::{Breadth, Build, TestJob};
use crate::base::text;
use crate::sources::project::BuildTool;

/// `mvn.cmd` takes 8,191 characters in all. A longer list is left out, which only costs time.
const MAX_LIST: usize = if cfg!(windows) { 2500 } else { 100_000 };
const MODULES: &[&str] = &["module", "subproject"];

/// Our builds skip tests and ignore failures, which a build cache would store as a success. These
/// turn off Apache's extension, and Develocity's under its present name and its former one.
pub const NO_CACHES: [&str; 5] = [
    "-Dmaven.build.cache.enabled=false",
    "-Ddevelocity.cache.local.enabled=false",
    "-Ddevelocity.cache.remote.enabled=false",
    "-Dgradle.cache.local.enabled=false",
    "-Dgradle.cache.remote.enabled=false",
];

/// The folder of the outermost POM that has this one among its modules, directly or not. Maven
/// cannot be asked, since it must be started there.
pub fn reactor_of(module: &Path) -> PathBuf {
    let mut seen = vec![module.to_owned()];
    loop {
        let top = seen[seen.len() - 1].clone();
        let parent = listed(&top, &["relativePath"]);
        let above = top.ancestors().skip(1).map(Path::to_owned);
        let mut candidates = above.chain(parent).filter(|it| !seen.contains(it));
        match candidates.find(|it| listed(it, MODULES).contains(&top)) {
            Some(aggregator) => seen.push(aggregator),
            None => return top,
        }
    }
}

/// The folder that holds a reactor with its modules, which may lie beside it.
pub fn root_of(reactor: &Path) -> PathBuf {
    let modules = listed(reactor, MODULES);
    let holds_all = |folder: &&Path| modules.iter().all(|it| it.starts_with(folder));
    reactor.ancestors().find(holds_all).unwrap_or(reactor).into()
}

/// The folders of the POMs that a folder's POM names in some tags.
fn listed(folder: &Path, tags: &[&str]) -> Vec<PathBuf> {
    // A POM that cannot be read is left for Maven to complain about.
    let pom = text::read(&folder.join("pom.xml"), None).map(|it| it.text).unwrap_or_default();
    let Ok(pom) = Document::parse(&pom) else { return Vec::new() };
    let named = pom.descendants().filter(|it| tags.contains(&it.tag_name().name()));
    let paths = named.filter_map(|it| dunce::canonicalize(folder.join(it.text()?.trim())).ok());
    let folders =
        paths.filter_map(|it| if it.is_dir() { Some(it) } else { it.parent().map(Path::to_owned) });
    folders.filter(|it| BuildTool::Maven.builds(it)).collect()
}

/// `folder` is that of the extension, which does the choosing.
pub fn select(
    command: &mut Command,
    build: &Build,
    job: &TestJob<'_>,
    folder: &Path,
) -> Result<()> {
    let (mut classes, mut wanted) = (BTreeSet::new(), BTreeSet::new());
    for target in job.targets {
        for class in [target.runner.as_str(), &target.name.class] {
            classes.insert(class);
            wanted.insert(format!("{class} {}\n", build.module_of(&target.file).display()));
        }
    }
    fs::write(folder.join("wanted"), String::from_iter(wanted))?;
    // The phases around Failsafe's start and stop what its tests need.
    command.arg(if job.breadth == Breadth::Integration { "verify" } else { "test" });
    command.args((job.breadth == Breadth::Anyway).then_some("-Djglean.anyway"));
    if job.breadth != Breadth::Whole {
        name_modules(command, build, job.targets.iter().map(|it| &*it.file))?;
        // This and the next are for a Maven that does not load the extension.
        let list = Vec::from_iter(classes).join(",");
        if list.len() <= MAX_LIST {
            command.arg(format!("-Dtest={list}"));
        }
    }
    command.args([
        "-DfailIfNoTests=false",
        "-Dsurefire.failIfNoSpecifiedTests=false",
        "-Dmaven.test.failure.ignore=true",
        "-Djacoco.skip=true",
    ]);
    let quoted: Vec<_> = job.jvm_options.iter().map(|it| format!("\"{it}\"")).collect();
    let options = format!("-XX:-UsePerfData {}", quoted.join(" "));
    if job.is_in_process {
        let mut all = env::var_os("JAVA_TOOL_OPTIONS").unwrap_or_default();
        all.push(format!(" {options}"));
        command.env("JAVA_TOOL_OPTIONS", all).arg("-Djglean.inProcess");
    } else {
        // A POM's own `argLine` would override ours, but this goes beside it.
        command.arg(format!("-Dmaven.surefire.debug={options}"));
    }
    Ok(())
}

/// Builds only the modules of these files, and those that they need.
pub fn name_modules<'a>(
    command: &mut Command,
    build: &Build,
    files: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let up = PathBuf::from_iter(build.start.strip_prefix(&build.root)?.iter().map(|_| ".."));
    let modules: BTreeSet<&Path> = files.map(|it| build.module_of(it)).collect();
    let mut arguments = Vec::<OsString>::new();
    for module in modules.iter().filter(|_| modules != BTreeSet::from([&*build.start])) {
        let path = Path::new(".").join(&up).join(module.strip_prefix(&build.root)?);
        arguments.extend(["--also-make".into(), "--projects".into(), path.into()]);
    }
    if arguments.join(" ".as_ref()).len() <= MAX_LIST {
        command.args(arguments);
    }
    Ok(())
}
