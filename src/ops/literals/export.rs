//! Writes a listing to a file, but never over someone's work.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Listing;
use crate::base::overwrite::ensure_ours;
use crate::base::text;
use crate::testgen::randoop;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ExportFormat {
    /// The file for Randoop's --literals-file
    Randoop,
    /// Each value with its origin and place
    Json,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub path: String,
    pub classes: usize,
    pub literals: usize,
    pub warnings: Vec<String>,
}

pub fn render(listing: &mut Listing, format: ExportFormat, out: impl Write) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match format {
        ExportFormat::Randoop => {
            listing.fit_to_randoop();
            randoop::write(&listing.records, &mut out)?;
        }
        ExportFormat::Json => {
            serde_json::to_writer(&mut out, listing)?;
            out.write_all(b"\n")?;
        }
    }
    Ok(out.flush()?)
}

/// Fails with `WouldOverwrite` unless forced, or `path` is absent, empty or an untouched export.
pub fn export(
    listing: &mut Listing,
    format: ExportFormat,
    path: &Path,
    force: bool,
) -> Result<Exported> {
    if !force {
        ensure_ours(path, is_expendable)?;
    }
    let mut contents = Vec::new();
    render(listing, format, &mut contents)?;
    text::save(path, &contents)?;
    Ok(Exported {
        path: path.to_string_lossy().into_owned(),
        classes: listing.records.len(),
        literals: listing.count(),
        warnings: listing.warnings.clone(),
    })
}

fn is_expendable(old: &[u8]) -> bool {
    let old = String::from_utf8_lossy(old);
    // JSON has no place for a checksum, but nobody edits it on one line.
    let is_our_json = old.starts_with(r#"{"classes":["#) && old.lines().nth(1).is_none();
    old.trim().is_empty() || is_our_json || randoop::is_untouched(&old)
}
