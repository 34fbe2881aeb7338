//! The values that a class's tests use.

use super::{FoldedUse, fold, spread};
use crate::lang::java::LiteralValue;
use crate::sources::literals::SourceLine;
use crate::sources::literals::facts::UseRole;
use crate::sources::literals::project::Declared;

/// For what its own tests pass to a class, what else they hold, and what other tests pass to it.
const MAX_OF_EACH_TYPE: [usize; 3] = [500, 300, 100];

/// The most promising first.
pub fn values(class: Declared) -> Vec<(LiteralValue, SourceLine)> {
    let (mut passed, mut nearby, mut elsewhere) = (Vec::new(), Vec::new(), Vec::new());
    for test in class.project.tests_of(&class.class.name) {
        for FoldedUse { value, used } in
            fold(Declared { file: test.file, class: test.class, ..class })
        {
            let is_passed = used.passed_to.iter().any(|name| test.spellings.contains(&&**name));
            let list = match (test.is_dedicated, is_passed) {
                (true, true) => &mut passed,
                (false, true) => &mut elsewhere,
                (true, false) if used.role != UseRole::Message => &mut nearby,
                _ => continue,
            };
            list.push((value, test.file.place(used.line)));
        }
    }
    let lists = [passed, nearby, elsewhere].into_iter().zip(MAX_OF_EACH_TYPE);
    lists.flat_map(|(list, most)| spread(list, most, |(value, _)| value)).collect()
}
