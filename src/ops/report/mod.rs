//! Explanations and steps as text and as HTML. Whatever came from a user's files stays text.

pub mod cause;
mod failures;
mod html;
mod marks;
mod state;
mod steps;
mod story;
mod terminal;

pub use failures::{Failures, terminal_end, terminal_entry, terminal_list};
pub use html::{html, html_list};
pub use state::{flow_text, state_text};
pub use steps::{StepFilter, pairs_text, steps_json, steps_text};
pub use story::answer_text;
use terminal::terminal;
