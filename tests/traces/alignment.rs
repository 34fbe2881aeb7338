//! `align`.

use std::path::Path;
use std::process::Command;

use expect_test::expect;

use crate::support::{jglean, run};
use crate::{case, json};

fn align(case: &Path) -> Command {
    let mut command = jglean();
    command
        .arg("align")
        .args(["buggy", "fixed"].map(|side| case.join(format!("traces/{side}.exec"))));
    command.arg("--root").arg(case.join("buggy")).arg("--fixed-root").arg(case.join("fixed"));
    command
}

fn pairs(name: &str) -> Vec<(usize, usize)> {
    serde_json::from_value(json(&mut align(&case(name)))["pairs"].take()).unwrap()
}

#[test]
fn a_changed_line_keeps_its_partner() {
    assert_eq!(
        pairs("arithmetic-locals"),
        (1..=11).map(|order| (order, order)).collect::<Vec<_>>()
    );
}

#[test]
fn shifted_lines_and_a_new_guard_unpair_nothing_else() {
    let steps =
        json(jglean().arg("steps").arg(case("recursion-shifted-lines").join("traces/buggy.exec")));
    assert_eq!(
        pairs("recursion-shifted-lines").len(),
        steps["threads"][0]["steps"].as_array().unwrap().len()
    );
}

#[test]
fn a_further_iteration_stands_alone() {
    expect![[r#"
              1  demo.GridTest.<init>:7                    =       1  demo.GridTest.<init>:7
              2  demo.GridTest.sumsOneRow:10               =       2  demo.GridTest.sumsOneRow:10
              3  demo.GridTest.sumsOneRow:14               =       3  demo.GridTest.sumsOneRow:14
              4  demo.GridTest.sumsOneRow:15               =       4  demo.GridTest.sumsOneRow:15
              5  demo.GridTest.sumsOneRow:16               =       5  demo.GridTest.sumsOneRow:16
              6  demo.GridTest.sumsOneRow:17               =       6  demo.GridTest.sumsOneRow:17
              7  demo.Grid.rowSum:5                        =       7  demo.Grid.rowSum:5
              8  demo.Grid.rowSum:6                        =       8  demo.Grid.rowSum:6
              9  demo.Grid.rowSum:7                        =       9  demo.Grid.rowSum:7
             10  demo.Grid.rowSum:6                        =      10  demo.Grid.rowSum:6
             11  demo.Grid.rowSum:7                        =      11  demo.Grid.rowSum:7
             12  demo.Grid.rowSum:6                        =      12  demo.Grid.rowSum:6
                                                           >      13  demo.Grid.rowSum:7
                                                           >      14  demo.Grid.rowSum:6
             13  demo.Grid.rowSum:9                        =      15  demo.Grid.rowSum:9
             14  demo.GridTest.sumsOneRow:17               =      16  demo.GridTest.sumsOneRow:17
                                                           >      17  demo.GridTest.sumsOneRow:18
        14 pairs, of 14 steps now and 17 in the good run
    "#]]
    .assert_eq(&run(&mut align(&case("grid-cells"))).succeeded().stdout);
}
