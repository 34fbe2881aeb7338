//! The annotations of a class or a member, without their values.

use super::ConstantPool;
use crate::base::bytes::{ByteReader, Parsed};

/// Annotations are not nested deeper than this.
const MAX_NESTING: usize = 16;

/// The pool indexes of their types.
#[derive(Clone, Default)]
pub struct Annotations(Vec<u16>);

impl Annotations {
    /// Adds those of an attribute. The JVM, too, loads a class in which that is damaged.
    pub(super) fn read(&mut self, attribute: &mut ByteReader<'_>) {
        self.0.extend(attribute.table(|it| annotation(it, MAX_NESTING)).unwrap_or_default());
    }

    pub fn simple_names<'a>(&'a self, pool: &'a ConstantPool) -> impl Iterator<Item = &'a str> {
        let name = |&index| {
            pool.utf8(index)?.strip_prefix('L')?.trim_end_matches(';').rsplit(['/', '$']).next()
        };
        self.0.iter().filter_map(name)
    }

    /// Whether one is such as Lombok's `@Generated`.
    pub fn say_generated(&self, pool: &ConstantPool) -> bool {
        self.simple_names(pool).any(|it| it.contains("Generated"))
    }
}

/// Gives the pool index of its type.
fn annotation(reader: &mut ByteReader<'_>, depth: usize) -> Parsed<u16> {
    let descriptor = reader.u16()?;
    reader.table(|it| it.u16().and_then(|_name| skip_value(it, depth)))?;
    Ok(descriptor)
}

fn skip_value(reader: &mut ByteReader<'_>, depth: usize) -> Parsed<()> {
    let depth = depth.checked_sub(1).ok_or_else(|| reader.damage("too deep"))?;
    match reader.u8()? {
        b'e' => reader.take(4).map(drop),
        b'@' => annotation(reader, depth).map(drop),
        b'[' => reader.table(|it| skip_value(it, depth)).map(drop),
        _ => reader.take(2).map(drop),
    }
}
