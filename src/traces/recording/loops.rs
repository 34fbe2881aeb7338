//! The loops of a method, and the places where an abridged recording can go on after a gap in one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::lang::jvm::{Code, FrameTable, MethodInfo, Op, Sort};

/// Stands for the exception on the stack of a handler.
pub const CAUGHT_SLOT: u16 = u16::MAX;

/// The last instruction of each loop, by its first.
pub struct Loops(BTreeMap<usize, usize>);

pub struct ResumePoint {
    /// Set if a loop starts here.
    pub loop_end: Option<usize>,
    /// Those that a loop may have changed.
    pub locals: Vec<(u16, Sort)>,
}

impl Loops {
    pub fn of(code: &Code) -> Self {
        let mut ends = BTreeMap::new();
        for (index, op) in code.ops() {
            ends.extend(op.targets().iter().filter(|&&it| it <= index).map(|&head| (head, index)));
        }
        // The condition of an inner loop may be the last jump back to the outer one.
        for head in ends.keys().rev().copied().collect::<Vec<_>>() {
            let end = ends.range(head..=ends[&head]).map(|(_, &end)| end).max();
            ends.extend(end.map(|end| (head, end)));
        }
        Self(ends)
    }

    pub fn at(&self, head: usize) -> Option<RangeInclusive<usize>> {
        Some(head..=*self.0.get(&head)?)
    }

    /// The head of each loop, and each instruction at which one is left.
    pub fn resume_points(&self, method: &MethodInfo, code: &Code) -> BTreeMap<usize, ResumePoint> {
        let mut points = BTreeMap::new();
        let Some(table) = FrameTable::of(method, code) else { return points };
        let loops = || self.0.iter().map(|(&head, &end)| head..=end);
        let changed: Vec<u16> = loops().flat_map(|body| stored_slots(code, body)).collect();
        let mut add = |index: usize, is_handler: bool| {
            let mut locals = table.locals(index);
            locals.retain(|(slot, _)| changed.contains(slot));
            locals.extend(is_handler.then_some((CAUGHT_SLOT, Sort::Reference)));
            let loop_end = self.0.get(&index).copied().filter(|_| !is_handler);
            points.insert(index, ResumePoint { loop_end, locals });
        };
        for body in loops().filter(|body| table.stack_height(*body.start()) == Some(0)) {
            let (head, end) = (*body.start(), *body.end());
            let jumps =
                code.instructions[body.clone()].iter().flat_map(|it| it.op.targets().to_vec());
            let next = code.instructions[end].op.falls_through().then_some(end + 1);
            for index in jumps.chain(next).filter(|it| !body.contains(it)).chain([head]) {
                if table.stack_height(index).is_none_or(|height| height == 0) {
                    add(index, false);
                }
            }
            // The handler of a `finally` may cover itself, and so must not hold more probes.
            for handler in code.handlers.iter().filter(|it| it.catches != 0) {
                if handler.covers.start <= end
                    && head < handler.covers.end
                    && !body.contains(&handler.start)
                {
                    add(handler.start, true);
                }
            }
        }
        points
    }
}

pub fn stored_slots(code: &Code, body: RangeInclusive<usize>) -> impl Iterator<Item = u16> {
    code.instructions[body].iter().filter_map(|it| match it.op {
        Op::Store(slot) | Op::Increment(slot, _) => Some(slot),
        _ => None,
    })
}

/// About how many steps lie between a jump back and its target. Arithmetic has no probes to count.
pub fn steps_per_turn(code: &Code, jump: usize) -> usize {
    const MAX_STEPS: usize = 8;
    let op = &code.instructions[jump].op;
    let head = op.targets().iter().copied().min().unwrap_or(jump);
    let lines = code.lines.iter().filter(|(start, _)| (head..=jump).contains(start)).count();
    lines.clamp(1, MAX_STEPS)
}
