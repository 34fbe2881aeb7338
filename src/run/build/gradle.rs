//! Runs tests through whichever Gradle task has them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Breadth, TestJob};
use crate::run::spellable;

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

/// `task` is one that our scripts add. They read `plan`, and write the model into `model`.
fn add_scripts(command: &mut Command, task: &str, mut plan: Value, model: &Path) -> Result<()> {
    let [plan_file, script] = ["plan.json", "jglean.gradle"].map(|it| model.with_file_name(it));
    plan["model"] = json!(model);
    fs::write(&plan_file, plan.to_string())?;
    fs::write(&script, [include_str!("model.gradle"), include_str!("tests.gradle")].concat())?;
    command.arg("--init-script").arg(spellable(script)).arg(task).env("JGLEAN_PLAN", plan_file);
    Ok(())
}

pub fn select(command: &mut Command, job: &TestJob<'_>, model: &Path) -> Result<()> {
    let tests = job
        .targets
        .iter()
        .map(|it| json!({"file": it.file, "classes": [it.runner, it.name.class]}));
    let plan = json!({
        "jvmOptions": job.jvm_options,
        "everyTask": job.breadth == Breadth::Anyway,
        "results": model.with_file_name("results"),
        "tests": tests.collect::<Vec<_>>(),
        "files": [],
    });
    add_scripts(command.arg("--continue"), "jgleanTest", plan, model)
}

pub fn compile(command: &mut Command, files: &[&Path], model: &Path) -> Result<()> {
    let plan = json!({"files": files, "tests": [], "results": model.with_file_name("results")});
    add_scripts(command, "jgleanCompile", plan, model)
}
