//! Puts the services together, so that a call finds its own by its path.

use std::sync::Arc;

use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use super::call_list::CallList;
use super::health::Health;
use super::service::Service;
use crate::server::engine::Engine;
use crate::server::grpc::admission::SMALL_MESSAGE_BYTES;
use crate::server::grpc::metrics::Metrics;
use crate::server::grpc::proto;
use crate::server::grpc::proto::admin_service_server::AdminServiceServer;
use crate::server::grpc::proto::cache_service_server::CacheServiceServer;
use crate::server::grpc::proto::job_service_server::JobServiceServer;
use crate::server::grpc::proto::n_queens_service_server::NQueensServiceServer;
use crate::server::grpc::settings::Settings;

/// Lets a service use gzip, and take messages of up to `$limit` bytes.
macro_rules! configured {
    ($server:expr, $limit:expr) => {
        $server.accept_compressed(Gzip).send_compressed(Gzip).max_decoding_message_size($limit)
    };
}

/// The API's services, with health and reflection.
pub fn routes(
    engine: Arc<Engine>,
    metrics: Arc<Metrics>,
    health: Health,
    settings: &Settings,
) -> Routes {
    let calls = CallList::default();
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
    let routes = Routes::new(configured!(HealthServer::new(health), SMALL_MESSAGE_BYTES))
        .add_service(configured!(reflection().build_v1().expect(valid), SMALL_MESSAGE_BYTES))
        .add_service(configured!(reflection().build_v1alpha().expect(valid), SMALL_MESSAGE_BYTES))
        .add_service(configured!(NQueensServiceServer::new(service.clone()), limit))
        .add_service(configured!(CacheServiceServer::new(service.clone()), limit))
        .add_service(configured!(JobServiceServer::new(service.clone()), limit))
        .add_service(configured!(AdminServiceServer::new(service), limit));
    routes.prepare()
}
