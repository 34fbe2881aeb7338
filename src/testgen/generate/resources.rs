//! Tells the resources that every checkout has from those of this machine.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::base::paths::canonical;
use crate::sources::project::all_files;

pub struct Resources {
    root: PathBuf,
    /// What Git does not ignore, without the output of builds.
    shared: OnceLock<Vec<PathBuf>>,
}

impl Resources {
    pub fn under(root: &Path) -> Self {
        Self { root: root.into(), shared: OnceLock::new() }
    }

    /// Whether a file in a folder of the class path is no plain copy of one that the project shares.
    /// Then Git ignores it, or the build has filled it in, and it may hold a secret.
    pub fn is_local(&self, file: &Path) -> bool {
        let is_compilers = file.extension().is_some_and(|it| it == "class")
            || file.parent().is_some_and(|it| it.ends_with("META-INF/services"));
        if is_compilers || !canonical(file).is_ok_and(|it| it.starts_with(&self.root)) {
            return false;
        }
        let (shared, contents) =
            (self.shared.get_or_init(|| all_files(&self.root)), fs::read(file));
        let mut namesakes = shared.iter().filter(|it| it.file_name() == file.file_name());
        !namesakes.any(|it| fs::read(it).ok().as_ref() == contents.as_ref().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ignored_or_filtered_resource_is_local() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(&folder).unwrap();
        fs::write(root.join(".gitignore"), "out\nkey").unwrap();
        fs::create_dir(root.join("out")).unwrap();
        for (name, source, built, is_local) in
            [("plain", "a", "a", false), ("key", "a", "a", true), ("filled", "${A}", "a", true)]
        {
            fs::write(root.join(name), source).unwrap();
            fs::write(root.join("out").join(name), built).unwrap();
            assert_eq!(Resources::under(&root).is_local(&root.join("out").join(name)), is_local);
        }
    }
}
