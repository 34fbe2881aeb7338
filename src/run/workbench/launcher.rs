//! Runs tests on a given class path, through a small launcher for their framework.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::ways::Setup;
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::lang::jvm::{ClassFile, ClassPath, MAX_ANCESTORS};
use crate::run::build::artifact::junit_launcher;
use crate::run::jars::cached_jar;
use crate::run::{set_class_path, spellable};
use crate::sources::project::TestTarget;

#[derive(PartialEq)]
struct Framework {
    /// Tests that use it mention one of these.
    marks: &'static [&'static str],
    /// A class that it needs, and the artifact that has it.
    needs: (&'static str, &'static str),
    launcher: &'static str,
}

const PLATFORM: &str = "jglean/launch/PlatformLauncher";
const ENGINE: &str = "org/junit/platform/engine/TestEngine";
const JUPITER: &str = "org/junit/jupiter/engine/JupiterTestEngine";
const VINTAGE: &str = "org/junit/vintage/engine/VintageTestEngine";
const REAL_LAUNCHER: &str = "org/junit/platform/launcher/Launcher";
const JUNIT: &[&str] =
    &["Lorg/junit/Test;", "Lorg/junit/runner/RunWith;", "junit/framework/TestCase"];

/// The first has no marks, as it is for the tests of any engine.
static FRAMEWORKS: [Framework; 5] = [
    Framework { marks: &[], needs: (ENGINE, "junit-platform-engine"), launcher: PLATFORM },
    Framework {
        marks: &[
            "Lorg/junit/jupiter/api/Test",
            "Lorg/junit/jupiter/api/Nested;",
            "Lorg/junit/jupiter/params/",
            "/RepeatedTest;",
        ],
        needs: (JUPITER, "junit-jupiter-engine"),
        launcher: PLATFORM,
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

/// Some tests that one launcher can run.
pub struct Launch {
    pub targets: Vec<TestTarget>,
    framework: &'static Framework,
    /// With the module path.
    classpath: ClassPath,
    /// JUnit's launcher, if that is not on it.
    added: Option<PathBuf>,
}

impl Framework {
    fn of(target: &TestTarget, classpath: &mut ClassPath) -> Result<&'static Self> {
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
}

impl Launch {
    /// Takes those of the pending tests that have the launcher of the first.
    pub fn of_first(
        pending: &mut Vec<TestTarget>,
        setup: &Setup,
        in_order: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut classpath = ClassPath::open(&env::join_paths(setup.jvm.all_paths())?)?;
        // Only there can the tests of JUnit 4 and 5 share a JVM.
        let takes_all = in_order && classpath.lists(VINTAGE);
        let framework =
            if takes_all { &FRAMEWORKS[0] } else { Framework::of(&pending[0], &mut classpath)? };
        let mut shared = rustc_hash::FxHashMap::default();
        let shares_it = |it: &mut TestTarget| {
            takes_all
                || *shared.entry(it.runner.clone()).or_insert_with(|| {
                    Framework::of(it, &mut classpath)
                        .is_ok_and(|it| it.launcher == framework.launcher)
                })
        };
        let targets: Vec<_> = pending.extract_if(.., shares_it).collect();
        let needs = |artifact: &str| {
            format!(
                "{} needs {artifact} to run; add its jar to {}",
                targets[0].name,
                Setting::Classpath
            )
        };
        ensure!(classpath.lists(framework.needs.0), needs(framework.needs.1));
        let mut added = None;
        if framework.launcher != PLATFORM {
            let has_tags =
                !setup.execution.tags.is_empty() || !setup.execution.excluded_tags.is_empty();
            ensure!(!has_tags, "it chooses tests by their groups");
        } else if !classpath.lists(REAL_LAUNCHER) {
            let version = classpath.manifest_value(ENGINE, "Implementation-Version");
            let jar = version
                .context("the engine's jar has no version")
                .and_then(|it| junit_launcher(&it, progress));
            progress.proceed()?;
            added = Some(jar.with_context(|| needs("junit-platform-launcher"))?);
        }
        Ok(Self { targets, framework, classpath, added })
    }

    pub fn command(
        &self,
        setup: &Setup,
        agent: &Path,
        own_options: &[String],
        progress: &dyn Progress,
    ) -> Result<Command> {
        let (Setup { jvm, execution, .. }, Framework { needs, launcher, .. }) =
            (setup, self.framework);
        let library =
            self.classpath.provider(needs.0).and_then(Path::file_name).unwrap_or_default();
        let libraries =
            env::join_paths(self.classpath.paths().chain(self.added.as_deref()).chain([agent]))?;
        let sources = Vec::from_iter([*launcher].into_iter().chain(self.warm_up()));
        let jar = cached_jar(&jvm.jdk, &sources, &libraries, &library.to_string_lossy(), progress)?;
        let mut command = Command::new(&jvm.jdk.java);
        jvm.set_variables(&mut command);
        let entries = Vec::from_iter(jvm.classpath.iter().chain(&self.added).chain([&jar]));
        set_class_path(command.current_dir(&jvm.folder), &entries)?;
        // A killed JVM would leave its perf data behind.
        command
            .args(execution.options.iter().chain(&jvm.options).map(spellable))
            .arg("-XX:-UsePerfData")
            .args(own_options);
        for (name, tags) in [("tags", &execution.tags), ("excludedTags", &execution.excluded_tags)]
        {
            command.args((!tags.is_empty()).then(|| format!("-Djglean.{name}={tags}")));
        }
        command.arg(launcher.replace('/', "."));
        Ok(command)
    }

    /// A class that warms its framework up, for the launcher's argument.
    pub fn warm_up(&self) -> Option<&'static str> {
        let has_jupiter = self.framework.launcher == PLATFORM && self.classpath.lists(JUPITER);
        has_jupiter.then_some("jglean/launch/JupiterWarmUp")
    }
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
