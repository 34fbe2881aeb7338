//! How the user builds.

use std::path::Path;

use serde::Deserialize;

use crate::base::text::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    Maven,
    Gradle,
}

/// How the user builds.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// Decides in a folder that has both kinds of build.
    pub tool: Option<BuildTool>,
    /// For Maven or Gradle, such as profiles and properties.
    pub build_args: Vec<String>,
    /// For javac, where jglean compiles by itself.
    pub javac_args: Vec<String>,
    /// Of all sources. Without it, [`super::Encodings`] looks for that of each file.
    pub encoding: Option<Encoding>,
}

impl BuildTool {
    pub fn of(folder: &Path) -> Option<Self> {
        [Self::Maven, Self::Gradle].into_iter().find(|tool| tool.builds(folder))
    }

    pub fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => {
                &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"]
            }
        }
    }

    pub fn builds(self, folder: &Path) -> bool {
        self.build_files().iter().any(|file| folder.join(file).is_file())
    }
}

/// Whether a file says how a project is built.
pub fn is_build_file(path: &Path) -> bool {
    const ENDS: [&str; 5] =
        ["pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".versions.toml"];
    ENDS.iter().any(|it| path.to_string_lossy().ends_with(it)) || path.iter().any(|it| it == ".mvn")
}

impl BuildOptions {
    /// Takes from `other` what is not set here.
    pub fn or(self, other: &Self) -> Self {
        let list =
            |own: Vec<String>, other: &[String]| if own.is_empty() { other.to_vec() } else { own };
        Self {
            tool: self.tool.or(other.tool),
            build_args: list(self.build_args, &other.build_args),
            javac_args: list(self.javac_args, &other.javac_args),
            encoding: self.encoding.or(other.encoding),
        }
    }
}
