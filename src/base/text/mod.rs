//! Text files: from bytes to text, from offsets to lines and columns, and back to the disk.

mod decode;
mod fault;
mod lines;
mod save;

pub use decode::{Decoded, check_size, decode, encoding_named, read};
pub use fault::{Fault, Severity};
pub use lines::{Columns, Position, Text};
pub use save::save;
