//! Connects to a server elsewhere, chooses the token to show it, and explains what goes wrong.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tonic::transport::Endpoint;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::channel::{Channel, with_windows};
use super::credentials::{Authorization, Credentials};
use super::owner_token;
use crate::cli::failure::{Failure, root_cause};
use crate::server::system::loopback;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

/// Pings at this interval notice a server whose machine has vanished in the middle of a long call.
const KEEP_ALIVE: Duration = Duration::from_secs(60);
const CONNECT_TIME: Duration = Duration::from_secs(10);

/// Where to connect, and the token to show there.
struct Contact {
    endpoint: Endpoint,
    authorization: Authorization,
}

/// Connects to `https://host:port`, `http://host:port` or `host:port`.
pub async fn connect(url: &str, credentials: &Credentials) -> Result<Channel, Failure> {
    let Contact { endpoint, authorization } =
        contact(url, credentials).map_err(Failure::BadInput)?;
    let is_plain = endpoint.uri().scheme_str() == Some("http");
    let hint = match is_plain {
        true => "if it serves TLS, write https://",
        false => "check that it serves TLS, and check --ca and --client-cert",
    };
    let failed_handshake =
        |cause| Failure::Fatal(format!("cannot talk to the server at {url}: {cause}; {hint}"));
    let channel = endpoint.connect().await.map_err(|error| match root_cause(&error) {
        cause if is_failed_handshake(&error) => failed_handshake(cause),
        cause => Failure::Fatal(format!(
            "no server answers at {url}: {cause}; `nqueens serve` starts one"
        )),
    })?;
    // A server that dislikes the protocol or the certificate says so only at the first call.
    let probe = HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await;
    match probe.as_ref().err().and_then(Error::source) {
        Some(cause) => Err(failed_handshake(root_cause(cause))),
        None => Ok(Channel::new(channel, authorization)),
    }
}

/// Chooses the token for `url`: the one that the user gave, or else that of the user's own server.
fn contact(url: &str, credentials: &Credentials) -> Result<Contact, String> {
    let given = endpoint(url, credentials)?;
    let is_plain = given.uri().scheme_str() == Some("http");
    let loopback_ips = loopback::addresses(given.uri().host().unwrap_or_default());
    if let Some(token) = credentials.token()? {
        if is_plain && loopback_ips.is_empty() {
            let danger = "the token would cross the network in the clear";
            credentials.trust.allow(danger, "Use https://")?;
        }
        return Ok(Contact { endpoint: given, authorization: Authorization::bearing(&token)? });
    }
    let port = given.uri().port_u16().unwrap_or_default();
    for ip in loopback_ips {
        let address = SocketAddr::new(ip, port);
        let Some(token) = owner_token::read(address) else { continue };
        // A name may also stand for an address where another user listens. Without TLS to prove
        // who answers, the token goes to its own address alone.
        let endpoint = if is_plain { endpoint(&address.to_string(), credentials)? } else { given };
        return Ok(Contact { endpoint, authorization: Authorization::bearing(&token)? });
    }
    Ok(Contact { endpoint: given, authorization: Authorization::default() })
}

/// Parses `url`. Without a scheme, it means TLS only if the credentials are for TLS.
fn endpoint(url: &str, credentials: &Credentials) -> Result<Endpoint, String> {
    let implied = if credentials.need_tls() { "https" } else { "http" };
    let (scheme, address) = url.split_once("://").unwrap_or((implied, url));
    let endpoint = Endpoint::from_shared(format!("{scheme}://{address}")).ok();
    let endpoint = endpoint.filter(|_| ["http", "https"].contains(&scheme)).ok_or_else(|| {
        format!(
            "--server is '{url}', but must be like http://{DEFAULT_ADDRESS} or https://HOST:PORT"
        )
    })?;
    let endpoint = with_windows(endpoint)
        .connect_timeout(CONNECT_TIME)
        .http2_keep_alive_interval(KEEP_ALIVE)
        .keep_alive_timeout(KEEP_ALIVE);
    match scheme {
        "https" => endpoint
            .tls_config(credentials.tls()?.timeout(CONNECT_TIME))
            .map_err(|error| format!("cannot use TLS: {}", root_cause(&error))),
        _ if credentials.need_tls() => Err(format!(
            "--ca and --client-cert are for TLS, so --server must be https://{address}"
        )),
        _ => Ok(endpoint),
    }
}

/// Whether a server is there, and the handshake with it failed.
fn is_failed_handshake(error: &(dyn Error + 'static)) -> bool {
    use io::ErrorKind::{ConnectionReset, InvalidData, UnexpectedEof};
    let kind = error.downcast_ref().map(io::Error::kind);
    matches!(kind, Some(InvalidData | UnexpectedEof | ConnectionReset))
        || error.source().is_some_and(is_failed_handshake)
}
