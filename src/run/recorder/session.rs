//! Runs one command, and serves the agents of the JVMs that it starts. The other end is `Link.java`.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::capture::Capture;
use super::confinement::{Act, exits, gates};
use super::episodes::TestIdentity;
use super::gate::Gate;
use super::jvm::Jvm;
use super::{Options, hooks};
use crate::base::bytes::ByteReader;
use crate::base::progress::Progress;
use crate::lang::frameworks::plumbing::TEST_TOOLS;
use crate::lang::jvm::ClassFile;
use crate::run::build::is_module_jar;
use crate::run::process::{POLL, Process};
use crate::sources::project::TestTarget;
use crate::traces::recording::MAX_BYTES;

const HOOK: u8 = 0;
const LOCATION: u8 = 1;
const CLASS: u8 = 2;
const EVENTS: u8 = 3;
const LAST_EVENTS: u8 = 4;
const NOTICE: u8 = 5;
const WANTED: u8 = 6;
const JVM: u8 = 7;
const ISOLATED: u8 = 8;
const GATE: u8 = 9;
const ACT: u8 = 10;
const LOADING: u8 = 11;

/// While new classes load, as when a framework starts, a test gets up to this many times its limit.
const MAX_EXTENSION: u32 = 10;
/// Far more than probes add to the JVM's 1 MB.
const LARGE_STACK: &str = "-Xss256m";

pub struct Session {
    gate: Gate,
    /// Only its owner can read it.
    _options_file: NamedTempFile,
    /// The first loads the agent.
    pub jvm_options: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Capped,
}

pub struct RunResult {
    pub ending: Ending,
    pub output: String,
    /// One for each JVM.
    pub captures: Vec<Capture>,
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
struct Server<'a> {
    interest: &'a Interest<'a>,
    jvm_options: &'a [String],
    stopped: OnceLock<Ending>,
}

impl Session {
    /// `describe` has each JVM say how it was started.
    pub fn open(agent: &Path, scratch: &Path, options: &Options, describe: bool) -> Result<Self> {
        let (gate, mut file) = (Gate::open()?, NamedTempFile::new_in(scratch)?);
        let (max_steps, hooked) = (options.max_steps, hooks::hooked_classes());
        let (gap, turn) = options.abridged.flatten().map_or((0, 0), |it| (it.gap, it.turn));
        writeln!(
            file,
            "abridged={}\nplannedGap={gap}\nplannedTurn={turn}",
            options.abridged.is_some()
        )?;
        writeln!(
            file,
            "{}maxSteps={max_steps}\ndescribe={describe}\nhooked={hooked}",
            gate.options()
        )?;
        writeln!(file, "gated={}\ntools={}", gates::gated_classes(&exits()), TEST_TOOLS.join(","))?;
        let mut jvm_options =
            vec![format!("-javaagent:{}={}", agent.display(), file.path().display())];
        jvm_options.extend(options.has_large_stack.then(|| LARGE_STACK.into()));
        Ok(Self { gate, _options_file: file, jvm_options })
    }

    pub fn run(
        mut self,
        command: &mut Command,
        interest: &Interest<'_>,
        progress: &dyn Progress,
    ) -> Result<RunResult> {
        /// How long a build gets to clean up once its test has been stopped.
        const CLEAN_UP: std::time::Duration = std::time::Duration::from_secs(60);
        let server = Server { interest, jvm_options: &self.jvm_options, stopped: OnceLock::new() };
        let is_build_traced = command.get_envs().any(|(_, value)| {
            value.is_some_and(|it| it.to_string_lossy().contains(&self.jvm_options[0]))
        });
        let mut process = Process::start(command)?;
        let (ending, captures) = thread::scope(|scope| {
            let mut connections = Vec::new();
            let mut watch = || loop {
                if let Some(stream) = self.gate.admit() {
                    connections.push((stream.try_clone()?, scope.spawn(|| server.serve(stream))));
                }
                // After a panic of the thread that served it, a JVM would wait for ever.
                for (stream, _) in connections.iter().filter(|(_, it)| it.is_finished()) {
                    let _ = stream.shutdown(Shutdown::Both);
                }
                let status = process.status()?;
                progress.proceed()?;
                match server.stopped.get().copied().or(status.map(Ending::Exited)) {
                    Some(ending) => return anyhow::Ok(ending),
                    None => thread::sleep(POLL),
                }
            };
            let ending = watch();
            if is_build_traced {
                // The tests run in the build's own JVM, which cannot outlive them.
                process.kill();
            } else {
                // Only the tests are killed, so that their build goes on to stop what it started.
                process.kill_those_with(&self.jvm_options[0]);
            }
            let captures = connections.into_iter().map(|(stream, thread)| {
                // A JVM that is still running halts when its connection closes.
                let _ = stream.shutdown(Shutdown::Both);
                thread.join().unwrap_or_default()
            });
            (ending, Vec::from_iter(captures))
        });
        let stopped_at = Instant::now();
        while !captures.is_empty() && stopped_at.elapsed() < CLEAN_UP && process.status()?.is_none()
        {
            // A JVM that the build starts now halts, as we hang up on it.
            drop(self.gate.admit());
            thread::sleep(POLL);
        }
        process.kill();
        Ok(RunResult { ending: ending?, output: process.output()?, captures })
    }
}

impl Server<'_> {
    fn serve(&self, stream: TcpStream) -> Capture {
        let mut capture = Capture::default();
        // Every conversation ends in an error: the JVM hangs up when it exits.
        let _ = self.converse(&stream, &mut capture);
        let _ = stream.shutdown(Shutdown::Both);
        capture
    }

    fn converse(&self, mut stream: &TcpStream, capture: &mut Capture) -> Result<()> {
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
            let mut reply = self.answer(kind, body, capture)?.unwrap_or_default();
            // The agent gets no reply, so the test cannot go on to a verdict that its trace lacks.
            if kind == LAST_EVENTS {
                self.stop_if(true, if was_warned { Ending::TimedOut } else { Ending::Capped });
                return Ok(());
            }
            // Tell the agent that time is up. It answers with its threads' stacks as its last events.
            if is_late && kind == EVENTS {
                self.stop_if(was_warned, Ending::TimedOut);
                (reply, was_warned) = (vec![1], true);
            }
            stream.write_all(&[&(reply.len() as u32).to_be_bytes()[..], &reply].concat())?;
        }
    }

    fn stop_if(&self, is_over: bool, ending: Ending) {
        if is_over {
            let _ = self.stopped.set(ending);
        }
    }

    fn answer(&self, kind: u8, body: Vec<u8>, capture: &mut Capture) -> Result<Option<Vec<u8>>> {
        let (reader, targets) = (&mut ByteReader::new(&body), self.interest.targets);
        let yes = |is_true: bool| is_true.then(|| vec![1]);
        match kind {
            HOOK => return Ok(hooks::instrument(&body)),
            LOCATION => return Ok(yes(self.is_project(&String::from_utf8_lossy(&body)))),
            CLASS => {
                let location = path_of(&reader.text()?).unwrap_or_default();
                capture.folders.insert(location.clone());
                return Ok(self.add_class(
                    &body[reader.offset()..],
                    &self.unstaged(&location),
                    capture,
                ));
            }
            WANTED => {
                let test = TestIdentity::read(reader)?;
                let wants = |it: &TestTarget| {
                    test.is(it) || test.is_named_by(it) || it.with_class && test.is_in_class_of(it)
                };
                let is_wanted = targets.iter().any(wants);
                capture.found.push(test);
                return Ok(yes(is_wanted));
            }
            GATE => match gates::install(&exits(), &body) {
                Ok(gated) => return Ok(Some(gated)),
                Err(_) => self.admit(Act::Unwatched, Path::new(""), capture)?,
            },
            ACT => self.admit(Act::read(reader)?, Path::new(&reader.text()?), capture)?,
            ISOLATED => capture.isolated.push(String::from_utf8_lossy(&body).replace('/', ".")),
            LOADING => {}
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
            None => capture.note_act(act),
        }
        Ok(())
    }

    fn add_class(&self, bytes: &[u8], location: &Path, capture: &mut Capture) -> Option<Vec<u8>> {
        let Interest { targets, options, .. } = self.interest;
        let class =
            ClassFile::parse(bytes).inspect_err(|damage| capture.note_unreadable(damage)).ok()?;
        capture.note_class(&class, location, targets);
        options.trace.then(|| {
            capture.trace_class(&class, bytes, location, targets, options.abridged.is_some())
        })?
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
    dunce::canonicalize(url::Url::parse(url).ok()?.to_file_path().ok()?).ok()
}

fn receive(input: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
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
