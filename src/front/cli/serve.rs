//! `jglean serve`.

/// Run the language server on stdin and stdout
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  jglean serve --stdio    # your editor runs this; logs go to stderr"
)]
pub struct ServeArgs {
    /// Changes nothing: stdio is the only transport, but many editors pass this flag
    #[arg(long)]
    stdio: bool,
}
