//! Loading traces, and pairing the steps of two.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::base::progress::Progress;
use crate::base::text::Encoding;
use crate::diagnose::compare::{Alignment, Side};
use crate::sources::project::SourceTree;
use crate::traces::microbat::{self, MicrobatTrace};
use crate::traces::recording::{self, Recording};
use crate::traces::replay::replay;
use crate::traces::trace::{Run, StepId, Trace};

/// What a trace file holds.
enum TraceFile {
    Recorded(Trace),
    Microbat(MicrobatTrace),
}

/// Reads the steps of a trace of either recorder, which takes no sources.
pub fn read(path: &Path, progress: &dyn Progress) -> Result<Trace> {
    Ok(match read_file(path, progress)? {
        TraceFile::Recorded(trace) => trace,
        TraceFile::Microbat(microbat) => microbat.trace,
    })
}

/// Reads a trace, and the sources that it was recorded from under `root`.
pub fn load(
    path: &Path,
    root: &Path,
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Run> {
    progress.stage(&format!("Reading {}", path.display()), None);
    let file = read_file(path, progress)?;
    let tree = SourceTree::open(root, encoding)?;
    match file {
        TraceFile::Recorded(trace) => {
            // It may have been recorded in a module, and then its paths start at the top of the build.
            let is_top =
                |folder: &&Path| trace.stamps.iter().any(|it| folder.join(&it.path).is_file());
            let top = tree.root().ancestors().find(is_top).unwrap_or(tree.root());
            let tree = SourceTree::open(top, encoding)?;
            Ok(Run::with_sources_in(trace, tree))
        }
        TraceFile::Microbat(microbat) => microbat.into_run(tree, progress),
    }
}

/// Loads two traces at once, each with its root.
pub fn load_both(
    traces: [(&Path, &Path); 2],
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<[Run; 2]> {
    let load = |(path, root)| load(path, root, encoding, progress);
    let (first, second) = rayon::join(|| load(traces[0]), || load(traces[1]));
    Ok([first?, second?])
}

fn read_file(path: &Path, progress: &dyn Progress) -> Result<TraceFile> {
    let read = || {
        let (file, first_bytes) = open(path)?;
        let size = file.metadata()?.len();
        if microbat::is_microbat(&first_bytes) {
            return microbat::read(file, size, progress).map(TraceFile::Microbat);
        }
        ensure!(!first_bytes.is_empty(), "at byte 0: it is empty");
        ensure!(
            first_bytes.starts_with(recording::MAGIC),
            "at byte 0: it is neither a jglean nor a Microbat trace"
        );
        let limit = recording::MAX_BYTES;
        ensure!(size <= limit, "it is over the limit of {} MiB", limit >> 20);
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes)?;
        replay(&Recording::parse(&bytes)?, progress).map(TraceFile::Recorded)
    };
    read().with_context(|| format!("cannot read the trace {}", path.display()))
}

fn open(path: &Path) -> Result<(File, Vec<u8>)> {
    // Opening a pipe would wait for its writer.
    if !path.metadata()?.is_file() {
        bail!("it is not a regular file");
    }
    let (mut file, mut first_bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(32).read_to_end(&mut first_bytes)?;
    file.rewind()?;
    Ok((file, first_bytes))
}

/// The paired steps of the main threads, by their order from 1.
pub fn align(buggy: &Run, fixed: &Run, progress: &dyn Progress) -> Result<Vec<[u32; 2]>> {
    let alignment = Alignment::of([buggy, fixed], progress)?;
    let pairs = (1..).zip(buggy.trace.main_steps()).filter_map(|(order, &step)| {
        let partner =
            alignment.partner(Side::Buggy, step).filter(|&it| fixed.trace.is_on_main(it))?;
        Some([order, fixed.trace.position_in_thread(partner) as u32 + 1])
    });
    Ok(pairs.collect())
}

/// The step of the main thread that `steps` lists under this number.
pub fn main_step(trace: &Trace, order: usize) -> Result<StepId> {
    let steps = trace.main_steps();
    let step = order.checked_sub(1).and_then(|index| steps.get(index)).copied();
    step.with_context(|| format!("there is no step {order}; the steps are 1 to {}", steps.len()))
}
