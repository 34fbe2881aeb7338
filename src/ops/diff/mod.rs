//! What a change has altered: the calls that answer differently now, each with its cause.

mod aims;
mod causes;
mod signatures;
mod versions;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use tempfile::TempDir;

use super::explain::{Confirmation, GoodChoice};
use super::generate::conventions::Conventions;
use super::generate::subjects::{SubjectClass, SubjectGroup};
use super::generate::test_files::save_tests;
use super::generate::{GenerateRequest, search_each};
use crate::base::display::first_few;
use crate::base::progress::Progress;
use crate::diagnose::compare::ChangedPlace;
use crate::run::temporary_folder;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{DiffOrder, Generator, SeenDifferences};
use aims::Aims;
use versions::TwoVersions;

use crate::diagnose::compare::Cause;
pub use crate::testgen::generate::{DifferenceKind, DifferingCall};
pub use signatures::Signatures;

const SUFFIX: &str = "DiffTest";
/// It stands above the notice that all our tests have.
const HEAD: &str =
    "// Each test shows what a change has altered. Here, \"today\" is before that change.\n";

pub struct DiffRequest {
    /// Today's project. Its `path` only finds the build. With no classes named, all that have changed are searched.
    pub search: GenerateRequest,
    pub old: GoodChoice,
    /// `None` for no trials. Its budget is for all differences together.
    pub confirmation: Option<Confirmation>,
    /// A folder for a test of each difference.
    pub output: Option<PathBuf>,
    /// A folder for a recording of each difference, on today's version.
    pub keep: Option<PathBuf>,
}

/// Serializes as the JSON of `jglean diff`.
#[derive(Default, Serialize)]
pub struct DiffAnswer {
    /// The top of today's build.
    #[serde(skip)]
    pub root: PathBuf,
    /// The old version, in words.
    pub good: String,
    /// The classes that were searched.
    pub classes: Vec<String>,
    /// One for each cause, the most telling first.
    pub differences: Vec<Difference>,
    /// The changes that no call ran.
    pub unreached: Vec<ChangedPlace>,
    pub signatures: Signatures,
    /// The files of tests that were written.
    pub written: Vec<String>,
    pub notes: Vec<String>,
    /// Whether a cancellation came while causes were confirmed. The last note then says so.
    #[serde(skip)]
    pub is_cancelled: bool,
}

#[derive(Serialize)]
pub struct Difference {
    pub class: String,
    #[serde(flatten)]
    pub shown: DifferingCall,
    pub cause: Option<Cause>,
    /// The file with its recording, if that was kept.
    pub trace: Option<String>,
}

/// An answer whose recordings last as long as it does.
pub struct ReplayableDiff {
    pub answer: DiffAnswer,
    _recordings: TempDir,
}

impl ReplayableDiff {
    pub fn new(
        workspace: &Workspace,
        request: DiffRequest,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let folder = temporary_folder()?;
        let request = DiffRequest { keep: Some(folder.path().into()), ..request };
        Ok(Self { answer: diff(workspace, &request, progress)?, _recordings: folder })
    }
}

/// What the search has found in one class.
struct SearchedClass {
    name: String,
    /// The full name of the class of its tests.
    tests: String,
    seen: SeenDifferences,
    /// Of the tests of all its calls. Empty if there are none.
    source: String,
}

pub fn diff(
    workspace: &Workspace,
    request: &DiffRequest,
    progress: &dyn Progress,
) -> Result<DiffAnswer> {
    let mut versions = TwoVersions::find(request, progress)?;
    let mut answer = DiffAnswer {
        root: versions.root.clone(),
        good: versions.old_name.clone(),
        ..DiffAnswer::default()
    };
    let changes = versions.changes.clone();
    let aims = Aims::new(&changes, &request.search.classes);
    let classes = aims.classes(workspace, &mut answer.notes, progress)?;
    versions.compile(workspace, request, &classes, &mut answer.notes, progress)?;
    answer.signatures = Signatures::between(&versions, &aims, &classes)?;

    let conventions = Conventions::of(workspace, &request.search);
    let search = |generator: &Generator<'_>, _: &SubjectGroup, class: &SubjectClass| {
        (class.name.clone(), search_class(generator, class, &versions, &aims, &conventions))
    };
    let mut searched = Vec::new();
    for (class, outcome) in search_each(&versions.old_groups, &request.search, progress, search)? {
        match outcome {
            Ok(found) => searched.push(found),
            Err(error) => answer.notes.push(format!("{class} could not be searched: {error:#}")),
        }
    }
    // An answer of "no difference" needs a search that has run.
    ensure!(classes.is_empty() || !searched.is_empty(), answer.notes.join("\n"));
    answer.classes = searched.iter().map(|it| it.name.clone()).collect();
    answer.unreached = aims.unreached(&searched);
    answer.notes.extend(searched.iter().flat_map(obstacles));
    causes::add_differences(&mut answer, &searched, &versions, request, progress);
    if let Some(folder) = request.output.as_deref().filter(|_| !answer.is_cancelled) {
        write_tests(&mut answer, &searched, (&versions, &conventions), folder, request, progress)?;
    }
    Ok(answer)
}

fn search_class(
    generator: &Generator<'_>,
    class: &SubjectClass,
    versions: &TwoVersions,
    aims: &Aims,
    conventions: &Conventions,
) -> Result<SearchedClass> {
    let name = format!("{}{SUFFIX}", class.simple_name());
    let (group, today) = versions.today(&class.name)?;
    // What only one version holds is likeliest to tell them apart.
    let (shared, mut values): (Vec<_>, Vec<_>) =
        today.values.iter().cloned().partition(|it| class.values.contains(it));
    values.extend(class.values.iter().filter(|it| !shared.contains(it)).cloned());
    values.extend(shared);
    let seen = generator.differences(&DiffOrder {
        class: &class.name,
        name: &name,
        todays_classpath: &group.classpath,
        changed: &aims.lines_of(&class.name),
        values: &values,
        prefers_assertj: conventions.prefers_assertj,
        style: &conventions.style,
    })?;
    let tests = Vec::from_iter(seen.calls.iter().map(|it| it.test.as_str()));
    let source = match tests.is_empty() {
        true => String::new(),
        false => generator.tests_among(&class.name, &seen, &tests)?,
    };
    Ok(SearchedClass { name: class.name.clone(), tests: class.neighbour(&name), seen, source })
}

/// What the search could not call, in words.
fn obstacles(SearchedClass { name: class, seen, .. }: &SearchedClass) -> Vec<String> {
    const MAX_NAMED: usize = 4;
    let (findings, mut notes) = (&seen.findings, Vec::new());
    for (hazard, methods) in &seen.newly_stopped {
        let (named, deed) = (first_few(methods, MAX_NAMED).unwrap_or_default(), hazard.deed());
        notes.push(format!("in {class}, calls of {named} would now {deed}, as they did not before; they were stopped"));
    }
    for (hazard, methods) in findings.stopped.iter().filter(|it| !it.0.is_cost()) {
        let own = methods.iter().filter(|it| it.class.split('$').next() == Some(class));
        let mut titles = Vec::from_iter(own.map(|it| it.title(class)));
        titles.dedup();
        if let Some(named) = first_few(&titles, MAX_NAMED) {
            notes.push(format!(
                "in {class}, calls of {named} that would {} were not compared",
                hazard.deed()
            ));
        }
    }
    let unbuilt = first_few(&findings.unbuilt, MAX_NAMED);
    notes.extend(unbuilt.map(|it| format!("for {class}, no object could be made of {it}")));
    notes.extend(findings.cut_short.then(|| format!("the search of {class} was cut short")));
    notes
}

fn write_tests(
    answer: &mut DiffAnswer,
    searched: &[SearchedClass],
    (versions, conventions): (&TwoVersions, &Conventions),
    folder: &Path,
    request: &DiffRequest,
    progress: &dyn Progress,
) -> Result<()> {
    let GenerateRequest { root, search, .. } = &request.search;
    for class in searched {
        let own = answer.differences.iter().filter(|it| it.class == class.name);
        let tests = Vec::from_iter(own.map(|it| it.shown.test.as_str()));
        if tests.is_empty() {
            continue;
        }
        let group = versions.today(&class.name)?.0;
        let generator = Generator::new(root, &group.jdk, &group.classpath, *search, progress)?;
        let source = generator.tests_among(&class.name, &class.seen, &tests)?;
        let source = conventions.style.applied_to(&source);
        match save_tests(folder, &class.tests, [HEAD, &source], request.search.build.encoding) {
            Ok(path) => answer.written.push(path.to_string_lossy().into()),
            Err(error) => answer.notes.push(format!("{error:#}")),
        }
    }
    Ok(())
}
