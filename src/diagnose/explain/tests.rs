use expect_test::{Expect, expect};

use super::{Question, explain, why};
use crate::base::progress::Unwatched;
use crate::fixture::{run, run_with};
use crate::ops::report::answer_text;
use crate::traces::trace::Run;

const CART: &str = "class Cart {
    int[] prices = new int[3];
    int count;
    boolean member;
    void add(int price) {
        prices[count++] = price;
    }
    int total() {
        int sum = 0;
        for (int i = 1; i < count; i++) {
            sum += prices[i];
        }
        if (member) {
            sum -= 5;
        }
        return sum;
    }
}";
const TWO_PRICES: &str = "Cart cart = new Cart();
cart.add(30);
cart.add(12);
int total = cart.total();
assertEquals(42, total);";

const PORTS: &str = "class Ports {
    static int parse(String text) {
        int colon = text.indexOf(':');
        try {
            return Integer.parseInt(text.substring(colon));
        } catch (NumberFormatException cause) {
            throw new BadAddress(text, cause);
        }
    }
    static int checked(int port) {
        if (port > 65536) {
            throw new IllegalArgumentException();
        }
        return port;
    }
}
class BadAddress extends RuntimeException {
    BadAddress(String text, Throwable cause) {
        super(\"bad address \" + text, cause);
    }
}";

/// The output, the story, and the first three suspects.
fn check(run: &Run, expected: Expect) {
    let explanation = explain(run, None, None, &Unwatched).unwrap();
    let story = explanation
        .story
        .iter()
        .map(|it| format!("{}:{} {}\n", it.place.class, it.place.line, it.message));
    let suspects = explanation
        .suspects
        .iter()
        .take(3)
        .map(|it| format!("? {}:{} {}\n", it.place.class, it.place.line, it.reason));
    expected.assert_eq(&story.chain(suspects).collect::<String>());
}

fn ask(at: &str, name: &str, visit: Option<usize>) -> String {
    let question = Question { at: at.parse().unwrap(), name: name.into(), visit };
    match why(&run(CART, TWO_PRICES), &question) {
        Ok(answer) => anstream::adapter::strip_str(&answer_text(&answer)).to_string(),
        Err(error) => format!("{error:#}"),
    }
}

#[test]
fn a_wrong_value_has_a_story_without_its_copies() {
    check(
        &run(CART, TWO_PRICES),
        expect![[r#"
            Cart:6 count = 2; prices[1] = 12 (count was 1, price = 12)
            Cart:9 sum = 0
            Cart:10 goes on; i = 1 (count = 2)
            Cart:11 sum = 12 (sum was 0, i = 1, prices[1] = 12)
            Cart:13 is false
            MainTest:6 expected 42 but was 12
            ? Cart:11 the output is computed from it
            ? Cart:9 the output is computed from it
            ? Cart:16 the output depends on it
        "#]],
    );
}

#[test]
fn a_wrapped_exception_leads_to_its_root_and_not_into_its_constructor() {
    check(
        &run(PORTS, "Ports.parse(\"host:80\");"),
        expect![[r#"
            Ports:3 colon = 4 (text = "host:80")
            Ports:5 throws NumberFormatException: For input string: ":80" (text = "host:80", colon = 4, substring() = ":80")
            Ports:7 throws BadAddress: bad address host:80 (text = "host:80")
            MainTest:2 crashed with BadAddress (bad address host:80) at Ports:7, caused by NumberFormatException (For input string: ":80") at Ports:5
            ? Ports:7 it threw the exception
            ? Ports:5 the exception arose here
            ? Ports:6 the output depends on it
        "#]],
    );
}

#[test]
fn a_missing_exception_leads_to_the_guard_that_let_the_value_pass() {
    check(
        &run(PORTS, "assertThrows(IllegalArgumentException.class, () -> Ports.checked(65536));"),
        expect![[r#"
            Ports:11 is false (port = 65536)
            MainTest:2 expected IllegalArgumentException, but nothing was thrown
            ? Ports:11 it decided the way to the output
            ? Ports:14 its call ended here, without what the test waited for
        "#]],
    );
}

#[test]
fn a_passing_test_has_no_suspects() {
    let explanation =
        explain(&run(PORTS, "assertEquals(80, Ports.checked(80));"), None, None, &Unwatched);
    assert!(explanation.unwrap().suspects.is_empty());
}

#[test]
fn why_follows_locals_fields_and_elements() {
    let answers = [
        ask("Main.java:11", "sum", None),
        ask("MainTest.java:5", "cart.prices[1]", None),
        ask("Main.java:6", "count", Some(1)),
    ];
    expect![[r#"
        sum = 12 after Main.java:11
        story: how it came about
          Cart.add(Main.java:6)  prices[count++] = price;
              // count = 2; prices[1] = 12 (count was 1, price = 12), visit 2 of 2
          Cart.total(Main.java:9)  int sum = 0;
              // sum = 0
          Cart.total(Main.java:10)  for (int i = 1; i < count; i++)
              // goes on; i = 1 (count = 2), visit 1 of 2
          Cart.total(Main.java:11)  sum += prices[i];
              // sum = 12 (sum was 0, i = 1, prices[1] = 12)
        inputs: the values in test code that reach it
          MainTest.java:4  12

        cart.prices[1] = 12 after MainTest.java:5
        story: how it came about
          Cart.add(Main.java:6)  prices[count++] = price;
              // count = 2; prices[1] = 12 (count was 1, price = 12), visit 2 of 2
        inputs: the values in test code that reach it
          MainTest.java:4  12

        count = 1 after Main.java:6, visit 1 of 2
        story: how it came about
          Cart.add(Main.java:6)  prices[count++] = price;
              // count = 1; prices[0] = 30 (count was 0, price = 30), visit 1 of 2
    "#]]
    .assert_eq(&answers.join("\n"));
}

#[test]
fn why_says_what_can_be_asked_instead() {
    let answers = [
        ask("Main.java:14", "sum", None),
        ask("Main.java:11", "summ", None),
        ask("Main.java:6", "count", Some(3)),
        ask("MainTest.java:5", "cart.prices[3]", None),
        ask("MainTest.java:5", "cart.owner", None),
        ask("MainTest.java:5", "total.é[", None),
        ask("Other.java:5", "x", None),
    ];
    expect![[r#"
        line 14 of Main.java did not run; the nearest that did is 13
        there is no summ at line 11 of Main.java; there are sum, i, prices, count, member
        there is no visit 3; the visits to that line are 1 to 2
        cannot follow cart.prices[3]: int[3]@3 has the length 3
        cannot follow cart.owner: Cart@2 has no recorded field owner; there are prices, count, member
        cannot follow total.é[: total is 12, which has no parts in this trace
        no code of Other.java ran in this trace"#]].assert_eq(&answers.join("\n"));
}

const LOOPS: &str = "class Loops {
    static long count(int turns, long sum) {
        for (int i = 0; i < turns; i++) {
            sum += 2;
        }
        return sum;
    }
    static int find(int[] sorted, int key) {
        int low = 0, high = sorted.length;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key) low = middle;
            else high = middle;
        }
        return low;
    }
    static int last(int size) {
        int[] cells = new int[size];
        for (int i = 0; i <= size; i++) {
            cells[i] = i;
        }
        return cells[size - 1];
    }
}";

/// The story, the inputs and the notes of a test that passes a small limit.
fn check_abridged(test: &str, expected: Expect) {
    let explanation = explain(&run_with(LOOPS, test, 5000), None, None, &Unwatched).unwrap();
    let story = explanation
        .story
        .iter()
        .map(|it| format!("{}:{} {}", it.place.class, it.place.line, it.message));
    let lines =
        story.chain(explanation.inputs.iter().map(|it| it.message())).chain(explanation.notes);
    expected.assert_eq(&(lines.collect::<Vec<_>>().join("\n") + "\n"));
}

#[test]
fn a_literal_of_a_long_loop_is_an_input_of_its_last_turn() {
    let test = "int last = 0, other = 0;\nfor (int i = 1; i < 1500; i++) {\nlast = i * 7;\nother = i * 9;\n}\nassertEquals(0, last);";
    let inputs = explain(&run("", test), None, None, &Unwatched).unwrap().inputs;
    assert_eq!(Vec::from_iter(inputs.iter().map(|it| &*it.value)), ["1", "1500", "7"]);
}

#[test]
fn a_value_is_followed_across_the_turns_that_are_left_out() {
    check_abridged(
        "assertEquals(0, Loops.count(100_000, 7));",
        expect![[r#"
        Loops:4 sum = 161 (sum was 159)
        Loops:3 99923 turns are left out, and end with sum = 200007
        MainTest:2 expected 0 but was 200007
        input 100000
        input 7
        the test takes more than 5000 steps (--max-steps), so its recording is abridged
        left out of the recording: 99923 turns of the loop at Loops:3
    "#]],
    );
}

#[test]
fn a_long_loop_that_throws_keeps_its_last_turn() {
    check_abridged(
        "Loops.last(100_000);",
        expect![[r#"
            Loops:18 cells = [0, 0, 0, 0, … 100000 in all] (size = 100000)
            Loops:19 goes on; i = 100000 (i was 99999, size = 100000)
            Loops:20 throws ArrayIndexOutOfBoundsException: Index 100000 out of bounds for length 100000 (i = 100000)
            MainTest:2 crashed with ArrayIndexOutOfBoundsException (Index 100000 out of bounds for length 100000) at Loops:20
            input 100000
            the test takes more than 5000 steps (--max-steps), so its recording is abridged
            left out of the recording: 99946 turns of the loop at Loops:19
        "#]],
    );
}

#[test]
fn an_endless_loop_names_the_values_that_stand_still() {
    check_abridged(
        "assertEquals(2, Loops.find(new int[] {1, 3, 5, 7}, 5));",
        expect![[r#"
        Loops:9 low = 0; high = 4
        Loops:11 middle = 1 (low = 1, high = 2)
        Loops:10 goes on (low = 1, high = 2)
        Loops:12 is true; low = 1 (middle = 1, sorted[1] = 3, key = 5)
        MainTest:2 did not return: it is in an endless loop at Loops:10, where every turn has low = 1, middle = 1, high = 2, sorted[1] = 3, key = 5
        input [1, 3, 5, 7]
        input 5
        the trace ends before the test does: it was stopped in an endless loop
        the test takes more than 5000 steps (--max-steps), so its recording is abridged
        left out of the recording: the further turns of the loop at Loops:10
    "#]],
    );
}

#[test]
fn a_helper_that_calls_fail_not_equals_fails_on_the_actual_value() {
    let test = "int expected = 42;
Cart cart = new Cart();
cart.add(30);
int total = cart.total();
if (total != expected) junit.framework.Assert.failNotEquals(\"total\", expected, total);";
    check(
        &run(CART, test),
        expect![[r#"
            Cart:6 count = 1; prices[0] = 30 (count was 0, price = 30)
            Cart:9 sum = 0
            Cart:10 ends the loop; i = 1 (count = 1)
            Cart:13 is false
            MainTest:6 expected 42 but was 0 (total)
            ? Cart:9 the output is computed from it
            ? Cart:16 the output depends on it
            ? Cart:6 the output depends on it
        "#]],
    );
}

#[test]
fn a_write_reaches_the_list_or_array_behind_a_view() {
    let test = "Integer[] array = new Integer[2]; java.util.List<Integer> view = java.util.Arrays.asList(array);
java.util.List<Integer> list = new java.util.ArrayList<>(); list.add(null);
list.subList(0, 1).set(0, 11);
view.set(0, 22);
array[1] = 33;
assertNull(list.get(0) + array[0] + view.get(1));";
    let explanation = explain(&run("class Main {}", test), None, None, &Unwatched).unwrap();
    let inputs: Vec<_> = explanation.inputs.iter().map(|it| it.value.as_str()).collect();
    assert!(["11", "22", "33"].iter().all(|it| inputs.contains(it)), "{inputs:?}");
}

#[test]
fn a_skipped_write_that_lies_too_deep_gets_a_note() {
    let main = "class Main { static int count;
static void a() { b(); } static void b() { c(); } static void c() { d(); } static void d() { count++; }
static void near(boolean is) { if (is) b(); }
static void far(boolean is) { if (is) a(); } }";
    let [near, far] = ["near", "far"].map(|method| {
        let test = format!("Main.count = 0;\nMain.{method}(false);\nassertEquals(1, Main.count);");
        explain(&run(main, &test), None, None, &Unwatched).unwrap()
    });
    assert_eq!((near.inputs.len(), near.notes.len()), (2, 0));
    assert_eq!(far.inputs.len(), 1);
    assert!(far.notes[0].starts_with("the branch at Main:4 skipped more code"), "{:?}", far.notes);
}
