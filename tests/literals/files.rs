//! Which files are read, and how.

use crate::Project;

const CLASS: &str = "class A {\n  // note\n  String s = \"é€\";\n}\n";
const READ: &str = r#"A String:"\u00e9\u20ac""#;

#[test]
fn every_way_to_save_a_file_gives_the_same_result() {
    let marked = format!("\u{feff}{CLASS}");
    let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let forms: [Vec<u8>; 5] = [
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        CLASS.replace('\n', "\r\n").into(),
        CLASS.replace('\n', "\r").into(),
    ];
    for bytes in forms {
        let project = Project::new(&[]);
        project.write("A.java", bytes);
        assert_eq!(project.written(), READ);
        assert!(!project.run("literals").stderr.contains("warning"));
    }
}

#[test]
fn ignored_files_and_build_output_are_skipped_but_a_package_named_build_is_not() {
    let project = Project::new(&[
        (".gitignore", "generated/\n"),
        ("generated/A.java", "class A { int n = 2; }"),
        ("maven/pom.xml", ""),
        ("maven/target/B.java", "class B { int n = 2; }"),
        ("maven/.mvn/wrapper/C.java", "class C { int n = 2; }"),
        ("gradle/build.gradle.kts", ""),
        ("gradle/build/D.java", "class D { int n = 2; }"),
        ("gradle/src/build/E.java", "package build; class E { int n = 2; }"),
    ]);
    assert_eq!(project.written(), "build.E int:2");
    assert!(project.list("generated").contains_key("A"), "a path that is asked for is read");
}

#[test]
fn a_missing_path_or_no_java_file_is_an_error() {
    let project = Project::new(&[("notes.txt", "class A {}")]);
    project.run("literals absent").failed_with("cannot read absent");
    project.run("literals").failed_with("no Java file");
    project.run("literals notes.txt").failed_with("no Java file");
}

#[test]
fn the_same_class_in_two_modules_is_merged() {
    let project = Project::new(&[
        ("one module/A.java", "class A { int n = 2; }"),
        ("c++/A.java", "class A { int n = 3; }"),
    ]);
    assert_eq!(project.written(), "A int:2 int:3");
    assert!(project.run("literals").stderr.contains("declared more than once: A"));
}

#[cfg(target_os = "linux")]
#[test]
fn loops_broken_links_and_odd_names_cost_only_themselves() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let project = Project::new(&[("src/A.java", "class A { int n = 2; }")]);
    symlink("..", project.root().join("src/loop")).unwrap();
    symlink("absent", project.root().join("Gone.java")).unwrap();
    let odd = project.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9.java"));
    std::fs::write(odd, "class B { int n = 3; }").unwrap();
    assert_eq!(project.written(), "A int:2; B int:3");
    let warnings = project.run("literals").stderr;
    assert!(warnings.contains("src/loop") && warnings.contains("Gone.java"), "{warnings}");
}
