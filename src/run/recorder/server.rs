//! Answers the agent of one JVM. The other end is `Link.java`.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::capture::Capture;
use super::confinement::gates::{self, JdkGate};
use super::confinement::{Act, exits, resolved};
use super::episodes::TestIdentity;
use super::jvm::Jvm;
use super::reach::entrances;
use super::{Options, hooks, sightings};
use crate::base::bytes::ByteReader;
use crate::base::paths::canonical;
use crate::lang::frameworks::mocks;
use crate::lang::jvm::ClassFile;
use crate::run::build::is_module_jar;
use crate::sources::project::TestTarget;
use crate::traces::recording::MAX_BYTES;

const HOOK: u8 = 0;
const LOCATION: u8 = 1;
pub const CLASS: u8 = 2;
const EVENTS: u8 = 3;
const LAST_EVENTS: u8 = 4;
const NOTICE: u8 = 5;
const WANTED: u8 = 6;
const JVM: u8 = 7;
const ISOLATED: u8 = 8;
const GATE: u8 = 9;
const ACT: u8 = 10;
const LOADING: u8 = 11;
const READY: u8 = 12;
const READ: u8 = 13;
const STRETCH: u8 = 14;
pub const VISITED: u8 = 15;
pub const ROUND: u8 = 16;
const FRAMEWORK: u8 = 17;

/// While new classes load, as when a framework starts, a test gets up to this many times its limit.
const MAX_EXTENSION: u32 = 10;

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Capped,
}

/// Says which classes to trace and which tests to run.
pub struct Interest<'a> {
    pub root: &'a Path,
    /// Stands for the root, where classes are concerned.
    pub stage: &'a Path,
    pub targets: &'a [TestTarget],
    /// Jars that hold project code. Folders of classes always count as that.
    pub project_jars: &'a [PathBuf],
    pub options: &'a Options,
}

/// What the threads that serve the connections share.
pub struct Server<'a> {
    pub interest: &'a Interest<'a>,
    pub jvm_options: &'a [String],
    pub stopped: OnceLock<Ending>,
}

pub fn gates_for(options: &Options) -> Vec<JdkGate> {
    if options.reach { [exits(), entrances()].concat() } else { exits() }
}

impl Server<'_> {
    /// A JVM that `is_ready` has asked for its classes already.
    pub fn serve(&self, stream: TcpStream, mut is_ready: bool) -> Capture {
        let mut capture = Capture::default();
        let mut converse = || loop {
            if is_ready {
                let mut seen = rustc_hash::FxHashSet::default();
                let classes = self.interest.targets.iter().map(|it| it.runner.as_str());
                let classes: Vec<_> = classes.filter(|it| seen.insert(*it)).collect();
                send(&stream, classes.join("\n").as_bytes())?;
            }
            self.converse(&stream, &mut capture)?;
            is_ready = true;
        };
        // Every conversation ends in an error: the JVM hangs up when it exits.
        let _: Result<()> = converse();
        let _ = stream.shutdown(Shutdown::Both);
        capture
    }

    /// Answers until a launcher of ours asks for its classes.
    pub fn converse(&self, stream: &TcpStream, capture: &mut Capture) -> Result<()> {
        let mut input = BufReader::new(stream);
        let (mut last_progress, mut reports, mut was_warned) = (Instant::now(), 0, false);
        let (limit, mut last_report) = (self.interest.options.timeout, Instant::now());
        loop {
            // The time limit starts anew whenever the JVM reports on a test. The agent sends events
            // several times a second, so a read that times out also means that the JVM hangs.
            stream.set_read_timeout((reports > 0).then_some(limit))?;
            let received = receive(&mut input);
            let now = capture.runners.len() + capture.episodes.notices.len();
            if now != reports {
                (last_progress, last_report, reports) = (Instant::now(), Instant::now(), now);
            } else if matches!(received, Ok((LOADING, _)))
                && last_report.elapsed() / MAX_EXTENSION < limit
            {
                last_progress = Instant::now();
            }
            let is_late = reports > 0 && last_progress.elapsed() >= limit;
            let (kind, body) = received.inspect_err(|_| self.stop_if(is_late, Ending::TimedOut))?;
            if kind == READY {
                return Ok(());
            }
            let mut reply = self.answer(kind, body, capture)?.unwrap_or_default();
            // The agent gets no reply, so the test cannot go on to a verdict that its trace lacks.
            if kind == LAST_EVENTS {
                self.stop_if(true, if was_warned { Ending::TimedOut } else { Ending::Capped });
                bail!("the test has been stopped");
            }
            // Tell the agent that time is up. It answers with its threads' stacks as its last events.
            if is_late && kind == EVENTS {
                self.stop_if(was_warned, Ending::TimedOut);
                (reply, was_warned) = (vec![1], true);
            }
            send(stream, &reply)?;
        }
    }

    fn stop_if(&self, is_over: bool, ending: Ending) {
        if is_over {
            let _ = self.stopped.set(ending);
        }
    }

    pub fn answer(
        &self,
        kind: u8,
        body: Vec<u8>,
        capture: &mut Capture,
    ) -> Result<Option<Vec<u8>>> {
        let (reader, targets) = (&mut ByteReader::new(&body), self.interest.targets);
        let yes = |is_true: bool| is_true.then(|| vec![1]);
        match kind {
            HOOK => return Ok(hooks::instrument(&body)),
            FRAMEWORK if self.interest.options.trace => return Ok(sightings::instrument(&body)),
            LOCATION => return Ok(yes(self.is_project(&String::from_utf8_lossy(&body)))),
            CLASS | ISOLATED => {
                let location = path_of(&reader.text()?).unwrap_or_default();
                capture.folders.insert(location.clone());
                let (bytes, location) = (&body[reader.offset()..], self.unstaged(&location));
                return Ok(self.add_class(bytes, &location, kind == CLASS, capture));
            }
            WANTED => {
                let test = TestIdentity::read(reader)?;
                let wants = |it: &TestTarget| {
                    test.is(it) || test.is_named_by(it) || it.with_class && test.is_in_class_of(it)
                };
                let Options { is_dry, in_order, .. } = self.interest.options;
                let position = targets.iter().position(wants).filter(|_| !is_dry);
                let rank = position.map_or(0, |it| if *in_order { it as u32 + 1 } else { 1 });
                capture.found.push(test);
                return Ok(Some(rank.to_be_bytes().into()));
            }
            GATE => match gates::install(&gates_for(self.interest.options), &body) {
                Ok(gated) => return Ok(Some(gated)),
                Err(_) => self.admit(Act::Unwatched, Path::new(""), capture)?,
            },
            ACT => self.admit(Act::read(reader)?, Path::new(&reader.text()?), capture)?,
            READ => {
                let file = self.unstaged(&resolved(Path::new(&reader.text()?)));
                if let Ok(path) = file.strip_prefix(self.interest.root) {
                    let spot = capture.reach.add_file(path, reader.count()? > 0);
                    return Ok(Some(spot.to_be_bytes().into()));
                }
            }
            STRETCH => capture.reach.end_stretch(reader, &capture.episodes)?,
            FRAMEWORK => {}
            LOADING => capture.hundreds_of_classes += 1,
            NOTICE => capture.episodes.add_notice(reader)?,
            JVM => capture.jvm = Jvm::read(reader, self.jvm_options)?,
            EVENTS | LAST_EVENTS => capture.events.extend(body),
            _ => return Err(reader.damage("an unknown message").into()),
        }
        Ok(None)
    }

    /// An error ends the conversation, and so halts the JVM before it can do the act.
    fn admit(&self, act: Act, temporary: &Path, capture: &mut Capture) -> Result<()> {
        match &self.interest.options.confinement {
            Some(confinement) => ensure!(confinement.admit(&act, temporary), "it tried to {act}"),
            None => {
                let Interest { root, stage, .. } = self.interest;
                let folders =
                    [root, stage, &*resolved(temporary), Path::new("/dev")].map(Path::to_owned);
                capture.reach.add_act(&act, |file| folders.iter().any(|it| file.starts_with(it)));
                capture.temporary = resolved(temporary);
                capture.note_act(act);
            }
        }
        Ok(())
    }

    /// The class with its probes, if it is to have any. Its loader may not see them.
    fn add_class(
        &self,
        bytes: &[u8],
        location: &Path,
        sees_probes: bool,
        capture: &mut Capture,
    ) -> Option<Vec<u8>> {
        let Interest { targets, options, .. } = self.interest;
        let class =
            ClassFile::parse(bytes).inspect_err(|damage| capture.note_unreadable(damage)).ok()?;
        let name = class.name.replace('/', ".");
        let is_runner = sees_probes && capture.note_class(&class, location, targets);
        if options.reach && !options.trace && !mocks::is_generated(&name) {
            capture.classes.push(bytes.into());
            capture.reach.add_class((&class, bytes), is_runner, sees_probes)
        } else if !sees_probes {
            capture.isolated.push(name);
            None
        } else if options.trace {
            capture.trace_class(&class, bytes, location, targets, options.abridged.is_some())
        } else {
            None
        }
    }

    /// Whether classes from this `file:` URL are traced.
    fn is_project(&self, url: &str) -> bool {
        path_of(url).is_some_and(|path| {
            path.is_dir()
                || is_module_jar(&path) && self.unstaged(&path).starts_with(self.interest.root)
                || self.interest.project_jars.contains(&path)
        })
    }

    fn unstaged(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.interest.stage).map_or(path.into(), |it| self.interest.root.join(it))
    }
}

fn path_of(url: &str) -> Option<PathBuf> {
    canonical(&url::Url::parse(url).ok()?.to_file_path().ok()?).ok()
}

pub fn send(mut stream: &TcpStream, reply: &[u8]) -> io::Result<()> {
    stream.write_all(&[&(reply.len() as u32).to_be_bytes()[..], reply].concat())
}

pub fn receive(input: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 5];
    input.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let length = u64::from(u32::from_be_bytes(length));
    let mut body = Vec::new();
    input.take(length.min(MAX_BYTES)).read_to_end(&mut body)?;
    if body.len() as u64 == length {
        Ok((kind, body))
    } else {
        Err(io::ErrorKind::InvalidData.into())
    }
}
