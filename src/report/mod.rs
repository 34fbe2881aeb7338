//! Explanations and steps as text and as HTML. Whatever came from a user's files stays text.

mod html;
mod marks;
mod state;
mod steps;
mod terminal;

pub use html::html;
pub use state::{flow_text, state_text};
pub use steps::{pairs_text, steps_json, steps_text};
pub use terminal::terminal;
