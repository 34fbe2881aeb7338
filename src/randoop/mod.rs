//! Randoop's literals file: how it is written, and how Randoop reads it.

mod check;
mod line;
mod write;

pub use check::{check, is_literals_file};
pub use line::{fits, read_line, spell, spell_value};
pub use write::{command_line, is_untouched, write};

const START: &str = "START CLASSLITERALS";
const CLASSNAME: &str = "CLASSNAME";
const LITERALS: &str = "LITERALS";
const END: &str = "END CLASSLITERALS";
