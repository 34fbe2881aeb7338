//! The facts that are true of today's project, and the numbers that facts go by.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::lang::jvm::{ClassFile, ClassPrint};
use crate::run::recorder::TestReach;
use crate::run::workbench::{FileHashes, Snapshot, hash_of};
use crate::sources::project::{is_build_file, is_java};

fn hash(value: impl Hash) -> u64 {
    let mut hash = Xxh3::new();
    value.hash(&mut hash);
    hash.digest()
}

/// Today's classes and files.
pub struct Program {
    snapshot: Snapshot,
    /// Of the files of the project, as they were when it was compiled.
    files: FileHashes,
    /// By the path of the class file.
    prints: FxHashMap<PathBuf, Arc<ClassPrint>>,
    /// For the name of each class, what goes into its facts. Two modules may have a class of one
    /// name, and then an edit of either changes all facts of both.
    salts: FxHashMap<u64, u64>,
    /// Every test depends on this: the build, the libraries, and which files and classes there are.
    pub setting: u64,
    /// This changes with any edit.
    pub everything: u64,
}

impl Program {
    /// `apart` are the files whose mere presence changes no verdict: tests, and what they write.
    pub fn new(
        snapshot: &Snapshot,
        files: &FileHashes,
        apart: &BTreeSet<&Path>,
        before: Option<&Self>,
    ) -> Self {
        let is_class = |path: &Path| path.extension().is_some_and(|it| it == "class");
        let classes: Vec<_> = snapshot.outputs.iter().filter(|(path, _)| is_class(path)).collect();
        let prints = classes.into_par_iter().filter_map(|(path, made)| {
            let known =
                before.and_then(|it| it.prints.get(path)).filter(|it| it.whole == made.hash);
            let read =
                || Some(ClassPrint::of(&ClassFile::parse(&made.bytes).ok()?, &made.bytes).into());
            Some((path.clone(), known.cloned().or_else(read)?))
        });
        let prints: FxHashMap<_, Arc<ClassPrint>> = prints.collect();
        let mut namesakes = FxHashMap::<u64, BTreeSet<u64>>::default();
        prints.values().for_each(|it| _ = namesakes.entry(it.name).or_default().insert(it.whole));
        let count =
            |name: u64, all: &BTreeSet<u64>| (name, if all.len() > 1 { hash(all) } else { 0 });
        let salts = namesakes.iter().map(|(&name, all)| count(name, all)).collect();

        let mut setting = Xxh3::new();
        for (path, content) in files.iter().filter(|(path, _)| !apart.contains(path.as_path())) {
            let is_library = path.extension().is_some_and(|it| it == "jar" || it == "class");
            if is_build_file(path) || is_library || path.ends_with("module-info.java") {
                (path, content).hash(&mut setting);
            } else {
                path.hash(&mut setting);
            }
        }
        snapshot.outputs.keys().filter(|it| !is_class(it)).for_each(|it| it.hash(&mut setting));
        for execution in &snapshot.model.executions {
            (&execution.options, &execution.tags, &execution.excluded_tags).hash(&mut setting);
        }
        let jvms = snapshot.jvms.iter().map(|it| (&it.jdk.java, &it.classpath, &it.options));
        (BTreeSet::from_iter(jvms), snapshot.stamp_outside()).hash(&mut setting);
        let outputs = Vec::from_iter(snapshot.outputs.values().map(|it| it.hash));
        let sources =
            files.iter().filter(|(path, _)| !apart.contains(path.as_path()) && !is_java(path));
        let everything = hash((outputs, Vec::from_iter(sources), setting.digest()));
        let (snapshot, files) = (snapshot.clone(), files.clone());
        Self { snapshot, files, prints, salts, setting: setting.digest(), everything }
    }

    /// Whether a snapshot comes of the same run of the build.
    pub fn has_model_of(&self, snapshot: &Snapshot) -> bool {
        snapshot.is_loose || Arc::ptr_eq(&self.snapshot.model, &snapshot.model)
    }

    /// `None` for a class that is none of the project's.
    fn part(&self, (name, part): (u64, u64)) -> Option<u64> {
        Some(part ^ self.salts.get(&name)?)
    }

    /// The path starts at the root.
    fn file(&self, path: &Path) -> u64 {
        let made = self.snapshot.outputs.get(path).map(|it| it.hash);
        let read = || hash_of(&self.snapshot.model.root.join(path));
        hash((path, made.or(self.files.get(path).copied()).or_else(read)))
    }

    /// The fact of a class's declarations. Its name has dots.
    pub fn shape_of(&self, class: &str) -> Option<u64> {
        let name = crate::lang::jvm::name_hash(class);
        self.part((name, self.prints.values().find(|it| it.name == name)?.shape.hash))
    }

    /// The lines of a source that have code, each with the hashes that stand for it.
    pub fn lines_of(&self, source: &Path) -> BTreeMap<u32, Vec<u64>> {
        let (snapshot, mut lines) = (&self.snapshot, BTreeMap::<u32, Vec<u64>>::new());
        let classes =
            snapshot.model.compilations.iter().flat_map(|it| snapshot.classes_of(source, it));
        for method in
            classes.filter_map(|it| self.prints.get(&it)).flat_map(|it| it.methods.values())
        {
            for (&start, &line) in method.lines.iter().filter(|(_, line)| **line > 0) {
                lines.entry(line.into()).or_default().push(method.line_hash(start));
            }
        }
        lines
    }

    /// Their paths start at the root.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.snapshot.shapes.keys().map(PathBuf::as_path)
    }
}

/// Gives each fact and each line a small number, so that a test's can be kept as a set of those.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FactTable {
    numbers: FxHashMap<u64, u32>,
    next: u32,
    /// The file that a fact is about, if it is about one.
    files: BTreeMap<u32, PathBuf>,
}

impl FactTable {
    pub fn add(&mut self, fact: u64) -> u32 {
        *self.numbers.entry(fact).or_insert_with(|| {
            self.next += 1;
            self.next
        })
    }

    pub fn number_of(&self, fact: u64) -> Option<u32> {
        self.numbers.get(&fact).copied()
    }

    /// The facts on which a test's verdict rests.
    pub fn add_reach(&mut self, reach: &TestReach, program: &Program) -> RoaringBitmap {
        let scanned = reach.scanned.iter().filter_map(|it| program.prints.get(it));
        let parts = reach.parts.iter().copied().chain(scanned.map(|it| (it.name, it.shape.hash)));
        let facts = parts.filter_map(|it| program.part(it)).chain([program.setting]);
        let mut numbers: RoaringBitmap = facts.map(|it| self.add(it)).collect();
        for path in &reach.files {
            let number = self.add(program.file(path));
            self.files.insert(number, path.clone());
            numbers.insert(number);
        }
        numbers
    }

    /// The numbers of the facts that are true of a program.
    pub fn holding(&self, program: &Program) -> RoaringBitmap {
        let mut facts = vec![program.setting, program.everything];
        for print in program.prints.values() {
            let methods = print.methods.values().map(|it| it.code.hash);
            let parts = methods.chain([print.shape.hash, print.whole]);
            facts.extend(parts.filter_map(|it| program.part((print.name, it))));
        }
        facts.extend(self.files().into_iter().map(|it| program.file(it)));
        let mut numbers = Vec::from_iter(facts.into_iter().filter_map(|it| self.number_of(it)));
        numbers.sort_unstable();
        numbers.into_iter().collect()
    }

    /// Those that any test has read, by their paths from the root.
    pub fn files(&self) -> FxHashSet<&Path> {
        self.files.values().map(PathBuf::as_path).collect()
    }

    /// Makes a file's facts hold no more, as nobody knows what a test has read in it.
    pub fn distrust(&mut self, file: &Path) {
        let about = self.files.extract_if(.., |_, it| it == file).map(|(number, _)| number);
        let about: RoaringBitmap = about.collect();
        if !about.is_empty() {
            self.numbers.retain(|_, it| !about.contains(*it));
        }
    }

    pub fn retain(&mut self, used: &RoaringBitmap) {
        self.numbers.retain(|_, it| used.contains(*it));
        self.files.retain(|it, _| used.contains(*it));
    }
}
