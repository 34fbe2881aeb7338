//! Has the user's JDK compile our Java sources, once, into the cache.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};
use xxhash_rust::xxh3::Xxh3;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::progress::Progress;
use crate::run::code_page::is_spellable;
use crate::run::{Cache, Jdk, checksum, process, temporary_folder};

static JVM_SIDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/jvm-side");

/// What goes into a jar: its main class, then further classes and whole packages. Each is a path in
/// `jvm-side`, without `.java`.
pub type JarContents<'a> = &'a [&'a str];

pub fn agent(jdk: &Jdk, progress: &dyn Progress) -> Result<PathBuf> {
    agent_of(jdk, &["jglean/AgentStart", "jglean"], progress)
}

/// A jar for `-javaagent`.
pub fn agent_of(jdk: &Jdk, contents: JarContents, progress: &dyn Progress) -> Result<PathBuf> {
    let jar = cached_jar(jdk, contents, OsStr::new(""), "", progress)?;
    // A short name would not do, as the JVM turns that of an agent into the long one again.
    if is_spellable(jar.as_os_str()) { Ok(jar) } else { Cache::copy_outside_profile(&jar) }
}

fn sources_of(contents: JarContents) -> BTreeMap<&'static Path, &'static [u8]> {
    let mut files = Vec::new();
    for name in contents {
        match JVM_SIDE.get_dir(name) {
            Some(package) => files.extend(package.files()),
            None => files.extend(JVM_SIDE.get_file(format!("{name}.java"))),
        }
    }
    files.into_iter().map(|file| (file.path(), file.contents())).collect()
}

/// Compiles for Java 8, so that one jar serves every JVM. `variant` tells libraries apart.
pub fn cached_jar(
    jdk: &Jdk,
    contents: JarContents,
    classpath: &OsStr,
    variant: &str,
    progress: &dyn Progress,
) -> Result<PathBuf> {
    let mut hash = Xxh3::new();
    // One jar is compiled against another, and an old javac cannot read all that a new one writes.
    hash.update(format!("{variant} {:?}", jdk.version()).as_bytes());
    let (sources, main) = (sources_of(contents), contents[0].replace('/', "."));
    sources.values().for_each(|source| hash.update(source));
    let name = format!("{main}-{:016x}.jar", hash.digest());
    let cache = Cache::open();
    let is_whole = |jar: &PathBuf| fs::read(jar).is_ok_and(|bytes| is_sealed(&name, &bytes));
    if let Some(jar) = cache.places_of(Path::new(&name)).into_iter().find(is_whole) {
        return Ok(jar);
    }
    progress.stage("Compiling jglean's Java code (first use only)", None);
    let work = temporary_folder()?;
    let mut javac = jdk.javac();
    javac.args(["-source", "8", "-target", "8", "-proc:none", "-d", "."]);
    for (path, source) in sources {
        let name = path.file_name().unwrap_or_default();
        fs::write(work.path().join(name), source)?;
        javac.arg(name);
    }
    // A file takes a class path of any length. javac reads it in its default encoding.
    let quoted = classpath.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    fs::write(work.path().join("class-path"), format!("-cp \"{quoted}\""))?;
    javac.args(["-J-Dfile.encoding=UTF-8", "@class-path"]);
    let compiled = process::run(javac.current_dir(&work), progress)?;
    let javac = jdk.javac.display();
    ensure!(compiled.succeeded, "{javac} cannot compile the recorder:\n{}", compiled.output);
    cache.keep_file(Path::new(&name), &pack(work.path(), &name, &main)?)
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
