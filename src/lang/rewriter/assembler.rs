//! Emits the few instructions and constants that probes are made of.

use rustc_hash::FxHashMap;

use crate::base::bytes::Put;
use crate::lang::jvm::{ConstantPool, Sort};

const ACONST_NULL: u8 = 1;
const SIPUSH: u8 = 17;
const LDC_W: u8 = 19;
const ILOAD: u8 = 21;
const ISTORE: u8 = 54;
const POP: u8 = 87;
const POP2: u8 = 88;
const DUP: u8 = 89;
const DUP2: u8 = 92;
const IFEQ: u8 = 153;
const GOTO: u8 = 167;
const INVOKESTATIC: u8 = 184;
const CHECKCAST: u8 = 192;
const WIDE: u8 = 196;

/// Constants to append to a pool. Their indexes are valid only if [`Self::count`] succeeds.
pub struct Additions {
    next: usize,
    bytes: Vec<u8>,
    known: FxHashMap<Vec<u8>, u16>,
}

impl Additions {
    pub fn after(pool: &ConstantPool) -> Self {
        Self { next: pool.end(), bytes: Vec::new(), known: FxHashMap::default() }
    }

    pub fn count(&self) -> Option<u16> {
        self.next.try_into().ok()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        let bytes = simd_cesu8::mutf8::encode(text);
        self.add(1, &[&(bytes.len() as u16).to_be_bytes(), &bytes])
    }

    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.add(7, &[&name.to_be_bytes()])
    }

    fn method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let (class, name, descriptor) = (self.class(class), self.utf8(name), self.utf8(descriptor));
        let name_and_type = self.add(12, &[&name.to_be_bytes(), &descriptor.to_be_bytes()]);
        self.add(10, &[&class.to_be_bytes(), &name_and_type.to_be_bytes()])
    }

    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> u16 {
        let entry = [&[tag][..], &parts.concat()].concat();
        *self.known.entry(entry).or_insert_with_key(|entry| {
            self.bytes.extend(entry);
            self.next += 1;
            (self.next - 1) as u16
        })
    }
}

pub struct Assembler<'a> {
    pub(super) code: Vec<u8>,
    pub(super) additions: &'a mut Additions,
    /// How many locals the method itself has, and how many it needs with its probes.
    pub(super) own_locals: u16,
    pub(super) max_locals: u16,
}

impl Assembler<'_> {
    /// Calls a static method.
    pub fn call(&mut self, class: &str, name: &str, descriptor: &str) {
        let method = self.additions.method(class, name, descriptor);
        self.code.push(INVOKESTATIC);
        self.code.u16(method);
    }

    pub fn push(&mut self, number: usize) {
        let (opcode, operand) = match i16::try_from(number) {
            Ok(small) => (SIPUSH, small as u16),
            Err(_) => (LDC_W, self.additions.add(3, &[&(number as u32).to_be_bytes()])),
        };
        self.code.push(opcode);
        self.code.u16(operand);
    }

    pub fn push_text(&mut self, text: &str) {
        let text = self.additions.utf8(text);
        let string = self.additions.add(8, &[&text.to_be_bytes()]);
        self.code.push(LDC_W);
        self.code.u16(string);
    }

    pub fn push_null(&mut self) {
        self.code.push(ACONST_NULL);
    }

    /// Pushes zero, or null.
    pub fn push_zero(&mut self, sort: Sort) {
        const ZEROS: [u8; 5] = [3, 9, 11, 14, ACONST_NULL];
        self.code.push(ZEROS[sort as usize]);
    }

    /// Pops a boolean. If it is true, drops the `operands` of the next instruction, which has this
    /// `length`, and jumps over it. No frames are written, so the class must not be verified.
    pub fn skip_if(&mut self, length: usize, operands: &[Sort], result: Option<Sort>) {
        const JUMP_LENGTH: usize = 3;
        let bypass = operands.len() + usize::from(result.is_some()) + JUMP_LENGTH;
        self.code.push(IFEQ);
        self.code.u16((JUMP_LENGTH + bypass) as u16);
        for sort in operands.iter().rev() {
            self.code.push(if sort.width() == 2 { POP2 } else { POP });
        }
        if let Some(sort) = result {
            self.push_zero(sort);
        }
        self.code.push(GOTO);
        self.code.u16((JUMP_LENGTH + length) as u16);
    }

    /// `class` is an internal name, or the descriptor of an array.
    pub fn cast(&mut self, class: &str) {
        let class = self.additions.class(class);
        self.code.push(CHECKCAST);
        self.code.u16(class);
    }

    pub fn store(&mut self, sort: Sort, slot: u16) {
        self.local(ISTORE + sort as u8, slot);
    }

    pub fn duplicate(&mut self, sort: Sort) {
        self.code.push(if sort.width() == 2 { DUP2 } else { DUP });
    }

    pub fn load(&mut self, sort: Sort, slot: u16) {
        self.local(ILOAD + sort as u8, slot);
    }

    /// Pops values of these sorts, the last on top, into fresh locals. Returns each with its local.
    pub fn spill(&mut self, sorts: impl IntoIterator<Item = Sort>) -> Option<Vec<(Sort, u16)>> {
        let (mut spilled, mut free) = (Vec::new(), self.own_locals);
        for sort in sorts {
            spilled.push((sort, free));
            free = free.checked_add(sort.width())?;
        }
        self.max_locals = self.max_locals.max(free);
        spilled.iter().rev().for_each(|&(sort, slot)| self.local(ISTORE + sort as u8, slot));
        Some(spilled)
    }

    /// Pushes spilled values again. Their locals are cleared, or they would keep objects alive.
    pub fn unspill(&mut self, spilled: &[(Sort, u16)]) {
        for &(sort, slot) in spilled {
            self.load(sort, slot);
            if sort == Sort::Reference {
                self.code.push(ACONST_NULL);
                self.local(ISTORE + sort as u8, slot);
            }
        }
    }

    fn local(&mut self, opcode: u8, slot: u16) {
        if let Ok(slot) = u8::try_from(slot) {
            self.code.extend([opcode, slot]);
        } else {
            self.code.extend([WIDE, opcode]);
            self.code.u16(slot);
        }
    }
}
