//! One project, kept warm for a caller that edits its files and asks after each edit.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::explain::{Confirmation, Detail, ExplainRequest, Explanation, GoodChoice, Runs};
use super::files::Workspace;
use super::generate::{GenerateRequest, SearchOptions};
use super::literals::ClassGlob;
use super::record::{Options, TestName, TestQuery};
use super::select::TestRequest;
use super::store::{Loaded, MAX_BYTES, TraceStore};
use super::watch::{AskedRounds, Board, WatchRequest};
use crate::base::progress::Progress;

pub struct Assistant {
    /// The folder that the user gave, canonical.
    folder: PathBuf,
    options: Options,
    pub confirmation: Option<Confirmation>,
    recordings: TraceStore,
}

/// The verdicts and the JVMs that earlier runs have left. It stays on the thread that runs the tests.
#[derive(Default)]
pub struct WarmTests {
    /// At most two: of the whole suite, and of the tests that were last named. The latest is first.
    rounds: Vec<AskedRounds>,
}

impl WarmTests {
    /// Starts the JVMs that the next run will need.
    pub fn stand_by(&mut self, progress: &dyn Progress) {
        if let Some(latest) = self.rounds.first_mut() {
            latest.stand_by(progress);
        }
    }
}

/// Ends the explaining of a class after its first failure.
#[derive(Debug, thiserror::Error)]
#[error("one test is explained")]
struct OneIsEnough;

impl Assistant {
    pub fn new(
        folder: &Path,
        options: Options,
        confirmation: Option<Confirmation>,
    ) -> Result<Self> {
        let folder = dunce::canonicalize(folder)
            .with_context(|| format!("cannot read {}", folder.display()))?;
        ensure!(folder.is_dir(), "{} is no folder", folder.display());
        Ok(Self { folder, options, confirmation, recordings: TraceStore::default() })
    }

    /// The top of the build. Paths in questions and answers start there.
    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.request(Vec::new()).project()?.0)
    }

    /// With no test named, those that the edits since the last such call affect.
    pub fn run_tests(
        &self,
        WarmTests { rounds }: &mut WarmTests,
        tests: Vec<TestQuery>,
        progress: &dyn Progress,
    ) -> Result<(Board, Vec<String>)> {
        tests.iter().try_for_each(|it| self.ensure_own(it))?;
        let chosen = match rounds.iter().position(|it| it.tests() == tests) {
            Some(index) => rounds.remove(index),
            None => AskedRounds::open(self.watch_request(tests), rounds.first())?,
        };
        rounds.retain(|it| it.tests().is_empty() != chosen.tests().is_empty());
        rounds.insert(0, chosen);
        rounds[0].run(progress)
    }

    /// Records a test, or the first of a class that fails, and keeps the recording. Its good version
    /// is the revision `against`, else the files on which it last passed here, else a likely revision.
    pub fn explain(
        &self,
        warm: &mut WarmTests,
        test: TestQuery,
        against: Option<String>,
        repeat: Option<usize>,
        progress: &dyn Progress,
    ) -> Result<(Arc<Loaded>, Explanation)> {
        self.ensure_own(&test)?;
        let best = warm.rounds.iter().position(|it| it.has_seen_pass(&test)).unwrap_or(0);
        if let Some(rounds) = warm.rounds.get_mut(best).filter(|_| repeat.is_none()) {
            return Ok(self.keep(rounds.explain(&test, against, progress)?));
        }
        let request = ExplainRequest {
            tests: self.request(vec![test]),
            good: GoodChoice::named(against, None),
            confirmation: self.confirmation,
            repeat,
            detail: Detail::Findings,
            ..ExplainRequest::default()
        };
        Ok(self.keep(explain_first(&request, progress)?))
    }

    fn keep(&self, (runs, explanation): (Runs, Explanation)) -> (Arc<Loaded>, Explanation) {
        let loaded = Arc::new(Loaded::new(runs, None));
        self.recordings.supersede(self.recordings.add(loaded.clone()));
        self.recordings.shrink_to(MAX_BYTES);
        (loaded, explanation)
    }

    /// The latest recording of a test, or of any test of a class.
    pub fn recording(&self, test: &TestQuery) -> Result<Option<Arc<Loaded>>> {
        self.ensure_own(test)?;
        let name = match test {
            TestQuery::Name(name) => name.clone(),
            TestQuery::Line { .. } => {
                let target = self.request(vec![test.clone()]).select()?.targets().swap_remove(0);
                if target.with_class { TestName::new(&target.name.class, "") } else { target.name }
            }
        };
        let is_meant = |it: TestName| {
            it.answers_to(&name)
                && (name.row.is_none() || name.row == it.row)
                && (name.parameters.is_none()
                    || it.parameters.is_none()
                    || name.parameters == it.parameters)
        };
        let mut newest_first = self.recordings.all().into_values().rev();
        Ok(newest_first.find(|it| it.runs.buggy.test().is_some_and(is_meant)))
    }

    /// What `generate` and `diff` start from. The guards are always on.
    pub fn search(&self, classes: Vec<ClassGlob>) -> (Workspace, GenerateRequest) {
        let workspace = Workspace::new(self.options.build.encoding);
        workspace.set_roots(vec![self.folder.clone()]);
        let request = GenerateRequest {
            root: self.folder.clone(),
            path: None,
            classes,
            classpath: self.options.classpath.clone(),
            build: self.options.build.clone(),
            search: SearchOptions::default(),
            force: false,
            all: false,
        };
        (workspace, request)
    }

    /// A folder to write tests into. Neither it nor a link in it may lead out of the project.
    pub fn output_folder(&self, given: &Path) -> Result<PathBuf> {
        let root = self.root()?;
        let folder = inside(&root, given)?;
        for entry in WalkDir::new(&folder).into_iter().flatten().filter(|it| it.path_is_symlink()) {
            inside(&root, entry.path())?;
        }
        Ok(folder)
    }

    fn request(&self, tests: Vec<TestQuery>) -> TestRequest {
        TestRequest { root: self.folder.clone(), near: None, tests, options: self.options.clone() }
    }

    fn watch_request(&self, tests: Vec<TestQuery>) -> WatchRequest {
        WatchRequest {
            tests: self.request(tests),
            confirmation: self.confirmation,
            detail: Detail::Findings,
            most_explained: 0,
            explains_again: false,
        }
    }

    /// The file is looked for as `TestIndex` will look for it.
    fn ensure_own(&self, test: &TestQuery) -> Result<()> {
        let TestQuery::Line { file, .. } = test else { return Ok(()) };
        let root = self.root()?;
        let mut meanings =
            [&self.folder, &root, Path::new(".")].into_iter().map(|it| it.join(file));
        let found = meanings.find_map(|it| dunce::canonicalize(it).ok());
        inside(&root, found.as_deref().unwrap_or(file)).map(drop)
    }
}

/// The sources of a recording that are no longer as they were, by their file names.
pub fn changed_since(recording: &Loaded) -> Vec<String> {
    let sources = &recording.runs.buggy.sources;
    let mut files = sources.all();
    files.retain(|file| {
        let today = sources.tree().encodings.read(file.path());
        !today.is_ok_and(|it| it.text == file.text().as_str())
    });
    files.iter().filter_map(|it| Some(it.path().file_name()?.to_string_lossy().into())).collect()
}

fn explain_first(request: &ExplainRequest, progress: &dyn Progress) -> Result<(Runs, Explanation)> {
    let mut first = None;
    let outcome = request.explain_each(progress, &mut |runs, explanation| {
        first = Some((runs, explanation));
        Err(OneIsEnough.into())
    });
    match first {
        Some(first) => Ok(first),
        None => Err(anyhow!(outcome?.notes.join("\n"))),
    }
}

/// Where a path leads from `root`, if that is below it. The path need not exist yet.
fn inside(root: &Path, given: &Path) -> Result<PathBuf> {
    let path = root.join(given);
    let real = || {
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
        let rest = path.strip_prefix(existing).ok()?;
        let mut real = dunce::canonicalize(existing).ok()?;
        real.extend(rest);
        rest.components().all(|it| matches!(it, Component::Normal(_))).then_some(real)
    };
    real()
        .filter(|it| it.starts_with(root))
        .with_context(|| format!("{} leads out of the project {}", given.display(), root.display()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn project() -> (tempfile::TempDir, Assistant) {
        let top = tempfile::tempdir().unwrap();
        fs::create_dir_all(top.path().join("project/src")).unwrap();
        let assistant = Assistant::new(&top.path().join("project"), Options::default(), None);
        (top, assistant.unwrap())
    }

    #[test]
    fn an_output_folder_stays_in_the_project() {
        let (top, assistant) = project();
        let root = assistant.root().unwrap();
        assert_eq!(assistant.output_folder("src/../a/b".as_ref()).unwrap(), root.join("a/b"));
        assert_eq!(assistant.output_folder(&root.join("src")).unwrap(), root.join("src"));
        for path in ["..".as_ref(), "../project2".as_ref(), "new/../../x".as_ref(), top.path()] {
            assert!(assistant.output_folder(path).is_err(), "{path:?}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn no_link_leads_out_of_the_project() {
        let (top, assistant) = project();
        std::os::unix::fs::symlink(top.path(), top.path().join("project/src/demo")).unwrap();
        std::os::unix::fs::symlink("../gone", top.path().join("project/dangling")).unwrap();
        for path in ["src/demo/new", "src", "dangling", "dangling/new"] {
            assert!(assistant.output_folder(path.as_ref()).is_err(), "{path}");
        }
    }
}
