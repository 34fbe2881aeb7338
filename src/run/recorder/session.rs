//! Runs one command, and has a server answer the agent of each JVM that it starts.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::capture::Capture;
use super::confinement::gates;
use super::gate::Gate;
use super::server::{Ending, Interest, Server, gates_for};
use super::{Options, hooks, sightings};
use crate::base::progress::Progress;
use crate::lang::frameworks::plumbing::TEST_TOOLS;
use crate::run::process::{POLL, Process};

/// Far more than probes add to the JVM's 1 MB.
const LARGE_STACK: &str = "-Xss256m";

pub struct Session {
    gate: Gate,
    /// Only its owner can read it.
    _options_file: NamedTempFile,
    /// The first loads the agent.
    pub jvm_options: Vec<String>,
    is_build: bool,
}

/// A JVM that has started, and waits to be told its tests. It has loaded none of the project's classes.
pub struct ParkedJvm {
    session: Session,
    process: Process,
    stream: TcpStream,
}

pub struct RunResult {
    pub ending: Ending,
    pub output: String,
    /// One for each JVM.
    pub captures: Vec<Capture>,
}

impl Session {
    /// Under a build, each JVM says how it was started.
    pub fn open(agent: &Path, scratch: &Path, options: &Options, is_build: bool) -> Result<Self> {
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
            "{}maxSteps={max_steps}\ndescribe={is_build}\nhooked={hooked}",
            gate.options()
        )?;
        let (gated, tools) = (gates::gated_classes(&gates_for(options)), TEST_TOOLS.join(","));
        writeln!(file, "gated={gated}\ntools={tools}\nreach={}", options.reach)?;
        writeln!(file, "watched={}", sightings::watched_classes())?;
        writeln!(file, "skippedHashes={}", options.skipped_hashes)?;
        let mut jvm_options = vec![agent_option(agent, file.path())];
        jvm_options.extend(options.has_large_stack.then(|| LARGE_STACK.into()));
        Ok(Self { gate, _options_file: file, jvm_options, is_build })
    }

    pub fn run(
        self,
        command: &mut Command,
        interest: &Interest<'_>,
        progress: &dyn Progress,
    ) -> Result<RunResult> {
        let is_build_traced = command.get_envs().any(|(_, value)| {
            value.is_some_and(|it| it.to_string_lossy().contains(&self.jvm_options[0]))
        });
        self.attend(Process::start(command)?, None, is_build_traced, interest, progress)
    }

    /// Starts a launcher of ours, and serves it on another thread until it asks for its tests.
    /// `folders` are the root and the stage.
    pub fn park(
        self,
        mut command: Command,
        folders: [PathBuf; 2],
        options: Options,
    ) -> JoinHandle<Result<ParkedJvm>> {
        thread::spawn(move || {
            let ([root, stage], options) = (&folders, &options);
            let interest = Interest { root, stage, targets: &[], project_jars: &[], options };
            self.serve_until_ready(&mut command, &interest)
        })
    }

    fn serve_until_ready(
        mut self,
        command: &mut Command,
        interest: &Interest<'_>,
    ) -> Result<ParkedJvm> {
        let mut process = Process::start(command)?;
        let stream = loop {
            match self.gate.admit() {
                Some(stream) => break stream,
                None => ensure!(process.status()?.is_none(), "the JVM did not start"),
            }
            thread::sleep(POLL);
        };
        let server = Server { interest, jvm_options: &self.jvm_options, stopped: OnceLock::new() };
        let mut capture = Capture::default();
        server.converse(&stream, &mut capture)?;
        ensure!(capture.folders.is_empty(), "the JVM loads the project's classes as it starts");
        Ok(ParkedJvm { session: self, process, stream })
    }

    /// `parked` is the connection of a JVM that waits for its tests.
    fn attend(
        mut self,
        mut process: Process,
        mut parked: Option<TcpStream>,
        is_build_traced: bool,
        interest: &Interest<'_>,
        progress: &dyn Progress,
    ) -> Result<RunResult> {
        /// How long a build gets to clean up once its test has been stopped.
        const CLEAN_UP: std::time::Duration = std::time::Duration::from_secs(60);
        let server = Server { interest, jvm_options: &self.jvm_options, stopped: OnceLock::new() };
        let (ending, captures) = thread::scope(|scope| {
            let mut connections = Vec::new();
            let mut watch = || loop {
                let (server, is_ready) = (&server, parked.is_some());
                if let Some(stream) = parked.take().or_else(|| self.gate.admit()) {
                    let copy = stream.try_clone()?;
                    connections.push((copy, scope.spawn(move || server.serve(stream, is_ready))));
                }
                // After a panic of the thread that served it, a JVM would wait for ever.
                for (stream, _) in connections.iter().filter(|(_, it)| it.is_finished()) {
                    let _ = stream.shutdown(Shutdown::Both);
                }
                let status = process.status()?;
                let is_testing = connections.iter().any(|(_, it)| !it.is_finished())
                    && !is_build_traced
                    && !interest.options.is_dry;
                if !self.is_build || is_testing || progress.is_urgent() {
                    progress.proceed()?;
                }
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

/// The path is in hexadecimal, which `AgentStart.java` reads.
pub(super) fn agent_option(agent: &Path, options_file: &Path) -> String {
    let path = options_file.to_string_lossy();
    let digits: String = path.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("-javaagent:{}={digits}", agent.display())
}

impl ParkedJvm {
    pub(super) fn stream(&self) -> &TcpStream {
        &self.stream
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.status(), Ok(None))
    }

    pub fn resume(self, interest: &Interest<'_>, progress: &dyn Progress) -> Result<RunResult> {
        self.session.attend(self.process, Some(self.stream), false, interest, progress)
    }
}
