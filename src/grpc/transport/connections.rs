//! Accepts connections up to their limit, and closes those that are idle.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::peer::{Peer, client_at};
use super::{Gate, Tls};
use crate::engine::{Bound, Error};
use crate::grpc::Settings;

const MAX_CALLS_PER_CONNECTION: u32 = 1024;
/// A peer that vanishes without a word is noticed within twice this, and its work stops.
const KEEPALIVE: Duration = Duration::from_secs(60);
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a client gets to hear that its connection is closing.
const GRACE: Duration = Duration::from_secs(1);
/// This many connections past the limit are kept for a moment, to answer health checks and to say
/// why other calls are refused.
const MAX_SURPLUS: usize = 128;
const SURPLUS_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Connections {
    gate: Arc<Gate>,
    tls: Option<Tls>,
    idle_timeout: Duration,
    regular: Bound,
    surplus: Bound,
    tasks: TaskTracker,
    closing: CancellationToken,
}

/// The next connection. A failure, such as a lack of file descriptors, is waited out.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::error!("a connection could not be accepted: {error}");
                sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

impl Connections {
    pub fn new(gate: Arc<Gate>, settings: &Settings) -> Self {
        Self {
            gate,
            tls: settings.tls.clone(),
            idle_timeout: settings.idle_timeout,
            regular: Bound::new(settings.max_connections, "connections (--max-connections)"),
            surplus: Bound::new(MAX_SURPLUS, "surplus connections"),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.regular.in_use()
    }

    pub async fn accept_from(&self, listener: TcpListener) -> Infallible {
        loop {
            let (socket, address) = accept(&listener).await;
            let client = client_at(address, None);
            let (place, surplus) = match self.regular.take(client) {
                Ok(place) => (Ok(place), None),
                Err(overload) => (self.surplus.take(client), Some(overload)),
            };
            let Ok(place) = place else { continue };
            self.tasks.spawn(self.clone().greet(socket, address, surplus).map(|()| drop(place)));
        }
    }

    pub fn add_local(&self, pipe: DuplexStream) {
        self.tasks.spawn(self.clone().serve(pipe, Peer::new(None, false, None)));
    }

    /// Tells every client, and waits a moment for them to hear it.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        let _ = timeout(GRACE, self.tasks.wait()).await;
    }

    async fn greet(self, socket: TcpStream, address: SocketAddr, surplus: Option<Error>) {
        // It fails only if the connection has gone, which the next step notices.
        let _ = socket.set_nodelay(true);
        let Some(tls) = &self.tls else {
            return self.serve(socket, Peer::new(Some(address), false, surplus)).await;
        };
        let patience = if surplus.is_some() { SURPLUS_TIME } else { HANDSHAKE_TIME };
        match timeout(patience, tls.accept(socket)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok((stream, is_certified)) => {
                self.serve(stream, Peer::new(Some(address), is_certified, surplus)).await;
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                tracing::info!(peer = %address, "a TLS handshake failed: {error}");
            }
            // Probes of the port come and go without a word.
            Err(error) => tracing::debug!(peer = %address, "a TLS handshake broke off: {error}"),
        }
    }

    async fn serve(self, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, peer: Peer) {
        let peer = Arc::new(peer);
        let answer = service_fn(|request| {
            self.gate.clone().answer(peer.clone(), request).map(Ok::<_, Infallible>)
        });
        let connection = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
            // A command that is suspended, or stuck on a full pipe, has not vanished.
            .keep_alive_interval(peer.address.map(|_| KEEPALIVE))
            .keep_alive_timeout(KEEPALIVE)
            .serve_connection(TokioIo::new(io), answer);
        let mut connection = pin!(connection);
        tokio::select! {
            _ = &mut connection => return,
            () = self.closing.cancelled() => {}
            () = sleep(SURPLUS_TIME), if peer.surplus.is_some() => {}
            () = peer.idle_for(self.idle_timeout) => {
                tracing::debug!(peer = ?peer.address, "closing an idle connection");
            }
        }
        connection.as_mut().graceful_shutdown();
        // A call that crossed the news on its way is still answered, however long it takes.
        let calls_are_over = async {
            sleep(GRACE).await;
            if peer.surplus.is_none() {
                peer.idle_for(GRACE).await;
            }
        };
        tokio::select! {
            _ = connection => {}
            () = calls_are_over => {}
        }
    }
}
