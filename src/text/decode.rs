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
    decode(read_bytes(path)?, encoding).with_context(|| format!("cannot read {}", path.display()))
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

/// Decodes by the byte order mark, else as `encoding`, else as UTF-8, else as Windows-1252.
pub fn decode(mut bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Result<Decoded> {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, length)| {
        bytes.drain(..length);
        encoding
    });
    let decoded = match marked.or(encoding) {
        Some(encoding) => decode_as(&bytes, encoding),
        None => match String::from_utf8(bytes) {
            Ok(text) => Decoded { text, warning: None },
            Err(error) => Decoded {
                warning: Some(format!("not valid {}, so read as Windows-1252", UTF_8.name())),
                ..decode_as(error.as_bytes(), WINDOWS_1252)
            },
        },
    };
    ensure!(
        !is_binary(&decoded),
        "it holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark"
    );
    Ok(decoded)
}

fn decode_as(bytes: &[u8], encoding: &'static Encoding) -> Decoded {
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    let warning = damaged.then(|| format!("some bytes are not valid {}", encoding.name()));
    Decoded { text: text.into_owned(), warning }
}

/// Java allows a raw NUL in a string, so a few of them in well-formed text prove nothing.
fn is_binary(Decoded { text, warning }: &Decoded) -> bool {
    let nuls = memchr::memchr_iter(0, text.as_bytes()).count();
    nuls > 0 && (warning.is_some() || nuls > text.len() / 10)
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
            let decoded = decode(bytes, Some(WINDOWS_1252)).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.warning), ("é😀", None));
        }
    }

    #[test]
    fn other_bytes_are_windows_1252_with_a_warning() {
        let decoded = decode(b"\x80\xe9".into(), None).unwrap();
        assert_eq!(decoded.text, "€é");
        assert!(decoded.warning.unwrap().contains("Windows-1252"));
    }

    #[test]
    fn binary_data_is_refused_but_a_stray_nul_is_not() {
        assert!(decode(b"\xca\xfe\xba\xbe\0\0\0\x3d".into(), None).is_err());
        assert!(decode(utf16("class A {}", u16::to_le_bytes), None).is_err());
        assert!(decode(b"class A { char c = '\0'; }".into(), None).is_ok());
    }
}
