//! A channel to the server that answers: one elsewhere, or one started inside this process.

pub mod credentials;
pub mod owner_token;
pub mod release;

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio_util::sync::CancellationToken;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{self, Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use self::credentials::{Authorization, Credentials};
use super::failure::{Failure, root_cause};
use super::flags::options::ServerOptions;
use super::output;
use super::process::signals;
use crate::server::grpc::{Server, Settings};
use crate::server::options::Options;
use crate::server::system::loopback;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

/// Room for several batches of boards, so that the server computes while this process prints.
const WINDOW_BYTES: u32 = 4 << 20;
/// h2 charges each unread small frame 256 bytes against half of this, and then closes the connection.
/// So it must be far larger than the frames themselves, for when the output stalls.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// Notices a server whose machine has vanished in the middle of a long call.
const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// Holds the most constraints that a file may have.
const LARGEST_PROBLEM_BYTES: usize = 64 << 20;
const CONNECT_TIME: Duration = Duration::from_secs(10);

pub type Channel = InterceptedService<transport::Channel, Authorization>;

#[derive(clap::Args)]
pub struct Target {
    /// Call the server at this address, rather than compute here
    #[arg(long, global = true, env = "NQUEENS_SERVER", value_name = "URL")]
    #[arg(help_heading = credentials::HEADING)]
    server: Option<String>,
    #[command(flatten)]
    options: ServerOptions,
    #[command(flatten)]
    credentials: Credentials,
}

impl Target {
    /// Runs `work` with a channel to the server, and shuts down a server that it had to start.
    pub async fn call(
        &self,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.call_with(ServerOptions::resolve, work).await
    }

    /// The same, but a server that it starts leaves the cache as it is.
    pub async fn call_to_read(
        &self,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.call_with(ServerOptions::resolve_to_read, work).await
    }

    /// For a command that no server can run for it, for this `reason`.
    pub fn local_options(&self, reason: &str) -> Result<Options, Failure> {
        match self.server.as_deref() {
            None | Some("") => self.options.resolve(),
            Some(_) => {
                Err(Failure::BadInput(format!("{reason}, so run it there without --server")))
            }
        }
    }

    async fn call_with(
        &self,
        resolve: fn(&ServerOptions) -> Result<Options, Failure>,
        work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self.server.as_deref() {
            None | Some("") => {
                let settings = Settings {
                    // Its one client may wait for a pager or a pipe for as long as it likes.
                    idle_timeout: Duration::MAX,
                    max_message_size: LARGEST_PROBLEM_BYTES,
                    ..Settings::default()
                };
                call_in_process(Server::open(&resolve(&self.options)?, &settings)?, work).await
            }
            Some(url) => work(connect(url, &self.credentials).await?).await,
        }
    }
}

/// For commands that need a server which outlives them.
#[derive(clap::Args)]
pub struct Remote {
    /// The server to call
    #[arg(long, global = true, env = "NQUEENS_SERVER", value_name = "URL")]
    #[arg(help_heading = credentials::HEADING)]
    #[arg(default_value = DEFAULT_ADDRESS)]
    server: String,
    #[command(flatten)]
    credentials: Credentials,
}

impl Remote {
    pub async fn connect(&self) -> Result<Channel, Failure> {
        let url = if self.server.is_empty() { DEFAULT_ADDRESS } else { &self.server };
        connect(url, &self.credentials).await
    }
}

fn tuned(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
}

/// Connects to `https://host:port`, `http://host:port` or `host:port`.
async fn connect(url: &str, credentials: &Credentials) -> Result<Channel, Failure> {
    let (endpoint, authorization) = route(url, credentials).map_err(Failure::BadInput)?;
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

/// Where to connect, and the token to show there: the user's, or else that of the user's own server.
fn route(url: &str, credentials: &Credentials) -> Result<(Endpoint, Authorization), String> {
    let given = endpoint(url, credentials)?;
    let is_plain = given.uri().scheme_str() == Some("http");
    let addresses = loopback::addresses(given.uri().host().unwrap_or_default());
    if let Some(token) = credentials.token()? {
        if is_plain && addresses.is_empty() {
            credentials
                .trust
                .allow("the token would cross the network in the clear", "Use https://")?;
        }
        return Ok((given, Authorization::bearing(&token)?));
    }
    let port = given.uri().port_u16().unwrap_or_default();
    let mut addresses = addresses.into_iter().map(|ip| SocketAddr::new(ip, port));
    match addresses.find_map(|address| Some((address, owner_token::read(address)?))) {
        Some((address, token)) if is_plain => {
            Ok((endpoint(&address.to_string(), credentials)?, Authorization::bearing(&token)?))
        }
        Some((_, token)) => Ok((given, Authorization::bearing(&token)?)),
        None => Ok((given, Authorization::default())),
    }
}

fn endpoint(url: &str, credentials: &Credentials) -> Result<Endpoint, String> {
    let implied = if credentials.need_tls() { "https" } else { "http" };
    let (scheme, address) = url.split_once("://").unwrap_or((implied, url));
    let endpoint = Endpoint::from_shared(format!("{scheme}://{address}")).ok();
    let endpoint = endpoint.filter(|_| ["http", "https"].contains(&scheme)).ok_or_else(|| {
        format!(
            "--server is '{url}', but must be like http://{DEFAULT_ADDRESS} or https://HOST:PORT"
        )
    })?;
    let endpoint = tuned(endpoint)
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

/// Talks to `server` through memory, so that no other user of the machine can reach it.
async fn call_in_process(
    server: Server,
    work: impl AsyncFnOnce(Channel) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (near, far) = tokio::io::duplex(1 << 20);
    let stop = CancellationToken::new();
    let stopped = CancellationToken::new();
    let serving = tokio::spawn({
        let stop = stop.clone();
        let stopped = stopped.clone();
        async move {
            let _stopped = stopped.drop_guard();
            server.run_in_process(far, stop.cancelled_owned()).await;
        }
    });
    tokio::spawn(stop_on(signals::stop_request()?, stop.clone(), stopped));
    let mut near = Some(TokioIo::new(near));
    let connector = tower::service_fn(move |_| {
        std::future::ready(near.take().ok_or(io::Error::other("the server has stopped")))
    });
    let connect_and_work = async {
        let endpoint = tuned(Endpoint::from_static("http://in-process"));
        let channel = endpoint.connect_with_connector(connector).await.map_err(Failure::other)?;
        work(Channel::new(channel, Authorization::default())).await
    };
    let outcome = tokio::select! {
        biased;
        () = stop.cancelled() => Err(Failure::Interrupted),
        outcome = connect_and_work => outcome,
    };
    stop.cancel();
    serving.await.map_err(Failure::other)?;
    outcome
}

/// Turns `signal` into a clean stop, which saves the checkpoints of long counts.
async fn stop_on(
    signal: impl Future<Output = ()>,
    stop: CancellationToken,
    stopped: CancellationToken,
) {
    signal.await;
    stop.cancel();
    stopped.cancelled().await;
    // The process is gone by now, unless the command is stuck writing to a stalled pipe.
    tokio::time::sleep(Duration::from_millis(500)).await;
    crate::solver::leave_driver();
    std::process::exit(output::report(Failure::Interrupted).into());
}
