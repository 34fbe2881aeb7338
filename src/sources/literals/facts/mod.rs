//! What one file says about values. Closed files keep only this.

mod calls;
mod javadoc;
mod members;
mod uses;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::SourceLine;
use crate::lang::java::{Import, LiteralValue, Source, TopLevelClass};
use crate::sources::project::{GENERATED_NOTICE, is_test};

pub use members::{Members, NamedConstant};
pub use uses::{Topic, Use, UseRole, as_fragment};

#[derive(Debug, PartialEq)]
pub struct FileFacts {
    pub path: Arc<Path>,
    pub package: String,
    pub imports: Vec<Import>,
    pub is_test: bool,
    /// Such a test gives no values, or each search would change the next one.
    pub is_generated: bool,
    pub classes: Vec<ClassFacts>,
}

/// A top-level class, with everything nested in it. Numbers beside values are lines, from 1.
#[derive(Debug, PartialEq)]
pub struct ClassFacts {
    pub name: String,
    pub line: u32,
    /// Each distinct literal, where it first appears.
    pub written: Vec<(LiteralValue, u32)>,
    /// The values quoted in Javadoc.
    pub examples: Vec<(LiteralValue, u32)>,
    pub members: Members,
    /// The constant expressions, in order.
    pub uses: Vec<Use>,
    /// What the class asks about text, and where it first does.
    pub topics: Vec<(Topic, u32)>,
}

impl FileFacts {
    pub fn new(source: &Source, path: &Path) -> Self {
        let is_test = is_test(source, path);
        let classes = source.classes().iter().map(|class| ClassFacts::new(source, class, is_test));
        Self {
            path: path.into(),
            package: source.package().to_owned(),
            imports: source.imports().to_vec(),
            is_test,
            is_generated: is_test && source.tokens().code().contains(GENERATED_NOTICE),
            classes: classes.collect(),
        }
    }

    pub fn place(&self, line: u32) -> SourceLine {
        SourceLine { file: self.path.clone(), line }
    }
}

impl ClassFacts {
    fn new(source: &Source, class: &TopLevelClass, is_test: bool) -> Self {
        let mut seen = FxHashSet::default();
        let mut written: Vec<_> = (class.tokens.clone())
            .filter_map(|index| source.tokens().literal(index))
            .filter(|literal| seen.insert(literal.value.clone()))
            .map(|literal| (literal.value, source.line_of_token(literal.tokens.start)))
            .collect();
        written.shrink_to_fit();
        let members = Members::new(source.tokens(), class);
        Self {
            name: class.name.clone(),
            line: source.line_of_token(class.name_token.unwrap_or(class.tokens.start)),
            written,
            examples: if is_test { Vec::new() } else { javadoc::examples(source, class) },
            uses: uses::uses(source, class, &members, is_test),
            topics: uses::topics(source, class),
            members,
        }
    }
}
