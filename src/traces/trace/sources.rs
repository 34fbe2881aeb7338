//! The source files of a run: found under a root, parsed, and checked against the trace.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use oxc_index::IndexVec;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::{SiteId, StepId, Trace, verify};
use crate::base::display::and_more;
use crate::sources::project::{SourceFile, SourceTree};

/// Tried before the root is searched, which takes a while in a large project.
const USUAL_FOLDERS: [&str; 5] = ["src/main/java", "src/test/java", "src", "test", ""];

/// Which file a class was compiled from, and what that file held.
#[derive(Clone, Debug)]
pub struct SourceStamp {
    /// As [`SourceFile::key`].
    pub key: String,
    /// From the project's root, with slashes.
    pub path: String,
    pub hash: u64,
}

impl SourceStamp {
    /// The encoding and the line ends make no difference.
    pub fn hash_of(text: &str) -> u64 {
        let mut hash = Xxh3::new();
        for line in text.lines() {
            hash.update(line.as_bytes());
            hash.update(b"\n");
        }
        hash.digest()
    }
}

pub struct Sources {
    tree: SourceTree,
    /// By [`SourceFile::key`]. `None` for a file that is missing or does not match.
    files: FxHashMap<String, Option<Arc<SourceFile>>>,
    by_site: IndexVec<SiteId, Option<Arc<SourceFile>>>,
    /// By the binary name of each class that ran.
    by_class: FxHashMap<String, Arc<SourceFile>>,
    pub notes: Vec<String>,
}

impl Sources {
    /// Loads the file of every class that ran.
    pub fn for_trace(trace: &Trace, tree: SourceTree) -> Self {
        let (files, by_site, by_class, notes) = Default::default();
        let mut sources = Self { tree, files, by_site, by_class, notes };
        let keys: Vec<String> = trace.sites.indices().map(|site| key_of(trace, site)).collect();
        let stamps: FxHashMap<&str, &SourceStamp> =
            trace.stamps.iter().map(|stamp| (stamp.key.as_str(), stamp)).collect();
        let mut missing = Vec::new();
        for (key, steps) in first_steps(trace, &keys) {
            let stamp = stamps.get(key).copied();
            let mismatch = |file: &SourceFile| {
                if stamp
                    .is_some_and(|stamp| stamp.hash == SourceStamp::hash_of(file.text().as_str()))
                {
                    return None;
                }
                steps.iter().find_map(|&step| verify::contradiction(file, trace, step))
            };
            match sources.find(key, stamp, mismatch) {
                Ok(Some(_)) => {}
                Ok(None) => missing.push(key),
                Err(note) => sources.notes.push(note),
            }
        }
        if let [first, rest @ ..] = missing.as_slice() {
            let others = and_more(" ", rest.len());
            sources.notes.push(format!(
                "no source of {first}{others} under {}, so values are followed there only roughly; name the project's root",
                sources.tree.root().display()
            ));
        }
        for (site, key) in trace.sites.iter().zip(&keys) {
            let file = sources.files.get(key).cloned().flatten();
            sources
                .by_class
                .extend(file.clone().map(|file| (trace.symbols[site.class].to_owned(), file)));
            sources.by_site.push(file);
        }
        sources
    }

    pub fn tree(&self) -> &SourceTree {
        &self.tree
    }

    pub fn of_site(&self, site: SiteId) -> Option<&Arc<SourceFile>> {
        self.by_site[site].as_ref()
    }

    /// The file of a class that ran, or one that was loaded by its key.
    pub fn of_class(&self, class: &str) -> Option<&Arc<SourceFile>> {
        self.by_class.get(class).or_else(|| self.files.get(class)?.as_ref())
    }

    /// The file of a top-level class, whether or not it ran.
    pub fn load(&mut self, class: &str) -> Option<Arc<SourceFile>> {
        self.find(class, None, |_| None).ok()?
    }

    /// As [`Self::load`], but does not keep the file. For one that is needed once, such as an annotation's.
    pub fn read(&self, class: &str) -> Option<Arc<SourceFile>> {
        let parse = |path: PathBuf| Some(SourceFile::parse(&path, self.tree.read(&path).ok()?));
        let parsed =
            || self.candidates(class).into_iter().filter_map(parse).find(|file| file.key == class);
        self.of_class(class).cloned().or_else(|| parsed().map(Arc::new))
    }

    /// Sorted by key.
    pub fn all(&self) -> Vec<Arc<SourceFile>> {
        let mut files: Vec<_> = self.files.values().flatten().cloned().collect();
        files.sort_by(|a, b| a.key.cmp(&b.key));
        files
    }

    /// Loads the file of a key. `mismatch` says why a candidate cannot be the right one. If every
    /// candidate has a mismatch, the error is that of the first.
    fn find(
        &mut self,
        key: &str,
        stamp: Option<&SourceStamp>,
        mismatch: impl Fn(&SourceFile) -> Option<String>,
    ) -> Result<Option<Arc<SourceFile>>, String> {
        if let Some(known) = self.files.get(key) {
            return Ok(known.clone());
        }
        self.files.insert(key.into(), None);
        let mut first_error = None;
        for path in stamp
            .and_then(|stamp| self.stamped(stamp))
            .map_or_else(|| self.candidates(key), |path| vec![path])
        {
            let reason = match self.tree.read(&path).map(|text| SourceFile::parse(&path, text)) {
                Ok(file) if file.key != key => continue,
                Ok(file) => match mismatch(&file) {
                    Some(reason) => {
                        format!("{} does not match the trace: {reason}", path.display())
                    }
                    None => {
                        let file = Some(Arc::new(file));
                        self.files.insert(key.into(), file.clone());
                        return Ok(file);
                    }
                },
                Err(error) => format!("{error:#}"),
            };
            first_error.get_or_insert(reason + "; values are followed there only roughly");
        }
        first_error.map_or(Ok(None), Err)
    }

    /// The path comes from the trace file, and must not lead out of the root.
    fn stamped(&self, stamp: &SourceStamp) -> Option<PathBuf> {
        let is_below =
            Path::new(&stamp.path).components().all(|part| matches!(part, Component::Normal(_)));
        let path = self.tree.root().join(stamp.path.split('/').collect::<PathBuf>());
        (is_below && self.tree.has(&path)).then_some(path)
    }

    fn candidates(&self, key: &str) -> Vec<PathBuf> {
        // The key comes from the trace file, and must not lead out of the root.
        if key.split('.').any(|part| part.is_empty() || part.contains(['/', '\\', ':'])) {
            return Vec::new();
        }
        let relative = key.split('.').collect::<PathBuf>().with_extension("java");
        let usual = USUAL_FOLDERS.iter().map(|folder| {
            self.tree.root().join(folder.split('/').collect::<PathBuf>()).join(&relative)
        });
        if let Some(path) = usual.into_iter().find(|path| self.tree.has(path)) {
            return vec![path];
        }
        let listing = self.tree.java_files();
        listing.iter().filter(|path| path.file_name() == relative.file_name()).cloned().collect()
    }
}

/// The [`SourceFile::key`] of a site.
pub fn key_of(trace: &Trace, site: SiteId) -> String {
    let site = &trace.sites[site];
    let class = &trace.symbols[site.class];
    let package = &class[..class.rfind('.').map_or(0, |dot| dot + 1)];
    let stem = match site.file {
        Some(file) => trace.symbols[file].split('.').next(),
        None => class[package.len()..].split('$').next(),
    };
    format!("{package}{}", stem.unwrap_or_default())
}

/// For each file, the first step at each of its sites.
fn first_steps<'k>(trace: &Trace, keys: &'k [String]) -> BTreeMap<&'k str, Vec<StepId>> {
    let mut seen = vec![false; keys.len()];
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (id, step) in trace.steps.iter_enumerated() {
        if !std::mem::replace(&mut seen[step.site.index()], true) {
            by_file.entry(keys[step.site.index()].as_str()).or_default().push(id);
        }
    }
    by_file
}
