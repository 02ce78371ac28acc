//! Requests for the files below a URL.
//!
//! Redirects are followed here and not by ureq, since each URL has a proxy and credentials of its own.

use std::{
    env,
    io::{self, Read},
    ops::RangeInclusive,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use kernwerk::{Error, ErrorKind, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use ureq::{
    Agent, Body, Proxy, ProxyProtocol, RequestBuilder,
    http::{StatusCode, header},
    tls::{Certificate, RootCerts, TlsConfig},
    typestate::WithoutBody,
};
use url::{Position, Url};

use super::{
    forward, permanent,
    proxy::{self, Route},
    throttle::{Throttle, retry_after},
    transient,
};

const MAX_REDIRECTS: usize = 10;
/// A redirect's body is read up to this length, which frees its connection for the next request.
const MAX_REDIRECT_BYTES: u64 = 64 << 10;
/// All but the slash and the unreserved characters of RFC 3986, so that no server reads more than a name into a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub type Response = ureq::http::Response<Body>;

pub struct Client {
    folder: Url,
    agent: Agent,
    forwarding_agent: Agent,
    throttle: Throttle,
}

impl Client {
    pub fn new(url: &str, timeout: Duration, jobs: usize) -> Result<Self> {
        // The message leaves out the URL, which may hold a password.
        let invalid = |cause| Error::new(ErrorKind::InvalidArgument, format!("the URL is not valid: {cause}"));
        let folder = Url::parse(url).map_err(invalid)?;
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .tls_config(TlsConfig::builder().root_certs(trusted_roots()?).build())
            .max_idle_connections(2 * (jobs + 1))
            .max_idle_connections_per_host(jobs + 1)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout))
            .build();
        let agent = config.new_agent();
        Ok(Self { folder, agent, forwarding_agent: forward::agent(config), throttle: Throttle::default() })
    }

    /// Asks for the file at `path`, or for some of its bytes. The answer has the status 200 or, for a range, 206 or 416.
    pub fn get(&self, path: &str, range: Option<RangeInclusive<u64>>) -> Result<Response> {
        let mut url = self.folder.clone();
        url.set_path(&format!("{}/{}", self.folder.path().trim_end_matches('/'), utf8_percent_encode(path, ESCAPED)));
        let mut redirects = 0;
        loop {
            self.throttle.wait()?;
            let response = self.send(&url, range.as_ref())?;
            let status = response.status();
            let is_about_range = matches!(status, StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE);
            if status == StatusCode::OK || (is_about_range && range.is_some()) {
                self.throttle.note_success();
                return Ok(response);
            }

            let is_transient = status.is_server_error()
                || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
            let location = response.headers().get(header::LOCATION).filter(|_| status.is_redirection());
            let wait = retry_after(&response);
            match (location, wait) {
                (Some(_), _) if redirects == MAX_REDIRECTS => return Err(permanent("too many redirects")),
                (Some(location), _) => {
                    url = redirected(&url, &String::from_utf8_lossy(location.as_bytes()))?;
                    redirects += 1;
                }
                (None, Some(_)) if is_transient => {}
                (None, _) if is_transient => return Err(transient(format_args!("the server answers {status}"))),
                (None, _) => return Err(permanent(format_args!("the server answers {status}"))),
            }
            if let Some(wait) = wait {
                self.throttle.hold(wait, &response);
            }
            let _ = io::copy(&mut response.into_body().into_reader().take(MAX_REDIRECT_BYTES), &mut io::sink());
        }
    }

    fn send(&self, url: &Url, range: Option<&RangeInclusive<u64>>) -> Result<Response> {
        let route = proxy::route(url)?;
        let mut request = self.request(url, route.as_ref().map(|route| &route.proxy));
        request = request.header(header::ACCEPT_ENCODING, "identity");
        if let Some(range) = range {
            request = request.header(header::RANGE, format!("bytes={}-{}", range.start(), range.end()));
        }
        if let Some(credentials) = self.credentials(url) {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        request.call().map_err(|cause| match route {
            Some(Route { variable, .. }) => transient(format_args!("by way of the proxy in {variable}: {cause}")),
            None => transient(cause),
        })
    }

    fn request(&self, url: &Url, proxy: Option<&Proxy>) -> RequestBuilder<WithoutBody> {
        // Neither credentials nor a fragment belong in a request's target.
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let target = format!("{}://{host}{}", url.scheme(), &url[Position::BeforePath..Position::AfterQuery]);
        let forwards = |proxy: &&Proxy| {
            url.scheme() == "http" && matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https)
        };
        let Some(proxy) = proxy.filter(forwards) else {
            return self.agent.get(target).config().proxy(proxy.cloned()).build();
        };
        let request = self.forwarding_agent.get(forward::address(proxy, &target)).header(header::HOST, host);
        match proxy.username() {
            Some(user) => {
                let password = proxy.password().unwrap_or_default();
                request.header(header::PROXY_AUTHORIZATION, basic(format!("{user}:{password}").as_bytes()))
            }
            None => request,
        }
    }

    /// Those in `url`, or else those of the folder if `url` has the same scheme, host and port.
    fn credentials(&self, url: &Url) -> Option<String> {
        let has_credentials = |url: &Url| !url.username().is_empty() || url.password().is_some();
        let holder =
            [url, &self.folder].into_iter().find(|one| has_credentials(one) && one.origin() == url.origin())?;
        let escaped = format!("{}:{}", holder.username(), holder.password().unwrap_or_default());
        Some(basic(&percent_decode_str(&escaped).collect::<Vec<_>>()))
    }
}

fn basic(user_and_password: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(user_and_password))
}

fn redirected(from: &Url, location: &str) -> Result<Url> {
    let to = from.join(location).map_err(|cause| permanent(format_args!("a redirect is not valid: {cause}")))?;
    match (from.scheme(), to.scheme()) {
        (_, "https") | ("http", "http") => Ok(to),
        (from, to) => Err(permanent(format_args!("a redirect from {from} to {to} is refused"))),
    }
}

/// The system's certificates, or instead those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
fn trusted_roots() -> Result<RootCerts> {
    let found = rustls_native_certs::load_native_certs();
    if !found.certs.is_empty() {
        return Ok(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into());
    }
    match ["SSL_CERT_FILE", "SSL_CERT_DIR"].into_iter().find(|variable| env::var_os(variable).is_some()) {
        Some(variable) => match found.errors.first() {
            Some(cause) => Err(Error::new(ErrorKind::Io, format!("cannot read {variable}: {cause}"))),
            None => Ok(RootCerts::new_with_certs(&[])),
        },
        // A bare container has no store, and gets Mozilla's.
        None => Ok(RootCerts::WebPki),
    }
}
