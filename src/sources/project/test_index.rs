//! Finds the tests that a user means, from the project's sources.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::foreign::foreign_test;
use super::test_methods::{DeclaredClass, DeclaredMethod, Needs, declared_classes};
use super::test_name::{is_class_named, same_parameters};
use super::{Encodings, TestName, TestQuery, checked_source, java_files, shared_depth};
use crate::base::text::{Encoding, Text};
use crate::lang::java::{Document, words};

type ClassRef = Rc<DeclaredClass>;

/// Deeper than any real hierarchy, and an end to a circular one.
const MAX_NESTING: usize = 16;

/// One test, with all that it takes to run just that one.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct TestTarget {
    pub name: TestName,
    /// The class that a framework is given. It differs from the name's for a `@Nested` test.
    pub runner: String,
    /// The runner's source.
    pub file: PathBuf,
    /// The class that declares the method, and how many parameters that has.
    pub declared: Option<(String, usize)>,
    /// Whether its source marks it as a test.
    pub is_declared_test: bool,
    pub needs: Needs,
    /// Whether all tests of its class were asked for.
    pub with_class: bool,
}

impl TestTarget {
    /// The folder in which its package starts. That is its own folder if it lies out of place.
    pub fn source_root(&self) -> &Path {
        let folder = self.file.parent().unwrap_or(&self.file);
        let package = PathBuf::from_iter(self.runner.split('.'));
        let package = package.parent().filter(|it| folder.ends_with(it));
        folder.ancestors().nth(package.map_or(0, |it| it.iter().count())).unwrap_or(folder)
    }

    /// A test that only its framework can find. Without a method it stands for all of its class.
    pub(super) fn undeclared(name: TestName, runner: &str, file: &Path) -> Self {
        Self {
            with_class: name.method.is_empty(),
            name,
            runner: runner.into(),
            file: file.into(),
            declared: None,
            is_declared_test: false,
            needs: Needs::default(),
        }
    }

    /// Tells the class that a framework is given from those of other modules.
    pub fn class_key(&self) -> (PathBuf, String) {
        (self.file.clone(), self.runner.clone())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.name, &self.runner, &self.file) == (&other.name, &other.runner, &other.file)
    }

    /// The same test in another copy of its project.
    pub fn moved(&self, from: &Path, to: &Path) -> Self {
        Self { file: to.join(self.file.strip_prefix(from).unwrap_or(&self.file)), ..self.clone() }
    }
}

pub struct TestIndex {
    root: PathBuf,
    pub(super) files: Vec<PathBuf>,
    pub(super) encodings: Encodings,
    pub(super) parsed: RefCell<FxHashMap<PathBuf, Vec<ClassRef>>>,
}

/// A class of tests as a framework runs it: an abstract one runs once for each subclass.
#[derive(Clone)]
struct Instance {
    runner: ClassRef,
    class: ClassRef,
}

impl TestIndex {
    pub fn new(root: &Path, encoding: Option<Encoding>) -> Self {
        let encodings = Encodings::new(encoding);
        Self { root: root.into(), files: java_files(root), encodings, parsed: RefCell::default() }
    }

    /// Adds those of some files that are Java.
    pub fn with(mut self, files: Vec<PathBuf>) -> Self {
        self.files.extend(files.into_iter().filter(|it| super::is_java(it)));
        self
    }

    /// `near` is a file or a folder. It settles a tie, and a relative path starts there.
    pub fn resolve(&self, query: &TestQuery, near: &Path) -> Result<Vec<TestTarget>> {
        let targets = match query {
            TestQuery::Name(name) => self.by_name(name, near).map_err(|it| self.with_strays(it))?,
            TestQuery::Line { file, line } => self.by_line(&self.locate(file, near)?, *line)?,
        };
        ensure!(!targets.is_empty(), "no such test {query}: no class that can be run has it");
        Ok(targets)
    }

    /// A name may be missing because its file was read in the wrong encoding.
    fn with_strays(&self, error: anyhow::Error) -> anyhow::Error {
        let parsed = self.parsed.borrow();
        let mut files = self.files.iter().filter(|it| parsed.contains_key(*it));
        match files.find_map(|it| checked_source(self.encodings.read(it).ok()?, it).err()) {
            Some(stray) => anyhow!("{error}\n{stray}"),
            None => error,
        }
    }

    fn by_name(&self, name: &TestName, near: &Path) -> Result<Vec<TestTarget>> {
        let is_class = name.method.is_empty() && name.parameters.is_none() && name.row.is_none();
        if is_class && let classes @ [_, ..] = &self.named(&name.class)[..] {
            let (_, instances) = self.choose(classes.to_vec(), name, near)?;
            return Ok(instances.iter().flat_map(|it| self.whole_class(it)).collect());
        }
        let is_in_java = |it: &TestName| !self.named(&it.class).is_empty();
        if !name.with_last_part_as_method().is_some_and(|it| is_in_java(&it)) {
            let readings = [Some(name.clone()), name.with_last_part_as_method()];
            if let Some(found) =
                readings.iter().flatten().find_map(|it| foreign_test(&self.root, it, near))
            {
                return Ok(vec![found]);
            }
        }
        let missing = || {
            format!(
                "no such test class {}: no source under {} declares it",
                name.class,
                self.root.display()
            )
        };
        let name = &name.with_last_part_as_method().with_context(missing)?;
        let mut classes = self.named(&name.class);
        ensure!(!classes.is_empty(), missing());
        let has_it =
            |(class, _): &(ClassRef, _)| self.methods(class).any(|(_, it)| it.name == name.method);
        if classes.iter().any(has_it) {
            classes.retain(has_it);
        }
        let (class, instances) = self.choose(classes, name, near)?;
        let name = &TestName { parameters: self.overload(&class, name)?, ..name.clone() };
        Ok(instances.iter().map(|instance| self.target(instance, name)).collect())
    }

    fn by_line(&self, file: &Path, line: u32) -> Result<Vec<TestTarget>> {
        let place = || format!("{}:{line}", file.display());
        let class = self.classes_in(file).into_iter().rfind(|class| class.lines.contains(line));
        let class = class.with_context(|| format!("no such test: {} is in no class", place()))?;
        let instances = self.instances(&class, MAX_NESTING);
        let Some(method) = class.methods.iter().find(|method| method.lines.contains(line)) else {
            return Ok(instances.iter().flat_map(|it| self.whole_class(it)).collect());
        };
        let parameters = Some(method.parameters.clone());
        let name = TestName { parameters, ..TestName::new(&class.name, &method.name) };
        Ok(instances.iter().map(|instance| self.target(instance, &name)).collect())
    }

    fn locate(&self, file: &Path, near: &Path) -> Result<PathBuf> {
        let starts = [near, &self.root, Path::new(".")];
        if let Some(found) = starts.iter().find_map(|it| dunce::canonicalize(it.join(file)).ok()) {
            return Ok(found);
        }
        match &self.files.iter().filter(|it| it.ends_with(file)).collect::<Vec<_>>()[..] {
            [] => bail!("no such test: {} has no {}", self.root.display(), file.display()),
            [only] => Ok(only.to_path_buf()),
            many => bail!(tie(&file.display(), many.iter().map(|it| self.relative(it)))),
        }
    }

    fn choose(
        &self,
        mut classes: Vec<(ClassRef, Vec<Instance>)>,
        name: &TestName,
        near: &Path,
    ) -> Result<(ClassRef, Vec<Instance>)> {
        let preferences: [&dyn Fn(&DeclaredClass) -> bool; 3] = [
            &|class| class.file.starts_with(near),
            &|class| is_class_named(&name.class, &class.name),
            &|class| class.methods.iter().any(|method| method.is_test),
        ];
        for prefer in preferences {
            if classes.iter().any(|(class, _)| prefer(class)) {
                classes.retain(|(class, _)| prefer(class));
            }
        }
        let choice = |(class, _): &(ClassRef, _)| {
            let method = class.methods.iter().find(|method| method.name == name.method);
            format!(
                "{}:{}",
                self.relative(&class.file),
                method.map_or(class.lines, |it| it.lines).first
            )
        };
        ensure!(classes.len() == 1, tie(name, classes.iter().map(choice)));
        Ok(classes.remove(0))
    }

    /// The parameters of the one method that a name means. `None` if only a library can have it.
    fn overload(&self, class: &ClassRef, name: &TestName) -> Result<Option<Vec<String>>> {
        let mut found: Vec<(bool, Vec<String>)> = Vec::new();
        for (_, method) in self.methods(class).filter(|(_, method)| method.name == name.method) {
            let fits =
                name.parameters.as_ref().is_none_or(|it| same_parameters(&method.parameters, it));
            if fits && found.iter().all(|(_, other)| *other != method.parameters) {
                found.push((method.is_test, method.parameters));
            }
        }
        if found.iter().any(|(is_test, _)| *is_test) {
            found.retain(|(is_test, _)| *is_test);
        }
        let spelled = |(_, types): &(bool, Vec<String>)| TestName {
            parameters: Some(types.clone()),
            ..name.clone()
        };
        ensure!(found.len() <= 1, tie(name, found.iter().map(spelled)));
        let is_whole = |it: &ClassRef| {
            it.supertypes
                .iter()
                .all(|name| name.ends_with("TestCase") || self.supertype(it, name).is_some())
        };
        // A framework may take a field for a test, or find tests in a class that declares none.
        let is_mentioned = || {
            self.encodings
                .read(&class.file)
                .is_ok_and(|it| words(&it.text).any(|it| it == name.method))
        };
        let tests: Vec<_> =
            self.methods(class).filter(|(_, it)| it.is_test).map(|(_, it)| it.name).collect();
        if found.is_empty()
            && !tests.is_empty()
            && self.lineage(class).iter().all(is_whole)
            && !is_mentioned()
        {
            bail!("no such test {name}; the class has: {}", tests.join(", "));
        }
        Ok(found.pop().map(|(_, parameters)| parameters))
    }

    fn target(&self, Instance { runner, class }: &Instance, name: &TestName) -> TestTarget {
        let all: Vec<_> = self.methods(class).collect();
        let namesakes = || all.iter().filter(|(_, method)| method.name == name.method);
        let is_meant =
            |method: &DeclaredMethod| Some(&method.parameters) == name.parameters.as_ref();
        let meant = namesakes().find(|(_, method)| is_meant(method));
        let is_overloaded = namesakes().any(|(_, method)| method.is_test && !is_meant(method));
        let mut needs = meant.map(|(_, method)| method.needs.clone()).unwrap_or_default();
        for next in 0.. {
            let Some(needed) = needs.methods.get(next).cloned() else { break };
            for (_, method) in all.iter().filter(|(_, method)| method.name == needed) {
                needs.groups |= method.needs.groups;
                let more = method.needs.methods.iter().filter(|it| !needs.methods.contains(it));
                needs.methods.extend(more.cloned().collect::<Vec<_>>());
            }
        }
        let parameters = name.parameters.clone().filter(|_| is_overloaded);
        TestTarget {
            name: TestName { class: class.name.clone(), parameters, ..name.clone() },
            runner: runner.name.clone(),
            file: runner.file.clone(),
            declared: meant.map(|(owner, method)| (owner.name.clone(), method.parameters.len())),
            is_declared_test: meant.is_some_and(|(_, method)| method.is_test),
            needs,
            with_class: false,
        }
    }

    /// For a top-level class that is not abstract.
    pub(super) fn tests_of(&self, class: &ClassRef) -> Vec<TestTarget> {
        self.whole_class(&Instance { runner: class.clone(), class: class.clone() })
    }

    fn whole_class(&self, instance: &Instance) -> Vec<TestTarget> {
        let (Instance { runner, class }, mut targets) =
            (instance, self.all_tests(instance, MAX_NESTING));
        if targets.is_empty() {
            targets.push(TestTarget::undeclared(
                TestName::new(&class.name, ""),
                &runner.name,
                &runner.file,
            ));
        }
        targets
    }

    /// Its own, inherited and nested tests.
    fn all_tests(&self, instance: &Instance, depth: usize) -> Vec<TestTarget> {
        let mut targets: Vec<TestTarget> = Vec::new();
        for (_, method) in self.methods(&instance.class).filter(|(_, method)| method.is_test) {
            let name =
                TestName { parameters: Some(method.parameters), ..TestName::new("", &method.name) };
            let target = TestTarget { with_class: true, ..self.target(instance, &name) };
            if targets.iter().all(|other| other.name != target.name) {
                targets.push(target);
            }
        }
        for class in self.inner_classes(&instance.class).into_iter().filter(|_| depth > 0) {
            let runner = if class.is_inner { &instance.runner } else { &class }.clone();
            targets.extend(self.all_tests(&Instance { runner, class }, depth - 1));
        }
        targets
    }

    fn inner_classes(&self, outer: &ClassRef) -> Vec<ClassRef> {
        let members = |owner: ClassRef| {
            let is_own = owner.name == outer.name;
            self.classes_in(&owner.file).into_iter().filter(move |class| {
                enclosing(class) == Some(owner.name.as_str())
                    && !class.is_abstract
                    && (is_own || class.is_inner)
            })
        };
        self.lineage(outer)
            .into_iter()
            .flat_map(members)
            .filter(|it| it.name != outer.name)
            .collect()
    }

    fn instances(&self, class: &ClassRef, depth: usize) -> Vec<Instance> {
        let Some(depth) = depth.checked_sub(1) else { return Vec::new() };
        if class.is_abstract {
            let extends = |other: &ClassRef| {
                let mut supertypes =
                    other.supertypes.iter().filter(|it| is_class_named(&class.name, it));
                supertypes.any(|name| {
                    self.supertype(other, name).is_some_and(|it| Rc::ptr_eq(&it, class))
                })
            };
            let subclasses = self.mentioning(&class.name).into_iter().filter(extends);
            return subclasses.flat_map(|it| self.instances(&it, depth)).collect();
        }
        let outer = self
            .classes_in(&class.file)
            .into_iter()
            .find(|it| enclosing(class) == Some(it.name.as_str()));
        match outer.filter(|_| class.is_inner) {
            Some(outer) => within(self.instances(&outer, depth), class),
            None => vec![Instance { runner: class.clone(), class: class.clone() }],
        }
    }

    /// The classes that a name can mean. `Sub.Inner` also means an `Inner` that `Sub` inherits.
    fn named(&self, written: &str) -> Vec<(ClassRef, Vec<Instance>)> {
        let with_instances = |class: ClassRef| (class.clone(), self.instances(&class, MAX_NESTING));
        let mut found: Vec<_> = self.declaring(written).into_iter().map(with_instances).collect();
        if let (true, Some((outer, inner))) = (found.is_empty(), written.rsplit_once(['.', '$'])) {
            for outer in self.declaring(outer) {
                let classes = self
                    .inner_classes(&outer)
                    .into_iter()
                    .filter(|it| is_class_named(&it.name, inner));
                found.extend(
                    classes
                        .map(|it| (it.clone(), within(self.instances(&outer, MAX_NESTING), &it))),
                );
            }
        }
        if found.is_empty() {
            let classes = self.mentioning(written).into_iter();
            found
                .extend(classes.filter(|it| is_class_named(&it.name, written)).map(with_instances));
        }
        found
    }

    /// The classes of this name, in the files that are named after a part of it.
    fn declaring(&self, written: &str) -> Vec<ClassRef> {
        let is_part = |file: &&PathBuf| {
            written.split(['.', '$']).any(|part| file.file_stem() == Some(part.as_ref()))
        };
        let classes = self.files.iter().filter(is_part).flat_map(|file| self.classes_in(file));
        classes.filter(|class| is_class_named(&class.name, written)).collect()
    }

    /// The classes of the files that hold the last part of a name.
    fn mentioning(&self, name: &str) -> Vec<ClassRef> {
        let (word, encodings) = (name.rsplit(['.', '$']).next().unwrap_or(name), &self.encodings);
        let mentions =
            |file: &&PathBuf| encodings.read(file).is_ok_and(|it| it.text.contains(word));
        let files: Vec<&PathBuf> = self.files.par_iter().filter(mentions).collect();
        files.into_iter().flat_map(|file| self.classes_in(file)).collect()
    }

    fn supertype(&self, class: &ClassRef, written: &str) -> Option<ClassRef> {
        let import = class.imports.iter().find(|import| is_class_named(import, written));
        let beside =
            self.classes_in(&class.file).into_iter().filter(|it| is_class_named(&it.name, written));
        let all = beside.chain(self.declaring(import.map_or(written, String::as_str)));
        all.filter(|it| !Rc::ptr_eq(it, class)).max_by_key(|it| shared_depth(&it.file, &class.file))
    }

    /// A class, then its supertypes as far as the project has their sources.
    fn lineage(&self, class: &ClassRef) -> Vec<ClassRef> {
        let mut lineage = vec![class.clone()];
        for next in 0.. {
            let Some(class) = lineage.get(next).cloned() else { break };
            for parent in class.supertypes.iter().filter_map(|name| self.supertype(&class, name)) {
                if lineage.iter().all(|known| !Rc::ptr_eq(known, &parent)) {
                    lineage.push(parent);
                }
            }
        }
        lineage
    }

    /// Each method of a class and of its supertypes, with the class that declares it.
    fn methods(
        &self,
        class: &ClassRef,
    ) -> impl Iterator<Item = (ClassRef, DeclaredMethod)> + use<> {
        self.lineage(class).into_iter().flat_map(|owner| {
            let facts = owner.methods.iter().map(|method| (owner.clone(), method.clone()));
            facts.collect::<Vec<_>>()
        })
    }

    pub(super) fn classes_in(&self, file: &Path) -> Vec<ClassRef> {
        let parse = || {
            let Ok(decoded) = self.encodings.read(file) else { return Vec::new() };
            let classes = declared_classes(&Document::parse(Text::new(decoded.text), file), file);
            classes.into_iter().map(Rc::new).collect()
        };
        self.parsed.borrow_mut().entry(file.into()).or_insert_with(parse).clone()
    }

    fn relative(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).display().to_string()
    }
}

fn within(outer: Vec<Instance>, class: &ClassRef) -> Vec<Instance> {
    outer.into_iter().map(|outer| Instance { class: class.clone(), ..outer }).collect()
}

fn enclosing(class: &DeclaredClass) -> Option<&str> {
    Some(class.name.rsplit_once('$')?.0)
}

fn tie(
    name: &impl std::fmt::Display,
    choices: impl Iterator<Item = impl std::fmt::Display>,
) -> String {
    choices.fold(format!("{name} is ambiguous; name one of:"), |text, it| format!("{text}\n  {it}"))
}
