//! What a dispatcher tells of.

use async_nats::jetstream::message::Acker;

use crate::server::cluster::{BrokerError, Report, Status};

pub enum Event {
    /// Tasks can be sent.
    Up,
    Down(BrokerError),
    Status(Status),
    Report(Box<Report>, Receipt),
    /// The broker no longer has the tasks with these numbers, and no report of them has come.
    Lost(Vec<u64>),
}

/// The broker keeps a report, across restarts of the server, until this is acknowledged.
pub struct Receipt(pub(super) Acker);

impl Receipt {
    /// A lost acknowledgement costs only a repeated report, so nobody waits for these.
    pub fn acknowledge(receipts: Vec<Self>) {
        tokio::spawn(async move {
            for Self(acker) in receipts {
                let _ = acker.ack().await;
            }
        });
    }
}
