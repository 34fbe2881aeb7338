//! Java source, read at two depths.
//!
//! A [`Source`] has tokens and an outline. That is enough to find every literal and its class, at a
//! small fraction of the cost of parsing. A [`Document`] adds a tree-sitter tree.

mod arithmetic;
mod constant;
mod document;
mod errors;
pub mod layout;
mod lexer;
mod number;
mod outline;
mod quoted;
mod source;
pub mod syntax;
mod tokens;
mod unicode;
mod value;
mod words;

pub use arithmetic::Arithmetic;
pub use constant::{Expression, Scope, apply, cast, jdk_constant};
pub use document::Document;
pub use errors::{CompileError, CompileErrors};
pub use outline::{
    Declaration, DeclarationKind, Import, TopLevelClass, declarations, is_identifier,
};
pub use quoted::unescape;
pub use source::Source;
pub use tokens::{Literal, TokenKind, Tokens};
pub use value::{LiteralValue, Type, Types};
pub use words::{is_name_part, words};
