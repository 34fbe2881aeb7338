//! Hands a class path of any length to `java`.

use std::env;
use std::io::{Cursor, Write};
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result};
use url::Url;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Cache, spellable};

/// Windows takes 32,767 characters in a variable, and Linux 128 KiB.
const MAX_LENGTH: usize = if cfg!(windows) { 32_000 } else { 128_000 };
/// A line of a manifest has at most 72 bytes, with the blank that continues it and its end.
const LINE: usize = 70;

/// One that is too long goes into the manifest of a jar. Java 8 has no files of arguments.
pub fn set_class_path(java: &mut Command, entries: &[impl AsRef<Path>]) -> Result<()> {
    let entries = Vec::from_iter(entries.iter().map(AsRef::as_ref));
    let mut list = spellable(env::join_paths(&entries).context("cannot form a class path")?);
    if list.len() > MAX_LENGTH {
        list = spellable(Cache::open().copy_of("class-path.jar", &jar_that_lists(&entries)?)?);
    }
    java.env("CLASSPATH", list);
    Ok(())
}

fn jar_that_lists(entries: &[&Path]) -> Result<Vec<u8>> {
    let mut header = "Class-Path:".to_owned();
    for entry in entries {
        let path = path::absolute(entry)?;
        let url =
            if path.is_dir() { Url::from_directory_path(path) } else { Url::from_file_path(path) };
        header +=
            &format!(" {}", url.ok().with_context(|| format!("{} has no URL", entry.display()))?);
    }
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    jar.write_all(&Vec::from_iter(header.as_bytes().chunks(LINE)).join(&b"\n "[..]))?;
    jar.write_all(b"\n")?;
    Ok(jar.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::lang::jvm::ClassPath;

    #[test]
    fn a_jar_lists_folders_of_any_name_in_their_order() {
        let top = tempfile::tempdir().unwrap();
        let folders =
            ["b #1 100%", &" Проект".repeat(9), "a"].map(|it| top.path().join(it).join("x"));
        folders.iter().for_each(|it| fs::create_dir_all(it).unwrap());
        let (folders, jar) =
            (folders.each_ref().map(|it| it.as_path()), top.path().join("all.jar"));
        fs::write(&jar, jar_that_lists(&folders).unwrap()).unwrap();
        let read = ClassPath::open(jar.as_os_str()).unwrap();
        assert_eq!(Vec::from_iter(read.paths().skip(1)), folders);
    }
}
