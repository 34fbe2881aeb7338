//! A folder with all that Randoop needs for one run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::write::{java_command, quoted, record};
use crate::base::overwrite::ensure_ours;
use crate::base::text;
use crate::lang::java::LiteralValue;
use crate::sources::literals::line::{fits, spell};

pub const HELPER_CLASSES: &str = "classes";
pub const HELPER_SOURCES: &str = "helpers";
pub(super) const TESTS: &str = "tests";
const ARGUMENTS: &str = "arguments";
/// Tells the next time which files someone has changed.
const CHECKSUMS: &str = ".checksums";
/// The files that a flag names.
const LISTS: [(&str, &str); 6] = [
    ("classlist", "classes.txt"),
    ("methodlist", "methods.txt"),
    ("literals-file", "literals.txt"),
    ("omit-methods-file", "omitted-methods.txt"),
    ("omit-field-file", "omitted-fields.txt"),
    ("specifications", "bounds.json"),
];
/// Randoop combines values freely, and would hang a method whose work grows with a number.
const BOUND: u32 = 10_000;

#[derive(Default)]
pub struct RandoopKit {
    folder: PathBuf,
    classpath: Vec<PathBuf>,
    classes: BTreeSet<String>,
    methods: BTreeSet<String>,
    literals: String,
    omitted: BTreeSet<String>,
    omitted_fields: BTreeSet<String>,
    bounds: BTreeMap<String, Value>,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl RandoopKit {
    /// `folder` is absolute, so that Randoop can run anywhere.
    pub fn new(folder: PathBuf) -> Self {
        Self { classpath: vec![folder.join(HELPER_CLASSES)], folder, ..Self::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `methods` are those of other classes that make or use its objects.
    pub fn add_class(&mut self, class: &str, values: &[LiteralValue], methods: &[String]) {
        self.classes.insert(class.to_owned());
        self.methods.extend(methods.iter().cloned());
        let lines: String =
            values.iter().filter(|it| fits(it)).map(|it| spell(it) + "\n").collect();
        self.literals += &record(class, &lines);
    }

    pub fn add_file(&mut self, path: &Path, contents: &[u8]) {
        self.files.insert(path.to_owned(), contents.to_vec());
    }

    /// Copies a folder of classes that is about to be deleted.
    pub fn add_classes(&mut self, folder: &Path) -> Result<()> {
        for entry in walkdir::WalkDir::new(folder) {
            let path = entry?.into_path();
            if path.is_file() {
                self.add_file(
                    &Path::new(HELPER_CLASSES).join(path.strip_prefix(folder)?),
                    &fs::read(&path)?,
                );
            }
        }
        Ok(())
    }

    pub fn add_to_classpath(&mut self, entry: PathBuf) {
        if !self.classpath.contains(&entry) {
            self.classpath.push(entry);
        }
    }

    /// Keeps Randoop from a method. A constructor's name is `<init>`.
    pub fn omit(&mut self, class: &str, name: &str, parameters: &[String]) {
        let method = if name == "<init>" { class.to_owned() } else { format!("{class}.{name}") };
        let parameters: Vec<_> = parameters.iter().map(|it| source_name(it)).collect();
        self.omitted.insert(format!("^\\Q{method}({})\\E$", parameters.join(",")));
    }

    /// Keeps Randoop from reading and setting fields, each named with its class.
    pub fn omit_fields(&mut self, fields: &[String]) {
        self.omitted_fields.extend(fields.iter().cloned());
    }

    /// Keeps Randoop from giving a method large numbers.
    pub fn bound(&mut self, class: &str, name: &str, parameters: &[String]) {
        let names: Vec<_> = (0..parameters.len()).map(|index| format!("p{index}")).collect();
        let numbers = names
            .iter()
            .zip(parameters)
            .filter(|(_, kind)| matches!(kind.as_str(), "int" | "long"));
        let limits: Vec<_> =
            numbers.map(|(name, _)| format!("-{BOUND} <= {name} && {name} <= {BOUND}")).collect();
        if limits.is_empty() {
            return;
        }
        let operation = json!({"classname": class, "name": if name == "<init>" { class } else { name }, "parameterTypes": parameters});
        let why = "a large number makes it run too long";
        let specification = json!({
            "operation": operation,
            "identifiers": {"parameters": names, "receiverName": "target", "returnName": "result"},
            "pre": [{"description": why, "guard": {"condition": limits.join(" && "), "description": why}}],
            "post": [],
            "throws": [],
        });
        self.bounds.insert(operation.to_string(), specification);
    }

    pub(super) fn classpath(&self, jar: &Path) -> Vec<PathBuf> {
        [&[jar.to_owned()], &self.classpath[..]].concat()
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let mut flags = LISTS
            .map(|(flag, file)| format!("--{flag}={}", self.folder.join(file).display()))
            .to_vec();
        flags.push(format!("--junit-output-dir={}", self.folder.join(TESTS).display()));
        flags.extend(["--literals-level=ALL", "--flaky-test-behavior=DISCARD"].map(String::from));
        flags
    }

    /// A command for a shell that runs Randoop with these files.
    pub fn command_line(&self) -> Result<String> {
        let classpath = env::join_paths(self.classpath(Path::new(super::write::JAR)))
            .context("cannot form a class path")?;
        let arguments: Vec<_> = self.arguments().iter().map(|it| quoted(it)).collect();
        Ok(format!("{} {}", java_command(&classpath.to_string_lossy()), arguments.join(" ")))
    }

    /// Fails if saving would replace a file that someone wrote or changed.
    pub fn check_untouched(&self) -> Result<()> {
        let known = self.checksums();
        let usual = LISTS.iter().map(|it| it.1).chain([ARGUMENTS, "classpath"]).map(PathBuf::from);
        for file in usual.chain(known.keys().cloned()).chain(self.files.keys().cloned()) {
            ensure_ours(&self.folder.join(&file), |bytes| {
                known.get(&file) == Some(&xxh3_64(bytes))
            })?;
        }
        Ok(())
    }

    fn checksums(&self) -> BTreeMap<PathBuf, u64> {
        let bytes = fs::read(self.folder.join(CHECKSUMS)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&mut self) -> Result<()> {
        let lines =
            |items: Vec<&String>| items.iter().map(|it| format!("{it}\n")).collect::<String>();
        let lists = [
            lines(self.classes.iter().collect()),
            lines(self.methods.iter().collect()),
            self.literals.clone(),
            lines(self.omitted.iter().collect()),
            lines(self.omitted_fields.iter().collect()),
            serde_json::to_string_pretty(&Vec::from_iter(self.bounds.values()))?,
        ];
        for ((_, file), contents) in LISTS.iter().zip(lists) {
            self.add_file(Path::new(file), contents.as_bytes());
        }
        self.add_file(Path::new(ARGUMENTS), lines(self.arguments().iter().collect()).as_bytes());
        self.add_file(Path::new("classpath"), env::join_paths(&self.classpath)?.as_encoded_bytes());
        for (file, contents) in &self.files {
            text::save(&self.folder.join(file), contents)?;
        }
        let checksums: BTreeMap<_, _> =
            self.files.iter().map(|(file, bytes)| (file, xxh3_64(bytes))).collect();
        let mut all = self.checksums();
        all.extend(checksums.into_iter().map(|(file, checksum)| (file.clone(), checksum)));
        text::save(&self.folder.join(CHECKSUMS), &serde_json::to_vec(&all)?)
    }
}

/// `[I` gives `int[]`. Any other name stays.
fn source_name(class: &str) -> String {
    let element = class.trim_start_matches('[');
    let name = match element.strip_prefix('L') {
        _ if element == class => return class.to_owned(),
        Some(name) => name.trim_end_matches(';').to_owned(),
        None => crate::lang::jvm::type_name(element),
    };
    name + &"[]".repeat(class.len() - element.len())
}
