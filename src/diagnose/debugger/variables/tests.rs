//! Each value that the debugger shows is right or unknown, and ordinary ones are known.

use expect_test::{Expect, expect};

use crate::diagnose::debugger::tests::shown;
use crate::diagnose::debugger::{Debugger, Evaluated, FrameAt, Watch};
use crate::fixture::{run, run_with};

const BOX: &str = "\
import java.util.*;
public class Main {
    static int count; static final List<Integer> ALL = new ArrayList<>();
    int size = 1; volatile int turns; Main inner;
    List<Integer> items = new ArrayList<>(Arrays.asList(1)); int[] slots = {1};
    static Main full() { Main main = new Main(); main.inner = new Main(); return main; }
    static void bump() { count++; ALL.add(0); }
    enum Colour { RED, BLUE }
    static class Base { int x = 1; }
    static class Sub extends Base { int x = 2; }
    static class Seeded extends Random {
        long seed; Seeded() { super(4); } public void setSeed(long given) { seed = given; }
    }
}";

/// Runs statements that may name the classes of `java.util` without their package.
fn debugger_of(test: &str) -> Debugger {
    let classes = "List ArrayList LinkedList Map HashMap TreeSet Set Arrays Collections Optional";
    let mut qualified = String::new();
    for part in test.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = part.trim_end_matches(|c: char| !c.is_alphanumeric());
        if classes.split(' ').any(|it| it == word) {
            qualified.push_str("java.util.");
        }
        qualified.push_str(part);
    }
    Debugger::new(run(BOX, &format!("{qualified}\nfail();")))
}

fn check_end(debugger: &Debugger, expressions: &[&str], expected: &Expect) {
    let stop = debugger.output(None).unwrap();
    let lines = expressions.iter().map(|it| format!("{it}: {}\n", shown(debugger, it, stop)));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn calls_that_only_read_leave_values_known() {
    let test = r#"Main a = Main.full(); Main.count = 2;
        assertEquals(a, a); assertArrayEquals(a.slots, a.slots); String.valueOf(a);
        String text = a.items + Arrays.toString(a.slots) + Optional.of(a).map(it -> it.size);
        a.items.stream().filter(java.util.Objects::nonNull).collect(java.util.stream.Collectors.toList());
        Collections.shuffle(new ArrayList<>(a.items)); Arrays.sort(a.slots.clone());
        Collections.reverse(Arrays.asList(a, a.inner));"#;
    let expressions = ["a.size", "a.inner.size", "a.items", "a.slots", "Main.count"];
    check_end(
        &debugger_of(test),
        &expressions,
        &expect![[r#"
        a.size: 1
        a.inner.size: 1
        a.items: [1]
        a.slots: [1]
        Main.count: 2
    "#]],
    );
}

#[test]
fn reflection_can_change_all_that_it_reaches() {
    let test = r#"Main a = Main.full(), b = Main.full(), c = Main.full(), safe = Main.full();
        List<Integer> items = a.inner.items; Main inner = a.inner; Main.count = 1;
        Main.class.getDeclaredField("size").setInt(a, 5);
        Main.class.getDeclaredField("count").set(null, 5);
        java.util.concurrent.atomic.AtomicIntegerFieldUpdater.newUpdater(Main.class, "turns").incrementAndGet(b);
        java.lang.invoke.MethodHandle setter = java.lang.invoke.MethodHandles.lookup().findSetter(Main.class, "size", int.class).bindTo(c);
        c.size = 2;
        try { setter.invoke(3); } catch (Throwable e) {}
        Main.Seeded random = new Main.Seeded(); c.turns = 6;"#;
    let expressions = [
        "a.size",
        "inner.size",
        "items",
        "Main.count",
        "b.turns",
        "c.size",
        "c.turns",
        "random.seed",
        "safe.size",
        "safe.items",
    ];
    check_end(
        &debugger_of(test),
        &expressions,
        &expect![[r#"
        a.size: unknown
        inner.size: unknown
        items: ArrayList@12
        Main.count: unknown
        b.turns: unknown
        c.size: unknown
        c.turns: 6
        random.seed: unknown
        safe.size: 1
        safe.items: [1]
    "#]],
    );
}

#[test]
fn a_library_can_change_what_it_fills_or_has_kept() {
    let test = r#"Set<Integer> supplied = Arrays.asList(1, 2).stream().collect(java.util.stream.Collectors.toCollection(() -> new TreeSet<>()));
        Map<String, Integer> map = new HashMap<>(); map.put("a", 1); new ArrayList<>(map.entrySet()).get(0).setValue(5);
        List<Integer> nested = new ArrayList<>(Arrays.asList(1)); Optional.of(nested).ifPresent(List::clear);
        byte[] decoded = new byte[3]; java.util.Base64.getDecoder().decode("AQID".getBytes(), decoded);
        byte[] wrapped = new byte[2]; java.nio.ByteBuffer buffer = java.nio.ByteBuffer.wrap(wrapped);
        Integer[] behind = {1, 2}; List<Integer> view = Arrays.asList(behind);
        wrapped[0] = 1; behind[0] = 3;
        buffer.put((byte) 2); view.set(0, 4); wrapped[1] = 7;"#;
    let expressions = ["supplied", "map", "nested", "decoded", "wrapped", "behind"];
    check_end(
        &debugger_of(test),
        &expressions,
        &expect![[r#"
        supplied: TreeSet@9
        map: HashMap@10
        nested: ArrayList@18
        decoded: [?, ?, ?]
        wrapped: [?, 7]
        behind: [?, ?]
    "#]],
    );
}

#[test]
fn collections_compare_and_order_their_items_as_java_does() {
    let test = r#"List<Object> mixed = new ArrayList<>(Arrays.asList(1L, "RED", 1, Main.Colour.RED, 0.0, -0.0));
        mixed.remove((Integer) 1); mixed.remove(Main.Colour.RED); mixed.remove(-0.0);
        Set<Integer> sorted = new TreeSet<>(Arrays.asList(3, -1, 2)); List<Integer> copy = new ArrayList<>(sorted);
        LinkedList<Integer> queue = new LinkedList<>(Arrays.asList(null, 1)); queue.poll();
        Map<Long, Long> longs = new HashMap<>(); longs.put(1L, 5L);"#;
    let expressions =
        ["mixed", "sorted", "copy", "queue", "longs.get(1)", "longs.get(1L) * 2000000000"];
    check_end(
        &debugger_of(test),
        &expressions,
        &expect![[r#"
        mixed: [1, "RED", 0.0]
        sorted: [-1, 2, 3]
        copy: [-1, 2, 3]
        queue: [1]
        longs.get(1): null
        longs.get(1L) * 2000000000: 10000000000
    "#]],
    );
}

#[test]
fn operators_follow_java() {
    let test = r#"Integer big = 1000, twin = 1000, small = 7, same = 7; Short narrow = 9;
        String text = "ab", copy = new String(text), alone = "cd"; Main.Colour red = Main.Colour.RED;
        int whole = 16777217; float rounded = 16777216f; long[] zeros = new long[1];
        Main.Sub sub = new Main.Sub(); Main.Base base = sub;"#;
    let expressions = [
        "big == twin",
        "big.equals(twin)",
        "big == 1000",
        "small == same",
        "small == big",
        "narrow.equals(9)",
        "text == copy",
        "alone == \"cd\"",
        "alone == \"ab\"",
        "red == Colour.RED",
        "red.equals(\"RED\")",
        "whole == rounded",
        "zeros[0] + 2147483647 + 1",
        "base.x",
        "sub.x",
    ];
    check_end(
        &debugger_of(test),
        &expressions,
        &expect![[r#"
        big == twin: error: they are equal, but the trace does not show whether they are one object; try equals
        big.equals(twin): true
        big == 1000: true
        small == same: true
        small == big: false
        narrow.equals(9): false
        text == copy: error: they are equal, but the trace does not show whether they are one object; try equals
        alone == "cd": true
        alone == "ab": false
        red == Colour.RED: true
        red.equals("RED"): false
        whole == rounded: true
        zeros[0] + 2147483647 + 1: 2147483648
        base.x: 1
        sub.x: 2
    "#]],
    );
}

#[test]
fn a_line_that_waited_writes_after_the_thread_that_it_waited_for() {
    let test = r#"Main a = new Main();
        java.util.concurrent.FutureTask<Integer> task = new java.util.concurrent.FutureTask<>(() -> { Thread.sleep(200); a.size = 2; return 3; });
        new Thread(task).start(); a.size = task.get();"#;
    check_end(
        &debugger_of(test),
        &["a.size"],
        &expect![[r#"
        a.size: 3
    "#]],
    );
}

#[test]
fn omitted_turns_can_change_static_fields_and_what_they_hold() {
    let test = "Main safe = new Main(); Main.count = 0;
        for (int i = 0; i < 5000; i++) Main.bump();\nfail();";
    let debugger = Debugger::new(run_with(BOX, test, 5000));
    check_end(
        &debugger,
        &["Main.count", "Main.ALL", "safe.items"],
        &expect![[r#"
        Main.count: unknown
        Main.ALL: ArrayList@2
        safe.items: [1]
    "#]],
    );
}

#[test]
fn omitted_callbacks_can_change_what_they_captured() {
    let test = "Main a = new Main();
        java.util.stream.IntStream.range(0, 5000).forEach(it -> a.size++);\nfail();";
    let debugger = Debugger::new(run_with(BOX, test, 5000));
    check_end(
        &debugger,
        &["a.size"],
        &expect![[r#"
        a.size: unknown
    "#]],
    );
}

#[test]
fn an_origin_goes_through_collections() {
    let test = r#"int base = 600; List<Integer> list = new ArrayList<>(); Map<String, Integer> map = new HashMap<>();
        list.add(base * 2);
        list.add(base + 600);
        map.put("a", base * 3);
        int first = list.get(0), second = new ArrayList<>(list).get(1), last = 0, inEntry = 0;
        int found = map.get("a"), streamed = list.stream().filter(it -> it > 0).findFirst().get();
        for (int each : list) last = each;
        for (Map.Entry<String, Integer> entry : map.entrySet()) inEntry = entry.getValue();
        int[] visited = {0}; map.forEach((key, value) -> visited[0] = value);
        int size = list.size(), sum = map.merge("a", 0, Integer::sum);
        Collections.sort(list); int either = list.get(0);"#;
    let debugger = debugger_of(test);
    let stop = debugger.output(None).unwrap();
    let origin = |name: &str| {
        let watch = Watch::parse(name).unwrap();
        let Ok(Evaluated::Held(variable)) = debugger.evaluate(&watch, FrameAt::top(stop)) else {
            panic!("{name} is no variable")
        };
        let line = debugger.run.trace.site_of(debugger.origin(&variable, stop).unwrap()).line;
        format!("{name}: {line}\n")
    };
    let names = [
        "first",
        "second",
        "found",
        "streamed",
        "last",
        "inEntry",
        "visited[0]",
        "size",
        "sum",
        "either",
    ];
    expect![[r#"
        first: 3
        second: 4
        found: 5
        streamed: 3
        last: 4
        inEntry: 5
        visited[0]: 5
        size: 11
        sum: 11
        either: 12
    "#]]
    .assert_eq(&names.map(origin).concat());
}
