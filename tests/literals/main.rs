//! `jglean literals` and `jglean check`, through the built binary.

mod check;
mod config;
mod encodings;
mod export;
mod files;
mod hostile;
mod randoop;
mod reading;
mod rich;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::Outcome;

/// A temporary folder of sources, in which commands run.
struct Project(tempfile::TempDir);

/// For each class, its `type:value` lines and the origin of each.
type Listing = BTreeMap<String, BTreeMap<String, String>>;

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        support::write(self.root(), path, contents)
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root().join(path)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = support::jglean();
        command.current_dir(self.root()).args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        support::run(&mut self.command(arguments))
    }

    fn list(&self, arguments: &str) -> Listing {
        listing(self.run(&format!("literals --format json {arguments}")))
    }

    /// Each class with its written values, on one line.
    fn written(&self) -> String {
        brief(&self.list("--policy written"))
    }
}

fn listing(outcome: Outcome) -> Listing {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let json = outcome.json();
    let classes = json["classes"].as_array().unwrap().iter().map(|class| {
        let literals = class["literals"].as_array().unwrap().iter();
        let lines = literals.map(|it| {
            (format!("{}:{}", text(&it["type"]), text(&it["value"])), text(&it["origin"]))
        });
        (text(&class["name"]), lines.collect())
    });
    classes.collect()
}

fn brief(listing: &Listing) -> String {
    let classes = listing.iter().map(|(class, lines)| {
        format!("{class} {}", lines.keys().cloned().collect::<Vec<_>>().join(" "))
    });
    classes.collect::<Vec<_>>().join("; ")
}
