//! The probes of a class on the class path. Most call `Coverage.java` or `Faults.java`.
//!
//! A probe cannot branch, so it turns a branch by replacing what the branch compares.

use super::gates::GUARD;
use super::jdk_calls::CallingClass;
use super::sites::{ChangedLines, MethodSites, Numbering, ProbeSite, operator_sign};
use super::statics::{Memo, StaticProbes};
use super::tally::CoverageTally;
use super::{Hazard, accidents, guards};
use crate::lang::frameworks::plumbing::is_logging;
use crate::lang::jvm::{
    ClassFile, Code, InvokeKind, Member, MethodDescriptor, MethodInfo, Op, Sort,
};
use crate::lang::rewriter::{Assembler, Probes, rewrite};

const COVERAGE: &str = "jglean/runtime/Coverage";
const FAULTS: &str = "jglean/runtime/Faults";
const READS: &str = "jglean/runtime/Reads";
const OBJECT: &str = "Ljava/lang/Object;";
/// Methods whose two operands are worth steering towards each other.
const COMPARING: &[&str] = &[
    "equals",
    "equalsIgnoreCase",
    "contentEquals",
    "startsWith",
    "endsWith",
    "contains",
    "containsKey",
    "get",
    "indexOf",
    "lastIndexOf",
    "compareTo",
    "matcher",
    "split",
    "valueOf",
];

/// What the guards must know of a class as a whole.
#[derive(Default)]
pub struct ClassTraits {
    pub caller: CallingClass,
    pub memos: Vec<Memo>,
    /// The JVM's own thread would run it, some time after the test.
    pub has_harmful_finalizer: bool,
    pub changed: ChangedLines,
}

/// Adds all probes to a class under test, and appends its sites to those of the others.
pub fn instrument_target(
    class: &ClassFile,
    bytes: &[u8],
    traits: &ClassTraits,
    sites: &mut Vec<ProbeSite>,
    tally: &mut CoverageTally,
) -> Option<Vec<u8>> {
    instrument(class, bytes, traits, Numbering::Own(sites, tally, &traits.changed))
}

/// Adds the guards to any other class, and enough probes to steer through it.
pub fn instrument_other(
    class: &ClassFile,
    bytes: &[u8],
    traits: &ClassTraits,
    target_sites: usize,
) -> Option<Vec<u8>> {
    instrument(class, bytes, traits, Numbering::hashed(class, target_sites))
}

fn instrument(
    class: &ClassFile,
    bytes: &[u8],
    traits: &ClassTraits,
    mut numbering: Numbering<'_>,
) -> Option<Vec<u8>> {
    let rewritten = rewrite(class, bytes, |_, method, code, class| {
        Some(Box::new(SearchProbes {
            class,
            caller: traits.caller.clone(),
            method,
            code,
            sites: numbering.number(class, method, code),
            statics: StaticProbes::new(
                (class, method, code),
                &traits.memos,
                traits.caller.is_library,
            ),
            is_barred: traits.has_harmful_finalizer && method.is_constructor(),
            operands: Vec::new(),
        }))
    });
    Some(rewritten?.bytes)
}

struct SearchProbes<'a> {
    class: &'a ClassFile,
    caller: CallingClass,
    method: &'a MethodInfo,
    code: &'a Code,
    sites: MethodSites,
    statics: StaticProbes<'a>,
    is_barred: bool,
    /// Where `before` put the operands of an arithmetic instruction.
    operands: Vec<(Sort, u16)>,
}

impl Probes for SearchProbes<'_> {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        if self.statics.is_initializer() {
            self.statics.enter_initializer(out);
        } else if self.is_barred {
            guards::stop(out, Hazard::Thread);
        } else {
            out.call(GUARD, "tick", "()V");
        }
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        let op = &self.code.instructions[index].op;
        if op.targets().iter().any(|&target| target <= index) {
            out.call(GUARD, "tick", "()V");
        }
        if let Some(&(_, site)) = self.sites.changes.iter().find(|it| it.0 == index) {
            hit(out, site, 0);
        }
        self.statics.before(out, index, op);
        match *op {
            Op::NewArray { .. } => {
                out.duplicate(Sort::Int);
                out.call(GUARD, "allocate", "(I)V");
            }
            Op::GetField(field) => self.field_read(out, &self.class.pool.member(field)?),
            Op::Compare(_) => self.wide_comparison(out, index)?,
            Op::Invoke(InvokeKind::Dynamic, site) => {
                let pool = &self.class.pool;
                for it in pool.dynamic(site)?.arguments.iter().filter_map(|&it| pool.handle(it)) {
                    let is_static = !it.has_receiver && it.member.name != "<init>";
                    guards::before_use(out, &it.member, is_static, &self.caller);
                }
            }
            Op::Invoke(kind, callee) => {
                let callee = self.class.pool.member(callee)?;
                guards::before_use(out, &callee, kind == InvokeKind::Static, &self.caller);
                guards::before_call(out, &callee, kind, &self.caller)?;
                self.comparing_call(out, index, kind, &callee)?;
            }
            _ => {}
        }
        if !op.falls_through() {
            self.mark(out, index);
        }
        self.sites.at[index].map_or(Some(()), |site| self.before_site(out, index, site))
    }

    fn after(&mut self, out: &mut Assembler<'_>, index: usize) {
        let op = &self.code.instructions[index].op;
        if let Op::Invoke(_, used) | Op::GetStatic(used) = *op
            && let Some(used) = self.class.pool.member(used)
        {
            guards::after_use(out, &used, &self.caller);
            if matches!(op, Op::Invoke(..)) {
                self.statics.after_call(out, &used);
            }
        }
        accidents::after(out, (self.class, self.code), index, self.sites.is_own);
        if op.falls_through() {
            self.mark(out, index);
        }
        let Some(site) = self.sites.at[index] else { return };
        match *op {
            Op::Arithmetic(_, sort) => {
                self.operands.iter().for_each(|&(sort, slot)| out.load(sort, slot));
                let (left, right) = (sort.descriptor(), self.operands[1].0.descriptor());
                out.push(site);
                out.call(FAULTS, "math", &format!("({left}{left}{right}I){left}"));
            }
            Op::Negate(sort) => transform(out, "negated", sort, site),
            Op::Increment(slot, _) => {
                out.load(Sort::Int, slot);
                transform(out, "incremented", Sort::Int, site);
                out.store(Sort::Int, slot);
            }
            Op::Invoke(..) => hit(out, site, 1),
            _ => {}
        }
    }

    fn on_catch(&mut self, out: &mut Assembler<'_>, handler: usize) {
        if let Some(&(_, site)) = self.sites.handlers.iter().find(|it| it.0 == handler) {
            hit(out, site, 0);
            accidents::on_catch(out);
        }
    }

    fn on_unwind(&mut self, out: &mut Assembler<'_>) {
        self.statics.leave_initializer(out);
    }

    fn super_call(&self) -> Option<usize> {
        None
    }

    fn watches_unwinding(&self) -> bool {
        self.statics.is_initializer()
    }
}

impl SearchProbes<'_> {
    fn mark(&self, out: &mut Assembler<'_>, index: usize) {
        if let Some(&Some(mark)) = self.sites.marks.get(index) {
            out.push(mark);
            out.call(COVERAGE, "pass", "(I)V");
        }
    }

    /// Tells the search which properties of its values matter. Long methods seldom belong to values.
    fn field_read(&self, out: &mut Assembler<'_>, field: &Member<'_>) {
        let longest = if self.caller.is_library { 20 } else { 200 };
        let is_of_value = match self.sites.is_own {
            true => field.owner != self.class.name,
            false => self.code.instructions.len() <= longest && !is_logging(field.owner),
        };
        if is_of_value && !field.name.contains('$') {
            out.duplicate(Sort::Reference);
            out.push_text(field.name);
            out.call(READS, "add", &format!("({OBJECT}{OBJECT})V"));
        }
    }

    fn before_site(&mut self, out: &mut Assembler<'_>, index: usize, site: usize) -> Option<()> {
        match self.code.instructions[index].op {
            Op::If { operands, .. } => {
                let is_reference = self.code.compares_references(index);
                let zero = |out: &mut Assembler<'_>| {
                    if is_reference { out.push_null() } else { out.push(0) }
                };
                if operands == 1 {
                    zero(out);
                }
                out.push(site);
                match is_reference {
                    true => out.call(COVERAGE, "same", &format!("({OBJECT}{OBJECT}I){OBJECT}")),
                    false => out.call(COVERAGE, "branch", "(III)I"),
                }
                if operands == 2 {
                    zero(out);
                }
            }
            Op::Switch { .. } => {
                out.duplicate(Sort::Int);
                out.push(site);
                out.call(COVERAGE, "select", "(II)V");
            }
            Op::Arithmetic(operator, sort) => {
                let is_shift = matches!(operator_sign(operator), "<<" | ">>");
                self.operands = out.spill([sort, if is_shift { Sort::Int } else { sort }])?;
                self.operands.iter().for_each(|&(sort, slot)| out.load(sort, slot));
            }
            Op::Return(Some(sort)) => {
                transform(out, "returned", sort, site);
                let result = self.method.descriptor.rsplit(')').next()?;
                if sort == Sort::Reference {
                    out.cast(
                        result.strip_prefix('L').map_or(result, |it| it.trim_end_matches(';')),
                    );
                }
            }
            Op::Invoke(InvokeKind::Virtual, callee) => {
                let callee = self.class.pool.member(callee)?;
                let arguments = out.spill(MethodDescriptor::parse(callee.descriptor)?.sorts())?;
                transform(out, "receiver", Sort::Reference, site);
                out.cast(callee.owner);
                out.unspill(&arguments);
            }
            Op::Invoke(..) | Op::Return(None) | Op::Throw => hit(out, site, 0),
            _ => {}
        }
        Some(())
    }

    /// The branch after `lcmp` and its like sees only a sign, so this reports the operands.
    fn wide_comparison(&self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        const LCMP: u8 = 148;
        let (Some(site), Op::If { .. }) =
            (self.sites.at[index + 1], &self.code.instructions[index + 1].op)
        else {
            return Some(());
        };
        let sorts = [Sort::Long, Sort::Float, Sort::Float, Sort::Double, Sort::Double];
        let sort = sorts[usize::from(self.code.encoded(index)[0] - LCMP)];
        report_operands(out, [sort, sort], "compare", site)
    }

    fn comparing_call(
        &self,
        out: &mut Assembler<'_>,
        index: usize,
        kind: InvokeKind,
        callee: &Member<'_>,
    ) -> Option<()> {
        let parses_truth = (callee.owner, callee.name) == ("java/lang/Boolean", "parseBoolean");
        if !COMPARING.contains(&callee.name) && !parses_truth {
            return Some(());
        }
        let receiver = kind.has_receiver().then_some(Sort::Reference);
        let sorts: Vec<_> = receiver
            .into_iter()
            .chain(MethodDescriptor::parse(callee.descriptor)?.sorts())
            .collect();
        // It counts as part of the branch that it most likely decides.
        let next = self.sites.at[index..]
            .iter()
            .zip(&self.code.instructions[index..])
            .take(4)
            .find(|(_, it)| matches!(it.op, Op::If { .. }));
        let site = next
            .and_then(|(site, _)| *site)
            .filter(|_| self.sites.is_own)
            .unwrap_or(i32::MAX as usize);
        match sorts[..] {
            _ if parses_truth => {
                out.duplicate(Sort::Reference);
                out.push(site);
                out.call(COVERAGE, "parsed", &format!("({OBJECT}I)V"));
                Some(())
            }
            [Sort::Reference, Sort::Reference] => {
                report_operands(out, [Sort::Reference; 2], "operands", site)
            }
            [Sort::Reference, Sort::Int] if callee.owner == "java/lang/String" => {
                report_operands(out, [Sort::Reference, Sort::Int], "sought", site)
            }
            _ => Some(()),
        }
    }
}

fn hit(out: &mut Assembler<'_>, site: usize, outcome: usize) {
    out.push(site);
    out.push(outcome);
    out.call(COVERAGE, "hit", "(II)V");
}

/// Passes the top of the stack through a method of `Faults`.
fn transform(out: &mut Assembler<'_>, probe: &str, sort: Sort, site: usize) {
    out.push(site);
    out.call(FAULTS, probe, &format!("({0}I){0}", sort.descriptor()));
}

fn report_operands(
    out: &mut Assembler<'_>,
    sorts: [Sort; 2],
    probe: &str,
    site: usize,
) -> Option<()> {
    let operands = out.spill(sorts)?;
    operands.iter().for_each(|&(sort, slot)| out.load(sort, slot));
    out.push(site);
    out.call(COVERAGE, probe, &format!("({}{}I)V", sorts[0].descriptor(), sorts[1].descriptor()));
    operands.iter().for_each(|&(sort, slot)| out.load(sort, slot));
    Some(())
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
        let runtime =
            jars::cached_jar(&jdk, crate::testgen::generate::RUNTIME, "".as_ref(), "", &Unwatched)
                .unwrap();
        verifier::assert_verifies(&jdk, &runtime, |class, bytes| {
            let memos = crate::testgen::generate::statics::memos(class, bytes, &[]);
            let traits = ClassTraits { memos, ..ClassTraits::default() };
            instrument_target(class, bytes, &traits, &mut Vec::new(), &mut CoverageTally::default())
                .unwrap()
        });
    }
}
