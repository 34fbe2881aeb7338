//! Explanations and steps as text, Markdown and HTML. Whatever came from a user's files stays text.

mod brief;
mod cause;
mod differences;
mod failures;
mod html;
mod markdown;
mod marks;
mod state;
mod steps;
mod story;
mod terminal;
mod verdicts;

pub use brief::{brief, brief_list};
pub use differences::{differences_markdown, differences_summary, differences_text};
pub use failures::{Failures, terminal_end, terminal_entry, terminal_list};
pub use html::{html, html_list};
pub use markdown::markdown;
pub use state::{flow_text, state_text};
pub use steps::{StepFilter, pairs_text, steps_json, steps_text};
pub use story::answer_text;
use terminal::terminal;
pub use verdicts::{VerdictLog, verdicts_json};
