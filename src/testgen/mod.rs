//! Makes tests: by our own search, or by handing values to Randoop.

pub mod generate;
pub mod randoop;
