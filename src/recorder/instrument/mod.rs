//! Puts probes into a class. Whatever is not code stays byte for byte as it was.

mod assembler;
mod frames;
mod method;

use assembler::Additions;

use super::bytes::Put;
use super::classfile::Class;

/// Offset of the constant pool's count in a class file.
const POOL_START: usize = 8;

pub struct Instrumented {
    pub bytes: Vec<u8>,
    /// Methods that keep their code, as it would grow past the JVM's limits or uses `jsr`.
    pub untraced: Vec<String>,
    pub lacks_lines: bool,
    pub lacks_names: bool,
}

/// Methods are numbered from `first_method` in file order. `None` if the constant pool overflows.
pub fn instrument(
    class: &Class,
    original: &[u8],
    first_method: usize,
    test_method: &str,
) -> Option<Instrumented> {
    let mut additions = Additions::after(&class.pool);
    let (mut untraced, mut has_lines, mut has_names, mut has_locals) =
        (Vec::new(), false, false, false);
    let mut members = Vec::new();
    let mut copied = class.pool_end;
    for (index, method) in class.methods.iter().enumerate() {
        let Some(range) = &method.code else { continue };
        let rewritten = class.code(method, original).and_then(|code| {
            has_lines |= !code.lines.is_empty();
            has_names |= !code.variables.is_empty();
            has_locals |= !method.is_static;
            let (id, is_test) = (first_method + index, method.name == test_method);
            method::rewrite(class, method, &code, id, is_test, &mut additions)
        });
        let Some(body) = rewritten else {
            untraced.push(method.name.clone());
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
    let (lacks_lines, lacks_names) = (has_locals && !has_lines, has_locals && !has_names);
    Some(Instrumented { bytes, untraced, lacks_lines, lacks_names })
}
