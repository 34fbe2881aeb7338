//! The probes that let one loaded class play all its mutants. They call `Mutants.java`.

use std::collections::BTreeSet;

use crate::lang::jvm::{
    ClassFile, Code, Comparison, InvokeKind, MethodDescriptor, Op, Shuffle, Sort,
};
use crate::lang::rewriter::{Assembler, Probes, rewrite};
use crate::traces::recording::probes::closes_loop;

const RUNTIME: &str = "jglean/Mutants";
const MAX_SITES: usize = 32768;

const EQUAL: usize = 0;
const NOT_EQUAL: usize = 1;
const LESS: usize = 2;
const GREATER_OR_EQUAL: usize = 3;
const GREATER: usize = 4;

/// A place in the bytecode that is counted, and that a mutant may change.
pub struct MutationSite {
    /// With dots.
    pub class: String,
    pub line: u32,
    pub kind: MutationKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MutationKind {
    /// The start of a line, which is only counted.
    Line,
    Branch,
    /// A call of this method, whose result nothing needs.
    Call(String),
    /// A small `int` that the code spells out, which may also be a `boolean` or a `char`.
    Constant(i16),
}

/// Adds the sites on these `lines` to `sites`. All methods count their steps.
pub fn instrument(
    (class, original): (&ClassFile, &[u8]),
    lines: &BTreeSet<u32>,
    sites: &mut Vec<MutationSite>,
) -> Option<Vec<u8>> {
    let rewritten = rewrite(class, original, |_, _, code, class| {
        let mut probes = MutantProbes { class, code, sites: Vec::new() };
        for index in 0..code.instructions.len() {
            let (line, mut own) = (u32::from(code.line_of(index)), Vec::new());
            if lines.contains(&line) {
                let starts_line = code.lines.iter().any(|it| it.0 == index);
                let kinds = [starts_line.then_some(MutationKind::Line), probes.kind_at(index)];
                for kind in kinds.into_iter().flatten().take(MAX_SITES - sites.len()) {
                    own.push((sites.len(), kind.clone()));
                    sites.push(MutationSite { class: class.name.replace('/', "."), line, kind });
                }
            }
            probes.sites.push(own);
        }
        Some(Box::new(probes))
    });
    Some(rewritten?.bytes)
}

struct MutantProbes<'a> {
    class: &'a ClassFile,
    code: &'a Code,
    /// For each instruction, the numbers of its sites.
    sites: Vec<Vec<(usize, MutationKind)>>,
}

/// What leaving a call out takes off the stack, and what it puts there instead.
struct Omission {
    operands: Vec<Sort>,
    result: Option<Sort>,
}

impl MutantProbes<'_> {
    fn op(&self, index: usize) -> Option<&Op> {
        self.code.instructions.get(index).map(|it| &it.op)
    }

    fn kind_at(&self, index: usize) -> Option<MutationKind> {
        let name = |member: u16| Some(self.class.pool.member(member)?.name.to_owned());
        match *self.op(index)? {
            Op::If { .. } => Some(MutationKind::Branch),
            Op::Invoke(_, callee) if self.omission(index).is_some() => {
                Some(MutationKind::Call(name(callee)?))
            }
            Op::Push(Sort::Int, value) => Some(MutationKind::Constant(value)),
            _ => None,
        }
    }

    /// `None` unless the instruction is a call whose result nothing needs.
    fn omission(&self, index: usize) -> Option<Omission> {
        let &Op::Invoke(how, callee) = self.op(index)? else { return None };
        let callee = self.class.pool.member(callee)?;
        if how == InvokeKind::Dynamic || callee.name == "<init>" || callee.name.contains('$') {
            return None;
        }
        let descriptor = MethodDescriptor::parse(callee.descriptor)?;
        let result = Sort::of(descriptor.result);
        if result.is_none() || matches!(self.op(index + 1), Some(Op::Shuffle(Shuffle::Pop(_)))) {
            let receiver = how.has_receiver().then_some(Sort::Reference);
            let operands = receiver.into_iter().chain(descriptor.sorts()).collect();
            return Some(Omission { operands, result });
        }
        // In a chain of calls the receiver stays, and stands for the result.
        let is_chained = how.has_receiver() && descriptor.result == format!("L{};", callee.owner);
        is_chained.then(|| Omission { operands: descriptor.sorts().collect(), result: None })
    }

    /// Swaps the operands of a branch for some that make it go where the runtime says.
    fn steer(&self, out: &mut Assembler<'_>, index: usize, site: usize) -> Option<()> {
        let &Op::If { comparison, operands, .. } = self.op(index)? else { return None };
        let is_of_references = self.code.compares_references(index);
        let zero = if is_of_references { Sort::Reference } else { Sort::Int };
        if operands == 1 {
            out.push_zero(zero);
        }
        out.push(match comparison {
            Comparison::Equal => EQUAL,
            Comparison::NotEqual => NOT_EQUAL,
            Comparison::Less => LESS,
            Comparison::GreaterOrEqual => GREATER_OR_EQUAL,
            Comparison::Greater => GREATER,
            Comparison::LessOrEqual => GREATER + 1,
        });
        out.push(site);
        let operand = zero.descriptor();
        out.call(RUNTIME, "compare", &format!("({operand}{operand}II){operand}"));
        if operands == 2 {
            out.push_zero(zero);
        }
        Some(())
    }
}

impl Probes for MutantProbes<'_> {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        out.call(RUNTIME, "step", "()V");
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        if closes_loop(index, self.op(index)?) {
            out.call(RUNTIME, "step", "()V");
        }
        for (site, kind) in &self.sites[index] {
            match kind {
                MutationKind::Line => {
                    out.push(*site);
                    out.call(RUNTIME, "line", "(I)V");
                }
                MutationKind::Branch => self.steer(out, index, *site)?,
                MutationKind::Call(_) => {
                    let Omission { operands, result } = self.omission(index)?;
                    out.push(*site);
                    out.call(RUNTIME, "skips", "(I)Z");
                    out.skip_if(self.code.encoded(index).len(), &operands, result);
                }
                MutationKind::Constant(_) => {}
            }
        }
        Some(())
    }

    fn after(&mut self, out: &mut Assembler<'_>, index: usize) {
        if let Some((site, MutationKind::Constant(_))) = self.sites[index].last() {
            out.push(*site);
            out.call(RUNTIME, "number", "(II)I");
        }
    }

    fn watches_unwinding(&self) -> bool {
        false
    }
}
