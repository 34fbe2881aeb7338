//! Finds the public classes through which a project uses one of its own. A parser's state or a
//! codec's table is hard to set up by hand, and its callers do that already.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::jvm::top_level;
use crate::lang::jvm::{ClassFile, ClassPath};

/// How many calls away a caller may be, and how many are offered at each distance.
const MAX_DISTANCE: usize = 4;
const MAX_AT_DISTANCE: usize = 4;

/// Top-level classes in the folder or jar of `target`, the nearest first. The names have dots.
pub fn callers(classpath: &mut ClassPath, target: &str) -> Vec<String> {
    let Some(home) = classpath.provider(target).map(ToOwned::to_owned) else { return Vec::new() };
    let classes: BTreeMap<_, _> = (classpath.classes_in(&home).iter())
        .filter_map(|name| ClassFile::parse(&classpath.read(name)?).ok())
        .map(|class| (class.name.clone(), class))
        .collect();
    let target = target.replace('.', "/");
    let roles = supertypes(&classes, &target);
    let mut users: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for class in classes.values() {
        let named = class.pool.classes();
        let plugged_in = roles.iter().any(|role| takes(class, role)).then_some(target.as_str());
        for used in named.chain(plugged_in) {
            users.entry(top_level(used)).or_default().insert(top_level(&class.name));
        }
    }
    let mut ring = vec![target.as_str()];
    let mut seen = BTreeSet::from([target.as_str()]);
    let mut found = Vec::new();
    for _ in 0..MAX_DISTANCE {
        let next = ring.iter().filter_map(|it| users.get(it)).flatten().copied();
        ring = next.filter(|it| seen.insert(it)).collect();
        // A library's front door is in its outermost package, and few of its own classes use it.
        ring.sort_by_key(|it| (it.matches('/').count(), users.get(it).map(BTreeSet::len)));
        let public = ring.iter().filter(|it| classes.get(**it).is_some_and(|it| it.is_public));
        found.extend(public.take(MAX_AT_DISTANCE).map(|it| it.replace('/', ".")));
    }
    found
}

/// The supertypes of a class that are among `classes`.
fn supertypes<'a>(classes: &'a BTreeMap<String, ClassFile>, name: &str) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    let mut open = Vec::from_iter(classes.get(name));
    while let Some(class) = open.pop() {
        let parents = class.superclass.iter().chain(&class.interfaces);
        open.extend(parents.filter_map(|it| classes.get(it)).filter(|it| found.insert(&*it.name)));
    }
    found
}

/// Whether a class can be given an object of a type to work with.
fn takes(class: &ClassFile, role: &str) -> bool {
    let parameter = format!("L{role};");
    class
        .methods
        .iter()
        .filter(|it| !it.is_private)
        .any(|method| method.descriptor.split(')').next().is_some_and(|it| it.contains(&parameter)))
}
