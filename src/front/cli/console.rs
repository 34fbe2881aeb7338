//! Messages and progress on stderr.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

use crate::base::display::printable;
use crate::base::progress::Progress;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn error(message: &str) {
    labelled("error", AnsiColor::Red.on_default().bold(), message);
}

pub fn warning(message: &str) {
    labelled("warning", AnsiColor::Yellow.on_default().bold(), message);
}

pub fn status(message: &str) {
    write_line(&printable(message));
}

/// Turns on what `--verbose` asks for.
pub fn log_details() {
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), tracing::Level::DEBUG);
    let log =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_timer(Uptime::default());
    tracing_subscriber::registry()
        .with(log.with_target(false).with_level(false))
        .with(only_ours)
        .init();
}

/// The first Ctrl-C cancels, and calls `then`. The second ends the process. Only the first call counts.
pub fn on_interrupt(then: impl Fn() + Send + 'static) {
    const KILLED_BY_INTERRUPT: i32 = 130;
    let _ = ctrlc::set_handler(move || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(KILLED_BY_INTERRUPT);
        }
        then();
    });
}

fn labelled(label: &str, style: Style, message: &str) {
    write_line(&format!("{style}{label}{style:#}: {}", printable(message)));
}

fn write_line(line: &str) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A progress bar that shows only on a terminal and vanishes when dropped.
pub struct Bar {
    bar: ProgressBar,
    /// The stages that have had their line, if they are to get one.
    logged: Option<Mutex<Vec<String>>>,
}

impl Bar {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length().with_finish(indicatif::ProgressFinish::AndClear);
        Self { bar, logged: None }
    }

    /// Turns Ctrl-C into a cancellation, so that processes and temporary files get cleaned up.
    pub fn interruptible() -> Self {
        on_interrupt(|| {});
        Self::new()
    }

    /// The same for work that can take minutes. Where stderr is no terminal, each stage gets a line.
    pub fn logging() -> Self {
        Self { logged: Some(Mutex::default()), ..Self::interruptible() }
    }

    /// Hides the bar until the next stage, and lets every stage have its line again.
    pub fn rest(&self) {
        self.bar.disable_steady_tick();
        self.bar.finish_and_clear();
        if let Some(mut logged) = self.logged.as_ref().and_then(|it| it.lock().ok()) {
            logged.clear();
        }
    }

    /// Writes to stdout, with the bar out of the way.
    pub fn print(&self, text: &str) -> std::io::Result<()> {
        self.bar.suspend(|| anstream::stdout().write_all(text.as_bytes()))
    }
}

impl Progress for Bar {
    fn stage(&self, title: &str, total: Option<u64>) {
        if self.bar.is_hidden() {
            let logged = self.logged.as_ref().and_then(|it| it.lock().ok());
            if let Some(mut logged) = logged.filter(|it| it.iter().all(|known| known != title)) {
                logged.push(title.into());
                status(&format!("jglean: {title}"));
            }
            return;
        }
        let template = match total {
            Some(_) => "{msg} {bar:30} {pos}/{len}",
            None => "{spinner} {msg}",
        };
        self.bar
            .set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
        self.bar.set_length(total.unwrap_or(0));
        self.bar.reset();
        self.bar.set_message(printable(title).into_owned());
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    fn is_cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
