//! `explain` with no good version named, and the forms of its answer.

use serde_json::json;

use crate::project::{GitProject, git};
use crate::shop::{SHOP, TEST, cause, explain, good_shop, shop, test};
use crate::support::run;
use crate::tools::classpath;

#[test]
#[ignore = "needs a JDK and jars"]
fn the_good_version_is_head_and_then_the_merge_base() {
    let project = good_shop();
    git(project.root(), &["branch", "--move", "main"]);
    git(project.root(), &["switch", "--quiet", "--create", "topic"]);
    project.write(SHOP, &shop("3", "5"));
    let report = run(&mut explain(&project)).json();
    assert_eq!((cause(&report), &report["good"]), (json!([3, true, null]), &json!("HEAD")));
    let edit = &report["expectedEdit"];
    assert_eq!(json!([edit["line"], edit["column"], edit["newText"]]), json!([3, 14, "35"]));

    let guilty = project.commit(SHOP, &shop("3", "5"));
    project.write("src/main/java/Tax.java", "class Tax {}");
    let report = run(&mut explain(&project)).json();
    assert_eq!(cause(&report), json!([3, true, guilty]));
    assert_eq!([&report["good"], &report["cause"]["subject"]], ["the merge base with main", SHOP]);

    let alone = run(explain(&project).arg("--alone")).json();
    assert_eq!(json!([alone["cause"], alone["good"], alone["notes"]]), json!([null, null, []]));
    git(project.root(), &["branch", "--force", "main"]);
    let report = run(&mut explain(&project)).json();
    assert_eq!(
        report["notes"],
        json!(["there is no cause: the test does not pass on HEAD either"])
    );
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_brief_answer_names_a_trace_that_can_be_explained() {
    let project = good_shop();
    project.write(SHOP, &shop("3", "5"));
    let brief = run(explain(&project).args(["--brief", "--keep", "kept"])).json();
    let keys = Vec::from_iter(brief.as_object().unwrap().keys());
    assert_eq!(keys, ["cause", "good", "notes", "output", "test", "trace", "verdict"]);
    assert_eq!([&brief["cause"]["path"], &brief["trace"]], [SHOP, "kept/ShopTest.prices.jgt"]);
    let again =
        run(&mut project.jglean(&["explain", "--brief", "kept/ShopTest.prices.jgt"])).json();
    assert_eq!(again["output"]["value"], "35");
    assert_eq!(again["suspects"][0]["path"], SHOP);

    project.write("kept/ShopTest.prices.jgt", "my notes");
    run(explain(&project).args(["--keep", "kept"])).failed_with("is in the way");
}

fn explain_class(project: &GitProject, flags: &[&str]) -> crate::support::Outcome {
    let mut command = project.jglean(&["explain", "--test", "ShopTest"]);
    run(command.args(flags).arg("--classpath").arg(classpath(&[], &["junit4"]))).succeeded()
}

#[test]
#[ignore = "needs a JDK and jars"]
fn one_cause_is_proven_once_and_another_is_told_apart() {
    let project = good_shop();
    let more = (1..20).map(|it| {
        format!(
            "}} @org.junit.Test public void t{it}() {{ assertEquals({}, Shop.price({it}));",
            2 * it + 5
        )
    });
    let taxes =
        "} @org.junit.Test public void taxes() { Shop.price(1); assertEquals(19, Tax.rate());";
    project.write(
        TEST,
        &test(&format!("assertEquals(25, Shop.price(10)); {} {taxes}", more.collect::<String>())),
    );
    let tax = |rate| format!("class Tax {{ static int rate() {{ return {rate}; }} }}");
    project.commit("src/main/java/Tax.java", &tax(19));
    project.write("src/main/java/Tax.java", &tax(7));
    project.write(SHOP, &shop("3", "5"));
    let outcome = explain_class(&project, &["--verbose", "--format", "json"]);
    assert!(outcome.stderr.matches(" undone").count() <= 6, "{}", outcome.stderr);
    let report = outcome.json();
    for test in report["tests"].as_array().unwrap() {
        let class = if test["test"] == "ShopTest#taxes" { "Tax" } else { "Shop" };
        assert_eq!(
            json!([test["cause"]["class"], test["cause"]["confirmed"]]),
            json!([class, true])
        );
    }
    assert_eq!(report["tests"].as_array().unwrap().len(), 21);
}

#[test]
#[ignore = "needs a JDK and jars"]
fn the_cause_comes_first_and_users_text_stays_text_in_markdown() {
    const MARKUP: &str = "``` </details> @all [x](y) `";
    let project = good_shop();
    git(project.root(), &["branch", "--move", "main"]);
    project.commit(
        TEST,
        &test(&format!("assertEquals(\"25\\n{MARKUP}\", Shop.price(10) + \"\\n{MARKUP}\");")),
    );
    git(project.root(), &["switch", "--quiet", "--create", "topic"]);
    project.write(SHOP, &shop(&format!("3 + 0 * \"{MARKUP}\".length()"), "5"));
    git(project.root(), &["commit", "--quiet", "--all", "--message", MARKUP]);

    let text = explain_class(&project, &[]).stdout;
    let starts =
        ["cause: ", "= commit: ", "error: ShopTest#prices", "= help: ", "Shop.price(Shop.java:3)"];
    assert!(starts.map(|it| text.find(it).expect(&text)).is_sorted(), "{text}");
    assert!(text.lines().count() <= 30, "{text}");

    let markdown = explain_class(&project, &["--format", "markdown"]).stdout;
    let (mut is_in_code, mut prose) = (false, String::new());
    for event in pulldown_cmark::Parser::new(&markdown) {
        use pulldown_cmark::{Event, Tag, TagEnd};
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_in_code => {
                prose += &text
            }
            _ => {}
        }
    }
    let expected = "jglean: 1 failedCause: The test passes with this change undone. It came with .\
        <details><summary>How it came about</summary>\n</details>\n";
    assert_eq!(prose, expected, "{markdown}");
}
