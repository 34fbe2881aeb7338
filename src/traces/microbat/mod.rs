//! Reads Microbat's `.exec` files into the trace model.
//!
//! A file is a header, then for each thread its locations, its steps, the values that each step
//! read and the values that each step wrote. Values are stored as Java serialization streams.
//! The files hold no dependences, so `infer` works them out from the source.

mod calls;
mod infer;
mod input;
mod serialization;
mod table;
mod trace;
mod values;

use std::io::{Read, Seek};
use std::ops::Range;

use crate::base::progress::Progress;
use crate::traces::trace::{CallId, Failure, Site, Step, Thread, Verdict};
use input::ExecInput;
use serialization::SerialStream;
use values::ValueReader;

pub use trace::MicrobatTrace;

const MAGIC: &[u8] = b"\x0dTracingResult";

/// About five million steps, which take about as much memory as the file has bytes.
const MAX_FILE_SIZE: u64 = 2 << 30;

pub fn is_microbat(first_bytes: &[u8]) -> bool {
    first_bytes.starts_with(MAGIC)
}

/// Reads a file of `size` bytes that [`is_microbat`].
pub fn read(
    file: impl Read + Seek,
    size: u64,
    progress: &dyn Progress,
) -> anyhow::Result<MicrobatTrace> {
    anyhow::ensure!(
        size <= MAX_FILE_SIZE,
        "it has {size} bytes, and the limit for a Microbat trace is {} GiB",
        MAX_FILE_SIZE >> 30
    );
    let input = ExecInput::new(file, size);
    let mut reader = ExecReader {
        input,
        read: MicrobatTrace::default(),
        stream: SerialStream::default(),
        progress,
    };
    reader.file()?;
    reader.read.add_scopes();
    Ok(reader.read)
}

struct ExecReader<'a, R> {
    input: ExecInput<R>,
    read: MicrobatTrace,
    stream: SerialStream,
    progress: &'a dyn Progress,
}

impl<R: Read + Seek> ExecReader<'_, R> {
    fn file(&mut self) -> anyhow::Result<()> {
        self.input.skip(MAGIC.len())?;
        self.read.trace.verdict = verdict(&self.input.string()?);
        self.input.skip(8)?; // two step counts
        for _ in 0..self.input.count("the number of threads")? {
            self.thread()?;
        }
        if self.input.remaining() > 0 {
            Err(self.input.damage("stray bytes follow the last thread"))?;
        }
        Ok(())
    }

    fn thread(&mut self) -> anyhow::Result<()> {
        for _unused in 0..4 {
            self.input.skip_string()?;
        }
        let is_main =
            self.input.bool()? && !self.read.trace.threads.iter().any(|thread| thread.is_main);
        let name = self.input.string()?;
        self.input.skip_string()?; // its id
        self.skip_filter()?;
        self.skip_filter()?;

        let sites = table::locations(&mut self.input, &mut self.read.trace.symbols)?;
        let stored = table::steps(&mut self.input, sites.len())?;
        let reads = self.rows(stored.len(), |_| None)?;
        let writes = self.rows(stored.len(), |step| Some(sites[stored[step].location as usize]))?;

        let trace = &mut self.read.trace;
        let (first_site, first_step) = (trace.sites.next_idx(), trace.steps.next_idx());
        trace.sites.extend(sites);
        trace.steps.extend(stored.iter().zip(reads).zip(writes).map(|((step, reads), writes)| {
            Step {
                site: first_site + step.location as usize,
                call: CallId::new(0),
                instruction: 0,
                reads,
                writes,
            }
        }));
        calls::link(trace, first_step, &stored);
        trace.threads.push(Thread {
            name,
            is_main,
            steps: (0..stored.len()).map(|index| first_step + index).collect(),
        });
        Ok(())
    }

    /// The names of library classes, or of a side file that lists them.
    fn skip_filter(&mut self) -> input::Result<()> {
        if self.input.bool()? || self.input.var()? != 0 {
            self.input.skip_string()?;
        }
        Ok(())
    }

    /// For each step, the accesses that it made. For writes, `writer` gives each step's site.
    fn rows(
        &mut self,
        steps: usize,
        writer: impl Fn(usize) -> Option<Site>,
    ) -> anyhow::Result<Vec<Range<u32>>> {
        let mut rows = Vec::with_capacity(steps);
        while rows.len() < steps {
            self.progress.proceed()?;
            let count = self.input.count("the number of rows")?;
            let length = self.input.count("the length of a list of values")?;
            let start = self.input.offset();
            self.input.fill(&mut self.stream.bytes, length)?;
            let list = self.stream.decode(start)?;
            let fits =
                |list: &&[_]| count > 0 && list.len() == count && count <= steps - rows.len();
            let list = self.stream.list(list).filter(fits);
            let wrong = || self.stream.damage("the rows of values do not match the steps");
            // Rows can be shared by reference, but no real file has more values than bytes.
            let most = self.read.trace.accesses.count() + length;
            let mut values = ValueReader::new(&self.stream);
            for &row in list.ok_or_else(wrong)? {
                let (first, writer) = (self.read.trace.accesses.count(), writer(rows.len()));
                let row = self.stream.list(row).filter(|row| first + row.len() <= most);
                for &value in row.ok_or_else(wrong)? {
                    let (access, identity) =
                        values.access(value, writer.as_ref(), &mut self.read.trace.symbols)?;
                    self.read.add_access(access, identity);
                }
                rows.push(first as u32..self.read.trace.accesses.count() as u32);
            }
        }
        Ok(rows)
    }
}

fn verdict(program_message: &str) -> Verdict {
    match program_message.split_once(';') {
        Some(("true", _)) => Verdict::Passed,
        Some(("false", message)) => Verdict::Failed(Failure::with_message(message)),
        Some((_, "Trace is over long!")) => {
            Verdict::CutShort("Microbat reached its step limit".into())
        }
        _ => Verdict::CutShort(format!("Microbat stopped with \"{program_message}\"")),
    }
}
