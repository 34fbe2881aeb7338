//! The annotations that decide what a field holds, how it is sent, or what generated code does.

use std::collections::BTreeMap;

use super::members::{DeclaredMember, files_of, members, string_of};
use super::{DeclaredLead, Scene, Strength, has_whole, is_property, lead};
use crate::base::place::Place;
use crate::lang::frameworks::declarations::{is_constraint, is_persistence};
use crate::lang::java::syntax::{field_text, simple_name};
use crate::lang::java::words;
use crate::traces::trace::{Location, Role, Sight, Symbol, Verdict};

const MAX_FIELDS: usize = 2;
/// A field that is farther from the output counts only if the failure names it. So does each one in a
/// response, as that depends on them all.
const NEAR: u16 = 16;

/// The annotated fields that the failure names, or that a framework filled with what the test got.
pub fn leads(scene: &Scene) -> Vec<DeclaredLead> {
    let trace = &scene.run.trace;
    if trace.sightings.is_empty() {
        return Vec::new();
    }
    let has_queried = scene.run.flow().crash.is_some()
        || scene.sightings.iter().any(|it| matches!(it.sight, Sight::Sql { .. }));
    let filled = filled_fields(scene);
    let mut classes: Vec<_> =
        trace.classes.iter().map(|(name, shape)| (&trace.symbols[*name], shape)).collect();
    classes.retain(|it| it.1.fields.iter().any(|field| field.is_annotated));
    classes.sort_by_key(|it| it.0);
    let mut found = Vec::new();
    for file in classes.iter().filter_map(|it| files_of(scene.run, it.0).into_iter().next()) {
        for member in members(&file).into_iter().filter(|it| it.node.kind() == "field_declaration")
        {
            let mut annotations = member.annotations();
            annotations.retain(|it| !is_constraint(it.0) && (has_queried || !is_persistence(it.0)));
            let is_quoted = |it: &&(&str, tree_sitter::Node)| {
                string_of(&file, it.1, &["name"]).is_some_and(|name| is_unknown_name(scene, &name))
            };
            let distance = filled.get(&(&*file.key, member.name));
            if let Some(quoted) = annotations.iter().find(is_quoted) {
                let reason = "the failure names what this declares".into();
                found.push((0, lead(Strength::Named, member.at(quoted.1), reason)));
            } else if let Some(last) = annotations.last() {
                let (rank, reason) = match (distance, scene.checks(member.name)) {
                    (Some(_), true) => (1, "a framework filled this field, which the test checks"),
                    (Some(..=NEAR), _) if scene.exchange.request.is_none() => {
                        (2, "a framework filled this field, and the output depends on it")
                    }
                    (_, true) if has_run(scene, &file.key) => (3, "the test checks this property"),
                    _ => continue,
                };
                found.push((rank, lead(Strength::Involved, member.at(last.1), reason.into())));
            }
        }
    }
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).take(MAX_FIELDS).collect()
}

/// Whether a crash complains of this name, as a database does of a column that it lacks.
fn is_unknown_name(scene: &Scene, name: &str) -> bool {
    let Verdict::Failed(failure) = &scene.run.trace.verdict else { return false };
    let root = failure.chain().last().unwrap_or(failure).message.to_lowercase();
    // The whole statement may follow, with all its other names.
    let complaint = root.split([';', '[', '\n']).next().unwrap_or_default();
    scene.run.flow().crash.is_some() && name.len() > 2 && has_whole(complaint, &name.to_lowercase())
}

fn has_run(scene: &Scene, key: &str) -> bool {
    let run = scene.run;
    let mut steps = scene.distances.all().map(|it| run.flow().step_of(it.0));
    steps.any(|it| run.file_of(it).is_some_and(|file| file.key == key))
}

/// By file and name: the fields in the slice that hold what no traced code stored, and how near each is.
fn filled_fields<'a>(scene: &Scene<'a>) -> BTreeMap<(&'a str, &'a str), u16> {
    let (run, symbols) = (scene.run, &scene.run.trace.symbols);
    let mut found = BTreeMap::new();
    let is_stored = |node, name: Symbol| run.flow().role_of(node) == Role::Stored(name);
    for (node, distance) in scene.distances.all() {
        for read in run.trace.reads(run.flow().step_of(node)) {
            if let Location::Field { class: Some(class), .. } = read.location
                && !read.node.is_some_and(|it| is_stored(it, read.name))
                && let Some(file) = run.sources.of_class(&symbols[class])
            {
                let known = found.entry((&*file.key, &symbols[read.name])).or_insert(distance);
                *known = distance.min(*known);
            }
        }
    }
    found
}

/// For a line of generated code, as a mapper's: the declaration that it was generated from.
pub fn declaration_behind(scene: &Scene, generated: &Place, method: &str) -> Option<DeclaredLead> {
    let span = generated.span.as_ref()?;
    let own = scene.run.sources.of_class(&generated.class)?;
    let class = members(own).first()?.owner;
    let parent = ["interfaces", "superclass"]
        .iter()
        .find_map(|it| field_text(&own.document, class, it).split_whitespace().nth(1))?;
    let package = own.document.source().package();
    let file = scene
        .run
        .sources
        .read(format!("{package}.{}", simple_name(parent)).trim_start_matches('.'))?;
    let methods: Vec<DeclaredMember> =
        members(&file).into_iter().filter(|it| it.is_method()).collect();
    let declared = methods.iter().filter(|it| it.name == method);
    let mut annotated =
        declared.clone().flat_map(|it| it.annotations().into_iter().map(move |own| (it, own.1)));
    let names = |(member, annotation): &(&DeclaredMember, tree_sitter::Node),
                 is_wanted: &dyn Fn(&str) -> bool| {
        member.text_of(*annotation).split('"').skip(1).step_by(2).flat_map(words).any(is_wanted)
    };
    let checked = annotated.clone().find(|it| names(it, &|name| scene.checks(name)));
    let on_line = annotated
        .find(|it| names(it, &|name| words(span.text()).any(|word| is_property(word, name))));
    let (strength, place) = match (checked, on_line) {
        (Some((member, annotation)), _) => (Strength::Named, member.at(annotation)),
        (_, Some((member, annotation))) => (Strength::Involved, member.at(annotation)),
        _ => (Strength::Involved, declared.clone().next()?.head()),
    };
    Some(lead(
        strength,
        place,
        "the output depends on the code that was generated from this".into(),
    ))
}
