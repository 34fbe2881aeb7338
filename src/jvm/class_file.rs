//! Reads as much of a class file as recording needs, and keeps the byte ranges of the rest.
//!
//! Written by hand because ristretto_classfile, the one Rust library that also writes classes,
//! shifts stack map frames and shortens exception ranges on the way out.

use std::ops::Range;

use super::{Code, ConstantPool};
use crate::base::bytes::{ByteReader, Parsed};

const MAGIC: u32 = 0xCAFE_BABE;
const STATIC: u16 = 0x0008;
const SYNTHETIC: u16 = 0x1000;

pub struct ClassFile {
    /// With slashes, as all class names in a class file.
    pub name: String,
    pub superclass: Option<String>,
    pub has_interfaces: bool,
    pub is_synthetic: bool,
    pub source_file: Option<String>,
    pub pool: ConstantPool,
    /// The offset just past the constant pool.
    pub pool_end: usize,
    pub fields: Vec<FieldInfo>,
    pub methods: Vec<MethodInfo>,
}

pub struct FieldInfo {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
}

pub struct MethodInfo {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    /// Where the body of the `Code` attribute lies in the file.
    pub code: Option<Range<usize>>,
}

/// An attribute's name, as a pool index, and a reader of its body.
type Attribute<'a> = (u16, ByteReader<'a>, Range<usize>);

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut reader = ByteReader::new(bytes);
        if reader.u32()? != MAGIC {
            return Err(reader.damage("not a class file"));
        }
        let _version = reader.u32()?;
        let mut pool = ConstantPool::parse(&mut reader)?;
        let pool_end = reader.offset();
        let is_synthetic = reader.u16()? & SYNTHETIC != 0;
        let name = pool.class(reader.u16()?).map(str::to_owned);
        let name = name.ok_or_else(|| reader.damage("the class has no name"))?;
        let superclass = pool.class(reader.u16()?).map(str::to_owned);
        let has_interfaces = !reader.table(ByteReader::u16)?.is_empty();
        let fields = reader.table(|reader| {
            let MethodInfo { name, descriptor, is_static, .. } = member(reader, &pool)?;
            Ok(FieldInfo { name, descriptor, is_static })
        })?;
        let methods = reader.table(|reader| member(reader, &pool))?;
        let mut source_file = None;
        for (name, mut body, _) in attributes(&mut reader)? {
            match pool.utf8(name) {
                Some("SourceFile") => source_file = pool.utf8(body.u16()?).map(str::to_owned),
                Some("BootstrapMethods") => pool.read_bootstraps(&mut body)?,
                _ => {}
            }
        }
        Ok(Self {
            has_interfaces,
            name,
            superclass,
            is_synthetic,
            source_file,
            pool,
            pool_end,
            fields,
            methods,
        })
    }

    /// Decodes a method of this class, given the bytes that the class was parsed from.
    pub fn code(&self, method: &MethodInfo, bytes: &[u8]) -> Option<Code> {
        Code::parse(bytes.get(method.code.clone()?)?, &self.pool).ok()
    }

    /// Whether it was compiled with `-g`.
    pub fn has_variable_names(&self) -> bool {
        self.pool.texts().any(|text| text == "LocalVariableTable")
    }

    pub fn declares(&self, method: &str) -> bool {
        self.methods.iter().any(|declared| declared.name == method)
    }
}

impl MethodInfo {
    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }
}

/// Fields and methods are laid out alike.
fn member(reader: &mut ByteReader<'_>, pool: &ConstantPool) -> Parsed<MethodInfo> {
    let is_static = reader.u16()? & STATIC != 0;
    let (name, descriptor) = (pool.utf8(reader.u16()?), pool.utf8(reader.u16()?));
    let (name, descriptor) =
        name.zip(descriptor).ok_or_else(|| reader.damage("a nameless member"))?;
    let code = attributes(reader)?.into_iter().find(|(name, ..)| pool.utf8(*name) == Some("Code"));
    let code = code.map(|(.., range)| range);
    Ok(MethodInfo { name: name.into(), descriptor: descriptor.into(), is_static, code })
}

pub(super) fn attributes<'a>(reader: &mut ByteReader<'a>) -> Parsed<Vec<Attribute<'a>>> {
    reader.table(|reader| {
        let (name, length) = (reader.u16()?, reader.u32()? as usize);
        let body = reader.section(length)?;
        let range = body.offset()..reader.offset();
        Ok((name, body, range))
    })
}
