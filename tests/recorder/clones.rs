//! Clones as CI makes them.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{GitProject, git};
use crate::shop::{SHOP, cause, explain, good_shop, shop};
use crate::support::run;

/// Clones a branch whose first commit broke the test. Also gives that commit and the original.
fn clone_with(flag: &str) -> (GitProject, String, GitProject) {
    let origin = good_shop();
    git(origin.root(), &["config", "uploadpack.allowFilter", "true"]);
    git(origin.root(), &["branch", "--move", "main"]);
    git(origin.root(), &["switch", "--quiet", "--create", "topic"]);
    let guilty = origin.commit(SHOP, &shop("3", "5"));
    origin.commit("README", "A shop.");
    git(origin.root(), &["switch", "--quiet", "main"]);
    let (clone, url) = (GitProject::new(), url::Url::from_file_path(origin.root()).unwrap());
    std::fs::remove_dir_all(clone.root().join(".git")).unwrap();
    git(clone.root(), &["clone", "--quiet", "--branch=topic", flag, url.as_str(), "."]);
    (clone, guilty, origin)
}

/// Checks that today's run is explained and the clone left as it was, and then does what the note says.
fn follow_the_note(clone: &GitProject, flags: &[&str]) {
    let before = clone.files();
    let report = run(explain(clone).args(flags)).json();
    assert_eq!((&report["output"]["value"], &report["cause"]), (&json!("35"), &Value::Null));
    assert!(before == clone.files());
    let (_, line) = report["notes"][0].as_str().unwrap().split_once(" with: git ").unwrap();
    let words = shlex::split(line).unwrap();
    run(Command::new("git").args(words).current_dir(clone.root())).succeeded();
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_shallow_clone_is_told_what_to_fetch() {
    for flags in [&[][..], &["--against", "origin/main"]] {
        let (clone, guilty, _origin) = clone_with("--depth=1");
        follow_the_note(&clone, flags);
        assert_eq!(cause(&run(explain(&clone).args(flags)).json()), json!([3, true, guilty]));
    }
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_shallow_clone_blames_no_commit_whose_parent_it_lacks() {
    let (clone, _, _origin) = clone_with("--depth=1");
    git(clone.root(), &["fetch", "--quiet", "--depth=1", "origin", "main:main"]);
    let report = run(explain(&clone).args(["--against", "main"])).json();
    assert_eq!(cause(&report), json!([3, true, null]));
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_partial_clone_is_told_what_to_fetch() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let (clone, _, _origin) = clone_with(filter);
        follow_the_note(&clone, &[]);
        assert_eq!(run(&mut explain(&clone)).json()["cause"]["confirmed"], true);
    }
}

#[test]
#[ignore = "needs a JDK and jars"]
fn a_clone_that_git_does_not_trust_costs_only_the_cause() {
    let (clone, _, _origin) = clone_with("--no-tags");
    let mut command = explain(&clone);
    // Whatever this machine's configuration trusts is forgotten.
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", clone.root().join("none"));
    let report =
        run(command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").args(["--against", "main"])).json();
    assert_eq!(report["output"]["value"], "35");
    assert!(report["notes"][0].as_str().unwrap().contains("--add safe.directory"), "{report}");
}
