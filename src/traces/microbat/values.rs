//! Microbat's `VarValue` objects as accesses.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use super::input::Result;
use super::serialization::{SerialField, SerialHandle, SerialStream};
use super::trace::Identity;
use crate::base::decimal::java_decimal;
use crate::traces::trace::{Access, Location, Site, Symbol, Symbols, Value};

/// Longer arrays would cost more to keep, at each access, than their text is worth.
const MAX_ELEMENTS: usize = 1000;

/// A variable's location, name and type.
type VariableDescription = (Location, Symbol, Symbol);

/// The fields that decide a [`VariableDescription`].
const DESCRIPTION: [SerialField; 6] = {
    use SerialField::*;
    [Name, Type, RuntimeType, LocationClass, LineNumber, IsStatic]
};

/// Those fields, the class that holds them, and the class and line of a step that wrote the variable.
type DescriptionKey<'a> =
    ([Option<SerialHandle>; DESCRIPTION.len()], &'a str, Option<(Symbol, u32)>);

/// Reads the values of one stream.
pub struct ValueReader<'a> {
    stream: &'a SerialStream,
    /// A stream shares equal texts, so their handles find a variable again without decoding them.
    known: FxHashMap<DescriptionKey<'a>, VariableDescription>,
}

impl<'a> ValueReader<'a> {
    pub fn new(stream: &'a SerialStream) -> Self {
        Self { stream, known: FxHashMap::default() }
    }

    /// `writer` is the site of the step, if the access is a write.
    pub fn access(
        &mut self,
        value: SerialHandle,
        writer: Option<&Site>,
        symbols: &mut Symbols,
    ) -> Result<(Access, Identity)> {
        let stream = self.stream;
        let missing = || stream.damage("a row of values holds something that is no variable");
        let variable = stream.field(value, SerialField::Variable).ok_or_else(missing)?;
        let text = |field| stream.text(variable, field).unwrap_or_default();
        let key = (
            DESCRIPTION.map(|field| stream.field(variable, field)),
            stream.class_of(variable).ok_or_else(missing)?,
            writer.map(|site| (site.class, site.line)),
        );
        let describe = || describe(stream, variable, writer, symbols);
        let (location, name, type_name) = *self.known.entry(key).or_insert_with(describe);

        let printed = stream.text(value, SerialField::StringValue);
        let recorded =
            printed.map_or(Value::Unknown, |printed| parse(&printed, type_name, symbols));
        let mut identity = Identity::default();
        // Java shares the boxes of small numbers and equal string literals, so those identify nothing.
        let kind = &symbols[type_name];
        if recorded != Value::Null && !is_primitive(kind) && kind != "String" {
            identity.object = leading_hash(&text(SerialField::Alias));
            identity.elements = elements(stream, value, symbols);
        }
        if matches!(location, Location::Field { .. } | Location::Element { .. }) {
            identity.owner = leading_hash(&text(SerialField::Id));
        }
        Ok((Access { location, name, type_name, value: recorded, node: None }, identity))
    }
}

fn describe(
    stream: &SerialStream,
    variable: SerialHandle,
    writer: Option<&Site>,
    symbols: &mut Symbols,
) -> VariableDescription {
    let text = |field| stream.text(variable, field).unwrap_or_default();
    let name = text(SerialField::Name);
    let location = match stream.class_of(variable).unwrap_or_default() {
        "FieldVar" if stream.field(variable, SerialField::IsStatic) == Some(1) => {
            Location::Static { class: None }
        }
        "FieldVar" => Location::Field { object: None, class: None },
        "ArrayElementVar" => Location::Element { array: None, index: index_in(&name) },
        "VirtualVar" => Location::Returned,
        // An argument is written by the calling step, but bears the place of the method it is for.
        _ => {
            let (class, line) =
                (text(SerialField::LocationClass), stream.field(variable, SerialField::LineNumber));
            match writer.filter(|site| line != Some(site.line) || class != symbols[site.class]) {
                Some(_) => Location::Parameter { class: symbols.intern(&class), call: None },
                None => Location::Local,
            }
        }
    };
    let (declared, runtime) = (text(SerialField::Type), text(SerialField::RuntimeType));
    // The JVM returns these as ints; only the signature, which is the name, tells them apart.
    let type_name = match name.rsplit_once(')').filter(|_| location == Location::Returned) {
        Some((_, "Z")) => "boolean",
        Some((_, "C")) => "char",
        _ => short_name(if runtime.is_empty() { &declared } else { &runtime }),
    };
    (location, symbols.intern(&name), symbols.intern(type_name))
}

fn short_name(type_name: &str) -> &str {
    match type_name.strip_prefix("java.lang.") {
        Some("String") => "String",
        Some("Integer") => "int",
        Some("Long") => "long",
        Some("Short") => "short",
        Some("Byte") => "byte",
        Some("Float") => "float",
        Some("Double") => "double",
        Some("Boolean") => "boolean",
        Some("Character") => "char",
        _ => type_name,
    }
}

fn is_primitive(type_name: &str) -> bool {
    matches!(type_name, "int" | "long" | "short" | "byte" | "float" | "double" | "boolean" | "char")
}

/// The typed value, provided that it prints again as it was recorded.
fn parse(printed: &str, type_name: Symbol, symbols: &mut Symbols) -> Value {
    let type_name = &symbols[type_name];
    let typed = match (type_name, printed) {
        (_, "null") => Some(Value::Null),
        ("boolean", "true" | "false") => Some(Value::Bool(printed == "true")),
        // A char is recorded as itself or as its code; a lone digit is far more often itself.
        ("char", _) if printed.encode_utf16().count() == 1 => {
            printed.encode_utf16().next().map(Value::Char)
        }
        ("double", _) => {
            printed.parse().ok().filter(|&n: &f64| java_decimal(n) == printed).map(Value::Double)
        }
        ("float", _) => {
            printed.parse().ok().filter(|&n: &f32| java_decimal(n) == printed).map(Value::Float)
        }
        _ if is_primitive(type_name) => printed.parse().ok().map(Value::Int),
        _ if type_name != "String" && shows_a_hash(printed) => {
            Some(Value::Object(symbols.intern(printed), None))
        }
        _ => None,
    };
    typed.unwrap_or_else(|| Value::Text(symbols.intern(printed)))
}

/// Whether some part of the text looks like `Object.toString`, as in `[demo.Cart@1b6d3586]`.
fn shows_a_hash(printed: &str) -> bool {
    let is_hash = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 5;
    printed.split('@').skip(1).any(is_hash)
}

/// The identity hash that starts an id such as `451111351[0]`, `9428.width` or `9428:13`.
fn leading_hash(id: &str) -> Option<NonZeroU32> {
    id[..id.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

fn elements(stream: &SerialStream, array: SerialHandle, symbols: &mut Symbols) -> Option<Symbol> {
    if stream.class_of(array)? != "ArrayValue" {
        return None;
    }
    let children = stream.list(stream.field(array, SerialField::Children)?)?;
    if children.len() > MAX_ELEMENTS {
        return None;
    }
    // Microbat does not record the elements of inner arrays.
    let print = |&child| {
        let is_flat = stream.class_of(child)? != "ArrayValue";
        stream
            .text(child, SerialField::StringValue)
            .filter(|text| is_flat && text.len() <= MAX_ELEMENTS)
    };
    let printed: Vec<_> = children.iter().map(print).collect::<Option<_>>()?;
    Some(symbols.intern(&format!("[{}]", printed.join(", "))))
}

/// The index at the end of an element's name, such as `451111351[3]`.
fn index_in(name: &str) -> u32 {
    name.rsplit_once('[')
        .and_then(|(_, rest)| rest.trim_end_matches(']').parse().ok())
        .unwrap_or(u32::MAX)
}
