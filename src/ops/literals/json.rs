//! A listing as JSON. It is streamed, since that of a large project has millions of values.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Listing;
use crate::sources::literals::line;
use crate::sources::literals::{ExportedValue, Record};

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Listing", 1)?;
        object.serialize_field("classes", &self.records)?;
        object.end()
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Record", 2)?;
        object.serialize_field("name", &self.class)?;
        object.serialize_field("literals", &self.entries)?;
        object.end()
    }
}

impl Serialize for ExportedValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Entry", 5)?;
        object.serialize_field("type", self.value.kind().name())?;
        object.serialize_field("value", &format_args!("{}", line::spell_value(&self.value)))?;
        object.serialize_field("origin", &self.origin)?;
        object.serialize_field("path", &self.place.file.to_string_lossy())?;
        object.serialize_field("line", &self.place.line)?;
        object.end()
    }
}
