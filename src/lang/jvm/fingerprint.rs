//! Hashes of the parts of a class, which stay the same while only lines move or other parts change.

use std::collections::BTreeMap;
use std::hash::Hash;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::class_file::attributes;
use super::{ClassFile, Code, ConstantPool, MethodInfo, Op};
use crate::base::bytes::{ByteReader, Parsed};

const SYNTHETIC: u16 = 0x1000;
/// Annotations are not nested deeper than this.
const MAX_DEPTH: usize = 32;

pub struct ClassPrint {
    /// See [`name_hash`].
    pub name: u64,
    /// Of the whole file.
    pub whole: u64,
    /// All but its code: supertypes, signatures, annotations and constants.
    pub shape: Fingerprint,
    /// By the index of the method. One without code has none.
    pub methods: BTreeMap<usize, MethodPrint>,
}

pub struct MethodPrint {
    pub code: Fingerprint,
    /// The instructions at which a line starts, with its number. That is 0 where it is not known.
    pub lines: BTreeMap<usize, u16>,
}

/// No two parts of a program have the same `hash`.
#[derive(Default)]
pub struct Fingerprint {
    pub hash: u64,
    /// The [`name_hash`] of each text in it that may name a class.
    pub names: Vec<u64>,
}

/// For the name of a class, with dots or slashes.
pub fn name_hash(class: &str) -> u64 {
    xxh3_64(class.replace('.', "/").as_bytes())
}

impl ClassPrint {
    pub fn of(class: &ClassFile, bytes: &[u8]) -> Self {
        let (whole, mut shape) = (xxh3_64(bytes), Digest::new(&class.pool));
        if shape.class(&bytes[class.pool_end..]).is_err() {
            // What we cannot read may refer to any constant.
            whole.hash(&mut shape.hash);
            class.pool.texts().for_each(|it| shape.text(it));
        }
        let print = |(index, method)| {
            Some((index, MethodPrint::of(class, method, &class.code(method, bytes)?)))
        };
        let methods = class.methods.iter().enumerate().filter_map(print).collect();
        Self { name: name_hash(&class.name), whole, shape: shape.finish(), methods }
    }
}

impl MethodPrint {
    fn of(class: &ClassFile, method: &MethodInfo, code: &Code) -> Self {
        let mut digest = Digest::new(&class.pool);
        [&class.name, &method.name, &method.descriptor].iter().for_each(|it| digest.text(it));
        for (index, op) in code.ops() {
            match (op, code.encoded(index)) {
                // How these are encoded depends on the size of the constant pool.
                (Op::Constant(constant), _) => digest.constant(*constant),
                (Op::If { .. } | Op::Goto(_) | Op::Switch { .. }, _) => {
                    format!("{op:?}").hash(&mut digest.hash)
                }
                (_, &[opcode @ (178..=187 | 189 | 192 | 193 | 197), high, low, ref rest @ ..]) => {
                    (opcode, rest).hash(&mut digest.hash);
                    digest.constant(u16::from_be_bytes([high, low]));
                }
                (_, encoded) => encoded.hash(&mut digest.hash),
            }
        }
        for handler in &code.handlers {
            (&handler.covers, handler.start).hash(&mut digest.hash);
            digest.constant(handler.catches);
        }
        // Exceptions and frameworks can tell the names of variables.
        code.variables.iter().for_each(|it| digest.constant(it.name));
        let mut lines = BTreeMap::from_iter(code.lines.iter().copied());
        lines.entry(0).or_default();
        lines.keys().for_each(|start| start.hash(&mut digest.hash));
        Self { code: digest.finish(), lines }
    }

    /// Stands for the line that starts at this instruction, wherever the method has moved.
    pub fn line_hash(&self, start: usize) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&start.to_le_bytes(), self.code.hash)
    }
}

/// Hashes constants by what they say, and not by their place in the pool.
struct Digest<'a> {
    pool: &'a ConstantPool,
    hash: Xxh3,
    names: Vec<u64>,
}

impl<'a> Digest<'a> {
    fn new(pool: &'a ConstantPool) -> Self {
        Self { pool, hash: Xxh3::new(), names: Vec::new() }
    }

    fn finish(mut self) -> Fingerprint {
        self.names.sort_unstable();
        self.names.dedup();
        Fingerprint { hash: self.hash.digest(), names: self.names }
    }

    fn text(&mut self, text: &str) {
        text.hash(&mut self.hash);
        self.names.push(name_hash(text));
        if text.contains(';') {
            let parts = text.split(|it| ";<>()[:*+-^".contains(it));
            let parts = parts.map(|it| it.trim_start_matches(|it| "BCDFIJSZ".contains(it)));
            self.names.extend(parts.filter_map(|it| it.strip_prefix('L')).map(name_hash));
        }
    }

    fn constant(&mut self, index: u16) {
        self.pool.spell(index, &mut |text| self.text(text));
    }

    fn constants(&mut self, reader: &mut ByteReader, count: usize) -> Parsed<()> {
        (0..count).try_for_each(|_| reader.u16().map(|it| self.constant(it)))
    }

    fn plain(&mut self, reader: &mut ByteReader, count: usize) -> Parsed<()> {
        reader.take(count).map(|it| it.hash(&mut self.hash))
    }

    fn rows(
        &mut self,
        reader: &mut ByteReader,
        row: impl Fn(&mut Self, &mut ByteReader) -> Parsed<()>,
    ) -> Parsed<()> {
        reader.table(|it| row(self, it)).map(|it| it.len().hash(&mut self.hash))
    }

    /// For what follows the constant pool.
    fn class(&mut self, bytes: &[u8]) -> Parsed<()> {
        let reader = &mut ByteReader::new(bytes);
        self.plain(reader, 2)?;
        self.constants(reader, 2)?;
        self.rows(reader, |this, it| this.constants(it, 1))?;
        for _fields_and_methods in 0..2 {
            reader.table(|it| self.member(it))?;
        }
        self.attributes(reader, MAX_DEPTH)
    }

    fn member(&mut self, reader: &mut ByteReader) -> Parsed<()> {
        let flags = reader.u16()?;
        let (name, descriptor) = (reader.u16()?, reader.u16()?);
        let is_lambda = self.pool.utf8(name).is_some_and(|it| it.starts_with("lambda$"));
        if is_lambda && flags & SYNTHETIC != 0 {
            return attributes(reader).map(drop);
        }
        flags.hash(&mut self.hash);
        [name, descriptor].into_iter().for_each(|it| self.constant(it));
        self.attributes(reader, MAX_DEPTH)
    }

    fn attributes(&mut self, reader: &mut ByteReader, depth: usize) -> Parsed<()> {
        let depth = depth.checked_sub(1).ok_or_else(|| reader.damage("too deep"))?;
        for (name, mut body, range) in attributes(reader)? {
            let (name, body) = (self.pool.utf8(name).unwrap_or_default(), &mut body);
            match name.trim_start_matches("RuntimeVisible").trim_start_matches("RuntimeInvisible") {
                "Code" | "BootstrapMethods" | "SourceDebugExtension" => continue,
                "Deprecated" | "Synthetic" => {}
                "ConstantValue" | "EnclosingMethod" | "NestHost" | "Signature" | "SourceFile" => {
                    self.constants(body, range.len() / 2)?
                }
                "Exceptions" | "NestMembers" | "PermittedSubclasses" => {
                    self.rows(body, |this, it| this.constants(it, 1))?
                }
                "InnerClasses" => {
                    self.rows(body, |this, it| this.constants(it, 3).and(this.plain(it, 2)))?
                }
                "MethodParameters" => (0..body.u8()?)
                    .try_for_each(|_| self.constants(body, 1).and(self.plain(body, 2)))?,
                "Record" => self
                    .rows(body, |this, it| this.constants(it, 2).and(this.attributes(it, depth)))?,
                "Annotations" => self.rows(body, |this, it| this.annotation(it, depth))?,
                "ParameterAnnotations" => (0..body.u8()?)
                    .try_for_each(|_| self.rows(body, |this, it| this.annotation(it, depth)))?,
                "TypeAnnotations" => self.rows(body, |this, it| this.type_annotation(it, depth))?,
                "AnnotationDefault" => self.element(body, depth)?,
                _ => return Err(body.damage("an unknown attribute")),
            }
            name.hash(&mut self.hash);
        }
        Ok(())
    }

    fn type_annotation(&mut self, reader: &mut ByteReader, depth: usize) -> Parsed<()> {
        let target = match reader.clone().u8()? {
            0x13..=0x15 => 1,
            0x00 | 0x01 | 0x16 => 2,
            _ => 3,
        };
        self.plain(reader, target)?;
        let path = usize::from(reader.u8()?);
        self.plain(reader, 2 * path)?;
        self.annotation(reader, depth)
    }

    fn annotation(&mut self, reader: &mut ByteReader, depth: usize) -> Parsed<()> {
        self.constants(reader, 1)?;
        self.rows(reader, |this, it| this.constants(it, 1).and(this.element(it, depth)))
    }

    fn element(&mut self, reader: &mut ByteReader, depth: usize) -> Parsed<()> {
        let depth = depth.checked_sub(1).ok_or_else(|| reader.damage("too deep"))?;
        let tag = reader.u8()?;
        tag.hash(&mut self.hash);
        match tag {
            b'e' => self.constants(reader, 2),
            b'@' => self.annotation(reader, depth),
            b'[' => self.rows(reader, |this, it| this.element(it, depth)),
            _ => self.constants(reader, 1),
        }
    }
}
