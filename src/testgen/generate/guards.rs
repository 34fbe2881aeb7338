//! Guards the calls that no probe inside the JDK could judge.

use super::Hazard;
use super::gates::{GUARD, IDENTIFIERS, MACHINE, OUTSIDE};
use super::jdk_calls::{self, CallingClass};
use crate::lang::frameworks::plumbing::configures_logging;
use crate::lang::jvm::{InvokeKind, Member, MethodDescriptor, Sort};
use crate::lang::rewriter::Assembler;

pub fn stop(out: &mut Assembler<'_>, hazard: Hazard) {
    out.push(hazard as usize);
    out.call(GUARD, "avoid", "(I)V");
}

/// Goes before a call, and before a method reference, whose own call has no probes.
pub fn before_use(
    out: &mut Assembler<'_>,
    callee: &Member<'_>,
    is_static: bool,
    caller: &CallingClass,
) {
    if let Some(hazard) = jdk_calls::hazard(callee, is_static, caller) {
        stop(out, hazard);
    } else if configures_logging(callee.owner, callee.name) {
        stop(out, Hazard::Global);
    } else if !caller.is_library && asks_for_the_place(callee) {
        out.call(MACHINE, "askPlace", "()V");
    }
}

pub fn before_call(
    out: &mut Assembler<'_>,
    callee: &Member<'_>,
    kind: InvokeKind,
    caller: &CallingClass,
) -> Option<()> {
    if !caller.is_library && !caller.is_test && inspects(callee) {
        // The first operand is the receiver, or the text to parse.
        let others = MethodDescriptor::parse(callee.descriptor)?;
        let others = out.spill(others.sorts().skip(usize::from(!kind.has_receiver())))?;
        out.duplicate(Sort::Reference);
        out.call(IDENTIFIERS, "inspect", "(Ljava/lang/Object;)V");
        out.unspill(&others);
    }
    if allocates(callee.owner, callee.name)
        && MethodDescriptor::parse(callee.descriptor)?.parameters.ends_with(&["I"])
    {
        out.duplicate(Sort::Int);
        out.call(GUARD, "allocate", "(I)V");
    }
    Some(())
}

/// Shows a call's result or a static field's value to a probe, which may replace it.
pub fn after_use(out: &mut Assembler<'_>, used: &Member<'_>, user: &CallingClass) {
    let probe = match (used.owner, used.name) {
        ("java/lang/Class" | "java/lang/ClassLoader", "getResource" | "getResourceAsStream")
            if !user.is_library =>
        {
            out.duplicate(Sort::Reference);
            return out.call(OUTSIDE, "findResource", "(Ljava/lang/Object;)V");
        }
        (
            "java/lang/Class",
            "getDeclaredFields" | "getDeclaredMethods" | "getMethods" | "getDeclaredConstructors",
        ) if !user.is_library => "members",
        ("java/lang/System", "currentTimeMillis") => "millis",
        ("java/lang/System", "nanoTime") => "nanos",
        ("java/lang/runtime/ObjectMethods", "hashCode") => "recordHash",
        ("java/io/File", "separator" | "separatorChar" | "pathSeparator" | "pathSeparatorChar") => {
            "separator"
        }
        _ => return,
    };
    let value = used.descriptor.rsplit(')').next().unwrap_or_default();
    out.call(MACHINE, probe, &format!("({value}){value}"));
}

/// Whether a method lets the digits of a random id decide something.
fn inspects(callee: &Member<'_>) -> bool {
    let Member { owner, name, descriptor } = *callee;
    let gives_text = descriptor.ends_with(")Ljava/lang/String;") || descriptor.ends_with(")[B");
    match owner {
        "java/util/UUID" => {
            matches!(name, "compareTo" | "hashCode") || name.ends_with("SignificantBits")
        }
        "java/lang/Object" => name == "hashCode" && descriptor == "()I",
        "java/lang/String" => {
            !gives_text && !matches!(name, "<init>" | "equals" | "isBlank" | "isEmpty" | "length")
        }
        "java/lang/Integer" | "java/lang/Long" => descriptor.starts_with("(Ljava/lang/String;I)"),
        _ => false,
    }
}

fn asks_for_the_place(callee: &Member<'_>) -> bool {
    matches!(
        (callee.owner, callee.name),
        ("java/util/Locale" | "java/util/TimeZone", "getDefault")
            | ("java/time/ZoneId", "systemDefault")
    )
}

/// Whether a JDK method's last parameter is the size of something that it allocates.
fn allocates(owner: &str, name: &str) -> bool {
    let is_container = [
        "List", "Map", "Set", "Deque", "Queue", "Vector", "table", "Builder", "Buffer", "Writer",
        "Reader", "Stream",
    ]
    .iter()
    .any(|suffix| owner.ends_with(suffix));
    let is_sized = matches!(
        name,
        "copyOf"
            | "repeat"
            | "allocate"
            | "allocateDirect"
            | "newInstance"
            | "ensureCapacity"
            | "setLength"
    );
    owner.starts_with("java/") && (is_sized || is_container && name == "<init>")
}
