//! The values that a class's tests use.

use super::{Folded, fold, knob, spread};
use crate::java::Value;
use crate::literals::Place;
use crate::literals::facts::Role;
use crate::literals::project::Declared;

/// The most promising first: what its own tests pass to the class, what else they hold, and what
/// other tests pass to it.
pub fn values(class: Declared) -> Vec<(Value, Place)> {
    let (mut passed, mut nearby, mut elsewhere) = (Vec::new(), Vec::new(), Vec::new());
    for test in class.project.tests_of(&class.class.name) {
        for Folded { value, used } in fold(Declared { file: test.file, class: test.class, ..class })
        {
            let is_passed = used.passed_to.iter().any(|name| test.spellings.contains(&&**name));
            let list = match (test.is_dedicated, is_passed) {
                (true, true) => &mut passed,
                (false, true) => &mut elsewhere,
                (true, false) if used.role == Role::Expected && knob("EXPECTED", 1) == 0 => {
                    continue;
                }
                (true, false) if used.role != Role::Message => &mut nearby,
                _ => continue,
            };
            list.push((value, test.file.place(used.line)));
        }
    }
    let lists = [
        (passed, knob("PASSED", 500)),
        (nearby, knob("NEARBY", 300)),
        (elsewhere, knob("ELSE", 100)),
    ];
    lists.into_iter().flat_map(|(list, most)| spread(list, most, |(value, _)| value)).collect()
}
