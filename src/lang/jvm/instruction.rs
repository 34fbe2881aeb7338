//! The JVM's 200 opcodes, folded into the operations that recording tells apart.

use super::Sort;
use crate::base::bytes::{ByteReader, Parsed};
pub use crate::lang::java::Arithmetic;

pub struct Instruction {
    /// In bytes from the start of the code.
    pub offset: usize,
    pub op: Op,
}

/// Jump targets are indexes of instructions. A `u16` is a local's slot or a pool index.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Nop,
    Null,
    /// A small number of this sort that the instruction itself holds.
    Push(Sort, i16),
    Constant(u16),
    Load(Sort, u16),
    Store(u16),
    Increment(u16, i16),
    LoadElement(Sort),
    StoreElement,
    Shuffle(Shuffle),
    Arithmetic(Arithmetic, Sort),
    Negate(Sort),
    Convert(Sort),
    /// To `byte`, `char` or `short`, given as its descriptor.
    Narrow(u8),
    /// Pushes -1, 0 or 1. Holds the result for when either operand is NaN.
    Compare(i32),
    /// Compares two operands, or one with zero or null.
    If {
        comparison: Comparison,
        operands: u8,
        target: usize,
    },
    Goto(usize),
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    Return(Option<Sort>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    New(u16),
    NewArray {
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    Cast,
    InstanceOf,
    Monitor,
}

/// The `pop`, `dup` and `swap` families, which count in words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shuffle {
    Pop(u8),
    Duplicate { words: u8, below: u8 },
    Swap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Dynamic,
}

impl InvokeKind {
    pub fn has_receiver(self) -> bool {
        matches!(self, Self::Virtual | Self::Special)
    }
}

impl Shuffle {
    /// `None` if the stack is too shallow.
    pub fn apply<T: Clone>(self, stack: &mut Vec<T>, width: impl Fn(&T) -> u16) -> Option<()> {
        let start_of = |mut end: usize, words: u8| {
            let mut left = u16::from(words);
            while left > 0 {
                end = end.checked_sub(1)?;
                left = left.checked_sub(width(&stack[end]))?;
            }
            Some(end)
        };
        match self {
            Self::Pop(words) => stack.truncate(start_of(stack.len(), words)?),
            Self::Duplicate { words, below } => {
                let top = start_of(stack.len(), words)?;
                let (place, count) = (start_of(top, below)?, stack.len() - top);
                stack.extend_from_within(top..);
                stack[place..].rotate_right(count);
            }
            Self::Swap => {
                let lower = stack.len().checked_sub(2)?;
                stack.swap(lower, lower + 1);
            }
        }
        Some(())
    }
}

impl Op {
    /// Where this may jump, not counting the next instruction.
    pub fn targets(&self) -> Vec<usize> {
        match self {
            Self::If { target, .. } | Self::Goto(target) => vec![*target],
            Self::Switch { cases, default } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Switch { .. } | Self::Return(_) | Self::Throw)
    }

    pub(super) fn targets_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::If { target, .. } | Self::Goto(target) => vec![target],
            Self::Switch { cases, default } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Decodes the next instruction of a method, with its targets still in bytes.
    pub(super) fn decode(code: &mut ByteReader<'_>) -> Parsed<Self> {
        let offset = code.offset();
        let opcode = code.u8()?;
        match opcode {
            0..=20 => push(opcode, code),
            21..=86 | 132 | 196 => variable(opcode, code),
            87..=152 => Ok(computation(opcode)),
            153..=167 | 170 | 171 | 198..=200 => jump(opcode, offset, code),
            _ => object(opcode, code),
        }
    }
}

fn sort(index: u8) -> Sort {
    // The array opcodes go on to bytes, chars and shorts, which are ints on the stack.
    Sort::ALL.get(usize::from(index)).copied().unwrap_or(Sort::Int)
}

fn push(opcode: u8, code: &mut ByteReader<'_>) -> Parsed<Op> {
    let from = |zero: i16| i16::from(opcode) - zero;
    Ok(match opcode {
        0 => Op::Nop,
        1 => Op::Null,
        2..=8 => Op::Push(Sort::Int, from(3)),
        9 | 10 => Op::Push(Sort::Long, from(9)),
        11..=13 => Op::Push(Sort::Float, from(11)),
        14 | 15 => Op::Push(Sort::Double, from(14)),
        16 => Op::Push(Sort::Int, (code.u8()? as i8).into()),
        17 => Op::Push(Sort::Int, code.u16()? as i16),
        18 => Op::Constant(code.u8()?.into()),
        _ => Op::Constant(code.u16()?),
    })
}

fn variable(opcode: u8, code: &mut ByteReader<'_>) -> Parsed<Op> {
    Ok(match opcode {
        21..=25 => Op::Load(sort(opcode - 21), code.u8()?.into()),
        26..=45 => Op::Load(sort((opcode - 26) / 4), u16::from(opcode - 26) % 4),
        46..=53 => Op::LoadElement(sort(opcode - 46)),
        54..=58 => Op::Store(code.u8()?.into()),
        59..=78 => Op::Store(u16::from(opcode - 59) % 4),
        79..=86 => Op::StoreElement,
        132 => Op::Increment(code.u8()?.into(), (code.u8()? as i8).into()),
        _ => match code.u8()? {
            load @ 21..=25 => Op::Load(sort(load - 21), code.u16()?),
            54..=58 => Op::Store(code.u16()?),
            132 => Op::Increment(code.u16()?, code.u16()? as i16),
            widened => return Err(code.damage(format!("unsupported wide opcode {widened}"))),
        },
    })
}

fn computation(opcode: u8) -> Op {
    use Arithmetic::*;
    use Sort::{Double, Float, Int, Long};
    let nth = |first: u8| usize::from(opcode - first);
    match opcode {
        87 | 88 => Op::Shuffle(Shuffle::Pop(opcode - 86)),
        89..=94 => {
            let (words, below) = ((opcode - 89) / 3 + 1, (opcode - 89) % 3);
            Op::Shuffle(Shuffle::Duplicate { words, below })
        }
        95 => Op::Shuffle(Shuffle::Swap),
        96..=115 => {
            let operator = [Add, Subtract, Multiply, Divide, Remainder][nth(96) / 4];
            Op::Arithmetic(operator, sort(opcode % 4))
        }
        116..=119 => Op::Negate(sort(opcode % 4)),
        120..=131 => {
            let operator = [ShiftLeft, ShiftRight, ShiftRightUnsigned, And, Or, Xor][nth(120) / 2];
            Op::Arithmetic(operator, sort(opcode % 2))
        }
        133..=144 => Op::Convert(
            [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float]
                [nth(133)],
        ),
        145..=147 => Op::Narrow(b"BCS"[nth(145)]),
        150 | 152 => Op::Compare(1),
        _ => Op::Compare(-1),
    }
}

fn jump(opcode: u8, offset: usize, code: &mut ByteReader<'_>) -> Parsed<Op> {
    use Comparison::*;
    let near =
        |code: &mut ByteReader<'_>| Ok(offset.wrapping_add_signed((code.u16()? as i16).into()));
    let far =
        |code: &mut ByteReader<'_>| Ok(offset.wrapping_add_signed(code.u32()? as i32 as isize));
    let (comparison, operands) = match opcode {
        153..=158 => (opcode - 153, 1),
        159..=166 => ((opcode - 159) % 6, 2),
        198 | 199 => (opcode - 198, 1),
        167 => return near(code).map(Op::Goto),
        200 => return far(code).map(Op::Goto),
        _ => {
            code.take(3 - offset % 4)?;
            let default = far(code)?;
            let cases: Parsed<_> = if opcode == 170 {
                let keys = code.u32()? as i32..=code.u32()? as i32;
                keys.map(|key| Ok((key, far(code)?))).collect()
            } else {
                (0..code.u32()?).map(|_| Ok((code.u32()? as i32, far(code)?))).collect()
            };
            return Ok(Op::Switch { cases: cases?, default });
        }
    };
    let comparisons = [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual];
    Ok(Op::If { comparison: comparisons[usize::from(comparison)], operands, target: near(code)? })
}

fn object(opcode: u8, code: &mut ByteReader<'_>) -> Parsed<Op> {
    Ok(match opcode {
        172..=176 => Op::Return(Some(sort(opcode - 172))),
        177 => Op::Return(None),
        178 => Op::GetStatic(code.u16()?),
        179 => Op::PutStatic(code.u16()?),
        180 => Op::GetField(code.u16()?),
        181 => Op::PutField(code.u16()?),
        182 => Op::Invoke(InvokeKind::Virtual, code.u16()?),
        183 => Op::Invoke(InvokeKind::Special, code.u16()?),
        184 => Op::Invoke(InvokeKind::Static, code.u16()?),
        185 => Op::Invoke(InvokeKind::Virtual, (code.u32()? >> 16) as u16),
        186 => Op::Invoke(InvokeKind::Dynamic, (code.u32()? >> 16) as u16),
        187 => Op::New(code.u16()?),
        188 => code.u8().map(|_| Op::NewArray { dimensions: 1 })?,
        189 => code.u16().map(|_| Op::NewArray { dimensions: 1 })?,
        190 => Op::ArrayLength,
        191 => Op::Throw,
        192 => code.u16().map(|_| Op::Cast)?,
        193 => code.u16().map(|_| Op::InstanceOf)?,
        194 | 195 => Op::Monitor,
        197 => Op::NewArray { dimensions: code.take(3)?[2] },
        // `jsr` and `ret`, which no compiler has emitted since Java 6, end up here too.
        _ => return Err(code.damage(format!("unsupported opcode {opcode}"))),
    })
}
