//! Compiles a project that has no build tool into a temporary folder.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::base::progress::Progress;
use crate::base::text::Text;
use crate::lang::java::Source;
use crate::lang::jvm::ClassPath;
use crate::run::{Jdk, process};
use crate::sources::project::{Encodings, checked_source, java_files, shared_depth};

/// Up to this many files, compiling them all costs little more than starting javac.
const SMALL_PROJECT: usize = 200;
const MAX_ERRORS: &str = "10";
pub const PREVIEW: &str = "--enable-preview";

#[derive(Debug, thiserror::Error)]
#[error("the project does not compile:\n{0}")]
pub struct CompileError(pub String);

/// A source file, and where it stands on a source path.
pub struct JavaFile {
    pub path: PathBuf,
    /// The class that it is named after, with slashes.
    pub class: String,
    pub root: PathBuf,
    /// Its text, if its bytes are not plain UTF-8.
    recoded: Option<String>,
}

/// The sources of a project, and how javac is to read them.
pub struct Compiler<'a> {
    pub jdk: &'a Jdk,
    pub root: &'a Path,
    pub files: Vec<JavaFile>,
    /// The user's own arguments, and those that the project turned out to need.
    pub arguments: Vec<String>,
    pub scratch: &'a Path,
}

impl JavaFile {
    /// `None` for a file that cannot be read as text.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let decoded = Encodings::default().read(path).ok()?;
        let text = decoded.text.clone();
        let recoded = (text.as_bytes() != bytes && checked_source(decoded, path).is_ok())
            .then(|| text.clone());
        let (folder, stem) = (path.parent()?, path.file_stem()?.to_str()?);
        let is_conventional = |it: &&Path| {
            it.ends_with("java") && it.ancestors().nth(2).is_some_and(|it| it.ends_with("src"))
        };
        let package: Vec<String> = match folder.ancestors().find(is_conventional) {
            Some(root) => folder
                .strip_prefix(root)
                .ok()?
                .iter()
                .map(|it| it.to_string_lossy().into())
                .collect(),
            None => Source::new(Text::new(text), path)
                .package()
                .split_terminator('.')
                .map(String::from)
                .collect(),
        };
        let is_in_place = folder.ends_with(package.iter().collect::<PathBuf>());
        let root = folder.ancestors().nth(if is_in_place { package.len() } else { 0 })?.into();
        let class = package.iter().map(String::as_str).chain([stem]).collect::<Vec<_>>().join("/");
        Some(Self { path: path.into(), class, root, recoded })
    }

    pub fn all_under(root: &Path) -> Vec<Self> {
        java_files(root).par_iter().filter_map(|path| Self::read(path)).collect()
    }
}

impl<'a> Compiler<'a> {
    /// `near` is a file whose neighbours win where two sources declare one class.
    pub fn new(
        jdk: &'a Jdk,
        root: &'a Path,
        near: &Path,
        arguments: &[String],
        scratch: &'a Path,
    ) -> Self {
        let mut files = JavaFile::all_under(root);
        files.sort_by_key(|file| Reverse(shared_depth(&file.path, near)));
        let mut seen = rustc_hash::FxHashSet::default();
        files.retain(|file| seen.insert(file.class.clone()));
        Self { jdk, root, files, arguments: arguments.to_vec(), scratch }
    }

    /// Whether some class on the path is older than its source.
    pub fn finds_stale(&self, classpath: &ClassPath) -> bool {
        let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
        self.files.iter().any(|file| {
            let compiled = class_file(classpath, file).and_then(|it| modified(&it));
            compiled.is_some_and(|time| Some(time) < modified(&file.path))
        })
    }

    /// Turns preview features on if a class on the path was compiled with them.
    pub fn follow_preview(&mut self, classpath: &ClassPath) {
        let is_preview = |path: PathBuf| {
            let mut head = [0; 6];
            File::open(path).and_then(|mut it| it.read_exact(&mut head)).is_ok()
                && head[4..] == [0xFF, 0xFF]
        };
        if self.files.iter().filter_map(|file| class_file(classpath, file)).any(is_preview) {
            self.enable_preview();
        }
    }

    pub fn uses_preview(&self) -> bool {
        self.arguments.iter().any(|it| it == PREVIEW)
    }

    fn enable_preview(&mut self) {
        if let Some(version) = self.jdk.version().filter(|_| !self.uses_preview()) {
            self.arguments.extend([PREVIEW.into(), "--release".into(), version.to_string()]);
        }
    }

    /// Compiles at least `needed`, and puts the classes and resources in front of the class path.
    pub fn compile(
        &mut self,
        needed: &[&Path],
        classpath: &mut ClassPath,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.stage("Compiling", None);
        let classes = self.scratch.join("classes");
        fs::create_dir_all(&classes)?;
        let mut outcome = self.compile_into(&classes, needed, classpath, progress);
        if !self.uses_preview()
            && outcome.as_ref().is_err_and(|error| error.to_string().contains(PREVIEW))
        {
            self.enable_preview();
            outcome = self.compile_into(&classes, needed, classpath, progress);
        }
        outcome?;
        self.resource_roots().iter().rev().try_for_each(|folder| classpath.prepend(folder))?;
        classpath.prepend(&classes)
    }

    /// Compiling everything finds classes that only reflection reaches. Compiling what is needed
    /// is quicker, and gets past errors elsewhere.
    fn compile_into(
        &self,
        classes: &Path,
        needed: &[&Path],
        classpath: &ClassPath,
        progress: &dyn Progress,
    ) -> Result<()> {
        let is_modular = self.files.iter().any(|file| file.class == "module-info");
        let attempts: &[bool] = match self.files.len() {
            _ if is_modular => &[true],
            ..SMALL_PROJECT => &[true, false],
            _ => &[false, true],
        };
        let source_path = self.source_path()?;
        let mut errors = None;
        for &is_everything in attempts {
            let is_given = |file: &&JavaFile| {
                file.class != "module-info" && (is_everything || needed.contains(&&*file.path))
            };
            let given =
                self.files.iter().filter(is_given).map(|file| self.readable(file)).map(|file| {
                    argument_line(&file.strip_prefix(self.root).unwrap_or(&file).to_string_lossy())
                });
            let list = self.scratch.join("sources");
            fs::write(&list, given.collect::<String>())?;
            let mut javac = self.jdk.javac();
            javac.current_dir(self.root).env("CLASSPATH", classpath.joined()?);
            javac
                .args(["-Xprefer:source", "-Xmaxerrs", MAX_ERRORS])
                .args(javac_flags(self.jdk, &self.arguments));
            javac
                .arg("-sourcepath")
                .arg(env::join_paths(source_path.iter().filter(|_| !is_everything))?);
            javac.arg("-d").arg(classes).arg(format!("@{}", list.display()));
            let finished = process::run(&mut javac, progress)?;
            if finished.succeeded {
                return Ok(());
            }
            errors.get_or_insert(finished.output);
        }
        let recoded = self.files.iter().filter(|file| file.recoded.is_some());
        let errors = recoded.fold(errors.unwrap_or_default(), |errors, file| {
            errors.replace(&*self.readable(file).to_string_lossy(), &file.path.to_string_lossy())
        });
        Err(CompileError(errors.trim_end().into()).into())
    }

    /// javac takes one encoding, so files in any other get a copy in UTF-8 at the front.
    pub fn source_path(&self) -> Result<Vec<PathBuf>> {
        let mut roots = vec![self.scratch.join("utf-8")];
        for file in &self.files {
            let copy = self.readable(file);
            if let Some(text) = file.recoded.as_ref().filter(|_| copy != file.path) {
                fs::create_dir_all(copy.parent().unwrap_or(self.scratch))?;
                fs::write(copy, text)?;
            }
            if !roots.contains(&file.root) {
                roots.push(file.root.clone());
            }
        }
        Ok(roots)
    }

    fn readable(&self, file: &JavaFile) -> PathBuf {
        match file.recoded.is_some() && self.arguments.iter().all(|it| it != "-encoding") {
            true => self.scratch.join("utf-8").join(format!("{}.java", file.class)),
            false => file.path.clone(),
        }
    }

    /// `resources` beside a `java` folder. In other layouts resources lie among the sources.
    fn resource_roots(&self) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        for JavaFile { root, .. } in &self.files {
            let resources = if root.ends_with("java") {
                root.with_file_name("resources")
            } else {
                root.clone()
            };
            if !roots.contains(&resources) && resources.is_dir() {
                roots.push(resources);
            }
        }
        roots
    }
}

/// Those that a recording needs, and then `arguments`.
pub fn javac_flags(jdk: &Jdk, arguments: &[String]) -> Vec<String> {
    let mut flags = ["-g", "-parameters", "-encoding", "UTF-8"].map(String::from).to_vec();
    // From 23 on, javac runs the annotation processors on the class path only when asked to.
    flags.extend((jdk.version() >= Some(23)).then(|| "-proc:full".into()));
    flags.extend(arguments.iter().cloned());
    flags
}

/// The class file of a source, or the jar that holds it.
fn class_file(classpath: &ClassPath, file: &JavaFile) -> Option<PathBuf> {
    let provider = classpath.provider(&file.class)?;
    Some(if provider.is_dir() {
        provider.join(format!("{}.class", file.class))
    } else {
        provider.into()
    })
}

/// A line of one of javac's argument files.
pub fn argument_line(argument: &str) -> String {
    format!("\"{}\"\n", argument.replace('\\', "\\\\").replace('"', "\\\""))
}
