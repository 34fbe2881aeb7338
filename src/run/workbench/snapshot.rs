//! A build's model, and the classes and resources that were made over it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::Hash;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::inputs::{self, FileHashes, JavaShape};
use crate::base::bytes::{ByteReader, Put};
use crate::run::build::{BuildModel, Compilation, Module, is_module_jar};
use crate::run::recorder::Jvm;
use crate::sources::project::{Encodings, is_java, shared_depth};

/// Stands for the hash of a file that may not be what the build saw.
const UNKNOWN: u64 = 0;

/// It never changes: an edit gives a new one. The paths that are keys start at the project's root.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub model: Arc<BuildModel>,
    /// How the build started its tests.
    pub jvms: Arc<Vec<Jvm>>,
    /// The folders and jars that hold the outputs, as the model names them.
    pub places: Arc<BTreeSet<PathBuf>>,
    pub inputs: FileHashes,
    pub shapes: BTreeMap<PathBuf, JavaShape>,
    pub outputs: BTreeMap<PathBuf, MadeFile>,
    /// Set for a project without a build tool, of which only the needed classes are compiled.
    pub is_loose: bool,
    /// Of what the build read outside the project.
    pub outside: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MadeFile {
    pub hash: u64,
    /// The resource that it is a plain copy of. Then it has no `bytes`.
    pub source: Option<PathBuf>,
    #[serde(skip)]
    pub bytes: Arc<[u8]>,
}

impl MadeFile {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { hash: xxh3_64(&bytes), source: None, bytes: bytes.into() }
    }
}

/// The files in a folder, by their paths from there.
pub fn files_in(folder: &Path) -> Result<Vec<(PathBuf, MadeFile)>> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter().flatten();
    let files: Vec<_> = entries.filter(|it| it.file_type().is_file()).collect();
    let read =
        |file: &Path| Ok((file.strip_prefix(folder)?.into(), MadeFile::new(fs::read(file)?)));
    files.par_iter().map(|it| read(it.path())).collect()
}

impl Snapshot {
    /// For a build that has just ended. `before` has the hashes that the files had when it began.
    pub fn of_build(
        model: BuildModel,
        mut jvms: Vec<Jvm>,
        before: &FileHashes,
        encodings: &Encodings,
    ) -> Result<Self> {
        let root = model.root.clone();
        let mut inputs = inputs::scan(&root, &model);
        let is_compiled = |path: &&PathBuf| {
            is_java(path) && model.compilations.iter().any(|it| it.has_source(&root.join(path)))
        };
        let shape =
            |path: &PathBuf| Some((path.clone(), JavaShape::read(&root.join(path), encodings)?));
        let sources: Vec<_> = inputs.keys().filter(is_compiled).collect();
        let mut shapes: BTreeMap<_, _> = sources.into_par_iter().filter_map(shape).collect();
        for (path, hash) in &mut inputs {
            if before.get(path).is_some_and(|it| it != hash) {
                *hash = UNKNOWN;
                shapes.get_mut(path).into_iter().for_each(|it| it.hash = UNKNOWN);
            }
        }

        let mut places = BTreeSet::new();
        for compilation in &model.compilations {
            places.insert(compilation.output.clone());
            places.extend(compilation.generated.clone());
        }
        let holds_inputs = |entry: &Path| inputs.keys().any(|it| root.join(it).starts_with(entry));
        let is_made = |entry: &PathBuf| {
            entry.starts_with(&root)
                && (entry.is_dir() || is_module_jar(entry))
                && !holds_inputs(entry)
        };
        places.extend(jvms.iter().flat_map(Jvm::all_paths).filter(is_made));
        let mut snapshot = Self {
            model: Arc::default(),
            jvms: Arc::default(),
            places: Arc::default(),
            inputs,
            shapes,
            outputs: BTreeMap::new(),
            is_loose: false,
            outside: 0,
        };
        let (jars, folders): (Vec<_>, Vec<_>) = places.iter().partition(|it| it.is_file());
        for folder in folders {
            let relative = folder
                .strip_prefix(&root)
                .context("it compiles into a folder outside the project")?;
            let files = files_in(folder)?.into_iter();
            snapshot.outputs.extend(files.map(|(name, it)| (relative.join(name), it)));
        }
        let mut model = model;
        for jar in jars {
            let homes = snapshot.add_jar(jar, &model)?;
            let paths = jvms.iter_mut().map(|it| &mut it.classpath);
            for path in paths.chain(model.compilations.iter_mut().map(|it| &mut it.classpath)) {
                if let Some(at) = path.iter().position(|it| it == jar) {
                    path.splice(at..at, homes.iter().cloned());
                }
            }
        }
        (snapshot.model, snapshot.jvms, snapshot.places) =
            (model.into(), jvms.into(), places.into());
        snapshot.find_copies();
        snapshot.outside = snapshot.stamp_outside();
        Ok(snapshot)
    }

    /// Gradle's modules see each other through jars. Such a jar gives way to the class folders that
    /// it was packed from, which are returned, and becomes a folder with the rest of its files.
    fn add_jar(&mut self, jar: &Path, model: &BuildModel) -> Result<Vec<PathBuf>> {
        let relative = jar.strip_prefix(&model.root)?;
        let (mut archive, mut entries) = (zip::ZipArchive::new(File::open(jar)?)?, BTreeMap::new());
        for index in 0..archive.len() {
            let (mut entry, mut bytes) = (archive.by_index(index)?, Vec::new());
            if let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) {
                entry.read_to_end(&mut bytes)?;
                entries.insert(name, MadeFile::new(bytes));
            }
        }
        // These mean something only in a real jar.
        let is_special = entries.keys().any(|it| it.starts_with("META-INF/versions"));
        let mut homes = Vec::new();
        for home in model.compilations.iter().map(|it| &it.output).filter(|_| !is_special) {
            let own: Vec<_> = self.outputs_in(home.strip_prefix(&model.root)?).collect();
            let is_packed = |(name, it): &(&Path, &MadeFile)| {
                entries.get(*name).is_some_and(|packed| packed.hash == it.hash)
            };
            if !own.is_empty() && own.iter().all(is_packed) {
                own.iter().for_each(|(name, _)| _ = entries.remove(*name));
                homes.push(home.clone());
            }
        }
        if homes.is_empty() {
            self.outputs.insert(relative.into(), MadeFile::new(fs::read(jar)?));
        } else {
            self.outputs.extend(entries.into_iter().map(|(name, it)| (relative.join(name), it)));
        }
        Ok(homes)
    }

    /// Finds the outputs that are plain copies of resources.
    fn find_copies(&mut self) {
        let (root, mut resources) = (&self.model.root, FxHashMap::<_, Vec<_>>::default());
        for (path, &hash) in &self.inputs {
            resources.entry((path.file_name(), hash)).or_default().push(path);
        }
        for (path, output) in &mut self.outputs {
            let absolute = root.join(path);
            let Some(name) = self.places.iter().rev().find_map(|it| absolute.strip_prefix(it).ok())
            else {
                continue;
            };
            let alike = resources.get(&(path.file_name(), output.hash)).into_iter().flatten();
            let alike: Vec<_> = alike.filter(|it| it.ends_with(name)).collect();
            let depth = alike.iter().map(|it| shared_depth(it, path)).max();
            let nearest: Vec<_> =
                alike.iter().filter(|it| Some(shared_depth(it, path)) == depth).collect();
            if let [only] = nearest[..] {
                (output.source, output.bytes) = (Some(root.join(only)), Arc::default());
            }
        }
    }

    /// Changes when a library does, or a JDK, or a build file outside the project.
    pub fn stamp_outside(&self) -> u64 {
        let mut paths = BTreeSet::from_iter(self.model.build_files.iter());
        for compilation in &self.model.compilations {
            paths.extend(compilation.classpath.iter().chain(&compilation.processor_path));
            paths.extend(&compilation.sources);
        }
        paths.extend(self.jvms.iter().flat_map(|it| it.classpath.iter().chain([&it.jdk.java])));
        inputs::stamp_of(paths.into_iter().filter(|it| !it.starts_with(&self.model.root)))
    }

    /// Whether a path from the root lies in a folder of resources.
    pub fn is_resource(&self, path: &Path) -> bool {
        let file = self.model.root.join(path);
        let own = |it: &Module| {
            it.resources.iter().any(|folder| *folder != it.folder && file.starts_with(folder))
        };
        self.model.modules.iter().any(own)
    }

    /// Changes with all that a JVM may read before it loads a class of the project.
    pub fn start_stamp(&self) -> u64 {
        let (mut hash, mut packages) = (Xxh3::new(), BTreeSet::new());
        for (path, made) in &self.outputs {
            let is_class = path.extension().is_some_and(|it| it == "class")
                && !path.ends_with("module-info.class");
            if is_class {
                packages.insert(path.parent());
            } else {
                (path, made.hash).hash(&mut hash);
            }
        }
        let jars = self.jvms.iter().flat_map(|it| &it.classpath).filter(|it| it.is_file());
        (packages, inputs::stamp_of(jars)).hash(&mut hash);
        hash.digest()
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.model.root).unwrap_or(path)
    }

    /// By their paths from that folder.
    pub fn outputs_in<'a>(
        &'a self,
        folder: &'a Path,
    ) -> impl Iterator<Item = (&'a Path, &'a MadeFile)> {
        let from_there = self.outputs.range(folder.to_owned()..);
        from_there.map_while(move |(path, it)| Some((path.strip_prefix(folder).ok()?, it)))
    }

    /// The class files that a compilation has made of a source.
    pub fn classes_of(&self, source: &Path, compilation: &Compilation) -> Vec<PathBuf> {
        let (mut found, output) = (Vec::new(), &compilation.output);
        // Another module may have a class of the same name.
        let is_own = self.is_loose || compilation.has_source(&self.model.root.join(source));
        let Some(shape) = self.shapes.get(source).filter(|_| is_own) else { return found };
        for class in &shape.classes {
            let [nested, own] =
                ["$", ".class"].map(|end| self.relative(output).join(format!("{class}{end}")));
            let between = self.outputs.range(nested.clone()..=own.clone()).map(|(path, _)| path);
            let is_own = |path: &&PathBuf| {
                **path == own || path.to_string_lossy().starts_with(&*nested.to_string_lossy())
            };
            found.extend(between.filter(is_own).cloned());
        }
        found
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.blob(&serde_json::to_vec(self)?);
        self.outputs.values().for_each(|it| bytes.blob(&it.bytes));
        Ok(bytes)
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = ByteReader::new(bytes);
        let mut snapshot: Self = serde_json::from_slice(reader.blob().ok()?).ok()?;
        for output in snapshot.outputs.values_mut() {
            output.bytes = reader.blob().ok()?.into();
        }
        Some(snapshot)
    }
}
