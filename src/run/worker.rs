//! A child JVM that talks over its pipes. It gets a length and bytes, and sends `jglean KIND LENGTH`
//! on a line, then bytes.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::process::Process;
use crate::base::progress::{Cancelled, Progress};

const POLL: Duration = Duration::from_millis(50);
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
        let start = Instant::now();
        loop {
            progress.proceed()?;
            match self.messages.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if start.elapsed() < patience => {}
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
    fn finds_messages_among_the_warnings_of_a_jvm() {
        let mut output = &b"[warning] x\njglean class 3\na\nb\njglean is 1 word\n\njglean done 0\n\njglean cut 9\nab"[..];
        let read = std::iter::from_fn(|| read_message(&mut output)).map(|it| (it.text(), it.kind));
        assert_eq!(
            read.collect::<Vec<_>>(),
            [("a\nb".into(), "class".into()), (String::new(), "done".into())]
        );
    }
}
