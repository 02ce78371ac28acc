//! Ranges of files from a static HTTP(S) server.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use kernwerk::{Error, ErrorKind, Result};
use ureq::{
    Agent, Body,
    http::Response,
    tls::{PemItem, RootCerts, TlsConfig},
};

const LARGEST_MANIFEST: u64 = 4 << 30;
/// Whole files that are kept from a server that ignores ranges.
const SPOOLS: usize = 32;
/// A whole file may take as long as it would at this many bytes a second.
const SLOWEST_RATE: u64 = 32 << 10;

type Spool = Arc<Mutex<Option<File>>>;

pub struct Server {
    agent: Agent,
    /// The folder's URL, and its query.
    base: (String, String),
    timeout: Duration,
    spools: Mutex<VecDeque<(String, Spool)>>,
    spool_folder: PathBuf,
}

fn passing(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, cause.to_string())
}

fn escape(path: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes().map(|byte| if plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }).collect()
}

impl Server {
    pub fn new(url: &str, timeout: Duration, jobs: usize, spool_folder: PathBuf) -> Result<Self> {
        let mut tls = TlsConfig::builder();
        if let Some(path) = std::env::var_os("SSL_CERT_FILE").map(PathBuf::from) {
            let text = std::fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
            let certificate =
                |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
            tls = tls.root_certs(RootCerts::new_with_certs(
                &ureq::tls::parse_pem(&text).filter_map(certificate).collect::<Vec<_>>(),
            ));
        }
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(10).tls_config(tls.build());
        let config = config
            .https_only(url[..6].eq_ignore_ascii_case("https:"))
            .max_idle_connections(jobs + 1)
            .max_idle_connections_per_host(jobs + 1);
        let wait = Some(timeout);
        let agent = config
            .timeout_resolve(wait)
            .timeout_connect(wait)
            .timeout_send_request(wait)
            .timeout_recv_response(wait)
            .build()
            .into();
        let (folder, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = (folder.trim_end_matches('/').replace(' ', "%20"), query.to_owned());
        Ok(Self { agent, base, timeout, spools: Mutex::default(), spool_folder })
    }

    /// Asks for bytes from a file, or for all of it, which may have up to `size` bytes.
    fn get(&self, path: &str, range: Option<(u64, u64)>, size: u64) -> Result<Response<Body>> {
        let mut request = self
            .agent
            .get(format!("{}/{}{}", self.base.0, escape(path), self.base.1))
            .header("Accept-Encoding", "identity");
        if let Some((first, last)) = range {
            request = request.header("Range", format!("bytes={first}-{last}"));
        }
        let allowed = self.timeout + Duration::from_secs(size / SLOWEST_RATE);
        let response = request.config().timeout_recv_body(Some(allowed)).build().call().map_err(passing)?;
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            408 | 429 | 500.. => Err(passing(format_args!("the server answers {}", response.status()))),
            _ => Err(Error::new(ErrorKind::InvalidData, format!("the server answers {}", response.status()))),
        }
    }

    pub fn manifest(&self, name: &str) -> Result<Vec<u8>> {
        let mut response = self.get(name, None, 0)?;
        // Only the answer tells how much time a large manifest needs.
        if let Some(size @ 1_000_000..) = response.body().content_length() {
            response = self.get(name, None, size.min(LARGEST_MANIFEST))?;
        }
        response.body_mut().with_config().limit(LARGEST_MANIFEST).read_to_vec().map_err(passing)
    }

    /// Fills the start of `room` with bytes of a file of `length`.
    pub fn fetch(&self, path: &str, length: u64, offset: u64, room: &mut [u8]) -> Result<usize> {
        if let Some(spool) = self.spool(path, offset == 0 && room.len() as u64 == length, false) {
            return self.through_spool(&spool, path, length, offset, room);
        }
        let response = self.get(path, Some((offset, offset + room.len() as u64 - 1)), 0)?;
        if response.status() == 206 {
            let range = response
                .headers()
                .get("Content-Range")
                .and_then(|range| range.to_str().ok()?.strip_prefix("bytes ")?.split('-').next()?.parse().ok());
            if range != Some(offset) {
                return Err(passing("the server sends another range than was asked for"));
            }
        } else if let Some(spool) = self.spool(path, offset == 0 && room.len() as u64 == length, true) {
            drop(response);
            return self.through_spool(&spool, path, length, offset, room);
        }
        // What has arrived before a timeout or a dropped connection counts.
        let (mut body, mut filled) = (response.into_body().into_reader(), 0);
        loop {
            match body.read(&mut room[filled..]) {
                Ok(count @ 1..) if filled + count < room.len() => filled += count,
                Ok(count) => return Ok(filled + count),
                Err(cause) => return if filled > 0 { Ok(filled) } else { Err(passing(cause)) },
            }
        }
    }

    fn spool(&self, path: &str, is_whole: bool, create: bool) -> Option<Spool> {
        let mut spools = self.spools.lock().unwrap_or_else(PoisonError::into_inner);
        if create && !is_whole && spools.iter().all(|spool| spool.0 != path) {
            spools.truncate(SPOOLS);
            spools.push_front((path.to_owned(), Spool::default()));
        }
        spools.iter().find(|spool| spool.0 == path).map(|spool| spool.1.clone())
    }

    /// Downloads a file once, and serves its ranges from that copy.
    fn through_spool(&self, spool: &Spool, path: &str, length: u64, offset: u64, room: &mut [u8]) -> Result<usize> {
        let mut spool = spool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = match spool.take().filter(|file| file.metadata().is_ok_and(|kept| kept.len() > offset)) {
            Some(file) => file,
            None => {
                let mut file = tempfile::tempfile_in(&self.spool_folder).map_err(passing)?;
                let copied =
                    io::copy(&mut self.get(path, None, length)?.into_body().into_reader().take(length), &mut file);
                if let (Err(cause), true) = (copied, file.stream_position().map_err(passing)? <= offset) {
                    return Err(passing(cause));
                }
                file
            }
        };
        let count = file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| kernwerk::formats::raw::fill(&mut file, room))
            .map_err(passing)?;
        *spool = Some(file);
        Ok(count)
    }

    /// Drops the copies of whole files, which may have been wrong.
    pub fn forget(&self) -> bool {
        !std::mem::take(&mut *self.spools.lock().unwrap_or_else(PoisonError::into_inner)).is_empty()
    }
}
