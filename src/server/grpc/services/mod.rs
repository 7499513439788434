//! The services: each call becomes a question to the engine.

mod admin;
mod advice;
mod cache;
mod call;
mod call_list;
mod health;
mod job;
mod marking;
mod nqueens;
mod puzzles;
mod reading;
mod request;
mod response;

use std::sync::Arc;
use std::time::Duration;

use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use self::call_list::Calls;
use super::admission::SMALL_MESSAGE_BYTES;
use super::metrics::Metrics;
use super::proto::admin_service_server::AdminServiceServer;
use super::proto::cache_service_server::CacheServiceServer;
use super::proto::job_service_server::JobServiceServer;
use super::proto::n_queens_service_server::NQueensServiceServer;
use super::{Settings, proto};
use crate::server::engine::Engine;
pub use health::Health;
pub use response::describe_problem;

/// Implements each of the services.
#[derive(Clone)]
struct Service {
    engine: Arc<Engine>,
    metrics: Arc<Metrics>,
    calls: Calls,
    idle_timeout: Duration,
}

/// Lets a service use gzip, and take messages of up to `$limit` bytes.
macro_rules! configured {
    ($server:expr, $limit:expr) => {
        $server.accept_compressed(Gzip).send_compressed(Gzip).max_decoding_message_size($limit)
    };
}

pub fn routes(engine: Arc<Engine>, metrics: Arc<Metrics>, settings: &Settings) -> (Health, Routes) {
    let health = Health::default();
    let calls = Calls::default();
    let service = Service { engine, metrics, calls, idle_timeout: settings.idle_timeout };
    // With the descriptors of google.rpc, grpcurl can show an error's details.
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTOR)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the descriptors were compiled with the program";
    let limit = settings.max_message_size;
    let routes = Routes::new(configured!(HealthServer::new(health.clone()), SMALL_MESSAGE_BYTES))
        .add_service(configured!(reflection().build_v1().expect(valid), SMALL_MESSAGE_BYTES))
        .add_service(configured!(reflection().build_v1alpha().expect(valid), SMALL_MESSAGE_BYTES))
        .add_service(configured!(NQueensServiceServer::new(service.clone()), limit))
        .add_service(configured!(CacheServiceServer::new(service.clone()), limit))
        .add_service(configured!(JobServiceServer::new(service.clone()), limit))
        .add_service(configured!(AdminServiceServer::new(service), limit));
    (health, routes.prepare())
}
