//! `jglean debug`.

/// Run the debug adapter on stdin and stdout, to step through a test in both directions
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  jglean debug    # your editor runs this, and names the test or the trace in `launch`"
)]
pub struct DebugArgs {}
