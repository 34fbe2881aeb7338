//! The values that traced methods received, as literals.

use crate::java::{Type, Value};
use crate::literals::Traced;
use crate::ops::traces::Received;
use crate::randoop;

/// Leaves out what is no literal, such as a boolean.
pub fn traced(received: Vec<Received>) -> Vec<Traced> {
    let typed = |Received { class, line, type_name, value }| {
        let value = match Type::named(&type_name)? {
            Type::String => Value::string(&value),
            Type::Char => Value::Char(value.encode_utf16().next()?),
            _ => randoop::read_line(&format!("{type_name}:{value}")).ok()??,
        };
        Some(Traced { class, line, value })
    };
    received.into_iter().filter_map(typed).collect()
}
