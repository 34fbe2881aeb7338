//! What we know about other people's code. Every name from a framework or library belongs here.

mod assertions;
pub mod chains;
pub mod chance;
pub mod conduct;
pub mod declarations;
pub mod globals;
pub mod library;
pub mod limits;
pub mod messages;
pub mod mocks;
pub mod plumbing;
pub mod sharing;
pub mod testing;

pub use assertions::{
    AssertionCall, Operands, Relation, has_assertions, is_skip, reports_collected,
};

/// The first words of some method names. `set` matches `set` and `setName`, but not `settings`.
#[derive(Clone, Copy)]
pub struct Verbs(&'static [&'static str]);

impl Verbs {
    pub fn matches(self, method: &str) -> bool {
        self.0
            .iter()
            .filter_map(|verb| method.strip_prefix(verb))
            .any(|rest| !rest.starts_with(char::is_lowercase))
    }
}

#[cfg(test)]
mod tests {
    use super::library::MUTATORS;

    #[test]
    fn a_verb_matches_whole_words_only() {
        assert_eq!(
            ["set", "setName", "settings", "address"].map(|it| MUTATORS.matches(it)),
            [true, true, false, false]
        );
    }
}
