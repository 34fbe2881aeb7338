//! Special cases that a class asks about without writing them down.

use crate::lang::java::{self, LiteralValue, Type, Types};
use crate::sources::literals::Origin;
use crate::sources::literals::facts::Topic;
use crate::sources::literals::pool::ValuePool;
use crate::sources::literals::project::Declared;

const FLOATING: [f64; 7] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.5, -0.5, 2.5];

pub fn add(class: Declared, takes: Types, pool: &mut ValuePool) {
    for &(topic, line) in &class.class.topics {
        let place = class.place(line);
        for value in texts(topic).iter().map(|text| LiteralValue::string(text)) {
            if let (Some(&[unit]), true) = (value.as_units(), takes.has(Type::Char)) {
                pool.add(LiteralValue::Char(unit), Origin::Probe, &place);
            }
            if takes.has(Type::String) {
                pool.add(value, Origin::Probe, &place);
            }
        }
    }
    // A class that compares nothing has no case to find.
    let Some(first) = class.class.uses.first() else { return };
    for kind in [Type::Float, Type::Double].into_iter().filter(|&kind| takes.has(kind)) {
        for value in
            FLOATING.iter().filter_map(|&number| java::cast(&LiteralValue::Double(number), kind))
        {
            pool.add(value, Origin::Probe, &class.place(first.line));
        }
    }
}

fn texts(topic: Topic) -> &'static [&'static str] {
    match topic {
        Topic::Characters => &["Z", "7", "é", "abc", "AB", "ab", "a1", "12", "a b", "Hello, World"],
        Topic::Case => &["Q", "q", "ABC", "Abc", "aBC"],
        Topic::Space => &[" ", "\t", "\n", "  ", " a ", "a  b", "one two three", "a\r\nb"],
        Topic::Unicode => &["é", "中", "😀", "a😀b", "e\u{301}"],
        Topic::Charsets => &["UTF-8", "UTF-16", "US-ASCII", "ISO-8859-1"],
        Topic::Dates => {
            &["2024-02-29", "23:59:59", "2024-02-29T23:59:59", "1970-01-01T00:00:00Z", "PT90S"]
        }
        Topic::Zones => &["UTC", "+05:30", "Europe/Paris"],
        Topic::Uris => &[
            "http://example.com",
            "https://me@example.com:8080/a/../b?c=d#e",
            "file:///a/b",
            "a/b",
        ],
        Topic::Uuids => &["123e4567-e89b-12d3-a456-426614174000"],
        Topic::Numbers => &[
            "0",
            "1",
            "-1",
            "+7",
            "42",
            "007",
            "256",
            "1.5",
            "1e3",
            "0x1F",
            "2147483648",
            "9223372036854775808",
        ],
    }
}
