//! Which encoding a source is read in, and what a stray byte costs.

use crate::{Project, brief};

/// One byte, which is another character in each encoding below.
const CLASS: &[u8] = b"class A { char c = '\x80'; }";

fn pom(body: &str) -> String {
    format!("<project>{body}</project>")
}

fn property(name: &str, value: &str) -> String {
    format!("<properties><{name}>{value}</{name}></properties>")
}

fn plugin(name: &str, encoding: &str) -> String {
    let configuration = format!("<configuration><encoding>{encoding}</encoding></configuration>");
    format!("<plugin><artifactId>maven-{name}-plugin</artifactId>{configuration}</plugin>")
}

fn read(files: &[(&str, &str)], flags: &str) -> String {
    let project = Project::new(files);
    project.write("app/src/A.java", CLASS);
    brief(&project.list(&format!("--policy written {flags}")))
}

#[test]
fn the_flag_wins_over_the_configuration_and_that_over_the_build() {
    let pom = pom(&property("project.build.sourceEncoding", "windows-1251"));
    let files = [("app/pom.xml", &*pom), ("jglean.toml", "encoding = 'windows-1252'")];
    assert_eq!(read(&files[..1], ""), "A char:0402");
    assert_eq!(read(&files, ""), "A char:20ac");
    assert_eq!(read(&files, "--encoding ISO-8859-1"), "A char:0080");
}

#[test]
fn a_build_file_counts_where_it_plainly_declares_one() {
    let parent = pom(&property("project.build.sourceEncoding", "Cp1252"));
    let (inherited, own) = ("A char:20ac", "A char:0402");
    for (name, text, expected) in [
        ("pom.xml", pom(&plugin("compiler", "Cp1251")), own),
        ("pom.xml", pom(&(property("e", "Cp1251") + &plugin("compiler", "${e}"))), own),
        ("pom.xml", pom(&plugin("compiler", "${project.build.sourceEncoding}")), inherited),
        ("pom.xml", pom(&plugin("resources", "Cp1251")), inherited),
        (
            "pom.xml",
            pom(&format!("<profile>{}</profile>", plugin("compiler", "Cp1251"))),
            inherited,
        ),
        ("build.gradle", "compileJava.options.encoding = 'Cp1251'".into(), own),
        (
            "build.gradle.kts",
            "tasks.withType<JavaCompile> { options.encoding=\"Cp1251\" }".into(),
            own,
        ),
        ("build.gradle", "// options.encoding = 'Cp1251'".into(), inherited),
    ] {
        let files = [("pom.xml", &*parent), (&format!("app/{name}"), &text)];
        assert_eq!(read(&files, ""), expected, "{text}");
    }
}

#[test]
fn a_stray_byte_in_a_comment_is_silent_even_beside_a_real_replacement_character() {
    let project = Project::new(&[]);
    project.write("A.java", b"class A { /* \xe9*/ char c = '\xef\xbf\xbd'; } // \xff\xe9");
    assert_eq!(project.written(), "A char:fffd");
    assert!(!project.run("literals").stderr.contains("warning"));
}

#[test]
fn a_stray_byte_in_a_literal_or_a_name_is_reported_and_gives_no_value() {
    for member in [&b"String s = \"\xe9\";"[..], b"int caf\xe9 = 7;"] {
        let project = Project::new(&[]);
        project.write("A.java", [b"class A { // \xe9 \\u0041\n", member, b"}"].concat());
        let message = "A.java:2: a literal or a name is not valid UTF-8; name the file's \
                       encoding with --encoding, or with `encoding` in jglean.toml";
        project.run("literals").failed_with(message);
        project.write("B.java", "class B { int n = 2; }");
        assert!(project.run("literals").stderr.contains(message));
        assert_eq!(project.written(), "B int:2");
    }
}

#[test]
fn mistakes_in_the_settings_are_named() {
    let project = Project::new(&[("A.java", "class A {}")]);
    assert_eq!(project.run("literals --encoding klingon").status, Some(2));
    project.write("jglean.toml", "encoding = 'klingon'");
    project.run("literals").failed_with("jglean.toml:1: expected a name such as UTF-8");
    project.write("jglean.toml", b"[classes.A]\nadd = ['String:\"\xe9\"']");
    project.run("literals").failed_with("jglean.toml:2: this is not valid UTF-8");
}
