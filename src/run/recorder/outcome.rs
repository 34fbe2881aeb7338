//! A test's verdict and recording, from what its framework said.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};

use super::Options;
use super::capture::Capture;
use super::confinement::Footprint;
use super::cut::{Owner, Pieces};
use super::episodes::Episode;
use super::jvm::Jvm;
use super::reach::{Shares, TestReach};
use super::server::Ending;
use crate::base::setting::Setting;
use crate::base::text::Encoding;
use crate::lang::frameworks::testing::first_report_of;
use crate::sources::project::{TestName, TestTarget};
use crate::traces::recording::Recording;
use crate::traces::trace::{Failure, SourceStamp, Verdict};

/// Where a JVM's classes came from.
#[derive(Clone)]
pub struct JvmOrigin {
    pub root: PathBuf,
    /// Those that the compiler read or wrote, some of which Git may ignore.
    pub source_folders: Vec<PathBuf>,
    pub encoding: Option<Encoding>,
    /// The JVM as its snapshot has it, if our launcher started it.
    pub jvm: Option<Jvm>,
}

/// A JVM that has ended, and what the outcomes of its tests share.
pub struct EndedJvm {
    pub capture: Capture,
    origin: JvmOrigin,
    /// Why a test that had not finished did not.
    interruption: String,
    was_stopped: bool,
    is_in_order: bool,
    ending: Ending,
    pieces: OnceCell<Pieces>,
    stamps: OnceCell<Vec<SourceStamp>>,
    shares: OnceCell<Shares>,
}

/// How one test ended.
#[derive(Clone)]
pub struct Outcome {
    pub target: TestTarget,
    pub verdict: Verdict,
    jvm: Rc<EndedJvm>,
    /// The episodes that the verdict rests on.
    episodes: Vec<usize>,
    earlier_rows: usize,
    /// What further runs of the test have shown.
    pub notes: Vec<String>,
}

impl EndedJvm {
    pub fn new(capture: Capture, origin: JvmOrigin, ending: Ending, options: &Options) -> Rc<Self> {
        let interruption = match ending {
            Ending::Capped => format!(
                "the cap of {} steps was reached; raise it with {}",
                options.max_steps,
                Setting::MaxSteps
            ),
            Ending::TimedOut => format!(
                "the test timed out after {} s; if it does not hang, raise {}",
                options.timeout.as_secs(),
                Setting::Timeout
            ),
            Ending::Exited(status) => {
                format!("the JVM ended during the test, as by System.exit ({status})")
            }
        };
        let was_stopped = !matches!(ending, Ending::Exited(_));
        Rc::new(Self {
            capture,
            origin,
            interruption,
            was_stopped,
            is_in_order: options.in_order,
            ending,
            pieces: OnceCell::new(),
            stamps: OnceCell::new(),
            shares: OnceCell::new(),
        })
    }

    /// Whether a test was still running when it ended.
    pub fn was_interrupted(&self) -> bool {
        self.was_stopped || self.capture.episodes.all.iter().any(|episode| episode.is_open)
    }

    pub fn has_ended_well(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }

    /// The tests that ran with a target's class, but which its sources did not show.
    pub fn unforeseen(&self, targets: &[TestTarget]) -> Vec<TestTarget> {
        let mut found: Vec<TestTarget> = Vec::new();
        for Episode { subject, .. } in &self.capture.episodes.all {
            if !subject.method.is_empty()
                && !targets.iter().chain(&found).any(|it| subject.is(it))
                && let Some(other) =
                    targets.iter().find(|it| it.with_class && subject.is_in_class_of(it))
            {
                let name = TestName::new(&subject.classes[0], &subject.method);
                found.push(TestTarget { name, declared: None, ..other.clone() });
            }
        }
        found
    }

    /// The names of the tests that the framework has found in a target's class.
    pub fn tests_beside(&self, target: &TestTarget) -> Vec<&str> {
        let own = self.capture.found.iter().filter(|it| it.is_in_class_of(target));
        own.map(|it| it.method.as_str()).collect()
    }

    /// `None` if the framework never came to this test.
    pub fn judge(self: &Rc<Self>, target: &TestTarget) -> Option<Result<Outcome>> {
        let all = &self.capture.episodes.all;
        let indexes = |is_it: &dyn Fn(&Episode) -> bool| {
            (0..all.len()).filter(|&it| is_it(&all[it])).collect::<Vec<_>>()
        };
        let (mut episodes, mut earlier_rows) = (indexes(&|it| it.subject.is(target)), 0);
        if let (Some(row), Some(&first)) = (target.name.row, episodes.first()) {
            let rows = all[first].subject.first_row..all[first].subject.first_row + episodes.len();
            if !rows.contains(&row) && !self.was_interrupted() {
                return Some(Err(anyhow!(
                    "no such test {}; its rows are {} to {}",
                    target.name,
                    rows.start,
                    rows.end - 1
                )));
            }
            earlier_rows = row.saturating_sub(rows.start).min(episodes.len() - 1);
            episodes = vec![episodes[earlier_rows]];
        }
        // A test that did not run takes its class's failure or skip. One that ran takes only a
        // failure that came after the last test of the class.
        let has_run = episodes.iter().any(|&it| all[it].skipped.is_none());
        let is_final = |&index: &usize| {
            !all[index..]
                .iter()
                .any(|it| it.subject.is_in_class_of(target) && !it.subject.method.is_empty())
        };
        let mut around = indexes(&|it| it.subject.holds(target));
        around.retain(|index| !has_run || is_final(index) && !all[*index].failures.is_empty());
        if episodes.is_empty() && around.is_empty() && !self.was_interrupted() {
            around = indexes(&|it| {
                it.subject.method.is_empty() && !it.failures.is_empty() && !is_about_filter(it)
            });
        }
        episodes.extend(around);
        let verdict = match self.verdict(&episodes) {
            Some(verdict) => verdict,
            None if self.ended_in_set_up_of(target) => Verdict::CutShort(self.interruption.clone()),
            None => return None,
        };
        Some(Ok(Outcome {
            target: target.clone(),
            verdict,
            jvm: self.clone(),
            episodes,
            earlier_rows,
            notes: Vec::new(),
        }))
    }

    fn verdict(&self, indexes: &[usize]) -> Option<Verdict> {
        let episodes = || indexes.iter().map(|&index| &self.capture.episodes.all[index]);
        let mut failures = episodes().flat_map(|episode| &episode.failures).cloned();
        Some(if let Some(first) = failures.next() {
            // Some releases of TestNG report a failure twice.
            let others = failures.filter(|it| *it != first || it.stack != first.stack);
            let suppressed = first.suppressed.iter().cloned().chain(others).collect();
            let cause = first.cause.clone().or_else(|| self.first_report(&first).map(Box::new));
            Verdict::Failed(Failure { suppressed, cause, ..first })
        } else if episodes().any(|episode| episode.is_open) {
            Verdict::CutShort(self.interruption.clone())
        } else if episodes().any(|episode| episode.skipped.is_none()) {
            Verdict::Passed
        } else {
            Verdict::Skipped(episodes().next()?.skipped.clone()?)
        })
    }

    /// The failure of an earlier test that this one merely refers to.
    fn first_report(&self, repeated: &Failure) -> Option<Failure> {
        let start = first_report_of(&repeated.message)?;
        let mut earlier = self.capture.episodes.all.iter().flat_map(|it| &it.failures);
        earlier.find(|it| it.message.starts_with(&start)).cloned()
    }

    /// Whether the JVM ended between tests, with nothing yet said about the last class to load.
    fn ended_in_set_up_of(&self, target: &TestTarget) -> bool {
        let Capture { episodes, runners, events, .. } = &self.capture;
        let has_begun =
            |runner: &String| episodes.all.iter().any(|it| it.subject.classes.contains(runner));
        let next = runners.iter().map(|(runner, _)| runner).find(|runner| !has_begun(runner));
        let has_exited_in_it = episodes.all.is_empty() && has_open_call(events);
        !episodes.all.iter().any(|it| it.is_open)
            && next == Some(&target.runner)
            && (self.was_stopped || has_exited_in_it)
    }
}

/// JUnit 4 reports a filter that matches nothing as a failure.
fn is_about_filter(episode: &Episode) -> bool {
    episode.failures.iter().any(|failure| failure.message.starts_with("No tests found matching"))
}

fn has_open_call(events: &[u8]) -> bool {
    use crate::traces::recording::events::{Event, Events};
    let mut events = Events::new(crate::base::bytes::ByteReader::new(events));
    let depths = std::iter::from_fn(|| events.next().ok()?).map(|event| match event {
        Event::Enter(_) => 1,
        Event::Exit(_) | Event::Thrown { handler: None, .. } => -1,
        _ => 0,
    });
    depths.sum::<i64>() > 0
}

impl Outcome {
    /// Whether the stack overflowed before the test failed.
    pub fn has_overflowed(&self) -> bool {
        self.episodes.iter().any(|&it| self.jvm.capture.episodes.all[it].has_overflowed)
    }

    /// How its JVM was started, unless that ran the classes which the user gave.
    pub fn jvm(&self) -> Option<&Jvm> {
        self.jvm.capture.jvm.as_ref().or(self.jvm.origin.jvm.as_ref())
    }

    /// That of its sources, if the user or the build has named one for all.
    pub fn encoding(&self) -> Option<Encoding> {
        self.jvm.origin.encoding
    }

    /// Whether a class that its JVM has recorded holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        self.jvm.capture.classes.iter().any(|class| finder.find(class).is_some())
    }

    pub fn class_folders(&self) -> impl Iterator<Item = &Path> {
        self.jvm.capture.folders.iter().map(PathBuf::as_path)
    }

    /// What it did outside its JVM.
    pub fn footprint(&self) -> Footprint {
        let kept = self.kept();
        self.jvm.capture.footprint(|episode| kept.contains(&Owner::Episode(episode)))
    }

    /// Whether it changed only temporary files, and reached no other program.
    pub fn stays_inside(&self) -> bool {
        let footprint = self.footprint();
        footprint.escapes().next().is_none()
            && footprint.files().all(|it| it.starts_with(&self.jvm.capture.temporary))
    }

    /// Whether its JVM loaded as many classes as a container such as Spring does, which takes seconds.
    pub fn has_heavy_start(&self) -> bool {
        const HUNDREDS_OF_CLASSES: usize = 25;
        self.jvm.capture.hundreds_of_classes >= HUNDREDS_OF_CLASSES
    }

    /// For a run with `Options::reach`. `None` if it did not finish, as then its JVM could not tell.
    pub fn reach(&self) -> Option<TestReach> {
        let Capture { reach, episodes, .. } = &self.jvm.capture;
        let shares = self.jvm.shares.get_or_init(|| Shares::of(reach, &episodes.all));
        let last = self.episodes.iter().max().filter(|_| self.interruption().is_none())?;
        let needed = (0..*last).filter(|&it| episodes.all[it].subject.is_needed_by(&self.target));
        let needed: Vec<_> = needed.chain(self.episodes.iter().copied()).collect();
        Some(shares.reach(reach, &episodes.all, &needed))
    }

    pub fn shares_jvm_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.jvm, &other.jvm)
    }

    pub fn ran_after(&self, other: &Self) -> bool {
        self.shares_jvm_with(other) && other.episodes.first() < self.episodes.first()
    }

    /// The project's classes that its JVM has loaded, if that recorded or followed them.
    pub fn classes(&self) -> &[Vec<u8>] {
        &self.jvm.capture.classes
    }

    pub fn is_capped(&self) -> bool {
        matches!(self.interruption(), Some(Ending::Capped))
    }

    /// Why it did not finish, if it did not.
    pub fn interruption(&self) -> Option<Ending> {
        matches!(self.verdict, Verdict::CutShort(_)).then_some(self.jvm.ending)
    }

    pub fn recording(&self) -> Result<Recording> {
        let EndedJvm { capture, origin, pieces, stamps, .. } = &*self.jvm;
        if pieces.get().is_none() {
            let _ = pieces.set(Pieces::of(capture)?);
        }
        let sources = stamps.get_or_init(|| capture.stamps(origin, &self.target.file));
        let kept = self.kept();
        let cut = |it: &Pieces| {
            it.cut(&capture.events, self.episodes.iter().max().copied(), |owner| {
                kept.contains(&owner)
            })
        };
        Ok(Recording {
            test: self.target.name.clone(),
            verdict: self.verdict.clone(),
            earlier_rows: self.earlier_rows,
            notes: [self.notes.clone(), capture.caveats(sources)].concat(),
            sources: sources.clone(),
            classes: capture.classes.clone(),
            events: pieces.get().map(cut).unwrap_or_default(),
        })
    }

    /// Its own episodes and those that it needs, and the set-up before them, their method and their class.
    fn kept(&self) -> rustc_hash::FxHashSet<Owner> {
        let all = &self.jvm.capture.episodes.all;
        let mut kept = rustc_hash::FxHashSet::from_iter([Owner::Before(0)]);
        kept.extend(self.episodes.is_empty().then_some(Owner::Before(all.len())));
        for (index, Episode { subject, .. }) in all.iter().enumerate() {
            let previous = index.checked_sub(1).map(|it| &all[it].subject);
            let starts_class = subject.classes.contains(&self.target.runner)
                && previous.is_none_or(|it| it.classes != subject.classes);
            let starts_method =
                subject.is(&self.target) && previous.is_none_or(|it| !it.is_same_test(subject));
            let is_earlier =
                self.jvm.is_in_order && self.episodes.first().is_some_and(|&it| index < it);
            if is_earlier || self.episodes.contains(&index) || subject.is_needed_by(&self.target) {
                kept.extend([Owner::Before(index), Owner::Episode(index)]);
            } else if starts_class || starts_method {
                kept.insert(Owner::Before(index));
            }
        }
        kept
    }
}
