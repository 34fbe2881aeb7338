//! What live tests know: which verdicts still hold, and on which files each test last passed.
//!
//! A *fact* is the hash of something on which a verdict may depend, such as the code of a method.
//! A test's verdict holds while all the facts that it reached are true of today's project. So it
//! does not matter how the project got there, or whether jglean was running meanwhile.

mod facts;
mod history;
mod memory;
mod saves;

pub use facts::{FactTable, Program};
pub use history::{EditHistory, Undo};
pub use memory::{ClassKey, Memory, Standing, TestRecord};
pub use saves::{Saves, Wake};
