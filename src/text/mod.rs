//! Text files: from bytes to text, and from offsets to lines and columns.

mod decode;
mod lines;

pub use decode::{Decoded, MAX_FILE_SIZE, check_size, decode, read, read_bytes};
pub use lines::{Columns, Position, Text};
