//! Gets JUnit's launcher, which build tools supply and so projects rarely list.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::output;
use crate::base::progress::Progress;
use crate::run::{Cache, process, spellable, temporary_folder};

const GROUP: &str = "org.junit.platform";
const ARTIFACT: &str = "junit-platform-launcher";
/// Named in full, so that no POM is needed.
const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

/// Looks in our cache, Maven's and Gradle's. Then it has Maven fetch the jar, with the user's settings.
pub fn junit_launcher(version: &str, progress: &dyn Progress) -> Result<PathBuf> {
    ensure!(
        version.chars().all(|it| it.is_ascii_alphanumeric() || ".-".contains(it)),
        "`{version}` is no version"
    );
    let (name, cache) = (format!("{ARTIFACT}-{version}.jar"), Cache::open());
    let home = dirs::home_dir().unwrap_or_default();
    let stores = [
        format!(".m2/repository/{}", GROUP.replace('.', "/")),
        format!(".gradle/caches/modules-2/files-2.1/{GROUP}"),
    ];
    let stored =
        stores.into_iter().flat_map(|it| WalkDir::new(home.join(it).join(ARTIFACT).join(version)));
    let stored = stored.flatten().map(|it| it.into_path()).filter(|it| it.ends_with(&name));
    let is_whole =
        |jar: &PathBuf| fs::File::open(jar).is_ok_and(|it| zip::ZipArchive::new(it).is_ok());
    if let Some(jar) = cache.places_of(Path::new(&name)).into_iter().chain(stored).find(is_whole) {
        return Ok(jar);
    }
    progress.stage(&format!("Fetching {name}"), None);
    let (mut maven, folder) = (
        Command::new(which::which("mvn").context("there is no mvn to fetch it")?),
        temporary_folder()?,
    );
    maven
        .current_dir(spellable(folder.path()))
        .args(["--batch-mode", COPY])
        .arg(format!("-Dartifact={GROUP}:{ARTIFACT}:{version}"));
    let finished = process::run(
        maven.arg(spellable(format!("-DoutputDirectory={}", folder.path().display()))),
        progress,
    )?;
    ensure!(finished.succeeded, "Maven cannot fetch it:\n{}", output::quote(&finished.output));
    cache.keep_file(Path::new(&name), &fs::read(folder.path().join(&name))?)
}
