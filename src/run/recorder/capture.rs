//! What one JVM sends: its classes, its events, and its framework's notices.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

use super::confinement::{Act, Footprint};
use super::episodes::{Episodes, TestIdentity};
use super::jvm::Jvm;
use super::outcome::JvmOrigin;
use super::reach::ReachLog;
use super::trace_probes::instrument;
use crate::base::display::and_more;
use crate::lang::frameworks::mocks;
use crate::lang::jvm::{ClassFile, MethodDescriptor, MethodInfo};
use crate::sources::project::{Encodings, TestTarget, is_java, java_files, shared_depth};
use crate::traces::trace::SourceStamp;

#[derive(Default)]
pub struct Capture {
    pub classes: Vec<Vec<u8>>,
    pub events: Vec<u8>,
    pub episodes: Episodes,
    pub reach: ReachLog,
    /// The tests that its framework has found, wanted or not.
    pub found: Vec<TestIdentity>,
    /// The folders and jars from which it has loaded the project's classes.
    pub folders: BTreeSet<PathBuf>,
    /// Known where a build tool started it.
    pub jvm: Option<Jvm>,
    /// For each method, by its number: whether it initialises its class.
    pub initialisers: Vec<bool>,
    /// The classes of the targets in the order they loaded, each with its folder or jar.
    pub runners: Vec<(String, PathBuf)>,
    /// The key of each source file that was compiled into a class, and where that class lay.
    origins: FxHashMap<String, PathBuf>,
    untraced: Vec<String>,
    /// What it did outside the JVM, each with an episode that was open then.
    acts: BTreeSet<(Act, Option<usize>)>,
    /// The folder of its temporary files, once it has done anything outside.
    pub temporary: PathBuf,
    /// How many it has loaded from its class path.
    pub hundreds_of_classes: usize,
    /// The classes whose loader cannot see the probes.
    pub isolated: Vec<String>,
    /// A class with the key of its source, and whether it at least has line numbers.
    without_names: Vec<(String, String, bool)>,
}

impl Capture {
    /// Returns whether it is the class of a target.
    pub fn note_class(
        &mut self,
        class: &ClassFile,
        location: &Path,
        targets: &[TestTarget],
    ) -> bool {
        let name = class.name.replace('/', ".");
        let is_runner = targets.iter().any(|target| target.runner == name);
        self.runners.extend(is_runner.then(|| (name, location.into())));
        is_runner
    }

    /// The instrumented class, or `None` if it stays as it is.
    pub fn trace_class(
        &mut self,
        class: &ClassFile,
        bytes: &[u8],
        location: &Path,
        targets: &[TestTarget],
        is_abridged: bool,
    ) -> Option<Vec<u8>> {
        let name = class.name.replace('/', ".");
        // Mocks, proxies and the compiler's switch tables have no source to point at.
        if class.is_synthetic || mocks::is_generated(&name) {
            return None;
        }
        let is_test = |method: &MethodInfo| {
            let parameters =
                || MethodDescriptor::parse(&method.descriptor).map(|it| it.parameters.len());
            let mut declared = targets
                .iter()
                .filter(|it| it.name.method == method.name)
                .flat_map(|it| &it.declared);
            declared.any(|(owner, count)| *owner == name && Some(*count) == parameters())
        };
        let Some(done) = instrument(class, bytes, self.initialisers.len(), is_abridged, &is_test)
        else {
            self.untraced.push(name);
            return None;
        };
        let package = &name[..name.rfind('.').map_or(0, |dot| dot + 1)];
        let file = class.source_file.as_deref().unwrap_or(&name[package.len()..]);
        let key = format!("{package}{}", file.split(['.', '$']).next().unwrap_or_default());
        self.untraced.extend(done.class.unchanged.iter().map(|method| format!("{name}.{method}")));
        // A class of the same name as its file was written by hand. Others may be generated.
        if (done.lacks_lines || done.lacks_names) && name == key {
            self.without_names.push((name, key.clone(), !done.lacks_lines));
        }
        self.origins.insert(key, location.into());
        self.initialisers.extend(class.methods.iter().map(|method| method.name == "<clinit>"));
        self.classes.push(bytes.into());
        Some(done.class.bytes)
    }

    pub fn note_act(&mut self, act: Act) {
        let all = &self.episodes.all;
        let open: Vec<_> = (0..all.len()).filter(|&it| all[it].is_open).map(Some).collect();
        let owners = if open.is_empty() { vec![None] } else { open };
        self.acts.extend(owners.into_iter().map(|owner| (act.clone(), owner)));
    }

    /// What some episodes did. The files and servers of other tests count too, as they may have done
    /// the set-up for all. Their processes and connections do not.
    pub fn footprint(&self, is_own: impl Fn(usize) -> bool) -> Footprint {
        let counts = |(act, owner): &&(Act, Option<usize>)| {
            !matches!(act, Act::Command(_) | Act::Connect(_)) || owner.is_none_or(&is_own)
        };
        self.acts.iter().filter(counts).map(|(act, _)| act.clone()).collect()
    }

    pub fn note_unreadable(&mut self, damage: &impl std::fmt::Display) {
        self.untraced.push(format!("an unreadable class ({damage})"));
    }

    /// Of two sources with one key, that beside the class's folder counts, else that near the test.
    pub fn stamps(&self, origin: &JvmOrigin, test_file: &Path) -> Vec<SourceStamp> {
        let (root, encodings) = (&origin.root, Encodings::new(origin.encoding));
        let mut files = BTreeSet::from_iter(java_files(root));
        for folder in &origin.source_folders {
            let is_shown = |it: &DirEntry| {
                it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
            };
            let entries = WalkDir::new(folder).into_iter().filter_entry(is_shown).flatten();
            files.extend(entries.map(DirEntry::into_path).filter(|it| is_java(it)));
        }
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        files.iter().for_each(|file| by_name.entry(file.file_name()).or_default().push(file));
        let stamp = |(key, location): (&String, &PathBuf)| {
            let relative = key.split('.').collect::<PathBuf>().with_extension("java");
            let named =
                by_name.get(&relative.file_name())?.iter().filter(|it| it.ends_with(&relative));
            let file =
                named.max_by_key(|it| (shared_depth(it, location), shared_depth(it, test_file)))?;
            let path =
                file.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            Some(SourceStamp {
                key: key.clone(),
                path,
                hash: SourceStamp::hash_of(&encodings.read(file).ok()?.text),
            })
        };
        let mut stamps: Vec<_> = self.origins.iter().filter_map(stamp).collect();
        stamps.sort_by(|a, b| a.key.cmp(&b.key));
        stamps
    }

    pub fn caveats(&self, stamps: &[SourceStamp]) -> Vec<String> {
        let about = |names: Vec<&String>, caveat: &str| {
            let (first, others) = names.split_first()?;
            Some(format!("{first}{}: {caveat}", and_more(" ", others.len())))
        };
        let lacking = |has_lines: bool| {
            let written = self
                .without_names
                .iter()
                .filter(|(_, key, _)| stamps.iter().any(|it| it.key == *key));
            written.filter(|it| it.2 == has_lines).map(|it| &it.0).collect()
        };
        let no_lines = "no debug information, so steps have no line numbers; compile with javac -g";
        let no_names =
            "no debug information on local variables, so they have no names; compile with javac -g";
        let debug = about(lacking(false), no_lines).or_else(|| about(lacking(true), no_names));
        let untraced = about(
            self.untraced.iter().collect(),
            "too large or too old to trace, so summarised as a library",
        );
        let isolated = about(
            self.isolated.iter().collect(),
            "its class loader hides the recorder, so it is summarised as a library",
        );
        debug.into_iter().chain(untraced).chain(isolated).collect()
    }
}
