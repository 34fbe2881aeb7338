//! Finds the `jglean.toml` that governs a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::base::text::{self, Text};
use crate::sources::config::{self, Config};
use crate::sources::project::is_java;

/// Reads each configuration once. It lives for one request, so it is never stale.
pub struct Configs<'a> {
    workspace: &'a Workspace,
    by_folder: FxHashMap<PathBuf, Result<Arc<Config>, String>>,
}

impl<'a> Configs<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, by_folder: FxHashMap::default() }
    }

    /// The nearest configuration above a file, or the defaults.
    pub fn of(&mut self, file: &Path) -> Result<Arc<Config>> {
        self.above(file).map_err(|message| anyhow!(message))
    }

    fn above(&mut self, path: &Path) -> Result<Arc<Config>, String> {
        let Some(folder) = path.parent() else { return Ok(Arc::default()) };
        if let Some(known) = self.by_folder.get(folder) {
            return known.clone();
        }
        let file = folder.join(config::FILE_NAME);
        let config = if self.workspace.has(&file) {
            let config = self.workspace.text_of(&file).and_then(|text| Config::parse(&text, &file));
            config.map(Arc::new).map_err(|error| format!("{error:#}"))
        } else {
            self.above(folder)
        };
        self.by_folder.insert(folder.to_owned(), config.clone());
        config
    }
}

impl Workspace {
    /// The `jglean.toml` that governs a file; else where to create one, at the top of its root.
    pub fn config_path(&self, file: &Path) -> PathBuf {
        let mut above = file.ancestors().skip(1).map(|folder| folder.join(config::FILE_NAME));
        above.find(|path| self.has(path)).unwrap_or_else(|| match self.root_of(file) {
            Some(root) if root != file => root.join(config::FILE_NAME),
            _ => file.with_file_name(config::FILE_NAME),
        })
    }

    /// The text of a file's buffer, else of the file.
    pub fn text_of(&self, path: &Path) -> Result<Text> {
        match self.open_file(path) {
            Some(buffer) => Ok(buffer.text().clone()),
            None if is_java(path) => Ok(Text::new(self.encodings().read(path)?.text)),
            None => Ok(Text::new(text::read(path, None)?.text)),
        }
    }

    fn has(&self, path: &Path) -> bool {
        self.open.contains_key(path) || path.is_file()
    }
}
