//! The objects of a run, and the classes that give them their fields.

use oxc_index::define_nonmax_u32_index_type;
use rustc_hash::FxHashMap;

use super::{Symbol, Trace, Value};
use crate::lang::jvm::MAX_ANCESTORS;

define_nonmax_u32_index_type! { pub struct ObjectId; }

#[derive(Clone, Copy, Debug, Default)]
pub struct Object {
    /// `None` for an object that stayed inside a library.
    pub class: Option<Symbol>,
    pub kind: ObjectKind,
    /// What a variable that refers to it holds.
    pub value: Value,
    /// Of an array.
    pub length: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectKind {
    #[default]
    Plain,
    /// A string, or another immutable value of the JDK's.
    Text,
    Enum,
    Whole,
    Character,
    Boolean,
    Float,
    Double,
    Array,
    List,
    Set,
    Collection,
    Map,
    Entry,
    AssertionError,
}

pub struct ClassShape {
    pub superclass: Option<Symbol>,
    pub fields: Vec<FieldShape>,
    /// Whether it declares `equals` or `hashCode`.
    pub defines_equality: bool,
    /// Its methods without parameters, each with the field that it returns if it does nothing else.
    pub getters: FxHashMap<Symbol, Option<Symbol>>,
}

pub struct FieldShape {
    pub name: Symbol,
    pub type_name: Symbol,
    pub is_static: bool,
    pub is_final: bool,
    /// A framework may set such a field of an object that it made.
    pub is_annotated: bool,
    /// Of a compile-time constant, which no code reads or writes.
    pub constant: Value,
}

impl Trace {
    /// A class and its superclasses, as far as they are traced.
    pub fn lineage(&self, class: Option<Symbol>) -> impl Iterator<Item = (Symbol, &ClassShape)> {
        let find = |class: Option<Symbol>| Some((class?, self.classes.get(&class?)?));
        std::iter::successors(find(class), move |(_, shape)| find(shape.superclass))
            .take(MAX_ANCESTORS)
    }
}
