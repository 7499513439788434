//! A worker's answers to roll calls, which also tell it when a job has ended.

use std::convert::Infallible;

use async_nats::Client;
use futures::StreamExt;
use prost::Message;

use super::state::WorkerState;
use crate::server::cluster::messages::{Checked, RollCall, as_refusal};
use crate::server::cluster::{BrokerError, Status};

impl WorkerState {
    /// Greets every job, and then answers each roll call until the broker fails.
    pub async fn answer_roll_calls(&self, client: &Client) -> Result<Infallible, BrokerError> {
        let queues = &self.broker.queues;
        let what = "carry roll calls";
        let say = async |subject: String, status: Status| {
            client
                .publish(subject, status.encode_to_vec().into())
                .await
                .map_err(BrokerError::to(what))
        };
        let mut calls =
            client.subscribe(queues.roll_calls()).await.map_err(BrokerError::to(what))?;
        say(queues.greetings(), self.status.clone()).await?;
        while let Some(message) = calls.next().await {
            let Some(call) = RollCall::read(&message) else { continue };
            if call.ended {
                self.note_end(call);
            } else {
                if let Some(called) = self.called.get(&call.plan_version) {
                    called.notify_one();
                }
                say(queues.answers(&call.channel), self.answer_to(&call)).await?;
            }
        }
        Err(BrokerError::to(what)("the subscription ended"))
    }

    fn note_end(&self, RollCall { channel, sitting, job, .. }: RollCall) {
        let is_news = self.jobs().get(&channel).end(sitting);
        if is_news {
            tracing::info!(job, "a job has ended");
        }
    }

    /// The worker's status. It has a refusal if the worker cannot serve the job, or the broker's
    /// permissions do not let it.
    fn answer_to(&self, call: &RollCall) -> Status {
        self.check_version(&call.channel, call.plan_version);
        let mut status = self.status_for(&call.channel);
        if let Some(denial) = self.broker.denial() {
            status.refusal = as_refusal(denial.to_string());
        }
        status
    }
}
