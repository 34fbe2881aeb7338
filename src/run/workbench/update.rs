//! From a snapshot and some edited files to the next snapshot, without the build tool.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::dependents::{Reshaped, parsed};
use super::doubt;
use super::inputs::{JavaShape, hash_of};
use super::javac::Compilers;
use super::snapshot::{MadeFile, Snapshot, files_in};
use super::stage::ClassStage;
use crate::base::paths::exists_as_spelt;
use crate::base::progress::Progress;
use crate::lang::java::CompileErrors;
use crate::run::build::Compilation;
use crate::run::{Jdk, temporary_folder};
use crate::sources::project::{Encodings, checked_source, is_java};

/// These only find fault with code, or belong to javac's own JVM.
const NEEDLESS_OPTIONS: [&str; 7] =
    ["-Werror", "-Xlint", "-Xdoclint", "-Xplugin:ErrorProne", "-Xep", "-J", "-verbose"];

/// All paths that it is given start at the project's root. An error says why only the build will do.
pub struct Update<'a> {
    pub compilers: &'a Compilers,
    /// Its root has the edited files.
    pub stage: &'a mut ClassStage,
    pub encodings: &'a Encodings,
    /// For a trial, the sources that its test loads. A trial has a control, so it takes more on trust.
    pub loaded: Option<&'a BTreeSet<PathBuf>>,
    pub progress: &'a dyn Progress,
}

impl Update<'_> {
    pub fn apply(&mut self, before: &Snapshot, edited: &BTreeSet<PathBuf>) -> Result<Snapshot> {
        let (model, mut next) = (&before.model, before.clone());
        let (mut sources, mut reshaped) = (BTreeSet::new(), Reshaped::default());
        for path in edited {
            let file = self.stage.root.join(path);
            let exists = exists_as_spelt(&file);
            match hash_of(&file).filter(|_| exists) {
                Some(hash) => next.inputs.insert(path.clone(), hash),
                None => next.inputs.remove(path),
            };
            let is_compiled =
                model.compilations.iter().any(|it| it.has_source(&model.root.join(path)));
            if !is_java(path) || !is_compiled && !before.is_loose {
                self.copy_resource(&mut next, path)?;
                continue;
            }
            ensure!(
                !path.ends_with("module-info.java") || before.is_loose,
                "{} has changed",
                path.display()
            );
            let (old, new) = (
                next.shapes.remove(path),
                JavaShape::read(&file, self.encodings).filter(|_| exists),
            );
            if old.as_ref().map(|it| it.hash) != new.as_ref().map(|it| it.hash) {
                let files = model.compilations.iter().flat_map(|it| before.classes_of(path, it));
                let compiled = parsed(before, &files.collect::<Vec<_>>());
                old.iter().chain(&new).for_each(|it| reshaped.add(&it.classes, &compiled));
            }
            next.shapes.extend(new.map(|it| (path.clone(), it)));
            sources.insert(path.clone());
        }
        for (index, compilation) in model.compilations.iter().enumerate() {
            // Of two runs of javac on the same files, the later one leaves its classes.
            let repeats_it = |it: &Compilation| {
                it.output == compilation.output && it.sources == compilation.sources
            };
            if model.compilations[index + 1..].iter().any(repeats_it) {
                continue;
            }
            let mut due =
                reshaped.dependents(before, compilation, &self.stage.root, self.loaded)?;
            for path in &sources {
                if self.is_due(before, compilation, path)? {
                    due.insert(path.clone());
                }
            }
            if due.is_empty() {
                continue;
            }
            if self.is_careful(before) {
                doubt::check_use(before, compilation)?;
            }
            for class in due.iter().flat_map(|it| before.classes_of(it, compilation)) {
                next.outputs.remove(&class);
            }
            due.retain(|it| next.shapes.contains_key(it));
            self.compile(&mut next, compilation, &due, !reshaped.classes.is_empty())?;
        }
        if self.is_careful(before) && !reshaped.classes.is_empty() {
            doubt::check_derived(before, &reshaped)?;
        }
        self.stage.lay(&next)?;
        Ok(next)
    }

    fn is_careful(&self, snapshot: &Snapshot) -> bool {
        self.loaded.is_none() && !snapshot.is_loose
    }

    /// Whether an edited file is one that this compilation compiles.
    fn is_due(&self, before: &Snapshot, compilation: &Compilation, path: &Path) -> Result<bool> {
        if !before.classes_of(path, compilation).is_empty() {
            return Ok(true);
        }
        // Without a build tool, javac finds the other files when it needs them.
        let is_own = !before.is_loose && compilation.has_source(&before.model.root.join(path));
        let is_unsure = is_own && compilation.is_filtered && self.is_careful(before);
        ensure!(!is_unsure, "the build may leave out {}", path.display());
        Ok(is_own)
    }

    fn copy_resource(&self, next: &mut Snapshot, path: &Path) -> Result<()> {
        let (file, hash) = (self.stage.root.join(path), next.inputs.get(path).copied());
        let sources = [next.model.root.join(path), file.clone()];
        let is_copy = |it: &MadeFile| it.source.as_ref().is_some_and(|it| sources.contains(it));
        if self.is_careful(next) {
            ensure!(next.outputs.values().any(is_copy), "{} has changed", path.display());
            let bytes = fs::read(&file).unwrap_or_default();
            let may_be_filtered = bytes.contains(&b'$') || bytes.contains(&b'@');
            ensure!(!may_be_filtered, "the build may fill in {}", path.display());
        }
        next.outputs.retain(|_, it| hash.is_some() || !is_copy(it));
        for copy in next.outputs.values_mut().filter(|it| is_copy(it)) {
            (copy.hash, copy.source) = (hash.unwrap_or_default(), Some(file.clone()));
        }
        Ok(())
    }

    /// Adds the classes of `sources` to `next`. What annotation processors make of a few files is
    /// not what they make of all, so that counts only if declarations have changed.
    pub fn compile(
        &mut self,
        next: &mut Snapshot,
        compilation: &Compilation,
        sources: &BTreeSet<PathBuf>,
        is_reshaped: bool,
    ) -> Result<()> {
        if sources.is_empty() {
            return Ok(());
        }
        self.stage.lay(next)?;
        let work = temporary_folder()?;
        let [classes, generated, recoded] =
            ["classes", "generated", "utf-8"].map(|it| work.path().join(it));
        [&classes, &generated, &recoded].into_iter().try_for_each(fs::create_dir)?;
        let copies = if next.is_loose { self.recode(next, &recoded)? } else { BTreeMap::new() };
        let mut options = self.options(next, compilation, &recoded)?;
        options.extend(
            ["-d", &classes.to_string_lossy(), "-s", &generated.to_string_lossy()]
                .map(String::from),
        );
        let readable =
            |path: &PathBuf| copies.get(path).cloned().unwrap_or(self.stage.root.join(path));
        let files: Vec<_> = sources.iter().map(readable).collect();
        let jdk = Jdk::at(&compilation.java_home).context("the build's JDK has no javac")?;
        let mut result = self.compilers.compile(&jdk, &options, &files, self.progress)?;
        if !result.succeeded || next.is_loose && !result.errors.is_empty() {
            for error in &mut result.errors {
                if let Some((path, _)) = copies.iter().find(|(_, copy)| **copy == error.path) {
                    error.path = self.stage.root.join(path);
                } else if next.is_loose
                    && let Ok(decoded) = self.encodings.read(&error.path)
                {
                    checked_source(decoded, &error.path)?;
                }
            }
            return Err(CompileErrors { root: self.stage.root.clone(), all: result.errors }.into());
        }
        let declared: BTreeSet<_> =
            next.shapes.values().flat_map(|it| it.classes.clone()).collect();
        for (folder, place) in
            [(&classes, Some(&compilation.output)), (&generated, compilation.generated.as_ref())]
        {
            let Some(place) = place.map(|it| next.relative(it)) else { continue };
            for (name, output) in files_in(folder)? {
                let class = name.to_string_lossy().replace('\\', "/");
                let class = class.strip_suffix(".class").and_then(|it| it.split('$').next());
                let path = place.join(&name);
                if class.is_some_and(|it| declared.contains(it))
                    || is_reshaped && !self.is_careful(next)
                {
                    next.outputs.insert(path, output);
                } else if is_reshaped {
                    let is_same = next.outputs.get(&path).is_some_and(|it| it.hash == output.hash);
                    ensure!(is_same, "an annotation processor makes {} anew", name.display());
                }
            }
        }
        Ok(())
    }

    fn options(
        &self,
        next: &Snapshot,
        compilation: &Compilation,
        recoded: &Path,
    ) -> Result<Vec<String>> {
        let joined = |paths: &mut dyn Iterator<Item = PathBuf>| {
            env::join_paths(paths)?.into_string().ok().context("a path is not Unicode")
        };
        let found = |path: &PathBuf| self.stage.find(next, path);
        let own = compilation
            .options
            .iter()
            .filter(|it| !NEEDLESS_OPTIONS.iter().any(|start| it.starts_with(start)));
        let mut options: Vec<_> = own.map(|it| self.stage.translate(next, it)).collect();
        let mut classpath =
            [&compilation.output].into_iter().chain(&compilation.classpath).map(found);
        options.extend(["-nowarn".into(), "-cp".into(), joined(&mut classpath)?]);
        if !compilation.processor_path.is_empty() {
            options.extend([
                "-processorpath".into(),
                joined(&mut compilation.processor_path.iter().map(found))?,
            ]);
        }
        // On a source path, `module-info.java` would make javac ask for a module path.
        let is_modular = next.shapes.keys().any(|it| it.ends_with("module-info.java"));
        let offered =
            compilation.sources.iter().filter(|_| next.is_loose && !is_modular).map(found);
        options.extend([
            "-sourcepath".into(),
            joined(&mut [recoded.into()].into_iter().chain(offered))?,
        ]);
        // The class path may hold the classes of another version.
        options
            .extend((next.is_loose && next.outputs.is_empty()).then(|| "-Xprefer:source".into()));
        Ok(options)
    }

    /// javac takes one encoding and no byte order mark, so other files get a copy in plain UTF-8.
    fn recode(&self, next: &Snapshot, folder: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let (compilation, mut copies) = (&next.model.compilations[0], BTreeMap::new());
        if compilation.encoding.is_some() {
            return Ok(copies);
        }
        for (path, shape) in next.shapes.iter().filter(|(_, it)| !it.is_plain_utf8) {
            let (file, copy) =
                (self.stage.root.join(path), folder.join(format!("{}.java", shape.classes[0])));
            if let Ok(text) = self.encodings.read(&file).and_then(|it| checked_source(it, &file)) {
                fs::create_dir_all(copy.parent().unwrap_or(folder))?;
                fs::write(&copy, text.as_str())?;
                copies.insert(path.clone(), copy);
            }
        }
        Ok(copies)
    }
}
