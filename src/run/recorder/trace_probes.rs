//! The probes that record a trace. They call `Probes.java`.

use std::collections::BTreeMap;

use crate::lang::jvm::{ClassFile, Code, InvokeKind, MethodDescriptor, MethodInfo, Op, Sort};
use crate::lang::rewriter::{Assembler, Probes, Rewritten, rewrite};
use crate::traces::recording::loops::{CAUGHT_SLOT, Loops, ResumePoint, steps_per_turn};
use crate::traces::recording::probes::{self, Probe};

const RUNTIME: &str = "jglean/Probes";
/// No assertion has its actual or expected value at a later position.
const MAX_OPERANDS: usize = 4;

pub struct Instrumented {
    pub class: Rewritten,
    pub lacks_lines: bool,
    pub lacks_names: bool,
}

/// Methods are numbered from `first_method` in file order. `None` if the constant pool overflows.
pub fn instrument(
    class: &ClassFile,
    original: &[u8],
    first_method: usize,
    is_abridged: bool,
    is_test: &dyn Fn(&MethodInfo) -> bool,
) -> Option<Instrumented> {
    let (mut has_lines, mut has_names, mut has_locals) = (false, false, false);
    let class = rewrite(class, original, |index, method, code, class| {
        has_lines |= !code.lines.is_empty();
        has_names |= !code.variables.is_empty();
        has_locals |= !method.is_static;
        let (number, is_test) = (first_method + index, is_test(method));
        let after = probes::after_each(class, method, code)?;
        let points = is_abridged.then(|| Loops::of(code).resume_points(method, code));
        let resume_points = points.unwrap_or_default();
        Some(Box::new(TraceProbes { class, method, code, number, is_test, after, resume_points }))
    })?;
    let (lacks_lines, lacks_names) = (has_locals && !has_lines, has_locals && !has_names);
    Some(Instrumented { class, lacks_lines, lacks_names })
}

struct TraceProbes<'a> {
    class: &'a ClassFile,
    method: &'a MethodInfo,
    code: &'a Code,
    /// What events call the method.
    number: usize,
    is_test: bool,
    after: Vec<Probe>,
    resume_points: BTreeMap<usize, ResumePoint>,
}

impl Probes for TraceProbes<'_> {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        out.push(self.number);
        out.call(RUNTIME, "enter", "(I)V");
        if !self.method.is_static && !self.method.is_constructor() {
            report_local(out, Sort::Reference, 0);
        }
        let mut slot = u16::from(!self.method.is_static);
        for sort in MethodDescriptor::parse(&self.method.descriptor)?.sorts() {
            report_local(out, sort, slot);
            slot = slot.checked_add(sort.width())?;
        }
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        if let Some(point) = self.resume_points.get(&index) {
            offer_locals(out, index, point);
        }
        match &self.code.instructions[index].op {
            Op::Return(_) => {
                if self.is_test {
                    out.call(RUNTIME, "settle", "()V");
                }
                out.push(self.number);
                out.call(RUNTIME, "exit", "(I)V");
            }
            &Op::Invoke(how, callee) if self.shows_operands(how, callee) => {
                self.show_operands(out, how, callee)?
            }
            op if probes::closes_loop(index, op) => {
                out.push(steps_per_turn(self.code, index));
                out.call(RUNTIME, "turn", "(I)V");
            }
            _ => {}
        }
        Some(())
    }

    fn after(&mut self, out: &mut Assembler<'_>, index: usize) {
        if let Op::Invoke(how, callee) = self.code.instructions[index].op
            && self.shows_operands(how, callee)
        {
            out.call(RUNTIME, "checked", "()V");
        }
        match self.after[index] {
            Probe::None => {}
            Probe::Done => out.call(RUNTIME, "done", "()V"),
            Probe::Value(sort) => {
                out.duplicate(sort);
                report(out, sort);
            }
            Probe::This => report_local(out, Sort::Reference, 0),
        }
    }

    fn on_catch(&mut self, out: &mut Assembler<'_>, handler: usize) {
        out.duplicate(Sort::Reference);
        out.push(self.number);
        out.push(handler);
        out.call(RUNTIME, "caught", "(Ljava/lang/Throwable;II)V");
    }

    fn on_unwind(&mut self, out: &mut Assembler<'_>) {
        out.duplicate(Sort::Reference);
        out.push(self.number);
        out.call(RUNTIME, "unwound", "(Ljava/lang/Throwable;I)V");
    }

    fn super_call(&self) -> Option<usize> {
        let mut calls = (0..self.after.len()).filter(|&index| self.after[index] == Probe::This);
        calls.next().filter(|_| calls.next().is_none())
    }
}

impl TraceProbes<'_> {
    /// Whether this call may be an assertion.
    fn shows_operands(&self, how: InvokeKind, callee: u16) -> bool {
        self.class.pool.member(callee).is_some_and(|it| probes::shows_operands(self.class, how, it))
    }

    /// Lets the runtime print what an assertion compares. The receiver has position 0.
    fn show_operands(&self, out: &mut Assembler<'_>, how: InvokeKind, callee: u16) -> Option<()> {
        let descriptor = MethodDescriptor::parse(self.class.pool.member(callee)?.descriptor)?;
        let receiver = how.has_receiver().then_some(Sort::Reference);
        let arguments = out.spill(receiver.into_iter().chain(descriptor.sorts()))?;
        out.call(RUNTIME, "asserting", "()V");
        let positions = arguments.iter().enumerate().take(MAX_OPERANDS);
        for (position, &(_, slot)) in positions.filter(|(_, (sort, _))| *sort == Sort::Reference) {
            out.load(Sort::Reference, slot);
            if position == 0 && how.has_receiver() {
                out.call(RUNTIME, "receiver", "(Ljava/lang/Object;)V");
            } else {
                out.push(position);
                out.call(RUNTIME, "operand", "(Ljava/lang/Object;I)V");
            }
        }
        out.unspill(&arguments);
        Some(())
    }
}

fn offer_locals(out: &mut Assembler<'_>, index: usize, point: &ResumePoint) {
    for number in [index, point.loop_end.unwrap_or(0), point.locals.len()] {
        out.push(number);
    }
    out.call(RUNTIME, "arrive", "(III)V");
    for &(slot, sort) in &point.locals {
        if slot == CAUGHT_SLOT {
            out.duplicate(sort)
        } else {
            out.load(sort, slot)
        }
        out.push(slot.into());
        let descriptors = ["(II)V", "(JI)V", "(FI)V", "(DI)V", "(Ljava/lang/Object;I)V"];
        out.call(RUNTIME, "local", descriptors[sort as usize]);
    }
}

fn report_local(out: &mut Assembler<'_>, sort: Sort, slot: u16) {
    out.load(sort, slot);
    report(out, sort);
}

/// Pops a value and logs it.
fn report(out: &mut Assembler<'_>, sort: Sort) {
    let descriptors = ["(I)V", "(J)V", "(F)V", "(D)V", "(Ljava/lang/Object;)V"];
    out.call(RUNTIME, "value", descriptors[sort as usize]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::progress::Unwatched;
    use crate::run::Jdk;
    use crate::run::{jars, verifier};

    #[test]
    #[ignore = "needs a JDK and the jars that .ci/suites/recorder.sh fetches"]
    fn instrumented_libraries_pass_the_verifier() {
        let jdk = Jdk::find().unwrap();
        verifier::assert_verifies(&jdk, &jars::agent(&jdk, &Unwatched).unwrap(), |class, bytes| {
            instrument(class, bytes, 0, true, &|_| false).unwrap().class.bytes
        });
    }
}
