//! Carries tasks to workers and their reports back, through NATS JetStream.
//!
//! ```text
//! Dispatcher ──Task──────▶ work queue, shared by all ──▶ worker
//!            ◀─Report───── results, a subject per job ◀─
//!            ──RollCall──▶ plain NATS, not stored ─────▶
//!            ◀─Status─────                            ◀─
//! ```
//!
//! Anything here may arrive twice or never. What has been done is for the caller's ledger to say.

mod broker;
mod connector;
mod dispatcher;
mod error;
mod messages;
mod queues;
mod settings;
mod streams;
mod worker;

pub use broker::Broker;
pub use dispatcher::{Attempt, Dispatcher, Event, Receipt};
pub use error::BrokerError;
#[cfg(any(fuzzing, test))]
pub use messages::{Checked, RollCall};
pub use messages::{
    MAX_NAME_BYTES, MAX_TASK_UNITS, Report, Status, Task, UnitResult, decode_runs, encode_runs,
};
pub use settings::{ClientCertificate, Namespace, Settings};
pub use worker::{Outcome, work};
