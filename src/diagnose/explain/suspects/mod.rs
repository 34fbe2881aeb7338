//! Where to look: the lines of main code, ranked by what one failing run says against each.

mod clues;
mod evidence;

use serde::Serialize;

use super::outputs::Focus;
use super::story::describe;
use crate::base::place::Place;
use crate::base::progress::{Cancelled, Progress};
use crate::traces::trace::Run;
use clues::Clue;
use evidence::{Findings, Line};

const MAX_SUSPECTS: usize = 20;
const MAX_REASONS: usize = 2;
/// Whoever is sent to a line reads those around it, so each suspect costs the others of its method this much.
const CROWDING: f32 = 0.3;

#[derive(Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub place: Place,
    pub reason: String,
    /// What the line did, and with which values. It may be empty.
    pub message: String,
    #[serde(skip)]
    pub method: String,
}

pub fn rank(run: &Run, focus: &Focus, progress: &dyn Progress) -> Result<Vec<Suspect>, Cancelled> {
    let evidence = Findings::gather(run, focus, progress)?;
    let score = |line: &Line| {
        line.clues.iter().map(|(clue, strength)| clue.weight() * strength).sum::<f32>()
    };
    // Of equals, the last in this list wins, which is the one that ran last.
    let mut lines: Vec<_> = evidence.lines.iter().rev().map(|line| (score(line), line)).collect();
    let method_of = |line: &Line| run.trace.site_of(line.step).method_key();
    let ranked = std::iter::from_fn(|| {
        let best =
            (0..lines.len()).max_by(|&one, &other| lines[one].0.total_cmp(&lines[other].0))?;
        let (_, best) = lines.remove(best);
        lines
            .iter_mut()
            .filter(|it| method_of(it.1) == method_of(best))
            .for_each(|it| it.0 -= CROWDING);
        Some(best)
    });
    let suspects = ranked.take(MAX_SUSPECTS).filter_map(|line| {
        let place = run
            .file_of(line.step)?
            .line_place(run.class_of(line.step), run.trace.site_of(line.step).line);
        Some(Suspect {
            place,
            reason: reason(line),
            message: describe(run, line.step, &evidence.distances),
            method: run.method_of(line.step).into(),
        })
    });
    Ok(suspects.collect())
}

fn reason(line: &Line) -> String {
    let has = |clue| line.clues.contains_key(&clue);
    // Each of these implies those after it.
    let says_more = [
        Clue::Threw,
        Clue::DecidedToThrow,
        Clue::Throws,
        Clue::Decided,
        Clue::Computed,
        Clue::InSlice,
        Clue::Reaches,
    ];
    let is_implied = |clue| match clue {
        _ if says_more.contains(&clue) => says_more.iter().any(|&other| other < clue && has(other)),
        Clue::RanLast => has(Clue::Threw) || has(Clue::Throws) || has(Clue::EndedWithoutIt),
        Clue::UsesInput => has(Clue::InSlice),
        Clue::InTestedClass => line.clues.keys().any(|&other| other < clue),
        _ => false,
    };
    let clues = line.clues.keys().filter(|&&clue| !is_implied(clue));
    let words: Vec<_> = clues.filter_map(|clue| clue.words()).take(MAX_REASONS).collect();
    if words.is_empty() { "it ran before the failure".into() } else { words.join(", and ") }
}
