//! The model of a project that has no build tool: all its sources, and a class path.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::inputs::{JavaShape, differences, hash_each};
use super::snapshot::Snapshot;
use super::update::Update;
use crate::lang::java::CompileErrors;
use crate::lang::jvm::ClassPath;
use crate::run::build::{BuildModel, Compilation};
use crate::run::git::tracked_though_ignored;
use crate::run::recorder::Jvm;
use crate::run::{Jdk, resolved};
use crate::sources::project::{Encodings, all_files, is_java, java_files, shared_depth};

/// Up to this many files, compiling them all costs little more than starting javac.
const SMALL_PROJECT: usize = 200;
const PREVIEW: &str = "--enable-preview";
/// Below the root, as outputs are. Only a stage has it.
const OUTPUT: &str = ".jglean/classes";
/// Resources that may name classes are small.
const MAX_RESOURCE: u64 = 1 << 18;

pub struct LooseProject {
    root: PathBuf,
    jdk: Jdk,
    classpath: ClassPath,
    /// Of two sources that declare one class, only one. The keys start at the root.
    pub shapes: BTreeMap<PathBuf, JavaShape>,
    /// The folders at which their packages start.
    source_roots: Vec<PathBuf>,
    /// The user's own arguments for javac, and those that the project turned out to need.
    arguments: Vec<String>,
}

impl LooseProject {
    /// `near` is a file whose neighbours win where two sources declare one class.
    pub fn open(
        root: &Path,
        near: &Path,
        classpath: Option<&OsStr>,
        arguments: &[String],
        encodings: &Encodings,
    ) -> Result<Self> {
        let (jdk, classpath) =
            (Jdk::find()?, classpath.map(ClassPath::open).transpose()?.unwrap_or_default());
        let mut files = java_files(root);
        files.extend(tracked_though_ignored(root).into_iter().filter(|it| is_java(it)));
        files.sort_by_key(|file| Reverse(shared_depth(file, near)));
        let read = |file: PathBuf| Some((JavaShape::read(&file, encodings)?, file));
        let (mut shapes, mut source_roots, mut seen) =
            (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for (shape, file) in files.into_par_iter().filter_map(read).collect::<Vec<_>>() {
            let name = PathBuf::from(format!("{}.java", shape.classes[0]));
            let depth = if file.ends_with(&name) { name.iter().count() } else { 1 };
            let source_root = file.ancestors().nth(depth).unwrap_or(root).to_owned();
            if seen.insert(name) {
                source_roots.extend((!source_roots.contains(&source_root)).then_some(source_root));
                shapes.insert(file.strip_prefix(root)?.to_owned(), shape);
            }
        }
        let mut project = Self {
            root: root.into(),
            jdk,
            classpath,
            shapes,
            source_roots,
            arguments: arguments.into(),
        };
        if project.given_classes().any(|(_, class)| is_preview(&class)) {
            project.enable_preview();
        }
        Ok(project)
    }

    /// Each source that the class path has a class of, with that class file or its jar.
    fn given_classes(&self) -> impl Iterator<Item = (&PathBuf, PathBuf)> {
        self.shapes.iter().filter_map(|(path, JavaShape { classes, .. })| {
            let provider = self.classpath.provider(&classes[0])?;
            let class = provider.join(format!("{}.class", classes[0]));
            Some((path, if provider.is_dir() { class } else { provider.into() }))
        })
    }

    /// The jars on the class path that hold the project's own classes.
    pub fn own_jars(&self) -> Vec<PathBuf> {
        let jars = self
            .given_classes()
            .map(|(_, it)| it)
            .filter(|it| it.extension().is_none_or(|it| it != "class"));
        BTreeSet::from_iter(jars).iter().map(|it| resolved(it)).collect()
    }

    pub fn lists(&self, class: &str) -> bool {
        self.classpath.lists(class)
    }

    /// Whether some class on the path is older than its source.
    pub fn has_stale_classes(&self) -> bool {
        let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
        self.given_classes()
            .any(|(source, class)| modified(&class) < modified(&self.root.join(source)))
    }

    fn enable_preview(&mut self) {
        if let Some(version) = self.jdk.version().filter(|_| !self.uses_preview()) {
            self.arguments.extend([PREVIEW.into(), "--release".into(), version.to_string()]);
        }
    }

    fn uses_preview(&self) -> bool {
        self.arguments.iter().any(|it| it == PREVIEW)
    }

    /// A JVM on the given class path alone.
    pub fn jvm(&self) -> Jvm {
        // Assertions are on, as under Maven and Gradle.
        let options = ["-ea"].into_iter().chain(self.uses_preview().then_some(PREVIEW));
        Jvm {
            jdk: self.jdk.clone(),
            folder: self.root.clone(),
            classpath: self.classpath.paths().map(resolved).collect(),
            options: options.map(String::from).collect(),
            variables: Vec::new(),
            execution: None,
        }
    }

    /// Resources lie in `resources` beside a `java` folder, or among the sources.
    fn resource_roots(&self) -> Vec<PathBuf> {
        let beside = self
            .source_roots
            .iter()
            .filter(|it| it.ends_with("java"))
            .map(|it| it.with_file_name("resources"));
        beside.filter(|it| it.is_dir()).chain(self.source_roots.clone()).collect()
    }

    pub fn model(&self) -> BuildModel {
        let mut options = ["-g", "-parameters", "-encoding", "UTF-8"].map(String::from).to_vec();
        // From 23 on, javac runs the annotation processors on the class path only when asked to.
        options.extend((self.jdk.version() >= Some(23)).then(|| "-proc:full".into()));
        options.extend(self.arguments.iter().cloned());
        // The classes must show their language level, as generated tests keep to it.
        if let Some(level) = self.arguments.iter().skip_while(|it| *it != "-source").nth(1)
            && !self.arguments.iter().any(|it| it.ends_with("-target"))
        {
            options.extend(["-target".into(), level.clone()]);
        }
        let compilation = Compilation {
            module: self.root.clone(),
            sources: self.source_roots.clone(),
            output: self.root.join(OUTPUT),
            classpath: self.jvm().classpath,
            encoding: self.arguments.iter().skip_while(|it| *it != "-encoding").nth(1).cloned(),
            options,
            java_home: self.jdk.home(),
            ..Compilation::default()
        };
        BuildModel {
            root: self.root.clone(),
            compilations: vec![compilation],
            ..BuildModel::default()
        }
    }

    /// With nothing compiled yet.
    fn snapshot(&self) -> Snapshot {
        let (output, mut jvm) = (self.root.join(OUTPUT), self.jvm());
        jvm.classpath.splice(..0, [output.clone()].into_iter().chain(self.resource_roots()));
        Snapshot {
            model: Arc::new(self.model()),
            jvms: Arc::new(vec![jvm]),
            places: Arc::new([output].into()),
            inputs: hash_each(
                &self.root,
                self.shapes.keys().map(|it| self.root.join(it)).collect(),
            ),
            shapes: self.shapes.clone(),
            outputs: BTreeMap::new(),
            is_loose: true,
            outside: 0,
        }
    }

    /// Compiles at least the `needed` files, from their sources alone.
    pub fn compile(&mut self, needed: &BTreeSet<PathBuf>, update: &mut Update) -> Result<Snapshot> {
        let result = self.attempt(needed, update);
        let asks_for_preview =
            |errors: &CompileErrors| errors.all.iter().any(|it| it.message.contains(PREVIEW));
        if !self.uses_preview()
            && result.as_ref().is_err_and(|it| it.downcast_ref().is_some_and(asks_for_preview))
        {
            self.enable_preview();
            return self.attempt(needed, update);
        }
        result
    }

    /// Compiles only what differs from `other`, a snapshot of another version.
    pub fn compile_from(
        &mut self,
        other: &Snapshot,
        needed: &BTreeSet<PathBuf>,
        update: &mut Update,
    ) -> Result<Snapshot> {
        if other.jvms[0].options.iter().any(|it| it == PREVIEW) {
            self.enable_preview();
        }
        let empty = self.snapshot();
        let edited = differences(&other.inputs, &empty.inputs);
        // javac might take such a class for that of a source which it has not compiled.
        ensure!(
            edited.is_empty() || self.given_classes().next().is_none(),
            "the class path has classes of the other version"
        );
        let Snapshot { inputs, shapes, outputs, .. } = other.clone();
        let mut next =
            update.apply(&Snapshot { inputs, shapes, outputs, ..empty.clone() }, &edited)?;
        let compilation = &empty.model.compilations[0];
        let is_missing = |it: &&PathBuf| {
            next.shapes.contains_key(*it) && next.classes_of(it, compilation).is_empty()
        };
        // A new file may be reached only by reflection.
        let is_small = self.shapes.len() < SMALL_PROJECT;
        let wanted = needed
            .iter()
            .chain(edited.iter().filter(|it| is_small && !it.ends_with("module-info.java")));
        let missing = wanted.filter(is_missing).cloned().collect();
        update.compile(&mut next, compilation, &missing, true)?;
        self.with_named_classes(next, update)
    }

    /// Compiling everything finds all classes that only reflection reaches. Compiling what is
    /// needed is quicker, and gets past errors elsewhere.
    fn attempt(&self, needed: &BTreeSet<PathBuf>, update: &mut Update) -> Result<Snapshot> {
        let everything: BTreeSet<_> =
            self.shapes.keys().filter(|it| !it.ends_with("module-info.java")).cloned().collect();
        let attempts = match everything.len() {
            count if count < self.shapes.len() => vec![&everything],
            ..SMALL_PROJECT => vec![&everything, needed],
            _ => vec![needed, &everything],
        };
        let (empty, mut first_error) = (self.snapshot(), None);
        for sources in attempts {
            let mut next = empty.clone();
            match update.compile(&mut next, &empty.model.compilations[0], sources, true) {
                Ok(()) => return self.with_named_classes(next, update),
                Err(error) if update.progress.is_cancelled() => return Err(error),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map_or(Ok(empty), Err)
    }

    /// Adds the classes that resources and compiled strings name, as reflection may load them.
    fn with_named_classes(&self, mut next: Snapshot, update: &mut Update) -> Result<Snapshot> {
        let model = next.model.clone();
        let compilation = &model.compilations[0];
        let mut resources = None;
        loop {
            let missing =
                next.shapes.iter().filter(|(it, _)| next.classes_of(it, compilation).is_empty());
            let (paths, names): (Vec<_>, Vec<_>) = missing
                .filter(|(_, it)| !it.classes[0].ends_with("-info"))
                .map(|(path, it)| (path, it.classes[0].replace('/', ".")))
                .unzip();
            if paths.is_empty() {
                return Ok(next);
            }
            let finder = AhoCorasick::new(names)?;
            let resources = resources.get_or_insert_with(|| self.small_resources());
            let texts = resources
                .iter()
                .map(Vec::as_slice)
                .chain(next.outputs.values().map(|it| &*it.bytes));
            let mut named = BTreeSet::new();
            for text in texts {
                let found = finder
                    .find_overlapping_iter(text)
                    .filter(|it| !text.get(it.end()).is_some_and(u8::is_ascii_alphanumeric));
                named.extend(found.map(|it| paths[it.pattern()].clone()));
            }
            // These may not be needed at all, so their errors are none of the test's.
            let count = next.outputs.len();
            let _ = update.compile(&mut next, compilation, &named, true);
            update.progress.proceed()?;
            if next.outputs.len() == count {
                return Ok(next);
            }
        }
    }

    fn small_resources(&self) -> Vec<Vec<u8>> {
        let files = self.resource_roots().into_iter().flat_map(|it| all_files(&it));
        let is_small = |file: &PathBuf| file.metadata().is_ok_and(|it| it.len() < MAX_RESOURCE);
        let is_text = |file: &PathBuf| {
            file.extension()
                .is_none_or(|it| !["java", "class", "html", "md"].iter().any(|other| it == *other))
        };
        files.filter(is_text).filter(is_small).filter_map(|it| fs::read(it).ok()).collect()
    }
}

fn is_preview(class: &Path) -> bool {
    let mut head = [0; 6];
    File::open(class).and_then(|mut it| it.read_exact(&mut head)).is_ok()
        && head[4..] == [0xFF, 0xFF]
}
