//! One round: compile what has changed, run the tests that it affects, and show their verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use roaring::RoaringBitmap;

use super::changes::ChangeFilter;
use super::plan::{ClassPlan, Planner};
use super::watched::WatchedTests;
use super::{Board, Listener, TestRow, WatchRequest};
use crate::base::display::counted;
use crate::base::panics::contained;
use crate::base::progress::{Cancelled, Progress};
use crate::lang::java::{CompileError, CompileErrors};
use crate::run::live::{ClassKey, Memory, Program, Saves, Wake};
use crate::run::recorder::{Options, Outcome};
use crate::run::tracked_though_ignored;
use crate::run::workbench::{FileHashes, LeftOut, Outcomes, SuiteRunner, Workbench, hash_of};
use crate::sources::project::{CONFIG_FILE, TestIndex, TestTarget, is_source};

pub struct LiveRun<'a> {
    pub request: WatchRequest,
    pub listener: Box<dyn Listener + 'a>,
    pub suite: SuiteRunner,
    pub memory: Memory,
    pub saves: Arc<Saves>,
    pub tests: WatchedTests,
    filter: ChangeFilter,
    /// The latest that compiled, and the facts that are true of it.
    program: Option<Arc<Program>>,
    holding: RoaringBitmap,
    /// The names of the tests that are to run in any case.
    pub wanted: BTreeSet<String>,
    /// The failures that are still to be explained.
    pub unexplained: Vec<TestTarget>,
    /// What has happened since verdicts were last shown in full. `None` if nothing has.
    news: Option<News>,
    errors: Vec<CompileError>,
    /// A test like those that the next round will most likely run.
    likely: Option<TestTarget>,
}

struct News {
    since: Instant,
    changed: BTreeSet<PathBuf>,
    ran: BTreeSet<(ClassKey, String)>,
}

impl News {
    fn since(since: Instant) -> Self {
        Self { since, changed: BTreeSet::new(), ran: BTreeSet::new() }
    }
}

impl<'a> LiveRun<'a> {
    /// A `warm` workbench is shared if it is for the same build.
    pub fn open(
        request: WatchRequest,
        saves: Arc<Saves>,
        listener: Box<dyn Listener + 'a>,
        warm: Option<&Arc<Workbench>>,
    ) -> Result<Self> {
        let (suite, memory, tests) = open_project(&request, warm)?;
        // What failed in an earlier process has not been explained to this one's user.
        let failed = memory.records().filter(|it| it.standing.is_bad() && it.escape.is_none());
        Ok(Self {
            wanted: failed.map(|it| it.target.name.to_string()).collect(),
            request,
            listener,
            suite,
            memory,
            saves,
            tests,
            filter: ChangeFilter::default(),
            program: None,
            holding: RoaringBitmap::new(),
            unexplained: Vec::new(),
            news: Some(News::since(Instant::now())),
            errors: Vec::new(),
            likely: None,
        })
    }

    /// Starts afresh if `jglean.toml` now asks for another build. After a mistake in it, nothing changes.
    pub fn follow_config(&mut self, wake: &Wake) -> Result<()> {
        if !wake.paths.iter().any(|it| it.ends_with(CONFIG_FILE)) {
            return Ok(());
        }
        match open_project(&self.request, None) {
            Ok((_, memory, _)) if memory.is_for_same_runs(&self.memory) => {}
            Ok(opened) => {
                (self.suite, self.memory, self.tests) = opened;
                (self.program, self.news) = (None, Some(News::since(Instant::now())));
            }
            Err(error) => self.listener.warn(&format!("{error:#}"))?,
        }
        Ok(())
    }

    fn root(&self) -> PathBuf {
        self.suite.runner.root.clone()
    }

    /// Takes in what has changed, as work for the next round. Returns today's inputs.
    pub fn look(&mut self, (wake, since): (Wake, Instant)) -> FileHashes {
        let (root, inputs) = (self.root(), self.suite.inputs());
        let changed = self.filter.look(&root, (&inputs, &wake.paths, since), &mut self.memory);
        self.tests.note_changes(&root, &changed, &inputs);
        if !changed.is_empty() || !wake.wanted.is_empty() {
            let news = self.news.get_or_insert(News::since(since));
            news.since = since;
            news.changed.extend(changed);
            self.wanted.extend(wake.wanted);
        }
        inputs
    }

    /// A cancelled round leaves what it has not done to the next.
    pub fn round(&mut self, wake: (Wake, Instant), progress: &dyn Progress) -> Result<()> {
        let inputs = self.look(wake);
        if self.news.is_none() && self.unexplained.is_empty() {
            return Ok(());
        }
        let outcome = self.work(&inputs, progress);
        self.memory.save(&self.root())?;
        self.filter.end_round();
        outcome
    }

    /// A round that no save has started. It shows the verdicts even if nothing has changed.
    pub fn asked_round(&mut self, wake: (Wake, Instant), progress: &dyn Progress) -> Result<()> {
        let inputs = self.look(wake);
        self.news.get_or_insert(News::since(Instant::now())).since = Instant::now();
        let outcome = self.work(&inputs, progress);
        self.memory.save(&self.root())?;
        outcome
    }

    fn work(&mut self, inputs: &FileHashes, progress: &dyn Progress) -> Result<()> {
        loop {
            if self.news.is_some() {
                self.errors.clear();
                match contained(|| self.bring_up_to_date(inputs, progress)) {
                    // Ctrl-C also kills the JVMs, so what has come of them is not believed.
                    _ if self.saves.is_stopped() => return Err(Cancelled.into()),
                    Err(error) if error.is::<Cancelled>() => return Err(error),
                    Err(error) => self.add_error(&error),
                    Ok(()) => {}
                }
                self.show(true)?;
                self.news = None;
            }
            if !self.errors.is_empty() || !self.explain_failures(inputs, progress)? {
                return Ok(());
            }
            self.news = Some(News::since(Instant::now()));
        }
    }

    /// Whether a test has failed, and no file has changed since.
    pub fn fails_today(&mut self, target: &TestTarget) -> bool {
        let record = self.memory.record_of(target).filter(|it| it.standing.is_bad());
        self.news.is_none() && record.is_some_and(|it| it.facts.is_subset(&self.holding))
    }

    /// Starts what the next round will need.
    pub fn stand_by(&mut self, progress: &dyn Progress) {
        let likely = self.likely.as_ref().or(self.memory.records().map(|it| &it.target).next());
        if let Some(target) = likely
            && let Err(error) =
                contained(|| self.suite.stand_by(target, &verdicts_only(&self.suite), progress))
        {
            tracing::debug!("nothing stands by: {error:#}");
        }
    }

    fn add_error(&mut self, error: &anyhow::Error) {
        let message = format!("{error:#}");
        let general = CompileError { path: PathBuf::new(), line: 0, message, code: String::new() };
        let all = error.downcast_ref().map_or(vec![general], |it: &CompileErrors| it.all.clone());
        for error in all {
            self.errors.extend((!self.errors.contains(&error)).then_some(error));
        }
    }

    fn bring_up_to_date(&mut self, inputs: &FileHashes, progress: &dyn Progress) -> Result<()> {
        let mut classes = self.tests.classes(&self.suite)?;
        self.forget_gone(&classes);
        let firsts: Vec<_> = classes.values().map(|it| it[0].clone()).collect();
        ensure!(!firsts.is_empty(), "{} has no tests", self.root().display());
        let (root, products) = (self.root(), &self.memory.products);
        let snapshot = self.suite.compile(&firsts, (inputs, products), progress)?.clone();
        let mut inputs = inputs.clone();
        if !self.program.as_ref().is_some_and(|it| it.has_model_of(&snapshot)) {
            // A new model may name files that Git ignores. They are no change of the user's.
            let (fresh, touched) = (self.suite.inputs(), self.saves.touched());
            let is_touched = |path: &PathBuf| touched.iter().any(|it| path.starts_with(it));
            inputs.retain(|path, _| fresh.contains_key(path) || is_touched(path));
            let new = fresh
                .into_iter()
                .filter(|(path, _)| !inputs.contains_key(path) && !is_touched(path));
            inputs.extend(Vec::from_iter(new));
            self.memory.history.adopt(&root, inputs.clone());
        }
        let tests = firsts.iter().filter_map(|it| it.file.strip_prefix(&root).ok());
        let apart = tests.chain(products.iter().map(PathBuf::as_path)).collect();
        let program = Arc::new(Program::new(&snapshot, &inputs, &apart, self.program.as_deref()));
        self.program = Some(program.clone());
        classes.retain(|_, targets| self.suite.includes(&targets[0]));
        self.forget_gone(&classes);
        self.hold(&program);

        let planner = Planner {
            memory: &self.memory,
            holding: &self.holding,
            wanted: &self.wanted,
            repeats_outside: !self.request.tests.tests.is_empty(),
            changed: &self.news.iter().flat_map(|it| it.changed.clone()).collect(),
        };
        for (index, batch) in planner.batches(&classes).into_iter().enumerate() {
            self.show(false)?;
            self.likely =
                batch[0].targets.first().filter(|_| index == 0).cloned().or(self.likely.take());
            self.run(&batch, &program, progress)?;
            self.hold(&program);
        }
        self.wanted.clear();
        Ok(())
    }

    fn hold(&mut self, program: &Program) {
        self.holding = self.memory.facts.holding(program);
        self.memory.note_passes(&self.holding);
    }

    fn forget_gone(&mut self, classes: &BTreeMap<ClassKey, Vec<TestTarget>>) {
        self.memory.empty.retain(|key, _| classes.contains_key(key));
        self.memory.classes.retain(|key, records| {
            let Some(declared) = classes.get(key) else { return false };
            let is_declared =
                |target: &TestTarget| declared.iter().any(|it| it.name == target.name);
            records.retain(|_, it| !it.target.is_declared_test || is_declared(&it.target));
            true
        });
        self.unexplained.retain(|it| self.memory.record_of(it).is_some());
    }

    fn run(
        &mut self,
        batch: &[ClassPlan],
        program: &Program,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut options = verdicts_only(&self.suite);
        let patience = batch.iter().map(|it| it.patience).collect::<Option<Vec<_>>>();
        let patience =
            patience.and_then(|it| it.into_iter().max()).filter(|it| *it < options.timeout);
        options.timeout = patience.unwrap_or(options.timeout);
        let targets: Vec<_> = batch.iter().flat_map(|it| it.targets.clone()).collect();
        progress.stage(&format!("Running {}", counted(targets.len(), "test", "tests")), None);
        let Outcomes { ran, missed } = self.suite.run(&targets, &options, progress)?;
        ensure!(!self.saves.is_stopped(), Cancelled);

        ran.chunk_by(Outcome::shares_jvm_with).for_each(|it| self.note_products(&it[0]));
        for outcome in &ran {
            let (target, name) = (&outcome.target, outcome.target.name.to_string());
            let before = self.memory.record_of(target).filter(|it| it.standing.is_bad());
            let before = before.map(|it| it.message.clone());
            let record = self.memory.add(outcome, program, &self.holding);
            if let Some(patience) = patience.filter(|_| record.has_timed_out) {
                let seconds = patience.as_secs();
                record.message = Some(format!(
                    "it has not ended in {seconds} s, far longer than it took before"
                ));
            }
            let is_news = before.as_ref() != Some(&record.message)
                || self.wanted.remove(&name)
                || self.request.explains_again;
            let is_pending = self.unexplained.iter().any(|it| it.is_same(target));
            // Explaining would run it again and again.
            let may_repeat = record.escape.is_none() || !self.request.tests.tests.is_empty();
            if !record.standing.is_bad() {
                self.unexplained.retain(|it| !it.is_same(target));
            } else if is_news && !is_pending && may_repeat {
                self.unexplained.push(record.target.clone());
            }
            self.wanted.remove(&name);
            self.news
                .iter_mut()
                .for_each(|it| _ = it.ran.insert((target.class_key(), name.clone())));
        }
        let troubled = missed.iter().filter(|(_, error)| !error.is::<LeftOut>());
        troubled.clone().for_each(|(_, error)| self.add_error(error));
        let troubled = BTreeSet::from_iter(troubled.map(|(target, _)| target.class_key()));
        for plan in batch.iter().filter(|it| !troubled.contains(&it.key)) {
            self.forget_unrun(plan, &ran, program);
        }
        // A test may have read such a file before or after it was saved.
        for path in self.saves.touched().difference(&self.memory.products) {
            self.memory.facts.distrust(path);
        }
        Ok(())
    }

    /// Drops the tests that the framework no longer finds.
    fn forget_unrun(&mut self, plan: &ClassPlan, ran: &[Outcome], program: &Program) {
        let own = ran
            .iter()
            .map(|it| &it.target)
            .filter(|it| (&it.file, &it.runner) == (&plan.key.0, &plan.key.1));
        let has_run = BTreeSet::from_iter(own.map(|it| it.name.to_string()));
        let was_asked = |target: &TestTarget| {
            plan.targets.iter().any(|it| it.with_class || it.name == target.name)
        };
        let records = self.memory.classes.entry(plan.key.clone()).or_default();
        records.retain(|name, it| has_run.contains(name) || !was_asked(&it.target));
        self.memory.empty.remove(&plan.key);
        if records.is_empty() {
            let facts =
                [program.setting, program.shape_of(&plan.key.1).unwrap_or(program.everything)];
            let facts = facts.into_iter().map(|it| self.memory.facts.add(it)).collect();
            self.memory.empty.insert(plan.key.clone(), facts);
        }
    }

    /// What the tests of a JVM have written is no change of the user's.
    fn note_products(&mut self, outcome: &Outcome) {
        let (root, footprint) = (self.root(), outcome.footprint());
        for path in footprint.files().filter_map(|it| it.strip_prefix(&root).ok()) {
            if !is_source(path) && !root.join(path).is_dir() {
                self.memory.products.insert(path.into());
                self.filter.accept(path, hash_of(&root.join(path)));
            }
        }
    }

    fn show(&mut self, is_complete: bool) -> Result<()> {
        let Some(news) = &self.news else { return Ok(()) };
        let mut tests = Vec::new();
        for (key, records) in &self.memory.classes {
            tests.extend(records.iter().map(|(name, it)| TestRow {
                name: name.clone(),
                file: it.target.file.clone(),
                line: self.tests.index.line_of(&it.target),
                standing: it.standing,
                message: it.message.clone(),
                failed_at: it.failed_at,
                duration: it.duration,
                has_run: news.ran.contains(&(key.clone(), name.clone())),
                is_out_of_date: !it.facts.is_subset(&self.holding),
                is_flaky: it.is_flaky,
                escape: it.escape.clone().filter(|_| self.request.tests.tests.is_empty()),
                lines: it.lines.clone(),
            }));
        }
        self.listener.show(Board {
            root: self.root(),
            is_complete,
            changed: news.changed.clone(),
            elapsed: news.since.elapsed(),
            tests,
            errors: self.errors.clone(),
            program: self.program.clone(),
            facts: self.memory.facts.clone(),
        })
    }
}

fn open_project(
    request: &WatchRequest,
    warm: Option<&Arc<Workbench>>,
) -> Result<(SuiteRunner, Memory, WatchedTests)> {
    let (root, near, options) = request.tests.project()?;
    let index = TestIndex::new(&root, options.build.encoding).with(tracked_though_ignored(&root));
    let is_alike = |it: &&Arc<Workbench>| {
        it.root == root && format!("{:?}", it.options) == format!("{options:?}")
    };
    let bench = warm.filter(is_alike).cloned().unwrap_or_else(|| Workbench::new(&root, options));
    let queries = &request.tests.tests;
    let suite = SuiteRunner::new(&bench, !queries.is_empty())?;
    let mut tests = WatchedTests::new(index, near.clone(), queries.clone())?;
    // A project without a build is a mistake that no save will mend.
    tests.classes(&suite)?;
    Ok((suite, Memory::recall(&bench, (&near, queries))?, tests))
}

fn verdicts_only(suite: &SuiteRunner) -> Options {
    Options { trace: false, reach: true, ..suite.runner.bench.options.clone() }
}
