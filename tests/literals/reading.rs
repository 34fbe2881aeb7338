//! The policies `written` and `classic`.

use std::collections::BTreeSet;
use std::fs;

use expect_test::expect;

use crate::support::{fixture, jglean, run};
use crate::{Project, brief, listing};

/// A line of an `.expected` file, which has javac's bits and units, as jglean spells it.
fn respell(kind: &str, javac: &str) -> String {
    let unit = |hex| match u8::try_from(u16::from_str_radix(hex, 16).unwrap()) {
        Ok(8) => "\\b".into(),
        Ok(12) => "\\f".into(),
        Ok(b'\'') => "'".into(),
        Ok(byte @ (b'\t' | b'\n' | b'\r' | b' '..=b'~')) => byte.escape_ascii().to_string(),
        _ => format!("\\u{hex}"),
    };
    match kind {
        "java.lang.String" => {
            format!("String:\"{}\"", javac.split_terminator('.').map(unit).collect::<String>())
        }
        _ => format!("{kind}:{javac}"),
    }
}

fn with_bits(line: &str) -> String {
    match line.split_once(':').unwrap() {
        ("float", text) => format!("float:{:08x}", text.parse::<f32>().unwrap().to_bits()),
        ("double", text) => format!("double:{:016x}", text.parse::<f64>().unwrap().to_bits()),
        _ => line.to_owned(),
    }
}

#[test]
fn every_case_reads_as_javac_reads_it() {
    let files = fs::read_dir(fixture("cases/literals")).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "java")).collect();
    assert!(sources.len() > 20);
    for source in sources {
        let expected: BTreeSet<_> =
            (fs::read_to_string(source.with_extension("expected")).unwrap().lines())
                .map(|line| line.split('\t').collect::<Vec<_>>())
                .map(|columns| (columns[0].to_owned(), respell(columns[1], columns[2])))
                .collect();
        let arguments = ["literals", "--policy", "written", "--format", "json"];
        let found: BTreeSet<_> = (listing(run(jglean().args(arguments).arg(&source))).iter())
            .flat_map(|(class, lines)| lines.keys().map(|line| (class.clone(), with_bits(line))))
            .collect();
        assert_eq!(found, expected, "{}", source.display());
    }
}

#[test]
fn a_minus_after_a_contextual_keyword_depends_on_the_context() {
    let project = Project::new(&[(
        "A.java",
        "class A { int f(Object o, int yield, int when) {
            int n = yield - 2 + when - 3 + (int) when - 4 + (Integer) - 5;
            return switch (o) { case Integer i when -6 < i -> { yield -7; } default -> -8; };
        } }",
    )]);
    assert_eq!(project.written(), "A int:-6 int:-7 int:-8 int:2 int:3 int:4 int:5");
}

#[test]
fn broken_files_give_what_they_can() {
    for (code, expected) in [
        ("class A { int a = 2; String s = \"open;\n int b = 3; }", "A int:2 int:3"),
        ("class A { void f() { g(2, ; } } class B { int n = 3; }", "A int:2; B int:3"),
        ("class A { int a = 2; /* never closed 3", "A int:2"),
        ("class A { void f() { } } } int g() { return 2; } }", "A int:2"),
        ("package p\nimport q.R\nclass A { int a = 2 }", "p.A int:2"),
        (
            "class A { long a = 2147483648, b = 09, c = 2; char d = 'ab'; String e = \"\\q\"; }",
            "A int:2",
        ),
    ] {
        assert_eq!(Project::new(&[("A.java", code)]).written(), expected, "{code}");
    }
}

#[test]
fn classic_widens_negates_and_drops_the_defaults() {
    let code = "class A { int n = 128; } class B { double d = 1e300, z = 0; String s = \"hi!\"; }
                class C { float f = 4f; char a = 'a', b = 'b'; }";
    let listed = brief(&Project::new(&[("A.java", code)]).list("--policy classic"));
    expect![[r#"
        A byte:-128 byte:127 int:-128 int:127 int:128 int:129 long:-128 long:127 long:128 long:129 short:-128 short:127 short:128 short:129
        B double:-1.0E300 double:1.0E-300 double:1.0E300
        C char:0062 double:-4.0 double:0.25 double:4.0 float:-4.0 float:0.25 float:4.0"#]].assert_eq(&listed.replace("; ", "\n"));
}
