//! What one file says about values. Closed files keep only this.

mod test_code;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
pub use test_code::is_test;

use super::Place;
use crate::java::{Class, Source, Value};

#[derive(Debug, PartialEq)]
pub struct FileFacts {
    pub path: Arc<Path>,
    pub is_test: bool,
    pub classes: Vec<ClassFacts>,
}

/// A top-level class, with everything nested in it.
#[derive(Debug, PartialEq)]
pub struct ClassFacts {
    pub name: String,
    /// Each distinct literal, with the line where it first appears.
    pub written: Vec<(Value, u32)>,
}

impl FileFacts {
    pub fn new(source: &Source, path: &Path) -> Self {
        let classes = source.classes().iter().map(|class| ClassFacts::new(source, class)).collect();
        Self { path: path.into(), is_test: is_test(source, path), classes }
    }

    pub fn place(&self, line: u32) -> Place {
        Place { file: self.path.clone(), line }
    }
}

impl ClassFacts {
    fn new(source: &Source, class: &Class) -> Self {
        let mut seen = FxHashSet::default();
        let written = (class.tokens.clone())
            .filter_map(|index| source.tokens().literal(index))
            .filter(|literal| seen.insert(literal.value.clone()))
            .map(|literal| (literal.value, source.line_of_token(literal.tokens.start)))
            .collect();
        Self { name: class.name.clone(), written }
    }
}
