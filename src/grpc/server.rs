//! The whole server: the services on one port, and an orderly end.

use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::server::{Connected, TcpIncoming};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::proto::cache_service_server::{self, CacheServiceServer};
use super::proto::job_service_server::{self, JobServiceServer};
use super::proto::n_queens_service_server::{self, NQueensServiceServer};
use crate::engine::{Engine, Error, Options};

/// Holds a million placed queens.
const MAX_REQUEST_BYTES: usize = 16 << 20;
const MAX_STREAMS_PER_CONNECTION: u32 = 1024;
/// A peer that vanishes without a word is noticed within twice this, and its work stops.
const KEEPALIVE: Duration = Duration::from_secs(60);
/// At shutdown, calls get this long to finish, and then clients this long to hear that they did not.
const GRACE: Duration = Duration::from_secs(1);

pub struct Server {
    engine: Arc<Engine>,
}

/// Implements each of the services.
#[derive(Clone)]
pub(super) struct Service {
    pub engine: Arc<Engine>,
}

impl Server {
    /// Opens the cache and starts the pool. Call it inside the runtime.
    pub fn open(options: &Options) -> Result<Self, Error> {
        Ok(Self { engine: Engine::open(options)? })
    }

    /// Serves until `shutdown`, and returns soon after, with every checkpoint saved.
    pub async fn run(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), tonic::transport::Error> {
        self.serve(TcpIncoming::from(listener).with_nodelay(Some(true)), shutdown).await
    }

    /// Like `run`, for the one client at the other end of `connection`. No port is opened.
    pub async fn run_in_process(
        self,
        connection: DuplexStream,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), tonic::transport::Error> {
        self.serve(stream::iter([Ok(connection)]).chain(stream::pending()), shutdown).await
    }

    async fn serve<Io: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static>(
        self,
        incoming: impl Stream<Item = std::io::Result<Io>>,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), tonic::transport::Error> {
        let (health, routes) = self.routes();
        report(&health, ServingStatus::Serving).await;
        let draining = CancellationToken::new();
        let serving = tonic::transport::Server::builder()
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            .serve_with_incoming_shutdown(routes, incoming, draining.cancelled());
        let mut serving = std::pin::pin!(serving);
        let outcome = tokio::select! {
            outcome = &mut serving => Some(outcome),
            () = shutdown => {
                tracing::info!("shutting down");
                report(&health, ServingStatus::NotServing).await;
                draining.cancel();
                timeout(GRACE, &mut serving).await.ok()
            }
        };
        self.engine.close().await;
        match outcome {
            Some(outcome) => outcome,
            None => timeout(GRACE, serving).await.unwrap_or(Ok(())),
        }
    }

    fn routes(&self) -> (HealthReporter, Routes) {
        let service = Service { engine: self.engine.clone() };
        let (reporter, health) = tonic_health::server::health_reporter();
        // With the descriptors of google.rpc, grpcurl can show an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(super::proto::DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let valid = "the descriptors were compiled with the program";
        let limit = MAX_REQUEST_BYTES;
        let routes = Routes::new(health)
            .add_service(reflection().build_v1().expect(valid))
            .add_service(reflection().build_v1alpha().expect(valid))
            .add_service(
                NQueensServiceServer::new(service.clone()).max_decoding_message_size(limit),
            )
            .add_service(CacheServiceServer::new(service.clone()).max_decoding_message_size(limit))
            .add_service(JobServiceServer::new(service).max_decoding_message_size(limit));
        (reporter, routes.prepare())
    }
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    let whole_server = "";
    for name in [
        whole_server,
        n_queens_service_server::SERVICE_NAME,
        cache_service_server::SERVICE_NAME,
        job_service_server::SERVICE_NAME,
    ] {
        health.set_service_status(name, status).await;
    }
}
