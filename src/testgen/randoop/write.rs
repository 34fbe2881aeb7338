//! Writes the literals file, with a checksum that tells later whether someone changed it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io;
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{CLASSNAME, END, LITERALS, START};
use crate::lang::java::LiteralValue;
use crate::sources::literals::Record;
use crate::sources::literals::line::spell_value;

const HEADER: &str = "\
# Literals for Randoop's --literals-file, written by jglean. Edit freely: jglean does not
# overwrite a changed file. To keep a change in every export, put it in jglean.toml.
";
pub(super) const JAR: &str = "randoop-all.jar";
/// A command names the packages of more classes than this.
const MAX_NAMED: usize = 30;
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
    let mut text = String::new();
    for group in record.entries.chunk_by(|a, b| a.origin == b.origin) {
        text.extend(["# ", group[0].origin.title(), "\n"]);
        for entry in group {
            // Randoop allows no comment after a value.
            if let LiteralValue::Char(_) = entry.value {
                text.extend(["# ", &entry.value.to_source(), "\n"]);
            }
            text.extend([entry.value.kind().name(), ":"]);
            writeln!(text, "{}", spell_value(&entry.value)).expect("a String takes any write");
        }
    }
    self::record(&record.class, &text)
}

/// `lines` end in a line feed.
pub(super) fn record(class: &str, lines: &str) -> String {
    format!("\n{START}\n{CLASSNAME}\n{class}\n{LITERALS}\n{lines}{END}\n")
}

/// A command that runs Randoop on classes with a literals file.
pub fn command_line(classes: &[String], file: &Path, classpath: &str, needs_all: bool) -> String {
    let package = |class: &String| Some(format!("--test-package={}", class.rsplit_once('.')?.0));
    let flag = |class| {
        package(class)
            .filter(|_| classes.len() > MAX_NAMED)
            .unwrap_or(format!("--testclass={class}"))
    };
    let mut flags = Vec::from_iter(BTreeSet::from_iter(classes.iter().map(flag)));
    flags.push(format!("--literals-file={}", file.display()));
    flags.extend(needs_all.then(|| "--literals-level=ALL".into()));
    let flags: Vec<_> = flags.iter().map(|it| quoted(it)).collect();
    let separator = if cfg!(windows) { ';' } else { ':' };
    format!("{} {}", java_command(&format!("{JAR}{separator}{classpath}")), flags.join(" "))
}

pub(super) fn java_command(classpath: &str) -> String {
    format!("java -cp {} randoop.main.Main gentests", quoted(classpath))
}

pub(super) fn quoted(argument: &str) -> String {
    if cfg!(windows) {
        return format!("\"{argument}\"");
    }
    let (flag, value) = argument
        .split_inclusive('=')
        .next()
        .filter(|it| it.starts_with("--") && it.ends_with('='))
        .map_or(("", argument), |it| argument.split_at(it.len()));
    format!("{flag}{}", shlex::try_quote(value).unwrap_or(value.into()))
}
