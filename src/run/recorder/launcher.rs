//! Runs tests on a given class path, through a small launcher for their framework.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::jvm::Jvm;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::lang::jvm::{ClassFile, ClassPath, MAX_ANCESTORS};
use crate::run::jars::cached_jar;
use crate::sources::project::TestTarget;

pub struct Framework {
    /// Tests that use it mention one of these.
    marks: &'static [&'static str],
    /// A class that the launcher needs, and the artifact that has it.
    needs: (&'static str, &'static str),
    launcher: &'static str,
}

const JUPITER: &[&str] = &[
    "Lorg/junit/jupiter/api/Test",
    "Lorg/junit/jupiter/api/Nested;",
    "Lorg/junit/jupiter/params/",
    "/RepeatedTest;",
];
const JUNIT: &[&str] =
    &["Lorg/junit/Test;", "Lorg/junit/runner/RunWith;", "junit/framework/TestCase"];

static FRAMEWORKS: [Framework; 5] = [
    Framework {
        marks: JUPITER,
        needs: ("org/junit/platform/launcher/Launcher", "junit-platform-launcher"),
        launcher: "jglean/launch/JupiterLauncher",
    },
    Framework {
        marks: JUPITER,
        needs: ("org/junit/jupiter/engine/JupiterTestEngine", "junit-jupiter-engine"),
        launcher: "jglean/launch/EngineLauncher",
    },
    Framework {
        marks: &["Lorg/testng/annotations/Test;"],
        needs: ("org/testng/TestNG", "testng"),
        launcher: "jglean/launch/TestNgLauncher",
    },
    Framework {
        marks: JUNIT,
        needs: ("org/junit/runner/JUnitCore", "junit"),
        launcher: "jglean/launch/JUnit4Launcher",
    },
    Framework {
        marks: JUNIT,
        needs: ("junit/framework/TestSuite", "junit"),
        launcher: "jglean/launch/JUnit3Launcher",
    },
];

impl Framework {
    pub fn of(target: &TestTarget, classpath: &mut ClassPath) -> Result<&'static Self> {
        let lineage = lineage(classpath, &target.runner)?;
        ensure!(
            !lineage.is_empty(),
            "no such test class {}: it is not on the class path",
            target.runner
        );
        let mentions = |mark: &&str| {
            lineage.iter().flat_map(|class| class.pool.texts()).any(|text| text.contains(mark))
        };
        let marked = FRAMEWORKS.iter().find(|framework| framework.marks.iter().any(mentions));
        // Annotations of the project's own hide which framework it is, and then any will do.
        let suits = |framework: &&Framework| marked.is_none_or(|it| it.marks == framework.marks);
        let present = FRAMEWORKS.iter().filter(suits).find(|it| classpath.lists(it.needs.0));
        present.or(marked).context("the class path holds neither JUnit nor TestNG; add its jars")
    }

    pub fn command(
        &self,
        jvm: &Jvm,
        classpath: &ClassPath,
        targets: &[TestTarget],
        (agent, option): (&Path, &str),
        progress: &dyn Progress,
    ) -> Result<Command> {
        let (needed, artifact) = self.needs;
        let library = classpath.provider(needed).with_context(|| {
            let classpath = Setting::Classpath;
            format!("{} needs {artifact} to run; add its jar to {classpath}", targets[0].name)
        })?;
        let variant = library.file_name().unwrap_or_default().to_string_lossy();
        let with = |jar| env::join_paths(std::iter::once(jar).chain(classpath.paths()));
        let launcher = cached_jar(&jvm.jdk, &[self.launcher], &with(agent)?, &variant, progress)?;
        let mut command = Command::new(&jvm.jdk.java);
        command.current_dir(&jvm.folder).env("CLASSPATH", with(&launcher)?);
        // A killed JVM would leave its perf data behind.
        command.args(&jvm.options).args(["-XX:-UsePerfData", option]);
        command.arg(self.launcher.replace('/', ".")).args(arguments(targets));
        Ok(command)
    }
}

/// One for each class: its name, then `#` and a method for each that is wanted, unless all are.
fn arguments(targets: &[TestTarget]) -> impl Iterator<Item = String> {
    let mut classes: BTreeMap<&str, Option<Vec<&str>>> = BTreeMap::new();
    for target in targets {
        let methods = classes.entry(&target.runner).or_insert(Some(Vec::new()));
        *methods = methods.take().zip(target.methods()).map(|(known, more)| [known, more].concat());
    }
    classes.into_iter().map(|(class, methods)| {
        let methods = std::collections::BTreeSet::from_iter(methods.unwrap_or_default());
        methods.iter().fold(class.to_owned(), |text, method| format!("{text}#{method}"))
    })
}

/// A class and its superclasses, as far as the class path has them.
fn lineage(classpath: &mut ClassPath, class: &str) -> Result<Vec<ClassFile>> {
    let mut lineage = Vec::new();
    let mut next = Some(class.replace('.', "/"));
    while let Some(name) = next.filter(|_| lineage.len() < MAX_ANCESTORS)
        && let Some(bytes) = classpath.read(&name)
    {
        let class = ClassFile::parse(&bytes)
            .with_context(|| format!("cannot read the class {name}: it is too new, or damaged"))?;
        next = class.superclass.clone();
        lineage.push(class);
    }
    Ok(lineage)
}
