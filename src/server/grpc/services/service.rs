//! What the handlers of all calls share.

use std::sync::Arc;
use std::time::Duration;

use super::call_list::CallList;
use crate::server::engine::Engine;
use crate::server::grpc::metrics::Metrics;

/// Implements each of the API's services.
#[derive(Clone)]
pub struct Service {
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
    pub calls: CallList,
    /// The server's `Settings::idle_timeout`, which batches need.
    pub idle_timeout: Duration,
}
