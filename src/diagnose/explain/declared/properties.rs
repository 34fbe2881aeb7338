//! The entries of properties and YAML files that gave the program a value.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::members::{DeclaredMember, members, string_of};
use super::resources::{at, lines, resources};
use super::{DeclaredLead, Scene, Strength, lead};
use crate::base::place::TextFile;
use crate::lang::frameworks::declarations::{CONFIGURATION_PROPERTIES, VALUE};
use crate::lang::java::syntax::annotations;

const MAX_LEADS: usize = 2;
/// A shorter value is in a failure's message by chance.
const SHORTEST_TELLING_VALUE: usize = 6;

struct Entry {
    file: Arc<TextFile>,
    line: u32,
    key: String,
    value: String,
}

/// A variable that the output depends on, and that a framework fills from a key.
struct Injected<'f> {
    member: DeclaredMember<'f>,
    key: String,
    value: String,
    distance: u16,
}

pub fn leads(scene: &Scene) -> Vec<DeclaredLead> {
    let run = scene.run;
    let mut files = run.sources.all();
    files.retain(|it| {
        let text = it.text().as_str();
        !it.is_test && (text.contains("${") || text.contains(CONFIGURATION_PROPERTIES))
    });
    if files.is_empty() && run.trace.sightings.is_empty() && run.flow().untraced.is_empty() {
        return Vec::new();
    }
    // Other YAML files describe an API or a deployment.
    let is_configuration = |it: &Arc<TextFile>| {
        it.path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("application"))
    };
    let yaml = resources(run, &["yml", "yaml"]).into_iter().filter(is_configuration);
    let entries: Vec<_> = resources(run, &["properties"])
        .into_iter()
        .chain(yaml)
        .flat_map(|it| entries(&it))
        .collect();
    let mut leads = reported(scene, &entries);
    let keyed = files.iter().flat_map(|it| members(it)).filter_map(|it| Some((it, key_of(&it)?)));
    for Injected { member, key, value, .. } in
        injected(scene, keyed.collect()).into_iter().take(MAX_LEADS)
    {
        let strength = if scene.reports(&value) { Strength::Named } else { Strength::Involved };
        let named: Vec<_> = entries.iter().filter(|it| relaxed(&it.key) == relaxed(&key)).collect();
        // Of several profiles, the one that has the value was active.
        let entry = named
            .iter()
            .find(|it| it.value == value)
            .or(named.first().filter(|_| named.len() == 1));
        leads.push(match entry {
            Some(entry) => {
                let reason =
                    format!("the output depends on {}, which is set from this key", member.name);
                lead(strength, at(&entry.file, entry.line), reason)
            }
            None => {
                let place =
                    member.annotations().first().map_or(member.head(), |it| member.at(it.1));
                lead(
                    strength,
                    place,
                    format!("the output depends on it, and no resource sets {key} to {value}"),
                )
            }
        });
    }
    leads
}

/// Those whose value the failure shows. Translations often share one, and then the first counts.
fn reported(scene: &Scene, entries: &[Entry]) -> Vec<DeclaredLead> {
    let is_shown =
        |it: &&Entry| it.value.len() >= SHORTEST_TELLING_VALUE && scene.reports(&it.value);
    let mut found: Vec<_> = entries.iter().filter(is_shown).collect();
    found.sort_by_key(|it| (&it.key, it.file.path.as_os_str().len()));
    found.dedup_by_key(|it| &it.key);
    if found.len() > MAX_LEADS {
        return Vec::new();
    }
    let reason = "the failure shows this value";
    found.iter().map(|it| lead(Strength::Named, at(&it.file, it.line), reason.into())).collect()
}

fn key_of(member: &DeclaredMember) -> Option<String> {
    if let Some((_, annotation)) = member.annotations().into_iter().find(|it| it.0 == VALUE) {
        let text = string_of(member.file, annotation, &["value"])?;
        return Some(text.split_once("${")?.1.split([':', '}']).next()?.into());
    }
    let mut of_class = annotations(&member.file.document, member.owner);
    let (_, annotation) = of_class.find(|it| it.0 == CONFIGURATION_PROPERTIES)?;
    let prefix = string_of(member.file, annotation, &["value", "prefix"])?;
    (!member.is_method()).then(|| format!("{prefix}.{}", member.name))
}

/// The nearest to the output first.
fn injected<'f>(scene: &Scene, keyed: Vec<(DeclaredMember<'f>, String)>) -> Vec<Injected<'f>> {
    let (run, symbols) = (scene.run, &scene.run.trace.symbols);
    let mut found = BTreeMap::<String, Injected>::new();
    for (node, distance) in scene.distances.all().filter(|_| !keyed.is_empty()) {
        let step = run.flow().step_of(node);
        let Some(file) = run.file_of(step) else { continue };
        for (member, key) in keyed.iter().filter(|it| it.0.file.key == file.key) {
            let read = run.trace.reads(step).find(|it| &symbols[it.name] == member.name);
            if let Some(value) = read.and_then(|it| it.typed_value(symbols).show(symbols))
                && found.get(key).is_none_or(|it| distance < it.distance)
            {
                let (member, value) = (*member, value.into());
                found.insert(key.clone(), Injected { member, key: key.clone(), value, distance });
            }
        }
    }
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_by_key(|it| (!scene.reports(&it.value), it.distance));
    found
}

/// Spring takes `max-size`, `max_size` and `maxSize` for one name.
fn relaxed(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

/// Those that stand on one line. In YAML, the lines that are indented less give the start of the key.
fn entries(file: &Arc<TextFile>) -> Vec<Entry> {
    let is_yaml = file.path.extension().is_some_and(|it| it != "properties");
    let (mut entries, mut outer) = (Vec::new(), Vec::<(usize, &str)>::new());
    for (line, text) in lines(file).filter(|it| !it.1.trim_start().starts_with(['#', '!', '-'])) {
        let Some((name, value)) = text.split_once([':', '=']) else { continue };
        let indent = if is_yaml { name.len() - name.trim_start().len() } else { 0 };
        outer.retain(|it| it.0 < indent);
        outer.push((indent, name.trim()));
        let key = Vec::from_iter(outer.iter().map(|it| it.1)).join(".");
        let value = value.trim().trim_matches(['"', '\'']);
        if !value.is_empty() {
            entries.push(Entry { file: file.clone(), line, key, value: value.into() });
        }
    }
    entries
}
