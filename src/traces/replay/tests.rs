use expect_test::{Expect, expect};

use crate::fixture::{run, step_at};
use crate::ops::report::{flow_text, state_text};
use crate::traces::trace::{Location, Role, Run, Slice};

const CELL: &str = "class Cell {
    int v = 7;
    void set(int n) { v = n; }
}";
const TWO_CELLS: &str = "Cell a = new Cell(), b = new Cell();
a.set(1);
b.set(1);
a.set(2);
assertEquals(1, b.v);";

fn check_state(run: &Run, class: &str, line: u32, expected: Expect) {
    let mut text = Vec::new();
    state_text(run, step_at(run, class, line), &mut text).unwrap();
    expected.assert_eq(&String::from_utf8(text).unwrap());
}

fn check_flow(main: &str, test: &str, expected: Expect) {
    let mut text = Vec::new();
    flow_text(&run(main, test).trace, &mut text).unwrap();
    expected.assert_eq(&String::from_utf8(text).unwrap());
}

#[test]
fn equal_writes_to_two_objects_are_told_apart() {
    let trace = run(CELL, TWO_CELLS).trace;
    let in_set =
        trace.steps.indices().filter(|&it| &trace.symbols[trace.site_of(it).method] == "set");
    let owners =
        in_set.flat_map(|step| trace.writes(step)).filter_map(|write| match write.location {
            Location::Field { object, .. } => object,
            _ => None,
        });
    let [a, b, a_again] = owners.collect::<Vec<_>>()[..] else { panic!("`set` ran three times") };
    assert_ne!(a, b);
    assert_eq!(a, a_again);
}

#[test]
fn fields_are_read_as_they_stood_at_an_earlier_step() {
    let run = run(CELL, TWO_CELLS);
    check_state(
        &run,
        "MainTest",
        4,
        expect![[r#"
        MainTest.test:4
          this = MainTest@1
          Cell a = Cell@2  (from MainTest.test:2)
            int v = 1  (from Cell.set:3)
          Cell b = Cell@3  (from MainTest.test:2)
            int v = 7  (from Cell.<init>:2)
    "#]],
    );
    check_state(
        &run,
        "MainTest",
        6,
        expect![[r#"
        MainTest.test:6
          this = MainTest@1
          Cell a = Cell@2  (from MainTest.test:2)
            int v = 2  (from Cell.set:3)
          Cell b = Cell@3  (from MainTest.test:2)
            int v = 1  (from Cell.set:3)
    "#]],
    );
}

#[test]
fn a_frame_shows_only_the_locals_in_scope() {
    let main = "class Main {
    static int calls;
    static int sum(int[] all) {
        calls++;
        int sum = 0;
        for (int each : all) sum += each;
        return sum;
    }
}";
    let run = run(main, "int[] all = {3, 4};\nassertEquals(7, Main.sum(all));");
    check_state(
        &run,
        "Main",
        7,
        expect![[r#"
        Main.sum:7
          int[] all = int[]@2  (from MainTest.test:3)
            [0] = 3
            [1] = 4
          int sum = 7  (from Main.sum:6)
          int calls = 1  (from Main.sum:4)
        MainTest.test:3
          this = MainTest@1
          int[] all = int[]@2  (from MainTest.test:2)
            [0] = 3
            [1] = 4
    "#]],
    );
}

#[test]
fn an_element_that_a_library_may_have_changed_is_unknown() {
    let test = "int[] all = {4, 3};\njava.util.Arrays.sort(all);\nassertEquals(3, all[0]);";
    check_state(
        &run("", test),
        "MainTest",
        4,
        expect![[r#"
        MainTest.test:4
          this = MainTest@1
          int[] all = int[]@2  (from MainTest.test:2)
            [0] = 3
            [1] = ?
    "#]],
    );
}

#[test]
fn a_result_depends_on_its_operands_and_on_its_branch() {
    let main = "class Main {
    static int fee(int age) {
        if (age > 65) return 0;
        return age * 2;
    }
}";
    check_flow(
        main,
        "assertEquals(0, Main.fee(65));",
        expect![[r#"
            #0 MainTest.<init>:1 derived ?
            #1 MainTest.<init>:1 derived ?  Control #0
            #2 MainTest.<init>:1 derived ?  Data #1  Control #0
            #3 MainTest.<init>:1 derived ?  Data #2  Control #2
            #4 MainTest.<init>:1 derived ?  Data #2  Control #2
            #5 MainTest.test:2 derived ?
            #6 MainTest.test:2 derived MainTest@1  Control #5
            #7 MainTest.test:2 constant 0  Control #6
            #8 MainTest.test:2 constant 65  Control #6
            #9 MainTest.test:2 store age 65  Data #8  Control #6
            #10 Main.fee:3 constant 65  Control #6
            #11 Main.fee:3 branch false  Data #9  Data #10  Control #6
            #12 Main.fee:4 constant 2  Control #11
            #13 Main.fee:4 derived 130  Data #9  Data #12  Control #11
            #14 Main.fee:4 return 130  Data #13  Control #11
            #15 MainTest.test:2 derived ?  Data #7  Control #6
            #16 MainTest.test:2 derived 130  Data #14  Control #6
        "#]],
    );
}

#[test]
fn a_branch_that_skipped_a_write_is_a_potential_dependence() {
    let test = "int size = 3, fee = 0;\nif (size > 5) fee = 9;\nassertEquals(9, fee);";
    check_flow(
        "",
        test,
        expect![[r#"
            #0 MainTest.<init>:1 derived ?
            #1 MainTest.<init>:1 derived ?  Control #0
            #2 MainTest.<init>:1 derived ?  Data #1  Control #0
            #3 MainTest.<init>:1 derived ?  Data #2  Control #2
            #4 MainTest.<init>:1 derived ?  Data #2  Control #2
            #5 MainTest.test:2 derived ?
            #6 MainTest.test:2 derived MainTest@1  Control #5
            #7 MainTest.test:2 constant 3  Control #6
            #8 MainTest.test:2 store size 3  Data #7  Control #6
            #9 MainTest.test:2 constant 0  Control #6
            #10 MainTest.test:2 store fee 0  Data #9  Control #6
            #11 MainTest.test:3 constant 5  Control #6
            #12 MainTest.test:3 branch false  Data #8  Data #11  Control #6
            #13 MainTest.test:3 derived ?  SkippedWrite #12  SkippedWrite #10  Control #6
            #14 MainTest.test:4 constant 9  Control #6
            #15 MainTest.test:4 derived ?  Data #14  Control #6
            #16 MainTest.test:4 derived 0  Data #13  Control #6
        "#]],
    );
}

#[test]
fn copies_in_a_loop_cost_in_proportion_to_the_turns() {
    let test = "java.util.List<Integer> all = new java.util.ArrayList<>();
for (int i = 0; i < 3000; i++) {
    all.add(i);
    all.hashCode();
}";
    let trace = run("", test).trace;
    assert!(trace.notes.iter().any(|note| note.contains("followed as a whole")));
    assert!(trace.flow.edge_count() < 1_500_000, "every element of every copy is 4.5 million");
}

#[test]
fn an_index_depends_on_the_elements_up_to_the_one_found() {
    let test = "assertEquals(0, java.util.List.of(\"a\", \"b\", \"c\").indexOf(\"b\"));";
    check_flow(
        "",
        test,
        expect![[r#"
            #0 MainTest.<init>:1 derived ?
            #1 MainTest.<init>:1 derived ?  Control #0
            #2 MainTest.<init>:1 derived ?  Data #1  Control #0
            #3 MainTest.<init>:1 derived ?  Data #2  Control #2
            #4 MainTest.<init>:1 derived ?  Data #2  Control #2
            #5 MainTest.test:2 derived ?
            #6 MainTest.test:2 derived MainTest@1  Control #5
            #7 MainTest.test:2 constant 0  Control #6
            #8 MainTest.test:2 constant a  Control #6
            #9 MainTest.test:2 constant b  Control #6
            #10 MainTest.test:2 constant c  Control #6
            #11 MainTest.test:2 store element a  Library #8  Control #6
            #12 MainTest.test:2 store element b  Library #9  Control #6
            #13 MainTest.test:2 store element c  Library #10  Control #6
            #14 MainTest.test:2 derived java.util.ImmutableCollections$ListN@5  Control #6
            #15 MainTest.test:2 constant b  Control #6
            #16 MainTest.test:2 derived 1  Library #11  Library #12  Library #15  Library #14  Control #6
            #17 MainTest.test:2 derived ?  Data #7  Control #6
            #18 MainTest.test:2 derived 1  Data #16  Control #6
        "#]],
    );
}

/// The line and value of each constant in the slice of each assertion.
fn check_constants(test: &str, expected: Expect) {
    let run = run("", test);
    let (trace, flow) = (&run.trace, run.flow());
    let lines = flow.assertions.iter().map(|assertion| {
        let slice = Slice::new(flow, &[assertion.node]);
        let nodes = slice.nodes().map(|id| flow.node(id));
        let constants = nodes.filter(|it| matches!(it.role, Role::Constant { .. }));
        let shown = constants.map(|it| {
            format!("{}:{}", trace.site_of(it.step).line, it.value.show(&trace.symbols).unwrap())
        });
        shown.collect::<Vec<_>>().join(" ") + "\n"
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn a_search_of_a_list_depends_only_on_what_it_passed() {
    let test = "java.util.List<String> all = java.util.Arrays.asList(\"a\", \"b\", \"c\");
assertEquals(1, all.indexOf(\"b\"));
assertEquals(1, all.lastIndexOf(\"b\"));
assertEquals(-1, all.indexOf(\"z\"));";
    check_constants(
        test,
        expect![[r#"
            2:a 2:b 3:b
            2:b 2:c 4:b
            2:a 2:b 2:c 5:z
        "#]],
    );
}

#[test]
fn asking_an_atomic_array_for_its_length_hides_no_later_write() {
    let test = "var counts = new java.util.concurrent.atomic.AtomicIntegerArray(3);
counts.length();
counts.set(0, 7);
assertEquals(7, counts.get(0));";
    check_constants(
        test,
        expect![[r#"
            2:3 4:0 4:7 5:0
        "#]],
    );
}
