//! The slice folded to one scene for each line, so that a long run stays readable.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::align::Alignment;
use super::compare::{Likeness, Point};
use super::edits::{BUGGY, FIXED};
use super::explanation::Place;
use super::run::Run;
use super::slice::Slice;
use crate::display::abbreviate;
use crate::trace::{NodeId, Role, StepId};

/// More lines than this are cut down to those that matter most.
const MAX_SCENES: usize = 60;

#[derive(Default)]
pub struct Story {
    /// In the order in which their lines first ran.
    pub scenes: Vec<Scene>,
    /// From a scene to a scene that depends on it.
    pub links: BTreeSet<(usize, usize)>,
    /// How many lines of the slice have no scene.
    pub omitted: usize,
}

/// One line, as the buggy and the fixed run saw it.
#[derive(Default)]
pub struct Scene {
    pub sides: [Option<Visit>; 2],
    pub differs: bool,
    pub is_cause: bool,
    pub is_output: bool,
    is_test: bool,
    /// In the steps of the buggy run.
    first_step: StepId,
}

pub struct Visit {
    pub place: Place,
    /// How often the line ran on the way to the output.
    pub times: usize,
    /// What it did the first time that the runs differed, else the last time.
    pub effect: Option<String>,
    step: StepId,
    node: Option<NodeId>,
}

pub struct Material<'a> {
    pub run: &'a Run,
    pub alignment: Option<&'a Alignment<'a>>,
    pub slices: &'a [Slice],
    pub output: StepId,
    pub cause: Option<StepId>,
}

/// A line that both runs share, or else a site of one run.
type SceneKey = (Option<usize>, u32);

impl Material<'_> {
    pub fn tell(&self) -> Story {
        let mut scenes: FxHashMap<SceneKey, Scene> = FxHashMap::default();
        for (side, slice) in self.slices.iter().enumerate() {
            for node in slice.nodes().filter(|&node| !self.is_argument(side, node)) {
                self.note(&mut scenes, side, self.run(side).flow.node(node).step, Some(node));
            }
        }
        self.note(&mut scenes, BUGGY, self.output, None).is_output = true;
        if let Some(cause) = self.cause {
            self.note(&mut scenes, BUGGY, cause, None).is_cause = true;
        }
        let mut scenes: Vec<_> = scenes.into_iter().collect();
        let omitted = scenes.len().saturating_sub(MAX_SCENES);
        scenes.sort_by_key(|(key, scene)| {
            (
                !(scene.is_cause || scene.is_output),
                !scene.is_test,
                !scene.differs,
                scene.first_step,
                *key,
            )
        });
        scenes.truncate(MAX_SCENES);
        scenes.sort_by_key(|(key, scene)| (scene.is_output, scene.first_step, *key));
        let indexes = scenes.iter().enumerate().map(|(index, (key, _))| (*key, index)).collect();
        let scenes = scenes.into_iter().map(|(_, scene)| self.finish(scene)).collect();
        Story { scenes, links: self.links(&indexes), omitted }
    }

    fn run(&self, side: usize) -> &Run {
        self.alignment.map_or(self.run, |alignment| alignment.runs[side])
    }

    /// Arguments pass through the calling line unseen, so that the flow runs one way.
    fn is_argument(&self, side: usize, node: NodeId) -> bool {
        let run = self.run(side);
        let node = run.flow.node(node);
        let has_next = (node.step as usize + 1) < run.trace.steps.len();
        matches!(node.role, Role::Stored(_) | Role::Derived)
            && has_next
            && run.trace.caller_of(node.step + 1) == Some(node.step)
    }

    fn key(&self, side: usize, step: StepId) -> SceneKey {
        let site = self.run(side).trace.step(step).site;
        let shared = self
            .alignment
            .and_then(|alignment| alignment.edits.sites[side][site as usize].shared_line);
        shared.map_or((Some(side), site), |line| (None, line))
    }

    fn note<'s>(
        &self,
        scenes: &'s mut FxHashMap<SceneKey, Scene>,
        side: usize,
        step: StepId,
        node: Option<NodeId>,
    ) -> &'s mut Scene {
        let run = self.run(side);
        let scene = scenes.entry(self.key(side, step)).or_insert_with(|| {
            let anchor = self
                .alignment
                .filter(|_| side == FIXED)
                .and_then(|alignment| alignment.anchor(side, step));
            let is_test = run.file_of(step).is_some_and(|file| file.is_test);
            Scene {
                first_step: anchor.map_or(step, |(_, partner)| partner),
                is_test,
                ..Scene::default()
            }
        });
        let fresh = |run: &Run, step| Visit {
            place: run.place_of(step),
            times: 1,
            effect: None,
            step,
            node: None,
        };
        let visit = scene.sides[side].get_or_insert_with(|| fresh(run, step));
        // A step that resumes its line after a call is no new visit.
        let resumes = || {
            let on_line =
                |&&earlier: &&StepId| run.trace.step(earlier).site == run.trace.step(step).site;
            run.around(step)
                .0
                .iter()
                .rev()
                .take(16)
                .take_while(on_line)
                .any(|&earlier| earlier == visit.step)
        };
        if step > visit.step {
            visit.times += usize::from(!resumes());
            visit.step = step;
        }
        let Some(node) =
            node.filter(|&node| !scene.differs && has_effect(run.flow.node(node).role))
        else {
            return scene;
        };
        visit.node = Some(node);
        if let Some(Likeness::Differs(twin)) =
            self.alignment.map(|alignment| alignment.likeness(Point { side, node }))
        {
            let other = self.run(1 - side);
            let twin_step = other.flow.node(twin).step;
            scene.sides[1 - side].get_or_insert_with(|| fresh(other, twin_step)).node = Some(twin);
            scene.differs = true;
        }
        scene
    }

    fn finish(&self, mut scene: Scene) -> Scene {
        for (side, visit) in scene.sides.iter_mut().enumerate() {
            if let Some(visit) = visit {
                visit.effect = visit.node.and_then(|node| effect(self.run(side), node));
            }
        }
        scene
    }

    /// Dependences between scenes, also where they pass through lines that have none.
    fn links(&self, indexes: &FxHashMap<SceneKey, usize>) -> BTreeSet<(usize, usize)> {
        let mut sources_of = [0u64; MAX_SCENES];
        for (side, slice) in self.slices.iter().enumerate() {
            let flow = &self.run(side).flow;
            // For each node, the set of scenes from which its value came last.
            let mut origins = vec![0u64; flow.nodes().len()];
            for node in slice.nodes() {
                let is_decision = |&control: &NodeId| flow.node(control).role == Role::Branch;
                let earlier = flow
                    .operands(node)
                    .iter()
                    .copied()
                    .chain(flow.node(node).control.filter(is_decision));
                let sources = earlier.fold(0, |all, earlier| all | origins[earlier as usize]);
                let scene = indexes.get(&self.key(side, flow.node(node).step));
                origins[node as usize] = match scene.filter(|_| !self.is_argument(side, node)) {
                    Some(&scene) => {
                        sources_of[scene] |= sources;
                        1 << scene
                    }
                    None => sources,
                };
            }
        }
        let pairs = (0..MAX_SCENES).flat_map(|from| (0..MAX_SCENES).map(move |to| (from, to)));
        pairs.filter(|&(from, to)| from != to && sources_of[to] >> from & 1 == 1).collect()
    }
}

fn has_effect(role: Role) -> bool {
    matches!(role, Role::Stored(_) | Role::StoredElement | Role::Returned | Role::Branch)
}

fn effect(run: &Run, node: NodeId) -> Option<String> {
    let (node, texts) = (run.flow.node(node), &run.trace.texts);
    let value = abbreviate(&node.value.show(texts)?);
    Some(match node.role {
        Role::Stored(name) => format!("{} = {value}", &texts[name]),
        Role::Returned => format!("returns {value}"),
        Role::Branch => {
            let next = run.around(node.step).1.first();
            next.map_or("leaves the method".into(), |&next| {
                format!("goes to line {}", run.trace.site_of(next).line)
            })
        }
        _ => format!("stores {value}"),
    })
}
