//! The encoding of strings in class files and in Java serialization.
//!
//! Written by hand because Java strings may hold lone surrogates, which the crates for this
//! encoding either refuse or turn into three replacement characters.

use std::borrow::Cow;

/// Java writes NUL as two bytes and each surrogate as three. A lone surrogate becomes U+FFFD.
pub fn modified_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut units: Vec<u16> = Vec::with_capacity(bytes.len());
    for byte in bytes.iter().map(|&byte| u16::from(byte)) {
        match (byte, units.last_mut()) {
            (0x80..0xc0, Some(unit)) => *unit = *unit << 6 | byte & 0x3f,
            (0xe0.., _) => units.push(byte & 0x0f),
            (0xc0.., _) => units.push(byte & 0x1f),
            _ => units.push(byte),
        }
    }
    String::from_utf16_lossy(&units).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn decodes_nul_and_surrogate_pairs() {
        assert_eq!(super::modified_utf8(b"a\xC0\x80\xED\xA0\xBE\xED\xB6\x80"), "a\0🦀");
        assert_eq!(super::modified_utf8(b"a\xED\xA0\xBEb"), "a\u{fffd}b");
    }
}
