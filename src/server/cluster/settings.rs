//! Where the broker is, and how to be let in.

use std::fmt::{self, Debug, Display};
use std::path::PathBuf;
use std::str::FromStr;

use async_nats::{ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::server::system::loopback::is_loopback;
use crate::server::system::pem::{self, unusable};

/// How a server or a worker reaches its cluster.
#[derive(Clone)]
pub struct Settings {
    pub address: Address,
    pub namespace: Namespace,
    pub token: Option<String>,
    /// A user's JWT and seed, as `nsc` writes them.
    pub credentials: Option<PathBuf>,
    /// The authorities to trust, in place of the system's.
    pub ca: Option<PathBuf>,
    /// This side's certificate and its key.
    pub identity: Option<ClientCertificate>,
}

/// One or more URLs of one broker. It is displayed without the secrets that they may hold.
#[derive(Clone)]
pub struct Address(pub(super) Vec<ServerAddr>);

/// The first word of every subject and stream.
#[derive(Clone, Debug)]
pub struct Namespace(String);

/// The files with which a server or a worker proves itself to the broker.
#[derive(Clone)]
pub struct ClientCertificate {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Settings {
    /// Whether the broker is beyond loopback, and is reached with neither credentials nor TLS.
    pub fn is_exposed(&self) -> bool {
        let is_exposed = |server: &ServerAddr| !is_loopback(server.host());
        let has_credentials = self.token.is_some()
            || self.credentials.is_some()
            || self.address.0.iter().any(|server| server.username().is_some());
        self.address.0.iter().any(is_exposed) && !has_credentials && !self.wants_tls()
    }

    fn wants_tls(&self) -> bool {
        self.ca.is_some()
            || self.identity.is_some()
            || self.address.0.iter().any(ServerAddr::tls_required)
    }

    /// The options for a new connection. It reads the files afresh, and the error names one that
    /// cannot be used.
    pub(super) fn connect_options(&self) -> Result<ConnectOptions, String> {
        let mut options = ConnectOptions::new().require_tls(self.wants_tls());
        options = self.address.add_credentials(options);
        if let Some(token) = &self.token {
            options = options.token(token.clone());
        }
        if let Some(path) = &self.credentials {
            let text = std::fs::read_to_string(path).map_err(unusable("credentials", path))?;
            options = options.credentials(&text).map_err(unusable("credentials", path))?;
        }
        if let Some(path) = &self.ca {
            pem::certificates(path)?;
            options = options.add_root_certificates(path.clone());
        }
        if let Some(ClientCertificate { certificate, key }) = &self.identity {
            pem::own_chain(certificate)?;
            pem::key(key)?;
            options = options.add_client_certificate(certificate.clone(), key.clone());
        }
        Ok(options)
    }
}

impl Address {
    /// Adds the user or the token of the first URL that has one. The client would ignore them.
    fn add_credentials(&self, options: ConnectOptions) -> ConnectOptions {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        for server in &self.0 {
            let Some(user) = server.username() else { continue };
            return match server.password() {
                Some(password) => options.user_and_password(decoded(user), decoded(password)),
                None => options.token(decoded(user)),
            };
        }
        options
    }
}

/// Shows no secrets.
impl Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} at {}", self.namespace, self.address)
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(urls: &str) -> Result<Self, Self::Err> {
        let server = |url: &str| {
            let server = url.trim().parse::<ServerAddr>().ok();
            server.filter(|server| !server.is_websocket() && !server.host().is_empty())
        };
        let servers = urls.split(',').map(server).collect::<Option<_>>();
        servers.map(Self).ok_or("must be like nats://HOST:4222 or tls://HOST:4222")
    }
}

impl Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let shown = |server: &ServerAddr| {
            let scheme = server.scheme();
            let host = server.host();
            let port = server.port();
            if host.contains(':') {
                format!("{scheme}://[{host}]:{port}")
            } else {
                format!("{scheme}://{host}:{port}")
            }
        };
        formatter.write_str(&Vec::from_iter(self.0.iter().map(shown)).join(","))
    }
}

impl FromStr for Namespace {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        match is_plain && (1..=32).contains(&name.len()) {
            true => Ok(Self(name.to_owned())),
            false => Err("expected 1 to 32 lower-case letters, digits and hyphens"),
        }
    }
}

impl Display for Namespace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
