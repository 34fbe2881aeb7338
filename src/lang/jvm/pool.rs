//! The constant pool. A look-up gives `None` for an index of the wrong kind.

use crate::base::bytes::{ByteReader, Parsed};
use crate::base::text::modified_utf8;

enum PoolEntry {
    Utf8(String),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Class(u16),
    String(u16),
    MethodType(u16),
    Member { class: u16, name_and_type: u16 },
    NameAndType(u16, u16),
    Handle { kind: u8, member: u16 },
    Dynamic { bootstrap: u16, name_and_type: u16 },
    Other,
}

pub struct ConstantPool {
    entries: Vec<PoolEntry>,
    /// The handle and the arguments of each bootstrap method.
    bootstraps: Vec<(u16, Vec<u16>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(&'a str),
    Class(&'a str),
    Other,
}

/// A field or a method, as the code that uses it names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member<'a> {
    pub owner: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct MethodHandle<'a> {
    pub member: Member<'a>,
    pub has_receiver: bool,
}

/// The call site of an `invokedynamic`.
pub struct Dynamic<'a> {
    /// Its owner is the class of the bootstrap method.
    pub member: Member<'a>,
    /// Pool indexes.
    pub arguments: &'a [u16],
}

impl Member<'_> {
    /// Whether this is a method such as `Integer.valueOf(int)` or `Integer.intValue()`.
    pub fn is_boxing(&self) -> bool {
        const BOXES: [&str; 9] = [
            "Integer",
            "Long",
            "Double",
            "Boolean",
            "Character",
            "Float",
            "Short",
            "Byte",
            "Number",
        ];
        let converts = match self.descriptor.as_bytes() {
            [b'(', b')', _] => self.name.ends_with("Value"),
            [b'(', _, b')', ..] => self.name == "valueOf",
            _ => false,
        };
        converts && self.owner.strip_prefix("java/lang/").is_some_and(|it| BOXES.contains(&it))
    }
}

impl ConstantPool {
    pub(super) fn parse(reader: &mut ByteReader<'_>) -> Parsed<Self> {
        let count = usize::from(reader.u16()?);
        let mut entries = vec![PoolEntry::Other];
        while entries.len() < count {
            let entry = entry(reader)?;
            let is_wide = matches!(entry, PoolEntry::Long(_) | PoolEntry::Double(_));
            entries.push(entry);
            entries.extend(is_wide.then_some(PoolEntry::Other));
        }
        Ok(Self { entries, bootstraps: Vec::new() })
    }

    pub(super) fn read_bootstraps(&mut self, reader: &mut ByteReader<'_>) -> Parsed<()> {
        self.bootstraps = reader.table(|row| Ok((row.u16()?, row.table(ByteReader::u16)?)))?;
        Ok(())
    }

    /// The first unused index.
    pub fn end(&self) -> usize {
        self.entries.len()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.entries.len()).filter_map(|index| self.utf8(index as u16))
    }

    fn get(&self, index: u16) -> &PoolEntry {
        self.entries.get(usize::from(index)).unwrap_or(&PoolEntry::Other)
    }

    /// The classes that it names.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        (0..self.end()).filter_map(|index| self.class(index as u16))
    }

    pub fn utf8(&self, index: u16) -> Option<&str> {
        if let PoolEntry::Utf8(text) = self.get(index) { Some(text) } else { None }
    }

    pub fn class(&self, index: u16) -> Option<&str> {
        if let PoolEntry::Class(name) = self.get(index) { self.utf8(*name) } else { None }
    }

    pub fn constant(&self, index: u16) -> Constant<'_> {
        match *self.get(index) {
            PoolEntry::Int(number) => Constant::Int(number),
            PoolEntry::Long(number) => Constant::Long(number),
            PoolEntry::Float(number) => Constant::Float(number),
            PoolEntry::Double(number) => Constant::Double(number),
            PoolEntry::String(text) => self.utf8(text).map_or(Constant::Other, Constant::String),
            PoolEntry::Class(name) => self.utf8(name).map_or(Constant::Other, Constant::Class),
            _ => Constant::Other,
        }
    }

    /// For an `invokedynamic`, the owner is the class of its bootstrap method.
    pub fn member(&self, index: u16) -> Option<Member<'_>> {
        self.declared(index).or_else(|| Some(self.dynamic(index)?.member))
    }

    pub fn handle(&self, index: u16) -> Option<MethodHandle<'_>> {
        let PoolEntry::Handle { kind, member } = *self.get(index) else { return None };
        // invokeVirtual, invokeSpecial and invokeInterface.
        Some(MethodHandle {
            member: self.declared(member)?,
            has_receiver: matches!(kind, 5 | 7 | 9),
        })
    }

    pub fn dynamic(&self, index: u16) -> Option<Dynamic<'_>> {
        let PoolEntry::Dynamic { bootstrap, name_and_type } = *self.get(index) else { return None };
        let (handle, arguments) = self.bootstraps.get(usize::from(bootstrap))?;
        let member = self.named(self.handle(*handle)?.member.owner, name_and_type)?;
        Some(Dynamic { member, arguments })
    }

    /// Gives `out` all that an entry says, in pieces, without any index.
    pub(super) fn spell(&self, index: u16, out: &mut dyn FnMut(&str)) {
        /// Far more than any real entry has, and an end to a circular one.
        const MAX_PIECES: usize = 10_000;
        let mut pending = vec![index];
        for _ in 0..MAX_PIECES {
            let Some(index) = pending.pop() else { break };
            match *self.get(index) {
                PoolEntry::Utf8(ref text) => out(text),
                PoolEntry::Class(name) => {
                    out("class");
                    pending.push(name);
                }
                PoolEntry::String(text) | PoolEntry::MethodType(text) => pending.push(text),
                PoolEntry::Member { class: one, name_and_type: other }
                | PoolEntry::NameAndType(one, other) => pending.extend([one, other]),
                PoolEntry::Handle { kind, member } => {
                    out(&kind.to_string());
                    pending.push(member);
                }
                PoolEntry::Dynamic { bootstrap, name_and_type } => {
                    pending.push(name_and_type);
                    if let Some((handle, arguments)) = self.bootstraps.get(usize::from(bootstrap)) {
                        pending.extend(arguments.iter().chain([handle]));
                    }
                }
                _ => out(&format!("{:?}", self.constant(index))),
            }
        }
    }

    fn declared(&self, index: u16) -> Option<Member<'_>> {
        let PoolEntry::Member { class, name_and_type } = *self.get(index) else { return None };
        self.named(self.class(class)?, name_and_type)
    }

    fn named<'a>(&'a self, owner: &'a str, name_and_type: u16) -> Option<Member<'a>> {
        let PoolEntry::NameAndType(name, descriptor) = *self.get(name_and_type) else {
            return None;
        };
        Some(Member { owner, name: self.utf8(name)?, descriptor: self.utf8(descriptor)? })
    }
}

fn entry(reader: &mut ByteReader<'_>) -> Parsed<PoolEntry> {
    Ok(match reader.u8()? {
        1 => {
            let length = reader.u16()?;
            PoolEntry::Utf8(modified_utf8(reader.take(length.into())?).into_owned())
        }
        3 => PoolEntry::Int(reader.u32()? as i32),
        4 => PoolEntry::Float(f32::from_bits(reader.u32()?)),
        5 => PoolEntry::Long(reader.u64()? as i64),
        6 => PoolEntry::Double(f64::from_bits(reader.u64()?)),
        7 => PoolEntry::Class(reader.u16()?),
        8 => PoolEntry::String(reader.u16()?),
        9..=11 => PoolEntry::Member { class: reader.u16()?, name_and_type: reader.u16()? },
        12 => PoolEntry::NameAndType(reader.u16()?, reader.u16()?),
        15 => PoolEntry::Handle { kind: reader.u8()?, member: reader.u16()? },
        17 | 18 => PoolEntry::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        16 => PoolEntry::MethodType(reader.u16()?),
        19 | 20 => reader.u16().map(|_| PoolEntry::Other)?,
        tag => return Err(reader.damage(format!("unknown constant tag {tag}"))),
    })
}
