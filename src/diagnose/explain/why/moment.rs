//! The variables of a run as they stood when a visit to a statement ended.

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

use crate::diagnose::explain::story::spell;
use crate::traces::trace::{
    Access, Binding, EdgeKind, Location, NodeId, ObjectId, ObjectKind, Role, Run, State, StepId,
    Value,
};

/// Of an array or an object, this many parts are shown.
const MAX_SHOWN_PARTS: usize = 20;
/// The story of an object takes in this many of the values that it holds.
const MAX_FOLLOWED_PARTS: usize = 10_000;

pub struct Moment<'r> {
    run: &'r Run,
    steps: &'r [StepId],
    pub last: StepId,
    /// The first step that is not part of it.
    now: StepId,
    state: State<'r>,
}

impl<'r> Moment<'r> {
    pub fn after(run: &'r Run, step: StepId) -> Self {
        let steps = run.visit(step);
        let last = steps[steps.len() - 1];
        // A call that returns nothing does not always come back to its line.
        let is_inside = |&later: &StepId| run.stack(later).any(|it| it == last);
        let next = match run.trace.step_into(last) {
            Some(_) => run.around(last).1.first().copied().or_else(|| {
                (last.index()..run.trace.steps.len()).map(StepId::new).find(|it| !is_inside(it))
            }),
            // Other threads may have taken steps while the line waited.
            None => Some(run.around(last).1.first().copied().unwrap_or(last + 1)),
        };
        let now = next.unwrap_or(run.trace.steps.next_idx());
        Self { run, steps, last, now, state: run.state_at(now) }
    }

    /// Nearer scopes come first.
    fn variables(&self) -> Vec<Binding> {
        let (trace, state) = (&self.run.trace, self.state);
        let bind = |access: Access| Binding {
            name: access.name,
            type_name: access.type_name,
            value: access.typed_value(&trace.symbols),
            node: access.node,
            key: None,
        };
        let touched =
            self.steps.iter().rev().flat_map(|&it| trace.writes(it).rev().chain(trace.reads(it)));
        let mut all: Vec<Binding> =
            touched.clone().filter(|it| it.location == Location::Local).map(bind).collect();
        all.extend(state.locals(self.last));
        let mut owner = state.this(self.last);
        for _ in 0..MAX_SHOWN_PARTS {
            let fields = owner.map(|it| state.fields(it)).unwrap_or_default();
            owner = fields
                .iter()
                .find(|it| trace.symbols[it.name].starts_with("this$"))
                .and_then(|it| it.value.object());
            all.extend(fields);
        }
        all.extend(state.statics(trace.site_of(self.last).class));
        all.extend(
            touched
                .filter(|it| {
                    matches!(it.location, Location::Field { .. } | Location::Static { .. })
                })
                .map(|it| state.field_of(it).unwrap_or_else(|| bind(it))),
        );
        all
    }

    /// The node that gave a variable its value.
    fn origin(&self, variable: Binding) -> Option<NodeId> {
        let flow = self.run.flow();
        let Some(node) = variable.node else {
            // Microbat's accesses name no node, so it is the latest store of that name and value.
            let is_inferred = self.run.trace.classes.is_empty();
            let mut nodes = flow.nodes().rev().take_while(|_| is_inferred);
            let store = (Role::Stored(variable.name), variable.value);
            return nodes
                .find(|(_, it)| it.step < self.now && (it.role, it.value) == store)
                .map(|it| it.0);
        };
        // The trace may know it from a read, which also depends on how the reader got to it.
        let is_read = flow.node(node).role == Role::Derived
            && flow.edges(node).any(|it| it.kind() == EdgeKind::Address);
        let mut sources =
            flow.edges(node).filter(|it| matches!(it.kind(), EdgeKind::Data | EdgeKind::Library));
        if is_read { sources.next().map(|it| it.target()) } else { Some(node) }
    }

    fn name_of(&self, variable: &Binding) -> &'r str {
        self.run.trace.symbols[variable.name].trim_start_matches("val$")
    }

    pub fn variable(&self, name: &str) -> Option<Binding> {
        let trace = &self.run.trace;
        let class = trace.site_of(self.last).class;
        let this = self.state.this(self.last).filter(|_| name == "this");
        let this = this.map(|it| Binding {
            name: class,
            type_name: class,
            value: trace.objects[it].value,
            node: None,
            key: None,
        });
        this.or_else(|| self.variables().into_iter().find(|it| self.name_of(it) == name))
    }

    pub fn names(&self) -> String {
        self.listed(self.variables())
    }

    fn listed(&self, variables: Vec<Binding>) -> String {
        let mut seen = FxHashSet::default();
        let names = variables
            .iter()
            .map(|it| self.name_of(it))
            .filter(|it| !it.contains('$') && seen.insert(*it));
        let names: Vec<_> = names.take(MAX_SHOWN_PARTS).collect();
        if names.is_empty() { String::new() } else { format!("; there are {}", names.join(", ")) }
    }

    /// `path` is made of `.field` and `[index]`.
    pub fn follow(&self, mut at: Binding, mut path: &str) -> Result<Binding> {
        while let Some(rest) = path.get(1..) {
            let (part, tail) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            let text = spell(self.run, at.type_name, at.value);
            let id = at.value.object().with_context(|| {
                format!("{} is {text}, which has no parts in this trace", self.name_of(&at))
            })?;
            let object = self.run.trace.objects[id];
            let is_array = object.kind == ObjectKind::Array;
            at = if path.starts_with('[') {
                ensure!(is_array, "{text} is no array");
                let index: u32 = part
                    .strip_suffix(']')
                    .and_then(|it| it.trim().parse().ok())
                    .context("an index must be a number, as in a[2]")?;
                ensure!(index < object.length, "{text} has the length {}", object.length);
                self.state.element(id, index).unwrap_or(Binding {
                    value: Value::Unknown,
                    node: None,
                    ..at
                })
            } else if is_array && part == "length" {
                Binding { value: Value::Int(object.length.into()), ..at }
            } else {
                let fields = self.state.fields(id);
                let field = fields.iter().rfind(|it| self.name_of(it) == part).copied();
                field.with_context(|| {
                    format!("{text} has no recorded field {part}{}", self.listed(fields))
                })?
            };
            path = tail;
        }
        Ok(at)
    }

    fn parts(&self, id: ObjectId, limit: usize) -> Vec<Option<Binding>> {
        let object = self.run.trace.objects[id];
        match object.kind {
            ObjectKind::Array => {
                (0..object.length).take(limit).map(|it| self.state.element(id, it)).collect()
            }
            _ => self
                .state
                .fields(id)
                .into_iter()
                .filter(|it| !self.name_of(it).contains('$'))
                .take(limit)
                .map(Some)
                .collect(),
        }
    }

    /// The nodes of a variable and of all that it holds.
    pub fn roots(&self, variable: Binding) -> Vec<NodeId> {
        let (flow, mut objects) = (self.run.flow(), FxHashSet::default());
        let (mut roots, mut pending) = (FxHashSet::default(), vec![variable]);
        while let Some(next) = pending.pop().filter(|_| roots.len() < MAX_FOLLOWED_PARTS) {
            roots.extend(self.origin(next));
            if let Some(id) = next.value.object().filter(|&id| objects.insert(id)) {
                pending.extend(self.parts(id, MAX_FOLLOWED_PARTS).into_iter().flatten());
            }
        }
        let is_past = |node| flow.node(node).step < self.now;
        // A branch that has since skipped a write is why the variable still has its value.
        for node in flow.nodes().map(|it| it.0).filter(|&it| is_past(it)) {
            if flow
                .edges(node)
                .any(|it| it.kind() == EdgeKind::SkippedWrite && roots.contains(&it.target()))
            {
                roots.insert(node);
            }
        }
        roots.extend(
            flow.changes
                .iter()
                .filter(|(node, id)| objects.contains(id) && is_past(*node))
                .map(|it| it.0),
        );
        roots.into_iter().collect()
    }

    pub fn printed(&self, value: Value) -> Option<String> {
        let show = |value: Value| value.show(&self.run.trace.symbols).map(String::from);
        match value.object().filter(|&id| self.run.trace.objects[id].kind == ObjectKind::Array) {
            Some(id) => Some(self.joined(id, "[]", |it| show(it.value).unwrap_or("?".into()))),
            None => show(value),
        }
    }

    pub fn shown(&self, variable: Binding) -> String {
        let text = |it: Binding| spell(self.run, it.type_name, it.value);
        match variable.value.object() {
            Some(id) if self.run.trace.objects[id].kind == ObjectKind::Array => {
                self.joined(id, "[]", text)
            }
            Some(id) if !self.parts(id, 1).is_empty() => {
                format!(
                    "{} {}",
                    text(variable),
                    self.joined(id, "{}", |it| format!("{} = {}", self.name_of(&it), text(it)))
                )
            }
            _ => text(variable),
        }
    }

    fn joined(&self, id: ObjectId, brackets: &str, show: impl Fn(Binding) -> String) -> String {
        let mut parts: Vec<String> = self
            .parts(id, MAX_SHOWN_PARTS + 1)
            .into_iter()
            .map(|it| it.map_or("?".into(), &show))
            .collect();
        if let Some(more) = parts.get_mut(MAX_SHOWN_PARTS) {
            *more = "…".into();
        }
        format!("{}{}{}", &brackets[..1], parts.join(", "), &brackets[1..])
    }
}
