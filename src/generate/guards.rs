//! Guards the calls of JDK methods that cannot take a probe of their own, mostly as they are native.

use super::Hazard;
use super::gates::{GUARD, MACHINE};
use crate::agent::rewriter::Assembler;
use crate::jvm::{Member, MethodDescriptor, Sort};

pub fn stop(out: &mut Assembler<'_>, hazard: Hazard) {
    out.push(hazard as usize);
    out.call(GUARD, "avoid", "(I)V");
}

pub fn before_call(out: &mut Assembler<'_>, callee: &Member<'_>) -> Option<()> {
    if let Some(hazard) = unreliable(callee) {
        stop(out, hazard);
    } else if allocates(callee.owner, callee.name)
        && MethodDescriptor::parse(callee.descriptor)?.parameters.ends_with(&["I"])
    {
        out.duplicate(Sort::Int);
        out.call(GUARD, "allocate", "(I)V");
    }
    Some(())
}

/// Puts the answer of `Machine.java` in the place of a call's result or a static field's value.
pub fn after_use(out: &mut Assembler<'_>, used: &Member<'_>) {
    let probe = match (used.owner, used.name) {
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

fn unreliable(callee: &Member<'_>) -> Option<Hazard> {
    Some(match (callee.owner, callee.name) {
        ("java/lang/Thread" | "java/util/concurrent/TimeUnit", "sleep" | "join") => Hazard::Wait,
        (_, "wait") if matches!(callee.descriptor, "()V" | "(J)V" | "(JI)V") => Hazard::Wait,
        ("java/lang/System" | "java/lang/Runtime", "gc" | "runFinalization") => Hazard::Wait,
        ("java/util/UUID", "randomUUID")
        | ("java/util/concurrent/ThreadLocalRandom", "current") => Hazard::Random,
        ("java/security/SecureRandom", name)
            if name.starts_with("next") || name == "generateSeed" =>
        {
            Hazard::Random
        }
        ("java/util/SplittableRandom", "<init>") if callee.descriptor == "()V" => Hazard::Random,
        (
            "java/lang/Runtime",
            "availableProcessors" | "freeMemory" | "maxMemory" | "totalMemory",
        ) => Hazard::Machine,
        _ => return None,
    })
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
