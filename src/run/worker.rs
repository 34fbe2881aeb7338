//! A child JVM that talks over its pipes. It gets a length and bytes, and sends `jglean KIND LENGTH`
//! on a line, then bytes.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::process::Process;
use crate::base::progress::{Cancelled, Progress};

const POLL: Duration = Duration::from_millis(50);
const POLLS_PER_LOOK: u32 = 20;
const MAX_MESSAGE: usize = 1 << 26;
const MAX_QUOTED: usize = 4000;

/// Killed when dropped.
pub struct Worker {
    process: Process,
    input: ChildStdin,
    messages: Receiver<JvmMessage>,
}

pub struct JvmMessage {
    pub kind: String,
    pub body: Vec<u8>,
}

/// How long a JVM has said nothing, without the time in which it waited for a processor.
#[derive(Default)]
struct Silence {
    polls: u32,
    last_cpu: Option<Duration>,
    length: Duration,
}

impl Silence {
    /// Counts one more poll. A JVM that uses no processor at all is stuck, so that time counts too.
    fn is_bearable(&mut self, patience: Duration, cpu_time: impl FnOnce() -> Duration) -> bool {
        self.polls += 1;
        if self.polls.is_multiple_of(POLLS_PER_LOOK) {
            let now = cpu_time();
            let used = now.saturating_sub(self.last_cpu.replace(now).unwrap_or(now));
            self.length += if used.is_zero() { POLL * POLLS_PER_LOOK } else { used };
        }
        self.length < patience
    }
}

impl JvmMessage {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Worker {
    pub fn start(command: &mut Command) -> Result<Self> {
        let (process, input, output) = Process::start_piped(command)?;
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        Ok(Self { process, input, messages })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        // If the JVM is gone, its messages end too.
        let _ = self.input.write_all(&[&(bytes.len() as u32).to_be_bytes(), bytes].concat());
    }

    /// `None` if the JVM has ended, or has been silent for `patience`.
    pub fn receive(
        &self,
        patience: Duration,
        progress: &dyn Progress,
    ) -> Result<Option<JvmMessage>, Cancelled> {
        let mut silence = Silence::default();
        loop {
            progress.proceed()?;
            match self.messages.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout)
                    if silence.is_bearable(patience, || self.process.cpu_time()) => {}
                received => return Ok(received.ok()),
            }
        }
    }

    /// Kills it, and returns the start of what it has printed as errors.
    pub fn end(&mut self) -> Result<String> {
        self.process.kill();
        Ok(self.process.output()?.trim().chars().take(MAX_QUOTED).collect())
    }
}

/// Passes over whatever else the JVM prints.
fn read_message(output: &mut impl BufRead) -> Option<JvmMessage> {
    loop {
        let mut line = Vec::new();
        output.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        if let ["jglean", kind, length] =
            String::from_utf8_lossy(&line).split_whitespace().collect::<Vec<_>>()[..]
            && let Ok(length @ ..MAX_MESSAGE) = length.parse()
        {
            let mut body = vec![0; length];
            output.read_exact(&mut body).ok()?;
            return Some(JvmMessage { kind: kind.to_owned(), body });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jvm_that_waits_for_a_processor_may_be_silent_for_longer() {
        let seconds_borne = |share: f64| {
            let mut silence = Silence::default();
            let times = (1..).map(|polls| POLL * polls);
            times
                .take_while(|it| silence.is_bearable(Duration::from_secs(30), || it.mul_f64(share)))
                .last()
                .unwrap()
                .as_secs()
        };
        assert_eq!([0.0, 1.0, 0.125].map(seconds_borne), [29, 29, 232]);
    }

    #[test]
    fn finds_messages_among_the_warnings_of_a_jvm() {
        let mut output = &b"[warning] x\njglean class 3\na\nb\njglean is 1 word\n\njglean done 0\n\njglean cut 9\nab"[..];
        let read = std::iter::from_fn(|| read_message(&mut output)).map(|it| (it.text(), it.kind));
        assert_eq!(
            read.collect::<Vec<_>>(),
            [("a\nb".into(), "class".into()), (String::new(), "done".into())]
        );
    }
}
