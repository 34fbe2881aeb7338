//! Runs one JVM of the search, and answers what `Pipe.java` asks.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::base::progress::Progress;
pub use crate::run::worker::JvmMessage;
use crate::run::worker::Worker;

/// The JVM reports ten times a second, unless it is beyond help.
const MAX_SILENCE: Duration = Duration::from_secs(30);

pub enum JvmEnd {
    /// With all that it told.
    Done(Vec<JvmMessage>),
    /// In the call of this number.
    Hung(u32),
    /// Some time after the call of this number.
    Died { after: u32, output: String },
}

/// `answer` gives `None` for a message that is no question.
pub fn converse(
    command: &mut Command,
    progress: &dyn Progress,
    mut answer: impl FnMut(&JvmMessage) -> Result<Option<Vec<u8>>>,
) -> Result<JvmEnd> {
    let (mut jvm, mut told, mut last_call) = (Worker::start(command)?, Vec::new(), 0);
    while let Some(message) = jvm.receive(MAX_SILENCE, progress)? {
        match message.kind.as_str() {
            "alive" => last_call = message.text().parse()?,
            "hung" => return Ok(JvmEnd::Hung(message.text().parse()?)),
            "done" => return Ok(JvmEnd::Done(told)),
            "log" => tracing::debug!("{}", message.text()),
            "failed" => bail!(message.text()),
            _ => match answer(&message)? {
                Some(reply) => jvm.send(&reply),
                None => told.push(message),
            },
        }
    }
    Ok(JvmEnd::Died { after: last_call, output: jvm.end()? })
}
