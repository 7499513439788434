//! All that needs tokio or SQLite. `docs/architecture.md` shows how the parts fit.

pub mod answers;
pub mod cluster;
pub mod engine;
pub mod files;
pub mod grpc;
pub mod jobs;
pub mod options;
pub mod pool;
pub mod queries;
pub mod runs;
pub mod shutdown;
pub mod store;
pub mod system;
pub mod values;
