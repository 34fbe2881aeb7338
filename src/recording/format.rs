//! The trace file. `docs/trace-format.md` describes it byte by byte.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::base::bytes::{ByteReader, Damage, Parsed, Put};
use crate::project::TestName;
use crate::trace::Verdict;

pub const MAGIC: &[u8] = b"\x89JGLEAN\n";
const VERSION: u16 = 1;
const HEADER: usize = MAGIC.len() + size_of::<u16>();
/// Twice what the runtime will write.
pub const MAX_BYTES: u64 = 512 << 20;

/// Everything that a run of a test leaves behind.
pub struct Recording {
    pub test: TestName,
    pub verdict: Verdict,
    pub notes: Vec<String>,
    /// The traced classes as they were before instrumenting, in the order they loaded.
    pub classes: Vec<Vec<u8>>,
    pub events: Vec<u8>,
}

impl Recording {
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        head.text(&self.test.to_string());
        let (verdict, message) = match &self.verdict {
            Verdict::Passed => (0, ""),
            Verdict::Failed(message) => (1, message.as_str()),
            Verdict::CutShort(reason) => (2, reason.as_str()),
        };
        head.push(verdict);
        head.text(message);
        head.unsigned(self.notes.len());
        self.notes.iter().for_each(|note| head.text(note));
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
            version == VERSION,
            "format version {version} at offset {} is not version {VERSION}, which this jglean \
             reads; update jglean, or record the test again",
            MAGIC.len()
        );
        let body = unpack(&file[HEADER..])?;
        Self::parse_body(&mut ByteReader::new(&body)).context("the unpacked data is damaged")
    }

    fn parse_body(body: &mut ByteReader<'_>) -> Parsed<Self> {
        let test = body.text()?.parse().map_err(|cause| Damage { offset: 0, cause })?;
        let verdict = match (body.u8()?, body.text()?) {
            (0, _) => Verdict::Passed,
            (1, message) => Verdict::Failed(message),
            (2, reason) => Verdict::CutShort(reason),
            _ => return Err(body.damage("unknown verdict")),
        };
        let notes = list(body, ByteReader::text)?;
        let classes = list(body, |body| Ok(body.blob()?.to_vec()))?;
        Ok(Self { test, verdict, notes, classes, events: body.blob()?.to_vec() })
    }
}

fn list<'a, T>(
    body: &mut ByteReader<'a>,
    item: impl Fn(&mut ByteReader<'a>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    const MAX_ITEMS: usize = 1 << 20;
    match body.count()? {
        count @ ..MAX_ITEMS => (0..count).map(|_| item(body)).collect(),
        _ => Err(body.damage("a list is too long")),
    }
}

fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut decoder = ZlibDecoder::new(packed);
    let mut body = Vec::new();
    let outcome = decoder.by_ref().take(MAX_BYTES + 1).read_to_end(&mut body);
    let offset = HEADER as u64 + decoder.total_in();
    match outcome {
        Ok(length) if length as u64 > MAX_BYTES => {
            bail!("the trace unpacks to more than the limit of {} MiB", MAX_BYTES >> 20)
        }
        Ok(_) => Ok(body),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            bail!("the file is cut off at offset {offset}")
        }
        Err(error) => bail!("the file is damaged at or before offset {offset}: {error}"),
    }
}
