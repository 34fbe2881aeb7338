//! What a message can ask the user to set. Each front has names of its own for these.

use std::fmt;
use std::sync::OnceLock;

/// Displays as the running front names it.
#[derive(Clone, Copy)]
pub enum Setting {
    Against,
    Budget,
    BuildArgs,
    Classpath,
    ConfirmOutside,
    FixedTrace,
    Force,
    Json,
    MaxSteps,
    Repeat,
    Root,
    Test,
    Timeout,
}

/// A front's verb for giving a setting, and its name for it. `None` keeps those of the command line.
pub type Spelling = fn(Setting) -> Option<(&'static str, &'static str)>;

/// A process has one front, so messages need not carry it along.
static SPELLING: OnceLock<Spelling> = OnceLock::new();

/// The settings that the texts of a trace file name.
const STORED: [Setting; 2] = [Setting::MaxSteps, Setting::Timeout];

/// A front calls this before it does any work.
pub fn spell_with(spelling: Spelling) {
    SPELLING.get_or_init(|| spelling);
}

/// A trace file names settings by their flags, whichever front wrote it.
pub fn to_stored(text: &str) -> String {
    STORED.iter().fold(text.into(), |text, it| text.replace(it.words().1, it.flag()))
}

pub fn from_stored(text: String) -> String {
    STORED.iter().fold(text, |text, it| text.replace(it.flag(), it.words().1))
}

impl Setting {
    /// Such as `pass --classpath`.
    pub fn advice(self) -> String {
        let (verb, name) = self.words();
        format!("{verb} {name}")
    }

    fn words(self) -> (&'static str, &'static str) {
        SPELLING.get().and_then(|spelling| spelling(self)).unwrap_or(("pass", self.flag()))
    }

    fn flag(self) -> &'static str {
        match self {
            Self::Against => "--against",
            Self::Budget => "--budget",
            Self::BuildArgs => "--build-arg",
            Self::Classpath => "--classpath",
            Self::ConfirmOutside => "--confirm",
            Self::FixedTrace => "--fixed",
            Self::Force => "--force",
            Self::Json => "--format json",
            Self::MaxSteps => "--max-steps",
            Self::Repeat => "--repeat",
            Self::Root => "--root",
            Self::Test => "--test",
            Self::Timeout => "--timeout",
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.words().1)
    }
}
