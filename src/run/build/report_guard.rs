//! The safety net for a Maven that does not load our extension, and so overwrites the user's reports.
//!
//! Before the build, the reports of the classes that are to run are copied into a journal. The first
//! new contents of each are taken for our build's, and noted there too. Afterwards, or in the next
//! run if this one is killed, a report is put back only if it still has those contents. So what
//! another build writes stays. Whoever touches the journal holds the [`BuildTurn`].

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use super::Build;
use super::maven_extension::REPORTS_PROPERTY;
use super::turn::BuildTurn;
use crate::base::private;
use crate::run::process::POLL;
use crate::sources::project::TestTarget;

/// Beside the reports, so that every later run finds it and `mvn clean` removes it with them.
const JOURNAL: &str = "target/.jglean-reports";
/// The paths of the reports. Its time of change is when we last looked at them.
const INDEX: &str = "index.json";
/// A report that was written this soon after our last look may have come just before a kill.
const UNSEEN: Duration = Duration::from_secs(1);

/// Surefire lists a JVM's properties in its report, which shows whose build that was.
const ANY_JVMS_PROPERTY: &str = "sun.java.command";

struct ReportJournal {
    folder: PathBuf,
    reports: Vec<GuardedReport>,
}

struct GuardedReport {
    path: PathBuf,
    /// Copies in the journal, each of which may be missing: the user's report, and our build's.
    users: PathBuf,
    ours: PathBuf,
}

/// Does `work`, which runs the build. It needs no guard from when the folder `elsewhere` exists.
pub fn guarded<T>(
    build: &Build,
    targets: &[TestTarget],
    elsewhere: &Path,
    work: impl FnOnce() -> T,
) -> T {
    let (paths, output) = (reports_of(build, targets), build.root.join("target"));
    let (journal, had_output) = (ReportJournal::new(&build.root, &paths), output.exists());
    let has_begun = journal.begin(&paths).is_ok();
    let (running, ended) = mpsc::channel();
    let result = thread::scope(|scope| {
        // The watch ends when this is dropped.
        let _running: Sender<()> = running;
        scope.spawn(move || {
            if has_begun {
                journal.watch(&ended, elsewhere);
            }
            journal.remove();
        });
        work()
    });
    if !had_output {
        // This fails if the build has put anything there.
        let _ = fs::remove_dir(output);
    }
    result
}

/// Puts back what a run that was killed has left overwritten.
pub fn repair(root: &Path, _: &BuildTurn) {
    let index = root.join(JOURNAL).join(INDEX);
    let paths = fs::read(&index).ok().and_then(|it| serde_json::from_slice(&it).ok());
    let journal = ReportJournal::new(root, &paths.unwrap_or_default());
    if let Some(last_look) = modified(&index) {
        for report in &journal.reports {
            if modified(&report.path).is_some_and(|it| it <= last_look + UNSEEN) {
                let _ = report.look();
            }
        }
        journal.undo();
    }
    journal.remove();
}

/// The files that Surefire and Failsafe write for these tests, relative to the build's root.
fn reports_of(build: &Build, targets: &[TestTarget]) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    for target in targets {
        let module = build.module_of(&target.file);
        let output = module.strip_prefix(&build.root).unwrap_or(module).join("target");
        let mut names = vec!["failsafe-summary.xml".into(), "testng-results.xml".into()];
        for class in [target.runner.as_str(), &target.name.class, "TestSuite"] {
            names.push(format!("TEST-{class}.xml"));
            names.extend([format!("{class}.txt"), format!("{class}-output.txt")]);
        }
        // A POM may name another folder, which then has the class's report already.
        let report = format!("TEST-{}.xml", target.runner);
        let all = fs::read_dir(module.join("target")).into_iter().flatten().flatten();
        let named = all.filter(|it| it.path().join(&report).is_file()).map(|it| it.file_name());
        for folder in named.chain(["surefire-reports".into(), "failsafe-reports".into()]) {
            paths.extend(names.iter().map(|name| output.join(&folder).join(name)));
        }
    }
    paths
}

impl ReportJournal {
    fn new(root: &Path, paths: &BTreeSet<PathBuf>) -> Self {
        let folder = root.join(JOURNAL);
        let report = |(number, path): (usize, &PathBuf)| GuardedReport {
            path: root.join(path),
            users: folder.join(format!("{number}.users")),
            ours: folder.join(format!("{number}.ours")),
        };
        Self { reports: paths.iter().enumerate().map(report).collect(), folder }
    }

    /// The index comes last, since a journal without it is never acted on.
    fn begin(&self, paths: &BTreeSet<PathBuf>) -> io::Result<()> {
        fs::create_dir_all(self.folder.parent().unwrap_or(&self.folder))?;
        private::create_folder(&self.folder)?;
        for report in self.reports.iter().filter(|it| it.path.is_file()) {
            fs::copy(&report.path, &report.users)?;
            set_modified(&report.users, report.path.metadata()?.modified()?)?;
        }
        fs::write(self.folder.join(INDEX), serde_json::to_vec(paths)?)
    }

    fn watch(&self, ended: &Receiver<()>, elsewhere: &Path) {
        loop {
            let has_ended = ended.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout);
            if elsewhere.exists() {
                return;
            }
            self.look();
            if has_ended {
                return self.undo();
            }
        }
    }

    /// A report that cannot be read or noted is left as it is, here and in `undo`.
    fn look(&self) {
        for report in &self.reports {
            let _ = report.look();
        }
        let _ = set_modified(&self.folder.join(INDEX), SystemTime::now());
    }

    fn undo(&self) {
        for report in &self.reports {
            let _ = report.undo();
        }
    }

    fn remove(&self) {
        let _ = fs::remove_file(self.folder.join(INDEX));
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl GuardedReport {
    fn look(&self) -> io::Result<()> {
        let (facts, old) = (self.path.metadata()?, self.users.metadata().ok());
        let written = facts.modified()?;
        let is_old =
            old.is_some_and(|it| it.len() == facts.len() && it.modified().ok() == Some(written));
        if is_old || self.ours.metadata().is_ok_and(|it| it.len() >= facts.len()) {
            return Ok(());
        }
        // A report is written piece by piece, so one that has only grown is still the same.
        let contents = fs::read(&self.path)?;
        if contents.starts_with(&fs::read(&self.ours).unwrap_or_default()) {
            fs::write(&self.ours, contents)?;
        }
        Ok(())
    }

    fn undo(&self) -> io::Result<()> {
        let contents = fs::read(&self.path)?;
        let lists = |name: &str| memchr::memmem::find(&contents, name.as_bytes()).is_some();
        let is_ours = match lists(ANY_JVMS_PROPERTY) {
            true => lists(REPORTS_PROPERTY),
            false => fs::read(&self.ours)? == contents,
        };
        if !is_ours {
            Ok(())
        } else if self.users.exists() {
            fs::rename(&self.users, &self.path)
        } else {
            fs::remove_file(&self.path)
        }
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A journal of the reports `old` and `new`, of which only the first exists.
    fn begun(root: &Path) -> ReportJournal {
        fs::write(root.join("old"), "the user's").unwrap();
        set_modified(&root.join("old"), SystemTime::UNIX_EPOCH).unwrap();
        let paths = BTreeSet::from(["old", "new"].map(PathBuf::from));
        let journal = ReportJournal::new(root, &paths);
        journal.begin(&paths).unwrap();
        journal
    }

    fn write_both(root: &Path, text: &str) {
        ["old", "new"].iter().for_each(|name| fs::write(root.join(name), text).unwrap());
    }

    fn repaired(root: &Path) -> [Option<String>; 2] {
        repair(root, &BuildTurn::if_free(root).unwrap());
        assert!(!root.join(JOURNAL).exists());
        ["old", "new"].map(|name| fs::read_to_string(root.join(name)).ok())
    }

    #[test]
    fn what_a_killed_run_wrote_is_undone() {
        let root = tempfile::tempdir().unwrap();
        let journal = begun(root.path());
        for piece in ["", "our", "ours"] {
            write_both(root.path(), piece);
            journal.look();
        }
        assert_eq!(repaired(root.path()), [Some("the user's".into()), None]);
        assert_eq!(modified(&root.path().join("old")), Some(SystemTime::UNIX_EPOCH));
    }

    #[test]
    fn what_another_build_wrote_stays() {
        let later = ["ours", "a later build's"];
        let named = ["<property name='sun.java.command'/>"];
        for texts in [&later[..], &named] {
            let root = tempfile::tempdir().unwrap();
            let journal = begun(root.path());
            for text in texts {
                write_both(root.path(), text);
                journal.look();
            }
            let last = texts.last().map(|it| it.to_string());
            assert_eq!(repaired(root.path()), [last.clone(), last]);
        }
    }

    #[test]
    fn what_was_written_long_after_a_kill_stays() {
        let root = tempfile::tempdir().unwrap();
        let journal = begun(root.path());
        set_modified(&journal.folder.join(INDEX), SystemTime::UNIX_EPOCH).unwrap();
        write_both(root.path(), "later");
        assert_eq!(repaired(root.path()), [Some("later".into()), Some("later".into())]);
    }
}
