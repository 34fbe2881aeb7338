//! Lists, exports and explains the literals of a workspace.
//!
//! These take the workspace as of its last scan. Scan first where the disk may have changed.

mod curate;
mod export;
mod in_file;
mod json;
mod traced;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::base::display::{counted, first_few};
use crate::base::progress::Progress;
use crate::base::setting::Setting;
use crate::sources::literals::line;
use crate::sources::literals::{self, FileFacts, Grown, Project, Record, Request, Traced};
use crate::sources::workspace::{Configs, Workspace};
use crate::testgen::randoop;

pub use crate::lang::jvm::ClassPath;
pub use crate::sources::config::ClassGlob;
pub use crate::sources::literals::{ExportedValue, Policy};
pub use curate::set_dropped;
pub use export::{ExportFormat, Exported, export, render};
pub use in_file::{ClassInFile, Described, classes_in, count, describe};
pub use traced::traced;

pub const DEFAULT_OUTPUT: &str = "randoop-literals.txt";
const UNREACHED: &str = "run Randoop with --literals-level=ALL for classes that take their literals \
    only as objects, in arrays or in a generic class";

/// Which classes to list, and how. The default is all of them, as configured.
#[derive(Default)]
pub struct Selection {
    /// Only the classes in this file or folder.
    pub path: Option<PathBuf>,
    /// Only the top-level classes that match one of these.
    pub classes: Vec<ClassGlob>,
    /// Overrides `jglean.toml`.
    pub policy: Option<Policy>,
    /// Only the classes that this can load.
    pub classpath: Option<ClassPath>,
    pub traced: Vec<Traced>,
}

/// Serializes as the JSON of `jglean literals`.
#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted by class. None is empty.
    pub records: Vec<Record>,
    /// What the user should act on.
    pub warnings: Vec<String>,
    /// What was left out by design.
    pub left_out: Vec<String>,
    /// Warnings that apply only to a file for Randoop.
    for_randoop: Vec<String>,
    /// The selected classes, for the Randoop command.
    selected: Vec<String>,
    needs_level_all: bool,
}

/// Fails if a `jglean.toml` has a mistake.
pub fn list(
    workspace: &Workspace,
    selection: &Selection,
    progress: &dyn Progress,
) -> Result<Listing> {
    progress.stage("Deriving values", None);
    let files = workspace.files(selection.path.as_deref());
    let mut listing = Listing::default();
    let requests = listing.select(workspace, &files, selection)?;
    progress.proceed()?;
    let project = Project::new(&files, &selection.traced);
    let Grown { records, unreached } = literals::grow(&project, &requests);
    listing.records = records;
    listing.for_randoop.extend(naming(UNREACHED, &unreached));
    if let Some(classpath) = &selection.classpath {
        listing.records.retain(|record| classpath.loads(&record.class));
    }
    listing.selected = requests.iter().map(|request| request.class.into()).collect();
    listing.needs_level_all = !unreached.is_empty();
    progress.proceed()?;
    Ok(listing)
}

impl Listing {
    /// The classes to grow records for, sorted by name. Notes those that get none.
    fn select<'a>(
        &mut self,
        workspace: &Workspace,
        files: &'a [Arc<FileFacts>],
        selection: &Selection,
    ) -> Result<Vec<Request<'a>>> {
        let mut configs = Configs::new(workspace);
        let mut requests = BTreeMap::new();
        let [mut tests, mut unloadable, mut repeated, mut exported_tests] =
            [const { Vec::new() }; 4];
        for file in files.iter().filter(|file| selection.covers(&file.path)) {
            let config = configs.of(&file.path)?;
            let names = file.classes.iter().map(|class| class.name.as_str());
            for class in
                names.filter(|class| selection.matches(class) && !config.excludes(&file.path))
            {
                let (config, policy) = (config.clone(), selection.policy);
                let is_rich = config.policy(policy) == Policy::Rich;
                let curation = Box::new(move |class: &str| config.curation(class, policy));
                if file.is_test && is_rich {
                    tests.push(class);
                } else if selection.classpath.as_ref().is_some_and(|path| !path.lists(class)) {
                    unloadable.push(class);
                } else if requests.insert(class, Request { class, curation }).is_some() {
                    repeated.push(class);
                } else if file.is_test && selection.classpath.is_none() {
                    exported_tests.push(class);
                }
            }
        }
        if let Some(message) =
            naming("build the project first; the class path has none of its classes", &unloadable)
                .filter(|_| requests.is_empty())
        {
            let missing = selection.classpath.iter().flat_map(ClassPath::warnings);
            bail!(missing.fold(message, |all, it| format!("{all}; {it}")));
        }
        self.warnings.extend(selection.unmatched(requests.keys().chain(&tests).chain(&unloadable)));
        self.for_randoop.extend(naming(
            "Randoop aborts unless these tests are on its class path",
            &exported_tests,
        ));
        self.warnings.extend(selection.classpath.iter().flat_map(ClassPath::warnings));
        self.warnings
            .extend(naming("merged the values of classes declared more than once", &repeated));
        self.left_out.extend(naming("test classes, which give values but get no record", &tests));
        self.left_out.extend(naming("classes that are not on the class path", &unloadable));
        Ok(requests.into_values().collect())
    }

    /// Takes out the strings that Randoop would refuse, and warns of what it will not use.
    fn fit_to_randoop(&mut self) {
        self.warnings.append(&mut self.for_randoop);
        let before = self.count();
        for record in &mut self.records {
            record.entries.retain(|entry| line::fits(&entry.value));
        }
        self.records.retain(|record| !record.entries.is_empty());
        let count = before - self.count();
        if count > 0 {
            let strings = counted(count, "string", "strings");
            self.warnings.push(format!("left out {strings} too long for Randoop"));
        }
    }

    pub fn count(&self) -> usize {
        self.records.iter().map(|record| record.entries.len()).sum()
    }

    /// Such as "12 literals for 1 class".
    pub fn summary(&self) -> String {
        let classes = counted(self.records.len(), "class", "classes");
        format!("{} for {classes}", counted(self.count(), "literal", "literals"))
    }

    /// A command that runs Randoop with this listing, once it is in `file`.
    pub fn randoop_command(&self, file: &Path, classpath: &str) -> String {
        randoop::command_line(&self.selected, file, classpath, self.needs_level_all)
    }

    /// A warning if the selected classes need others that the class path lacks.
    pub fn missing_dependencies(&self, classpath: &mut ClassPath) -> Option<String> {
        let missing: BTreeSet<_> =
            self.selected.iter().flat_map(|class| classpath.lacks_for(class)).collect();
        let message = format!(
            "add the dependencies to {}, or let `jglean randoop` ask the build; Randoop will not find",
            Setting::Classpath
        );
        naming(&message, &Vec::from_iter(missing.iter().map(String::as_str)))
    }
}

impl Selection {
    /// A warning for each glob that matches none of `classes`.
    fn unmatched<'a>(&self, classes: impl Iterator<Item = &'a &'a str> + Clone) -> Vec<String> {
        (self.classes.iter())
            .filter(|glob| !classes.clone().any(|class| glob.matches(class)))
            .map(|glob| format!("no class matches `{}`; names include the package", glob.pattern()))
            .collect()
    }

    fn covers(&self, file: &Path) -> bool {
        self.path.as_ref().is_none_or(|path| file.starts_with(path))
    }

    fn matches(&self, class: &str) -> bool {
        self.classes.is_empty() || self.classes.iter().any(|glob| glob.matches(class))
    }
}

/// A message with the first few of some classes, if there are any.
fn naming(message: &str, classes: &[&str]) -> Option<String> {
    Some(format!("{message}: {}", first_few(classes, 3)?))
}
