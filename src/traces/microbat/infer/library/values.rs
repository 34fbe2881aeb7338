//! The results of simple library methods, which the replay needs as keys, indexes and conditions.

use super::LibraryCall;
use crate::traces::microbat::infer::heap::Tracked;
use crate::traces::microbat::infer::interpreter::Interpreter;
use crate::traces::trace::Symbol;
use crate::traces::trace::known::{Known, Operator, Primitive};

impl Interpreter<'_> {
    pub fn known_result(&mut self, receiver: Option<Tracked>, invocation: &LibraryCall) -> Known {
        let arguments: Vec<Known> =
            invocation.arguments.iter().map(|argument| argument.known).collect();
        let Some(receiver) = receiver else { return Known::Unknown };
        let result = match (receiver.known, invocation.name, arguments.as_slice()) {
            (Known::Object(id), "name", []) if self.heap[id].is_enum_constant => {
                self.heap[id].text.map(Known::String)
            }
            (_, "toString", []) => {
                self.print(receiver, 0).map(|text| Known::string(&text, self.program.symbols))
            }
            (Known::String(text), ..) => self.of_string(text, invocation.name, &arguments),
            (Known::Object(_) | Known::Unknown, ..) => None,
            (boxed, "equals", [other]) if *other != Known::Unknown => {
                Some(Known::Bool(boxed == *other))
            }
            (boxed, name, []) => name
                .strip_suffix("Value")
                .map(|primitive| boxed.convert(Primitive::named(primitive))),
            _ => None,
        };
        result.unwrap_or_default()
    }

    fn of_string(&mut self, text: Symbol, name: &str, arguments: &[Known]) -> Option<Known> {
        let text = self.text(text);
        let units = || text.encode_utf16();
        let other = arguments.first().and_then(|first| first.show(self.program.symbols));
        let derived = match (name, arguments, other.as_deref()) {
            ("length", [], _) => return Some(Known::Int(units().count() as i32)),
            ("isEmpty", [], _) => return Some(Known::Bool(text.is_empty())),
            ("charAt", [index], _) => return units().nth(index.as_index()?).map(Known::Char),
            ("equals", [Known::String(_)], Some(other)) => return Some(Known::Bool(text == other)),
            ("startsWith", [_], Some(other)) => return Some(Known::Bool(text.starts_with(other))),
            ("endsWith", [_], Some(other)) => return Some(Known::Bool(text.ends_with(other))),
            ("contains", [_], Some(other)) => return Some(Known::Bool(text.contains(other))),
            ("toUpperCase", ..) => text.to_uppercase(),
            ("toLowerCase", ..) => text.to_lowercase(),
            ("trim", [], _) => text.trim_matches(|c| c <= ' ').into(),
            ("concat", [_], Some(other)) => format!("{text}{other}"),
            ("substring", [start], _) if text.is_ascii() => text.get(start.as_index()?..)?.into(),
            ("substring", [start, end], _) if text.is_ascii() => {
                text.get(start.as_index()?..end.as_index()?)?.into()
            }
            _ => return None,
        };
        Some(Known::string(&derived, self.program.symbols))
    }

    /// A static method of `java.lang` that only computes.
    pub fn known_static(&mut self, class: &str, name: &str, arguments: &[Known]) -> Option<Known> {
        let symbols = &mut *self.program.symbols;
        Some(match (class, name, arguments) {
            ("Math", "min" | "max", &[left, right]) => {
                let Known::Bool(is_less) = Operator("<").apply(left, right, symbols) else {
                    return None;
                };
                let is_same_type = std::mem::discriminant(&left) == std::mem::discriminant(&right);
                Some(if is_less == (name == "min") { left } else { right })
                    .filter(|_| is_same_type)?
            }
            ("Math", "abs", &[number]) => Operator("*").apply(
                Known::Int(number.as_decimal()?.signum() as i32),
                number,
                symbols,
            ),
            ("String", "valueOf", &[value]) | ("Integer" | "Long", "toString", &[value]) => {
                Known::string(&value.show(symbols)?, symbols)
            }
            ("Integer", "parseInt" | "valueOf", &[Known::String(text)]) => {
                Known::Int(symbols[text].parse().ok()?)
            }
            ("Integer" | "Character" | "Boolean", "valueOf", &[value])
                if !matches!(value, Known::String(_)) =>
            {
                value
            }
            _ => return None,
        })
    }
}
