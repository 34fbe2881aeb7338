//! Runs tests through Surefire and Failsafe.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use roxmltree::{Document, Node};

use super::{Build, Reach, TestJob};
use crate::base::text;
use crate::sources::project::TestTarget;

/// Our builds skip tests and ignore failures, which a build cache would store as a success. These
/// turn off Apache's extension, and Develocity's under its present name and its former one.
pub const NO_CACHES: [&str; 5] = [
    "-Dmaven.build.cache.enabled=false",
    "-Ddevelocity.cache.local.enabled=false",
    "-Ddevelocity.cache.remote.enabled=false",
    "-Dgradle.cache.local.enabled=false",
    "-Dgradle.cache.remote.enabled=false",
];
const FAILSAFE_INCLUDES: [&str; 3] = ["**/IT*.java", "**/*IT.java", "**/*ITCase.java"];

/// The outermost folder whose POM has this one among its modules, directly or not.
pub fn reactor_root(module: &Path) -> &Path {
    module.ancestors().skip(1).fold(module, |top, folder| {
        let lists = |pom: Node| {
            let listed =
                elements(pom, "module").filter_map(|it| Some(folder.join(it.text()?.trim())));
            listed
                .filter_map(|it| dunce::canonicalize(it).ok())
                .any(|it| it == top || it == top.join("pom.xml"))
        };
        if with_pom(folder, lists) == Some(true) { folder } else { top }
    })
}

pub fn select(command: &mut Command, build: &Build, job: &TestJob<'_>, reach: Reach) -> Result<()> {
    let (integration, unit): (Vec<_>, Vec<_>) =
        job.targets.iter().partition(|it| is_for_failsafe(build, it));
    if integration.is_empty() {
        command.arg("test");
    } else {
        // The phases around Failsafe's start and stop what its tests need.
        command.arg("verify").arg(format!("-Dit.test={}", patterns(&integration)));
    }
    command.arg(format!(
        "-Dtest={}",
        if unit.is_empty() { "NoSuchTest".into() } else { patterns(&unit) }
    ));
    command.args([
        "-DfailIfNoTests=false",
        "-Dsurefire.failIfNoSpecifiedTests=false",
        "-Dfailsafe.failIfNoSpecifiedTests=false",
        "-Dit.failIfNoSpecifiedTests=false",
        "-Dsurefire.rerunFailingTestsCount=0",
        "-Dfailsafe.rerunFailingTestsCount=0",
        "-Dsurefire.skipAfterFailureCount=0",
        "-Dmaven.test.failure.ignore=true",
        "-Djacoco.skip=true",
    ]);
    let modules: BTreeSet<&Path> = job.targets.iter().map(|it| build.module_of(&it.file)).collect();
    for module in modules.iter().filter(|_| modules != BTreeSet::from([&*build.root])) {
        command
            .arg("--also-make")
            .arg("--projects")
            .arg(Path::new(".").join(module.strip_prefix(&build.root)?));
    }
    let options = format!("-XX:-UsePerfData \"{}\"", job.jvm_option);
    match reach {
        // A POM's own `argLine` would override ours, but these go beside it.
        Reach::Usual => {
            command
                .args(["surefire", "failsafe"].map(|it| format!("-Dmaven.{it}.debug={options}")));
        }
        Reach::Wide => {
            let mut all = env::var_os("JAVA_TOOL_OPTIONS").unwrap_or_default();
            all.push(format!(" {options}"));
            command.env("JAVA_TOOL_OPTIONS", all);
        }
    }
    Ok(())
}

fn patterns(targets: &[&TestTarget]) -> String {
    let mut patterns = BTreeSet::new();
    for target in targets {
        let methods = target.methods().map(|names| {
            // JUnit 4 appends the row or the arguments to the name of a parameterised test.
            let spellings = names.iter().map(|name| format!("{name}+{name}[*+{name}(*"));
            format!("#{}", spellings.collect::<Vec<_>>().join("+"))
        });
        for class in [&target.runner, &target.name.class] {
            patterns.insert(format!("{class}{}", methods.as_deref().unwrap_or_default()));
        }
    }
    Vec::from_iter(patterns).join(",")
}

/// Whether the POMs above a test use Failsafe, and include the test in it.
fn is_for_failsafe(build: &Build, target: &TestTarget) -> bool {
    let (mut is_used, mut includes) = (false, Vec::new());
    for folder in target.file.ancestors().take_while(|folder| folder.starts_with(&build.root)) {
        with_pom(folder, |pom| {
            let is_failsafe =
                |plugin: &Node| child_text(*plugin, "artifactId") == Some("maven-failsafe-plugin");
            for plugin in
                elements(pom, "plugin").filter(is_failsafe).filter(|it| is_active(*it, build))
            {
                is_used |= !plugin.ancestors().any(|it| it.has_tag_name("pluginManagement"));
                includes.extend(
                    elements(plugin, "include").filter_map(|it| Some(it.text()?.trim().to_owned())),
                );
            }
        });
    }
    if includes.is_empty() {
        includes.extend(FAILSAFE_INCLUDES.map(String::from));
    }
    let outermost = target.runner.split('$').next().unwrap_or_default().replace('.', "/");
    let matches = |include: &String| {
        let stem = include.trim_end_matches(".java").trim_end_matches(".class");
        globset::Glob::new(&format!("**/{stem}"))
            .is_ok_and(|it| it.compile_matcher().is_match(&outermost))
    };
    is_used && includes.iter().any(matches)
}

/// A profile counts if the user names it, or if it may switch itself on.
fn is_active(plugin: Node, build: &Build) -> bool {
    plugin.ancestors().find(|it| it.has_tag_name("profile")).is_none_or(|profile| {
        let is_named = |id| build.args.iter().any(|arg| arg.contains(id));
        child_text(profile, "id").is_some_and(is_named)
            || elements(profile, "activation").next().is_some()
    })
}

/// A POM that cannot be read is left for Maven to complain about.
fn with_pom<T>(folder: &Path, look: impl FnOnce(Node) -> T) -> Option<T> {
    let text = text::read(&folder.join("pom.xml"), None).ok()?.text;
    Some(look(Document::parse(&text).ok()?.root()))
}

fn elements<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |it| it.has_tag_name(name))
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(node.children().find(|it| it.has_tag_name(name))?.text()?.trim())
}
