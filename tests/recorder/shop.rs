//! A project of one method and its test, to be broken in many ways.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::GitProject;
use crate::tools::classpath;

pub const SHOP: &str = "src/main/java/Shop.java";
pub const TEST: &str = "src/test/java/ShopTest.java";

pub fn shop(rate: &str, fee: &str) -> String {
    format!(
        "class Shop {{\nstatic int price(int grams) {{\nint price = grams * {rate};\nreturn price + {fee};\n}}\n}}"
    )
}

pub fn test(check: &str) -> String {
    format!(
        "import static org.junit.Assert.*; public class ShopTest {{\n@org.junit.Test public void prices() throws Exception {{\n{check}\n}} }}"
    )
}

pub fn good_shop() -> GitProject {
    let project = GitProject::new();
    project.write(TEST, &test("assertEquals(25, Shop.price(10));"));
    project.commit(SHOP, &shop("2", "5"));
    project
}

pub fn explain(project: &GitProject) -> Command {
    let mut command = project.jglean(&["explain", "--format", "json", "--test", "ShopTest#prices"]);
    command.arg("--classpath").arg(classpath(&[], &["junit4"]));
    command
}

pub fn cause(report: &Value) -> Value {
    json!([report["cause"]["line"], report["cause"]["confirmed"], report["cause"]["commit"]])
}
