//! Serves the JVMs of the search the classes of a class path, and what their code says of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::Hazard;
use super::jdk_calls::CallingClass;
use super::probes::{self, ClassTraits};
use super::reach::CallGraph;
use super::statics::{self, Memo};
use crate::lang::frameworks::plumbing::is_logging;
use crate::lang::jvm::{ClassFile, ClassPath, Member};
use crate::run::build::is_module_jar;

/// As in `Asker.java`.
const TEST_LIBRARIES: [&str; 9] = [
    "junit/",
    "net/bytebuddy/",
    "org/apiguardian/",
    "org/assertj/",
    "org/hamcrest/",
    "org/junit/",
    "org/mockito/",
    "org/objenesis/",
    "org/opentest4j/",
];

pub struct Classes {
    pub classpath: ClassPath,
    /// The folder or jar of the class under test.
    home: PathBuf,
    calls: CallGraph,
    /// The class under test and its nested classes with their probes, by name.
    pub family: BTreeMap<String, Vec<u8>>,
}

/// Whose code a class is. `Asker.java` has the same names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClassOrigin {
    Project,
    Library,
    Logging,
}

impl Classes {
    pub fn around(classpath: ClassPath, tested: &str) -> Result<Self> {
        let home = classpath.provider(tested).context("it is not on the class path")?.to_owned();
        Ok(Self { classpath, home, calls: CallGraph::default(), family: BTreeMap::new() })
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The jars that only run and judge tests. They get no probes.
    pub fn tools(&self) -> Vec<PathBuf> {
        let jars = self.classpath.jars_within(&TEST_LIBRARIES);
        // The tools need each other, so one of them cannot be left out.
        if jars.contains(&self.home) { Vec::new() } else { jars }
    }

    pub fn origin(&self, class: &str) -> ClassOrigin {
        match self.classpath.provider(class) {
            Some(place) if place == self.home || place.is_dir() || is_module_jar(place) => {
                ClassOrigin::Project
            }
            _ if is_logging(class) => ClassOrigin::Logging,
            _ => ClassOrigin::Library,
        }
    }

    pub fn parse(&mut self, name: &str) -> Result<Option<(ClassFile, Vec<u8>)>> {
        let Some(bytes) = self.classpath.read(name) else { return Ok(None) };
        let class =
            ClassFile::parse(&bytes).with_context(|| format!("cannot read the class {name}"))?;
        Ok(Some((class, bytes)))
    }

    /// `sites` is how many the class under test has. Empty for a class that is missing.
    pub fn instrumented(&mut self, name: &str, sites: usize) -> Result<Vec<u8>> {
        if let Some(own) = self.family.get(name) {
            return Ok(own.clone());
        }
        let Some((class, bytes)) = self.parse(name)? else { return Ok(Vec::new()) };
        let traits = self.traits(&class, &bytes);
        Ok(probes::instrument_other(&class, &bytes, &traits, sites).unwrap_or(bytes))
    }

    pub fn traits(&mut self, class: &ClassFile, bytes: &[u8]) -> ClassTraits {
        let named = class.pool.classes();
        let jdk_classes = named.filter(|it| self.classpath.leaves_to_jdk(it)).map(String::from);
        let is_library = self.origin(&class.name) != ClassOrigin::Project;
        let caller = CallingClass {
            is_library,
            is_test: false,
            jdk_classes: Rc::new(jdk_classes.collect()),
        };
        if is_library {
            return ClassTraits { caller, ..ClassTraits::default() };
        }
        let finalizer = Member { owner: &class.name, name: "finalize", descriptor: "()V" };
        let has_harmful_finalizer =
            class.declares("finalize") && !self.hazards(&finalizer).is_empty();
        let memos = self.memos_in(class, bytes);
        ClassTraits { caller, memos, has_harmful_finalizer, ..ClassTraits::default() }
    }

    /// The names of the fields of a class that only save work.
    pub fn memos(&mut self, name: &str) -> Result<Vec<String>> {
        let Some((class, bytes)) = self.parse(name)? else { return Ok(Vec::new()) };
        Ok(self.traits(&class, &bytes).memos.into_iter().map(|it| it.field).collect())
    }

    fn memos_in(&mut self, class: &ClassFile, bytes: &[u8]) -> Vec<Memo> {
        if statics::memos(class, bytes, &[]).is_empty() {
            return Vec::new();
        }
        let top = |name: &str| name.split('$').next().map(String::from);
        let named = class.pool.classes();
        let nest = named.filter(|name| *name != class.name && top(name) == top(&class.name));
        let nest: Vec<_> = nest.filter_map(|name| Some(self.parse(name).ok()??.0)).collect();
        statics::memos(class, bytes, &nest)
    }

    /// What a method could do on any of its branches.
    pub fn hazards(&mut self, method: &Member<'_>) -> Vec<Hazard> {
        Vec::from_iter(self.calls.of_method(&mut self.classpath, method).hazards)
    }

    /// The static fields that some instructions of an initializer could fill, as rows. They may
    /// also read a field of their class to put something into its object.
    pub fn filled(&mut self, class: &str, instructions: std::ops::Range<usize>) -> String {
        let initializer = Member { owner: class, name: "<clinit>", descriptor: "()V" };
        let reached = self.calls.of_part(&mut self.classpath, &initializer, instructions);
        let is_own = |field: &&String| field.rsplit_once('.').is_some_and(|it| it.0 == class);
        let read = reached.read.iter().filter(is_own).map(|field| format!("read\t{field}"));
        let written = reached.written.iter().map(|field| format!("written\t{field}"));
        Vec::from_iter(read.chain(written)).join("\n")
    }
}
