//! Finds the classes that can make an object of a type. Reflection cannot list subtypes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::lang::jvm::{ClassFile, ClassPath, Op};

/// Each class that is offered must be loaded, and thins out the draws of the others.
const MAX_SUBTYPES: usize = 12;
const MAX_PROVIDERS: usize = 8;

/// Reads a folder or jar when it is first asked about. Names have slashes.
#[derive(Default)]
pub struct MakerIndex {
    read: BTreeSet<PathBuf>,
    subtypes: FxHashMap<String, Vec<String>>,
    /// For each type, the classes with a member of that type, and whether one such is static.
    providers: FxHashMap<String, BTreeMap<String, bool>>,
    /// How hard a class is to use. Less is better.
    ranks: FxHashMap<String, u8>,
    /// For each class, those whose static fields its initializer reads.
    needs: FxHashMap<String, BTreeSet<String>>,
}

impl MakerIndex {
    /// The likeliest makers of `wanted` for a test of `target`. These names have dots.
    pub fn makers(&mut self, classpath: &mut ClassPath, target: &str, wanted: &str) -> Vec<String> {
        let homes: BTreeSet<_> = [target, wanted]
            .iter()
            .filter_map(|it| Some(classpath.provider(it)?.to_owned()))
            .collect();
        for home in homes {
            if self.read.insert(home.clone()) {
                for name in classpath.classes_in(&home) {
                    if let Some(bytes) = classpath.read(&name)
                        && let Ok(class) = ClassFile::parse(&bytes)
                    {
                        self.add(&class);
                        self.add_needs(&class, &bytes);
                    }
                }
                self.drop_circular();
            }
        }
        let (target, wanted) = (target.replace('.', "/"), wanted.replace('.', "/"));
        let family = self.family(&wanted);
        let distance =
            |class: &str| usize::MAX - shared_start(class, &target) - shared_start(class, &wanted);
        let mut providers: Vec<_> = (family.iter())
            .flat_map(|made| {
                self.providers.get(*made).into_iter().flatten().map(move |it| (made, it))
            })
            .filter(|(made, (class, _))| {
                *made != class && **class != wanted && self.ranks.contains_key(*class)
            })
            .map(|(made, (class, is_static))| {
                let is_builder = class.ends_with("Builder") || class.ends_with("Factory");
                (
                    (
                        !is_static && !is_builder,
                        *made != wanted,
                        self.ranks[class] > 1,
                        distance(class),
                    ),
                    class.as_str(),
                )
            })
            .collect();
        providers.sort_unstable();
        let mut subtypes: Vec<_> = family[1..]
            .iter()
            .filter_map(|&it| Some(((self.ranks.get(it)?, distance(it)), it)))
            .collect();
        subtypes.sort_unstable();
        let subtypes = subtypes.iter().map(|it| it.1).take(MAX_SUBTYPES);
        let mut seen = BTreeSet::new();
        let providers =
            providers.iter().map(|it| it.1).filter(|it| seen.insert(*it)).take(MAX_PROVIDERS);
        subtypes.chain(providers).map(|name| name.replace('/', ".")).collect()
    }

    /// A class, and then its subtypes.
    fn family<'a>(&'a self, class: &'a str) -> Vec<&'a str> {
        let mut family = vec![class];
        let mut next = 0;
        while let Some(&class) = family.get(next) {
            let subtypes = self.subtypes.get(class).into_iter().flatten().map(String::as_str);
            let new: Vec<_> = subtypes.filter(|it| !family.contains(it)).collect();
            family.extend(new);
            next += 1;
        }
        family
    }

    fn add_needs(&mut self, class: &ClassFile, bytes: &[u8]) {
        let initializer = class.methods.iter().find(|it| it.name == "<clinit>");
        let Some(code) = initializer.and_then(|it| class.code(it, bytes)) else { return };
        let owners = code.ops().filter_map(|(_, op)| match op {
            Op::GetStatic(field) => Some(class.pool.member(*field)?.owner.to_owned()),
            _ => None,
        });
        self.needs.insert(class.name.clone(), owners.collect());
    }

    /// A parent that reads a subclass's constant while it is initialised gets null if the subclass
    /// was used first. A test that did so would break every later test in its JVM.
    fn drop_circular(&mut self) {
        for (parent, needs) in std::mem::take(&mut self.needs) {
            let below = self.family(&parent).into_iter().skip(1).filter(|it| needs.contains(*it));
            for circular in below.map(str::to_owned).collect::<Vec<_>>() {
                self.ranks.remove(&circular);
            }
        }
    }

    fn add(&mut self, class: &ClassFile) {
        for parent in class.superclass.iter().chain(&class.interfaces) {
            self.subtypes.entry(parent.clone()).or_default().push(class.name.clone());
        }
        let is_nameless =
            class.name.split('$').skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        if class.is_synthetic || is_nameless {
            return;
        }
        self.ranks.insert(
            class.name.clone(),
            u8::from(class.is_abstract) + 2 * u8::from(!class.is_public),
        );
        let methods = class
            .methods
            .iter()
            .filter(|it| !it.is_private && !it.is_bridge && !it.name.contains('$'));
        let results =
            methods.filter_map(|it| Some((it.descriptor.rsplit(')').next()?, it.is_static)));
        let constants = class
            .fields
            .iter()
            .filter(|it| it.is_static && it.is_public)
            .map(|it| (it.descriptor.as_str(), true));
        for (descriptor, is_static) in results.chain(constants) {
            if let Some(made) = descriptor.strip_prefix('L').and_then(|it| it.strip_suffix(';')) {
                *self
                    .providers
                    .entry(made.to_owned())
                    .or_default()
                    .entry(class.name.clone())
                    .or_default() |= is_static;
            }
        }
    }
}

/// How many packages and enclosing classes two names share.
fn shared_start(one: &str, other: &str) -> usize {
    one.split(['/', '$']).zip(other.split(['/', '$'])).take_while(|(a, b)| a == b).count()
}
