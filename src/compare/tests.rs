use expect_test::{Expect, expect};

use super::diff::LineMap;
use super::{Alignment, Side};
use crate::base::progress::Unwatched;
use crate::base::text::Text;
use crate::explain::explain;
use crate::fixture::run;
use crate::project::SourceFile;

/// Lists each line of `buggy` with its twin in `fixed`, and a star if it is edited.
fn check_diff(buggy: &str, fixed: &str, expected: Expect) {
    let parse = |text: &str| SourceFile::parse("A.java".as_ref(), Text::new(text.into()));
    let [map, _] = LineMap::between(&parse(buggy), &parse(fixed));
    let lines = (1..=buggy.lines().count() as u32).map(|line| {
        let twin = map.twin(line).map_or("-".into(), |twin| twin.to_string());
        format!("{line}={twin}{}", if map.is_edited(line) { "*" } else { "" })
    });
    expected.assert_eq(&lines.collect::<Vec<_>>().join(" "));
}

/// `edit` turns the buggy program into the fixed one.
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
fn comments_and_spacing_are_no_edits() {
    check_diff(
        "class A {\nint a=1;\n}",
        "// New.\nclass A {\n  int a = 1; // One.\n}",
        expect!["1=2 2=3 3=4"],
    );
}

#[test]
fn a_rewritten_line_pairs_with_the_one_most_like_it() {
    check_diff(
        "class A {\nint a = 1;\n}",
        "class A {\nString s;\nint a = 2;\n}",
        expect!["1=1 2=3* 3=4"],
    );
}

#[test]
fn only_the_extra_turn_of_a_loop_is_unpaired() {
    let test = "assertEquals(6, Main.sum(3));";
    let (buggy, fixed) = (run(SUM, test), run(&SUM.replace("i < ", "i <= "), test));
    let alignment = Alignment::new([&buggy, &fixed], &Unwatched).unwrap();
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
        expect!["4: the branch here goes another way than in the fixed run"],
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
        expect!["4: area returns 6 here, but 9 in the fixed run"],
    );
}
