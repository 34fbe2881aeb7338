//! `jglean check`.

use expect_test::expect;

use crate::Project;
use crate::support::fixture;

/// Randoop reads each of these as it looks.
pub const GOOD_LINES: &[&str] = &[
    "int:+5",
    "byte:-128",
    "long:007",
    "char:41",
    "char:d800",
    "float:1.5f",
    "double: 0x1p4",
    "double:-Infinity",
    "float:NaN",
    "double:.5e-3",
    "boolean:true",
    "String:null",
    "String:\"\"",
    "java.lang.String:\"a: \"b\" \\0\\u00e9 é # c\"",
    "java.lang.Integer:null",
];

pub const BAD_LINES: &[&str] = &[
    "42",
    "int:0x1F",
    "int: 5",
    "int:1_000 # many",
    "long:5L",
    "byte:200",
    "int:010",
    "Integer:5",
    "java.lang.Long:5",
    "int :5",
    "char:a",
    "char:z",
    "char:'a'",
    "char:1f600",
    "float:inf",
    "double:1,5",
    "float:1e50",
    "boolean:True",
    "String:open",
    "String:'open'",
    "String:\"",
    "String:\"a\" # why",
    "String:\"a\\sb\"",
    "String:\"\\d+\"",
    "String:\"\\u12\"",
    "String:\"a\" # \"b\"",
];

pub fn record(class: &str, lines: &[&str]) -> String {
    format!(
        "START CLASSLITERALS\nCLASSNAME\n{class}\nLITERALS\n{}\nEND CLASSLITERALS\n",
        lines.join("\n")
    )
}

fn faults(contents: impl AsRef<[u8]>) -> String {
    let project = Project::new(&[]);
    project.write("f", contents);
    let outcome = project.run("check f");
    assert_eq!(outcome.status, Some(i32::from(!outcome.stdout.is_empty())), "{}", outcome.stderr);
    outcome.stdout
}

#[test]
fn what_randoop_reads_rightly_has_no_fault() {
    let good = record("demo.Outer$Nested", GOOD_LINES);
    for text in [&good, &good.replace('\n', " \r\n\t"), &good.replace('\n', "\r# note\r"), ""] {
        assert_eq!(faults(text), "");
    }
}

#[test]
fn our_own_exports_have_no_fault() {
    for policy in ["written", "rich"] {
        let mut command = Project::new(&[]).command(&format!("literals --policy {policy}"));
        let export =
            crate::support::run(command.current_dir(fixture("cases/literals"))).succeeded();
        assert_eq!(faults(export.stdout), "");
    }
}

#[test]
fn each_bad_value_gets_its_right_spelling() {
    expect![[r#"
        f:5: error: expected TYPE:VALUE; write int:42
        f:6: error: int takes a decimal number and nothing else; write int:31
        f:7: error: int takes a decimal number and nothing else; write int:5
        f:8: error: int takes a decimal number and nothing else; write int:1000
        f:9: error: long takes a decimal number and nothing else; write long:5
        f:10: error: 200 is out of range for byte; write short:200
        f:11: warning: Randoop reads this as decimal 10, not as octal; write int:8
        f:12: error: `Integer` is not a primitive type, String, or a class with its package; write int:5
        f:13: error: `java.lang.Long` takes no value but null; write long:5
        f:14: error: `int ` is not a primitive type, String, or a class with its package; write int:5
        f:15: warning: Randoop reads a char as hexadecimal, so this is '\n'; write char:0061
        f:16: error: char takes its code in bare hexadecimal; write char:007a
        f:17: error: char takes its code in bare hexadecimal; write char:0061
        f:18: warning: a char has 16 bits, so Randoop reads this as '\uf600'; write String:"\ud83d\ude00"
        f:19: error: float takes a number, NaN or Infinity and nothing else; write float:Infinity
        f:20: error: double takes a number, NaN or Infinity and nothing else; write double:1.5
        f:21: warning: this is out of range for float, so Randoop reads it as Infinity; write double:1.0E50
        f:22: error: a boolean is `boolean:true` or `boolean:false`; write boolean:true
        f:23: error: String takes text in double quotes and nothing else; write String:"open"
        f:24: error: String takes text in double quotes and nothing else; write String:"open"
        f:25: error: String takes text in double quotes and nothing else; write String:""
        f:26: error: String takes text in double quotes and nothing else; write String:"a"
        f:27: warning: Randoop misreads the escape `\s`; write String:"a b"
        f:28: warning: Randoop misreads the escape `\d`; write String:"\\d+"
        f:29: warning: Randoop misreads the escape `\u`; write String:"\\u12"
        f:30: warning: Randoop reads the comment as part of the string; write String:"a"
    "#]].assert_eq(&faults(record("A", BAD_LINES)));
}

#[test]
fn a_string_is_measured_as_randoop_escapes_it() {
    let faulty = |text: String| !faults(record("A", &[&format!("String:\"{text}\"")])).is_empty();
    assert!(!faulty("x".repeat(1000)) && !faulty("é".repeat(250)) && !faulty("中".repeat(166)));
    assert!(faulty("x".repeat(1001)) && faulty("é".repeat(251)) && faulty("\\u0041".repeat(167)));
}

#[test]
fn one_slip_in_the_frame_gives_one_fault() {
    let good = record("demo.Gate", &["int:5"]);
    let slips = [
        format!("\u{feff}{good}"),
        format!("int:5\n{good}"),
        good.replace("START CLASSLITERALS", "start classliterals"),
        good.replace("CLASSNAME\n", ""),
        good.replace("\nLITERALS", ""),
        good.replace("END CLASSLITERALS", "END CLASSLITERALS # done"),
        good.replace("END CLASSLITERALS\n", "") + &good,
        good.replace("demo.Gate", "demo.Gate.Nested"),
        good.replace("demo.Gate", "demo/Gate.java"),
        good.replace("demo.Gate", "module-info"),
        good.replace("demo.Gate", "demo.Gate\u{a0}"),
        "START CLASSLITERALS\nCLASSNAME\n".into(),
    ];
    expect![[r#"
        f:1: error: Randoop rejects a byte order mark; save as UTF-8 without one
        f:1: error: expected `START CLASSLITERALS`
        f:1: error: Randoop needs this marker exactly, alone on its line; write START CLASSLITERALS
        f:2: error: expected `CLASSNAME`
        f:4: error: expected `LITERALS`
        f:6: error: Randoop needs this marker exactly, alone on its line; write END CLASSLITERALS
        f:6: error: expected a value or `END CLASSLITERALS`
        f:3: error: a nested class follows a `$`, not a dot; write demo.Gate$Nested
        f:3: error: `demo/Gate.java` is not the binary name of a class; write demo.Gate
        f:3: error: `module-info` is not the binary name of a class
        f:3: error: `demo.Gate ` is not the binary name of a class; write demo.Gate
        f:2: error: the file ends before the name of a class
    "#]]
    .assert_eq(&slips.map(faults).concat());
}

#[test]
fn other_encodings_are_faults() {
    let text = record("A", &["String:\"é\""]);
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(faults(utf16).starts_with("f:1: error: the file is UTF-16LE"));
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    assert!(faults(latin1).starts_with("f:5: warning: the file is not UTF-8"));
}

#[test]
fn classes_must_be_on_a_given_class_path() {
    let classes = ["demo.Gate", "demo.Gate.Key", "demo.Door", "java.io.StringReader"];
    let project = Project::new(&[("out/demo/Gate.class", ""), ("out/demo/Gate$Key.class", "")]);
    project.write("f", classes.map(|class| record(class, &[])).concat());
    expect![[r#"
        f:9: error: a nested class follows a `$`, not a dot; write demo.Gate$Key
        f:15: error: `demo.Door` is not on the class path
    "#]]
    .assert_eq(&project.run("check f --classpath out").stdout);
    project.run("check absent").failed_with("cannot read absent");
}
