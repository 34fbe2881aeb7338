//! Finds what a failing and a passing run of the same code have drawn differently.

use super::{RunCount, parting, short_place, unshared};
use crate::base::display::abbreviate_both;
use crate::diagnose::compare::cause::effect;
use crate::diagnose::compare::differences::Symptoms;
use crate::diagnose::compare::{Alignment, Cause, CauseKind, Side, SidedNode};
use crate::lang::frameworks::chance::{Chance, is_hash_table};
use crate::traces::trace::{Draw, NodeId, Run, Value};

/// Where chance came in.
struct ChanceSource {
    point: SidedNode,
    chance: Chance,
    /// What it did there, if the recordings show that.
    effect: Option<String>,
}

pub fn cause(alignment: &Alignment, symptoms: &Symptoms, runs: RunCount) -> Option<Cause> {
    let leads = [parting(symptoms), symptoms.roots.clone(), outputs_of_passing_run(alignment)];
    let source =
        leads.iter().find_map(|starts| source_among(alignment, &unshared(alignment, starts)));
    let first = symptoms.differences.first().copied();
    let (point, title, own_effect) = match source {
        Some(ChanceSource { point, chance, effect }) => (point, title(chance), effect),
        None => {
            let point = SidedNode { side: Side::Buggy, node: first?[Side::Buggy] };
            (point, "a failing and a passing run first differ here", None)
        }
    };
    let (run, step) = (alignment.runs[point.side], alignment.step_of(point));
    let is_here =
        |nodes: [NodeId; 2]| run.visit(step).contains(&run.flow().step_of(nodes[point.side]));
    let words = own_effect.or_else(|| first.map(|nodes| effect(alignment, nodes, is_here(nodes))));
    let mut cause = Cause::new(run.place_of(step), None, title.into(), words.unwrap_or_default());
    (cause.kind, cause.runs) = (CauseKind::Chance, Some(runs));
    cause.step =
        if point.side == Side::Buggy { Some(step) } else { alignment.partner(point.side, step) };
    cause.differences = symptoms.differences.iter().take(1).map(|it| it[Side::Buggy]).collect();
    Some(cause)
}

fn title(chance: Chance) -> &'static str {
    match chance {
        Chance::Random => "it depends on a random value",
        Chance::Clock => "it depends on the clock",
        Chance::IdentityHash => "it depends on an identity hash",
        Chance::Order => "it depends on an order that nothing promises",
        Chance::Threads => "it depends on the timing of threads",
    }
}

/// They are all that there is to go by if the failure showed only without recording.
fn outputs_of_passing_run(alignment: &Alignment) -> Vec<SidedNode> {
    let assertions = alignment.runs[Side::Fixed].flow().assertions.iter();
    assertions.map(|it| SidedNode { side: Side::Fixed, node: it.node }).collect()
}

/// A value that was seen to differ says most. A hash table says least, as most have a fixed order.
fn source_among(alignment: &Alignment, points: &[SidedNode]) -> Option<ChanceSource> {
    let draws = || {
        points.iter().filter_map(|&point| {
            let chance = draw_at(alignment.runs[point.side], point.node)?;
            Some((point, chance, drawn_values(alignment, point)))
        })
    };
    let differing = draws().find_map(|(point, chance, values)| {
        let [failing, passing] = values.filter(|it| it[0] != it[1])?;
        let [failing, passing] = abbreviate_both([&failing, &passing]);
        let effect = Some(format!("it drew {failing} here, but {passing} in the good run"));
        Some(ChanceSource { point, chance, effect })
    });
    let unseen = || {
        let (point, chance, _) = draws().find(|it| it.2.is_none())?;
        Some(ChanceSource { point, chance, effect: None })
    };
    let hashed = || {
        let &point = points.iter().find(|it| uses_hash_table(alignment.runs[it.side], it.node))?;
        Some(ChanceSource { point, chance: Chance::Order, effect: None })
    };
    differing
        .or_else(|| points.iter().find_map(|&it| race_at(alignment, it)))
        .or_else(unseen)
        .or_else(hashed)
}

fn draw_at(run: &Run, node: NodeId) -> Option<Chance> {
    let draws = &run.trace.draws;
    let Draw { chance, .. } = draws[draws.binary_search_by_key(&node, |it| it.node).ok()?];
    Some(chance)
}

/// What a draw gave in the failing run and in the passing one, if both show it.
fn drawn_values(alignment: &Alignment, point: SidedNode) -> Option<[String; 2]> {
    let step = alignment.step_of(point);
    let draws_of = |side: Side, step| {
        let run = alignment.runs[side];
        run.nodes_of(step).iter().copied().filter(move |&it| draw_at(run, it).is_some())
    };
    let nth = draws_of(point.side, step).position(|it| it == point.node)?;
    let twin = draws_of(point.side.other(), alignment.partner(point.side, step)?).nth(nth)?;
    let nodes = [[point.node, twin], [twin, point.node]][point.side];
    let [failing, passing] = Side::BOTH.map(|side| {
        let run = alignment.runs[side];
        let value = run.flow().node(nodes[side]).value;
        value.show(&run.trace.symbols).filter(|_| !matches!(value, Value::Object(..)))
    });
    Some([failing?.into(), passing?.into()])
}

/// A write by a thread other than the test's, which a node has read on yet another.
fn race_at(alignment: &Alignment, SidedNode { side, node }: SidedNode) -> Option<ChanceSource> {
    let run = alignment.runs[side];
    let (trace, reader) = (&run.trace, run.flow().step_of(node));
    let is_raced = |&write: &NodeId| {
        let step = run.flow().step_of(write);
        let stores_it =
            trace.writes(step).any(|it| it.node == Some(write) && !it.location.is_in_frame());
        let changes = || run.nodes_of(step).iter().any(|&it| run.flow().change_at(it).is_some());
        trace.thread_of(step) != trace.thread_of(reader)
            && !trace.is_on_main(step)
            && (stores_it || changes())
    };
    let write = run.flow().operands(node).find(is_raced)?;
    let effect =
        format!("one thread writes here what another reads at {}", short_place(run, reader));
    let point = SidedNode { side, node: write };
    Some(ChanceSource { point, chance: Chance::Threads, effect: Some(effect) })
}

fn uses_hash_table(run: &Run, node: NodeId) -> bool {
    let is_table = |node: NodeId| match run.flow().node(node).value {
        Value::Object(_, Some(id)) => {
            run.trace.objects[id].class.is_some_and(|it| is_hash_table(&run.trace.symbols[it]))
        }
        _ => false,
    };
    let has_value = run.flow().node(node).value != Value::Unknown;
    has_value && !is_table(node) && run.flow().operands(node).any(is_table)
}
