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
use super::session::Ending;
use crate::base::setting::Setting;
use crate::lang::frameworks::testing::first_report_of;
use crate::run::Jdk;
use crate::run::build::CompileError;
use crate::sources::project::{TestName, TestTarget};
use crate::traces::recording::Recording;
use crate::traces::trace::{Failure, SourceStamp, Verdict};

const MAX_QUOTED_LINES: usize = 25;

/// A JVM that has ended, and what the outcomes of its tests share.
pub struct EndedJvm {
    pub capture: Capture,
    root: PathBuf,
    encoding: Option<crate::base::text::Encoding>,
    /// Why a test that had not finished did not.
    interruption: String,
    was_stopped: bool,
    ending: Ending,
    pieces: OnceCell<Pieces>,
    stamps: OnceCell<Vec<SourceStamp>>,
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
    pub(super) notes: Vec<String>,
}

impl EndedJvm {
    pub fn new(capture: Capture, root: &Path, ending: Ending, options: &Options) -> Rc<Self> {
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
            root: root.into(),
            encoding: options.build.encoding,
            interruption,
            was_stopped,
            ending,
            pieces: OnceCell::new(),
            stamps: OnceCell::new(),
        })
    }

    /// Whether a test was still running when it ended.
    pub fn was_interrupted(&self) -> bool {
        self.was_stopped || self.capture.episodes.all.iter().any(|episode| episode.is_open)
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
                let name = TestName::new(&other.name.class, &subject.method);
                found.push(TestTarget { name, declared: None, ..other.clone() });
            }
        }
        found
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
        // What befalls a class befalls its tests, but for those that had passed when others went on.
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
    /// How its JVM was started, if a build tool did that.
    pub fn jvm(&self) -> Option<&Jvm> {
        self.jvm.capture.jvm.as_ref()
    }

    /// What it did outside its JVM.
    pub fn footprint(&self) -> Footprint {
        let kept = self.kept();
        self.jvm.capture.footprint(|episode| kept.contains(&Owner::Episode(episode)))
    }

    /// Why it did not finish, if it did not.
    pub(super) fn interruption(&self) -> Option<Ending> {
        matches!(self.verdict, Verdict::CutShort(_)).then_some(self.jvm.ending)
    }

    pub fn recording(&self) -> Result<Recording> {
        let EndedJvm { capture, root, pieces, stamps, .. } = &*self.jvm;
        if pieces.get().is_none() {
            let _ = pieces.set(Pieces::of(capture)?);
        }
        let sources =
            stamps.get_or_init(|| capture.stamps(root, self.jvm.encoding, &self.target.file));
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
            if self.episodes.contains(&index) || subject.is_needed_by(&self.target) {
                kept.extend([Owner::Before(index), Owner::Episode(index)]);
            } else if starts_class || starts_method {
                kept.insert(Owner::Before(index));
            }
        }
        kept
    }
}

/// Why no test ran, going by what the build or the JVM printed.
pub fn never_ran(test: &TestName, jdk: &Jdk, output: &str) -> anyhow::Error {
    let says = |words: &[&str]| words.iter().any(|word| output.contains(word));
    let quoted = quote(output);
    if says(&["COMPILATION ERROR", "Compilation failure", "Compilation failed"]) {
        CompileError(quoted).into()
    } else if says(&["UnsupportedClassVersionError"]) {
        let java = jdk.java.display();
        anyhow!("a class is too new for {java}; set JAVA_HOME to a later JDK:\n{quoted}")
    } else if has_build_failed(output) {
        anyhow!("the build failed before {test} ran:\n{quoted}")
    } else {
        let advice = format!(
            "its framework or the build does not take it for a test, or leaves it out. \
             Name a profile or a property with {}",
            Setting::BuildArgs
        );
        anyhow!("{}", format!("{test} did not run: {advice}\n{quoted}").trim_end())
    }
}

pub fn has_build_failed(output: &str) -> bool {
    output.contains("BUILD FAIL") || output.contains("[ERROR]") && !output.contains("BUILD SUCCESS")
}

/// The lines of a tool's output that say what went wrong.
fn quote(output: &str) -> String {
    let is_noise = |line: &str| {
        let starts =
            ["at ", "Picked up ", "[INFO]", "[WARNING]", "[ERROR] Re-run", "[ERROR] To see"];
        line.is_empty() || starts.iter().any(|start| line.starts_with(start))
    };
    let lines = output.lines().take_while(|line| !line.starts_with("* Try:"));
    let lines: Vec<&str> = lines.filter(|line| !is_noise(line.trim())).collect();
    let is_error =
        |line: &&str| ["[ERROR]", "error:", "FAILURE:"].iter().any(|it| line.contains(it));
    let first_error = lines.iter().position(is_error);
    let start = first_error.unwrap_or(lines.len().saturating_sub(MAX_QUOTED_LINES));
    // Maven ends by listing the compiler's errors once more.
    let is_new = |(at, line): &(usize, &&str)| *at == 0 || !line.contains("Compilation failure");
    let quoted = lines[start..].iter().enumerate().take_while(is_new).take(MAX_QUOTED_LINES);
    quoted.map(|(_, line)| *line).collect::<Vec<_>>().join("\n")
}
