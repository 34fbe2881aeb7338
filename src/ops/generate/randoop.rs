//! Writes all that Randoop needs for some classes, with what the search found for them.

use std::env;
use std::path::{self, Path};

use anyhow::{Result, ensure};

use super::subjects::{self, SubjectClass, class_path};
use super::{ClassOutcome, ClassResult, GenerateRequest, Generated, search_each};
use crate::base::progress::Progress;
use crate::run::resolved;
use crate::sources::workspace::Workspace;
use crate::testgen::generate::{Hazard, SearchFindings};
use crate::testgen::randoop::{HELPER_CLASSES, HELPER_SOURCES, RandoopKit};

const SUFFIX: &str = "RandoopValues";

/// Gives the files that it wrote under `output`, ready to be run.
pub fn prepare_randoop(
    workspace: &Workspace,
    request: &GenerateRequest,
    output: &Path,
    progress: &dyn Progress,
) -> Result<(Generated, RandoopKit)> {
    let mut kit = RandoopKit::new(path::absolute(output)?);
    if !request.force {
        kit.check_untouched()?;
    }
    let mut warnings = Vec::new();
    let groups = subjects::find(workspace, request, &mut warnings, progress)?;
    let found = search_each(&groups, request, progress, |generator, _, class| {
        generator.randoop_inputs(&class.name, &helper_name(class), &class.values)
    })?;
    let mut classes = Vec::new();
    for (class, findings) in groups.iter().flat_map(|group| &group.classes).zip(found) {
        let outcome = findings.map(|findings| match findings.is_callable {
            true => add(&mut kit, class, findings),
            false => ClassOutcome::Empty { findings },
        });
        classes.push(ClassResult::new(class, outcome));
    }
    for group in &groups {
        let compiled = group.compiled.as_ref().map(|it| resolved(it.path()));
        for entry in env::split_paths(&group.classpath) {
            match compiled.as_ref().is_some_and(|it| entry.starts_with(it)) {
                true => kit.add_classes(&entry)?,
                false => kit.add_to_classpath(entry),
            }
        }
    }
    let generated = Generated { classes, warnings };
    if generated.written().next().is_some() {
        ensure!(
            request.force || kit.check_untouched().is_ok(),
            "{} changed while the search ran",
            output.display()
        );
        kit.save()?;
    }
    Ok((generated, kit))
}

fn helper_name(class: &SubjectClass) -> String {
    format!("{}{SUFFIX}", class.simple_name())
}

fn add(kit: &mut RandoopKit, class: &SubjectClass, findings: SearchFindings) -> ClassOutcome {
    kit.add_class(&class.name, &findings.values, &findings.signatures);
    let source =
        Path::new(HELPER_SOURCES).join(class_path(&class.neighbour(&helper_name(class)), "java"));
    kit.add_file(&source, findings.source.as_bytes());
    for (name, bytes) in &findings.class_files {
        kit.add_file(&Path::new(HELPER_CLASSES).join(class_path(name, "class")), bytes);
    }
    kit.omit_fields(&findings.omitted_fields);
    for (hazard, methods) in &findings.stopped {
        for method in methods {
            match hazard {
                Hazard::Steps | Hazard::Memory => {
                    kit.bound(&method.class, &method.name, &method.parameters)
                }
                _ => kit.omit(&method.class, &method.name, &method.parameters),
            }
        }
    }
    ClassOutcome::Written { path: kit.folder().join(source), findings }
}
