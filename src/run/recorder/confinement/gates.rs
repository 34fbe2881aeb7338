//! Puts probes into the classes of the JDK and of frameworks, as tables of gates say.

use anyhow::{Context, Result, ensure};

use crate::lang::jvm::{ClassFile, Code, MethodDescriptor, MethodInfo, Op, Sort};
use crate::lang::rewriter::{Assembler, Probes, rewrite};

/// Some methods of the JDK, and their probe. Tables cover every JDK since 8, so each JDK lacks
/// some of the methods.
#[derive(Clone, Copy)]
pub struct JdkGate {
    /// The start of a class's name. A `;` ends a whole name.
    pub class: &'static str,
    /// Names, each perhaps with the start of its descriptor. None means all.
    pub methods: &'static [&'static str],
    pub at: At,
    /// The class and the name of the static method that is called there.
    pub probe: (&'static str, &'static str),
    pub operands: &'static [ProbeOperand],
}

/// Where in a method a probe goes. All but the first three give it a value before its operands, and
/// go on with what it returns.
#[derive(Clone, Copy)]
pub enum At {
    Entry,
    Exit,
    /// Where an object is returned. The probe gets that before its operands.
    Returned,
    Result,
    /// The parameter of this index, on entry.
    Argument(usize),
    /// Each result of a call of the method of this name, or each read of such a static field.
    ValueOf(&'static str),
    ArrayLength,
}

#[derive(Clone, Copy)]
pub enum ProbeOperand {
    This,
    /// Counted from 0, without `this`.
    Parameter(usize),
    Number(usize),
    Text(&'static str),
}

/// The start of each class's name, with commas between them, for `Gates.install`.
pub fn gated_classes(gates: &[JdkGate]) -> String {
    let classes = std::collections::BTreeSet::from_iter(gates.iter().map(|gate| gate.class));
    Vec::from_iter(classes).join(",")
}

/// Fails rather than leave a gate open.
pub fn install(gates: &[JdkGate], bytes: &[u8]) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes).context("cannot read a class of the JDK")?;
    let name = format!("{};", class.name);
    let gates_of = |method: &MethodInfo| -> Vec<JdkGate> {
        let is_there = |gate: &&JdkGate| name.starts_with(gate.class) && gate.covers(method);
        gates.iter().filter(is_there).copied().collect()
    };
    let rewritten = rewrite(&class, bytes, |_, method, code, class| {
        let gates = gates_of(method);
        if gates.is_empty() {
            return None;
        }
        let descriptor = MethodDescriptor::parse(&method.descriptor)?;
        Some(Box::new(GateProbes { class, method, descriptor, code, gates }))
    });
    let rewritten = rewritten.with_context(|| format!("cannot guard {}", class.name))?;
    let ungated = class.methods.iter().filter(|it| it.code.is_some() && gates_of(it).is_empty());
    ensure!(
        rewritten.unchanged.len() == ungated.count(),
        "cannot guard {} of this JDK",
        class.name
    );
    Ok(rewritten.bytes)
}

impl JdkGate {
    pub fn covers(&self, method: &MethodInfo) -> bool {
        let names = |wanted: &&str| {
            let (name, descriptor) = wanted.split_at(wanted.find('(').unwrap_or(wanted.len()));
            method.name == name && method.descriptor.starts_with(descriptor)
        };
        !method.is_bridge && (self.methods.is_empty() || self.methods.iter().any(names))
    }
}

struct GateProbes<'a> {
    class: &'a ClassFile,
    method: &'a MethodInfo,
    descriptor: MethodDescriptor<'a>,
    code: &'a Code,
    gates: Vec<JdkGate>,
}

impl GateProbes<'_> {
    /// The sort and the local variable of a parameter.
    fn parameter(&self, index: usize) -> Option<(Sort, u16)> {
        let before: u16 = self.descriptor.sorts().take(index).map(Sort::width).sum();
        Some((self.descriptor.sorts().nth(index)?, before + u16::from(!self.method.is_static)))
    }

    /// `value` is the type of what the probe takes from the stack and puts back, or `V`.
    fn call(&self, out: &mut Assembler<'_>, gate: &JdkGate, value: &str) -> Option<()> {
        let mut taken = String::from(match gate.at {
            At::Returned => Sort::Reference.descriptor(),
            _ if value == "V" => "",
            _ => value,
        });
        for &operand in gate.operands {
            let mut sort = Sort::Reference;
            match operand {
                ProbeOperand::This => out.load(sort, 0),
                ProbeOperand::Text(text) => out.push_text(text),
                ProbeOperand::Number(number) => {
                    sort = Sort::Int;
                    out.push(number);
                }
                ProbeOperand::Parameter(index) => {
                    let slot;
                    (sort, slot) = self.parameter(index)?;
                    out.load(sort, slot);
                }
            }
            taken += sort.descriptor();
        }
        out.call(gate.probe.0, gate.probe.1, &format!("({taken}){value}"));
        Some(())
    }
}

impl Probes for GateProbes<'_> {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        for gate in &self.gates {
            match gate.at {
                At::Entry => self.call(out, gate, "V")?,
                At::Argument(index) => {
                    let (sort, slot) = self.parameter(index)?;
                    out.load(sort, slot);
                    self.call(out, gate, self.descriptor.parameters[index])?;
                    out.store(sort, slot);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        for gate in &self.gates {
            match (gate.at, &self.code.instructions[index].op) {
                (At::Exit, Op::Return(_)) => self.call(out, gate, "V")?,
                (At::Returned, Op::Return(Some(Sort::Reference))) => {
                    out.duplicate(Sort::Reference);
                    self.call(out, gate, "V")?
                }
                (At::Result, Op::Return(_)) => self.call(out, gate, self.descriptor.result)?,
                (At::ArrayLength, Op::NewArray { .. }) => self.call(out, gate, "I")?,
                _ => {}
            }
        }
        Some(())
    }

    fn after(&mut self, out: &mut Assembler<'_>, index: usize) {
        let (Op::Invoke(_, used) | Op::GetStatic(used)) = self.code.instructions[index].op else {
            return;
        };
        let Some(used) = self.class.pool.member(used) else { return };
        for gate in &self.gates {
            if matches!(gate.at, At::ValueOf(name) if name == used.name) {
                self.call(out, gate, used.descriptor.rsplit(')').next().unwrap_or_default());
            }
        }
    }

    fn watches_unwinding(&self) -> bool {
        false
    }
}
