//! `jglean.toml`.

use expect_test::expect;

use crate::{Project, brief};

const CONFIG: &str = r#"policy = "written"
exclude = ["generated/"]

[classes."demo.*"]
drop = ['int:7']

[classes."demo.Gate"]
add = ['String:"admin"', 'int:10']
"#;

fn project(config: &str) -> Project {
    Project::new(&[
        ("jglean.toml", config),
        ("src/demo/Gate.java", "package demo; class Gate { int[] n = {7, 300, 500}; }"),
        ("src/generated/Big.java", "class Big { int n = 2; }"),
    ])
}

#[test]
fn it_is_obeyed_from_any_folder_and_however_it_is_saved() {
    let expected = r#"demo.Gate String:"admin" int:10 int:300 int:500"#;
    for config in [CONFIG, &format!("\u{feff}{CONFIG}"), &CONFIG.replace('\n', " \r\n")] {
        assert_eq!(brief(&project(config).list("")), expected);
    }
    assert_eq!(brief(&project(CONFIG).list("src/demo/Gate.java")), expected);
}

#[test]
fn a_dropped_value_gives_nothing_and_an_added_one_outlasts_the_cap() {
    let listed = project(&format!("max-per-type = 3\n{CONFIG}")).list("--policy classic");
    expect![[r#"demo.Gate String:"admin" int:10 int:300 int:500 long:-300 long:300 long:500 short:-300 short:300 short:500"#]].assert_eq(&brief(&listed));
}

#[test]
fn every_mistake_is_reported_with_its_line() {
    let project = project(
        "polcy = 'rich'\nmax-per-type = 0\nexclude = 'a'\n[classes.demo.Gate]\n\
         [classes.'*']\nadd = ['admin', 'char:z', 7]\n",
    );
    project.run("literals").failed_with("jglean.toml:6: ");
    expect![[r#"
        jglean.toml:1: error: unknown key `polcy`; expected one of policy, exclude, max-per-type, classes, build, build-args, javac-args, encoding
        jglean.toml:2: error: max-per-type is a whole number above 0
        jglean.toml:3: error: expected a list of strings
        jglean.toml:4: error: unknown key `Gate`; expected one of add, drop, and a class name in quotes, as in [classes."demo.Gate"]
        jglean.toml:6: error: expected TYPE:VALUE; write 'String:"admin"'
        jglean.toml:6: error: char takes its code in bare hexadecimal; write "char:007a"
        jglean.toml:6: error: expected a list of strings
    "#]].assert_eq(&project.run("check jglean.toml").stdout);
    project.write("jglean.toml", "\npolicy = rich\n");
    project.run("literals").failed_with("jglean.toml:2: ");
}
