use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::fixture::{run, step_at};
use crate::traces::trace::StepId;

const CART: &str = "\
public class Main {
    static final int LIMIT = 3;
    int total; String owner; int[] slots = new int[3];
    void add(int price) {
        int taxed = price + price / 10;
        total = keep(taxed);
    }
    static int keep(int value) { return value; }
}";
const SHOPPING: &str = "\
Main cart = new Main();
for (int price = 10; price <= 30; price += 10)
    cart.add(price);
cart.slots[1] = cart.total; cart.owner = \"Ann\";
assertEquals(0, cart.slots[1]);";

fn place(debugger: &Debugger, stop: StepId) -> String {
    format!("{}:{}", debugger.run.class_of(stop), debugger.run.trace.site_of(stop).line)
}

pub(super) fn shown(debugger: &Debugger, expression: &str, stop: StepId) -> String {
    match Watch::parse(expression).and_then(|it| debugger.evaluate(&it, FrameAt::top(stop))) {
        Ok(Evaluated::Held(variable)) => debugger.text(&variable, stop),
        Ok(Evaluated::Computed(value)) => debugger.computed_text(&value, stop),
        Err(error) => format!("error: {error}"),
    }
}

/// How a variable reads at each line of a test, which are visited from the last to the first.
fn check_history(test: &str, name: &str, expected: &Expect) {
    let debugger = Debugger::new(run("class Main {}", test));
    let back = std::iter::successors(debugger.end(Direction::Forward), |&it| {
        debugger.step(it, Stride::Over, Direction::Backward)
    });
    let mut lines: Vec<_> =
        back.map(|it| shown(&debugger, name, it)).filter(|it| !it.starts_with("error")).collect();
    lines.dedup();
    lines.reverse();
    expected.assert_eq(&lines.join(" -> "));
}

#[test]
fn stepping_back_undoes_stepping_forward() {
    let debugger = Debugger::new(run(CART, SHOPPING));
    for stride in [Stride::Into, Stride::Over] {
        let walk = |from, direction| {
            std::iter::successors(from, |&it| debugger.step(it, stride, direction))
                .collect::<Vec<_>>()
        };
        let forward = walk(debugger.entry(), Direction::Forward);
        let back = walk(forward.last().copied(), Direction::Backward);
        assert!(
            forward.len() > 8 && back.iter().take(forward.len()).eq(forward.iter().rev()),
            "{stride:?}"
        );
    }
}

#[test]
fn expressions_read_the_run_and_never_change_it() {
    let debugger = Debugger::new(run(CART, SHOPPING));
    let stop = debugger.output(None).unwrap();
    let expressions = [
        "cart.slots",
        "cart.slots[cart.slots.length - 2] * 2L",
        "Main.LIMIT",
        "cart.owner",
        "cart.owner.equals(\"Ann\") && !(cart.total < -1.5)",
        "cart == null && cart.nothing",
        "cart.slots[3]",
        "cart.add(1)",
        "cart.total = 1",
        "cart.total / 0",
        "price",
    ];
    expect![[r#"
        cart.slots: [0, 33, 0]
        cart.slots[cart.slots.length - 2] * 2L: 66
        Main.LIMIT: 3
        cart.owner: "Ann"
        cart.owner.equals("Ann") && !(cart.total < -1.5): true
        cart == null && cart.nothing: false
        cart.slots[3]: error: slots has the length 3, so no index 3
        cart.add(1): error: add() cannot run in a recording
        cart.total = 1: error: a recording cannot be changed
        cart.total / 0: error: `/` gives no result for these values
        price: error: there is no price here
    "#]]
    .assert_eq(&expressions.map(|it| format!("{it}: {}\n", shown(&debugger, it, stop))).concat());
}

#[test]
fn the_head_of_a_loop_is_one_stop_a_turn() {
    let debugger = Debugger::new(run(CART, SHOPPING));
    let next = |&it: &StepId| debugger.step(it, Stride::Over, Direction::Forward);
    let stops = std::iter::successors(debugger.entry(), next);
    let lines: Vec<_> = stops.map(|it| debugger.run.trace.site_of(it).line).collect();
    assert_eq!(lines, [2, 3, 4, 3, 4, 3, 4, 3, 5, 6]);
}

#[test]
fn an_origin_passes_over_copies() {
    let debugger = Debugger::new(run(CART, SHOPPING));
    let stop = debugger.output(None).unwrap();
    let Ok(Evaluated::Held(slot)) =
        debugger.evaluate(&Watch::parse("cart.slots[1]").unwrap(), FrameAt::top(stop))
    else {
        panic!()
    };
    let origin = debugger.origin(&slot, stop).unwrap();
    assert_eq!([place(&debugger, origin), shown(&debugger, "price", origin)], ["Main:5", "30"]);
}

#[test]
fn a_condition_or_a_count_picks_a_visit_from_either_side() {
    let debugger = Debugger::new(run(CART, SHOPPING));
    let path = debugger.run.file_of(step_at(&debugger.run, "Main", 5)).unwrap().path();
    let conditions = [
        (Watch::parse("price == 20").ok(), None),
        (None, "2".parse().ok()),
        (None, "%2".parse().ok()),
    ];
    for (condition, hits) in conditions {
        let lines =
            [(path.into(), vec![LineBreakpoint { id: 1, line: 5, column: None, condition, hits }])]
                .into();
        let all = Breakpoints { lines, ..Breakpoints::default() };
        for (from, direction) in
            [(debugger.entry(), Direction::Forward), (debugger.output(None), Direction::Backward)]
        {
            let stop = debugger.halt(&all, from.unwrap(), direction, None).unwrap().stop;
            assert_eq!(shown(&debugger, "price", stop), "20");
            assert!(debugger.halt(&all, stop, direction, None).is_none());
        }
    }
}

#[test]
fn a_column_picks_a_lambda_of_its_line() {
    let line = "java.util.stream.Stream.of(1, 2, 3).map(a -> a * 10).forEach(b -> Math.abs(b));";
    let debugger = Debugger::new(run("class Main {}", &format!("int start = 0;\n{line}")));
    let path = debugger.run.file_of(debugger.entry().unwrap()).unwrap().path();
    let seen = |at: &str, hits: &str, name: &str| {
        let (column, hits) = (line.find(at).map(|it| it as u32), hits.parse().ok());
        let breakpoint = LineBreakpoint { id: 1, line: 3, column, condition: None, hits };
        let all = Breakpoints {
            lines: [(path.into(), vec![breakpoint])].into(),
            ..Breakpoints::default()
        };
        let next = |&from: &StepId| Some(debugger.halt(&all, from, Direction::Forward, None)?.stop);
        let stops = std::iter::successors(debugger.entry(), next).skip(1);
        stops.map(|it| shown(&debugger, name, it)).collect::<Vec<_>>().join(" ")
    };
    let found = [seen("a * 10", "", "a"), seen("Math", ">= 2", "b"), seen("of(", "", "start")];
    assert_eq!(found, ["1 2 3", "20 30", "0"]);
}

#[test]
fn getters_outer_objects_and_subclasses_of_maps_can_be_read() {
    let program = "public class Main { int x = 1;
        static class Point { int x = 2; int x() { return x; } int twice() { return 2 * x; } }
        static class Moved extends Point { int x() { return 9; } }
        static class Prices extends java.util.HashMap<String, Integer> { void fill() { put(\"b\", 4); } }
        static class Odd extends java.util.HashMap<String, Integer> { public Integer get(Object key) { return 9; } }
        class Inner { int x = 5; void look(Point point, Point moved, Prices prices, Odd odd) {
            throw new IllegalStateException(); } } }";
    let test = "Main.Prices prices = new Main.Prices(); prices.put(\"a\", 3); prices.fill();
        Main.Odd odd = new Main.Odd(); odd.put(\"a\", 3);
        new Main().new Inner().look(new Main.Point(), new Main.Moved(), prices, odd);";
    let debugger = Debugger::new(run(program, test));
    let stop = debugger.output(None).unwrap();
    let expressions =
        ["x", "Main.this.x", "point.x()", "point.twice()", "moved.x()", "prices", "odd.get(\"a\")"];
    expect![[r#"
        x: 5
        Main.this.x: 1
        point.x(): 2
        point.twice(): error: twice() cannot run in a recording
        moved.x(): error: x() cannot run in a recording
        prices: {"a"=3, "b"=4}
        odd.get("a"): error: the trace shows no elements of odd
    "#]]
    .assert_eq(&expressions.map(|it| format!("{it}: {}\n", shown(&debugger, it, stop))).concat());
}

#[test]
fn a_list_is_known_until_a_change_that_the_trace_cannot_spell_out() {
    let test = "java.util.List<String> a = new java.util.ArrayList<>(java.util.Arrays.asList(\"x\", \"y\"));
        a.add(0, \"w\");\n a.remove(\"x\");\n a.set(1, \"z\");\n java.util.Collections.reverse(a);\n a.size();";
    check_history(
        test,
        "a",
        &expect![[r#"["x", "y"] -> ["w", "x", "y"] -> ["w", "y"] -> ["w", "z"] -> ArrayList@6"#]],
    );
}

#[test]
fn a_map_follows_its_keys_but_not_a_change_through_a_view() {
    let test = "java.util.Map<String, Integer> m = new java.util.HashMap<>();
        m.put(\"a\", 1);\n m.merge(\"a\", 2, Integer::sum);\n m.put(\"b\", 4);\n m.remove(\"a\");
        for (java.util.Map.Entry<String, Integer> e : m.entrySet())\n e.setValue(9);\n m.size();";
    check_history(
        test,
        "m",
        &expect![[r#"{} -> {"a"=1} -> {"a"=3} -> {"a"=3, "b"=4} -> {"b"=4} -> HashMap@2"#]],
    );
}

#[test]
fn what_a_library_may_have_changed_is_unknown() {
    let by_reference = "java.util.List<Integer> a = new java.util.ArrayList<>();\n java.util.stream.Stream.of(1).forEach(a::add);\n a.hashCode();";
    check_history(by_reference, "a", &expect!["[] -> ArrayList@2"]);
    let by_filling = "byte[] a = new byte[2];\n a[0] = 1;\n java.nio.ByteBuffer.allocate(2).get(a);\n a.hashCode();";
    check_history(by_filling, "a", &expect!["[0, 0] -> [1, 0] -> [?, ?]"]);
}

#[test]
fn a_field_has_its_default_until_reflection_gets_at_it() {
    let test = "class Box { int size; } Box box = new Box();\n Box.class.getDeclaredField(\"size\").setInt(box, 2);\n box.hashCode();";
    check_history(test, "box.size", &expect!["0 -> unknown"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_makes_the_parser_panic(text in r#"([a-c0-9.()\[\]!<=&,"'é -]|\\u|0x){0,12}"#) {
        prop_assert!(Watch::parse(&text).is_ok() || !text.chars().all(|it| it.is_ascii_lowercase()) || text.is_empty());
    }
}
