//! What a framework said about its tests, gathered from the notices of `Reporter.java`.

use crate::base::bytes::{ByteReader, Parsed};
use crate::sources::project::TestTarget;
use crate::sources::project::test_name::{same_parameters, simple_types};
use crate::traces::recording::failure;
use crate::traces::trace::Failure;

const STARTED: usize = 0;
const FINISHED: usize = 1;
const FAILED: usize = 2;

/// A test, or a class or a method that holds tests.
pub struct TestIdentity {
    pub id: String,
    /// Its class, then the classes through which the framework came to it.
    pub classes: Vec<String>,
    /// Empty for a class.
    pub method: String,
    parameters: Option<Vec<String>>,
    /// The number that the framework's reports give to a first row.
    pub first_row: usize,
    /// Whether the later tests of its class may lean on it.
    is_ordered: bool,
}

/// One run of a test or of one of its rows, or else a failure or a skip outside any test.
pub struct Episode {
    pub subject: TestIdentity,
    pub is_open: bool,
    pub failures: Vec<Failure>,
    /// Whether the stack overflowed before a failure, even if the program caught that.
    pub has_overflowed: bool,
    pub skipped: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Notice {
    pub episode: usize,
    pub opens: bool,
    pub closes: bool,
}

#[derive(Default)]
pub struct Episodes {
    pub all: Vec<Episode>,
    pub notices: Vec<Option<Notice>>,
}

impl TestIdentity {
    pub fn read(reader: &mut ByteReader<'_>) -> Parsed<Self> {
        Ok(Self {
            id: reader.text()?,
            classes: reader.list(ByteReader::text)?,
            method: reader.text()?,
            parameters: Some(reader.text()?).filter(|it| it != "?").map(|it| simple_types(&it)),
            first_row: reader.count()?,
            is_ordered: reader.count()? > 0,
        })
    }

    pub fn is(&self, target: &TestTarget) -> bool {
        let parameters = target.name.parameters.as_ref().zip(self.parameters.as_ref());
        self.is_in_class_of(target)
            && self.method == target.name.method
            && parameters.is_none_or(|(written, reported)| same_parameters(written, reported))
    }

    pub fn is_in_class_of(&self, target: &TestTarget) -> bool {
        // A target without a method stands for the nested classes too.
        let is_own = |class: &String| {
            let nested = class.strip_prefix(&target.name.class);
            nested.is_some_and(|it| {
                it.is_empty() || it.starts_with('$') && target.name.method.is_empty()
            })
        };
        self.classes.first().is_some_and(is_own) && self.classes.contains(&target.runner)
    }

    pub fn is_needed_by(&self, target: &TestTarget) -> bool {
        self.is_named_by(target)
            || self.is_ordered && self.is_in_class_of(target) && !self.is(target)
    }

    /// Whether the target's source says that this must run first.
    pub fn is_named_by(&self, target: &TestTarget) -> bool {
        self.is_in_class_of(target)
            && self.method != target.name.method
            && (target.needs.groups || target.needs.methods.contains(&self.method))
    }

    /// Whether this is the test's class or a class around it.
    pub fn holds(&self, target: &TestTarget) -> bool {
        let is_around = |class: &String| {
            *class == target.runner
                || target
                    .name
                    .class
                    .strip_prefix(class)
                    .is_some_and(|it| it.is_empty() || it.starts_with('$'))
        };
        self.method.is_empty() && self.classes.first().is_some_and(is_around)
    }

    pub fn is_same_test(&self, other: &Self) -> bool {
        (&self.classes, &self.method, &self.parameters)
            == (&other.classes, &other.method, &other.parameters)
    }
}

impl Episodes {
    pub fn add_notice(&mut self, reader: &mut ByteReader<'_>) -> Parsed<()> {
        let (subject, kind) = (TestIdentity::read(reader)?, reader.count()?);
        let open = self.all.iter().rposition(|it| it.is_open && it.subject.id == subject.id);
        let open = open.filter(|_| kind != STARTED);
        if open.is_none() && kind == FINISHED {
            self.notices.push(None);
            return Ok(());
        }
        let index = open.unwrap_or(self.all.len());
        if open.is_none() {
            self.all.push(Episode {
                subject,
                is_open: kind == STARTED,
                failures: Vec::new(),
                has_overflowed: false,
                skipped: None,
            });
        }
        let episode = &mut self.all[index];
        match kind {
            STARTED => {}
            FINISHED => episode.is_open = false,
            FAILED => {
                // A runner that wraps another reports the same failure twice.
                let failure = failure::read(reader)?;
                episode.has_overflowed |= reader.count()? > 0;
                if episode
                    .failures
                    .last()
                    .is_none_or(|it| *it != failure || it.stack != failure.stack)
                {
                    episode.failures.push(failure);
                }
            }
            _ => episode.skipped = Some(reader.text()?),
        }
        self.notices.push(Some(Notice {
            episode: index,
            opens: open.is_none(),
            closes: !episode.is_open,
        }));
        Ok(())
    }
}
