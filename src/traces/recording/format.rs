//! The trace file. `docs/trace-format.md` describes it byte by byte.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::failure;
use crate::base::bytes::{ByteReader, Damage, Parsed, Put};
use crate::base::setting::{Setting, from_stored, to_stored};
use crate::sources::project::TestName;
use crate::traces::trace::{Failure, SourceStamp, Verdict};

pub const MAGIC: &[u8] = b"\x89JGLEAN\n";
const VERSION: u16 = 3;
const HEADER: usize = MAGIC.len() + size_of::<u16>();
pub const MAX_BYTES: u64 = 512 << 20;
/// Any file may unpack to this size. A loop's events compress a thousandfold, but the default limit
/// of steps keeps them below it.
const MAX_DENSE_BYTES: u64 = 32 << 20;
/// A larger trace must not unpack to more than this many times its size.
const MAX_RATIO: u64 = 40;

/// The recorder of version 1 wrote up to 256 MiB of events, however well they packed.
const MAX_VERSION_1_BYTES: u64 = 288 << 20;

/// Everything that a run of a test leaves behind.
pub struct Recording {
    pub test: TestName,
    pub verdict: Verdict,
    /// How many rows of the test ran before the one that was recorded.
    pub earlier_rows: usize,
    pub notes: Vec<String>,
    pub sources: Vec<SourceStamp>,
    /// The traced classes as they were before instrumenting, in the order they loaded.
    pub classes: Vec<Vec<u8>>,
    pub events: Vec<u8>,
}

impl Recording {
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        head.text(&self.test.to_string());
        match &self.verdict {
            Verdict::Passed => head.extend([0, 0]),
            Verdict::Failed(thrown) => {
                head.push(1);
                failure::write(&mut head, thrown);
            }
            Verdict::CutShort(reason) => {
                head.push(2);
                head.text(&to_stored(reason));
            }
            Verdict::Skipped(reason) => {
                head.push(3);
                head.text(reason);
            }
        }
        head.unsigned(self.earlier_rows);
        head.unsigned(self.sources.len());
        for source in &self.sources {
            head.text(&source.key);
            head.text(&source.path);
            head.extend(source.hash.to_be_bytes());
        }
        head.unsigned(self.notes.len());
        self.notes.iter().for_each(|note| head.text(&to_stored(note)));
        head.unsigned(self.classes.len());
        self.classes.iter().for_each(|class| head.blob(class));
        head.unsigned(self.events.len());

        let header = [MAGIC, &VERSION.to_be_bytes()].concat();
        let mut packed = ZlibEncoder::new(header, Compression::fast());
        packed.write_all(&head)?;
        packed.write_all(&self.events)?;
        packed.finish()
    }

    pub fn parse(file: &[u8]) -> Result<Self> {
        ensure!(file.starts_with(MAGIC), "not a jglean trace: no magic number at offset 0");
        let mut header = ByteReader::new(file);
        header.take(MAGIC.len())?;
        let version = header.u16()?;
        ensure!(
            (1..=VERSION).contains(&version),
            "format version {version} at offset {} is none of the versions 1 to {VERSION} that \
             this jglean reads; update jglean, or record the test again",
            MAGIC.len()
        );
        let body = unpack(
            &file[HEADER..],
            if version == 1 { MAX_VERSION_1_BYTES } else { MAX_DENSE_BYTES },
        )?;
        Self::parse_body(&mut ByteReader::new(&body), version)
            .context("the unpacked data is damaged")
    }

    fn parse_body(body: &mut ByteReader<'_>, version: u16) -> Parsed<Self> {
        let test = body.text()?.parse().map_err(|cause| Damage { offset: 0, cause })?;
        let verdict = match body.u8()? {
            0 => body.text().map(|_| Verdict::Passed)?,
            1 if version == 1 => Verdict::Failed(Failure::from_printed(&body.text()?)),
            1 => Verdict::Failed(failure::read(body)?),
            2 => Verdict::CutShort(from_stored(body.text()?)),
            3 => Verdict::Skipped(body.text()?),
            _ => return Err(body.damage("unknown verdict")),
        };
        let stamp = |body: &mut ByteReader<'_>| {
            Ok(SourceStamp { key: body.text()?, path: body.text()?, hash: body.u64()? })
        };
        let (earlier_rows, sources) =
            if version == 1 { (0, Vec::new()) } else { (body.count()?, body.list(stamp)?) };
        let notes = body.list(|body| body.text().map(from_stored))?;
        let classes = body.list(|body| Ok(body.blob()?.to_vec()))?;
        Ok(Self {
            test,
            verdict,
            earlier_rows,
            notes,
            sources,
            classes,
            events: body.blob()?.to_vec(),
        })
    }
}

/// `allowance` is what a file of any size may unpack to.
fn unpack(packed: &[u8], allowance: u64) -> Result<Vec<u8>> {
    let mut decoder = ZlibDecoder::new(packed);
    let mut body = Vec::new();
    let limit = (packed.len() as u64 * MAX_RATIO).clamp(allowance, MAX_BYTES);
    let outcome = decoder.by_ref().take(limit + 1).read_to_end(&mut body);
    let offset = HEADER as u64 + decoder.total_in();
    match outcome {
        Ok(length) if length as u64 > limit => bail!(
            "the trace unpacks to more than the limit of {} MiB for a file of its size; record it with a lower {}",
            limit >> 20,
            Setting::MaxSteps
        ),
        Ok(_) => Ok(body),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            bail!("the file is cut off at offset {offset}")
        }
        Err(error) => bail!("the file is damaged at or before offset {offset}: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_file_that_unpacks_to_a_huge_one_is_refused() {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(&vec![7; MAX_DENSE_BYTES as usize + 1]).unwrap();
        let error = unpack(&packed.finish().unwrap(), MAX_DENSE_BYTES).unwrap_err();
        assert!(error.to_string().contains("limit of 32 MiB"), "{error}");
    }
}
