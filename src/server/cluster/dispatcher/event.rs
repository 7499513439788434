//! What a dispatcher tells of.

use async_nats::jetstream::message::Acker;

use crate::server::cluster::{BrokerError, Report, Status};

/// News from the broker, for the job that a dispatcher serves.
pub enum Event {
    /// Tasks can be sent.
    Up,
    /// The broker is of no use until the next `Up`.
    Down(BrokerError),
    /// A worker has come or gone, answered a roll call, or said how far a task has come.
    Status(Status),
    /// A worker has answered a task, of this attempt or an earlier one.
    Report(Box<Report>, Receipt),
    /// The broker no longer has the tasks with these numbers, and no report of them has come.
    Lost(Vec<u64>),
}

/// The means to acknowledge a report. Until then the broker keeps the report, across restarts of
/// the server.
pub struct Receipt(pub(super) Acker);

impl Receipt {
    /// Acknowledges reports in the background. Nobody waits, since a lost acknowledgement costs
    /// only a repeated report.
    pub fn acknowledge(receipts: Vec<Self>) {
        tokio::spawn(async move {
            for Self(acker) in receipts {
                let _ = acker.ack().await;
            }
        });
    }
}
