//! Runs tests through whichever Gradle task has them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{Reach, TestJob};
use crate::sources::project::TestTarget;

/// No daemon outlives jglean. Init scripts cannot configure projects that are cached or isolated.
pub const FLAGS: &[&str] = &[
    "--no-daemon",
    "--console=plain",
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.isolated-projects=false",
    "-Dorg.gradle.configureondemand=false",
    "-Dorg.gradle.problems.report=false",
];

/// The nearest folder with a settings file, as Gradle itself finds it.
pub fn settings_root(module: &Path) -> &Path {
    let has_settings = |it: &&Path| {
        ["settings.gradle", "settings.gradle.kts"].iter().any(|name| it.join(name).is_file())
    };
    module.ancestors().find(has_settings).unwrap_or(module)
}

pub fn select(command: &mut Command, job: &TestJob<'_>, reach: Reach) -> Result<()> {
    let plan = job.scratch.join("tests.json");
    let tests = job.targets.iter().map(|it| json!({"file": it.file, "patterns": patterns(it)}));
    let contents = json!({
        "jvmOption": job.jvm_option,
        "everyTask": reach == Reach::Wide,
        "results": job.scratch.join("results"),
        "tests": tests.collect::<Vec<_>>(),
    });
    fs::write(&plan, contents.to_string())?;
    add_script(command, include_str!("tests.gradle"), job.scratch)?;
    command.args(["--continue", "jgleanTest"]).env("JGLEAN_TESTS", plan);
    Ok(())
}

/// Adds an init script, after the part that all of ours have.
pub fn add_script(command: &mut Command, script: &str, scratch: &Path) -> Result<()> {
    let file = scratch.join("jglean.gradle");
    fs::write(&file, [include_str!("cache.gradle"), script].concat())?;
    command.arg("--init-script").arg(file);
    Ok(())
}

fn patterns(target: &TestTarget) -> Vec<String> {
    let classes = [&target.runner, &target.name.class];
    let Some(methods) = target.methods() else { return classes.map(String::clone).into() };
    // JUnit 4 appends the row or the arguments to the name of a parameterised test.
    let of_class = |class| {
        methods
            .iter()
            .flat_map(move |name| ["", "[*", "(*"].map(|end| format!("{class}.{name}{end}")))
    };
    classes.into_iter().flat_map(of_class).collect()
}
