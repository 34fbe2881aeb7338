//! Follows a test from token to token, to tell which classes each value is passed to.
//!
//! There is no type checker here. A receiver's class is its own name, that of its declaration, or
//! that of the start of its chain of calls.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Use;
use crate::lang::java::{Source, TokenKind};

/// In `a(b(c(d(1))))`, the value tells little about `a`.
const MAX_TAKERS: usize = 3;

pub struct Calls<'a> {
    source: &'a Source,
    /// The calls around the present token, outermost first: where each ends, and its classes.
    open: Vec<(usize, Vec<Arc<str>>)>,
    /// The call that ended last.
    closed: Option<(usize, Vec<Arc<str>>)>,
    class_of_variable: FxHashMap<&'a str, &'a str>,
    /// The index of the use that each variable was last set to.
    use_of_variable: FxHashMap<&'a str, usize>,
}

impl<'a> Calls<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (open, closed, class_of_variable, use_of_variable) = Default::default();
        Self { source, open, closed, class_of_variable, use_of_variable }
    }

    pub fn visit(&mut self, at: usize, uses: &mut [Use]) {
        let tokens = self.source.tokens();
        while let Some(call) = self.open.pop_if(|(end, _)| *end <= at) {
            self.closed = Some(call);
        }
        let (word, before) = (tokens.text(at), tokens.text(at.wrapping_sub(1)));
        match tokens.kind(at) {
            TokenKind::Symbol(b'(') if tokens.kind(at.wrapping_sub(1)) == TokenKind::Word => {
                self.open.push((tokens.closer(at), self.classes_called(at - 1)));
            }
            TokenKind::Word if is_class_name(before) => {
                _ = self.class_of_variable.insert(word, before)
            }
            TokenKind::Word if before == "var" => {
                let made_by = tokens.text(at + 2 + usize::from(tokens.text(at + 2) == "new"));
                self.class_of_variable.insert(word, made_by);
            }
            TokenKind::Word if before == ">" => {
                let open = (at.saturating_sub(12)..at).find(|&open| {
                    tokens.is(open, b'<') && (open..at).all(|at| !tokens.is(at, b';'))
                });
                self.class_of_variable
                    .extend(open.map(|open| (word, tokens.text(open.wrapping_sub(1)))));
            }
            TokenKind::Word => {
                let held = self.use_of_variable.get(word).and_then(|&index| uses.get_mut(index));
                if let Some(held) = held.filter(|held| held.passed_to.len() < MAX_TAKERS) {
                    held.passed_to.extend(self.around());
                }
            }
            _ => {}
        }
    }

    /// The classes that take the use which starts at `at`, and will have this `index`.
    pub fn takers(&mut self, at: usize, index: usize) -> Vec<Arc<str>> {
        let tokens = self.source.tokens();
        if tokens.is(at.wrapping_sub(1), b'=') {
            self.use_of_variable.insert(tokens.text(at.wrapping_sub(2)), index);
        }
        self.around().collect()
    }

    fn around(&self) -> impl Iterator<Item = Arc<str>> {
        self.open.iter().rev().take(MAX_TAKERS).flat_map(|(_, classes)| classes).cloned()
    }

    fn classes_called(&self, name: usize) -> Vec<Arc<str>> {
        let tokens = self.source.tokens();
        let method = tokens.text(name);
        if is_class_name(method) {
            return vec![self.dotted_name_ending_at(name).into()];
        }
        if !tokens.is(name.wrapping_sub(1), b'.') {
            return self.importers_of(method);
        }
        let receiver = name.wrapping_sub(2);
        match (&self.closed, self.class_of_variable.get(tokens.text(receiver))) {
            (Some((end, classes)), _) if *end == receiver => classes.clone(),
            (_, Some(&class)) => vec![class.into()],
            _ if tokens.kind(receiver) == TokenKind::Word => {
                vec![self.dotted_name_ending_at(receiver).into()]
            }
            _ => Vec::new(),
        }
    }

    fn dotted_name_ending_at(&self, last: usize) -> String {
        let tokens = self.source.tokens();
        let mut first = last;
        while first >= 2 && tokens.is(first - 1, b'.') && tokens.kind(first - 2) == TokenKind::Word
        {
            first -= 2;
        }
        tokens.joined(first..last + 1)
    }

    /// The classes that a call without a receiver may be statically imported from.
    fn importers_of(&self, method: &str) -> Vec<Arc<str>> {
        let is_other = method.starts_with("assert") || matches!(method, "if" | "for" | "while");
        (self.source.imports().iter())
            .filter_map(|import| import.name.rsplit_once('.').filter(|_| import.is_static))
            .filter(|&(_, member)| member == method || member == "*" && !is_other)
            .map(|(class, _)| class.into())
            .collect()
    }
}

fn is_class_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
