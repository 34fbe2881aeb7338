//! Where the good version of each test is: named by the user, or found in Git.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::progress::Progress;
use crate::prove::good::{Good, Revision, Wanted};
use crate::prove::history::{LastGood, bisect, likely_good};
use crate::run::{CloneFault, Repository};

/// What the user has said about the good version.
#[derive(Clone, Default)]
pub enum GoodChoice {
    /// `HEAD` if there are uncommitted changes, then the merge base with the default branch.
    #[default]
    Likely,
    None,
    Folder(PathBuf),
    Revision(String),
    Bisect,
}

/// A choice, as far as Git can settle it before anything runs.
pub enum GoodSource {
    None,
    Likely(Repository),
    Folder(PathBuf),
    Revision(Revision),
    Bisect(Repository),
    /// The clone cannot give what was asked for, for this reason.
    Lacking(String),
}

/// The good version of one test, or why it has none. `None` where there is nothing to say.
pub type Found = Option<Result<(Good, Option<LastGood>), String>>;

impl GoodChoice {
    /// A revision wins over a folder. With neither, a likely version is looked for.
    pub fn named(revision: Option<String>, folder: Option<PathBuf>) -> Self {
        revision.map(Self::Revision).or(folder.map(Self::Folder)).unwrap_or_default()
    }

    /// A mistake of the user's is an error. A fault of the clone costs only the cause.
    pub fn source(&self, root: &Path) -> Result<GoodSource> {
        let source = match self {
            Self::None => Ok(GoodSource::None),
            Self::Likely => Repository::around(root).map(GoodSource::Likely),
            Self::Folder(folder) => Ok(GoodSource::Folder(folder.clone())),
            Self::Revision(name) => Revision::find(root, name).map(GoodSource::Revision),
            Self::Bisect => Repository::around(root).map(GoodSource::Bisect),
        };
        match source {
            Err(error) if error.is::<CloneFault>() => Ok(GoodSource::Lacking(error.to_string())),
            Err(_) if matches!(self, Self::Likely) => Ok(GoodSource::None),
            other => other,
        }
    }
}

impl GoodSource {
    /// One entry for each of the wanted tests.
    pub fn find(&self, wanted: &Wanted, progress: &dyn Progress) -> Result<Vec<Found>> {
        let mut found: Vec<Found> = wanted.tests.iter().map(|_| None).collect();
        let all = Vec::from_iter(0..found.len());
        let failing: Vec<_> =
            all.iter().copied().filter(|&it| wanted.tests[it].1.is_bad()).collect();
        let at = |history: &LastGood, tests: &[usize]| {
            let goods = wanted.only(tests).at_revision(&history.revision, progress)?;
            let goods = goods.into_iter().map(|it| it.map(|good| (good, Some(history.clone()))));
            anyhow::Ok(Vec::from_iter(tests.iter().copied().zip(goods)))
        };
        match self {
            _ if all.is_empty() => {}
            Self::None => {}
            Self::Lacking(reason) => {
                failing.iter().for_each(|&it| found[it] = Some(Err(reason.clone())))
            }
            Self::Folder(folder) => {
                let goods = wanted.in_folder(folder, progress)?.into_iter();
                found = goods.map(|it| Some(it.map(|good| (good, None)))).collect();
            }
            Self::Revision(revision) => {
                for (test, good) in at(&LastGood::at(revision.clone()), &all)? {
                    found[test] = Some(good);
                }
            }
            Self::Bisect(repository) => {
                found.fill_with(|| Some(Err("the test does not fail".into())));
                let histories = bisect(&wanted.only(&failing), repository, progress)?;
                let mut pending = Vec::new();
                for (&test, history) in failing.iter().zip(histories) {
                    match history {
                        Ok(history) => pending.push((test, history)),
                        Err(reason) => found[test] = Some(Err(reason)),
                    }
                }
                while let Some((_, history)) = pending.first().cloned() {
                    let together = pending.extract_if(.., |it| it.1.is_same(&history));
                    for (test, good) in at(&history, &Vec::from_iter(together.map(|it| it.0)))? {
                        found[test] = Some(good);
                    }
                }
            }
            Self::Likely(_) if failing.is_empty() => {}
            Self::Likely(repository) => {
                let mut pending = failing;
                for revision in likely_good(repository, &wanted.bench.root) {
                    let goods = match revision {
                        _ if pending.is_empty() => break,
                        Ok(revision) => at(&LastGood::at(revision), &pending)?,
                        Err(error) => {
                            pending.iter().map(|&it| (it, Err(error.to_string()))).collect()
                        }
                    };
                    for (test, good) in goods {
                        keep_the_better(&mut found[test], good);
                    }
                    pending
                        .retain(|&it| !matches!(&found[it], Some(Ok((good, _))) if good.passes()));
                }
            }
        }
        Ok(found)
    }
}

/// For a version that nobody asked for. One on which the test fails too is no good version.
fn keep_the_better(known: &mut Found, older: Result<(Good, Option<LastGood>), String>) {
    *known = match older {
        // Only what builds leave behind has changed.
        Ok((good, _)) if good.version.changes.all.is_empty() => return,
        Ok((good, Some(history))) if good.run.is_ok() && !good.passes() => {
            Some(Err(format!("the test does not pass on {} either", history.revision.name)))
        }
        Err(_) if matches!(known, Some(Ok(_))) => return,
        older => Some(older),
    };
}
