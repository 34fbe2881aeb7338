//! Checks the files that people edit by hand: literals files and `jglean.toml`.

use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8};

use crate::base::text::{self, Fault, Text};
use crate::lang::jvm::ClassPath;
use crate::sources::config;
use crate::testgen::randoop;

/// The faults in an editor's buffer; `None` if it is neither a literals file nor a `jglean.toml`.
pub fn check_buffer(path: &Path, text: &Text) -> Option<Vec<Fault>> {
    if is_config(path) {
        Some(config::check(text))
    } else {
        randoop::is_literals_file(text).then(|| randoop::check(text, None))
    }
}

/// The text of a file and its faults. Any file but `jglean.toml` is taken as a literals file.
pub fn check_file(path: &Path, classpath: Option<&ClassPath>) -> Result<(Text, Vec<Fault>)> {
    if is_config(path) {
        let text = Text::new(text::read(path, None)?.text);
        let faults = config::check(&text);
        return Ok((text, faults));
    }
    // An export can be larger than any source file, so the limit on those does not apply.
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    check_bytes(bytes, classpath).with_context(|| format!("cannot read {}", path.display()))
}

/// Checks the bytes of a literals file, which Randoop always reads as UTF-8.
pub fn check_bytes(bytes: Vec<u8>, classpath: Option<&ClassPath>) -> Result<(Text, Vec<Fault>)> {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let (string, is_utf8) = match String::from_utf8(bytes) {
        Ok(string) => (string, true),
        Err(error) => (text::decode(error.as_bytes(), None)?.text, false),
    };
    let text = Text::new(string);
    let mut faults = Vec::new();
    if let Some(encoding) = marked.filter(|&encoding| encoding != UTF_8) {
        let name = encoding.name();
        faults.push(Fault::error(format!("the file is {name}; save it as UTF-8 without a BOM")));
    } else if !is_utf8 {
        let damaged = (text.lines().zip(0..))
            .filter(|(line, _)| !line.is_ascii() && !line.trim_start().starts_with('#'));
        let fault = Fault::warning("the file is not UTF-8, so Randoop misreads this line");
        faults.extend(damaged.map(|(_, number)| fault.clone().at(text.line_range(number))));
    }
    faults.extend(randoop::check(&text, classpath));
    faults.sort_by_key(|fault| fault.range.start);
    Ok((text, faults))
}

fn is_config(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == config::FILE_NAME)
}
