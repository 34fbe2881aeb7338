//! The policy `rich`: each origin, and where records go.

use std::collections::BTreeMap;

use crate::support::{fixture, jglean, run};
use crate::{Project, listing};

/// The values of a class `A` with this body.
fn values_of(body: &str) -> BTreeMap<String, String> {
    Project::new(&[("A.java", &format!("class A {{ {body} }}"))]).list("").remove("A").unwrap()
}

#[track_caller]
fn assert_origin(values: &BTreeMap<String, String>, origin: &str, lines: &[&str]) {
    for line in lines {
        assert_eq!(values.get(*line).map(String::as_str), Some(origin), "{line} in {values:#?}");
    }
}

#[test]
fn it_has_all_of_classic_but_some_ints_and_is_the_same_each_time() {
    let export = |policy| {
        run(jglean()
            .args(["literals", "--format", "json", "--policy", policy])
            .arg(fixture("cases/literals")))
    };
    let rich = listing(export("rich"));
    for (class, lines) in listing(export("classic")) {
        assert!(
            lines.keys().all(|line| line.starts_with("int:") || rich[&class].contains_key(line)),
            "{class}"
        );
    }
    assert_eq!(export("rich").stdout, export("rich").stdout);
}

#[test]
fn tests_give_values_by_name_and_by_call_but_get_no_record() {
    let project = Project::new(&[
        ("src/main/java/a/Gate.java", "package a; class Gate { void open(String s, long n) {} }"),
        ("src/main/java/a/Door.java", "package a; class Door { static void knock(int n) {} }"),
        (
            "src/test/java/a/GateOpeningTest.java",
            r#"package a; class GateOpeningTest { String s = "named"; void t() { fail("why"); } }"#,
        ),
        (
            "src/test/java/b/Story.java",
            r#"package b; import a.*; import static a.Door.knock;
            class Story { void t() {
                Gate gate = new Gate(); String word = "held";
                gate.open(word, 6 * 7); knock(55); other("unrelated");
            } }"#,
        ),
    ]);
    let listed = project.list("");
    assert!(listed.keys().eq(["a.Door", "a.Gate"]));
    assert_origin(&listed["a.Gate"], "test", &[r#"String:"named""#, r#"String:"held""#, "long:42"]);
    assert!(listed["a.Door"].keys().eq(["int:55"]));
    assert!(
        !listed["a.Gate"].keys().any(|line| line.contains("why") || line.contains("unrelated"))
    );
}

#[test]
fn json_gives_the_place_that_a_value_comes_from() {
    let json = run(jglean().args(["literals", "--format", "json"]).arg(fixture("example"))).json();
    let literals = json["classes"][0]["literals"].as_array().unwrap();
    let ticket = literals.iter().find(|literal| literal["value"] == "\"ZH-2041\"").unwrap();
    assert!(ticket["path"].as_str().unwrap().ends_with("GateTest.java"));
    assert_eq!((&ticket["origin"], &ticket["line"]), (&"test".into(), &10.into()));
}

#[test]
fn javadoc_gives_its_examples_but_not_its_markup() {
    let values = values_of(
        r#"/** It's f("a\tb", 'q', -37) or {@code yyyy-MM}, not <a href="x.html">{@code null}</a>. */
        void f(int n) {}"#,
    );
    assert_origin(
        &values,
        "javadoc",
        &[r#"String:"a\tb""#, "char:0071", "int:-37", r#"String:"yyyy-MM""#],
    );
    assert!(!values.keys().any(|line| line.contains("html") || line.contains("null")));
}

#[test]
fn constants_are_folded_across_classes() {
    let project = Project::new(&[
        ("a/Units.java", "package a; public interface Units { int HOUR = 60 * 60; String NAME = \"h\"; }"),
        ("b/Base.java", "package b; import a.Units; class Base { static final long DAY = 24 * Units.HOUR; }"),
        (
            "b/Clock.java",
            "package b; import static a.Units.*;
             class Clock extends Base { boolean f(long t, String s) { return t > DAY * 2 || s.equals(NAME + 12); } }",
        ),
    ]);
    let values = &project.list("")["b.Clock"];
    assert_origin(values, "constant", &["long:172800", r#"String:"h12""#]);
    assert_origin(values, "nearby", &["long:172801"]);
}

#[test]
fn comparisons_give_their_boundaries_in_the_types_of_the_parameters() {
    let values = values_of(
        "boolean f(char c, double d, String s) { return c > 'm' && c < 127 && d < 0.25 && s.length() == 3; }",
    );
    assert_origin(
        &values,
        "boundary",
        &["char:006e", "double:0.24999999999999997", r#"String:"abcd""#],
    );
    assert_origin(&values, "retyped", &["char:007f", "double:127.0", r#"String:"m""#]);
}

#[test]
fn fragments_are_composed_and_patterns_matched() {
    let values = values_of(
        r#"boolean f(String s) { return s.charAt(0) == 'o' && s.charAt(1) == 'k'; }
        boolean g(String s) { return s.matches("id-[0-9]{3}") && Integer.parseInt(s) > 0; }"#,
    );
    assert_origin(&values, "composed", &[r#"String:"ok""#]);
    assert_origin(&values, "probe", &[r#"String:"-1""#]);
    let pattern = regex::Regex::new(r#"^String:"id-[0-9]{3}"$"#).unwrap();
    assert!(values.iter().any(|(line, origin)| origin == "regex" && pattern.is_match(line)));
}

#[test]
fn records_stand_where_randoop_looks_for_them() {
    let project = Project::new(&[(
        "A.java",
        r#"class A extends Base {
            A(java.io.Reader text) {}
            boolean admits(User user) { return user.age() >= 18 && user.name().equals("root"); }
            static class Builder { void name(String name) {} }
            private static class Hidden { void name(String name) {} }
        }
        class Base { void feed(String text) {} }
        class User { User(String name, int age) {} }"#,
    )]);
    let listed = project.list("--class A");
    assert!(listed.keys().eq(["A", "A$Builder", "Base", "User", "java.io.StringReader"]));
    assert!(listed.values().all(|values| values.contains_key(r#"String:"root""#)));
    assert_origin(&listed["User"], "collaborator", &["int:17", "int:18"]);
    assert!(listed["A$Builder"].keys().all(|line| line.starts_with("String:")));
}

#[test]
fn literals_out_of_reach_are_warned_of() {
    let warns = |code| {
        Project::new(&[("A.java", code)]).run("literals").stderr.contains("--literals-level=ALL")
    };
    assert!(warns("class A { boolean f(Integer n) { return n == 42; } }"));
    assert!(warns("class A { static final int N = 42; boolean f(int[] n) { return n[0] == N; } }"));
    assert!(warns("class A<T> { boolean f(int n) { return n == 42; } }"));
    assert!(warns("class A { boolean f(CharSequence s) { return s.charAt(0) == 'x'; } }"));
    assert!(!warns("class A<T> { static boolean f(int n) { return n == 42; } }"));
}

#[test]
fn a_trace_gives_the_values_that_methods_received() {
    let case = fixture("cases/traces/recursion-shifted-lines");
    let mut command = jglean();
    command.current_dir(case).args(["literals", "buggy/src/main", "--format", "json"]);
    let traced = listing(run(command.args(["--trace", "traces/buggy.exec"])));
    let received = traced["demo.Power"].iter().filter(|(_, origin)| *origin == "trace");
    let received: Vec<_> = received.map(|(line, _)| line).collect();
    assert_eq!(received, ["int:3", "int:5"]);
    run(command.args(["--trace", "absent.exec"])).failed_with("absent.exec");
}

#[test]
fn derived_ints_neither_hang_a_run_nor_drown_a_small_range() {
    let sums: Vec<_> = (1..=30).map(|it| (it * 100 + 50).to_string()).collect();
    let code = format!(
        "class A {{ static final long MAX = 999999999; int f(int month, long total) {{ \
         return total > MAX || month > 13 || month == 5000000 ? 0 : g({}); }} }}",
        sums.join(", ")
    );
    let values = &Project::new(&[("A.java", &code)]).list("")["A"];
    for kept in ["long:1000000000", "int:12", "int:14", "int:150", "int:5000000", "int:5000001"] {
        assert!(values.contains_key(kept), "{kept}");
    }
    for gone in ["int:999999999", "int:1000000000", "int:-150", "int:151"] {
        assert!(!values.contains_key(gone), "{gone}");
    }
}

#[test]
fn text_that_arrives_only_as_a_char_sequence_gets_a_warning() {
    let code =
        r#"class A { boolean f(CharSequence text) { return text.length() > 0 && g("abc"); } }"#;
    assert!(
        Project::new(&[("A.java", code)]).run("literals").stderr.contains("--literals-level=ALL")
    );
}
