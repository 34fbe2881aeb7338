//! Trials without the build tool: on a copy of today's classes, of which a few are compiled again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, mem};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::dependents::dependents;
use super::{Bench, FailingTest, Limits, TrialResult};
use crate::base::progress::Progress;
use crate::diagnose::changes::{Change, ChangeKind, CompilerError, Side, Undone, UndoneFile};
use crate::run::build::{JavaFile, PREVIEW, javac_flags};
use crate::run::javac::{QUICK_START, WarmJavac};
use crate::run::recorder::{Jvm, Options, Runner};
use crate::run::{Checkout, temporary_folder};
use crate::sources::project::{all_files, is_java, shared_depth};

pub struct QuickBench {
    /// The class path that this is a copy of.
    pub original: Vec<PathBuf>,
    checkout: Checkout,
    scratch: TempDir,
    runner: Runner,
    javac: WarmJavac,
    /// The copies of the project's class folders and jars.
    folders: Vec<PathBuf>,
    arguments: Vec<String>,
    /// What the last trial replaced. `None` for a file that it made.
    replaced: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl QuickBench {
    /// `today` ran the test in `jvm`.
    pub fn new(
        today: &Runner,
        jvm: &Jvm,
        test: &FailingTest,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let javac = WarmJavac::start(&jvm.jdk, progress)?;
        let (checkout, scratch) = (Checkout::of_today(&today.root, progress)?, temporary_folder()?);
        let moved = |path: &Path| Some(checkout.root().join(path.strip_prefix(&today.root).ok()?));
        let (mut classpath, mut folders) = (jvm.classpath.clone(), Vec::new());
        for (index, entry) in classpath.iter_mut().enumerate() {
            progress.proceed()?;
            let mut copy = moved(entry).unwrap_or(scratch.path().join(index.to_string()));
            if entry.is_dir() {
                copy_classes(entry, &copy, today.root.starts_with(&entry))?;
            } else if today.is_project_jar(entry) {
                copy.set_extension("unpacked");
                zip::ZipArchive::new(File::open(&entry)?)?.extract(&copy)?;
            } else {
                continue;
            }
            folders.push(copy.clone());
            *entry = copy;
        }
        let [from, to] = [&today.root, checkout.root()].map(Path::to_string_lossy);
        let options = jvm.options.iter().map(|it| it.replace(&*from, &to));
        let temporary = scratch.path().join("tmp");
        fs::create_dir(&temporary)?;
        // It comes first, so that a folder that the build has chosen wins.
        let own = QUICK_START.map(String::from).into_iter();
        let own = own.chain([format!("-Djava.io.tmpdir={}", temporary.display())]);
        let copy = Jvm {
            jdk: jvm.jdk.clone(),
            folder: moved(&jvm.folder).unwrap_or(checkout.root().into()),
            options: own.chain(options).collect(),
            classpath,
        };
        fs::create_dir_all(&copy.folder)?;
        let mut arguments = match today.jvm {
            Some(_) => today.options.build.javac_args.clone(),
            None => language_level(&folders, &test.target.runner, jvm),
        };
        arguments = javac_flags(&jvm.jdk, &arguments);
        arguments.extend([
            "-nowarn".into(),
            "-Xprefer:source".into(),
            "-cp".into(),
            joined(&copy.classpath)?,
        ]);
        let runner =
            Runner::on(checkout.root(), copy, Options { trace: false, ..today.options.clone() })?;
        let mut bench = Self {
            original: jvm.classpath.clone(),
            checkout,
            scratch,
            runner,
            javac,
            folders,
            arguments,
            replaced: BTreeMap::new(),
        };
        // With no build tool, only what the test needs today has been compiled.
        let rest =
            if today.jvm.is_some() { bench.offer_uncompiled(test)? } else { BTreeSet::new() };
        let rest = rest.into_iter().chain([bench.scratch.path().join("none")]);
        bench.arguments.extend(["-sourcepath".into(), joined(&Vec::from_iter(rest))?]);
        Ok(bench)
    }

    /// Returns the source roots.
    fn offer_uncompiled(&mut self, test: &FailingTest) -> Result<BTreeSet<PathBuf>> {
        let (tree, mut roots) = (test.tree(), BTreeSet::new());
        for file in JavaFile::all_under(tree.root()) {
            if self.home_of(&file.class).is_none() && file.class != "module-info" {
                let copy = self.source_copy(file.path.strip_prefix(tree.root())?);
                self.put(&copy, Some(&UndoneFile::kept(tree.peek(&file.path)?).to_bytes()))?;
                roots.extend(
                    file.root.strip_prefix(tree.root()).ok().map(|it| self.source_copy(it)),
                );
            }
        }
        self.replaced.clear();
        Ok(roots)
    }

    fn source_copy(&self, relative: &Path) -> PathBuf {
        self.scratch.path().join("sources").join(relative)
    }

    fn home_of(&self, class: &str) -> Option<&PathBuf> {
        self.folders.iter().find(|folder| folder.join(format!("{class}.class")).is_file())
    }

    /// The folder that the build would put a new file in.
    fn likely_home(&self, relative: &Path) -> Option<&PathBuf> {
        let is_test =
            |path: &Path| path.iter().any(|part| part == "test" || part == "test-classes");
        let nearness = |folder: &&PathBuf| {
            let own = folder.strip_prefix(self.checkout.root()).unwrap_or(Path::new(""));
            (is_test(own) == is_test(relative), shared_depth(own, relative))
        };
        self.folders.iter().rev().max_by_key(nearness)
    }

    /// Where the build has copied a resource to. `None` if it changed the resource on the way.
    fn copies_of(&self, relative: &Path, test: &FailingTest) -> Option<Vec<PathBuf>> {
        let is_root = |folder: &&Path| folder.ends_with("resources") || folder.ends_with("java");
        let usual = relative
            .ancestors()
            .filter(is_root)
            .last()
            .and_then(|it| relative.strip_prefix(it).ok());
        let Ok(today) = fs::read(test.tree().root().join(relative)) else {
            return Some(Vec::from_iter(
                usual.zip(self.likely_home(relative)).map(|(name, home)| home.join(name)),
            ));
        };
        let names =
            relative.ancestors().skip(1).filter_map(|folder| relative.strip_prefix(folder).ok());
        let all = names.flat_map(|name| self.folders.iter().map(move |folder| folder.join(name)));
        let original = |path: &PathBuf| {
            self.replaced.get(path).cloned().unwrap_or_else(|| fs::read(path).ok())
        };
        let copies: Vec<_> = all.filter(|it| original(it).as_ref() == Some(&today)).collect();
        (!copies.is_empty()
            || !usual.is_some_and(|name| self.folders.iter().any(|it| it.join(name).exists())))
        .then_some(copies)
    }

    fn put(&mut self, path: &Path, contents: Option<&[u8]>) -> Result<()> {
        self.replaced.entry(path.into()).or_insert_with(|| fs::read(path).ok());
        super::write(path, contents)
    }

    /// Deletes the classes of a source, and says where they were.
    fn remove_classes(&mut self, class: &str) -> Result<Option<PathBuf>> {
        let (home, name) =
            (self.home_of(class).cloned(), class.rsplit('/').next().unwrap_or(class));
        let packages =
            self.folders.iter().filter_map(|it| fs::read_dir(it.join(class).parent()?).ok());
        let is_own = |path: &PathBuf| {
            let rest = path.file_name().and_then(|it| it.to_str()?.strip_prefix(name));
            rest.is_some_and(|rest| rest == ".class" || rest.starts_with('$'))
        };
        let own: Vec<_> = packages.flatten().flatten().map(|it| it.path()).filter(is_own).collect();
        own.iter().try_for_each(|path| self.put(path, None))?;
        Ok(home)
    }

    /// The compiler's messages, if it does not succeed.
    fn compile(
        &mut self,
        test: &FailingTest,
        undone: &Undone,
        progress: &dyn Progress,
    ) -> Result<Option<String>> {
        let users = dependents(test.tree(), &test.loaded_files(), &undone.names);
        let users: Vec<_> =
            users.into_iter().map(|(path, text)| (path, Some(UndoneFile::kept(text)))).collect();
        let users = users
            .iter()
            .filter(|(path, _)| !undone.files.contains_key(path))
            .map(|(path, file)| (path, file));
        let (mut homes, mut sources) = (BTreeMap::new(), Vec::new());
        for (relative, file) in undone.files.iter().chain(users).filter(|(path, _)| is_java(path)) {
            let (today, copy) = (test.tree().root().join(relative), self.source_copy(relative));
            self.put(&copy, file.as_ref().map(UndoneFile::to_bytes).as_deref())?;
            let Some(JavaFile { class, .. }) =
                JavaFile::read(&today).or_else(|| JavaFile::read(&copy))
            else {
                continue;
            };
            let home = self.remove_classes(&class)?;
            let home =
                home.or_else(|| self.likely_home(relative).filter(|_| !today.exists()).cloned());
            if let Some(home) = home.filter(|_| file.is_some() && class != "module-info") {
                homes.insert(class, home);
                sources.push(copy.to_string_lossy().into_owned());
            }
        }
        let Some(first_home) = homes.values().next() else { return Ok(None) };
        let out = temporary_folder()?;
        let arguments =
            [&self.arguments[..], &["-d".into(), out.path().to_string_lossy().into()], &sources]
                .concat();
        if let Some(messages) = self.javac.compile(&arguments, progress)? {
            return Ok(Some(messages));
        }
        for made in WalkDir::new(&out).into_iter().flatten().filter(|it| it.file_type().is_file()) {
            let name = made.path().strip_prefix(&out)?;
            let class = name.to_string_lossy().replace('\\', "/");
            let Some(class) = class.strip_suffix(".class") else { continue };
            let home = homes.get(class.split('$').next().unwrap_or(class)).or(self.home_of(class));
            self.put(&home.unwrap_or(first_home).join(name), Some(&fs::read(made.path())?))?;
        }
        Ok(None)
    }
}

impl Bench for QuickBench {
    fn can_undo(&self, test: &FailingTest, change: &Change) -> bool {
        let relative = &test.changes.files[change.files[Side::Buggy]].relative;
        match change.kind {
            ChangeKind::Build => false,
            ChangeKind::Resource => self.copies_of(relative, test).is_some(),
            _ => true,
        }
    }

    fn run(
        &mut self,
        test: &FailingTest,
        undone: &Undone,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<TrialResult> {
        for (path, contents) in mem::take(&mut self.replaced) {
            super::write(&path, contents.as_deref())?;
        }
        for (relative, file) in undone.files.iter().filter(|(path, _)| !is_java(path)) {
            let copies = self.copies_of(relative, test).unwrap_or_default();
            for path in copies.into_iter().chain([self.checkout.root().join(relative)]) {
                self.put(&path, file.as_ref().map(UndoneFile::to_bytes).as_deref())?;
            }
        }
        if let Some(messages) = self.compile(test, undone, progress)? {
            return Ok(TrialResult::Broken(CompilerError::all_in(&messages), messages));
        }
        let folders = [self.checkout.root(), self.scratch.path()];
        super::verdict_of(&mut self.runner, test, limits, &folders, progress)
    }
}

/// Copies a folder of the class path. Of one that has sources too, what Git ignores stays behind,
/// but for class files.
fn copy_classes(from: &Path, to: &Path, holds_project: bool) -> Result<()> {
    let kept = (holds_project || to.exists()).then(|| all_files(from));
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "class")
            || kept.as_ref().is_none_or(|kept| kept.binary_search(path).is_ok())
    };
    fs::create_dir_all(to)?;
    let entries = WalkDir::new(from).into_iter().filter_entry(|it| it.file_name() != ".git");
    for file in entries.flatten().map(|it| it.into_path()).filter(is_wanted) {
        let copy = to.join(file.strip_prefix(from)?);
        if file.is_file() && !copy.exists() {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::copy(&file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
        }
    }
    Ok(())
}

/// That of the test's class, since a library that reads bytecode may know no later one.
fn language_level(folders: &[PathBuf], class: &str, jvm: &Jvm) -> Vec<String> {
    const BEFORE_JAVA_1: u8 = 44;
    let file = format!("{}.class", class.replace('.', "/"));
    let major = folders.iter().find_map(|it| fs::read(it.join(&file)).ok()?.get(7).copied());
    let level = major.map(|it| it.saturating_sub(BEFORE_JAVA_1).max(8).to_string());
    let flags =
        level.into_iter().flat_map(|it| ["-source".into(), it.clone(), "-target".into(), it]);
    flags.chain(jvm.options.iter().filter(|it| *it == PREVIEW).cloned()).collect()
}

fn joined(paths: &[PathBuf]) -> Result<String> {
    env::join_paths(paths)?.into_string().ok().context("a path is not Unicode")
}
