//! The part of Java serialization that Microbat uses: plain objects, strings and `ArrayList`.
//!
//! Written by hand because the crates for this format recurse, and allocate for every field.

use std::borrow::Cow;

use super::input::{ExecDamage, Result};
use crate::base::text::modified_utf8;

pub const MAGIC: [u8; 4] = [0xac, 0xed, 0x00, 0x05];

const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const BLOCK: u8 = 0x77;
const END: u8 = 0x78;
const LONG_STRING: u8 = 0x7c;
const FIRST_HANDLE: u32 = 0x7e_0000;

/// Microbat's classes are three deep, with ten fields at most.
const MAX_SUPERCLASSES: usize = 8;
const MAX_FIELDS: usize = 32;

/// An index into the items of a stream. Beyond them it is null.
pub type SerialHandle = u32;
const NOTHING: SerialHandle = SerialHandle::MAX;

/// The fields that jglean reads, found by name once for each class.
#[derive(Clone, Copy)]
pub enum SerialField {
    Children,
    StringValue,
    Variable,
    Alias,
    RuntimeType,
    Type,
    Id,
    Name,
    LineNumber,
    LocationClass,
    IsStatic,
}

const FIELD_NAMES: [&str; 11] = [
    "children",
    "stringValue",
    "variable",
    "aliasVarID",
    "rtType",
    "type",
    "varID",
    "variableName",
    "lineNumber",
    "locationClass",
    "isStatic",
];

#[derive(Clone, Copy)]
enum Item {
    Class(u32),
    String { start: u32, end: u32 },
    Object { class: u32, slots: u32 },
    List { slots: u32, length: u32 },
}

#[derive(Default)]
struct SerialClass {
    simple_name: String,
    /// Type code and name, inherited fields first.
    fields: Vec<(u8, String)>,
    positions: [Option<u8>; FIELD_NAMES.len()],
}

/// An object or list whose slots are still being read.
struct Unfinished {
    /// `None` for a list.
    class: Option<u32>,
    first: u32,
    next: u32,
    end: u32,
}

/// One decoded stream. Its buffers are reused for the next.
#[derive(Default)]
pub struct SerialStream {
    pub bytes: Vec<u8>,
    items: Vec<Item>,
    classes: Vec<SerialClass>,
    /// Field values and list elements: handles, or the bits of a boolean or an int.
    slots: Vec<u32>,
    at: usize,
    file_offset: u64,
}

impl SerialStream {
    /// Decodes `self.bytes`, which began at `file_offset`, and returns the outermost item.
    pub fn decode(&mut self, file_offset: u64) -> Result<SerialHandle> {
        (self.at, self.file_offset) = (0, file_offset);
        self.items.clear();
        self.classes.clear();
        self.slots.clear();
        if self.take()? != MAGIC {
            return Err(self.damage("no Java serialization stream starts here"));
        }
        let mut open = Vec::new();
        let root = self.item(&mut open)?;
        while let Some(top) = open.last_mut() {
            if top.next == top.end {
                if top.class.is_none() {
                    self.expect(END, "the end of a list")?;
                }
                open.pop();
                continue;
            }
            let slot = top.next as usize;
            let field = |class| self.classes[class as usize].fields[slot - top.first as usize].0;
            let code = top.class.map_or(b'L', field);
            top.next += 1;
            self.slots[slot] = match code {
                b'Z' => self.take::<1>()?[0].into(),
                b'I' => u32::from_be_bytes(self.take()?),
                b'J' => self.take::<8>().map(|_| NOTHING)?,
                _ => self.item(&mut open)?,
            };
        }
        if self.at < self.bytes.len() {
            return Err(self.damage("a list of values is followed by stray bytes"));
        }
        Ok(root)
    }

    pub fn list(&self, handle: SerialHandle) -> Option<&[SerialHandle]> {
        let Item::List { slots, length } = *self.items.get(handle as usize)? else { return None };
        Some(&self.slots[slots as usize..][..length as usize])
    }

    /// The class of an object, without its package.
    pub fn class_of(&self, handle: SerialHandle) -> Option<&str> {
        let Item::Object { class, .. } = *self.items.get(handle as usize)? else { return None };
        Some(&self.classes[class as usize].simple_name)
    }

    #[inline]
    pub fn field(&self, handle: SerialHandle, field: SerialField) -> Option<SerialHandle> {
        let Item::Object { class, slots } = *self.items.get(handle as usize)? else { return None };
        let position = self.classes[class as usize].positions[field as usize]?;
        Some(self.slots[slots as usize + usize::from(position)])
    }

    pub fn text(&self, handle: SerialHandle, field: SerialField) -> Option<Cow<'_, str>> {
        let Item::String { start, end } = *self.items.get(self.field(handle, field)? as usize)?
        else {
            return None;
        };
        Some(modified_utf8(&self.bytes[start as usize..end as usize]))
    }

    /// Reads the head of an item. The slots of an object or a list are left in `open`.
    #[inline(always)]
    fn item(&mut self, open: &mut Vec<Unfinished>) -> Result<SerialHandle> {
        match self.take::<1>()?[0] {
            NULL => Ok(NOTHING),
            REFERENCE => self.reference(),
            tag @ (STRING | LONG_STRING) => self.string(tag),
            OBJECT => self.object(open),
            tag => Err(self.damage(format!("unexpected serialization tag {tag:#04x}"))),
        }
    }

    fn object(&mut self, open: &mut Vec<Unfinished>) -> Result<SerialHandle> {
        let class = self.class(0)?.ok_or_else(|| self.damage("an object has no class"))?;
        let SerialClass { simple_name, fields, .. } = &self.classes[class as usize];
        let is_list = simple_name == "ArrayList";
        let mut length = fields.len();
        if is_list {
            length = u32::from_be_bytes(self.take()?) as usize;
            self.expect(BLOCK, "the capacity of a list")?;
            self.take::<5>()?;
        }
        // Each slot takes at least one byte, which bounds what a false length can allocate.
        let first = self.slots.len();
        if length > self.bytes.len() - first {
            return Err(self.damage(format!("{length} values cannot fit in their stream")));
        }
        self.slots.resize(first + length, NOTHING);
        let (first, length) = (first as u32, length as u32);
        open.push(Unfinished {
            class: (!is_list).then_some(class),
            first,
            next: first,
            end: first + length,
        });
        Ok(self.register(match is_list {
            true => Item::List { slots: first, length },
            false => Item::Object { class, slots: first },
        }))
    }

    fn class(&mut self, depth: usize) -> Result<Option<u32>> {
        match self.take::<1>()?[0] {
            NULL => Ok(None),
            CLASS if depth <= MAX_SUPERCLASSES => self.new_class(depth).map(Some),
            REFERENCE => {
                let handle = self.reference()?;
                match self.items[handle as usize] {
                    Item::Class(class) => Ok(Some(class)),
                    _ => Err(self.damage("a reference to a class leads to something else")),
                }
            }
            _ => Err(self.damage("expected one of Microbat's classes")),
        }
    }

    fn new_class(&mut self, depth: usize) -> Result<u32> {
        let name = self.name()?;
        self.take::<9>()?; // version and flags
        let index = self.classes.len();
        self.classes.push(SerialClass::default());
        self.register(Item::Class(index as u32));
        let count = u16::from_be_bytes(self.take()?);
        let own = (0..count).map(|_| self.field_declaration()).collect::<Result<Vec<_>>>()?;
        self.expect(END, "the end of a class")?;
        let base = self.class(depth + 1)?;
        let mut fields =
            base.map_or_else(Vec::new, |base| self.classes[base as usize].fields.clone());
        fields.extend(own);
        if fields.len() > MAX_FIELDS {
            return Err(self.damage(format!("class {name} is not one of Microbat's")));
        }
        let position =
            |wanted| fields.iter().position(|(_, name)| name == wanted).map(|at| at as u8);
        let positions = FIELD_NAMES.map(position);
        let simple_name = name.rsplit('.').next().unwrap_or_default().to_owned();
        self.classes[index] = SerialClass { simple_name, fields, positions };
        Ok(index as u32)
    }

    fn field_declaration(&mut self) -> Result<(u8, String)> {
        let [code] = self.take()?;
        let name = self.name()?;
        match code {
            b'Z' | b'I' | b'J' => {}
            b'L' | b'[' => match self.take::<1>()?[0] {
                REFERENCE => _ = self.reference()?,
                STRING => _ = self.string(STRING)?,
                _ => return Err(self.damage(format!("field {name} has no type"))),
            },
            _ => return Err(self.damage(format!("field {name} has an unknown type"))),
        }
        Ok((code, name))
    }

    fn name(&mut self) -> Result<String> {
        let length = u16::from_be_bytes(self.take()?);
        let (start, end) = self.span(length.into())?;
        // Subclasses copy the names of their fields, so long ones would multiply.
        Ok(modified_utf8(&self.bytes[start as usize..end as usize]).chars().take(100).collect())
    }

    fn string(&mut self, tag: u8) -> Result<SerialHandle> {
        let length = match tag {
            STRING => u16::from_be_bytes(self.take()?).into(),
            _ => u64::from_be_bytes(self.take()?),
        };
        let (start, end) = self.span(length)?;
        Ok(self.register(Item::String { start, end }))
    }

    #[inline]
    fn reference(&mut self) -> Result<SerialHandle> {
        let handle = u32::from_be_bytes(self.take()?).wrapping_sub(FIRST_HANDLE);
        if handle as usize >= self.items.len() {
            return Err(self.damage("a reference leads to no earlier value"));
        }
        Ok(handle)
    }

    fn register(&mut self, item: Item) -> SerialHandle {
        self.items.push(item);
        self.items.len() as SerialHandle - 1
    }

    fn span(&mut self, length: u64) -> Result<(u32, u32)> {
        let start = self.at;
        if length > (self.bytes.len() - start) as u64 {
            return Err(self.damage(format!("a text of {length} bytes runs past its stream")));
        }
        self.at += length as usize;
        Ok((start as u32, self.at as u32))
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some(bytes) = self.bytes[self.at..].first_chunk().copied() else {
            return Err(self.damage("a list of values ends too early"));
        };
        self.at += N;
        Ok(bytes)
    }

    fn expect(&mut self, tag: u8, what: &str) -> Result<()> {
        if self.take()? == [tag] { Ok(()) } else { Err(self.damage(format!("expected {what}"))) }
    }

    #[cold]
    pub fn damage(&self, cause: impl ToString) -> ExecDamage {
        ExecDamage { offset: self.file_offset + self.at as u64, cause: cause.to_string() }
    }
}
