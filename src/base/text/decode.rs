//! Reads files in the encodings that people save them in.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use encoding_rs::{DecoderResult, UTF_8, WINDOWS_1252};

/// The largest file of JDK 25 has under 1 MiB, and generated sources reach about 20.
const MAX_FILE_SIZE: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// On the web this name means Windows-1252, which differs from it in 27 characters.
    Latin1,
    Web(&'static encoding_rs::Encoding),
}

#[derive(Debug)]
pub struct Decoded {
    pub text: String,
    pub encoding: Encoding,
    /// The offsets in `text` at which U+FFFD stands for bytes that are not valid.
    pub strays: Vec<usize>,
}

impl Default for Encoding {
    fn default() -> Self {
        Self::Web(UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
            .context("expected a name such as UTF-8, ISO-8859-1, Shift_JIS or GBK")?;
        let is_latin1 = found == WINDOWS_1252 && !name.contains("1252");
        Ok(if is_latin1 { Self::Latin1 } else { Self::Web(found) })
    }
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Latin1 => "ISO-8859-1",
            Self::Web(encoding) => encoding.name(),
        }
    }

    /// `None` for a character that it lacks.
    pub fn encode(self, character: char) -> Option<Vec<u8>> {
        let Self::Web(encoding) = self else { return Some(vec![character.try_into().ok()?]) };
        let text = character.to_string();
        let bytes = encoding.encode(&text).0;
        (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into())
    }
}

/// Reads a file as [`decode`] does. An error names it.
pub fn read(path: &Path, encoding: Option<Encoding>) -> Result<Decoded> {
    decode(&read_bytes(path)?, encoding).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a regular file of at most [`MAX_FILE_SIZE`]. An error names it.
fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<Vec<u8>> {
        // Opening a named pipe would block, so look before opening.
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        check_size(metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64)?;
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_FILE_SIZE, "it is over the size limit of {} MiB", MAX_FILE_SIZE >> 20);
    Ok(())
}

/// Decodes by the byte order mark, else as `encoding`, else as UTF-8.
pub fn decode(bytes: &[u8], encoding: Option<Encoding>) -> Result<Decoded> {
    let marked = encoding_rs::Encoding::for_bom(bytes).map(|(it, _)| Encoding::Web(it));
    let encoding = marked.or(encoding).unwrap_or_default();
    let (text, strays) = match encoding {
        Encoding::Latin1 => (encoding_rs::mem::decode_latin1(bytes), Vec::new()),
        Encoding::Web(encoding) => {
            let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
            (text, if is_damaged { strays(bytes, encoding) } else { Vec::new() })
        }
    };
    // Java allows a raw NUL in a string, so a few of them in well-formed text prove nothing.
    let nuls = memchr::memchr_iter(0, text.as_bytes()).count();
    ensure!(
        nuls == 0 || strays.is_empty() && nuls <= text.len() / 10,
        "it holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark"
    );
    Ok(Decoded { text: text.into_owned(), encoding, strays })
}

/// The text cannot tell, since a file may also hold a real U+FFFD.
fn strays(mut bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> Vec<usize> {
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let (mut found, mut offset, mut buffer) = (Vec::new(), 0, [0; 1024]);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, true);
        (bytes, offset) = (&bytes[read..], offset + written);
        match result {
            DecoderResult::InputEmpty => return found,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => {
                found.push(offset);
                offset += char::REPLACEMENT_CHARACTER.len_utf8();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn a_byte_order_mark_decides_and_is_dropped() {
        let marked = "\u{feff}é😀";
        for bytes in
            [marked.into(), utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes)]
        {
            let decoded = decode(&bytes, Some(Encoding::Latin1)).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.strays), ("é😀", vec![]));
        }
    }

    #[test]
    fn binary_data_is_refused_but_a_stray_nul_is_not() {
        assert!(decode(b"\xca\xfe\xba\xbe\0\0\0\x3d", None).is_err());
        assert!(decode(&utf16("class A {}", u16::to_le_bytes), None).is_err());
        assert!(decode(b"class A { char c = '\0'; }", None).is_ok());
    }
}
