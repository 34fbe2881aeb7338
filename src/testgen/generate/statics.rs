//! The probes that let `Statics.java` and `Initializer.java` follow a class's static state.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::reach::qualified;
use crate::lang::jvm::{
    ClassFile, Code, FieldInfo, InvokeKind, Member, MethodDescriptor, MethodInfo, Op, Sort,
};
use crate::lang::rewriter::Assembler;

const STATICS: &str = "jglean/runtime/Statics";
const INITIALIZER: &str = "jglean/runtime/Initializer";
const LOOKUPS: [&str; 6] =
    ["get", "getOrDefault", "containsKey", "put", "putIfAbsent", "computeIfAbsent"];

/// A private static field that only saves work, so that to fill it changes nothing that a test can
/// see. One method alone uses it, and either makes its value on first use, or keeps in it a map
/// from its one parameter to its result.
pub struct Memo {
    pub field: String,
    method: String,
    descriptor: String,
}

/// The memos of a class. `nest` has the other classes that may see its private fields.
pub fn memos(class: &ClassFile, bytes: &[u8], nest: &[ClassFile]) -> Vec<Memo> {
    let methods = class.methods.iter().filter(|it| it.name != "<clinit>");
    let methods: Vec<_> = methods.filter_map(|it| Some((it, class.code(it, bytes)?))).collect();
    let memo = |field: &FieldInfo| {
        let is_it = |member: Member<'_>| member.owner == class.name && member.name == field.name;
        let names_it = |other: &ClassFile| {
            (0..other.pool.end()).filter_map(|it| other.pool.member(it as u16)).any(is_it)
        };
        let uses_it = |(_, op): (usize, &Op)| match *op {
            Op::GetStatic(it) | Op::PutStatic(it) => class.pool.member(it).is_some_and(is_it),
            _ => false,
        };
        let users: Vec<_> = methods.iter().filter(|(_, code)| code.ops().any(uses_it)).collect();
        let [(method, code)] = users[..] else { return None };
        if nest.iter().any(names_it) || !only_saves_work(class, field, method, code) {
            return None;
        }
        let (method, descriptor) = (method.name.clone(), method.descriptor.clone());
        Some(Memo { field: field.name.clone(), method, descriptor })
    };
    class.fields.iter().filter(|it| it.is_static && it.is_private).filter_map(memo).collect()
}

fn only_saves_work(class: &ClassFile, field: &FieldInfo, method: &MethodInfo, code: &Code) -> bool {
    let Some(descriptor) = MethodDescriptor::parse(&method.descriptor) else { return false };
    let uses_this = code.ops().any(|(_, op)| *op == Op::Load(Sort::Reference, 0));
    if !method.is_static && uses_this || descriptor.result == "V" {
        return false;
    }
    if descriptor.parameters.is_empty() {
        let is_object = Sort::of(&field.descriptor) == Some(Sort::Reference);
        return is_object && descriptor.result == field.descriptor && is_lazy(class, field, code);
    }
    let on_maps = code.ops().filter_map(|(_, op)| match *op {
        Op::Invoke(_, callee) => class.pool.member(callee).filter(|it| is_map(it.owner)),
        _ => None,
    });
    let names: Vec<_> = on_maps.map(|it| it.name).collect();
    // A fixed answer could tell the first call from the second.
    let answers_fixed = code.instructions.windows(2).any(|pair| {
        matches!([&pair[0].op, &pair[1].op], [Op::Push(..) | Op::Constant(_), Op::Return(_)])
    });
    descriptor.parameters.len() == 1
        && !answers_fixed
        && is_map(field.descriptor.trim_start_matches('L').trim_end_matches(';'))
        && names.iter().all(|name| LOOKUPS.contains(name))
}

/// Whether the code looks at a field, and tests for null, before it first assigns it.
fn is_lazy(class: &ClassFile, field: &FieldInfo, code: &Code) -> bool {
    const NULL_JUMPS: [u8; 2] = [198, 199];
    let is_it = |index| class.pool.member(index).is_some_and(|it| it.name == field.name);
    let assigns = code.ops().position(|(_, op)| matches!(*op, Op::PutStatic(it) if is_it(it)));
    assigns.is_some_and(|end| (0..end).any(|index| NULL_JUMPS.contains(&code.encoded(index)[0])))
}

fn is_map(class: &str) -> bool {
    class.starts_with("java/util/") && class.ends_with("Map")
}

/// Splits a static initializer where no later code depends on a local variable or a condition.
/// Mostly each part fills one field.
fn statements(class: &ClassFile, code: &Code) -> Vec<Range<usize>> {
    let count = code.instructions.len();
    // At each instruction, how many more ties begin before it than end before it.
    let mut ties = vec![0i32; count + 2];
    let mut tie = |first: usize, last: usize| {
        if first < last {
            ties[first + 1] += 1;
            ties[last + 1] -= 1;
        }
    };
    let mut stores = FxHashMap::default();
    for (index, op) in code.ops() {
        for target in op.targets() {
            if target > index { tie(index, target - 1) } else { tie(target, index) }
        }
        match *op {
            Op::Store(slot) => drop(stores.insert(slot, index)),
            Op::Load(_, slot) | Op::Increment(slot, _) => {
                tie(stores.get(&slot).copied().unwrap_or(0), index);
            }
            _ => {}
        }
    }
    code.handlers.iter().for_each(|it| tie(it.covers.start, it.start));
    let ends_statement = |op: &Op| match *op {
        Op::Invoke(_, callee) => class
            .pool
            .member(callee)
            .is_some_and(|it| it.descriptor.ends_with(")V") && it.name != "<init>"),
        _ => matches!(op, Op::PutStatic(_)),
    };
    let (mut found, mut start, mut open) = (Vec::new(), 0, 0);
    for (index, op) in code.ops().take(count - 1) {
        open += ties[index + 1];
        if open == 0 && ends_statement(op) {
            found.push(start..index + 1);
            start = index + 1;
        }
    }
    found.push(start..count);
    found
}

/// Puts the probes into one method.
pub struct StaticProbes<'a> {
    class: &'a ClassFile,
    is_library: bool,
    keeps_memo: bool,
    /// Empty unless it is the static initializer.
    statements: Vec<Range<usize>>,
}

impl<'a> StaticProbes<'a> {
    pub fn new(
        (class, method, code): (&'a ClassFile, &MethodInfo, &Code),
        memos: &[Memo],
        is_library: bool,
    ) -> Self {
        let keeps_memo =
            memos.iter().any(|it| it.method == method.name && it.descriptor == method.descriptor);
        let statements =
            if method.name == "<clinit>" { statements(class, code) } else { Vec::new() };
        Self { class, is_library, keeps_memo, statements }
    }

    pub fn is_initializer(&self) -> bool {
        !self.statements.is_empty()
    }

    pub fn enter_initializer(&self, out: &mut Assembler<'_>) {
        out.push_text(&self.class.name.replace('/', "."));
        out.call(INITIALIZER, "enter", "(Ljava/lang/String;)V");
    }

    pub fn leave_initializer(&self, out: &mut Assembler<'_>) {
        out.call(INITIALIZER, "leave", "()V");
    }

    pub fn before(&self, out: &mut Assembler<'_>, index: usize, op: &Op) {
        let next = self.statements.partition_point(|it| it.end <= index);
        if next > 0 && self.statements[next - 1].end == index {
            end_statement(out, &self.statements[next - 1]);
        }
        match *op {
            Op::Return(_) if self.is_initializer() => {
                end_statement(out, &self.statements[next]);
                self.leave_initializer(out);
            }
            Op::Return(Some(Sort::Reference)) if self.keeps_memo => {
                out.duplicate(Sort::Reference);
                out.call(STATICS, "share", "(Ljava/lang/Object;)V");
            }
            Op::GetStatic(field) => {
                if let Some(field) = self.watched(field) {
                    out.push_text(&field);
                    out.push(usize::from(self.is_library));
                    out.call(STATICS, "read", "(Ljava/lang/String;Z)V");
                }
            }
            Op::Invoke(InvokeKind::Static, callee) if !self.is_library => {
                if let Some(callee) = self.class.pool.member(callee).filter(|it| self.may_set(it)) {
                    out.push_text(&callee.owner.replace('/', "."));
                    out.call(STATICS, "hand", "(Ljava/lang/String;)V");
                }
            }
            Op::PutStatic(field) if !self.is_initializer() => {
                if let Some(field) = self.watched(field) {
                    out.push_text(&field);
                    out.call(STATICS, "write", "(Ljava/lang/String;)V");
                }
            }
            _ => {}
        }
    }

    pub fn after_call(&self, out: &mut Assembler<'_>, callee: &Member<'_>) {
        if self.keeps_memo
            && is_map(callee.owner)
            && callee.descriptor.ends_with(")Ljava/lang/Object;")
        {
            let probe = if callee.name == "put" { "replace" } else { "share" };
            out.duplicate(Sort::Reference);
            out.call(STATICS, probe, "(Ljava/lang/Object;)V");
        }
    }

    /// Whether a static method could be the setter of a library.
    fn may_set(&self, callee: &Member<'_>) -> bool {
        let is_foreign = callee.owner != self.class.name && !callee.owner.starts_with("java/");
        is_foreign && callee.descriptor.ends_with(")V") && callee.descriptor != "()V"
    }

    /// The JDK's static state has gates, and the compiler's never changes.
    fn watched(&self, field: u16) -> Option<String> {
        let field = self.class.pool.member(field)?;
        let is_compilers =
            field.name == "$assertionsDisabled" || field.name.starts_with("$SwitchMap");
        (!field.owner.starts_with("java/") && !is_compilers).then(|| qualified(&field))
    }
}

fn end_statement(out: &mut Assembler<'_>, statement: &Range<usize>) {
    out.push(statement.start);
    out.push(statement.end);
    out.call(INITIALIZER, "endStatement", "(II)V");
}
