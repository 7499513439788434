//! Serves each connection, from its handshake until it is idle or must make way.

use std::convert::Infallible;
use std::error::Error;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::protocols::Protocols;
use crate::server::grpc::accept::accept;
use crate::server::grpc::access::TlsConnection;
use crate::server::grpc::admission::headers::MAX_METADATA_BYTES;
use crate::server::grpc::admission::{Gate, NewConnection, NewConnections, Peer};
use crate::server::grpc::settings::{Secrets, Settings};
use crate::server::system::pem;

const MAX_CALLS_PER_CONNECTION: u32 = 1024;
/// The period of pings, and the time for their answers. A peer that vanishes without a word is
/// noticed within twice this, and its work stops.
const KEEPALIVE: Duration = Duration::from_secs(60);
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a client gets to hear that its connection is closing.
const GRACE: Duration = Duration::from_secs(1);
/// There may be as many new connections as admitted ones, and at least this many.
const LEAST_NEW_CONNECTIONS: usize = 16;
/// The flow-control window of each call. A batch that is not being read fills its own window, and
/// leaves the connection's to other calls.
const CALL_WINDOW_BYTES: u32 = 128 << 10;
/// The flow-control window of a connection. It can be large, since the calls' own windows bound
/// what is buffered. It must be, since h2 charges each unread small frame 256 bytes against half of
/// it, and then closes the connection. A stalled batch of the smallest items costs 3 MiB.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// h2 takes more cancellations or stream errors than these for an attack. Its own limits, 20 and
/// 1,024, are within an honest client's reach.
const MAX_RESETS: usize = 1 << 15;
/// The most bytes of headers that are read. Up to this, the gate can say what is wrong. Past it, h2
/// answers with the HTTP status 431.
const MAX_HEADER_BYTES: u32 = 4 * MAX_METADATA_BYTES as u32;

/// All of a server's connections, each of which has a task. Its clones share them.
#[derive(Clone)]
pub struct Connections {
    protocols: Arc<Protocols>,
    secrets: watch::Receiver<Secrets>,
    idle_timeout: Duration,
    new_connections: NewConnections,
    tasks: TaskTracker,
    closing: CancellationToken,
}

impl Connections {
    pub fn new(gate: Arc<Gate>, settings: &Settings) -> Self {
        Self {
            protocols: Arc::new(Protocols::new(gate, settings)),
            secrets: settings.secrets.clone(),
            idle_timeout: settings.idle_timeout,
            new_connections: NewConnections::new(
                settings.max_connections.max(LEAST_NEW_CONNECTIONS),
            ),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Serves every connection that comes to `listener`, for ever.
    pub async fn accept_from(&self, listener: TcpListener) -> Infallible {
        loop {
            let (socket, address) = accept(&listener).await;
            let (newcomer, eviction) = self.new_connections.add();
            let served = self.clone().greet(socket, address, newcomer);
            self.tasks.spawn(eviction.run_until_cancelled_owned(served));
        }
    }

    /// Serves the command that runs this server inside itself.
    pub fn add_local(&self, pipe: DuplexStream) {
        self.tasks.spawn(self.clone().serve(pipe, Peer::local()));
    }

    /// Tells every client that its connection is closing, and waits a moment for them to hear it.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        let _ = timeout(GRACE, self.tasks.wait()).await;
    }

    /// Does the TLS handshake, if the server has TLS, and then serves the connection.
    async fn greet(self, socket: TcpStream, address: SocketAddr, newcomer: NewConnection) {
        // This fails only if the connection has gone, which the next step notices.
        let _ = socket.set_nodelay(true);
        let tls = self.secrets.borrow().tls.clone();
        let Some(tls) = tls else {
            return self.serve(socket, Peer::remote(address, false, newcomer)).await;
        };
        let handshake = timeout(HANDSHAKE_TIME, tls.accept(socket)).await;
        match handshake.unwrap_or_else(|late| Err(late.into())) {
            Ok(TlsConnection { stream, is_certified }) => {
                self.serve(stream, Peer::remote(address, is_certified, newcomer)).await;
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                tracing::info!(peer = %address, "a TLS handshake failed: {}", pem::with_remedy(error));
            }
            // Probes of the port come and go without a word.
            Err(error) => tracing::debug!(peer = %address, "a TLS handshake broke off: {error}"),
        }
    }

    /// Answers requests until the connection ends, is idle for too long, or the server closes.
    async fn serve(self, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, peer: Peer) {
        let peer = Arc::new(peer);
        let answer = service_fn(|request| {
            self.protocols.clone().answer(peer.clone(), request).map(Ok::<_, Infallible>)
        });
        let builder = http_settings(&peer);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(io), answer));
        tokio::select! {
            ended = &mut connection => {
                if let Err(error) = ended {
                    log_failure(&peer, &*error);
                }
                return;
            }
            () = self.closing.cancelled() => {}
            () = peer.idle_for(self.idle_timeout) => {
                tracing::debug!(peer = ?peer.address, "closing an idle connection");
            }
        }
        connection.as_mut().graceful_shutdown();
        // A call that was sent before the client heard of the closing is still answered, however
        // long it takes.
        let calls_are_over = async {
            sleep(GRACE).await;
            peer.idle_for(GRACE).await;
        };
        tokio::select! {
            _ = connection => {}
            () = calls_are_over => {}
        }
    }
}

/// How HTTP/1.1 and HTTP/2 are spoken with `peer`.
fn http_settings(peer: &Peer) -> auto::Builder<TokioExecutor> {
    let mut builder = auto::Builder::new(TokioExecutor::new());
    // Headers need no timeout of their own, since the idle timeout applies as it does over HTTP/2.
    builder.http1().header_read_timeout(None).max_buf_size(MAX_HEADER_BYTES as usize);
    builder
        .http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
        .max_pending_accept_reset_streams(MAX_RESETS)
        .max_local_error_reset_streams(MAX_RESETS)
        .max_header_list_size(MAX_HEADER_BYTES)
        .initial_stream_window_size(CALL_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        // The local peer is not pinged: a command that is suspended, or stuck on a full pipe, has
        // not vanished.
        .keep_alive_interval(peer.address.map(|_| KEEPALIVE))
        .keep_alive_timeout(KEEPALIVE);
    builder
}

/// Says why a connection has closed. Nothing else does: h2's own log would show tokens, so it is
/// off.
fn log_failure(peer: &Peer, error: &(dyn Error + 'static)) {
    let peer = peer.address.map(tracing::field::display);
    let cause = error.source().unwrap_or(error);
    let has_left = error.downcast_ref().is_some_and(hyper::Error::is_incomplete_message);
    if has_left || cause.is::<std::io::Error>() {
        tracing::debug!(peer, "a connection broke: {cause}");
    } else {
        tracing::info!(peer, "a connection was closed: {cause}");
    }
}
