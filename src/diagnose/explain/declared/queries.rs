//! The methods of repositories, clients and mappers that a proxy answered.

use super::members::{files_with, members};
use super::resources::{at, lines, resources};
use super::{DeclaredLead, Scene, Strength, lead};
use crate::base::place::Place;
use crate::diagnose::explain::story::queries_of;
use crate::lang::frameworks::declarations::is_query;
use crate::lang::jvm::top_level;
use crate::traces::trace::{Run, Sight, Sighting};

const MAX_CALLS: usize = 2;

pub fn leads(scene: &Scene) -> Vec<DeclaredLead> {
    let mut calls = Vec::new();
    for (index, Sighting { sight, caller, .. }) in scene.sightings.iter().enumerate().rev() {
        let (Sight::Proxied { class, method, node }, Some(caller)) = (sight, caller) else {
            continue;
        };
        // A query that writes has its effect through the database, which the slice does not follow.
        let earlier = scene.sightings[..index].iter().rev();
        let writes = earlier.take_while(|it| it.caller == Some(*caller)).any(|it| {
            matches!(&it.sight, Sight::Sql { text, .. } if !text.trim_start().to_lowercase().starts_with("select"))
        });
        let distance = node.and_then(|it| scene.distances.of(it));
        if (distance.is_some() || writes)
            && !calls.iter().any(|it: &(_, _, _, _)| (it.1, it.2) == (class, method))
        {
            calls.push((distance, class, method, *caller));
        }
    }
    calls.sort_by_key(|it| it.0.unwrap_or(u16::MAX));
    let leads =
        calls.into_iter().take(MAX_CALLS * 2).filter_map(|(distance, class, method, caller)| {
            let queries = queries_of(scene.run, scene.run.visit(caller));
            let place = declaration(scene.run, (class, method), queries.is_some())?;
            let reason = match distance {
                Some(_) => "the output depends on what this gave",
                None => "it wrote to the database before the check",
            };
            let mut found = lead(Strength::Involved, (place, method), reason.into());
            found.suspect.message = queries.unwrap_or_default();
            Some(found)
        });
    leads.take(MAX_CALLS).collect()
}

/// The query of a method, in an annotation or in MyBatis's XML. Else, if it ran one, its head,
/// whose name spells it. A proxy that ran none may be a mock.
fn declaration(run: &Run, (class, method): (&str, &str), has_queried: bool) -> Option<Place> {
    let own = run.sources.read(top_level(class))?;
    let simple = class.rsplit(['.', '$']).next()?;
    // The query may stand in an interface that extends the one which was called.
    let heirs = files_with(run, &["interface ", simple, method]);
    let named: Vec<_> = [&*own]
        .into_iter()
        .chain(&heirs)
        .flat_map(members)
        .filter(|it| it.is_method() && it.name == method)
        .collect();
    let annotated = named.iter().find_map(|member| {
        Some(member.at(member.annotations().into_iter().find(|it| is_query(it.0))?.1))
    });
    let in_xml = || {
        let id = format!("id=\"{method}\"");
        let mappers =
            resources(run, &["xml"]).into_iter().filter(|it| it.text.as_str().contains(class));
        mappers
            .into_iter()
            .find_map(|file| Some(at(&file, lines(&file).find(|it| it.1.contains(&id))?.0)))
    };
    Some(
        annotated
            .or_else(in_xml)
            .or_else(|| Some(named.first().filter(|_| has_queried)?.head()))?
            .0,
    )
}
