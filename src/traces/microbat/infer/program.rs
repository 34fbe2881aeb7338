//! The classes of a program, lowered when first needed, and Java's rules for finding names in them.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ir::{ClassId, MethodKind, SourceClass, SourceField, SourceMethod};
use super::lower;
use crate::lang::jvm::MAX_ANCESTORS;
use crate::sources::project::SourceFile;
use crate::traces::trace::{Site, SiteId, Sources, Symbol, Symbols};

pub struct SourceProgram<'a> {
    pub sources: &'a mut Sources,
    pub symbols: &'a mut Symbols,
    pub classes: Vec<SourceClass>,
    /// The classes and methods of each lowered file, by its key.
    files: FxHashMap<String, (std::ops::Range<ClassId>, Vec<Rc<SourceMethod>>)>,
    by_site: FxHashMap<SiteId, Option<Rc<SourceMethod>>>,
    by_name: FxHashMap<(ClassId, Symbol), Option<ClassId>>,
    lineages: FxHashMap<ClassId, Rc<[ClassId]>>,
    visible_fields: FxHashMap<(ClassId, Symbol), Option<(ClassId, SourceField)>>,
}

impl<'a> SourceProgram<'a> {
    pub fn new(sources: &'a mut Sources, symbols: &'a mut Symbols) -> Self {
        let (classes, files, by_site, by_name, lineages, visible_fields) = Default::default();
        Self { sources, symbols, classes, files, by_site, by_name, lineages, visible_fields }
    }

    /// The method that a call beginning at this site runs. `None` for one the compiler made up.
    pub fn method_at(&mut self, id: SiteId, site: &Site) -> Option<Rc<SourceMethod>> {
        if let Some(known) = self.by_site.get(&id) {
            return known.clone();
        }
        let file = self.sources.of_site(id).cloned();
        let found = file.and_then(|file| {
            self.lower(&file);
            // A line that several methods share is named after just one, so a lambda that begins
            // here is likelier than a method that does not.
            let likelihood = |method: &SourceMethod| {
                let is_named = method.name == site.method && self.is_class_of(site, method.class);
                let is_lambda = method.kind == MethodKind::Lambda;
                let begins_here =
                    method.units.first().is_none_or(|first| first.lines.contains(site.line));
                match (is_named, is_lambda, begins_here) {
                    _ if !method.lines.contains(site.line) => None,
                    (true, _, true) => Some(0),
                    (_, true, true) => Some(1),
                    (true, _, false) => Some(2),
                    _ => None,
                }
            };
            let ranked = self.files[&file.key]
                .1
                .iter()
                .filter_map(|method| Some((likelihood(method)?, method)));
            ranked
                .min_by_key(|&(rank, method)| (rank, method.lines.count()))
                .map(|(_, method)| method.clone())
        });
        self.by_site.entry(id).or_insert(found).clone()
    }

    pub fn is_class_of(&self, site: &Site, class: ClassId) -> bool {
        simple_class_name(&self.symbols[site.class]) == &self.symbols[self.classes[class].name]
    }

    /// The class that a simple or qualified name means in the code of `from`.
    pub fn class_named(&mut self, from: ClassId, name: Symbol) -> Option<ClassId> {
        if let Some(&known) = self.by_name.get(&(from, name)) {
            return known;
        }
        let dotted = self.symbols[name].to_owned();
        let found = self.find_class(from, &dotted);
        *self.by_name.entry((from, name)).or_insert(found)
    }

    /// A class, then its superclasses and interfaces, as far as they have source.
    pub fn lineage(&mut self, class: ClassId) -> Rc<[ClassId]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let mut lineage = vec![class];
        for index in 0..MAX_ANCESTORS {
            let Some(&heir) = lineage.get(index) else { break };
            for name in self.classes[heir].supertypes.clone() {
                let ancestor =
                    self.class_named(heir, name).filter(|ancestor| !lineage.contains(ancestor));
                lineage.extend(ancestor);
            }
        }
        self.lineages.entry(class).or_insert(lineage.into()).clone()
    }

    /// A field that a class declares or inherits, and the class that declares it.
    pub fn member_field(&mut self, class: ClassId, name: Symbol) -> Option<(ClassId, SourceField)> {
        self.lineage(class).iter().find_map(|&owner| {
            Some((owner, *self.classes[owner].fields.iter().find(|field| field.name == name)?))
        })
    }

    /// The field that a bare name means in the code of a class.
    pub fn visible_field(
        &mut self,
        class: ClassId,
        name: Symbol,
    ) -> Option<(ClassId, SourceField)> {
        if let Some(&known) = self.visible_fields.get(&(class, name)) {
            return known;
        }
        let found =
            self.scopes(class, name).into_iter().find_map(|scope| self.member_field(scope, name));
        *self.visible_fields.entry((class, name)).or_insert(found)
    }

    pub fn member_method(
        &mut self,
        class: ClassId,
        name: Symbol,
        arguments: usize,
    ) -> Option<Rc<SourceMethod>> {
        self.lineage(class).iter().find_map(|&owner| self.declared_method(owner, name, arguments))
    }

    pub fn declared_method(
        &self,
        class: ClassId,
        name: Symbol,
        arguments: usize,
    ) -> Option<Rc<SourceMethod>> {
        let named = self.classes[class].methods.iter().filter(|method| method.name == name);
        let fitting =
            named.filter(|method| method.accepts(arguments) || method.kind == MethodKind::Implicit);
        fitting.min_by_key(|method| method.has_varargs).cloned()
    }

    /// The method that a call without a receiver means in the code of a class.
    pub fn visible_method(
        &mut self,
        class: ClassId,
        name: Symbol,
        arguments: usize,
    ) -> Option<Rc<SourceMethod>> {
        self.scopes(class, name)
            .into_iter()
            .find_map(|scope| self.member_method(scope, name, arguments))
    }

    /// The qualified names of the classes whose member `name` a file may import.
    pub fn static_importers(&self, class: ClassId, name: &str) -> Vec<String> {
        let imports = self.classes[class].file.document.source().imports();
        let statics = imports
            .iter()
            .filter(|import| import.is_static)
            .filter_map(|import| import.name.rsplit_once('.'));
        let owners = |wanted: &'_ str| {
            statics
                .clone()
                .filter(|(_, member)| *member == wanted)
                .map(|(owner, _)| owner.to_owned())
                .collect::<Vec<_>>()
        };
        [owners(name), owners("*")].concat()
    }

    /// What a simple name may stand for, by the file's imports and then its package.
    pub fn qualified_names(&self, class: ClassId, name: &str) -> Vec<String> {
        let source = self.classes[class].file.document.source();
        let imports = source.imports().iter().filter_map(|import| import.name.rsplit_once('.'));
        let within = |wanted: &'_ str| {
            imports
                .clone()
                .filter(|(_, last)| *last == wanted)
                .map(|(outer, _)| format!("{outer}.{name}"))
                .collect::<Vec<_>>()
        };
        let own = if source.package().is_empty() {
            name.into()
        } else {
            format!("{}.{name}", source.package())
        };
        [within(name), vec![own], within("*")].concat()
    }

    /// Where a bare name is looked for: the class, the classes around it, then static imports.
    fn scopes(&mut self, class: ClassId, name: Symbol) -> Vec<ClassId> {
        let mut scopes: Vec<_> =
            std::iter::successors(Some(class), |&inner| self.classes[inner].outer).collect();
        for owner in self.static_importers(class, &self.symbols[name]) {
            scopes.extend(self.qualified_class(&owner));
        }
        scopes
    }

    fn find_class(&mut self, from: ClassId, dotted: &str) -> Option<ClassId> {
        let (first, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        if !first.starts_with(char::is_uppercase) {
            return self.qualified_class(dotted);
        }
        let file = self.classes[from].file.clone();
        let in_file = self.class_in(&file, first);
        let outer = in_file.or_else(|| {
            self.qualified_names(from, first).iter().find_map(|name| self.qualified_class(name))
        })?;
        match rest.rsplit('.').next().filter(|last| !last.is_empty()) {
            Some(nested) => self.class_in(&self.classes[outer].file.clone(), nested),
            None => Some(outer),
        }
    }

    /// By convention, the first capitalised part of a qualified name is the file.
    fn qualified_class(&mut self, dotted: &str) -> Option<ClassId> {
        let parts: Vec<&str> = dotted.split('.').collect();
        let top_level = parts.iter().position(|part| part.starts_with(char::is_uppercase))?;
        if ["java", "javax", "junit"].contains(&parts[0]) || dotted.starts_with("org.junit.") {
            return None;
        }
        let key = parts[..=top_level].join(".");
        let file = self.sources.of_class(&key).cloned().or_else(|| self.sources.load(&key))?;
        self.class_in(&file, parts.last()?)
    }

    fn class_in(&mut self, file: &Arc<SourceFile>, name: &str) -> Option<ClassId> {
        self.lower(file);
        self.files[&file.key]
            .0
            .clone()
            .find(|&class| &self.symbols[self.classes[class].name] == name)
    }

    fn lower(&mut self, file: &Arc<SourceFile>) {
        if !self.files.contains_key(&file.key) {
            let first = self.classes.len();
            let methods = lower::file(file, &mut self.classes, self.symbols);
            self.files.insert(file.key.clone(), (first..self.classes.len(), methods));
        }
    }
}

/// `Inner` for `demo.Outer$Inner` and `demo.Outer$1Inner`; nothing for `demo.Outer$1`.
pub fn simple_class_name(binary_name: &str) -> &str {
    let last = binary_name.rsplit(['.', '$']).next().unwrap_or_default();
    last.trim_start_matches(|c: char| c.is_ascii_digit())
}
