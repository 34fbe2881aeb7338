//! Serves the agents of one run over the loopback interface. The other end is `java/Link.java`.
//!
//! A build may start several JVMs. Each gets a [`Capture`], and the test's is kept.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Launch;
use super::trace_probes::instrument;
use crate::frameworks::mocks;
use crate::jvm::ClassFile;
use crate::project::process::{POLL, Process};
use crate::project::{TestJob, TestName};
use crate::recording::MAX_BYTES;

const HELLO: u8 = 0;
const LOCATION: u8 = 1;
const CLASS: u8 = 2;
const EVENTS: u8 = 3;
const LAST_EVENTS: u8 = 4;

pub struct Session {
    listener: TcpListener,
    port: u16,
    /// Keeps other local programs out.
    token: String,
}

/// What one JVM sent.
#[derive(Default)]
pub struct Capture {
    pub classes: Vec<Vec<u8>>,
    pub events: Vec<u8>,
    /// The numbers of the methods that bear the test's name.
    pub test_methods: Vec<usize>,
    pub has_test_class: bool,
    pub untraced: Vec<String>,
    pub without_lines: Vec<String>,
    pub without_names: Vec<String>,
    methods: usize,
}

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Capped,
}

pub struct RunResult {
    pub ending: Ending,
    pub output: String,
    pub capture: Capture,
}

/// What the threads that serve the connections share.
struct Server<'a> {
    token: &'a str,
    root: &'a Path,
    test: &'a TestName,
    project_jars: &'a [PathBuf],
    test_loaded: OnceLock<Instant>,
    capped: AtomicBool,
}

impl Session {
    pub fn listen() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot listen on 127.0.0.1 for the test's JVM")?;
        listener.set_nonblocking(true)?;
        let token = format!("{:016x}", RandomState::new().hash_one(0));
        Ok(Self { port: listener.local_addr()?.port(), listener, token })
    }

    pub fn address(&self) -> String {
        format!("{},{}", self.port, self.token)
    }

    pub fn run(
        &self,
        job: &TestJob<'_>,
        mut launch: Launch,
        timeout: Duration,
    ) -> Result<RunResult> {
        let server = Server {
            token: &self.token,
            root: job.root,
            test: job.test,
            project_jars: &launch.project_jars,
            test_loaded: OnceLock::new(),
            capped: AtomicBool::new(false),
        };
        let mut process = Process::start(&mut launch.command)?;
        let (ending, capture) = thread::scope(|scope| {
            let mut connections = Vec::new();
            let mut watch = || loop {
                if let Ok((stream, _)) = self.listener.accept() {
                    connections.push((stream.try_clone()?, scope.spawn(|| server.serve(stream))));
                }
                let status = process.status()?;
                job.progress.proceed()?;
                match server.ending(status, timeout) {
                    Some(ending) => return anyhow::Ok(ending),
                    None => thread::sleep(POLL),
                }
            };
            let ending = watch();
            process.kill();
            let captures = connections.into_iter().map(|(stream, thread)| {
                // Any JVM that is still there halts on this.
                let _ = stream.shutdown(Shutdown::Both);
                thread.join().unwrap_or_default()
            });
            (ending, captures.max_by_key(|each| (each.has_test_class, each.events.len())))
        });
        let (output, capture) = (process.output()?, capture.unwrap_or_default());
        Ok(RunResult { ending: ending?, output, capture })
    }
}

impl Server<'_> {
    fn ending(&self, status: Option<ExitStatus>, timeout: Duration) -> Option<Ending> {
        if self.capped.load(Ordering::Relaxed) {
            return Some(Ending::Capped);
        }
        let is_late = self.test_loaded.get().is_some_and(|start| start.elapsed() > timeout);
        status.map(Ending::Exited).or(is_late.then_some(Ending::TimedOut))
    }

    fn serve(&self, stream: TcpStream) -> Capture {
        let mut capture = Capture::default();
        // Every conversation ends in an error: the JVM hangs up when it exits.
        let _ = self.converse(&stream, &mut capture);
        let _ = stream.shutdown(Shutdown::Both);
        capture
    }

    fn converse(&self, mut stream: &TcpStream, capture: &mut Capture) -> io::Result<()> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let mut input = BufReader::new(stream);
        if receive(&mut input, self.token.len() as u64)? != (HELLO, self.token.into()) {
            return Ok(());
        }
        let mut reply = Vec::new();
        loop {
            stream.write_all(&[&(reply.len() as u32).to_be_bytes()[..], &reply].concat())?;
            reply = match receive(&mut input, MAX_BYTES)? {
                (LOCATION, url) => Vec::from_iter(self.is_project(&url).then_some(1)),
                (CLASS, class) => capture.add_class(class, self.test).unwrap_or_default(),
                (kind @ (EVENTS | LAST_EVENTS), events) => {
                    capture.events.extend(events);
                    self.capped.fetch_or(kind == LAST_EVENTS, Ordering::Relaxed);
                    Vec::new()
                }
                _ => return Ok(()),
            };
            if capture.has_test_class {
                self.test_loaded.get_or_init(Instant::now);
            }
        }
    }

    /// Whether classes from this `file:` URL are traced.
    fn is_project(&self, url: &[u8]) -> bool {
        let url = url::Url::parse(&String::from_utf8_lossy(url)).ok();
        let path = url.and_then(|url| dunce::canonicalize(url.to_file_path().ok()?).ok());
        let Some(path) = path else { return false };
        // Modules of one build see each other through the jars that it makes.
        let is_built = path.starts_with(self.root)
            && path.parent().is_some_and(|it| it.ends_with("target") || it.ends_with("build/libs"));
        path.is_dir() || is_built || self.project_jars.contains(&path)
    }
}

impl Capture {
    /// The instrumented class, or `None` if it stays as it is.
    fn add_class(&mut self, bytes: Vec<u8>, test: &TestName) -> Option<Vec<u8>> {
        let class = ClassFile::parse(&bytes)
            .inspect_err(|damage| self.untraced.push(format!("an unreadable class ({damage})")))
            .ok()?;
        let name = class.name.replace('/', ".");
        // Mocks, proxies and the compiler's switch tables have no source to point at.
        if class.is_synthetic || mocks::is_generated(&name) {
            return None;
        }
        let Some(done) = instrument(&class, &bytes, self.methods, &test.method) else {
            self.untraced.push(name);
            return None;
        };
        self.has_test_class |= name == test.class;
        self.untraced.extend(done.class.unchanged.iter().map(|method| format!("{name}.{method}")));
        self.without_lines.extend(done.lacks_lines.then(|| name.clone()));
        self.without_names.extend(done.lacks_names.then_some(name));
        let numbered = (self.methods..).zip(&class.methods);
        let tests = numbered.filter(|(_, method)| method.name == test.method);
        self.test_methods.extend(tests.map(|(number, _)| number));
        self.methods += class.methods.len();
        self.classes.push(bytes);
        Some(done.class.bytes)
    }
}

fn receive(input: &mut impl Read, limit: u64) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 5];
    input.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let length = u64::from(u32::from_be_bytes(length));
    let mut body = Vec::new();
    input.take(length.min(limit)).read_to_end(&mut body)?;
    if body.len() as u64 == length {
        Ok((kind, body))
    } else {
        Err(io::ErrorKind::InvalidData.into())
    }
}
