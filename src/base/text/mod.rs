//! Text files: from bytes to text, from offsets to lines and columns, and back to the disk.

mod decode;
mod fault;
mod lines;
mod modified_utf8;
mod save;

pub use decode::{Decoded, Encoding, check_size, decode, read};
pub use fault::{Fault, Severity};
pub use lines::{Columns, Position, Text};
pub use modified_utf8::modified_utf8;
pub use save::{save, save_private};
