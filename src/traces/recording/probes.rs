//! Where probes go. The rewriter and the replay must agree on this, so it is part of the
//! trace format.
//!
//! The replay computes arithmetic and branches itself. Probes report only what it cannot know:
//! values from the heap and from calls, and whether an instruction completed or threw.

use crate::lang::frameworks::chains::{self, ChainLink};
use crate::lang::frameworks::{AssertionCall, has_assertions};
use crate::lang::jvm::{
    ClassFile, Code, Constant, InvokeKind, Member, MethodDescriptor, MethodInfo, Op, Shuffle, Sort,
};

/// What reports that an instruction has completed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    None,
    Done,
    /// The value on top of the stack.
    Value(Sort),
    /// The object that a constructor is building, after its `super(...)` or `this(...)`.
    This,
}

/// The probe after each instruction. `None` if the code refers to constants that do not exist.
pub fn after_each(class: &ClassFile, method: &MethodInfo, code: &Code) -> Option<Vec<Probe>> {
    let value = |descriptor| Sort::of(descriptor).map_or(Probe::Done, Probe::Value);
    // For each `new` whose constructor has yet to run: whether it left a copy for us to see.
    let mut unbuilt = Vec::new();
    let probe = |(index, op): (usize, &Op)| {
        Some(match *op {
            Op::New(_) => {
                let next = &code.instructions.get(index + 1)?.op;
                unbuilt.push(*next == Op::Shuffle(Shuffle::Duplicate { words: 1, below: 0 }));
                Probe::None
            }
            Op::Invoke(_, callee) => match class.pool.member(callee)? {
                callee if callee.name != "<init>" => {
                    value(MethodDescriptor::parse(callee.descriptor)?.result)
                }
                _ => match unbuilt.pop() {
                    Some(true) => Probe::Value(Sort::Reference),
                    None if method.is_constructor() => Probe::This,
                    _ => Probe::Done,
                },
            },
            Op::Constant(constant) => match class.pool.constant(constant) {
                Constant::String(_) | Constant::Class(_) => Probe::Value(Sort::Reference),
                Constant::Other => {
                    value(class.pool.member(constant).map_or("L", |dynamic| dynamic.descriptor))
                }
                _ => Probe::None,
            },
            Op::GetStatic(field) | Op::GetField(field) => {
                value(class.pool.member(field)?.descriptor)
            }
            Op::LoadElement(sort) => Probe::Value(sort),
            Op::NewArray { .. } => Probe::Value(Sort::Reference),
            Op::ArrayLength | Op::InstanceOf => Probe::Value(Sort::Int),
            Op::PutStatic(_) | Op::PutField(_) | Op::StoreElement | Op::Cast => Probe::Done,
            _ => Probe::None,
        })
    };
    code.ops().map(probe).collect()
}

/// A jump that may go back has a probe before it, so that every loop counts towards the cap.
pub fn closes_loop(index: usize, op: &Op) -> bool {
    match op {
        Op::If { target, .. } | Op::Goto(target) => *target <= index,
        _ => op.targets().iter().any(|target| *target <= index),
    }
}

/// Whether the runtime is shown the arguments of a call, because it may be an assertion.
///
/// A test that extends `TestCase` or `Assert` names itself as the owner of their methods, and its
/// superclasses have not loaded yet. So the name decides, and the replay sorts out the rest.
pub fn shows_operands(class: &ClassFile, how: InvokeKind, callee: Member<'_>) -> bool {
    let owner = callee.owner.replace('/', ".");
    if how == InvokeKind::Virtual {
        let is_fluent = chains::is_fluent(callee.owner) || owner.ends_with("Assert");
        return (is_fluent || has_assertions(&owner))
            && chains::link(callee) != ChainLink::Description;
    }
    let is_declared = callee.owner == class.name && class.declares(callee.name);
    // Only the name is being tested, so any library and two arguments will do.
    let call = AssertionCall {
        owner: "org.testng.Assert",
        method: callee.name,
        arguments: 2,
        first_is_string: false,
    };
    how == InvokeKind::Static
        && !is_declared
        && chains::start(callee).is_none()
        && call.operands().is_some()
}
