//! Sources that no person wrote.

use std::fs::File;

use crate::Project;

fn rich_of(code: String) -> Vec<String> {
    let project = Project::new(&[("src/main/java/A.java", &code)]);
    project.write("src/test/java/ATest.java", code.replacen("class A", "class ATest", 1));
    project.list("").remove("A").unwrap().into_keys().collect()
}

#[test]
fn deep_nesting_overflows_nothing() {
    let deep = |open: &str, close: &str| open.repeat(100_000) + "77" + &close.repeat(100_000);
    for (open, close) in
        [("(", ")"), ("{", "}"), ("f(", ")"), ("~", ""), ("- - ", ""), ("(int)", "")]
    {
        let code = format!("class A {{ static final int N = {}; }}", deep(open, close));
        assert!(rich_of(code).contains(&"int:77".into()), "{open}");
    }
    let classes = "class A {".repeat(20_000) + "int n = 77;" + &"}".repeat(20_000);
    assert!(rich_of(classes).contains(&"int:77".into()));
}

#[test]
fn a_concatenation_of_50_000_terms_gives_each() {
    let terms: Vec<_> = (0..50_000).map(|n| format!("\"s{n}\"")).collect();
    let found = rich_of(format!("class A {{ final String s = {}; }}", terms.join(" + ")));
    assert!(found.len() >= 50_000 && found.contains(&"String:\"s49999\"".into()));
}

#[test]
fn constants_that_cycle_or_explode_are_left_unfolded() {
    let doubling: String =
        (0..60).map(|n| format!("static final String S{} = S{n} + S{n};", n + 1)).collect();
    let code = format!(
        "class A extends A {{ static final int X = Y, Y = X; static final String S0 = \"x\"; {doubling} }}"
    );
    let found = rich_of(code);
    assert!(found.contains(&"String:\"xxxx\"".into()) && found.len() < 20, "{}", found.len());
}

#[test]
fn a_binary_or_oversized_file_is_named_and_the_rest_is_read() {
    let project = Project::new(&[("A.java", "class A { int n = 2; }")]);
    project.write("Binary.java", b"\xca\xfe\xba\xbe\0\0\0\x3d class B { int n = 3; }");
    File::create(project.root().join("Huge.java")).unwrap().set_len((32 << 20) + 1).unwrap();
    assert_eq!(project.written(), "A int:2");
    let warnings = project.run("literals").stderr;
    assert!(warnings.contains("Binary.java: it holds NUL bytes"), "{warnings}");
    assert!(warnings.contains("Huge.java: it is over the size limit of 32 MiB"), "{warnings}");
}
