//! The class under test: its instrumented class files, and what the search is told about it.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result};

use super::classes::{ClassOrigin, Classes};
use super::probes::{self, ClassTraits};
use super::sites::{ChangedLines, ProbeSite, drops_result};
use super::tally::CoverageTally;
use crate::lang::java::{LiteralValue, Type};
use crate::lang::jvm::{ClassFile, Constant, InvokeKind, MethodDescriptor, Op, type_name};

const CHECKCAST: u8 = 192;
const INSTANCEOF: u8 = 193;

/// The classes that keep something for the current thread, by their names in `Ambient.java`.
const HOLDERS: [(&str, &str); 2] = [
    ("org/springframework/security/core/context/SecurityContextHolder", "AUTHENTICATION"),
    ("org/springframework/web/context/request/RequestContextHolder", "REQUEST"),
];

#[derive(Default)]
pub struct ClassUnderTest {
    pub sites: Vec<ProbeSite>,
    pub tally: CoverageTally,
    pub release: u16,
    /// Rows for `Job.java`.
    facts: BTreeSet<String>,
    /// For a class whose source we do not have.
    constants: Vec<LiteralValue>,
}

impl ClassUnderTest {
    /// Takes in one version of the class, and leaves its instrumented files in `classes`.
    pub fn read(
        &mut self,
        classes: &mut Classes,
        name: &str,
        changed: &ChangedLines,
    ) -> Result<()> {
        let home = classes.home().to_owned();
        for name in classes.classpath.family_of(name) {
            let unreadable = || format!("cannot read {name} in {}", home.display());
            let bytes = classes.classpath.read(&name).with_context(unreadable)?;
            let class = ClassFile::parse(&bytes).with_context(unreadable)?;
            self.release = self.release.max(class.release);
            if !class.is_synthetic {
                let traits =
                    ClassTraits { changed: changed.clone(), ..classes.traits(&class, &bytes) };
                let rewritten = probes::instrument_target(
                    &class,
                    &bytes,
                    &traits,
                    &mut self.sites,
                    &mut self.tally,
                );
                classes.family.insert(name, rewritten.context("it is too large to take probes")?);
                self.note_facts(&class, &bytes);
                self.note_holders(classes, &class, &bytes)?;
            }
        }
        Ok(())
    }

    /// A holder is mostly asked by a superclass, a static helper or a small class of the project.
    fn note_holders(
        &mut self,
        classes: &mut Classes,
        class: &ClassFile,
        bytes: &[u8],
    ) -> Result<()> {
        let mut near: BTreeSet<_> =
            class.pool.classes().filter(|it| classes.origin(it) == ClassOrigin::Project).collect();
        for code in class.methods.iter().filter_map(|it| class.code(it, bytes)) {
            near.extend(code.ops().filter_map(|(_, op)| match op {
                Op::Invoke(InvokeKind::Static, callee) => Some(class.pool.member(*callee)?.owner),
                _ => None,
            }));
        }
        let mut named = BTreeSet::new();
        for name in near {
            named.extend(
                classes.parse(name)?.iter().flat_map(|(it, _)| it.pool.classes().map(String::from)),
            );
        }
        let used = HOLDERS.iter().filter(|(holder, _)| named.contains(*holder));
        self.facts.extend(used.map(|(_, name)| format!("ambient\t{name}")));
        Ok(())
    }

    fn note_facts(&mut self, class: &ClassFile, bytes: &[u8]) {
        self.facts
            .extend(parameter_rows(class, bytes).iter().map(|it| format!("parameters\t{it}")));
        for code in class.methods.iter().filter_map(|it| class.code(it, bytes)) {
            let caught = code.handlers.iter().filter_map(|it| class.pool.class(it.catches));
            self.facts.extend(caught.map(|it| format!("caught\t{}", dotted(it))));
            for (index, op) in code.ops() {
                let is_of_project = match index.checked_sub(1).map(|it| &code.instructions[it].op) {
                    Some(Op::Invoke(_, callee)) => {
                        class.pool.member(*callee).is_some_and(|it| !it.owner.starts_with("java/"))
                    }
                    previous => matches!(previous, Some(Op::Load(..))),
                };
                match (op, code.encoded(index)) {
                    (_, &[opcode @ (CHECKCAST | INSTANCEOF), high, low]) => {
                        // Other casts to the JDK's types are mostly the compiler's, for generics.
                        let is_meant = |name: &&str| {
                            opcode == INSTANCEOF || is_of_project || !name.starts_with("java/")
                        };
                        let tested =
                            class.pool.class(u16::from_be_bytes([high, low])).filter(is_meant);
                        self.facts.extend(tested.map(|it| format!("tested\t{}", dotted(it))));
                    }
                    (Op::GetStatic(field), _) => {
                        let field = class.pool.member(*field);
                        self.facts.extend(
                            field.map(|it| format!("constant\t{}.{}", dotted(it.owner), it.name)),
                        );
                    }
                    (Op::Invoke(InvokeKind::Virtual, callee), _) => {
                        let Some(callee) = class.pool.member(*callee) else { continue };
                        let name = format!("{}.{}", dotted(callee.owner), callee.name);
                        self.facts.insert(format!("called\t{name}"));
                        self.facts.insert(format!("invoked\t{}{}", callee.name, callee.descriptor));
                        if drops_result(&code, index) {
                            self.facts.insert(format!("commanded\t{name}"));
                        }
                    }
                    (Op::Push(_, number), _) => {
                        self.constants.push(LiteralValue::Int((*number).into()))
                    }
                    (Op::Constant(index), _) => match class.pool.constant(*index) {
                        Constant::Class(name) => {
                            self.facts.insert(format!("mentioned\t{}", dotted(name)));
                        }
                        constant => self.constants.extend(literal(constant)),
                    },
                    _ => {}
                }
            }
        }
    }

    /// The rows that describe the class. `values` come best first.
    pub fn rows(&self, values: &[LiteralValue]) -> String {
        let mut rows: Vec<_> = self.facts.iter().filter(|it| !it.contains('\n')).cloned().collect();
        for ProbeSite { kind, line, detail, method, conditions, cases, .. } in &self.sites {
            let cases: String =
                cases.iter().map(|(key, offset)| format!("\t{key}\t{offset}")).collect();
            let (kind, conditions) = (*kind as u8, conditions.join("\t"));
            rows.push(format!("site\t{kind}\t{line}\t{detail}\t{method}\t{conditions}{cases}"));
        }
        rows.push(format!("marks\t{}", self.tally.marks));
        let values = if values.is_empty() { &self.constants } else { values };
        rows.extend(
            values
                .iter()
                .map(|value| format!("value\t{}\t{}", value.kind().name(), encoded(value))),
        );
        rows.join("\n")
    }
}

fn dotted(name: &str) -> String {
    name.replace('/', ".")
}

/// For each method its class, name and types, and then the names of its parameters.
pub fn parameter_rows(class: &ClassFile, bytes: &[u8]) -> Vec<String> {
    let row = |method| {
        let (code, descriptor) =
            (class.code(method, bytes)?, MethodDescriptor::parse(&method.descriptor)?);
        let mut parameters: Vec<_> =
            code.variables.iter().filter(|it| it.scope.start == 0).collect();
        parameters.sort_by_key(|it| it.slot);
        let names = parameters.iter().skip(usize::from(!method.is_static));
        let names: String =
            names.filter_map(|it| Some(format!("\t{}", class.pool.utf8(it.name)?))).collect();
        let types: String =
            descriptor.parameters.iter().map(|it| format!(" {}", type_name(it))).collect();
        Some(format!("{} {}{types}{names}", dotted(&class.name), method.name))
    };
    class.methods.iter().filter_map(row).collect()
}

/// The class, a field by its name or a method with its descriptor, and then an annotation of it.
/// Reflection would not show one whose class is missing.
pub fn annotation_rows(class: &ClassFile) -> Vec<String> {
    let fields = class.fields.iter().map(|it| (it.name.clone(), &it.annotations));
    let methods =
        class.methods.iter().map(|it| (format!("{}{}", it.name, it.descriptor), &it.annotations));
    let mut rows = Vec::new();
    for (member, annotations) in fields.chain(methods).chain([(String::new(), &class.annotations)])
    {
        rows.extend(annotations.simple_names(&class.pool).map(|it| format!("{member}\t{it}")));
    }
    rows
}

fn literal(constant: Constant<'_>) -> Option<LiteralValue> {
    Some(match constant {
        Constant::Int(number) => LiteralValue::Int(number),
        Constant::Long(number) => LiteralValue::Long(number),
        Constant::Float(number) => LiteralValue::Float(number),
        Constant::Double(number) => LiteralValue::Double(number),
        Constant::String(text) => LiteralValue::string(text),
        _ => return None,
    })
}

/// Text goes as hexadecimal UTF-16 units, as it may hold anything.
pub fn encoded(value: &LiteralValue) -> String {
    match value {
        LiteralValue::Char(_) | LiteralValue::String(_) => {
            value.to_units().iter().fold(String::new(), |mut text, unit| {
                _ = write!(text, "{unit:04x}");
                text
            })
        }
        _ => value.to_string(),
    }
}

/// The reverse of [`encoded`].
pub fn decoded(kind: &str, text: &str) -> Option<LiteralValue> {
    let units = || {
        let unit = |at| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
        (0..text.len()).step_by(4).map(unit).collect::<Option<Vec<_>>>()
    };
    match Type::named(kind)? {
        Type::String => Some(LiteralValue::String(units()?.into())),
        Type::Char => Some(LiteralValue::Char(*units()?.first()?)),
        Type::Float => text.parse().ok().map(LiteralValue::Float),
        Type::Double => text.parse().ok().map(LiteralValue::Double),
        integer => LiteralValue::integer(integer, text.parse().ok()?),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_value_reaches_the_jvm_and_comes_back(units: Vec<u16>, unit: u16, long: i64, bits: u64) {
            let real = Some(f64::from_bits(bits)).filter(|it| !it.is_nan()).unwrap_or(f64::INFINITY);
            for value in [LiteralValue::String(units.into()), LiteralValue::Char(unit), LiteralValue::Long(long), LiteralValue::Double(real)] {
                let text = encoded(&value);
                prop_assert!(!text.contains(['\t', '\n']));
                prop_assert_eq!(decoded(value.kind().name(), &text), Some(value));
            }
        }
    }
}
