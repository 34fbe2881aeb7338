//! Which classes Randoop could load.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub struct Classpath {
    folders: Vec<PathBuf>,
    /// The names of the class files in all jars.
    archived: FxHashSet<String>,
    /// Entries that do not exist, which Java passes over in silence.
    missing: Vec<PathBuf>,
}

impl Classpath {
    /// Reads a class path as `java -cp` takes it: folders, jars, and `folder/*` for its jars.
    pub fn open(entries: &OsStr) -> Result<Self> {
        let mut classpath = Self::default();
        for entry in std::env::split_paths(entries) {
            (classpath.add(&entry))
                .with_context(|| format!("cannot read {} on the class path", entry.display()))?;
        }
        Ok(classpath)
    }

    fn add(&mut self, entry: &Path) -> Result<()> {
        let is_wildcard = entry.file_name().is_some_and(|name| name == "*");
        let path = Path::new(".").join(entry.parent().filter(|_| is_wildcard).unwrap_or(entry));
        if !path.exists() {
            self.missing.push(entry.to_owned());
        } else if is_wildcard {
            for file in fs::read_dir(path)? {
                let file = file?.path();
                if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")) {
                    self.add_jar(&file).with_context(|| file.display().to_string())?;
                }
            }
        } else if path.is_dir() {
            self.folders.push(path);
        } else {
            self.add_jar(&path)?;
        }
        Ok(())
    }

    fn add_jar(&mut self, path: &Path) -> Result<()> {
        let jar = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
        let names = jar.file_names().flatten().filter(|name| name.ends_with(".class"));
        self.archived.extend(names.map(Into::into));
        Ok(())
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.missing
            .iter()
            .map(|path| format!("{} on the class path does not exist", path.display()))
    }

    /// Whether a folder or jar holds the class with this binary name.
    pub fn lists(&self, class: &str) -> bool {
        let file = class.replace('.', "/") + ".class";
        self.archived.contains(&file) || self.folders.iter().any(|at| at.join(&file).is_file())
    }

    /// Whether the class is listed, or is taken to come with the JDK.
    pub fn loads(&self, class: &str) -> bool {
        class.starts_with("java.") || class.starts_with("javax.") || self.lists(class)
    }
}
