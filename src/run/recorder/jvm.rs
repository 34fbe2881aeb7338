//! What it takes to start the JVM of a test without a build tool.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::bytes::{ByteReader, Parsed};
use crate::run::Jdk;

/// Options that belong to the JVM's own start, to the build tool, or to another agent of ours.
const NOT_CARRIED_OVER: &[&str] = &[
    "-Djava.",
    "-Djdk.",
    "-Dsun.",
    "-Dos.",
    "-Duser.dir",
    "-Dline.",
    "-Dpath.",
    "-Dfile.separator",
    "-Dnative.",
    "-Dstd",
    "-Dawt.",
    "-Dsurefire.",
    "-Dorg.gradle.",
    "-Denv.",
    "--module-path",
    "--add-modules",
    "--add-reads",
    "--patch-module",
    "-agentlib:jdwp",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jvm {
    pub jdk: Jdk,
    pub folder: PathBuf,
    pub classpath: Vec<PathBuf>,
    pub options: Vec<String>,
}

impl Jvm {
    /// Reads how a JVM describes itself. `None` if it has no javac.
    pub(super) fn read(reader: &mut ByteReader<'_>, our_option: &str) -> Parsed<Option<Self>> {
        let (home, folder, classpath) = (reader.text()?, reader.text()?, reader.text()?);
        let all = reader.list(ByteReader::text)?;
        // A module's tests are patched into it, and run as well from the class path.
        let patches = all
            .iter()
            .filter_map(|it| Some(it.strip_prefix("--patch-module=")?.split_once('=')?.1));
        let entries = patches.chain([classpath.as_str()]).flat_map(env::split_paths);
        let classpath = entries.filter_map(|entry| dunce::canonicalize(entry).ok()).collect();
        // The JVM's own arguments come first, and all its properties after them.
        let given = all.iter().rposition(|it| !it.starts_with("-D")).map_or(0, |last| last + 1);
        let is_kept = |&(index, option): &(usize, &String)| {
            let is_given = index < given && option.starts_with("-D") && !option.contains("gradle");
            option != our_option
                && (is_given || !NOT_CARRIED_OVER.iter().any(|start| option.starts_with(start)))
        };
        let options = all.iter().enumerate().filter(is_kept).map(|(_, it)| it.clone()).collect();
        Ok(Jdk::at(Path::new(&home)).map(|jdk| Self {
            jdk,
            folder: folder.into(),
            classpath,
            options,
        }))
    }
}
