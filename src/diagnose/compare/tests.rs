use expect_test::{Expect, expect};

use super::{Alignment, Side};
use crate::base::progress::Unwatched;
use crate::diagnose::explain::explain;
use crate::fixture::run;

/// `edit` turns the failing version into the fixed one.
fn check_cause(buggy: &str, edit: &[(&str, &str)], test: &str, expected: Expect) {
    let fixed = edit.iter().fold(buggy.to_owned(), |text, (old, new)| text.replace(old, new));
    let explanation = explain(&run(buggy, test), Some(&run(&fixed, test)), None, &Unwatched);
    let cause = explanation.unwrap().cause.unwrap();
    expected.assert_eq(&format!("{}: {}", cause.place.line, cause.message));
}

const SUM: &str = "class Main {
    static int sum(int count) {
        int sum = 0;
        for (int i = 1; i < count; i++)
            sum += i;
        return sum;
    }
}";

#[test]
fn only_the_extra_turn_of_a_loop_is_unpaired() {
    let test = "assertEquals(6, Main.sum(3));";
    let (buggy, fixed) = (run(SUM, test), run(&SUM.replace("i < ", "i <= "), test));
    let alignment = Alignment::of([&buggy, &fixed], &Unwatched).unwrap();
    let in_main = fixed.trace.steps.indices().filter(|&step| fixed.class_of(step) == "Main");
    let unpaired = in_main.filter(|&step| alignment.partner(Side::Fixed, step).is_none());
    let lines: Vec<_> = unpaired.map(|step| fixed.trace.site_of(step).line).collect();
    assert_eq!(lines, [5, 4, 4]);
}

#[test]
fn a_changed_bound_is_the_cause() {
    check_cause(
        SUM,
        &[("i < ", "i <= ")],
        "assertEquals(6, Main.sum(3));",
        expect![
            "4: `i < count` was `i <= count`: the branch here goes another way than in the good run, and then sum returns 3 at Main:6, but 6 in the good run"
        ],
    );
}

#[test]
fn an_edit_whose_effect_died_out_is_not_the_cause() {
    let buggy = "class Main {
    static int area(int side) {
        int checked = Math.max(side, 1);
        return checked + checked;
    }
}";
    let edit = [("side, 1", "side, 0"), ("checked + ", "checked * ")];
    check_cause(
        buggy,
        &edit,
        "assertEquals(9, Main.area(3));",
        expect![
            "4: `return checked + checked` was `return checked * checked`: area returns 6 here, but 9 in the good run"
        ],
    );
}

#[test]
fn a_rewrite_that_is_too_large_to_pair_gets_a_note() {
    let notes = [3, 201].map(|count| {
        let [buggy, fixed] = [("a", 1), ("b", 2)].map(|(name, result)| {
            let fields: String = (0..count).map(|it| format!("int {name}{it}; ")).collect();
            let main = format!("class Main {{ {fields} static int get() {{ return {result}; }} }}");
            run(&main, "assertEquals(2, Main.get());")
        });
        explain(&buggy, Some(&fixed), None, &Unwatched).unwrap().notes.concat()
    });
    assert!(notes[0].is_empty() && notes[1].starts_with("a rewrite is too large"), "{notes:?}");
}
