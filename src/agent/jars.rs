//! Has the user's JDK compile our Java sources, once, into the cache.

use std::ffi::OsStr;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::progress::Progress;
use crate::project::{Cache, Jdk, checksum, process, temporary_folder};

/// A class's simple name and its source.
pub type JavaSource = (&'static str, &'static str);

/// The recorder and the search both have this class.
pub const GATES: JavaSource = ("Gates", include_str!("java/Gates.java"));

const AGENT: &[JavaSource] = &[
    ("Agent", include_str!("java/Agent.java")),
    GATES,
    ("Confinement", include_str!("java/Confinement.java")),
    ("Abridger", include_str!("java/Abridger.java")),
    ("Numbers", include_str!("java/Numbers.java")),
    ("ThreadState", include_str!("java/ThreadState.java")),
    ("Threads", include_str!("java/Threads.java")),
    ("Assertions", include_str!("java/Assertions.java")),
    ("ObjectTable", include_str!("java/ObjectTable.java")),
    ("Hooks", include_str!("java/Hooks.java")),
    ("Link", include_str!("java/Link.java")),
    ("Log", include_str!("java/Log.java")),
    ("Printer", include_str!("java/Printer.java")),
    ("Probes", include_str!("java/Probes.java")),
    ("Message", include_str!("java/Message.java")),
    ("Reporter", include_str!("java/Reporter.java")),
];

pub fn agent(jdk: &Jdk, progress: &dyn Progress) -> Result<PathBuf> {
    cached_jar(jdk, AGENT, OsStr::new(""), "", progress)
}

/// Compiles for Java 8, so that one jar serves every JVM. `variant` tells libraries apart.
pub fn cached_jar(
    jdk: &Jdk,
    sources: &[JavaSource],
    classpath: &OsStr,
    variant: &str,
    progress: &dyn Progress,
) -> Result<PathBuf> {
    let mut hash = Xxh3::new();
    // One jar is compiled against another, and an old javac cannot read all that a new one writes.
    hash.update(format!("{variant} {:?}", jdk.version()).as_bytes());
    sources.iter().for_each(|(_, source)| hash.update(source.as_bytes()));
    let name = format!("{}-{:016x}.jar", sources[0].0, hash.digest());
    let cache = Cache::open();
    let is_whole = |jar: &PathBuf| fs::read(jar).is_ok_and(|bytes| is_sealed(&name, &bytes));
    if let Some(jar) = cache.places_of(Path::new(&name)).into_iter().find(is_whole) {
        return Ok(jar);
    }
    progress.stage("Compiling jglean's Java code (first use only)", None);
    let work = temporary_folder()?;
    let mut javac = jdk.javac();
    javac.args(["-source", "8", "-target", "8", "-proc:none", "-d", "."]);
    for (class, source) in sources {
        fs::write(work.path().join(format!("{class}.java")), source)?;
        javac.arg(format!("{class}.java"));
    }
    let compiled = process::run(javac.current_dir(&work).env("CLASSPATH", classpath), progress)?;
    let javac = jdk.javac.display();
    ensure!(compiled.succeeded, "{javac} cannot compile the recorder:\n{}", compiled.output);
    let (main, source) = sources[0];
    let package = source.lines().find_map(|line| line.strip_prefix("package ")?.strip_suffix(';'));
    let premain = format!("{}.{main}", package.context("a source without a package")?);
    cache.keep_file(Path::new(&name), &pack(work.path(), &name, &premain)?)
}

/// The manifest matters only to the agent, whose probes every class loader must see.
fn pack(classes: &Path, jar_name: &str, premain: &str) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    writeln!(zip, "Premain-Class: {premain}\nBoot-Class-Path: {jar_name}")?;
    writeln!(zip, "Can-Retransform-Classes: true")?;
    for entry in walkdir::WalkDir::new(classes) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "class") {
            zip.start_file_from_path(path.strip_prefix(classes)?, SimpleFileOptions::default())?;
            zip.write_all(&fs::read(&path)?)?;
        }
    }
    // A zip file ends with its comment. Ours is the checksum of all that comes before it.
    let room = checksum(jar_name, &[]);
    zip.set_comment(room.as_str())?;
    let mut jar = zip.finish()?.into_inner();
    jar.truncate(jar.len() - room.len());
    jar.extend(checksum(jar_name, &jar).into_bytes());
    Ok(jar)
}

fn is_sealed(jar_name: &str, jar: &[u8]) -> bool {
    let (body, comment) = jar.split_at(jar.len().saturating_sub(checksum(jar_name, &[]).len()));
    comment == checksum(jar_name, body).as_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_damage_to_a_jar_breaks_its_seal() {
        let classes = tempfile::tempdir().unwrap();
        fs::write(classes.path().join("A.class"), "code").unwrap();
        let jar = pack(classes.path(), "a.jar", "A").unwrap();
        assert_eq!(zip::ZipArchive::new(Cursor::new(&jar)).unwrap().len(), 2);
        assert!(is_sealed("a.jar", &jar) && !is_sealed("b.jar", &jar));
        for at in 0..jar.len() {
            let mut garbled = jar.clone();
            garbled[at] ^= 1;
            assert!(!is_sealed("a.jar", &garbled) && !is_sealed("a.jar", &jar[..at]), "{at}");
        }
    }
}
