//! Looks classes up on a class path.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use zip::ZipArchive;

struct Entry {
    path: PathBuf,
    jar: Option<ZipArchive<BufReader<File>>>,
}

pub struct ClassPath(Vec<Entry>);

impl ClassPath {
    /// Expands `folder/*` as `java` does, and makes paths absolute, as the test runs elsewhere.
    pub fn parse(text: &OsStr) -> Self {
        let paths = env::split_paths(text).filter_map(|entry| path::absolute(entry).ok());
        let expanded = paths.flat_map(|entry| match entry.parent() {
            Some(folder) if entry.ends_with("*") => jars_in(folder),
            _ => vec![entry],
        });
        Self(expanded.map(Entry::open).collect())
    }

    pub fn prepend(&mut self, path: PathBuf) {
        self.0.insert(0, Entry::open(path));
    }

    pub fn joined(&self) -> Result<OsString> {
        env::join_paths(self.0.iter().map(|entry| &entry.path)).context("cannot form a class path")
    }

    /// The folder or jar that provides a class, whose name has slashes.
    pub fn provider(&self, class: &str) -> Option<&Path> {
        let file = format!("{class}.class");
        self.0.iter().find(|entry| entry.holds(&file)).map(|entry| entry.path.as_path())
    }

    pub fn read(&mut self, class: &str) -> Option<Vec<u8>> {
        let file = format!("{class}.class");
        let entry = self.0.iter_mut().find(|entry| entry.holds(&file))?;
        let Some(jar) = &mut entry.jar else { return fs::read(entry.path.join(file)).ok() };
        let mut bytes = Vec::new();
        jar.by_name(&file).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

impl Entry {
    fn open(path: PathBuf) -> Self {
        let file = path.is_file().then(|| File::open(&path).ok()).flatten();
        Self { jar: file.and_then(|file| ZipArchive::new(BufReader::new(file)).ok()), path }
    }

    fn holds(&self, file: &str) -> bool {
        match &self.jar {
            Some(jar) => jar.index_for_name(file).is_some(),
            None => self.path.join(file).is_file(),
        }
    }
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<PathBuf> = files
        .filter(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")))
        .collect();
    jars.sort();
    jars
}
