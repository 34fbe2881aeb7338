//! Runs one JVM of the search, and answers what `Pipe.java` asks.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::base::progress::Progress;
use crate::run::process::Process;

const POLL: Duration = Duration::from_millis(50);
/// The JVM reports ten times a second, unless it is beyond help.
const MAX_SILENCE: Duration = Duration::from_secs(30);
const POLLS_PER_LOOK: u32 = 20;
const MAX_QUOTED: usize = 4000;
const MAX_MESSAGE: usize = 1 << 26;

pub struct JvmMessage {
    pub kind: String,
    pub body: Vec<u8>,
}

impl JvmMessage {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

pub enum JvmEnd {
    /// With all that it told.
    Done(Vec<JvmMessage>),
    /// In the call of this number.
    Hung(u32),
    /// Some time after the call of this number.
    Died { after: u32, output: String },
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
    fn is_bearable(&mut self, cpu_time: impl FnOnce() -> Duration) -> bool {
        self.polls += 1;
        if self.polls.is_multiple_of(POLLS_PER_LOOK) {
            let now = cpu_time();
            let used = now.saturating_sub(self.last_cpu.replace(now).unwrap_or(now));
            self.length += if used.is_zero() { POLL * POLLS_PER_LOOK } else { used };
        }
        self.length < MAX_SILENCE
    }
}

/// `answer` gives `None` for a message that is no question.
pub fn converse(
    command: &mut Command,
    progress: &dyn Progress,
    mut answer: impl FnMut(&JvmMessage) -> Result<Option<Vec<u8>>>,
) -> Result<JvmEnd> {
    let (mut jvm, mut input, output) = Process::start_piped(command)?;
    let (sender, messages) = mpsc::channel();
    thread::spawn(move || {
        let mut output = BufReader::new(output);
        while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
    });
    let (mut told, mut last_call, mut silence) = (Vec::new(), 0, Silence::default());
    loop {
        progress.proceed()?;
        let message = match messages.recv_timeout(POLL) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) if silence.is_bearable(|| jvm.cpu_time()) => continue,
            Err(_) => break,
        };
        silence = Silence::default();
        match message.kind.as_str() {
            "alive" => last_call = message.text().parse()?,
            "hung" => return Ok(JvmEnd::Hung(message.text().parse()?)),
            "done" => return Ok(JvmEnd::Done(told)),
            "log" => tracing::debug!("{}", message.text()),
            "failed" => bail!(message.text()),
            _ => match answer(&message)? {
                // If the JVM is gone, its output ends too.
                Some(reply) => {
                    _ = input.write_all(&[&(reply.len() as u32).to_be_bytes(), &reply[..]].concat())
                }
                None => told.push(message),
            },
        }
    }
    jvm.kill();
    let output = jvm.output()?.trim().chars().take(MAX_QUOTED).collect();
    Ok(JvmEnd::Died { after: last_call, output })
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
                .take_while(|it| silence.is_bearable(|| it.mul_f64(share)))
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
