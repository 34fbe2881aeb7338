//! Messages and progress on stderr.

use std::io::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::base::display::printable;
use crate::base::progress::Progress;

pub fn error(message: &str) {
    labelled("error", AnsiColor::Red.on_default().bold(), message);
}

pub fn warning(message: &str) {
    labelled("warning", AnsiColor::Yellow.on_default().bold(), message);
}

pub fn status(message: &str) {
    write_line(&printable(message));
}

fn labelled(label: &str, style: Style, message: &str) {
    write_line(&format!("{style}{label}{style:#}: {}", printable(message)));
}

fn write_line(line: &str) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A progress bar that shows only on a terminal and vanishes when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        Self(ProgressBar::no_length().with_finish(indicatif::ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn stage(&self, title: &str, total: Option<u64>) {
        if self.0.is_hidden() {
            return;
        }
        let template = match total {
            Some(_) => "{msg} {bar:30} {pos}/{len}",
            None => "{spinner} {msg}",
        };
        self.0.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
        self.0.set_length(total.unwrap_or(0));
        self.0.set_position(0);
        self.0.set_message(printable(title).into_owned());
        self.0.enable_steady_tick(Duration::from_millis(100));
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }
}
