//! Reading and writing the numbers and texts of class files and recordings. No length is trusted.

#[derive(Debug, thiserror::Error)]
#[error("{cause} at offset {offset}")]
pub struct Damage {
    pub offset: usize,
    pub cause: String,
}

pub type Parsed<T> = Result<T, Damage>;

#[derive(Clone)]
pub struct ByteReader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> ByteReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn is_empty(&self) -> bool {
        self.offset == self.bytes.len()
    }

    pub fn damage(&self, cause: impl Into<String>) -> Damage {
        Damage { offset: self.offset, cause: cause.into() }
    }

    pub fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        let rest = &self.bytes[self.offset..];
        let taken = rest.get(..count).ok_or_else(|| self.damage("the data ends too soon"))?;
        self.offset += count;
        Ok(taken)
    }

    /// A reader of the next bytes that reports offsets as this one does.
    pub fn section(&mut self, count: usize) -> Parsed<Self> {
        let offset = self.offset;
        self.take(count)?;
        Ok(Self { bytes: &self.bytes[..self.offset], offset })
    }

    fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("take returns as many bytes as asked for"))
    }

    pub fn u8(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn u64(&mut self) -> Parsed<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// A table as class files hold them: a two-byte count, then the rows.
    pub fn table<T>(&mut self, mut row: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.u16()?).map(|_| row(self)).collect()
    }

    /// A list as recordings hold them: a count, then the items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        const MAX_ITEMS: usize = 1 << 20;
        match self.count()? {
            count @ ..MAX_ITEMS => (0..count).map(|_| item(self)).collect(),
            _ => Err(self.damage("a list is too long")),
        }
    }

    /// LEB128.
    pub fn unsigned(&mut self) -> Parsed<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.u8()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.damage("a number is too long"))
    }

    /// Zigzag over LEB128.
    pub fn signed(&mut self) -> Parsed<i64> {
        let folded = self.unsigned()?;
        Ok((folded >> 1) as i64 ^ -((folded & 1) as i64))
    }

    pub fn count(&mut self) -> Parsed<usize> {
        let number = u32::try_from(self.unsigned()?);
        Ok(number.map_err(|_| self.damage("a count is too large"))? as usize)
    }

    pub fn blob(&mut self) -> Parsed<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    /// A count of UTF-16 units, then each as a number.
    pub fn text(&mut self) -> Parsed<String> {
        let units = (0..self.count()?).map(|_| Ok(self.unsigned()? as u16));
        Ok(String::from_utf16_lossy(&units.collect::<Parsed<Vec<u16>>>()?))
    }
}

/// The counterpart of [`ByteReader`].
pub trait Put {
    fn u16(&mut self, number: u16);
    fn u32(&mut self, number: u32);
    fn unsigned(&mut self, number: usize);
    fn blob(&mut self, bytes: &[u8]);
    fn text(&mut self, text: &str);
}

impl Put for Vec<u8> {
    fn u16(&mut self, number: u16) {
        self.extend(number.to_be_bytes());
    }

    fn u32(&mut self, number: u32) {
        self.extend(number.to_be_bytes());
    }

    fn unsigned(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.unsigned(bytes.len());
        self.extend(bytes);
    }

    fn text(&mut self, text: &str) {
        self.unsigned(text.encode_utf16().count());
        text.encode_utf16().for_each(|unit| self.unsigned(unit.into()));
    }
}
