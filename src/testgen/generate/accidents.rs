//! The probes that tell a deliberate exception from an accident, and say where a null came from.
//! They call `Accidents.java`.

use crate::lang::jvm::{ClassFile, Code, Member, Op, Sort};
use crate::lang::rewriter::Assembler;

const ACCIDENTS: &str = "jglean/runtime/Accidents";

/// The JDK's methods that answer a question with null.
const LOOKUPS: [&str; 12] = [
    "ceilingEntry",
    "firstEntry",
    "floorEntry",
    "get",
    "higherEntry",
    "lastEntry",
    "lowerEntry",
    "orElse",
    "peek",
    "poll",
    "readLine",
    "remove",
];

/// `is_own` in the class under test.
pub fn after(
    out: &mut Assembler<'_>,
    (class, code): (&ClassFile, &Code),
    index: usize,
    is_own: bool,
) {
    let next = code.instructions.get(index + 1).map(|it| &it.op);
    match code.instructions[index].op {
        Op::New(made) => {
            let is_jdks_exception =
                |it: &&str| it.starts_with("java/") && it.ends_with("Exception");
            if let Some(name) = class.pool.class(made).filter(is_jdks_exception) {
                out.push_text(&name.replace('/', "."));
                out.call(ACCIDENTS, "make", "(Ljava/lang/String;)V");
            }
        }
        _ if !is_own => {}
        Op::Null if matches!(next, Some(Op::Return(_))) => show(out, true),
        Op::LoadElement(Sort::Reference) => show(out, false),
        Op::GetField(used) | Op::Invoke(_, used) => {
            let Some(Member { owner, name, descriptor }) = class.pool.member(used) else { return };
            // A method of the same class has shown where its result came from.
            let is_own_method = owner == class.name && descriptor.starts_with('(');
            if descriptor.rsplit(')').next().and_then(Sort::of) == Some(Sort::Reference)
                && !is_own_method
            {
                show(out, owner.starts_with("java/") && LOOKUPS.contains(&name));
            }
        }
        _ => {}
    }
}

pub fn on_catch(out: &mut Assembler<'_>) {
    out.duplicate(Sort::Reference);
    out.call(ACCIDENTS, "caught", "(Ljava/lang/Throwable;)V");
}

/// `is_programs` if a null on the stack is the program's own doing, and not the test's.
fn show(out: &mut Assembler<'_>, is_programs: bool) {
    out.duplicate(Sort::Reference);
    out.push(is_programs.into());
    out.call(ACCIDENTS, "got", "(Ljava/lang/Object;Z)V");
}
