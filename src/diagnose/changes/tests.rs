use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::progress::Unwatched;
use crate::lang::java::Tokens;

type Files<'a> = &'a [(&'a str, &'a str)];

fn tree(files: Files) -> SourceTree {
    SourceTree::in_memory(&Vec::from_iter(
        files.iter().map(|&(path, text)| (path.into(), text.into())),
    ))
}

fn between(buggy: Files, fixed: Files) -> Changes {
    Changes::between([&tree(buggy), &tree(fixed)], &Unwatched).unwrap()
}

/// Each file that differs, as its tokens.
fn undone(changes: &Changes, set: &ChangeSet, buggy: Files) -> String {
    let files = changes.undo(set, &tree(buggy)).files.into_iter().map(|(path, file)| {
        let text =
            file.map_or("gone".into(), |it| spaced(&String::from_utf8(it.to_bytes()).unwrap()));
        format!("{}: {text}\n", path.display())
    });
    files.collect()
}

fn spaced(code: &str) -> String {
    let tokens = Tokens::new(code.into());
    (0..tokens.count()).map(|at| tokens.text(at)).collect::<Vec<_>>().join(" ")
}

/// Lists the changes, and what undoing them all gives.
fn check(buggy: Files, fixed: Files, expected: Expect) {
    let changes = between(buggy, fixed);
    let listed = changes.all.iter().map(|it| {
        let file = changes.files[it.files[Side::Buggy]].relative.display();
        format!("{file}:{} {:?} {}\n", it.place.line, it.kind, it.summary)
    });
    expected.assert_eq(
        &(listed.collect::<String>() + &undone(&changes, &changes.all.indices().collect(), buggy)),
    );
}

#[test]
fn formatting_the_order_of_methods_and_the_names_of_locals_are_no_change() {
    let buggy = "class A {\nint f(int n) { int sum=n; return sum; }\nvoid g() {}\n}";
    let fixed = "// New.\r\nclass A {\r\n  void g() { }\r\n  int f(int count) {\r\n int total = count; // One.\r\n return total; }\r\n}";
    let changes = between(
        &[("A.java", buggy), ("a.properties", "a=1\n")],
        &[("A.java", fixed), ("a.properties", "# One.\r\na=1\r\n")],
    );
    assert_eq!(changes.all.len(), 0);
    let twin = |line| changes.twin(Side::Buggy, (FileId::new(0), line)).unwrap().1;
    assert_eq!([1, 2, 3, 4].map(twin), [2, 4, 3, 7]);
}

#[test]
fn each_statement_is_a_change_but_braces_stay_together() {
    check(
        &[("A.java", "class A {\nvoid f() {\na(1);\nb(2);\nc();\n}\n}")],
        &[("A.java", "class A { void f() { a(3); b(4); if (ok) { c(); } d(); } }")],
        expect![[r#"
            A.java:3 Statement `a(1)` was `a(3)`
            A.java:4 Statement `b(2)` was `b(4)`
            A.java:5 Statement `if (ok) {` is gone
            A.java: class A { void f ( ) { a ( 3 ) ; b ( 4 ) ; if ( ok ) { c ( ) ; } d ( ) ; } }
        "#]],
    );
}

#[test]
fn a_moved_statement_is_neither_new_nor_gone() {
    check(
        &[("A.java", "class A { void f() {\ncut();\ntrim();\nsort();\n} }")],
        &[("A.java", "class A { void f() { sort(); cut(); trim(); } }")],
        expect![[r#"
            A.java:2 Statement `sort();` has moved from here to line 4
            A.java:4 Statement `sort();` has moved here
            A.java: class A { void f ( ) { sort ( ) ; cut ( ) ; trim ( ) ; } }
        "#]],
    );
}

#[test]
fn a_gap_is_shown_in_its_statement_or_at_the_next_but_never_at_a_brace() {
    let buggy = "class A { void f() {\nif (a) {\ntry {\nb();\n} finally {}\nc();\n}\n} }";
    let fixed = "class A { void f() { if (a && z) { y(); try { b(); } finally {} c(); x(); } } }";
    let changes = between(&[("A.java", buggy)], &[("A.java", fixed)]);
    assert_eq!(Vec::from_iter(changes.all.iter().map(|it| it.place.line)), [2, 4, 6]);
}

#[test]
fn an_edit_is_found_in_a_renamed_class_and_in_a_method_that_left_its_class() {
    check(
        &[
            (
                "Tariff.java",
                "class Tariff {\nint of(int grams) { return grams > 100 ? heavy : light; }\n}",
            ),
            ("Cart.java", "class Cart { Tariff prices; }"),
            (
                "Rounding.java",
                "class Rounding {\nint up(double exact) {\nreturn (int) Math.floor(exact); }\n}",
            ),
        ],
        &[
            (
                "Price.java",
                "class Price { int of(int grams) { return grams >= 100 ? heavy : light; } }",
            ),
            (
                "Cart.java",
                "class Cart { Price prices; int up(double exact) { return (int) Math.ceil(exact); } }",
            ),
        ],
        expect![[r#"
            Cart.java:1 Removed `up()` is gone
            Rounding.java:1 Added the class Rounding is new
            Tariff.java:1 Renamed the class was named Price
            Tariff.java:2 Statement `return grams > 100 ? heavy` was `return grams >= 100 ? heavy`
            Rounding.java:3 Statement `int) Math.floor(exact)` was `int) Math.ceil(exact)`
            Cart.java: class Cart { Price prices ; int up ( double exact ) { return ( int ) Math . ceil ( exact ) ; } }
            Price.java: class Price { int of ( int grams ) { return grams >= 100 ? heavy : light ; } }
            Rounding.java: gone
            Tariff.java: gone
        "#]],
    );
}

#[test]
fn declarations_and_their_order_count() {
    check(
        &[(
            "A.java",
            "import a.Date;\nenum A {\nX,\nZ;\nstatic int b = a;\nstatic int a = 2;\nDate d;\nint side() { return 4; }\n}",
        )],
        &[(
            "A.java",
            "import b.Date; import c.Key; enum A { X, Y, Z; static int a = 1; static int b = a; @Key Date d; int sides() { return 4; } }",
        )],
        expect![[r#"
            A.java:1 Header `import a.Date;` was `import b.Date;`
            A.java:5 Reordered `b` stood elsewhere
            A.java:4 Field `Z` was `Y, Z`
            A.java:6 Field `static int a = 2` was `static int a = 1`
            A.java:7 Header `Date d` was `@Key Date d`
            A.java:8 Header `int side()` was `int sides()`
            A.java: import c . Key ; import b . Date ; enum A { X , Y , Z ; static int a = 1 ; static int b = a ; @ Key Date d ; int sides ( ) { return 4 ; } }
        "#]],
    );
}

#[test]
fn resources_and_build_files_change_by_the_line() {
    check(
        &[("a.properties", "a=1\nb=2"), ("new.txt", "same"), ("pom.xml", "<a>\n  <b/>\n</a>")],
        &[("a.properties", "a=3\nb=2\nc=4\n"), ("old.txt", "same"), ("pom.xml", "<a>\n<c/>\n</a>")],
        expect![[r#"
            a.properties:1 Resource `a=1` was `a=3`
            a.properties:2 Resource `c=4` is gone
            new.txt:1 Resource the file was old.txt
            pom.xml:2 Build `<b/>` was `<c/>`
            a.properties: a = 3 b = 2 c = 4
            new.txt: gone
            old.txt: same
            pom.xml: < a > < c / > < / a >
        "#]],
    );
}

#[test]
fn an_error_leads_to_the_change_that_is_missing() {
    let buggy = [("A.java", "class A {\nvoid f() {\nrun();\n}\nint other = 1;\n}")];
    let changes = between(
        &buggy,
        &[("A.java", "class A { void f() { check(); run(); } void check() {} int other = 2; }")],
    );
    let of_kind = |kind| changes.all.position(|it| it.kind == kind).unwrap();
    let (call, helper) = (of_kind(ChangeKind::Statement), of_kind(ChangeKind::Removed));
    let undone = changes.undo(&[call].into(), &tree(&buggy));
    let error = &crate::lang::java::CompileError {
        path: "/tmp/A.java".into(),
        line: 2,
        message: "cannot find symbol\n  symbol:   method check()\n  location: class A".into(),
        code: String::new(),
    };
    let pool = [of_kind(ChangeKind::Field), helper];
    assert_eq!(changes.involved_in(error, &undone, &pool), [helper]);
    assert_eq!(changes.involved_in(error, &undone, &[call]), [call]);
}

fn block() -> impl Strategy<Value = String> {
    let simple = prop::sample::select(vec![
        "a();",
        "b(1);",
        "b(2);",
        "x = y +\n1;",
        "return;",
        "t = new int[] {1,\n2};",
    ]);
    simple.prop_map(String::from).prop_recursive(3, 12, 3, |inner| {
        let shape = prop::sample::select(vec![
            "if (c) {#}",
            "if (d) {#} else {#}",
            "run(() -> {#});",
            "do {#} while (c);",
            "#",
        ]);
        (shape, prop::collection::vec(inner, 0..4))
            .prop_map(|(shape, all)| shape.replace('#', &all.join("\n")))
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn undoing_all_gives_the_fixed_code_and_undoing_one_keeps_the_brackets_paired(buggy in block(), fixed in block()) {
        let [buggy, fixed] = [buggy, fixed].map(|body| format!("class A {{ void f() {{ {body} }} }}"));
        let files = [("A.java", &*buggy)];
        let changes = between(&files, &[("A.java", &fixed)]);
        let all = undone(&changes, &changes.all.indices().collect(), &files);
        prop_assert!(all == format!("A.java: {}\n", spaced(&fixed)) || spaced(&buggy) == spaced(&fixed), "{all}");
        for id in changes.all.indices() {
            let one = undone(&changes, &[id].into(), &files);
            prop_assert_eq!(one.matches(['{', '(']).count(), one.matches(['}', ')']).count());
        }
    }

    #[test]
    fn broken_java_never_panics(buggy in "[a-c{}();,@=. \n]{0,30}", fixed in "(enum E|class A|import|[a-c{}();,@=. \n]){0,30}") {
        let buggy = format!("class A {{{buggy}");
        let changes = between(&[("A.java", &buggy)], &[("A.java", &format!("class A {{{fixed}"))]);
        let all = undone(&changes, &changes.all.indices().collect(), &[("A.java", &buggy)]);
        prop_assert_eq!(all.is_empty(), changes.all.is_empty());
    }
}
