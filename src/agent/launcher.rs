//! Runs a test on a given class path, through a small launcher for its framework.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::jars::{JavaSource, cached_jar};
use super::{ClassOwner, Launch};
use crate::jvm::{ClassFile, ClassPath};
use crate::project::{TestJob, TestName, compile, java_files, sources};

/// Deeper than any real hierarchy, and an end to a circular one.
const MAX_ANCESTORS: usize = 50;

struct Framework {
    /// Tests that use it mention one of these.
    marks: &'static [&'static str],
    /// A class that the launcher needs, and the artifact that has it.
    needs: (&'static str, &'static str),
    launcher: JavaSource,
}

const JUPITER: &[&str] =
    &["Lorg/junit/jupiter/api/Test", "Lorg/junit/jupiter/params/", "/RepeatedTest;"];

const FRAMEWORKS: [Framework; 4] = [
    Framework {
        marks: JUPITER,
        needs: ("org/junit/platform/launcher/Launcher", "junit-platform-launcher"),
        launcher: ("JupiterLauncher", include_str!("java/JupiterLauncher.java")),
    },
    Framework {
        marks: JUPITER,
        needs: ("org/junit/jupiter/engine/JupiterTestEngine", "junit-jupiter-engine"),
        launcher: ("EngineLauncher", include_str!("java/EngineLauncher.java")),
    },
    Framework {
        marks: &["Lorg/testng/annotations/Test;"],
        needs: ("org/testng/TestNG", "testng"),
        launcher: ("TestNgLauncher", include_str!("java/TestNgLauncher.java")),
    },
    Framework {
        marks: &["Lorg/junit/Test;", "Lorg/junit/runner/RunWith;", "junit/framework/TestCase"],
        needs: ("org/junit/runner/JUnitCore", "junit"),
        launcher: ("JUnit4Launcher", include_str!("java/JUnit4Launcher.java")),
    },
];

pub fn launch(job: &TestJob<'_>, classpath: &OsStr, origin: ClassOwner) -> Result<Launch> {
    let mut classpath = ClassPath::open(classpath)?;
    let test_class = job.test.class.replace('.', "/");
    let classes = project_classes(job.root);
    if origin == ClassOwner::OtherVersion
        || classpath.provider(&test_class).is_none()
        || classes.iter().any(|(class, source)| is_stale(&classpath, class, source))
    {
        compile::compile(job, &mut classpath)?;
    }
    let lineage = lineage(&mut classpath, job.test)?;
    check_declared(&lineage, job.test)?;
    let framework = framework(&classpath, &lineage)?;
    let (needed, artifact) = framework.needs;
    let library = classpath.provider(needed).with_context(|| {
        format!("{} needs {artifact} to run; add its jar to --classpath", job.test)
    })?;
    let variant = library.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let launcher = [framework.launcher];
    let launcher = cached_jar(job.jdk, &launcher, &classpath.joined()?, &variant, job.progress)?;
    classpath.prepend(&launcher)?;

    let names = classes.iter().map(|(class, _)| class).chain([&test_class]);
    let providers: BTreeSet<&Path> = names.filter_map(|name| classpath.provider(name)).collect();
    let project_jars = providers.iter().filter_map(|it| dunce::canonicalize(it).ok()).collect();
    let mut command = Command::new(&job.jdk.java);
    command.current_dir(job.root).env("CLASSPATH", classpath.joined()?);
    // Assertions are on, as under Maven and Gradle. A killed JVM would leave its perf data behind.
    command.args(["-ea", "-XX:-UsePerfData", &job.jvm_option]);
    command.arg(format!("jglean.launch.{}", framework.launcher.0));
    command.args([&job.test.class, &job.test.method]);
    Ok(Launch { command, project_jars })
}

/// The top-level classes under `src/*/java`, with their sources.
fn project_classes(root: &Path) -> Vec<(String, PathBuf)> {
    let named = |file: PathBuf| {
        let relative = file.strip_prefix(sources::conventional_root(&file)?).ok()?;
        let parts: Option<Vec<&str>> = relative.iter().map(OsStr::to_str).collect();
        Some((parts?.join("/").strip_suffix(".java")?.to_owned(), file))
    };
    java_files(&root.join("src")).into_iter().filter_map(named).collect()
}

fn is_stale(classpath: &ClassPath, class: &str, source: &Path) -> bool {
    let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
    let compiled = classpath.provider(class).map(|folder| folder.join(format!("{class}.class")));
    compiled.and_then(|file| modified(&file)).is_some_and(|time| Some(time) < modified(source))
}

/// The test's class and its superclasses, as far as the class path has them.
fn lineage(classpath: &mut ClassPath, test: &TestName) -> Result<Vec<ClassFile>> {
    let mut lineage = Vec::new();
    let mut next = Some(test.class.replace('.', "/"));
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

fn check_declared(lineage: &[ClassFile], test: &TestName) -> Result<()> {
    let Some(class) = lineage.first() else {
        bail!("no such test class {}: its source file declares another name", test.class)
    };
    // An interface may bring the test along as a default method.
    if class.has_interfaces || lineage.iter().any(|it| it.declares(&test.method)) {
        return Ok(());
    }
    let methods = class.methods.iter().filter(|it| !it.is_static && it.descriptor.ends_with('V'));
    let names: Vec<&str> =
        methods.map(|it| &*it.name).filter(|it| !it.contains(['<', '$'])).collect();
    bail!("no such test {test}; the class has: {}", names.join(", "))
}

fn framework(classpath: &ClassPath, lineage: &[ClassFile]) -> Result<&'static Framework> {
    let mentions = |mark: &&str| {
        lineage.iter().flat_map(|class| class.pool.texts()).any(|text| text.contains(mark))
    };
    let marked = FRAMEWORKS.iter().find(|framework| framework.marks.iter().any(mentions));
    // Annotations of the project's own hide which framework it is, and then any will do.
    let suits = |framework: &&Framework| marked.is_none_or(|it| it.marks == framework.marks);
    let present =
        FRAMEWORKS.iter().filter(suits).find(|it| classpath.provider(it.needs.0).is_some());
    present.or(marked).context("the class path holds neither JUnit nor TestNG; add its jars")
}
