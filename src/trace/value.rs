//! Recorded values, and the table that holds each distinct text once.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::decimal::java_decimal;

/// A handle into the [`Texts`] of one trace. Handles of two traces do not compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(NonZeroU32);

#[derive(Clone, Default)]
pub struct Texts {
    by_handle: Vec<Arc<str>>,
    handles: FxHashMap<Arc<str>, Text>,
}

impl Texts {
    pub fn intern(&mut self, text: &str) -> Text {
        if let Some(handle) = self.find(text) {
            return handle;
        }
        let handle = Text(NonZeroU32::MIN.saturating_add(self.by_handle.len() as u32));
        let text: Arc<str> = text.into();
        self.by_handle.push(text.clone());
        self.handles.insert(text, handle);
        handle
    }

    pub fn find(&self, text: &str) -> Option<Text> {
        self.handles.get(text).copied()
    }
}

impl Index<Text> for Texts {
    type Output = str;

    fn index(&self, text: Text) -> &str {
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
    Text(Text),
    /// An object whose text, such as `demo.Cart@3`, cannot be compared between runs.
    Object(Text),
}

impl Value {
    /// As `String.valueOf` prints it.
    pub fn show(self, texts: &Texts) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Unknown => return None,
            Self::Null => "null".into(),
            Self::Bool(truth) => truth.to_string().into(),
            Self::Char(unit) => String::from_utf16_lossy(&[unit]).into(),
            Self::Int(number) => number.to_string().into(),
            Self::Float(number) => java_decimal(number).into(),
            Self::Double(number) => java_decimal(number).into(),
            Self::Text(text) | Self::Object(text) => texts[text].into(),
        })
    }
}
