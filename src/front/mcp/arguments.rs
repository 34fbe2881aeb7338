//! Reads the arguments of a call. An error names the argument.

use std::cell::Cell;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use rmcp::model::JsonObject;
use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub fn read<T: DeserializeOwned>(arguments: &JsonObject) -> Result<T> {
    // serde stops at a mistake, so the last key that it took is the one to blame.
    let key = Cell::new(None);
    let mut entries = arguments.iter();
    let entries = std::iter::from_fn(|| {
        let entry = entries.next().map(|(name, value)| (name.as_str(), value));
        key.set(entry.map(|it| it.0));
        entry
    });
    T::deserialize(MapDeserializer::new(entries)).map_err(|error: serde_json::Error| {
        key.get().map_or_else(|| anyhow!("{error}"), |key| anyhow!("`{key}`: {error}"))
    })
}

pub fn parse<T: FromStr<Err = String>>(key: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| anyhow!("`{key}`: {error}"))
}

/// The schema asks for a list, but one string alone can mean only one thing.
pub fn strings<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(from)? {
        Value::Null => Ok(Vec::new()),
        Value::String(only) => Ok(vec![only]),
        other => Vec::deserialize(other).map_err(D::Error::custom),
    }
}
