//! What each instruction would write, in terms that can be looked up without running it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::lang::jvm::{Code, Constant, ConstantPool, MethodDescriptor, Op, Sort};

/// Paths longer than this are not worth following.
const MAX_FIELDS: usize = 4;

/// Where a value comes from. A `u16` is a local's slot or a pool index.
#[derive(Clone, Debug, PartialEq)]
pub enum AccessPath {
    Unknown,
    Local(u16),
    Static(u16),
    Field(Rc<AccessPath>, u16),
    /// The constant that the instruction of this index pushes.
    Constant(usize),
    /// A new array, with the instruction that pushed its length if that is a constant.
    NewArray(Option<usize>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Assign(AccessPath),
    Element { array: AccessPath, index: AccessPath },
    Call { callee: u16, has_receiver: bool, arguments: Vec<AccessPath> },
}

#[derive(Default)]
pub struct Effects {
    pub by_instruction: FxHashMap<usize, Effect>,
    /// The instructions that push an array initialiser's length and indexes, which are not in the source.
    pub implicit_constants: Vec<usize>,
}

/// A stack of places and their widths.
type Stack = Vec<(AccessPath, u16)>;

impl AccessPath {
    /// The local that this is reached from.
    pub fn root(&self) -> Option<u16> {
        match self {
            Self::Local(slot) => Some(*slot),
            Self::Field(owner, _) => owner.root(),
            _ => None,
        }
    }

    fn fields(&self) -> usize {
        if let Self::Field(owner, _) = self { owner.fields() + 1 } else { 0 }
    }
}

impl Effect {
    pub fn assigned_local(&self) -> Option<u16> {
        if let Self::Assign(AccessPath::Local(slot)) = self { Some(*slot) } else { None }
    }

    /// The same, with some of the places that it reads made unknown.
    pub fn without(&self, is_stale: impl Fn(&AccessPath) -> bool) -> Self {
        let keep =
            |place: &AccessPath| if is_stale(place) { AccessPath::Unknown } else { place.clone() };
        match self {
            Self::Assign(AccessPath::Local(_)) => self.clone(),
            Self::Assign(place) => Self::Assign(keep(place)),
            Self::Element { array, index } => {
                Self::Element { array: keep(array), index: keep(index) }
            }
            &Self::Call { callee, has_receiver, ref arguments } => {
                Self::Call { callee, has_receiver, arguments: arguments.iter().map(keep).collect() }
            }
        }
    }
}

impl Effects {
    /// One pass in code order is enough, as compilers leave the stack empty where loops close.
    pub fn of(code: &Code, pool: &ConstantPool) -> Self {
        const MAX_CARRIED: usize = 32;
        let mut effects = Self::default();
        let mut at_targets: FxHashMap<usize, Stack> = FxHashMap::default();
        let mut stack = Some(Stack::new());
        for (index, op) in code.ops() {
            let mut here = meet(stack, at_targets.remove(&index));
            if effects.simulate(index, op, &mut here, pool).is_none() {
                here.clear();
            }
            for target in op.targets().into_iter().filter(|_| here.len() < MAX_CARRIED) {
                let merged = meet(Some(here.clone()), at_targets.remove(&target));
                at_targets.insert(target, merged);
            }
            stack = op.falls_through().then_some(here);
        }
        effects.implicit_constants.sort_unstable();
        effects
    }

    fn simulate(
        &mut self,
        index: usize,
        op: &Op,
        stack: &mut Stack,
        pool: &ConstantPool,
    ) -> Option<()> {
        let mut pop = || stack.pop().map_or(AccessPath::Unknown, |(place, _)| place);
        let mut assign = |place| self.by_instruction.insert(index, Effect::Assign(place));
        let width = |field| Some(Sort::of(pool.member(field)?.descriptor)?.width());
        let pushed = match *op {
            Op::Null => Some((AccessPath::Constant(index), 1)),
            Op::Push(sort, _) => Some((AccessPath::Constant(index), sort.width())),
            Op::Constant(constant) => {
                let is_wide =
                    matches!(pool.constant(constant), Constant::Long(_) | Constant::Double(_));
                Some((AccessPath::Constant(index), 1 + u16::from(is_wide)))
            }
            Op::Load(sort, slot) => Some((AccessPath::Local(slot), sort.width())),
            Op::GetStatic(field) => Some((AccessPath::Static(field), width(field)?)),
            Op::GetField(field) => Some((field_of(pop(), field), width(field)?)),
            Op::NewArray { dimensions: 1 } => {
                Some((AccessPath::NewArray(constant_index(&pop())), 1))
            }
            Op::Increment(slot, _) => assign(AccessPath::Local(slot)).and(None),
            Op::Store(slot) => {
                pop();
                assign(AccessPath::Local(slot)).and(None)
            }
            Op::PutStatic(field) => {
                pop();
                assign(AccessPath::Static(field)).and(None)
            }
            Op::PutField(field) => {
                pop();
                assign(field_of(pop(), field)).and(None)
            }
            Op::StoreElement => {
                let (_value, position, array) = (pop(), pop(), pop());
                self.store_element(index, array, position);
                None
            }
            Op::Shuffle(shuffle) => return shuffle.apply(stack, |(_, width)| *width),
            Op::Invoke(invocation, callee) => {
                let member = pool.member(callee)?;
                let signature = MethodDescriptor::parse(member.descriptor)?;
                let has_receiver = invocation.has_receiver();
                let count = signature.parameters.len() + usize::from(has_receiver);
                let mut arguments: Vec<AccessPath> = (0..count).map(|_| pop()).collect();
                arguments.reverse();
                let boxed = arguments.first().filter(|_| member.is_boxing()).cloned();
                self.by_instruction.insert(index, Effect::Call { callee, has_receiver, arguments });
                Sort::of(signature.result)
                    .map(|it| (boxed.unwrap_or(AccessPath::Unknown), it.width()))
            }
            _ => {
                let (operands, result) = shape(op);
                (0..operands).for_each(|_| drop(pop()));
                result.map(|sort| (AccessPath::Unknown, sort.width()))
            }
        };
        stack.extend(pushed);
        Some(())
    }

    fn store_element(&mut self, at: usize, array: AccessPath, index: AccessPath) {
        if let AccessPath::NewArray(length) = array {
            self.implicit_constants.extend(length.into_iter().chain(constant_index(&index)));
        } else {
            self.by_instruction.insert(at, Effect::Element { array, index });
        }
    }
}

fn field_of(owner: AccessPath, field: u16) -> AccessPath {
    if owner.fields() < MAX_FIELDS {
        AccessPath::Field(Rc::new(owner), field)
    } else {
        AccessPath::Unknown
    }
}

fn constant_index(place: &AccessPath) -> Option<usize> {
    if let AccessPath::Constant(index) = place { Some(*index) } else { None }
}

fn meet(one: Option<Stack>, other: Option<Stack>) -> Stack {
    match (one, other) {
        (Some(one), Some(other)) => {
            let pairs = one.into_iter().zip(other);
            pairs.map(|(a, b)| if a == b { a } else { (AccessPath::Unknown, a.1) }).collect()
        }
        (one, other) => one.or(other).unwrap_or_default(),
    }
}

/// How many values an instruction that writes nothing pops, and what it pushes.
fn shape(op: &Op) -> (u8, Option<Sort>) {
    match *op {
        Op::LoadElement(sort) | Op::Arithmetic(_, sort) => (2, Some(sort)),
        Op::Negate(sort) | Op::Convert(sort) => (1, Some(sort)),
        Op::Narrow(_) | Op::ArrayLength | Op::InstanceOf => (1, Some(Sort::Int)),
        Op::Compare(_) => (2, Some(Sort::Int)),
        Op::If { operands, .. } => (operands, None),
        Op::Switch { .. } | Op::Monitor => (1, None),
        Op::New(_) => (0, Some(Sort::Reference)),
        Op::NewArray { dimensions } => (dimensions, Some(Sort::Reference)),
        _ => (0, None),
    }
}
