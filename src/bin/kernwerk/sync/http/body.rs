//! The body of an answer, as it comes over the network.

use std::{
    io::{self, Read},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use kernwerk::Result;
use ureq::{BodyReader, http::header};

use super::{client::Response, header_text, transient};

/// In bytes a second. A body that trickles more slowly counts as stalled.
const MIN_RATE: u64 = 1024;

pub fn is_gzipped(response: &Response) -> bool {
    let coding = header_text(response, header::CONTENT_ENCODING).unwrap_or_default();
    coding.eq_ignore_ascii_case("gzip") || coding.eq_ignore_ascii_case("x-gzip")
}

/// Counts the bytes of a body, and fails once they are more than a timeout behind [`MIN_RATE`].
pub struct Metered<'a> {
    body: BodyReader<'static>,
    deadline: Instant,
    counter: &'a AtomicU64,
}

impl<'a> Metered<'a> {
    pub fn new(response: Response, timeout: Duration, counter: &'a AtomicU64) -> Self {
        Self { body: response.into_body().into_reader(), deadline: Instant::now() + timeout, counter }
    }

    /// Fills the start of `room`. What has arrived before a timeout or a dropped connection counts.
    pub fn fill(mut self, room: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < room.len() {
            match self.read(&mut room[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(_) if filled > 0 => break,
                Err(cause) => return Err(transient(cause)),
            }
        }
        Ok(filled)
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "timeout: the server sends too slowly"));
        }
        let count = self.body.read(room)?;
        self.counter.fetch_add(count as u64, Relaxed);
        self.deadline += Duration::from_secs_f64(count as f64 / MIN_RATE as f64);
        Ok(count)
    }
}
