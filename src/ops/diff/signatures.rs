//! The classes and methods that only one version has. No call of them can be compared.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::aims::Aims;
use super::versions::TwoVersions;
use crate::diagnose::changes::Side;
use crate::lang::jvm::{ClassFile, ClassPath, MethodDescriptor, type_name};
use crate::ops::generate::subjects::SubjectGroup;

/// Each is a class, or a method such as `int demo.Fare.of(int, String)`. Private ones are left out.
#[derive(Default, Serialize)]
pub struct Signatures {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Signatures {
    pub(super) fn between(versions: &TwoVersions, aims: &Aims, classes: &[String]) -> Result<Self> {
        let [mut added, mut removed] = Side::BOTH.map(|side| aims.lone_classes(side));
        for class in classes {
            if let (Ok((today, _)), Ok((old, _))) = (versions.today(class), versions.old(class)) {
                let (today, old) = (of_class(today, class)?, of_class(old, class)?);
                added.extend(&today - &old);
                removed.extend(&old - &today);
            }
        }
        Ok(Self { added, removed })
    }
}

fn of_class(group: &SubjectGroup, class: &str) -> Result<BTreeSet<String>> {
    let (mut classpath, mut signatures) = (ClassPath::open(&group.classpath)?, BTreeSet::new());
    let is_local =
        |name: &str| name.split('$').any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let simple =
        |descriptor: &str| type_name(descriptor).rsplit(['.', '$']).next().map(String::from);
    for name in classpath.family_of(class).into_iter().filter(|it| !is_local(it)) {
        let Some(bytes) = classpath.read(&name) else { continue };
        for method in ClassFile::parse(&bytes)?.methods {
            let is_hidden = method.is_private || method.is_synthetic || method.name == "<clinit>";
            let Some(descriptor) =
                MethodDescriptor::parse(&method.descriptor).filter(|_| !is_hidden)
            else {
                continue;
            };
            let parameters = descriptor.parameters.iter().filter_map(|it| simple(it));
            let (parameters, name) =
                (Vec::from_iter(parameters).join(", "), name.replace('$', "."));
            let result = method.descriptor.rsplit(')').next().filter(|it| *it != "V");
            let result = result.and_then(simple).unwrap_or("void".into());
            signatures.insert(match method.is_constructor() {
                true => format!("new {name}({parameters})"),
                false => format!("{result} {name}.{}({parameters})", method.name),
            });
        }
    }
    Ok(signatures)
}
