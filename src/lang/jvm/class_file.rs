//! Reads as much of a class file as recording needs, and keeps the byte ranges of the rest.
//!
//! Written by hand because ristretto_classfile, the one Rust library that also writes classes,
//! shifts stack map frames and shortens exception ranges on the way out.

use std::ops::Range;

use super::{Annotations, Code, ConstantPool};
use crate::base::bytes::{ByteReader, Parsed};

const MAGIC: u32 = 0xCAFE_BABE;
const PUBLIC: u16 = 0x0001;
const PRIVATE: u16 = 0x0002;
const STATIC: u16 = 0x0008;
const FINAL: u16 = 0x0010;
const BRIDGE: u16 = 0x0040;
const ABSTRACT: u16 = 0x0400;
const SYNTHETIC: u16 = 0x1000;
const VISIBLE: &str = "RuntimeVisibleAnnotations";
const INVISIBLE: &str = "RuntimeInvisibleAnnotations";

pub struct ClassFile {
    /// With slashes, as all class names in a class file.
    pub name: String,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    /// The Java release that it was compiled for, such as 8.
    pub release: u16,
    pub is_public: bool,
    pub is_abstract: bool,
    pub is_synthetic: bool,
    pub annotations: Annotations,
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
    pub is_public: bool,
    pub is_private: bool,
    pub is_final: bool,
    /// Whether it has an annotation that a framework can see.
    pub is_annotated: bool,
    pub annotations: Annotations,
    /// The pool index of its value, if the compiler knows that.
    pub constant: Option<u16>,
}

pub struct MethodInfo {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    pub is_public: bool,
    pub is_private: bool,
    /// Only passes a call on to the method that it stands for.
    pub is_bridge: bool,
    pub is_synthetic: bool,
    pub annotations: Annotations,
    /// Where the body of the `Code` attribute lies in the file.
    pub code: Option<Range<usize>>,
}

/// An attribute's name as a pool index, a reader of its body, and where that body lies.
type Attribute<'a> = (u16, ByteReader<'a>, Range<usize>);

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut reader = ByteReader::new(bytes);
        if reader.u32()? != MAGIC {
            return Err(reader.damage("not a class file"));
        }
        let (_minor, major) = (reader.u16()?, reader.u16()?);
        let mut pool = ConstantPool::parse(&mut reader)?;
        let pool_end = reader.offset();
        let flags = reader.u16()?;
        let name = pool.class(reader.u16()?).map(str::to_owned);
        let name = name.ok_or_else(|| reader.damage("the class has no name"))?;
        let superclass = pool.class(reader.u16()?).map(str::to_owned);
        let interfaces = reader.table(ByteReader::u16)?.into_iter();
        let interfaces = interfaces.filter_map(|it| Some(pool.class(it)?.to_owned())).collect();
        let fields = reader.table(|reader| Ok(member(reader, &pool)?.1))?;
        let methods = reader.table(|reader| Ok(member(reader, &pool)?.0))?;
        let (mut source_file, mut annotations) = (None, Annotations::default());
        for (name, mut body, _) in attributes(&mut reader)? {
            match pool.utf8(name) {
                Some("SourceFile") => source_file = pool.utf8(body.u16()?).map(str::to_owned),
                Some("BootstrapMethods") => pool.read_bootstraps(&mut body)?,
                Some(VISIBLE | INVISIBLE) => annotations.read(&mut body),
                _ => {}
            }
        }
        Ok(Self {
            interfaces,
            release: major.saturating_sub(44),
            is_public: flags & PUBLIC != 0,
            is_abstract: flags & ABSTRACT != 0,
            name,
            superclass,
            is_synthetic: flags & SYNTHETIC != 0,
            annotations,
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

/// Reads a method or a field, which are laid out alike, as both.
fn member(reader: &mut ByteReader<'_>, pool: &ConstantPool) -> Parsed<(MethodInfo, FieldInfo)> {
    let flags = reader.u16()?;
    let [is_static, is_public, is_private, is_final, is_bridge, is_synthetic] =
        [STATIC, PUBLIC, PRIVATE, FINAL, BRIDGE, SYNTHETIC].map(|it| flags & it != 0);
    let (name, descriptor) = (pool.utf8(reader.u16()?), pool.utf8(reader.u16()?));
    let (name, descriptor) =
        name.zip(descriptor).ok_or_else(|| reader.damage("a nameless member"))?;
    let (mut code, mut constant, mut is_annotated, mut annotations) =
        (None, None, false, Annotations::default());
    for (name, mut body, range) in attributes(reader)? {
        match pool.utf8(name) {
            Some("Code") => code = Some(range),
            Some("ConstantValue") => constant = Some(body.u16()?),
            Some(kind @ (VISIBLE | INVISIBLE)) => {
                is_annotated |= kind == VISIBLE;
                annotations.read(&mut body);
            }
            _ => {}
        }
    }
    let (name, descriptor) = (name.into(), descriptor.into());
    let method = MethodInfo {
        name,
        descriptor,
        is_static,
        is_public,
        is_private,
        is_bridge,
        is_synthetic,
        annotations,
        code,
    };
    let field = FieldInfo {
        name: method.name.clone(),
        descriptor: method.descriptor.clone(),
        is_static,
        is_public: method.is_public,
        is_private: method.is_private,
        is_final,
        is_annotated,
        annotations: method.annotations.clone(),
        constant,
    };
    Ok((method, field))
}

pub(super) fn attributes<'a>(reader: &mut ByteReader<'a>) -> Parsed<Vec<Attribute<'a>>> {
    reader.table(|reader| {
        let (name, length) = (reader.u16()?, reader.u32()? as usize);
        let body = reader.section(length)?;
        let range = body.offset()..reader.offset();
        Ok((name, body, range))
    })
}
