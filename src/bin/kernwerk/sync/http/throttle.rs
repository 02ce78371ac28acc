//! Waits as `Retry-After` asks. The header speaks for the whole server, so all jobs wait together.

use std::{
    io::{self, IsTerminal, Write},
    sync::Mutex,
    thread,
    time::{Duration, Instant, SystemTime},
};

use kernwerk::{Error, ErrorKind, Result};
use ureq::http::header;

use super::{client::Response, header_text, lock};

const MAX_WAIT: Duration = Duration::from_secs(300);
/// Waits with no good answer in between.
const MAX_WAITS_IN_A_ROW: u32 = 10;
/// A waiting job looks this often whether another has been told to wait longer, or has given up.
const RECHECK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Throttle(Mutex<State>);

#[derive(Default)]
struct State {
    not_before: Option<Instant>,
    waits_in_a_row: u32,
    /// Set once the server has asked for too much. It gets no more requests then.
    gave_up: Option<Error>,
}

/// The wait that an answer asks for, in seconds or up to a date, unless that is none.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let text = header_text(response, header::RETRY_AFTER)?;
    let wait = match text.parse::<u128>() {
        Ok(seconds) => Duration::from_secs(seconds.try_into().unwrap_or(u64::MAX)),
        Err(_) => {
            // The server's clock need not agree with ours.
            let sent = header_text(response, header::DATE).and_then(|date| httpdate::parse_http_date(date).ok());
            let due = httpdate::parse_http_date(text).ok()?;
            due.duration_since(sent.unwrap_or_else(SystemTime::now)).ok()?
        }
    };
    (!wait.is_zero()).then_some(wait)
}

impl Throttle {
    /// Returns when a request may be sent.
    pub fn wait(&self) -> Result<()> {
        loop {
            let state = lock(&self.0);
            if let Some(error) = &state.gave_up {
                return Err(error.clone());
            }
            let Some(left) = state.time_left() else { return Ok(()) };
            drop(state);
            thread::sleep(left.min(RECHECK));
        }
    }

    /// Holds back all requests for `wait`, as `response` has asked.
    pub fn hold(&self, wait: Duration, response: &Response) {
        let request = format!("the server answers {} and asks to wait {} s", response.status(), wait.as_secs());
        let mut state = lock(&self.0);
        // Requests that were sent side by side are refused together, which is one wait.
        let is_new_wait = state.time_left().is_none();
        state.waits_in_a_row += u32::from(is_new_wait);
        if wait > MAX_WAIT {
            state.give_up(format!("{request}, but the limit is {} s", MAX_WAIT.as_secs()));
        } else if state.waits_in_a_row > MAX_WAITS_IN_A_ROW {
            state.give_up(format!("{request}, after the limit of {MAX_WAITS_IN_A_ROW} waits in a row"));
        } else {
            state.not_before = state.not_before.max(Some(Instant::now() + wait));
            if is_new_wait {
                let erase_progress_bar = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
                let _ = writeln!(io::stderr(), "{erase_progress_bar}{request}");
            }
        }
    }

    pub fn note_success(&self) {
        lock(&self.0).waits_in_a_row = 0;
    }
}

impl State {
    fn time_left(&self) -> Option<Duration> {
        self.not_before?.checked_duration_since(Instant::now())
    }

    fn give_up(&mut self, message: String) {
        self.gave_up.get_or_insert(Error::new(ErrorKind::Limit, message));
    }
}
