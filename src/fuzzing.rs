//! Entry points for `tests/fuzz`. Each takes any bytes and must neither panic nor hang.

use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::ops::traces::{self, LoadedTrace};
use crate::progress::Unwatched;
use crate::trace::Trace;
use crate::{java, literals, microbat, ops, recorder, report, text};

/// Decoding, lexing, masking, and the values that the rich policy derives.
pub fn java(bytes: &[u8]) {
    literals::grow_for_fuzzing(bytes);
    if let Ok(decoded) = text::decode(bytes.to_vec(), None) {
        java::Document::parse(text::Text::new(decoded.text), Path::new("A.java"));
    }
}

pub fn literals_file(bytes: &[u8]) {
    let _ = ops::check::check_bytes(bytes.to_vec(), None);
}

/// The reader, and the analysis of what it accepts with the sources under `root`.
pub fn microbat(bytes: &[u8], root: &Path) {
    if let Ok(trace) = microbat::read(Cursor::new(bytes), bytes.len() as u64, &Unwatched) {
        explain(trace, root);
    }
}

/// As [`microbat()`], for a recording whose body is not yet compressed: its checksum would stop
/// nearly every mutation.
pub fn recording(bytes: &[u8], root: &Path) {
    const HEADER: usize = 10;
    let Some((header, body)) = bytes.split_at_checked(HEADER) else { return };
    let mut file = ZlibEncoder::new(header.to_vec(), Compression::none());
    let file = file.write_all(body).and_then(|()| file.finish()).expect("a Vec takes any write");
    if let Ok(trace) = recorder::parse(&file, &Unwatched) {
        explain(trace, root);
    }
}

fn explain(trace: Trace, root: &Path) {
    let _ = report::steps_text(&trace, &mut std::io::sink());
    let Ok(loaded) = LoadedTrace::new(trace, root, &Unwatched) else { return };
    loaded.received_values();
    if let Ok(explanation) = traces::explain(&loaded, Some(&loaded), None, &Unwatched) {
        report::terminal(&explanation);
        report::html(&explanation);
    }
}
