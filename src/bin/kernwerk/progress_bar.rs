//! A one-line progress bar on stderr, for terminals only.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use kernwerk::Progress;

const WIDTH: usize = 30;
/// A job that ends sooner shows no bar.
const FIRST_DRAW: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const ERASE_TO_LINE_END: &str = "\x1b[K";

pub struct ProgressBar {
    /// `None` if the bar is never shown.
    next_draw: Cell<Option<Instant>>,
    showing: Cell<bool>,
}

impl ProgressBar {
    pub fn new() -> Self {
        let next_draw = io::stderr().is_terminal().then(|| Instant::now() + FIRST_DRAW);
        Self { next_draw: Cell::new(next_draw), showing: Cell::new(false) }
    }

    pub fn draw(&self, progress: Progress) {
        let now = Instant::now();
        if self.next_draw.get().is_none_or(|due| now < due) {
            return;
        }
        self.next_draw.set(Some(now + REDRAW));
        self.showing.set(true);
        let filled = "#".repeat((progress.fraction * WIDTH as f64) as usize);
        let left = progress.time_left.map(|time| format!(", {} left", roughly(time))).unwrap_or_default();
        let line = format!("\r[{filled:<WIDTH$}] {:5.1}%{left}{ERASE_TO_LINE_END}", 100.0 * progress.fraction);
        let _ = io::stderr().write_all(line.as_bytes());
    }

    pub fn clear(&self) {
        if self.showing.replace(false) {
            let _ = write!(io::stderr(), "\r{ERASE_TO_LINE_END}");
        }
    }
}

fn roughly(time: Duration) -> String {
    match time.as_secs() {
        seconds @ 0..60 => format!("{} s", seconds + 1),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ 3600..86_400 => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{} d {} h", seconds / 86_400, seconds % 86_400 / 3600),
    }
}
