//! Randoop's literals file and its other inputs: how they are written, and how Randoop reads them.

mod check;
mod kit;
mod run;
mod write;

pub use check::{check, is_literals_file};
pub use kit::{HELPER_CLASSES, HELPER_SOURCES, RandoopKit};
pub use run::RandoopRun;
pub use write::{command_line, is_untouched, write};

const START: &str = "START CLASSLITERALS";
const CLASSNAME: &str = "CLASSNAME";
const LITERALS: &str = "LITERALS";
const END: &str = "END CLASSLITERALS";
