//! A JVM that runs one test round after round, each time as another mutant. See `Mutants.java`.
//!
//! Classes are loaded once, so a round costs little more than the test. Static state outlives a
//! round, and so whoever believes one must follow it with a control.

mod probes;

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufReader;
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::capture::Capture;
use super::server::{CLASS, ROUND, Server, VISITED, receive, send};
use super::{EndedJvm, Ending, Interest, JvmOrigin, ParkedJvm};
use crate::base::bytes::{ByteReader, Parsed, Put};
use crate::base::progress::Progress;
use crate::lang::frameworks::mocks;
use crate::lang::jvm::ClassFile;
use crate::traces::trace::Verdict;

pub use probes::{MutationKind, MutationSite};

/// To skip a call, a probe has to branch, and we write no stack map frames for that.
pub const JVM_OPTIONS: [&str; 2] = ["-Djglean.mutants=true", "-Xverify:none"];

const NO_SITE: i32 = -1;
const FLIP: i32 = 0;
const JUMP: i32 = 1;

pub struct MutantJvm<'a> {
    jvm: ParkedJvm,
    interest: Interest<'a>,
    origin: JvmOrigin,
    /// The lines that get sites, by the names of their classes.
    lines: BTreeMap<String, BTreeSet<u32>>,
    /// Those of the classes that have loaded so far.
    pub sites: Vec<MutationSite>,
    has_begun: bool,
    /// Set once a round has not come to its end.
    is_lost: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    pub site: usize,
    pub change: SiteChange,
    /// From 1. `None` for every visit.
    pub visit: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SiteChange {
    Flip,
    Force { jumps: bool },
    Skip,
    Add(i32),
}

#[derive(Clone, Copy)]
pub struct RoundPlan {
    pub mutant: Option<Mutant>,
    /// Whether the other tests of the class run too.
    pub runs_all_tests: bool,
    /// For each test. A step is a call, or a turn of a loop.
    pub max_steps: u32,
}

#[derive(Default)]
pub struct Round {
    /// That of the test which the JVM is for. `None` if it did not come to one.
    pub verdict: Option<Verdict>,
    /// Those that ran to their end, in order.
    pub tests: Vec<TestVisits>,
}

pub struct TestVisits {
    pub id: String,
    /// `None` if it was skipped, or stopped for taking too many steps.
    pub passed: Option<bool>,
    /// Where a mutant last sent its branch.
    pub forced_jump: Option<bool>,
    pub steps: u32,
    /// By site, and only without a mutant. A branch counts its jumps in the second number.
    pub visits: BTreeMap<usize, [u32; 2]>,
}

impl<'a> MutantJvm<'a> {
    /// The JVM was started with [`JVM_OPTIONS`].
    pub fn new(
        jvm: ParkedJvm,
        interest: Interest<'a>,
        origin: JvmOrigin,
        lines: BTreeMap<String, BTreeSet<u32>>,
    ) -> Self {
        Self { jvm, interest, origin, lines, sites: Vec::new(), has_begun: false, is_lost: false }
    }

    /// The first round is the test as it is, whatever the plan. The only error is a cancellation.
    pub fn run(
        &mut self,
        plan: RoundPlan,
        deadline: Instant,
        progress: &dyn Progress,
    ) -> Result<Round> {
        let (mut capture, mut round) = (Capture::default(), Round::default());
        if self.is_lost {
            return Ok(round);
        }
        let ending = self.converse(plan, (&mut capture, &mut round.tests), deadline, progress);
        progress.proceed()?;
        if let Err(error) = ending {
            tracing::debug!("the mutants end early: {error:#}");
            self.is_lost = true;
        } else {
            let Interest { targets, options, .. } = self.interest;
            let ending = Ending::Exited(ExitStatus::default());
            let ended = EndedJvm::new(capture, self.origin.clone(), ending, options);
            round.verdict = ended.judge(&targets[0]).and_then(Result::ok).map(|it| it.verdict);
        }
        Ok(round)
    }

    fn converse(
        &mut self,
        plan: RoundPlan,
        (capture, tests): (&mut Capture, &mut Vec<TestVisits>),
        deadline: Instant,
        progress: &dyn Progress,
    ) -> Result<()> {
        let server =
            Server { interest: &self.interest, jvm_options: &[], stopped: OnceLock::new() };
        let stream = self.jvm.stream();
        if std::mem::replace(&mut self.has_begun, true) {
            send(stream, &plan.to_bytes())?;
        } else {
            send(stream, self.interest.targets[0].runner.as_bytes())?;
        }
        let mut input = BufReader::new(stream);
        loop {
            progress.proceed()?;
            let left = deadline.saturating_duration_since(Instant::now());
            ensure!(!left.is_zero(), "their time is up");
            stream.set_read_timeout(Some(left))?;
            let (kind, body) = receive(&mut input)?;
            let reply = match kind {
                ROUND => return Ok(()),
                CLASS => with_probes(&body, &self.lines, &mut self.sites),
                VISITED => {
                    let episodes = &capture.episodes;
                    let notice = episodes.notices.last().copied().flatten();
                    let episode = &episodes.all[notice.context("no test has ended")?.episode];
                    let passed = episode.skipped.is_none().then_some(episode.failures.is_empty());
                    tests.push(TestVisits::read(&body, episode.subject.id.clone(), passed)?);
                    None
                }
                _ => server.answer(kind, body, capture)?,
            };
            send(stream, &reply.unwrap_or_default())?;
        }
    }
}

fn with_probes(
    message: &[u8],
    lines: &BTreeMap<String, BTreeSet<u32>>,
    sites: &mut Vec<MutationSite>,
) -> Option<Vec<u8>> {
    let mut reader = ByteReader::new(message);
    let _location = reader.text().ok()?;
    let bytes = &message[reader.offset()..];
    let class = ClassFile::parse(bytes).ok()?;
    let name = class.name.replace('/', ".");
    if mocks::is_generated(&name) {
        return None;
    }
    probes::instrument((&class, bytes), lines.get(&name).unwrap_or(&BTreeSet::new()), sites)
}

impl RoundPlan {
    fn to_bytes(self) -> Vec<u8> {
        let (site, change, visit) = match self.mutant {
            None => (NO_SITE, 0, 0),
            Some(Mutant { site, change, visit }) => {
                let change = match change {
                    SiteChange::Flip | SiteChange::Skip => FLIP,
                    SiteChange::Force { jumps } => {
                        if jumps {
                            JUMP
                        } else {
                            -JUMP
                        }
                    }
                    SiteChange::Add(number) => number,
                };
                (site as i32, change, visit.unwrap_or(0))
            }
        };
        let mut bytes = Vec::new();
        for number in
            [self.runs_all_tests.into(), site as u32, change as u32, visit, self.max_steps]
        {
            bytes.u32(number);
        }
        bytes
    }
}

impl TestVisits {
    fn read(message: &[u8], id: String, passed: Option<bool>) -> Parsed<Self> {
        let mut reader = ByteReader::new(message);
        let (steps, has_overrun) = (reader.unsigned()? as u32, reader.unsigned()? > 0);
        let (has_forced, has_jumped) = (reader.unsigned()? > 0, reader.unsigned()? > 0);
        let forced_jump = has_forced.then_some(has_jumped);
        let mut visits = BTreeMap::<usize, [u32; 2]>::new();
        while !reader.is_empty() {
            let counter = reader.unsigned()? as usize;
            visits.entry(counter / 2).or_default()[counter % 2] = reader.unsigned()? as u32;
        }
        Ok(Self { id, passed: passed.filter(|_| !has_overrun), forced_jump, steps, visits })
    }
}
