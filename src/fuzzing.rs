//! Entry points for `tests/fuzz`. Each takes any bytes and must neither panic nor hang.

use std::io::{Cursor, Write, sink};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::base::progress::Unwatched;
use crate::base::text::{self, Text};
use crate::diagnose::explain;
use crate::lang::java::{Document, Source};
use crate::ops;
use crate::ops::report;
use crate::sources::literals::{self, Curation, FileFacts, Project, Request};
use crate::sources::project::SourceTree;
use crate::testgen::randoop;
use crate::traces::microbat;
use crate::traces::recording::{MAGIC, Recording};
use crate::traces::replay::replay;
use crate::traces::trace::Run;

/// Decoding, parsing, and the values that the rich policy derives from a class that tests itself.
pub fn java(bytes: &[u8]) {
    let Ok(decoded) = text::decode(bytes, None) else { return };
    let text = Text::new(decoded.text);
    let files = ["/src/main/java/A.java", "/src/test/java/A.java"]
        .map(Path::new)
        .map(|path| Arc::new(FileFacts::new(&Source::new(text.clone(), path), path)));
    let project = Project::new(&files, &[]);
    for class in &files[0].classes {
        let request = Request { class: &class.name, curation: Box::new(|_| Curation::default()) };
        let records = literals::grow(&project, &[request]).records;
        randoop::write(&records, &mut sink()).expect("a sink takes any write");
    }
    Document::parse(text, Path::new("A.java"));
}

pub fn literals_file(bytes: &[u8]) {
    let _ = ops::check::check_bytes(bytes.to_vec(), None);
}

/// The reader, and the analysis of what it accepts with the sources under `root`.
pub fn microbat(bytes: &[u8], root: &Path) {
    let trace = microbat::read(Cursor::new(bytes), bytes.len() as u64, &Unwatched);
    if let Ok(run) =
        trace.and_then(|trace| trace.into_run(SourceTree::open(root, None)?, &Unwatched))
    {
        explain(&run, Some(&run));
    }
}

/// As [`microbat()`], for a recording whose body is not yet compressed: its checksum would stop
/// nearly every mutation. A second recording after it is taken for the good run.
pub fn recording(bytes: &[u8], root: &Path) {
    let second = memchr::memmem::rfind(bytes, MAGIC).filter(|&at| at > 0);
    let (buggy, fixed) = bytes.split_at(second.unwrap_or(bytes.len()));
    if let Some(buggy) = replayed(buggy, root) {
        explain(&buggy, replayed(fixed, root).as_ref());
    }
}

fn replayed(bytes: &[u8], root: &Path) -> Option<Run> {
    const HEADER: usize = 10;
    let (header, body) = bytes.split_at_checked(HEADER)?;
    let mut file = ZlibEncoder::new(header.to_vec(), Compression::none());
    let file = file.write_all(body).and_then(|()| file.finish()).expect("a Vec takes any write");
    let trace = Recording::parse(&file).and_then(|recording| replay(&recording, &Unwatched));
    Some(Run::with_sources_in(trace.ok()?, SourceTree::open(root, None).ok()?))
}

fn explain(run: &Run, fixed: Option<&Run>) {
    let _ = report::steps_text(&run.trace, &Default::default(), &mut sink());
    ops::literals::traced(&run.trace);
    if let Ok(explanation) = explain::explain(run, fixed, None, &Unwatched) {
        report::html(&explanation);
        report::terminal_list(&report::Failures::new(vec![explanation], Vec::new()));
    }
}
