//! Moves the frames of a `StackMapTable` along with their instructions.
//!
//! Probes never branch and leave the stack as it was, so no frame changes its types.

use crate::base::bytes::{ByteReader, Parsed, Put};

const SAME_LOCALS_ONE_ITEM: u8 = 247;
const SAME: u8 = 251;
const FULL: u8 = 255;

const UNINITIALIZED_THIS: u8 = 6;
const OBJECT: u8 = 7;
const UNINITIALIZED: u8 = 8;

/// Writes extended frames only, as the short forms hold offsets below 64.
#[derive(Default)]
pub struct Frames {
    count: u16,
    bytes: Vec<u8>,
    /// The least offset that the next frame can have.
    next: usize,
}

impl Frames {
    /// Both functions map an instruction's old offset to a new one: `label` to the probes before
    /// it, and `instruction` to the instruction itself.
    pub fn copy(
        &mut self,
        table: &[u8],
        label: impl Fn(usize) -> Option<usize>,
        instruction: impl Fn(usize) -> Option<usize>,
    ) -> Parsed<()> {
        let mut reader = ByteReader::new(table);
        let mut next = 0;
        for _ in 0..reader.u16()? {
            let (kind, delta) = match reader.u8()? {
                short @ 0..64 => (SAME, short.into()),
                short @ 64..128 => (SAME_LOCALS_ONE_ITEM, (short - 64).into()),
                extended => (extended, reader.u16()?),
            };
            let offset = next + usize::from(delta);
            next = offset + 1;
            self.begin(kind, label(offset).ok_or_else(|| reader.damage("a stray frame"))?);
            match kind {
                SAME_LOCALS_ONE_ITEM => self.copy_types(1, &mut reader, &instruction)?,
                FULL => {
                    for _locals_then_stack in 0..2 {
                        let count = reader.u16()?;
                        self.bytes.u16(count);
                        self.copy_types(count, &mut reader, &instruction)?;
                    }
                }
                _ => {
                    self.copy_types(kind.saturating_sub(SAME).into(), &mut reader, &instruction)?
                }
            }
        }
        Ok(())
    }

    /// The frame of a handler that uses no local.
    pub fn add_handler(&mut self, offset: usize, throwable: u16, is_before_super: bool) {
        self.begin(FULL, offset);
        self.bytes.u16(is_before_super.into());
        self.bytes.extend(is_before_super.then_some(UNINITIALIZED_THIS));
        self.bytes.u16(1);
        self.bytes.push(OBJECT);
        self.bytes.u16(throwable);
    }

    pub fn finish(self) -> Vec<u8> {
        [&self.count.to_be_bytes()[..], &self.bytes].concat()
    }

    fn begin(&mut self, kind: u8, offset: usize) {
        self.count += 1;
        self.bytes.push(kind);
        self.bytes.u16((offset - self.next) as u16);
        self.next = offset + 1;
    }

    fn copy_types(
        &mut self,
        count: u16,
        reader: &mut ByteReader<'_>,
        instruction: impl Fn(usize) -> Option<usize>,
    ) -> Parsed<()> {
        for _ in 0..count {
            let tag = reader.u8()?;
            self.bytes.push(tag);
            if tag == OBJECT {
                self.bytes.u16(reader.u16()?);
            } else if tag == UNINITIALIZED {
                let moved = instruction(reader.u16()?.into());
                self.bytes.u16(moved.ok_or_else(|| reader.damage("a stray `new`"))? as u16);
            }
        }
        Ok(())
    }
}
