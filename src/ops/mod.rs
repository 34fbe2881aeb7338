//! What a user can ask for. The command line and the server are thin fronts over this.

pub mod check;
pub mod literals;
pub mod record;
pub mod traces;
