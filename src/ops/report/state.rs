//! What a trace holds beyond its steps: the variables at one step, and the dependence graph.

use std::io::{self, Write};

use super::steps::location;
use crate::base::display::abbreviate;
use crate::traces::trace::{
    Binding, NodeId, ObjectId, ObjectKind, Role, Run, State, StepId, Trace, Value,
};

/// Of an array, only this many elements are listed.
const MAX_ELEMENTS: u32 = 20;

/// The call stack as a step began, with each frame's variables and the fields that they hold.
pub fn state_text(run: &Run, step: StepId, out: &mut impl Write) -> io::Result<()> {
    let (trace, state) = (&run.trace, run.state_at(step));
    for frame in state.stack() {
        writeln!(out, "{}", location(trace, frame))?;
        if let Some(this) = state.this(frame) {
            writeln!(out, "  this = {}", shown(trace, trace.objects[this].value))?;
            members(trace, state, this, out)?;
        }
        let statics = state.statics(trace.site_of(frame).class);
        for variable in state.locals(frame).into_iter().chain(statics) {
            writeln!(out, "  {}", declaration(trace, variable))?;
            if let Some(object) = variable.value.object() {
                members(trace, state, object, out)?;
            }
        }
    }
    Ok(())
}

fn members(trace: &Trace, state: State, id: ObjectId, out: &mut impl Write) -> io::Result<()> {
    let object = trace.objects[id];
    if object.kind != ObjectKind::Array {
        let mut fields = state.fields(id).into_iter();
        return fields.try_for_each(|field| writeln!(out, "    {}", declaration(trace, field)));
    }
    (0..object.length.min(MAX_ELEMENTS)).try_for_each(|index| {
        let value = state.element(id, index).map_or(Value::Unknown, |element| element.value);
        writeln!(out, "    [{index}] = {}", shown(trace, value))
    })
}

fn declaration(trace: &Trace, variable: Binding) -> String {
    let [name, type_name] = [variable.name, variable.type_name].map(|it| &trace.symbols[it]);
    let step = variable.node.map(|node| trace.flow.node(node).step);
    let origin = step.map(|step| format!("  (from {})", location(trace, step))).unwrap_or_default();
    let (type_name, name) = (abbreviate(type_name), abbreviate(name));
    format!("{type_name} {name} = {}{origin}", shown(trace, variable.value))
}

/// Each node of the dependence graph, with its edges.
pub fn flow_text(trace: &Trace, out: &mut impl Write) -> io::Result<()> {
    for (id, node) in trace.flow.nodes() {
        let role = match node.role {
            Role::Constant { .. } | Role::Written { .. } => "constant".into(),
            Role::NewArray { .. } => "new array".into(),
            Role::Supplied { .. } => "supplied".into(),
            Role::Stored(name) => format!("store {}", abbreviate(&trace.symbols[name])),
            Role::StoredElement => "store element".into(),
            Role::Returned => "return".into(),
            Role::Branch => "branch".into(),
            Role::Derived => "derived".into(),
        };
        let (place, value) = (location(trace, node.step), shown(trace, node.value));
        writeln!(out, "#{} {place} {role} {value}{}", id.index(), edges(trace, id))?;
    }
    Ok(())
}

fn edges(trace: &Trace, node: NodeId) -> String {
    let edges = trace.flow.edges(node);
    edges.map(|edge| format!("  {:?} #{}", edge.kind(), edge.target().index())).collect()
}

fn shown(trace: &Trace, value: Value) -> String {
    value.show(&trace.symbols).map_or("?".into(), |text| abbreviate(&text))
}
