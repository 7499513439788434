//! The standard health service.

use futures::{StreamExt, stream};
use tonic::{Code, Request, Response};
use tonic_health::ServingStatus;
use tonic_health::pb::health_check_response::ServingStatus::ServiceUnknown;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};
use tonic_health::server::{HealthReporter, HealthService};

use super::call::{Replies, Reply};
use crate::server::grpc::proto::*;

/// The status that health checks are told. Its clones share it.
#[derive(Clone, Default)]
pub struct Health(HealthReporter);

impl Health {
    /// Sets the status of the whole server, and of each of its services.
    pub async fn report(&self, status: ServingStatus) {
        let whole_server = "";
        for name in [
            whole_server,
            n_queens_service_server::SERVICE_NAME,
            cache_service_server::SERVICE_NAME,
            job_service_server::SERVICE_NAME,
            admin_service_server::SERVICE_NAME,
        ] {
            self.0.set_service_status(name, status).await;
        }
    }

    fn service(&self) -> HealthService {
        HealthService::from_health_reporter(self.0.clone())
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(&self, request: Request<HealthCheckRequest>) -> Reply<HealthCheckResponse> {
        self.service().check(request).await
    }

    type WatchStream = Replies<HealthCheckResponse>;

    /// For an unknown service, the protocol wants an open stream where tonic-health gives an error.
    async fn watch(&self, request: Request<HealthCheckRequest>) -> Reply<Self::WatchStream> {
        match self.service().watch(request).await {
            Err(status) if status.code() == Code::NotFound => {
                let unknown = HealthCheckResponse { status: ServiceUnknown.into() };
                Ok(Response::new(stream::iter([Ok(unknown)]).chain(stream::pending()).boxed()))
            }
            known => Ok(known?.map(StreamExt::boxed)),
        }
    }
}
