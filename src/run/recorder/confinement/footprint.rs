//! What a run did outside its JVM.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::bytes::{ByteReader, Parsed};
use crate::base::paths::canonical;

/// Each does more harm than those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileChange {
    /// Fails or does nothing if the file is there.
    Create,
    Append,
    Write,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Act {
    /// The path has no symbolic links.
    File(FileChange, PathBuf),
    Listen(String),
    Connect(String),
    /// Runs the program of this name, or does what that program does.
    Command(String),
    /// Loads a class of the JDK that would not take its probes, so that any act may follow unseen.
    Unwatched,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint(BTreeSet<Act>);

impl Act {
    /// Reads what `Confinement.java` sends.
    pub fn read(reader: &mut ByteReader<'_>) -> Parsed<Self> {
        let (kind, target) = (reader.text()?, reader.text()?);
        let path = Path::new(&target);
        Ok(match kind.as_str() {
            "CREATE" => Self::File(FileChange::Create, resolved(path)),
            "APPEND" => Self::File(FileChange::Append, resolved(path)),
            "WRITE" => Self::File(FileChange::Write, resolved(path)),
            "DELETE" => Self::File(FileChange::Delete, link_itself(path)),
            "LISTEN" => Self::Listen(target),
            "CONNECT" => Self::Connect(target),
            "COMMAND" => Self::Command(target),
            _ => return Err(reader.damage("an unknown act")),
        })
    }
}

/// Completes "it tried to".
impl fmt::Display for Act {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(FileChange::Create, path) => write!(out, "create {}", path.display()),
            Self::File(FileChange::Delete, path) => write!(out, "delete {}", path.display()),
            Self::File(_, path) => write!(out, "write to {}", path.display()),
            Self::Listen(address) => write!(out, "listen on {address}"),
            Self::Connect(address) => write!(out, "connect to {address}"),
            Self::Command(program) => write!(out, "run `{program}`"),
            Self::Unwatched => write!(out, "use a part of this JDK that jglean cannot watch"),
        }
    }
}

impl Footprint {
    pub fn add(&mut self, act: Act) {
        self.0.insert(act);
    }

    /// Whether an act would have effects that no confinement can see or limit.
    pub fn would_escape(&self, act: &Act) -> bool {
        match act {
            Act::File(..) | Act::Listen(_) => false,
            Act::Connect(address) => !self.0.contains(&Act::Listen(address.clone())),
            Act::Command(_) | Act::Unwatched => true,
        }
    }

    /// The processes that it started, and the servers that it reached but had not started.
    pub fn escapes(&self) -> impl Iterator<Item = &Act> {
        self.0.iter().filter(|act| self.would_escape(act))
    }

    /// Whether it did this to a file, or something worse.
    pub fn has(&self, change: FileChange, path: &Path) -> bool {
        let all = [FileChange::Create, FileChange::Append, FileChange::Write, FileChange::Delete];
        let did = |done: &FileChange| self.0.contains(&Act::File(*done, path.into()));
        all.iter().filter(|&&done| done >= change).any(did)
    }

    /// The files and folders that it made, wrote or deleted.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .filter_map(|act| if let Act::File(_, path) = act { Some(&**path) } else { None })
    }

    /// The files and folders that it made or wrote.
    pub fn written(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|act| match act {
            Act::File(change, path) if *change != FileChange::Delete => Some(path.as_path()),
            _ => None,
        })
    }
}

impl FromIterator<Act> for Footprint {
    fn from_iter<I: IntoIterator<Item = Act>>(acts: I) -> Self {
        Self(acts.into_iter().collect())
    }
}

/// Follows links and `..` as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    for existing in path.ancestors() {
        if let Ok(real) = canonical(existing)
            && let Ok(rest) = path.strip_prefix(existing)
        {
            return real.components().chain(rest.components()).collect();
        }
    }
    path.into()
}

/// Deleting a link leaves what it points to.
fn link_itself(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => resolved(folder).join(name),
        None => resolved(path),
    }
}
