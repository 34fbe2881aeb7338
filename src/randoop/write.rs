//! Writes the literals file, with a checksum that tells later whether someone changed it.

use std::fmt::Write;
use std::io;
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{CLASSNAME, END, LITERALS, START, spell_value};
use crate::java::LiteralValue;
use crate::literals::Record;

const HEADER: &str = "\
# Literals for Randoop's --literals-file, written by jglean. Edit freely: jglean does not
# overwrite a changed file. To keep a change in every export, put it in jglean.toml.
";
const CHECKSUM: &str = "\n# checksum ";

pub fn write(records: &[Record], out: &mut dyn io::Write) -> io::Result<()> {
    let mut hasher = Xxh3::new();
    // In batches, so that a large export is never in memory as text.
    let batches = records.chunks(256).map(|batch| batch.par_iter().map(write_record));
    for part in std::iter::once(HEADER.to_owned()).chain(batches.flat_map(Vec::from_par_iter)) {
        hasher.update(part.as_bytes());
        out.write_all(part.as_bytes())?;
    }
    writeln!(out, "{CHECKSUM}{:016x}", hasher.digest())
}

/// Whether `text` is what [`write`] gave, but for the line ends that git may have changed.
pub fn is_untouched(text: &str) -> bool {
    text.replace("\r\n", "\n").rsplit_once(CHECKSUM).is_some_and(|(body, stated)| {
        stated.trim_end() == format!("{:016x}", xxh3_64(body.as_bytes()))
    })
}

fn write_record(record: &Record) -> String {
    let mut text = format!("\n{START}\n{CLASSNAME}\n{}\n{LITERALS}\n", record.class);
    for group in record.entries.chunk_by(|a, b| a.origin == b.origin) {
        text.extend(["# ", group[0].origin.title(), "\n"]);
        for entry in group {
            // Randoop allows no comment after a value.
            if let LiteralValue::Char(_) = entry.value {
                text.extend(["# ", &entry.value.to_source(), "\n"]);
            }
            writeln!(text, "{}:{}", entry.value.kind().name(), spell_value(&entry.value))
                .expect("a String takes any write");
        }
    }
    text + END + "\n"
}

/// A command that runs Randoop on one class with a literals file.
pub fn command_line(class: &str, file: &Path, classpath: Option<&str>) -> String {
    let separator = if cfg!(windows) { ';' } else { ':' };
    let classpath = format!("randoop-all.jar{separator}{}", classpath.unwrap_or("CLASSPATH"));
    format!(
        "java -cp {} randoop.main.Main gentests --testclass={} --literals-file={}",
        quoted(&classpath),
        quoted(class),
        quoted(&file.to_string_lossy()),
    )
}

fn quoted(argument: &str) -> String {
    if cfg!(windows) {
        return format!("\"{argument}\"");
    }
    shlex::try_quote(argument).map_or_else(|_| argument.to_owned(), Into::into)
}
