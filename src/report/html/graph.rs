//! The flow from inputs to output as a picture: one box for each line, in the order of the run,
//! and an arc for each dependence.

use super::{code_of, escape, short_location, shorten};
use crate::base::display::abbreviate;
use crate::compare::Side;
use crate::explain::{Explanation, FoldedSlice, SliceLine};

const ROW: usize = 34;
const BOX_HEIGHT: usize = 26;
const BOX_WIDTH: usize = 760;
/// Room left of the boxes for the arcs.
const MARGIN: usize = 150;

pub fn picture(explanation: &Explanation) -> String {
    let slice = &explanation.slice;
    if slice.lines.len() < 2 {
        return String::new();
    }
    let is_faulty = downstream_of_cause(slice);
    let middle = |index: usize| index * ROW + ROW / 2;
    let arcs = slice.links.iter().map(|&(from, to)| {
        let reach = MARGIN as isize - (20.0 + 38.0 * (from.abs_diff(to) as f64 - 0.8).sqrt()).min(190.0) as isize;
        let class = if is_faulty[from] { "faulty" } else { "plain" };
        let (start, end) = (middle(from) + 4, middle(to) - 4);
        let tip = MARGIN - 7;
        format!("<g class=\"arc {class}\"><path d=\"M{MARGIN} {start}C{reach} {start} {reach} {end} {tip} {end}\"/><path class=tip d=\"M{MARGIN} {end}l-7 -3.5v7z\"/></g>\n")
    });
    let boxes = slice.lines.iter().enumerate().filter_map(|(index, line)| {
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
        let (top, baseline) = (middle(index) - BOX_HEIGHT / 2, middle(index) + 4);
        let text = |class: &str, x: usize, text: &str| format!("<text class={class} x={} y={baseline}>{}</text>", MARGIN + x, escape(text));
        Some(format!(
            "<g class=\"box {class}\"><rect x={MARGIN} y={top} width={BOX_WIDTH} height={BOX_HEIGHT} rx=5 />{}{}{}</g>\n",
            text("where", 10, &shorten(&short_location(&visit.place), 22)),
            text("code", 180, &code_of(&visit.place, 50)),
            text("effect", BOX_WIDTH - 10, &shorten(&effect, 24)),
        ))
    });
    format!(
        "<p class=hint><mark class=input>input</mark> <mark class=lost>only in the fixed run</mark> <mark class=cause>cause</mark> \
         <mark class=output>output</mark> An arrow leads from a line to one that depends on it; red ones come from the cause.</p>\n\
         <div class=scroll><svg role=img aria-label=\"The flow from the inputs to the output\" viewBox=\"0 0 {} {}\">\n{}{}</svg></div>\n",
        MARGIN + BOX_WIDTH + 2,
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
