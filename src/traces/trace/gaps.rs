//! What a recording leaves out, and where the threads stood if the test did not end.

use super::{NodeId, SiteId, StackFrame, StepId, Trace};

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The head of the loop, or the start of the method.
    pub site: SiteId,
    /// The step that stands for the turns, once they have ended.
    pub step: Option<StepId>,
    pub omitted: Omitted,
}

#[derive(Clone, Copy, Debug)]
pub enum Omitted {
    /// `count` is `None` if the loop never ended, and an abrupt end is a throw or a return.
    Turns {
        number: usize,
        count: Option<usize>,
        is_abrupt: bool,
    },
    Calls,
    /// All that came after this site.
    Rest,
}

/// The innermost call of a thread that had not returned when the recording ended.
#[derive(Clone, Copy, Debug)]
pub struct OpenCall {
    pub step: StepId,
    /// Depends on what the library call that it waits for was given.
    pub awaited: Option<NodeId>,
    /// False if it went on unrecorded.
    pub is_recorded: bool,
}

/// A thread at the moment when jglean stopped the test.
#[derive(Clone, Debug)]
pub struct ThreadStop {
    pub name: String,
    pub activity: Activity,
    /// The thread that holds the lock which this one wants.
    pub lock_owner: Option<String>,
    /// Innermost first, with the frames of libraries.
    pub stack: Vec<StackFrame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Running,
    /// Waiting with a time limit.
    Sleeping,
    Waiting,
}

impl Trace {
    /// The frames in traced classes.
    pub fn own_frames<'f>(&self, stack: &'f [StackFrame]) -> impl Iterator<Item = &'f StackFrame> {
        let is_traced =
            |class| self.symbols.find(class).is_some_and(|it| self.classes.contains_key(&it));
        stack.iter().filter(move |frame| frame.line > 0 && is_traced(&frame.class))
    }

    /// How many turns of a loop a step stands for, if it ends a gap.
    pub fn turns_left_out_at(&self, step: StepId) -> Option<usize> {
        match self.gaps.iter().find(|gap| gap.step == Some(step))?.omitted {
            Omitted::Turns { count, .. } => count,
            _ => None,
        }
    }

    /// One note for all gaps. Those of one loop are added up.
    pub fn note_on_gaps(&self) -> Option<String> {
        const MAX_LISTED: usize = 8;
        let mut parts: Vec<(SiteId, Omitted)> = Vec::new();
        for gap in &self.gaps {
            match (parts.iter_mut().find(|it| it.0 == gap.site), gap.omitted) {
                (Some((_, Omitted::Turns { count: sum, .. })), Omitted::Turns { count, .. }) => {
                    *sum = sum.zip(count).map(|(sum, count)| sum.saturating_add(count));
                }
                (Some((_, Omitted::Calls)), Omitted::Calls) => {}
                _ => parts.push((gap.site, gap.omitted)),
            }
        }
        let word = |&(site, omitted): &(SiteId, Omitted)| {
            let site = &self.sites[site];
            let (class, line) = (&self.symbols[site.class], site.line);
            match omitted {
                Omitted::Turns { count: Some(count), .. } => {
                    format!("{count} turns of the loop at {class}:{line}")
                }
                Omitted::Turns { .. } => format!("the further turns of the loop at {class}:{line}"),
                Omitted::Calls if self.symbols[site.method].starts_with("lambda$") => {
                    format!("the later calls of the lambda at {class}:{line}")
                }
                Omitted::Calls => {
                    format!("the later calls of {class}.{}", &self.symbols[site.method])
                }
                Omitted::Rest => format!("all that came after {class}:{line}"),
            }
        };
        let more = parts.len().checked_sub(MAX_LISTED).filter(|&it| it > 0);
        let mut words: Vec<String> = parts.iter().skip(more.unwrap_or(0)).map(word).collect();
        words.extend(more.map(|more| format!("parts of {more} earlier loops or recursions")));
        (!words.is_empty()).then(|| format!("left out of the recording: {}", words.join("; ")))
    }
}
