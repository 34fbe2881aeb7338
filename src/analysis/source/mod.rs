//! The source files of a run: found under a root, parsed, and checked against the trace.

pub mod layout;
pub mod syntax;
mod test_methods;
mod verify;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::explanation::{Place, Span};
use crate::java::Document;
use crate::text::{self, Text};
use crate::trace::{SiteId, StepId, Trace};
use layout::Layout;
pub use test_methods::{TestMethod, test_methods};

/// Tried before the root is searched, which takes a while in a large project.
const USUAL_FOLDERS: [&str; 5] = ["src/main/java", "src/test/java", "src", "test", ""];

pub struct SourceFile {
    pub path: PathBuf,
    /// The package and the file's name, as in `demo.Fence`. Equal in two versions of a program.
    pub key: String,
    pub document: Document,
    pub layout: Layout,
    /// Whether the values written here count as inputs.
    pub is_test: bool,
}

impl SourceFile {
    fn read(path: &Path, key: &str) -> anyhow::Result<Self> {
        let document = Document::parse(Text::new(text::read(path, None)?.text), path);

        let source_folders =
            path.ancestors().skip(key.split('.').count()).filter_map(Path::file_name);
        let mut source_folders = source_folders.filter(|&name| name != "java").take(1);
        let is_test = document.source().imports().iter().any(|import| is_framework(&import.name))
            || source_folders
                .any(|name| ["test", "tests", "testFixtures"].iter().any(|&test| name == test));
        Ok(Self {
            path: path.into(),
            key: key.into(),
            layout: Layout::new(&document),
            document,
            is_test,
        })
    }

    pub fn text(&self) -> &Text {
        self.document.source().text()
    }

    /// A line, from 1, without its end.
    pub fn line(&self, line: u32) -> &str {
        &self.text().as_str()[self.text().line_range(line.saturating_sub(1))]
    }

    /// The place of a range of the syntax tree.
    pub fn place(self: &Arc<Self>, class: &str, code: Range<usize>) -> Place {
        let source = self.document.source();
        let span = Span { file: self.clone(), bytes: source.written_range(code.clone()) };
        Place { class: class.into(), line: source.line_of_code(code.start), span: Some(span) }
    }

    /// The place of one line, without the blanks around it.
    pub fn line_place(self: &Arc<Self>, class: &str, line: u32) -> Place {
        let text = self.line(line);
        let start = self.text().line_range(line.saturating_sub(1)).end - text.trim_start().len();
        let span = Span { file: self.clone(), bytes: start..start + text.trim().len() };
        Place { class: class.into(), line, span: Some(span) }
    }
}

pub struct Sources {
    root: PathBuf,
    /// Every Java file under the root, once it has been searched.
    listing: Option<Vec<PathBuf>>,
    /// By [`SourceFile::key`]. `None` for a file that is missing or does not match.
    files: FxHashMap<String, Option<Arc<SourceFile>>>,
    by_site: Vec<Option<Arc<SourceFile>>>,
    /// By the binary name of each class that ran.
    by_class: FxHashMap<String, Arc<SourceFile>>,
    pub notes: Vec<String>,
}

impl Sources {
    /// Loads the file of every class that ran.
    pub fn for_trace(trace: &Trace, root: &Path) -> Self {
        let (files, by_class) = Default::default();
        let mut sources = Self {
            root: root.into(),
            listing: None,
            files,
            by_site: Vec::new(),
            by_class,
            notes: Vec::new(),
        };
        let keys: Vec<String> =
            (0..trace.sites.len()).map(|site| key_of(trace, site as SiteId)).collect();
        let mut missing = Vec::new();
        for (key, steps) in first_steps(trace, &keys) {
            match sources.find(key, |file| {
                steps.iter().find_map(|&step| verify::contradiction(file, trace, step))
            }) {
                Ok(Some(_)) => {}
                Ok(None) => missing.push(key),
                Err(note) => sources.notes.push(note),
            }
        }
        if let [first, rest @ ..] = missing.as_slice() {
            let others =
                if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            sources.notes.push(format!(
                "no source of {first}{others} under {}, so values are followed there only roughly; name the project's root",
                root.display()
            ));
        }
        for (site, key) in trace.sites.iter().zip(&keys) {
            let file = sources.files.get(key).cloned().flatten();
            sources
                .by_class
                .extend(file.clone().map(|file| (trace.texts[site.class].to_owned(), file)));
            sources.by_site.push(file);
        }
        sources
    }

    pub fn of_site(&self, site: SiteId) -> Option<&Arc<SourceFile>> {
        self.by_site[site as usize].as_ref()
    }

    /// The file of a class that ran, or one that was loaded by its key.
    pub fn of_class(&self, class: &str) -> Option<&Arc<SourceFile>> {
        self.by_class.get(class).or_else(|| self.files.get(class)?.as_ref())
    }

    /// The file of a top-level class, whether or not it ran.
    pub fn load(&mut self, class: &str) -> Option<Arc<SourceFile>> {
        self.find(class, |_| None).ok()?
    }

    /// Sorted by key.
    pub fn all(&self) -> Vec<Arc<SourceFile>> {
        let mut files: Vec<_> = self.files.values().flatten().cloned().collect();
        files.sort_by(|a, b| a.key.cmp(&b.key));
        files
    }

    /// The first file of this key against which `object` has nothing, else the first objection.
    fn find(
        &mut self,
        key: &str,
        object: impl Fn(&SourceFile) -> Option<String>,
    ) -> Result<Option<Arc<SourceFile>>, String> {
        if let Some(known) = self.files.get(key) {
            return Ok(known.clone());
        }
        self.files.insert(key.into(), None);
        let package = key.rsplit_once('.').map_or("", |(package, _)| package);
        let mut objection = None;
        for path in self.candidates(key) {
            let reason = match SourceFile::read(&path, key) {
                Ok(file) if file.document.source().package() != package => continue,
                Ok(file) => match object(&file) {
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
            objection.get_or_insert(reason + "; values are followed there only roughly");
        }
        objection.map_or(Ok(None), Err)
    }

    fn candidates(&mut self, key: &str) -> Vec<PathBuf> {
        // The key comes from the trace file, and must not lead out of the root.
        if key.split('.').any(|part| part.is_empty() || part.contains(['/', '\\', ':'])) {
            return Vec::new();
        }
        let relative = key.split('.').collect::<PathBuf>().with_extension("java");
        let usual = USUAL_FOLDERS
            .iter()
            .map(|folder| self.root.join(folder.split('/').collect::<PathBuf>()).join(&relative));
        if let Some(path) = usual.into_iter().find(|path| path.is_file()) {
            return vec![path];
        }
        let listing = self.listing.get_or_insert_with(|| java_files(&self.root));
        listing.iter().filter(|path| path.file_name() == relative.file_name()).cloned().collect()
    }
}

/// Whether a qualified name belongs to a test framework.
pub fn is_framework(name: &str) -> bool {
    ["org.junit.", "junit.", "org.testng."].iter().any(|prefix| name.starts_with(prefix))
}

/// The [`SourceFile::key`] of a site.
pub fn key_of(trace: &Trace, site: SiteId) -> String {
    let site = &trace.sites[site as usize];
    let class = &trace.texts[site.class];
    let package = &class[..class.rfind('.').map_or(0, |dot| dot + 1)];
    let stem = match site.file {
        Some(file) => trace.texts[file].split('.').next(),
        None => class[package.len()..].split('$').next(),
    };
    format!("{package}{}", stem.unwrap_or_default())
}

/// For each file, the first step at each of its sites.
fn first_steps<'k>(trace: &Trace, keys: &'k [String]) -> BTreeMap<&'k str, Vec<StepId>> {
    let mut seen = vec![false; keys.len()];
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (id, step) in (0..).zip(&trace.steps) {
        if !std::mem::replace(&mut seen[step.site as usize], true) {
            by_file.entry(keys[step.site as usize].as_str()).or_default().push(id);
        }
    }
    by_file
}

fn java_files(root: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(root).parents(false).sort_by_file_name(Ord::cmp).build();
    let paths = entries.flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "java")).collect()
}
