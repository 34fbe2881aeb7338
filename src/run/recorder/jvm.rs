//! What it takes to start the JVM of a test without a build tool.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::base::bytes::{ByteReader, Parsed};
use crate::lang::jvm::ClassPath;
use crate::run::{Jdk, resolved};

/// Options that belong to the JVM's own start, to the build tool, or to our use of that.
const NOT_CARRIED_OVER: &[&str] = &[
    "-Djava.class.path=",
    "-Duser.dir=",
    "-Dsun.java.command=",
    "-Djdk.module.",
    "-Dsurefire.",
    "-Dtest=",
    "-Dmaven.surefire.debug=",
    "-Dmaven.ext.class.path=",
    "-Dorg.gradle.",
    "-Djglean.",
    "-agentlib:jdwp",
];
/// What these hold is among a JVM's arguments already.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jvm {
    pub jdk: Jdk,
    pub folder: PathBuf,
    pub classpath: Vec<PathBuf>,
    pub options: Vec<String>,
    /// How its environment differs from ours: `NAME=VALUE`, or the name of one that it lacks.
    pub variables: Vec<String>,
    /// The id of the execution of the build that started it.
    pub execution: Option<String>,
}

impl Jvm {
    /// Reads how a JVM describes itself. `None` if it has no javac.
    pub(super) fn read(
        reader: &mut ByteReader<'_>,
        our_options: &[String],
    ) -> Parsed<Option<Self>> {
        let (home, folder, entries) =
            (reader.text()?, resolved(reader.text()?.as_ref()), reader.text()?);
        let (mut options, mut variables) =
            (reader.list(ByteReader::text)?, reader.list(ByteReader::text)?);
        let execution =
            options.iter().find_map(|it| it.strip_prefix("-Djglean.execution=")).map(String::from);
        options.retain(|it| {
            let is_gradles = it.starts_with("-Djava.security.manager=") && it.contains("gradle")
                || it.starts_with("-Djava.io.tmpdir=") && Path::new(it).ends_with("work");
            !is_gradles
                && !our_options.contains(it)
                && !NOT_CARRIED_OVER.iter().any(|start| it.starts_with(start))
        });

        // Windows ignores the case of names, and has some of its own that start with `=`.
        let has = |name: &str| {
            let mut names = variables.iter().filter_map(|it| it.split('=').next());
            names.any(|it| it == name || cfg!(windows) && it.eq_ignore_ascii_case(name))
        };
        let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let mut lacking: Vec<_> = names.filter(|it| !it.starts_with('=') && !has(it)).collect();
        variables.retain(|it| {
            let (name, value) = it.split_once('=').unwrap_or_default();
            !name.is_empty()
                && !OPTION_VARIABLES.contains(&name)
                && env::var_os(name).is_none_or(|own| own != value)
        });
        variables.append(&mut lacking);
        variables.extend(OPTION_VARIABLES.map(String::from));

        // Surefire may name the class path in a jar of its own, which it then deletes.
        let entries = env::split_paths(&entries)
            .filter(|it| !it.as_os_str().is_empty())
            .map(|it| folder.join(it));
        let mut classpath = Vec::new();
        for entry in entries.filter(|it| it.exists()) {
            let is_booter = entry
                .file_name()
                .is_some_and(|it| it.to_string_lossy().starts_with("surefirebooter"));
            let listed = is_booter.then(|| ClassPath::open(entry.as_os_str()).unwrap_or_default());
            let paths =
                listed.map_or(vec![entry], |it| it.paths().skip(1).map(Path::to_owned).collect());
            for path in paths.iter().map(|it| resolved(it)) {
                classpath.extend((!classpath.contains(&path)).then_some(path));
            }
        }
        Ok(Jdk::at(Path::new(&home)).map(|jdk| Self {
            jdk,
            folder,
            classpath,
            options,
            variables,
            execution,
        }))
    }

    /// Its class path, and all that its options add for modules.
    pub fn all_paths(&self) -> Vec<PathBuf> {
        let lists = self.options.iter().filter_map(|option| match option.split_once('=')? {
            ("--module-path", paths) => Some(paths),
            ("--patch-module", patch) => Some(patch.split_once('=')?.1),
            _ => None,
        });
        lists.flat_map(env::split_paths).chain(self.classpath.clone()).collect()
    }

    pub fn set_variables(&self, command: &mut Command) {
        for variable in &self.variables {
            match variable.split_once('=') {
                Some((name, value)) => command.env(name, value),
                None => command.env_remove(variable),
            };
        }
    }
}
