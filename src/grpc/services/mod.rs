//! The services: each call becomes a question to the engine.

mod advice;
mod cache;
mod call;
mod job;
mod nqueens;
mod request;
mod response;

use std::sync::Arc;
use std::time::Duration;

use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::metrics::Metrics;
use super::proto::cache_service_server::{self, CacheServiceServer};
use super::proto::job_service_server::{self, JobServiceServer};
use super::proto::n_queens_service_server::{self, NQueensServiceServer};
use super::{Settings, proto};
use crate::engine::Engine;

/// Implements each of the services.
#[derive(Clone)]
struct Service {
    engine: Arc<Engine>,
    metrics: Arc<Metrics>,
    idle_timeout: Duration,
}

pub struct Health(HealthReporter);

impl Health {
    pub async fn report(&self, status: ServingStatus) {
        let whole_server = "";
        for name in [
            whole_server,
            n_queens_service_server::SERVICE_NAME,
            cache_service_server::SERVICE_NAME,
            job_service_server::SERVICE_NAME,
        ] {
            self.0.set_service_status(name, status).await;
        }
    }
}

pub fn routes(engine: Arc<Engine>, metrics: Arc<Metrics>, settings: &Settings) -> (Health, Routes) {
    let service = Service { engine, metrics, idle_timeout: settings.idle_timeout };
    let (reporter, health) = tonic_health::server::health_reporter();
    // With the descriptors of google.rpc, grpcurl can show an error's details.
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTOR)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let valid = "the descriptors were compiled with the program";
    let limit = settings.max_message_size;
    let routes = Routes::new(health)
        .add_service(reflection().build_v1().expect(valid))
        .add_service(reflection().build_v1alpha().expect(valid))
        .add_service(NQueensServiceServer::new(service.clone()).max_decoding_message_size(limit))
        .add_service(CacheServiceServer::new(service.clone()).max_decoding_message_size(limit))
        .add_service(JobServiceServer::new(service).max_decoding_message_size(limit));
    (Health(reporter), routes.prepare())
}
