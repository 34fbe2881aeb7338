//! Where to look: the lines of main code, ranked by what one failing run says against each.

mod clues;
mod code;
mod dump;
mod evidence;
mod experiments;
mod flow;
mod names;
mod reasons;
mod weights;

use serde::Serialize;

use super::declared::{DeclaredLead, Scene, Strength, declaration_behind};
use super::outputs::Focus;
use super::story::describe;
use crate::base::place::{Place, Span};
use crate::base::progress::{Cancelled, Progress};
use crate::traces::trace::Run;
use clues::Clue;
use evidence::{Findings, Line};
use weights::WEIGHTS;

pub use experiments::{ClassLine, Experiments, LineCoverage, MutantEffect, MutantResult, Mutation};

const MAX_SUSPECTS: usize = 20;
const MAX_LEADS: usize = 3;
/// So many lines of generated code are traced to their declarations.
const MAX_GENERATED: usize = 40;
/// Whoever is sent to a line reads those around it, so each suspect costs the others of its method this much.
const CROWDING: f32 = 0.3;
/// A score is the logarithm of a likelihood. A line this far below the best is padding.
const MAX_SHORTFALL: f32 = 4.5;

#[derive(Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub place: Place,
    pub reason: String,
    /// What the line did, and with which values. It may be empty.
    pub message: String,
    /// Or the field that an annotation stands on. Empty in a resource.
    pub method: String,
}

/// All lines of main code that ran, the likeliest first.
pub fn lines_to_try(
    run: &Run,
    focus: &Focus,
    progress: &dyn Progress,
) -> Result<Vec<ClassLine>, Cancelled> {
    let evidence = Findings::gather(run, focus, progress)?;
    let scores: Vec<_> = evidence.lines.iter().map(|it| score(it, false)).collect();
    let mut places: Vec<_> = evidence.places().collect();
    places.sort_by(|one, other| scores[other.1].total_cmp(&scores[one.1]).then(one.cmp(other)));
    places.dedup();
    Ok(places.into_iter().map(|((class, line), _)| (class.into(), line)).collect())
}

pub fn rank(
    run: &Run,
    focus: &Focus,
    experiments: Option<&Experiments>,
    progress: &dyn Progress,
) -> Result<Vec<Suspect>, Cancelled> {
    let mut evidence = Findings::gather(run, focus, progress)?;
    let mends = experiments.map(|it| evidence.weigh_experiments(it)).unwrap_or_default();
    dump::dump(&evidence, experiments.is_some());
    let lines = evidence.lines.iter().enumerate().filter_map(|(index, line)| {
        Some((
            score(line, experiments.is_some()),
            line,
            reasons::reason(line, mends.get(&index).copied())?,
        ))
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by(|one, other| other.0.total_cmp(&one.0));
    let scene = Scene::new(run, focus, &evidence.distances);
    // The names of a mapper say little, so its lines may rank far below the cut.
    let generated = lines
        .iter()
        .map(|it| (place_of(run, it.1), it.1))
        .filter(|it| it.0.span.as_ref().is_some_and(Span::is_generated));
    let generated = generated
        .take(MAX_GENERATED)
        .filter_map(|(place, line)| declaration_behind(&scene, &place, run.method_of(line.step)));
    let mut leads = Vec::from_iter(generated.min_by_key(|it| it.strength));
    leads.extend(scene.leads());
    let ranked = best_first(lines);
    let has_worked = ranked.first().is_some_and(|(line, _)| {
        [Clue::Branches, Clue::Calculates, Clue::Threw].into_iter().any(|it| line.clues.has(it))
    });
    let code = ranked.into_iter().map(|(line, reason)| Suspect {
        place: place_of(run, line),
        reason,
        message: describe(run, line.step, &evidence.distances),
        method: run.method_of(line.step).into(),
    });
    Ok(with_declarations(code.collect(), has_worked, leads))
}

fn place_of(run: &Run, line: &Line) -> Place {
    line.file.line_place(run.class_of(line.step), line.number)
}

fn score(line: &Line, has_experiments: bool) -> f32 {
    let weighed = |&(clue, alone, with_experiments): &(Clue, f32, f32)| {
        line.clues.get(clue) * if has_experiments { with_experiments } else { alone }
    };
    WEIGHTS.iter().map(weighed).sum()
}

/// Takes each line with its score and its reason. A statement is listed once, at its best line.
fn best_first<'a, 'r>(mut lines: Vec<(f32, &'a Line<'r>, String)>) -> Vec<(&'a Line<'r>, String)> {
    let least = lines.iter().map(|it| it.0).fold(f32::MIN, f32::max) - MAX_SHORTFALL;
    lines.retain(|it| it.0 >= least);
    let statement =
        |line: &Line| line.file.layout.statement_at(line.number).map(|it| it.lines.first);
    let mut ranked = Vec::new();
    // Of equals, the one that ran last wins.
    while let Some(best) =
        (0..lines.len()).rev().max_by(|&one, &other| lines[one].0.total_cmp(&lines[other].0))
        && ranked.len() < MAX_SUSPECTS
    {
        let (_, line, reason) = lines.remove(best);
        lines.retain(|it| it.1.method != line.method || statement(it.1) != statement(line));
        lines.iter_mut().filter(|it| it.1.method == line.method).for_each(|it| it.0 -= CROWDING);
        ranked.push((line, reason));
    }
    ranked
}

/// What the failure names comes first. Other declarations follow the best line if that `has_worked`,
/// and go before one that only hands a value on.
fn with_declarations(
    mut code: Vec<Suspect>,
    has_worked: bool,
    mut leads: Vec<DeclaredLead>,
) -> Vec<Suspect> {
    leads.sort_by_key(|it| it.strength);
    leads.truncate(MAX_LEADS);
    let (named, involved): (Vec<DeclaredLead>, _) =
        leads.into_iter().partition(|it| it.strength == Strength::Named);
    let at = usize::from(has_worked && named.is_empty()).min(code.len());
    code.splice(at..at, named.into_iter().chain(involved).map(|it| it.suspect));
    code.truncate(MAX_SUSPECTS);
    code
}
