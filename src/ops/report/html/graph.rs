//! The flow from inputs to output as a picture: one box for each line, in the order of the run,
//! and an arc for each dependence.

use super::{code_of, escape, linked, short_location};
use crate::base::display::abbreviate;
use crate::diagnose::compare::Side;
use crate::diagnose::explain::{Explanation, FoldedSlice, SliceLine};

/// The height of a box with its gap, as in style.css.
const ROW: usize = 50;
/// Room left of the boxes for the arcs.
const MARGIN: usize = 64;

/// Only the arcs are drawn. The boxes are text, which fits any width.
pub fn picture(explanation: &Explanation) -> String {
    let slice = &explanation.slice;
    if slice.lines.len() < 2 {
        return String::new();
    }
    let is_faulty = downstream_of_cause(slice);
    let middle = |index: usize| index * ROW + ROW / 2;
    let arcs = slice.links.iter().map(|&(from, to)| {
        let reach = MARGIN as isize - (16.0 + 18.0 * (from.abs_diff(to) as f64 - 0.8).sqrt()).min(80.0) as isize;
        let class = if is_faulty[from] { "faulty" } else { "plain" };
        let (start, end) = (middle(from) + 4, middle(to) - 4);
        let tip = MARGIN - 7;
        format!("<g class=\"arc {class}\"><path d=\"M{MARGIN} {start}C{reach} {start} {reach} {end} {tip} {end}\"/><path class=tip d=\"M{MARGIN} {end}l-7 -3.5v7z\"/></g>\n")
    });
    let boxes = slice.lines.iter().filter_map(|line| {
        let visit = line.sides[Side::Buggy].as_ref().or(line.sides[Side::Fixed].as_ref())?;
        let holds_an_input = explanation.inputs.iter().any(|input| {
            let spans = input.place.span.as_ref().zip(visit.place.span.as_ref());
            spans.is_some_and(|(input, line)| input.path().file_name() == line.path().file_name() && (line.lines().0..=line.lines().1).contains(&input.lines().0))
        });
        let class = match line {
            SliceLine { is_cause: true, .. } => "cause",
            SliceLine { is_output: true, .. } => "output",
            SliceLine { sides: [None, _], .. } => "lost",
            _ if holds_an_input => "input",
            _ => "plain",
        };
        let output = explanation.output.as_ref().filter(|_| line.is_output).and_then(|output| output.value.as_deref());
        let effect = output.map(|value| format!("output {}", abbreviate(value))).or(visit.effect.clone()).unwrap_or_default();
        let [location, effect, code] = [short_location(&visit.place), effect, code_of(&visit.place, 160)].map(|it| escape(&it));
        let content = format!("<span class=where>{location}</span><span class=effect title=\"{effect}\"><bdi>{effect}</bdi></span><code>{code}</code>");
        Some(format!("<li class=\"box {class}\">{}\n", linked(&visit.place, &content)))
    });
    format!(
        "<p class=hint><mark class=input>input</mark> <mark class=lost>only in the good run</mark> <mark class=cause>cause</mark> \
         <mark class=output>output</mark><br>An arrow leads from a line to one that depends on it; red ones come from the cause.</p>\n\
         <div class=flow><svg role=img aria-label=\"The flow from the inputs to the output\" width={MARGIN} height={}>\n{}</svg><ol>\n{}</ol></div>\n",
        slice.lines.len() * ROW,
        arcs.collect::<String>(),
        boxes.collect::<String>()
    )
}

/// For each line, whether it is the cause or depends on it.
fn downstream_of_cause(slice: &FoldedSlice) -> Vec<bool> {
    let mut reached: Vec<bool> = slice.lines.iter().map(|line| line.is_cause).collect();
    while let Some(&(_, to)) = slice.links.iter().find(|&&(from, to)| reached[from] && !reached[to])
    {
        reached[to] = true;
    }
    reached
}
