//! The file that is written, and the files that are not overwritten.

use std::io::Write;
use std::process::Stdio;

use expect_test::expect;

use crate::Project;

fn project() -> Project {
    Project::new(&[
        ("demo/Gate.java", "package demo; class Gate { long n = 5000000000L; char c = '\\n'; }"),
        ("demo/Door.java", "package demo; class Door { String s = \"é\\\"\"; }"),
    ])
}

#[test]
fn the_file_is_sorted_and_commented() {
    let outcome = project().run("literals --policy classic").succeeded();
    expect![[r##"
        # Literals for Randoop's --literals-file, written by jglean. Edit freely: jglean does not
        # overwrite a changed file. To keep a change in every export, put it in jglean.toml.

        START CLASSLITERALS
        CLASSNAME
        demo.Door
        LITERALS
        # written in the class
        String:"\u00e9\""
        END CLASSLITERALS

        START CLASSLITERALS
        CLASSNAME
        demo.Gate
        LITERALS
        # written in the class
        long:5000000000
        # '\n'
        char:000a
        # negations, neighbours and reciprocals
        long:-5000000000
        long:4999999999
        long:5000000001
        END CLASSLITERALS

        # checksum 1050519d1eccb1a9
    "##]]
    .assert_eq(&outcome.stdout);
    assert!(outcome.stderr.starts_with("Wrote 6 literals for 2 classes to stdout\n"));
    assert!(outcome.stderr.contains("Pass -o and --classpath to get the command"));
}

#[test]
fn only_an_untouched_export_or_an_empty_file_is_overwritten() {
    let project = project();
    let export = || project.run("literals -o out/literals.txt");
    export().succeeded();
    let exported = project.read("out/literals.txt");
    for expendable in [&exported, &exported.replace('\n', "\r\n"), ""] {
        project.write("out/literals.txt", expendable);
        export().succeeded();
        assert_eq!(project.read("out/literals.txt"), exported);
    }
    for precious in [&exported.replace("char:000a\n", ""), &format!("# mine\n{exported}"), "notes"]
    {
        project.write("out/literals.txt", precious);
        export().failed_with("--force");
        assert_eq!(project.read("out/literals.txt"), precious);
    }
    project.run("literals -o out/literals.txt --force").succeeded();
    assert_eq!(project.read("out/literals.txt"), exported);
    assert_eq!(std::fs::read_dir(project.root().join("out")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_whole() {
    let numbers: Vec<_> = (0..500).map(|n| (n * 7).to_string()).collect();
    let project = Project::new(&[("out.txt", "old")]);
    project.write("A.java", format!("class A {{ int[] all = {{{}}}; }}", numbers.join(",")));
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" literals -o out.txt --force";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_jglean")]).current_dir(project.root());
    crate::support::run(&mut shell).failed_with("cannot write out.txt");
    assert_eq!(project.read("out.txt"), "old");
    assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 2);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = project();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        project.command("literals").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn strings_too_long_for_randoop_are_counted_and_stay_in_json() {
    let (longest, escaped) = ("x".repeat(1000), "é".repeat(167));
    let code =
        format!("class A {{ String[] s = {{\"{longest}\", \"{longest}y\", \"{escaped}\"}}; }}");
    let project = Project::new(&[("A.java", &code)]);
    let outcome = project.run("literals --policy written").succeeded();
    assert_eq!(outcome.stdout.matches("String:").count(), 1);
    assert!(outcome.stderr.contains("2 strings too long"));
    assert_eq!(project.list("--policy written")["A"].len(), 3);
}

#[test]
fn globs_narrow_the_export() {
    let project = project();
    assert!(project.list("--class *.Ga?e").keys().eq(["demo.Gate"]));
    assert_eq!(project.list("--class demo.Gate --class demo.D*").len(), 2);
    assert!(project.run("literals --class Gate").stderr.contains("no class matches `Gate`"));
    assert_eq!(project.run("literals --class [").status, Some(2));
}

#[test]
fn a_class_path_of_folders_jars_or_a_wildcard_leaves_out_the_rest() {
    let project = project();
    project.write("classes/demo/Gate.class", "");
    let file = std::fs::File::create(project.write("lib/door.jar", "")).unwrap();
    let mut jar = zip::ZipWriter::new(file);
    jar.start_file("demo/Door.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(b"").unwrap();
    jar.finish().unwrap();

    assert!(project.list("--classpath classes").keys().eq(["demo.Gate"]));
    assert!(project.list("--classpath lib/door.jar").keys().eq(["demo.Door"]));
    let both = std::env::join_paths(["classes", "lib/*"]).unwrap();
    assert_eq!(project.list(&format!("--classpath {}", both.display())).len(), 2);
    assert!(
        project
            .run("literals --classpath classes")
            .stderr
            .contains("not on the class path: demo.Door")
    );
    assert!(
        project
            .run("literals --classpath typo")
            .stderr
            .contains("typo on the class path does not exist")
    );
    project.run("literals --classpath demo/Gate.java").failed_with("cannot read demo/Gate.java");
}
