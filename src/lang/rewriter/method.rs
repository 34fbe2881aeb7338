//! Rewrites the `Code` attribute of one method.

use std::ops::Range;

use super::Probes;
use super::assembler::{Additions, Assembler};
use super::frames::Frames;
use crate::base::bytes::Put;
use crate::lang::jvm::{Code, MethodInfo, Op};

const LOOKUPSWITCH: u8 = 171;
const ATHROW: u8 = 191;
/// The most that a probe pushes.
const PROBE_STACK: u16 = 4;

/// Where an instruction ended up.
#[derive(Clone, Copy)]
struct NewOffsets {
    /// The probes before it, which is where jumps land.
    label: usize,
    /// Past the probe of the handler that starts here, if one does.
    body: usize,
    instruction: usize,
}

struct Jump {
    from: usize,
    target: usize,
    /// The bytes that hold the distance.
    operand: Range<usize>,
}

struct Rewriter<'a> {
    code: &'a Code,
    probes: &'a mut dyn Probes,
    out: Assembler<'a>,
    positions: Vec<NewOffsets>,
    jumps: Vec<Jump>,
    /// Start, end, handler and type of each row of the exception table.
    handlers: Vec<[usize; 4]>,
    frames: Frames,
}

/// The body of the new attribute. `None` if the method would not fit the JVM's limits.
pub fn rewrite<'a>(
    method: &MethodInfo,
    code: &'a Code,
    probes: &'a mut dyn Probes,
    additions: &'a mut Additions,
) -> Option<Vec<u8>> {
    let (own_locals, max_locals) = (code.max_locals, code.max_locals);
    let mut rewriter = Rewriter {
        code,
        probes,
        out: Assembler { code: Vec::new(), additions, own_locals, max_locals },
        positions: Vec::new(),
        jumps: Vec::new(),
        handlers: Vec::new(),
        frames: Frames::default(),
    };
    rewriter.probes.on_entry(&mut rewriter.out)?;
    for (index, op) in code.ops() {
        rewriter.instruction(index, op)?;
    }
    let end = rewriter.out.code.len();
    rewriter.positions.push(NewOffsets { label: end, body: end, instruction: end });
    rewriter.patch_jumps()?;
    rewriter.move_handlers();
    rewriter.move_frames()?;
    if rewriter.probes.watches_unwinding() {
        rewriter.watch_exceptions(method)?;
    }
    rewriter.finish()
}

impl Rewriter<'_> {
    fn instruction(&mut self, index: usize, op: &Op) -> Option<()> {
        let label = self.out.code.len();
        if self.code.handlers.iter().any(|handler| handler.start == index) {
            self.probes.on_catch(&mut self.out, index);
        }
        let body = self.out.code.len();
        self.probes.before(&mut self.out, index)?;
        self.positions.push(NewOffsets { label, body, instruction: self.out.code.len() });
        self.copy(index, op);
        self.probes.after(&mut self.out, index);
        Some(())
    }

    fn copy(&mut self, index: usize, op: &Op) {
        let (encoded, from) = (self.code.encoded(index), self.out.code.len());
        match op {
            Op::If { target, .. } | Op::Goto(target) => {
                self.out.code.push(encoded[0]);
                self.reserve_jump(from, *target, encoded.len() - 1);
            }
            // The padding of a switch depends on its offset, so it is written anew.
            Op::Switch { cases, default } => {
                self.out.code.push(LOOKUPSWITCH);
                self.out.code.resize((from + 1).next_multiple_of(4), 0);
                self.reserve_jump(from, *default, 4);
                self.out.code.u32(cases.len() as u32);
                for &(key, target) in cases {
                    self.out.code.u32(key as u32);
                    self.reserve_jump(from, target, 4);
                }
            }
            _ => self.out.code.extend(encoded),
        }
    }

    fn reserve_jump(&mut self, from: usize, target: usize, width: usize) {
        let operand = self.out.code.len()..self.out.code.len() + width;
        self.out.code.resize(operand.end, 0);
        self.jumps.push(Jump { from, target, operand });
    }

    fn patch_jumps(&mut self) -> Option<()> {
        for Jump { from, target, operand } in self.jumps.drain(..) {
            let distance = self.positions[target].label as i32 - from as i32;
            let bytes = &mut self.out.code[operand];
            match bytes.len() {
                2 => bytes.copy_from_slice(&i16::try_from(distance).ok()?.to_be_bytes()),
                _ => bytes.copy_from_slice(&distance.to_be_bytes()),
            }
        }
        Some(())
    }

    fn move_handlers(&mut self) {
        for handler in &self.code.handlers {
            let [start, end] =
                [handler.covers.start, handler.covers.end].map(|at| self.positions[at].label);
            let NewOffsets { label, body, .. } = self.positions[handler.start];
            // A handler that covered its own probe would loop for ever on a stack overflow.
            let covers_itself = handler.covers.contains(&handler.start);
            let ranges = if covers_itself { [start..label, body..end] } else { [start..end, 0..0] };
            for range in ranges.into_iter().filter(|range| !range.is_empty()) {
                self.handlers.push([range.start, range.end, label, handler.catches.into()]);
            }
        }
    }

    fn move_frames(&mut self) -> Option<()> {
        let Some(table) = &self.code.frames else { return Some(()) };
        let position = |offset| Some(self.positions[self.code.index_at(offset)?]);
        let (label, itself) =
            (|at| Some(position(at)?.label), |at| Some(position(at)?.instruction));
        self.frames.copy(table, label, itself).ok()
    }

    /// Adds handlers that report an exception on its way out.
    fn watch_exceptions(&mut self, method: &MethodInfo) -> Option<()> {
        let (start, end) = (self.positions[0].label, self.out.code.len());
        if !method.is_constructor() {
            self.watch(start..end, false);
            return Some(());
        }
        // The verifier lets no handler cover the call of `super(...)` itself.
        let call = self.probes.super_call()?;
        self.watch(start..self.positions[call].instruction, true);
        self.watch(self.positions[call + 1].label..end, false);
        Some(())
    }

    fn watch(&mut self, covered: Range<usize>, is_before_super: bool) {
        let handler = self.out.code.len();
        self.handlers.push([covered.start, covered.end, handler, 0]);
        let throwable = self.out.additions.class("java/lang/Throwable");
        self.frames.add_handler(handler, throwable, is_before_super);
        self.probes.on_unwind(&mut self.out);
        self.out.code.push(ATHROW);
    }

    /// Generic signatures of locals and type annotations are dropped: only debuggers read them.
    fn finish(self) -> Option<Vec<u8>> {
        let label = |index: usize| self.positions[index].label;
        let lines = self.code.lines.iter().map(|&(start, line)| [label(start), line.into()]);
        let variables = self.code.variables.iter().map(|variable| {
            let (start, end) = (label(variable.scope.start), label(variable.scope.end));
            let [name, descriptor, slot] =
                [variable.name, variable.descriptor, variable.slot].map(usize::from);
            [start, end - start, name, descriptor, slot]
        });
        let attributes = [
            ("LineNumberTable", table(lines)?),
            ("LocalVariableTable", table(variables)?),
            ("StackMapTable", self.frames.finish()),
        ];
        let mut body = Vec::new();
        body.u16(self.code.max_stack.checked_add(PROBE_STACK)?);
        body.u16(self.out.max_locals);
        body.u32(u16::try_from(self.out.code.len()).ok()?.into());
        body.extend(self.out.code);
        body.extend(table(self.handlers.into_iter())?);
        body.u16(attributes.len() as u16);
        for (name, attribute) in attributes {
            body.u16(self.out.additions.utf8(name));
            body.u32(attribute.len() as u32);
            body.extend(attribute);
        }
        Some(body)
    }
}

fn table<const N: usize>(rows: impl ExactSizeIterator<Item = [usize; N]>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for number in [rows.len()].into_iter().chain(rows.flatten()) {
        bytes.u16(number.try_into().ok()?);
    }
    Some(bytes)
}
