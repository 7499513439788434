//! Keeps two live workers from running one task.
//!
//! A broker that has been away for long, or has lost its latest notes, takes tasks in hand for
//! abandoned, and delivers them again. So their holders say that they have them, to any who ask.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use async_nats::{Client, Request};
use bytes::Bytes;
use futures::StreamExt;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::server::cluster::connector::MAX_RECONNECT_PAUSE;

/// A holder that takes longer to answer is frozen, or cut off.
const ANSWER_TIME: Duration = Duration::from_secs(1);
const ASKING_PERIOD: Duration = Duration::from_millis(200);
/// By this long after one worker has its connection back, all do.
pub const RECONNECTION_TIME: Duration = MAX_RECONNECT_PAUSE.saturating_add(ANSWER_TIME);

/// Says that this worker has a task, by answering on the task's subject until it is ended or
/// dropped.
pub struct Announcement(AbortOnDropHandle<Infallible>);

impl Announcement {
    pub fn start(client: Client, subject: String) -> Self {
        Self(AbortOnDropHandle::new(tokio::spawn(answer(client, subject))))
    }

    /// If it `lingers`, it goes on answering for a while. Otherwise it has stopped on return.
    pub async fn end(self, lingers: bool) {
        if lingers {
            tokio::spawn(tokio::time::timeout(RECONNECTION_TIME, self.0));
        } else {
            self.0.abort();
            let _ = self.0.await;
        }
    }
}

async fn answer(client: Client, subject: String) -> Infallible {
    if let Ok(mut questions) = client.subscribe(subject).await {
        while let Some(question) = questions.next().await {
            if let Some(reply) = question.reply {
                let _ = client.publish(reply, Bytes::new()).await;
            }
        }
    }
    std::future::pending().await
}

/// Whether some worker answers on `subject`. It asks at least once, and goes on asking `until` a
/// time if one is given.
pub async fn is_held(client: &Client, subject: &str, until: Option<Instant>) -> bool {
    loop {
        let question = Request::new().timeout(Some(ANSWER_TIME));
        if client.send_request(subject.to_owned(), question).await.is_ok() {
            return true;
        }
        if until.is_none_or(|until| Instant::now() >= until) {
            return false;
        }
        sleep(ASKING_PERIOD).await;
    }
}
