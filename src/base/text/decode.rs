//! Reads files in the encodings that people save them in.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// The largest file of JDK 25 has under 1 MiB, and generated sources reach about 20.
const MAX_FILE_SIZE: u64 = 32 << 20;

#[derive(Debug)]
pub struct Decoded {
    pub text: String,
    /// Says, without naming the file, why some characters may be wrong.
    pub warning: Option<String>,
}

/// Reads and decodes a file. An error names it.
pub fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Decoded> {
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

/// Decodes by the byte order mark, else as `encoding`, else as [`assumed_encoding`] says.
pub fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Decoded> {
    let (text, used, is_damaged) =
        encoding.unwrap_or_else(|| assumed_encoding(bytes)).decode(bytes);
    let warning = match (is_damaged, encoding) {
        (true, _) => Some(format!("some bytes are not valid {}", used.name())),
        (false, None) if used == WINDOWS_1252 => {
            Some("not valid UTF-8, so read as Windows-1252".into())
        }
        _ => None,
    };
    // Java allows a raw NUL in a string, so a few of them in well-formed text prove nothing.
    let nuls = memchr::memchr_iter(0, text.as_bytes()).count();
    ensure!(
        nuls == 0 || warning.is_none() && nuls <= text.len() / 10,
        "it holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark"
    );
    Ok(Decoded { text: text.into_owned(), warning })
}

fn assumed_encoding(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 }
}

pub fn encoding_named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .context("expected a name such as UTF-8, ISO-8859-1, Shift_JIS or GBK")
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
            let decoded = decode(&bytes, Some(WINDOWS_1252)).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.warning), ("é😀", None));
        }
    }

    #[test]
    fn other_bytes_are_windows_1252_with_a_warning() {
        let decoded = decode(b"\x80\xe9", None).unwrap();
        assert_eq!(decoded.text, "€é");
        assert!(decoded.warning.unwrap().contains("Windows-1252"));
    }

    #[test]
    fn binary_data_is_refused_but_a_stray_nul_is_not() {
        assert!(decode(b"\xca\xfe\xba\xbe\0\0\0\x3d", None).is_err());
        assert!(decode(&utf16("class A {}", u16::to_le_bytes), None).is_err());
        assert!(decode(b"class A { char c = '\0'; }", None).is_ok());
    }
}
