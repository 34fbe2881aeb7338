//! The text and HTML forms of `explain`.

use expect_test::expect;
use regex::Regex;

use crate::support::{jglean, run, scratch_copy, write};
use crate::{case, explain};

/// As long as the text that it replaces in the trace, `Okoro`, so that no stored length changes.
const HOSTILE_VALUES: [&str; 3] = ["<img>", "\x1b[31m", "**a**"];
const HOSTILE_COMMENT: &str =
    "</script><script>alert(1)</script> [a](b) \x1b]0;title\x07 \u{9b}2J \u{202e}";

/// The report on a case with hostile text in a literal, a traced value and a comment.
fn hostile_report(value: &str, format: &str) -> String {
    let copy = scratch_copy(&case("string-building"));
    let name = regex::bytes::Regex::new("(?i)Okoro").unwrap();
    for side in ["buggy", "fixed"] {
        let source = format!("{side}/src/test/java/demo/BadgeTest.java");
        let text = std::fs::read_to_string(copy.path().join(&source)).unwrap();
        write(
            copy.path(),
            &source,
            text.replace("\"Okoro\";", &format!("\"{value}\"; // {HOSTILE_COMMENT}")),
        );
        let trace = format!("traces/{side}.exec");
        let bytes = std::fs::read(copy.path().join(&trace)).unwrap();

        write(copy.path(), &trace, name.replace_all(&bytes, value.as_bytes()));
    }
    run(explain(copy.path())
        .args(["--format", format])
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1"))
    .succeeded()
    .stdout
}

#[test]
fn text_reads_like_a_compilers_message() {
    let case = case("setters-omitted-assignment");
    let text = run(explain(&case).current_dir(&case)).succeeded().stdout.replace('\\', "/");
    expect![[r#"
        candidate: `this.surcharge = surcharge;` is gone
          --> buggy/src/main/java/demo/Parcel.java:12:5
           |
        12 |     public void setSurcharge(int surcharge) {
           |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ postage returns 45 at Parcel:20, but 70 in the good run
           |
           = note: the traces point here, but no run has confirmed it
        error: demo.ParcelTest#includesSurcharge failed
          --> buggy/src/test/java/demo/ParcelTest.java:17:9
           |
        17 |         assertEquals(70, parcel.postage());
           |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ output: expected 70 but was 45
           = inputs: 450, surcharge = 25 (reaches the output only in the good run)
        story: from there to the failure
          ParcelTest.includesSurcharge(ParcelTest.java:16)  parcel.setSurcharge(surcharge);
              // with surcharge = 25
          Parcel.postage(Parcel.java:20)  return grams / 10 + surcharge;
              // returns 45 (grams = 450, surcharge = 0)
    "#]].assert_eq(&text);
}

#[test]
fn hostile_text_stays_text_in_the_terminal() {
    let own_colours = Regex::new("\x1b\\[(0|1|9[0-9]|3[3-7])m").unwrap();
    for value in HOSTILE_VALUES {
        let text = hostile_report(value, "text");
        assert!(
            text.contains(&format!(" family = \"{}\"", value.replace('\x1b', "\\u001b"))),
            "{text}"
        );
        let rest = own_colours.replace_all(&text, "");
        assert!(!rest.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{rest:?}");
    }
}

#[test]
fn hostile_text_stays_text_in_html() {
    for value in HOSTILE_VALUES {
        let page = hostile_report(value, "html");
        assert!(page.contains("&lt;/script&gt;&lt;script&gt;"), "{page}");
        assert!(
            !page.contains("<script")
                && !page.contains("<img")
                && !page.contains(['\x1b', '\u{202e}'])
        );
    }
    assert!(hostile_report("<img>", "html").contains("input family = &quot;&lt;img&gt;&quot;"));
}

#[test]
fn html_is_one_page_that_marks_inputs_output_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    run(explain(&case("harmless-edits")).args(["--format", "html", "-o"]).arg(&path)).succeeded();
    let page = std::fs::read_to_string(path).unwrap();
    for part in
        ["<mark class=input>20</mark>", "<mark class=output>", "<svg", "<tr class=cause>", "× 3"]
    {
        assert!(page.contains(part), "no {part}");
    }
    assert!(!Regex::new("https?:|src=|href=|url\\(|@import").unwrap().is_match(&page));
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let (_, session) = readme.split_once("$ cd tests/cases/traces/").unwrap();
    let (name, session) = session.split_once("\n$ jglean ").unwrap();
    let (arguments, shown) = session.split_once("```").unwrap().0.split_once('\n').unwrap();
    let printed =
        run(jglean().args(arguments.split(' ')).current_dir(case(name))).succeeded().stdout;
    assert_eq!(printed.replace('\\', "/"), shown);
}

#[test]
fn steps_can_be_filtered_and_keep_their_numbers() {
    let trace = case("arithmetic-locals").join("traces/buggy.exec");
    let lines = |filters: &[&str]| {
        let listing =
            run(jglean().arg("steps").arg(&trace).args(["--format", "json"]).args(filters)).json();
        let steps = listing["threads"][0]["steps"].as_array().unwrap().iter();
        steps.map(|step| format!("{}@{} ", step["order"], step["line"])).collect::<String>()
    };
    let filters: [&[&str]; 5] = [
        &["--in", "Fence#length"],
        &["--at", "Fence.java:5"],
        &["--variable", "width", "--last", "1"],
        &["--from", "2", "--to", "3"],
        &["--in", "Gate"],
    ];
    expect![[r#"
        8@5 9@6 
        8@5 
        10@15 
        2@10 3@11 
    "#]]
    .assert_eq(&filters.map(lines).join("\n"));
}
