//! The `Content-Length` headers that the protocols of language servers and debug adapters share.

use std::io::{self, BufRead, Read, Write};

const MAX_HEADER_BYTES: u64 = 8 << 10;

pub fn write(output: &mut impl Write, body: &str) -> io::Result<()> {
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// Reads up to a body. What precedes a header on its line is the rest of a mismeasured body.
pub fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() {
            if length.is_some() {
                return Ok(length);
            }
            tracing::warn!("skipped a message without a valid Content-Length");
        }
    }
}
