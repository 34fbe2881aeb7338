//! Records a test on the user's own JDK, and reads such recordings into the trace model.
//!
//! `run` starts the test with the agent in `java/`, which has each project class rewritten by
//! `instrument` and sends back `events`. `format` stores those with the classes, and `replay` steps
//! through the bytecode along them to find every dependence.

mod bytes;
mod classfile;
mod events;
mod format;
mod instrument;
mod probes;
mod replay;
mod run;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use format::Recording;
pub use replay::replay;
pub use run::{Checkout, CompileError, Options, Origin, project_root, record};

use crate::progress::Progress;
use crate::trace::Trace;

/// Whether a file that starts so is one of ours.
pub fn is_recording(first_bytes: &[u8]) -> bool {
    first_bytes.starts_with(format::MAGIC)
}

pub fn read(path: &Path, progress: &dyn Progress) -> Result<Trace> {
    let read = || {
        let file = File::open(path)?;
        let limit = format::MAX_BYTES;
        ensure!(file.metadata()?.len() <= limit, "it is over the limit of {} MiB", limit >> 20);
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes)?;
        parse(&bytes, progress)
    };
    read().with_context(|| format!("cannot read the trace {}", path.display()))
}

pub fn parse(bytes: &[u8], progress: &dyn Progress) -> Result<Trace> {
    replay(&Recording::parse(bytes)?, progress)
}
