//! What refused a request, or failed to: a constraint, a route, or a handler's head.

use super::members::{DeclaredMember, files_of, files_with, members, string_of};
use super::{DeclaredLead, Scene, Strength, has_whole, lead, likeness};
use crate::diagnose::explain::exchange::violation;
use crate::lang::frameworks::declarations::{is_constraint, is_route};
use crate::lang::java::syntax::annotations;
use crate::lang::java::words;
use crate::traces::trace::{Sight, Violation};

const MAX_VIOLATIONS: usize = 2;
/// A route that is less like the request's path has nothing to do with it.
const LEAST_LIKENESS: f32 = 0.7;
/// The right verb makes up for this much of a path.
const VERB_WORTH: f32 = 0.15;

pub fn leads(scene: &Scene) -> Vec<DeclaredLead> {
    let mut leads = unbroken_constraints(scene);
    let violations = scene.exchange.violations.iter().take(MAX_VIOLATIONS);
    leads.extend(violations.filter_map(|it| broken_constraint(scene, it)));
    leads.extend(route(scene));
    leads.extend(handler(scene));
    leads
}

fn property_of(violation: &Violation) -> &str {
    let last = violation.path.rsplit('.').next().unwrap_or_default();
    last.split('[').next().unwrap_or_default()
}

fn broken_constraint(scene: &Scene, broken: &Violation) -> Option<DeclaredLead> {
    files_of(scene.run, &broken.class).iter().find_map(|file| {
        let named =
            members(file).into_iter().filter(|it| super::is_property(it.name, property_of(broken)));
        let mut constraints = named.flat_map(|member| {
            let own = member.annotations().into_iter().filter(|it| it.0 == broken.constraint);
            own.map(move |it| member.at(it.1))
        });
        Some(lead(Strength::Named, constraints.next()?, violation(broken)))
    })
}

/// The properties that the failure names, and which passed their validation.
fn unbroken_constraints(scene: &Scene) -> Vec<DeclaredLead> {
    let validated = scene.sightings.iter().rev().find_map(|it| match &it.sight {
        Sight::Validated { class } => Some(class),
        _ => None,
    });
    let test = scene.run.test().map(|it| it.method.to_lowercase()).unwrap_or_default();
    let is_broken = |name: &str| scene.exchange.violations.iter().any(|it| property_of(it) == name);
    let files = validated.map(|it| files_of(scene.run, it)).unwrap_or_default();
    let mut leads = Vec::new();
    for file in &files {
        for member in members(file).iter().filter(|it| !it.is_method() && !is_broken(it.name)) {
            let is_checked = scene.check.contains(&format!("\"{}\"", member.name));
            let is_in_name = member.name.len() > 2 && test.contains(&member.name.to_lowercase());
            let constraint = member.annotations().into_iter().find(|it| is_constraint(it.0));
            let is_field = member.node.kind() == "field_declaration";
            if (is_checked || is_in_name) && (is_field || constraint.is_some()) {
                let place = constraint.map_or(member.head(), |it| member.at(it.1));
                let reason =
                    format!("the test is about {}, which passed its validation", member.name);
                leads.push(lead(
                    if is_checked { Strength::Named } else { Strength::Involved },
                    place,
                    reason,
                ));
            }
        }
    }
    leads
}

/// The route that is most like a request which came to no handler.
fn route(scene: &Scene) -> Option<DeclaredLead> {
    let (verb, path) = scene.exchange.request.filter(|_| scene.exchange.is_unrouted(scene.run))?;
    let mut best: Option<(f32, DeclaredLead)> = None;
    for file in files_with(scene.run, &["Mapping", "Controller"]) {
        let path_of =
            |annotation| string_of(&file, annotation, &["value", "path"]).unwrap_or_default();
        for member in members(&file) {
            let of_class = annotations(&file.document, member.owner).find(|it| is_route(it.0));
            let start = of_class.map(|it| path_of(it.1)).unwrap_or_default();
            for (name, annotation) in member.annotations().into_iter().filter(|it| is_route(it.0)) {
                let route = format!("{start}/{}", path_of(annotation));
                let has_verb = name.to_uppercase().starts_with(verb)
                    || member.text_of(annotation).contains(verb);
                let fit = fit(&route, path);
                let score = fit + if has_verb { VERB_WORTH } else { 0. };
                if fit >= LEAST_LIKENESS && best.as_ref().is_none_or(|it| score > it.0) {
                    let is_in_start =
                        fit < 1. && !start.contains('{') && !path.contains(start.trim_matches('/'));
                    let place = of_class.filter(|_| is_in_start).map_or(annotation, |it| it.1);
                    let reason = format!("of all routes, this is most like {verb} {path}");
                    best = Some((score, lead(Strength::Named, member.at(place), reason)));
                }
            }
        }
    }
    best.map(|it| it.1)
}

/// How like a path a route is, once its variables are filled from that path.
fn fit(route: &str, path: &str) -> f32 {
    let [route, path] =
        [route, path].map(|it| Vec::from_iter(it.split('/').filter(|it| !it.is_empty())));
    let filled = route.iter().enumerate().map(|(at, &part)| match path.get(at) {
        Some(&own) if part.starts_with('{') || part == "*" => own,
        _ => part,
    });
    likeness(&Vec::from_iter(filled).join("/"), &path.join("/"))
}

/// The head of a handler whose arguments could not be made, or that sets the status itself.
fn handler(scene: &Scene) -> Option<DeclaredLead> {
    let exchange = &scene.exchange;
    let (class, name) = exchange.handler?;
    let file = files_of(scene.run, class).into_iter().next()?;
    let all = members(&file);
    let method = all.iter().find(|it| it.is_method() && it.name == name)?;
    let refusal =
        exchange.handled.filter(|_| exchange.thrown.is_none() && exchange.violations.is_empty());
    let Some((_, message)) = refusal else { return status(scene, method) };
    let is_inside = |it: &&DeclaredMember| {
        !it.is_method() && method.node.byte_range().contains(&it.node.start_byte())
    };
    let is_named = |it: &&DeclaredMember| {
        let quoted = |word: &str| message.contains(&format!("'{word}'"));
        words(it.text_of(it.node)).any(quoted)
    };
    let parameter = all.iter().filter(is_inside).find(is_named);
    let place = parameter.map_or(method.head(), |it| method.at(it.node));
    Some(lead(Strength::Named, place, "the framework refused the request for this handler".into()))
}

fn status(scene: &Scene, method: &DeclaredMember) -> Option<DeclaredLead> {
    let sets_status = method.annotations().into_iter().find(|it| it.0.ends_with("Status"));
    if let Some((_, annotation)) = sets_status.filter(|_| has_whole(scene.check, "status")) {
        return Some(lead(Strength::Named, method.at(annotation), "it sets the status".into()));
    }
    let is_validated = scene.sightings.iter().any(|it| matches!(it.sight, Sight::Validated { .. }));
    let awaits_refusal = ["BadRequest", "400", "4xx", "HasErrors", "HasFieldError"]
        .iter()
        .any(|it| scene.check.contains(it));
    let reason = "the test awaits a refusal, and nothing validated the arguments of this handler";
    (awaits_refusal && !is_validated).then(|| lead(Strength::Named, method.head(), reason.into()))
}
