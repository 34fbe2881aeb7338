//! `steps` against Microbat's own reading.

use std::path::Path;

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{fixture, jglean, run};
use crate::{case, json, odd, read_json};

fn steps(trace: &Path) -> Value {
    json(jglean().arg("steps").arg(trace))
}

fn essence(dump: &Value) -> Vec<Value> {
    let variables = |row: &Value| {
        let mut all: Vec<_> = row
            .as_array()
            .unwrap()
            .iter()
            .map(|one| format!("{}={}", one["name"], one["value"]))
            .collect();
        all.sort();
        all
    };
    let steps = dump["threads"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|thread| thread["steps"].as_array().unwrap());
    steps
        .map(|step| {
            json!([
                step["order"],
                step["class"],
                step["method"],
                step["line"],
                variables(&step["reads"]),
                variables(&step["writes"])
            ])
        })
        .collect()
}

#[test]
fn every_trace_reads_as_microbat_reads_it() {
    let files =
        walkdir::WalkDir::new(fixture("cases")).into_iter().map(|entry| entry.unwrap().into_path());
    let dumps: Vec<_> =
        files.filter(|path| path.to_string_lossy().ends_with(".steps.json")).collect();
    assert!(dumps.len() > 70);
    for dump in dumps {
        let trace = dump.with_extension("").with_extension("exec");
        assert_eq!(essence(&steps(&trace)), essence(&read_json(&dump)), "{}", trace.display());
    }
}

/// No sample has layout F, so this turns one of layout E into it: each step gains a last string.
#[test]
fn layout_f_reads_like_layout_e() {
    let original = case("arithmetic-locals").join("traces/buggy.exec");
    let bytes = std::fs::read(&original).unwrap();
    let count = essence(&steps(&original)).len();
    // A step begins with its location, one byte here, and then its time in milliseconds.
    let is_step = |at: &usize| matches!(bytes[at + 1..at + 5], [0, 0, 1, 0x80..=0xff]);
    let values = bytes.windows(4).position(|magic| magic == [0xac, 0xed, 0, 5]).unwrap() - 3;
    let mut at =
        (60..values).find(|at| is_step(at) && usize::from(bytes[at - 1]) == count).unwrap();
    let mut converted = bytes[..at].to_vec();
    for _ in 0..count {
        let mut end = at + 9;
        let mut number = || {
            let width = bytes[end..].iter().position(|&byte| byte < 0x80).unwrap() + 1;
            end += width;
            bytes[end - width..end]
                .iter()
                .rev()
                .fold(0, |all, byte| all << 7 | usize::from(byte & 0x7f))
        };
        // Five links and a flag, then the length of the bytecode.
        let [.., bytecode] = [(); 7].map(|()| number());
        converted.extend([&bytes[at..end + bytecode], b"\x0ademo.A#f()"].concat());
        at = end + bytecode;
    }
    assert_eq!(at, values);
    converted.extend(&bytes[at..]);
    let folder = tempfile::tempdir().unwrap();
    let file = crate::support::write(folder.path(), "f.exec", converted);
    assert_eq!(steps(&file), steps(&original));
}

#[test]
fn text_shows_threads_calls_and_values() {
    let text = run(jglean().arg("steps").arg(odd("executor/traces/buggy.exec"))).succeeded().stdout;
    assert!(text.contains("thread pool-2-thread-1\n"), "{text}");
    let text = run(jglean().arg("steps").arg(case("literal-arguments").join("traces/buggy.exec")))
        .succeeded()
        .stdout;
    expect![[r#"
        thread main
              1  demo.FareTest.<init>:7  reads this=demo.FareTest@5a42bbf4
              2  demo.FareTest.addsZones:10  writes base=250, zones=3, perZone=30
              3    demo.Fare.cents:5  reads zones=3, perZone=30  writes travel=90
              4    demo.Fare.cents:6  reads travel=90, base=250  writes return=160
              5  demo.FareTest.addsZones:10  reads return=160
        failed: expected:<340> but was:<160>
    "#]]
    .assert_eq(&text);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome =
        run(jglean().arg("steps").arg(odd("odd-values/traces/buggy-asserts.exec")).stdout(writer));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
}
