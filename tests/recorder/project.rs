//! A small project with a history.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{jglean, run, write};

pub const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId><artifactId>fence</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
    <version>4.13.2</version><scope>test</scope></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version>
    <configuration><argLine>-Xmx200m</argLine></configuration></plugin></plugins></build>
</project>";

pub fn git(root: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(root).args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
    run(git.args(arguments)).succeeded().stdout
}

pub struct GitProject {
    folder: TempDir,
}

impl GitProject {
    pub fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        git(project.root(), &["init", "--quiet"]);
        project
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, path: &str, text: &str) {
        write(self.root(), path, text);
    }

    /// Writes a file, commits all, and returns the commit.
    pub fn commit(&self, path: &str, text: &str) -> String {
        self.write(path, text);
        git(self.root(), &["add", "--all"]);
        git(self.root(), &["commit", "--quiet", "--message", path]);
        git(self.root(), &["rev-parse", "HEAD"]).trim().into()
    }

    pub fn jglean(&self, arguments: &[&str]) -> Command {
        let mut command = jglean();
        command.current_dir(self.root()).args(arguments);
        command
    }

    pub fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let entries = walkdir::WalkDir::new(self.root()).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
    }
}
