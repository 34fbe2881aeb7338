//! Joins the facts of all files: what a name refers to, and which tests use a class.

use std::ptr;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{ClassFacts, NamedConstant};
use super::{FileFacts, SourceLine, Traced};
use crate::lang::java::{Expression, Scope};

/// How many supertypes are searched for a constant. This also ends cycles among them.
const MAX_SUPERTYPES: usize = 16;

type InFile<'a> = (&'a FileFacts, &'a ClassFacts);

pub struct Project<'a> {
    files: &'a [Arc<FileFacts>],
    traced: FxHashMap<&'a str, Vec<&'a Traced>>,
    /// A class may be declared in several modules.
    classes: FxHashMap<&'a str, Vec<InFile<'a>>>,
    /// By the address of a class: the class and its supertypes.
    lineages: FxHashMap<usize, OnceLock<Vec<InFile<'a>>>>,
    tests: OnceLock<FxHashMap<&'a str, Vec<Test<'a>>>>,
}

/// A top-level class in its file and project.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub project: &'a Project<'a>,
    pub file: &'a FileFacts,
    pub class: &'a ClassFacts,
}

/// A test class that has to do with a class.
pub struct Test<'a> {
    pub file: &'a FileFacts,
    pub class: &'a ClassFacts,
    /// Whether it is named after the class, rather than only calls it.
    pub is_dedicated: bool,
    /// The names by which it calls the class.
    pub spellings: Vec<&'a str>,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a [Arc<FileFacts>], traced: &'a [Traced]) -> Self {
        let (classes, lineages, tests) = Default::default();
        let mut project = Self { files, traced: FxHashMap::default(), classes, lineages, tests };
        for file in files {
            for class in &file.classes {
                project.classes.entry(&class.name).or_default().push((file, class));
                project.lineages.insert(ptr::from_ref(class).addr(), OnceLock::new());
            }
        }
        for value in traced {
            // `Outer$Nested` counts for `Outer`, unless a top-level class has that very name.
            let name = value.class.as_str();
            let mut outer = name.match_indices('$').map(|(end, _)| &name[..end]).chain([name]);
            if let Some(outer) = outer.rfind(|outer| project.classes.contains_key(outer)) {
                project.traced.entry(outer).or_default().push(value);
            }
        }
        project
    }

    /// Each declaration of a top-level class.
    pub fn declarations(&'a self, name: &str) -> impl Iterator<Item = Declared<'a>> + use<'a> {
        let declarations = self.classes.get(name).into_iter().flatten();
        declarations.map(move |&(file, class)| Declared { project: self, file, class })
    }

    pub fn traced(&self, class: &str) -> &[&'a Traced] {
        self.traced.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn tests_of(&self, class: &str) -> &[Test<'a>] {
        self.tests.get_or_init(|| self.index_tests()).get(class).map_or(&[], Vec::as_slice)
    }

    fn index_tests(&self) -> FxHashMap<&'a str, Vec<Test<'a>>> {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in self.files.iter().filter(|file| file.is_test && !file.is_generated) {
            for class in &file.classes {
                for (subject, test) in self.subjects(file, class) {
                    index.entry(subject).or_default().push(test);
                }
            }
        }
        index
    }

    /// The classes that a test class is named after or calls.
    fn subjects(&self, file: &'a FileFacts, class: &'a ClassFacts) -> FxHashMap<&'a str, Test<'a>> {
        let new = || Test { file, class, is_dedicated: false, spellings: Vec::new() };
        let resolve = |name| self.resolve(file, name).filter(|(file, _)| !file.is_test);
        let mut subjects = FxHashMap::default();
        if let Some((_, named)) = subject_names(simple_name(&class.name)).find_map(resolve) {
            subjects.insert(named.name.as_str(), Test { is_dedicated: true, ..new() });
        }
        let spellings: FxHashSet<&str> =
            class.uses.iter().flat_map(|used| &used.passed_to).map(AsRef::as_ref).collect();
        for spelling in spellings {
            if let Some((_, called)) = resolve(spelling) {
                subjects.entry(&called.name).or_insert_with(new).spellings.push(spelling);
            }
        }
        subjects
    }

    /// The top-level class that a dotted name in `file` is, or lies within.
    fn resolve(&self, file: &FileFacts, name: &str) -> Option<InFile<'a>> {
        let exactly = |name: &str| {
            let declarations = self.classes.get(name)?;
            if let [only] = declarations[..] {
                return Some(only);
            }
            // Of two modules' classes, the one whose path is most like that of `file`.
            let shared = |other: &FileFacts| {
                file.path.iter().zip(other.path.iter()).take_while(|(a, b)| a == b).count()
            };
            declarations.iter().copied().max_by_key(|(other, _)| shared(other))
        };
        let qualified = |name: &str| {
            let mut prefixes = name.match_indices('.').map(|(end, _)| &name[..end]).chain([name]);
            prefixes.find_map(exactly)
        };
        let first = name.split('.').next()?;
        if let Some(import) = file.imports.iter().find(|it| it.owner_of(first).is_some()) {
            return qualified(&import.name);
        }
        let on_demand = file.imports.iter().filter_map(|it| it.owner_of("*"));
        let mut packages = std::iter::once(file.package.as_str()).chain(on_demand);
        packages
            .find_map(|package| exactly(&[package, ".", first].concat()))
            .or_else(|| qualified(name))
    }
}

/// What a test may be named after, longest first: `GateOpenTest` gives `GateOpen`, then `Gate`.
fn subject_names(test: &str) -> impl Iterator<Item = &str> {
    let name = test.strip_prefix("Test").unwrap_or(test);
    let word_starts = name.rmatch_indices(|c: char| c.is_uppercase() || c == '_');
    let prefixes = word_starts.map(|(end, _)| &name[..end]).filter(|prefix| !prefix.is_empty());
    std::iter::once(name).chain(prefixes)
}

fn simple_name(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

impl<'a> Declared<'a> {
    pub fn place(self, line: u32) -> SourceLine {
        self.file.place(line)
    }

    /// The top-level class that a name written in this one is, or lies within.
    pub fn resolve(self, name: &str) -> Option<Self> {
        let first = name.split('.').next()?;
        if self.class.members.has_class(first) {
            return Some(self);
        }
        let (file, class) = self.project.resolve(self.file, name)?;
        Some(Self { file, class, ..self })
    }

    /// The class itself, then what it and its member classes inherit from, nearest first.
    pub fn with_supertypes(self) -> Vec<Self> {
        let entry = &self.project.lineages[&ptr::from_ref(self.class).addr()];
        let lineage = entry.get_or_init(|| self.find_supertypes());
        lineage.iter().map(|&(file, class)| Self { file, class, ..self }).collect()
    }

    fn find_supertypes(self) -> Vec<InFile<'a>> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(&class) = found.get(next).filter(|_| found.len() < MAX_SUPERTYPES) {
            let names = class.class.members.supertypes.iter();
            for supertype in names.filter_map(|name| class.resolve(name)) {
                if found.iter().all(|known| known.class.name != supertype.class.name) {
                    found.push(supertype);
                }
            }
            next += 1;
        }
        found.iter().map(|it| (it.file, it.class)).collect()
    }

    /// A constant that this class declares or inherits, preferring that of the class named `owner`.
    fn constant(self, name: &str, owner: &str) -> Option<(&'a NamedConstant, Self)> {
        let declared = |class: Self| {
            let named = class.class.members.constants_named(name);
            Some((named.iter().find(|it| *it.owner == *owner).or(named.first())?, class))
        };
        declared(self).or_else(|| self.with_supertypes().into_iter().find_map(declared))
    }
}

impl Scope for Declared<'_> {
    fn definition(&self, name: &str) -> Option<(&Expression, Self)> {
        let member = |owner: &str, name| self.resolve(owner)?.constant(name, simple_name(owner));
        let (constant, scope) = match name.rsplit_once('.') {
            Some((owner, name)) => member(owner, name)?,
            None => self.constant(name, simple_name(&self.class.name)).or_else(|| {
                (self.file.imports.iter())
                    .filter(|import| import.is_static)
                    .filter_map(|import| import.owner_of(name).or_else(|| import.owner_of("*")))
                    .find_map(|owner| member(owner, name))
            })?,
        };
        Some((&constant.expression, scope))
    }
}
