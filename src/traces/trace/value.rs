//! Recorded values, and the table that holds each distinct text once.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ObjectId;
use crate::base::decimal::java_decimal;

/// A text that is interned in the [`Symbols`] of one trace. Those of two traces do not compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(NonZeroU32);

#[derive(Clone, Default)]
pub struct Symbols {
    by_handle: Vec<Arc<str>>,
    handles: FxHashMap<Arc<str>, Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(handle) = self.find(text) {
            return handle;
        }
        let handle = Symbol(NonZeroU32::MIN.saturating_add(self.by_handle.len() as u32));
        let text: Arc<str> = text.into();
        self.by_handle.push(text.clone());
        self.handles.insert(text, handle);
        handle
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.handles.get(text).copied()
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, text: Symbol) -> &str {
        &self.by_handle[text.0.get() as usize - 1]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Char(u16),
    /// A byte, short, int or long.
    Int(i64),
    Float(f32),
    Double(f64),
    /// A string, an enum constant, or anything else whose text says all about it.
    Text(Symbol),
    /// An object whose text, such as `demo.Cart@3`, cannot be compared between runs.
    Object(Symbol, Option<ObjectId>),
}

impl Value {
    pub fn object(self) -> Option<ObjectId> {
        if let Self::Object(_, id) = self { id } else { None }
    }

    /// As `String.valueOf` prints it.
    pub fn show(self, symbols: &Symbols) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Unknown => return None,
            Self::Null => "null".into(),
            Self::Bool(truth) => truth.to_string().into(),
            Self::Char(unit) => String::from_utf16_lossy(&[unit]).into(),
            Self::Int(number) => number.to_string().into(),
            Self::Float(number) => java_decimal(number).into(),
            Self::Double(number) => java_decimal(number).into(),
            Self::Text(text) | Self::Object(text, _) => symbols[text].into(),
        })
    }
}
