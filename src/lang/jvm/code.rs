//! The `Code` attribute of a method. Every position in it is an index of an instruction.

use std::ops::Range;

use super::class_file::attributes;
use super::{ConstantPool, Instruction, Op};
use crate::base::bytes::{ByteReader, Parsed};

pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: Vec<u8>,
    pub instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    /// Where each line starts.
    pub lines: Vec<(usize, u16)>,
    pub variables: Vec<LocalVariable>,
    /// The body of the `StackMapTable` attribute.
    pub frames: Option<Vec<u8>>,
}

pub struct Handler {
    pub covers: Range<usize>,
    pub start: usize,
    /// A pool index, or 0 for `finally`.
    pub catches: u16,
}

pub struct LocalVariable {
    pub scope: Range<usize>,
    /// Pool indexes.
    pub name: u16,
    pub descriptor: u16,
    pub slot: u16,
}

impl Code {
    pub(super) fn parse(body: &[u8], pool: &ConstantPool) -> Parsed<Self> {
        let mut reader = ByteReader::new(body);
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let length = u16::try_from(length).map_err(|_| reader.damage("too much code"))?;
        let bytes = reader.take(length.into())?.to_vec();
        let mut code = Self {
            max_stack,
            max_locals,
            instructions: decode(&bytes)?,
            bytes,
            handlers: Vec::new(),
            lines: Vec::new(),
            variables: Vec::new(),
            frames: None,
        };
        code.handlers = reader.table(|row| {
            let covers = code.position(row)?..code.position(row)?;
            Ok(Handler { covers, start: code.position(row)?, catches: row.u16()? })
        })?;
        if code.handlers.iter().any(|handler| handler.start == code.instructions.len()) {
            return Err(reader.damage("a handler without code"));
        }
        for (name, mut attribute, range) in attributes(&mut reader)? {
            match pool.utf8(name) {
                Some("LineNumberTable") => {
                    let lines = attribute.table(|row| Ok((code.position(row)?, row.u16()?)))?;
                    code.lines.extend(lines);
                }
                Some("LocalVariableTable") => {
                    let variables = attribute.table(|row| code.variable(row))?;
                    code.variables.extend(variables);
                }
                Some("StackMapTable") => code.frames = Some(body[range].to_vec()),
                _ => {}
            }
        }
        Ok(code)
    }

    /// The instruction at a byte offset. The end of the code counts as one more.
    pub fn index_at(&self, offset: usize) -> Option<usize> {
        let found = self.instructions.binary_search_by_key(&offset, |each| each.offset).ok();
        found.or((offset == self.bytes.len()).then_some(self.instructions.len()))
    }

    /// The bytes of one instruction.
    pub fn encoded(&self, index: usize) -> &[u8] {
        let end = self.instructions.get(index + 1).map_or(self.bytes.len(), |next| next.offset);
        &self.bytes[self.instructions[index].offset..end]
    }

    /// The source line of an instruction, or 0.
    pub fn line_of(&self, index: usize) -> u16 {
        self.lines.iter().filter(|(start, _)| *start <= index).max().map_or(0, |it| it.1)
    }

    /// Whether an `If` compares references.
    pub fn compares_references(&self, index: usize) -> bool {
        const REFERENCE_JUMPS: [u8; 4] = [165, 166, 198, 199];
        REFERENCE_JUMPS.contains(&self.encoded(index)[0])
    }

    pub fn ops(&self) -> impl Iterator<Item = (usize, &Op)> {
        self.instructions.iter().map(|instruction| &instruction.op).enumerate()
    }

    fn position(&self, reader: &mut ByteReader<'_>) -> Parsed<usize> {
        self.index_at(reader.u16()?.into()).ok_or_else(|| reader.damage("not an instruction"))
    }

    fn variable(&self, row: &mut ByteReader<'_>) -> Parsed<LocalVariable> {
        let (start, length) = (usize::from(row.u16()?), usize::from(row.u16()?));
        let (start, end) = (self.index_at(start), self.index_at(start + length));
        let scope = start.zip(end).map_or(0..0, |(start, end)| start..end);
        Ok(LocalVariable { scope, name: row.u16()?, descriptor: row.u16()?, slot: row.u16()? })
    }
}

fn decode(bytes: &[u8]) -> Parsed<Vec<Instruction>> {
    let mut reader = ByteReader::new(bytes);
    let mut instructions = Vec::new();
    while !reader.is_empty() {
        instructions.push(Instruction { offset: reader.offset(), op: Op::decode(&mut reader)? });
    }
    if instructions.last().is_none_or(|last| last.op.falls_through()) {
        return Err(reader.damage("the code runs off its end"));
    }
    let offsets: Vec<usize> = instructions.iter().map(|each| each.offset).collect();
    for target in instructions.iter_mut().flat_map(|each| each.op.targets_mut()) {
        *target = offsets.binary_search(target).map_err(|_| reader.damage("a stray jump"))?;
    }
    Ok(instructions)
}
