//! What every other module uses: text, places in it, bytes, and progress.

pub mod bytes;
pub mod decimal;
pub mod display;
pub mod framing;
pub mod overwrite;
pub mod panics;
pub mod paths;
pub mod place;
pub mod private;
pub mod progress;
pub mod setting;
pub mod text;
