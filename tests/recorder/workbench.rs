//! Runs that need no build, since an earlier one has shown what the build does.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::project::{GitProject, POM};
use crate::support::{fixture, run};
use crate::tools::from_env;

const CORE: &str = "core/src/main/java/demo";
const TEST: &str = "app/src/test/java/demo/ShopTest.java";

/// A project whose wrapper script counts the builds.
struct Counted {
    project: GitProject,
    count: tempfile::NamedTempFile,
}

impl Counted {
    fn new(tool: &str) -> Self {
        let (project, count) = (GitProject::new(), tempfile::NamedTempFile::new().unwrap());
        let wrapper = format!("{tool}w");
        project
            .write(&wrapper, &format!("#!/bin/sh\necho >> {:?}\nexec {tool} \"$@\"", count.path()));
        fs::set_permissions(project.root().join(wrapper), PermissionsExt::from_mode(0o755))
            .unwrap();
        project.write(".gitignore", "target\nbuild\n.gradle\n*.local");
        Self { project, count }
    }

    fn builds(&self) -> u64 {
        self.count.path().metadata().unwrap().len()
    }

    fn class(&self, name: &str, rest: &str) {
        self.project.write(
            &format!("{CORE}/{name}.java"),
            &format!("package demo;\npublic class {name} {rest}"),
        );
    }

    fn explain(&self, flags: &[&str]) -> (Value, String) {
        let mut command =
            self.project.jglean(&["explain", "--format", "json", "--test", "ShopTest#prices"]);
        let answer = run(command.args(flags)).succeeded();
        (serde_json::from_str(&answer.stdout).unwrap(), answer.stderr)
    }

    /// The test expects 0, so its output shows what the classes have computed.
    #[track_caller]
    fn assert_price(&self, price: &str, builds: u64) -> String {
        let (answer, log) = self.explain(&["--alone"]);
        assert_eq!((&answer["output"]["value"], self.builds()), (&price.into(), builds), "{log}");
        log
    }

    /// `Shop` is in another module than the test, and knows `Base` only through a constant of `Tax`.
    fn add_shop(&self) {
        self.class("Base", "{ public static final int RATE = 1; }");
        self.class("Tax", "{ public static final int FEE = Base.RATE * 10; }");
        self.class("Till", "{ public int add(long cents) { return 100; } }");
        self.class("SmallTill", "extends Till {}");
        self.class(
            "Shop",
            "{ public static int price() {\nreturn Tax.FEE + new SmallTill().add(1); } }",
        );
        self.project.write("app/src/test/resources/extra.txt", "1000");
        self.project.write(
            TEST,
            r#"package demo; import java.io.File; import java.util.Scanner;
            public class ShopTest { @org.junit.Test public void prices() throws Exception {
                java.net.URL extra = getClass().getResource("/extra.txt");
                File module = new File(extra.toURI());
                while (!new File(module, "src").exists()) module = module.getParentFile();
                int rest = new Scanner(extra.openStream()).nextInt() + Integer.getInteger("tip");
                org.junit.Assert.assertEquals(0, Shop.price() + rest + Integer.parseInt(System.getenv("BONUS")));
            } }"#,
        );
    }

    /// Only the first of these runs may build, and none of the others may write to the project.
    fn follows_edits(&self) {
        self.assert_price("31110", 1);
        let made = || {
            let mut files = self.project.files();
            files.retain(|(path, _)| !path.iter().any(|part| part == "src"));
            files
        };
        let before = made();
        self.class("Till", "{ public int add(long cents) { return 200; } }");
        self.assert_price("31210", 1);
        self.class("Base", "{ public static final int RATE = 2; }");
        self.assert_price("31220", 1);
        let overloaded = "{ public int add(long cents) { return 200; } public int add(int cents) { return Coin.value(); } }";
        self.class("Till", overloaded);
        self.class("Coin", "{ static int value() { return 300; } }");
        self.project.write("app/src/test/resources/extra.txt", "2000");
        self.assert_price("32320", 1);
        assert!(before == made());
    }
}

#[test]
#[ignore = "needs Maven"]
fn maven_builds_once_and_then_only_when_it_must() {
    let counted = Counted::new("mvn");
    let project = &counted.project;
    let settings = "<systemPropertyVariables><tip>10000</tip></systemPropertyVariables>\
                    <environmentVariables><BONUS>20000</BONUS></environmentVariables><argLine>";
    let modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules><properties>";
    let pom = POM.replace("<argLine>", settings).replace("<properties>", modules);
    let child = |name: &str, rest: &str| {
        let parent = "<groupId>demo</groupId><artifactId>fence</artifactId><version>1</version>";
        let head = format!("<project><modelVersion>4.0.0</modelVersion><parent>{parent}</parent>");
        project.write(
            &format!("{name}/pom.xml"),
            &format!("{head}<artifactId>{name}</artifactId>{rest}</project>"),
        );
    };
    project.write("pom.xml", &pom);
    child("core", "");
    let core = "<groupId>demo</groupId><artifactId>core</artifactId><version>1</version>";
    child("app", &format!("<dependencies><dependency>{core}</dependency></dependencies>"));
    counted.add_shop();
    counted.follows_edits();

    // The good version and the trials need no build either.
    let test = fs::read_to_string(project.root().join(TEST)).unwrap();
    project.commit(TEST, &test.replace("(0,", "(32320,"));
    counted.class("Coin", "{ static int value() { return 400; } }");
    let (answer, log) = counted.explain(&["--against", "HEAD"]);
    let found = (&answer["cause"]["class"], &answer["cause"]["confirmed"], counted.builds());
    assert_eq!(found, (&"demo.Coin".into(), &true.into(), 1), "{log}");

    project.write("pom.xml", &pom.replace("10000", "50000"));
    assert!(counted.assert_price("72420", 2).contains("as pom.xml has changed"));
    project.write("app/src/test/resources/ignored.local", "");
    assert!(counted.assert_price("72420", 3).contains("ignored.local has changed"));
    fs::remove_file(project.root().join(CORE).join("Coin.java")).unwrap();
    run(&mut project.jglean(&["explain", "--test", "ShopTest"]))
        .failed_with("Till.java:2: error: cannot find symbol");
}

#[test]
#[ignore = "needs Gradle and jars"]
fn gradle_builds_once_though_its_modules_meet_in_jars() {
    let counted = Counted::new("gradle");
    let jars = from_env("TOOLS").join("jars/junit4");
    counted.project.write("settings.gradle", "rootProject.name = 'shop'; include 'core', 'app'");
    counted.project.write("core/build.gradle", "plugins { id 'java' }");
    let script = format!(
        "plugins {{ id 'java'; id 'jacoco' }}
         dependencies {{ implementation project(':core'), fileTree({jars:?}) }}
         repositories {{ mavenCentral() }}
         test {{ systemProperty 'tip', 10000; environment 'BONUS', 20000 }}"
    );
    counted.project.write("app/build.gradle", &script);
    counted.add_shop();
    counted.follows_edits();
}

#[test]
#[ignore = "needs Maven"]
fn a_processors_sources_are_shown_as_generated_and_made_anew_by_the_build() {
    let counted = Counted::new("mvn");
    let mapstruct = |name| {
        format!(
            "<dependency><groupId>org.mapstruct</groupId><artifactId>{name}</artifactId><version>1.6.3</version></dependency>"
        )
    };
    let dependencies =
        format!("<dependencies>{}{}", mapstruct("mapstruct"), mapstruct("mapstruct-processor"));
    let write = |name: &str, code: &str| {
        counted.project.write(&format!("src/{name}.java"), &format!("package demo; {code}"))
    };
    let shop = |source: &str| {
        let mapping = format!(r#"@org.mapstruct.Mapping(target = "price", source = "{source}")"#);
        write(
            "main/java/demo/Shop",
            &format!(
                "@org.mapstruct.Mapper public interface Shop {{ {mapping} Tag tag(Item item); }}"
            ),
        );
    };
    let item = |net: u32| {
        write(
            "main/java/demo/Item",
            &format!(
                "public class Item {{ public int gross = 9; public int getNet() {{ return {net}; }} }}"
            ),
        )
    };
    counted.project.write("pom.xml", &POM.replace("<dependencies>", &dependencies).replace("<plugins>", "<plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>"));
    write("main/java/demo/Tag", "public class Tag { public int price; }");
    write(
        "test/java/demo/ShopTest",
        "public class ShopTest { @org.junit.Test public void prices() { org.junit.Assert.assertEquals(0, new ShopImpl().tag(new Item()).price); } }",
    );
    shop("net");
    item(5);
    counted.assert_price("5", 1);
    item(6);
    let (answer, _) = counted.explain(&[]);
    let story = answer["story"].as_array().unwrap();
    assert!(
        story.iter().any(|it| it["generated"] == true && it["class"] == "demo.ShopImpl"),
        "{answer}"
    );
    assert_eq!(
        (&answer["output"]["value"], &answer["notes"], counted.builds()),
        (&"6".into(), &Value::Array(Vec::new()), 1)
    );
    shop("gross");
    assert!(counted.assert_price("9", 2).contains("annotation processor"));
}

#[test]
#[ignore = "needs Maven"]
fn every_release_of_surefire_gives_all_failures_of_the_last_build() {
    for surefire in ["2.12.4", "2.22.2", "3.7.0"] {
        let project = GitProject::new();
        project.write("pom.xml", &POM.replace("3.2.5", surefire));
        for class in ["ATest", "BTest"] {
            let fails = (0..4).map(|it| format!("@org.junit.Test public void fails{it}() {{ org.junit.Assert.assertEquals(9, {it}); }}"));
            let passes = r#"@org.junit.Test public void passes() throws Exception { new java.io.File("ran").createNewFile(); }"#;
            project.write(
                &format!("src/test/java/{class}.java"),
                &format!("public class {class} {{ {passes} {} }}", String::from_iter(fails)),
            );
        }
        // The newest Surefire needs a later Maven, which this wrapper fetches.
        let wrapper = project.root().join("mvnw");
        fs::copy(fixture("cases/projects/builds/maven-build-cache/buggy/mvnw"), &wrapper).unwrap();
        run(Command::new(wrapper).args(["--batch-mode", "test"]).current_dir(project.root()));
        fs::remove_file(project.root().join("ran")).unwrap();
        let answer = run(&mut project.jglean(&["explain", "--format", "json"])).json();
        let verdicts: Vec<_> =
            answer["tests"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
        assert_eq!(verdicts, ["failed"; 8], "{surefire}");
        assert!(
            !project.root().join("ran").exists(),
            "{surefire} ran a test that was not asked for"
        );
    }
}
