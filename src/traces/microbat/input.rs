//! The primitive encodings of a Microbat file, read as a stream.

use std::io::{BufRead, BufReader, Read, Seek};

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("at byte {offset}: {cause}")]
pub struct ExecDamage {
    pub offset: u64,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, ExecDamage>;

pub struct ExecInput<R> {
    reader: BufReader<R>,
    offset: u64,
    size: u64,
}

impl<R: Read + Seek> ExecInput<R> {
    pub fn new(reader: R, size: u64) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), offset: 0, size }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn remaining(&self) -> u64 {
        self.size.saturating_sub(self.offset)
    }

    pub fn damage(&self, cause: impl ToString) -> ExecDamage {
        ExecDamage { offset: self.offset, cause: cause.to_string() }
    }

    pub fn jump_to(&mut self, offset: u64) -> Result<()> {
        if offset > self.size {
            return Err(self.ends_early());
        }
        let distance = offset as i64 - self.offset as i64;
        self.reader.seek_relative(distance).map_err(|error| self.damage(error))?;
        self.offset = offset;
        Ok(())
    }

    pub fn skip(&mut self, count: usize) -> Result<()> {
        self.jump_to(self.offset + count as u64)
    }

    pub fn byte(&mut self) -> Result<u8> {
        let byte = match self.reader.fill_buf() {
            Ok([first, ..]) => *first,
            Ok([]) => return Err(self.ends_early()),
            Err(error) => return Err(self.damage(error)),
        };
        self.reader.consume(1);
        self.offset += 1;
        Ok(byte)
    }

    pub fn bool(&mut self) -> Result<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            other => Err(self.damage(format!("a flag is {other}, not 0 or 1"))),
        }
    }

    /// A 32-bit pattern in LEB128.
    pub fn var(&mut self) -> Result<i32> {
        let mut bits = 0u32;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            bits |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(bits as i32);
            }
        }
        Err(self.damage("a number is longer than five bytes"))
    }

    /// A count of things that take a byte or more each, so it cannot exceed the rest of the file.
    pub fn count(&mut self, what: &str) -> Result<usize> {
        let (count, left) = (self.var()?, self.remaining());
        usize::try_from(count).ok().filter(|&count| count as u64 <= left).ok_or_else(|| {
            self.damage(format!("{what} is {count}, but the file ends after {left} more bytes"))
        })
    }

    pub fn fill(&mut self, buffer: &mut Vec<u8>, length: usize) -> Result<()> {
        buffer.clear();
        let read = (&mut self.reader).take(length as u64).read_to_end(buffer);
        self.offset += read.map_err(|error| self.damage(error))? as u64;
        if buffer.len() < length { Err(self.ends_early()) } else { Ok(()) }
    }

    /// Microbat keeps the low byte of each UTF-16 unit, which is Latin-1.
    pub fn string(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        let length = self.count("the length of a string")?;
        self.fill(&mut bytes, length)?;
        Ok(bytes.into_iter().map(char::from).collect())
    }

    pub fn skip_string(&mut self) -> Result<()> {
        let length = self.count("the length of a string")?;
        self.skip(length)
    }

    fn ends_early(&self) -> ExecDamage {
        ExecDamage { offset: self.size, cause: "the file ends too early".into() }
    }
}
