//! Which locals the verifier takes to be assigned, so that a probe may load them.

use super::{Code, MethodDescriptor, MethodInfo, Op, Sort};
use crate::base::bytes::{ByteReader, Parsed};

const ISTORE: u8 = 54;
const ISTORE_0: u8 = 59;
const WIDE: u8 = 196;
const SORTS: [Sort; 5] = [Sort::Int, Sort::Long, Sort::Float, Sort::Double, Sort::Reference];

/// What a `StackMapTable` says about one instruction.
struct Frame {
    instruction: usize,
    /// `None` for one that is not assigned. A long or a double has one entry.
    locals: Vec<Option<Sort>>,
    stack_height: usize,
}

pub struct FrameTable<'c> {
    code: &'c Code,
    frames: Vec<Frame>,
}

impl<'c> FrameTable<'c> {
    /// `None` if the method has no table, or keeps an object under construction in a local.
    pub fn of(method: &MethodInfo, code: &'c Code) -> Option<Self> {
        let this = (!method.is_static).then_some(Sort::Reference);
        let parameters = MethodDescriptor::parse(&method.descriptor)?;
        let locals = this.into_iter().chain(parameters.sorts()).map(Some).collect();
        let mut table =
            Self { code, frames: vec![Frame { instruction: 0, locals, stack_height: 0 }] };
        table.read(&mut ByteReader::new(code.frames.as_ref()?)).ok()?;
        Some(table)
    }

    fn read(&mut self, reader: &mut ByteReader<'_>) -> Parsed<()> {
        let mut next = 0;
        for _ in 0..reader.u16()? {
            let kind = reader.u8()?;
            let offset =
                next + usize::from(if kind < 128 { u16::from(kind % 64) } else { reader.u16()? });
            next = offset + 1;
            let mut locals = self.frames[self.frames.len() - 1].locals.clone();
            let mut stack_height = usize::from(matches!(kind, 64..128 | 247));
            match kind {
                248..=250 => locals.truncate(locals.len().saturating_sub((251 - kind).into())),
                252..=254 => locals.extend(read_types(reader, (kind - 251).into(), true)?),
                255 => {
                    let count = reader.u16()?;
                    locals = read_types(reader, count.into(), true)?;
                    stack_height = reader.u16()?.into();
                }
                _ => {}
            }
            read_types(reader, stack_height, false)?;
            let instruction =
                self.code.index_at(offset).ok_or_else(|| reader.damage("a stray frame"))?;
            self.frames.push(Frame { instruction, locals, stack_height });
        }
        Ok(())
    }

    /// `None` where no jump lands.
    pub fn stack_height(&self, instruction: usize) -> Option<usize> {
        let frame = self.frame_before(instruction);
        (frame.instruction == instruction).then_some(frame.stack_height)
    }

    /// Each assigned local before an instruction, with its slot.
    pub fn locals(&self, instruction: usize) -> Vec<(u16, Sort)> {
        let (frame, mut locals, mut slot) = (self.frame_before(instruction), Vec::new(), 0);
        for sort in &frame.locals {
            locals.extend(sort.map(|sort| (slot, sort)));
            slot += sort.map_or(1, Sort::width);
        }
        for index in frame.instruction..instruction {
            if let Op::Store(slot) = self.code.instructions[index].op {
                let sort = stored_sort(self.code.encoded(index));
                locals.retain(|&(other, its)| {
                    other + its.width() <= slot || slot + sort.width() <= other
                });
                locals.push((slot, sort));
            }
        }
        locals
    }

    fn frame_before(&self, instruction: usize) -> &Frame {
        &self.frames[self.frames.partition_point(|it| it.instruction <= instruction) - 1]
    }
}

fn read_types(
    reader: &mut ByteReader<'_>,
    count: usize,
    are_locals: bool,
) -> Parsed<Vec<Option<Sort>>> {
    let read = |_| {
        let tag = reader.u8()?;
        reader.take(if tag >= 7 { 2 } else { 0 })?;
        Ok(match tag {
            1 => Some(Sort::Int),
            2 => Some(Sort::Float),
            3 => Some(Sort::Double),
            4 => Some(Sort::Long),
            5 | 7 => Some(Sort::Reference),
            8 if are_locals => return Err(reader.damage("an unbuilt object in a local")),
            _ => None,
        })
    };
    (0..count).map(read).collect()
}

fn stored_sort(encoded: &[u8]) -> Sort {
    let opcode = encoded[usize::from(encoded[0] == WIDE)];
    SORTS[usize::from(if opcode < ISTORE_0 { opcode - ISTORE } else { (opcode - ISTORE_0) / 4 })]
}
