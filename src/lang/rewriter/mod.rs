//! Puts probes into a class. Whatever is not code stays byte for byte as it was.

mod assembler;
mod frames;
mod method;

use crate::base::bytes::Put;
use crate::lang::jvm::{ClassFile, Code, MethodInfo};
use assembler::Additions;

pub use assembler::Assembler;

/// Offset of the constant pool's count in a class file.
const POOL_START: usize = 8;

/// What to put into one method. A probe must leave the stack as it found it, and may branch only
/// through [`Assembler::skip_if`]. One that returns `None` leaves the whole method as it was.
pub trait Probes {
    /// Runs before the method's first instruction.
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()>;

    /// Runs before the instruction of this index. Jumps to the instruction run it too.
    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()>;

    /// Runs once the instruction of this index has completed without jumping.
    fn after(&mut self, out: &mut Assembler<'_>, index: usize);

    /// Runs where a handler starts, with the exception on the stack.
    fn on_catch(&mut self, _out: &mut Assembler<'_>, _handler: usize) {}

    /// Runs when an exception leaves the method, with the exception on the stack.
    fn on_unwind(&mut self, _out: &mut Assembler<'_>) {}

    /// In a constructor, the index of its one call of `super(...)` or `this(...)`.
    fn super_call(&self) -> Option<usize> {
        None
    }

    /// Whether the method needs `on_unwind` at all.
    fn watches_unwinding(&self) -> bool {
        true
    }
}

pub struct Rewritten {
    pub bytes: Vec<u8>,
    /// Methods that keep their code, as it would grow past the JVM's limits or uses `jsr`.
    pub unchanged: Vec<String>,
}

/// `probes` is given each method with its index. `None` if the constant pool overflows.
pub fn rewrite(
    class: &ClassFile,
    original: &[u8],
    mut probes: impl for<'m> FnMut(
        usize,
        &'m MethodInfo,
        &'m Code,
        &'m ClassFile,
    ) -> Option<Box<dyn Probes + 'm>>,
) -> Option<Rewritten> {
    let mut additions = Additions::after(&class.pool);
    let (mut members, mut unchanged) = (Vec::new(), Vec::new());
    let mut copied = class.pool_end;
    for (index, method) in class.methods.iter().enumerate() {
        let Some(range) = &method.code else { continue };
        let rewritten = class.code(method, original).and_then(|code| {
            let mut probes = probes(index, method, &code, class)?;
            method::rewrite(method, &code, &mut *probes, &mut additions)
        });
        let Some(body) = rewritten else {
            unchanged.push(method.name.clone());
            continue;
        };
        members.extend(&original[copied..range.start - size_of::<u32>()]);
        members.u32(body.len() as u32);
        members.extend(body);
        copied = range.end;
    }
    let mut bytes = original[..POOL_START].to_vec();
    bytes.u16(additions.count()?);
    bytes.extend(&original[POOL_START + size_of::<u16>()..class.pool_end]);
    bytes.extend(additions.bytes());
    bytes.extend(members);
    bytes.extend(&original[copied..]);
    Some(Rewritten { bytes, unchanged })
}
