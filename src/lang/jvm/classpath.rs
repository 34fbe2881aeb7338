//! A class path as `java -cp` reads it.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use zip::ZipArchive;

use super::ClassFile;

#[derive(Default)]
pub struct ClassPath {
    entries: Vec<ClassPathEntry>,
    /// Entries that do not exist, which Java passes over in silence.
    missing: Vec<PathBuf>,
}

struct ClassPathEntry {
    /// Absolute, since tests run in another folder.
    path: PathBuf,
    jar: Option<ZipArchive<BufReader<File>>>,
}

impl ClassPath {
    /// Takes folders, jars, and `folder/*` for the jars in it. Fails on a damaged jar.
    pub fn open(text: &OsStr) -> Result<Self> {
        let mut classpath = Self::default();
        for entry in env::split_paths(text) {
            classpath
                .add(&entry)
                .with_context(|| format!("cannot read {} on the class path", entry.display()))?;
        }
        classpath.follow_manifests();
        Ok(classpath)
    }

    fn add(&mut self, entry: &Path) -> Result<()> {
        let folder_of_jars = entry.parent().filter(|_| entry.ends_with("*"));
        let path = path::absolute(Path::new(".").join(folder_of_jars.unwrap_or(entry)))?;
        if !path.exists() {
            self.missing.push(entry.to_owned());
        } else if folder_of_jars.is_some() {
            for jar in jars_in(&path)? {
                self.entries
                    .push(ClassPathEntry::open(&jar).with_context(|| jar.display().to_string())?);
            }
        } else {
            self.entries.push(ClassPathEntry::open(&path)?);
        }
        Ok(())
    }

    /// Adds what each jar's manifest names as its `Class-Path`, right after that jar.
    fn follow_manifests(&mut self) {
        for index in 0.. {
            let Some(entry) = self.entries.get_mut(index) else { break };
            for path in entry.manifest_class_path().unwrap_or_default().into_iter().rev() {
                let is_new = path.exists() && self.entries.iter().all(|known| known.path != path);
                if is_new && let Ok(entry) = ClassPathEntry::open(&path) {
                    self.entries.insert(index + 1, entry);
                }
            }
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.path.as_path())
    }

    /// The classes in one of the folders or jars, sorted, with dots in their names.
    pub fn classes_in(&self, path: &Path) -> Vec<String> {
        let files: Vec<String> = match self.entries.iter().find(|entry| entry.path == path) {
            Some(ClassPathEntry { jar: Some(jar), .. }) => {
                jar.file_names().flatten().map(Into::into).collect()
            }
            _ => (walkdir::WalkDir::new(path).into_iter().flatten())
                .filter_map(|file| Some(file.path().strip_prefix(path).ok()?.to_str()?.to_owned()))
                .collect(),
        };
        // A hyphen marks `module-info`, `package-info` and all of `META-INF`.
        let names = files
            .iter()
            .filter_map(|file| file.strip_suffix(".class"))
            .filter(|name| !name.contains('-'));
        let mut names: Vec<_> = names.map(|name| name.replace(['/', '\\'], ".")).collect();
        names.sort_unstable();
        names
    }

    /// A top-level class and those inside it. The names have dots.
    pub fn family_of(&self, class: &str) -> Vec<String> {
        let mut family = self.provider(class).map(|it| self.classes_in(it)).unwrap_or_default();
        family.retain(|it| {
            it.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
        });
        family
    }

    /// The jars that have classes, and only such whose names start with one of the prefixes.
    pub fn jars_within(&self, prefixes: &[&str]) -> Vec<PathBuf> {
        let is_within = |entry: &&ClassPathEntry| {
            let files = entry.jar.iter().flat_map(|jar| jar.file_names().flatten());
            let mut classes =
                files.filter(|it| it.ends_with(".class") && !it.contains('-')).peekable();
            classes.peek().is_some()
                && classes.all(|it| prefixes.iter().any(|own| it.starts_with(own)))
        };
        self.entries.iter().filter(is_within).map(|entry| entry.path.clone()).collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.missing
            .iter()
            .map(|path| format!("{} on the class path does not exist", path.display()))
    }

    /// The folder or jar that provides a class. Its name may have dots or slashes.
    pub fn provider(&self, class: &str) -> Option<&Path> {
        let file = file_name(class);
        self.entries.iter().find(|entry| entry.holds(&file)).map(|entry| entry.path.as_path())
    }

    /// From the manifest of the jar that provides a class.
    pub fn manifest_value(&mut self, class: &str, key: &str) -> Option<String> {
        let file = file_name(class);
        self.entries.iter_mut().find(|entry| entry.holds(&file))?.manifest_value(key)
    }

    pub fn lists(&self, class: &str) -> bool {
        self.provider(class).is_some()
    }

    /// Whether the class is listed, or is taken to come with the JDK.
    pub fn loads(&self, class: &str) -> bool {
        class.starts_with("java.") || class.starts_with("javax.") || self.lists(class)
    }

    /// Whether a class, named with slashes, is the JDK's. Libraries use `javax` and `com/sun` too.
    pub fn leaves_to_jdk(&self, class: &str) -> bool {
        class.starts_with("java/") || is_named_as_jdks(class) && !self.lists(class)
    }

    /// The classes that one extends or calls into, and that are neither listed nor the JDK's.
    pub fn lacks_for(&mut self, class: &str) -> Vec<String> {
        let Some(class) = self.read(class).and_then(|it| ClassFile::parse(&it).ok()) else {
            return Vec::new();
        };
        let owners =
            (1..class.pool.end() as u16).filter_map(|index| Some(class.pool.member(index)?.owner));
        let named =
            owners.chain(class.superclass.iter().chain(&class.interfaces).map(String::as_str));
        let is_missing =
            |it: &&str| !it.starts_with('[') && !is_named_as_jdks(it) && !self.lists(it);
        named.filter(is_missing).map(|it| it.replace('/', ".")).collect()
    }

    pub fn read(&mut self, class: &str) -> Option<Vec<u8>> {
        let file = file_name(class);
        let entry = self.entries.iter_mut().find(|entry| entry.holds(&file))?;
        let Some(jar) = &mut entry.jar else { return fs::read(entry.path.join(file)).ok() };
        let mut bytes = Vec::new();
        jar.by_name(&file).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

fn is_named_as_jdks(class: &str) -> bool {
    const PACKAGES: [&str; 8] = [
        "java/",
        "javax/",
        "jdk/",
        "sun/",
        "com/sun/",
        "org/w3c/dom/",
        "org/xml/sax/",
        "org/ietf/jgss/",
    ];
    PACKAGES.iter().any(|package| class.starts_with(package))
}

impl ClassPathEntry {
    fn open(path: &Path) -> Result<Self> {
        let jar = match path.is_file() {
            true => Some(ZipArchive::new(BufReader::new(File::open(path)?))?),
            false => None,
        };
        Ok(Self { path: path.to_owned(), jar })
    }

    fn manifest_value(&mut self, key: &str) -> Option<String> {
        let manifest =
            std::io::read_to_string(self.jar.as_mut()?.by_name("META-INF/MANIFEST.MF").ok()?)
                .ok()?;
        let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
        Some(
            unfolded
                .lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?
                .trim()
                .into(),
        )
    }

    fn manifest_class_path(&mut self) -> Option<Vec<PathBuf>> {
        let urls = self.manifest_value("Class-Path")?;
        let base = url::Url::from_file_path(&self.path).ok()?;
        Some(
            urls.split_whitespace()
                .filter_map(|url| base.join(url).ok()?.to_file_path().ok())
                .collect(),
        )
    }

    fn holds(&self, file: &str) -> bool {
        match &self.jar {
            Some(jar) => jar.index_for_name(file).is_some(),
            None => self.path.join(file).is_file(),
        }
    }
}

fn file_name(class: &str) -> String {
    class.replace('.', "/") + ".class"
}

fn jars_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut jars =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    jars.retain(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")));
    jars.sort();
    Ok(jars)
}
