//! Loads `Extension.java` into Maven, beside any core extensions of the user's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::Build;

use crate::base::progress::Progress;
use crate::run::jars::{JarContents, cached_jar};
use crate::run::{Jdk, spellable};

const EXTENSION: JarContents = &["jglean/maven/Extension", "jglean/maven"];
/// What the extension needs of Maven's to compile.
const MAVEN_API: JarContents = &["org/apache/maven/execution"];
/// Tells the extension where reports go.
pub const REPORTS_PROPERTY: &str = "jglean.reports";
const CLASS_PATH: &str = "maven.ext.class.path";
const DESCRIPTOR: &str = "<component-set><components><component>
  <role>org.apache.maven.execution.MojoExecutionListener</role>
  <role-hint>jglean</role-hint>
  <implementation>jglean.maven.Extension</implementation>
</component></components></component-set>
";

/// Returns the folder that gets the reports. It exists only once Maven has loaded the extension.
pub fn add(
    command: &mut Command,
    build: &Build,
    folder: &Path,
    progress: &dyn Progress,
) -> Result<PathBuf> {
    let jdk = Jdk::find()?;
    let api = cached_jar(&jdk, MAVEN_API, OsStr::new(""), "", progress)?;
    let jar = cached_jar(&jdk, EXTENSION, api.as_os_str(), "", progress)?;
    let (resources, reports) = (folder.join("extension"), folder.join("reports"));
    fs::create_dir_all(resources.join("META-INF/plexus"))?;
    fs::write(resources.join("META-INF/plexus/components.xml"), DESCRIPTOR)?;
    let mut entries = vec![jar, resources];
    entries.extend(users_class_path(build).iter().flat_map(env::split_paths));
    command.arg(property(CLASS_PATH, env::join_paths(entries)?));
    command.arg(property(REPORTS_PROPERTY, &reports));
    Ok(reports)
}

fn property(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut argument = OsString::from(format!("-D{name}="));
    argument.push(spellable(value));
    argument
}

/// Maven takes only one value of the property, so ours must hold the one that it replaces.
fn users_class_path(build: &Build) -> Option<String> {
    let settings = build.start.ancestors().map(|it| it.join(".mvn")).find(|it| it.is_dir());
    let file = |name| fs::read_to_string(settings.as_ref()?.join(name)).ok();
    let strongest_first = [
        Some(build.args.join("\n")),
        env::var("MAVEN_ARGS").ok(),
        env::var("MAVEN_CONFIG").ok(),
        file("maven.config"),
        env::var("MAVEN_OPTS").ok(),
        file("jvm.config"),
        env::var("JAVA_TOOL_OPTIONS").ok(),
    ];
    strongest_first.iter().flatten().find_map(|options| class_path_in(options))
}

fn class_path_in(options: &str) -> Option<String> {
    let mut lines = options.lines().rev().filter(|line| !line.starts_with('#'));
    let (_, rest) = lines.find_map(|line| line.rsplit_once(&format!("{CLASS_PATH}=")))?;
    let value = rest.split(" -").next().unwrap_or(rest);
    Some(value.trim().trim_matches('"').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_extensions_are_found_among_other_options() {
        let found = [
            "-B -Dmaven.ext.class.path=a.jar -q",
            "-B\n-Dmaven.ext.class.path=\"my libs/a.jar\"\n#-Dmaven.ext.class.path=old.jar",
            "-B",
        ]
        .map(class_path_in);
        assert_eq!(found, [Some("a.jar".into()), Some("my libs/a.jar".into()), None]);
    }
}
