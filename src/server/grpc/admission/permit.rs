//! What an admitted call holds until it ends.

use std::sync::Mutex;

use tokio_util::task::task_tracker::TaskTrackerToken;

use super::methods::MethodRules;
use crate::server::values::{Client, Error, Permit, Quota, Reason};

/// Every call may hold a message of this size.
pub const SMALL_MESSAGE_BYTES: usize = 16 << 10;
/// The larger requests of all open calls together may take this many times the largest message in
/// memory.
const LARGE_MESSAGES: usize = 16;
/// A small limit on messages must still leave room for the most items that one may have.
const LEAST_MEMORY: usize = 256 << 20;

/// An admitted call's places in the server's quotas, which are given back when it is dropped.
pub struct CallPermit {
    pub method: &'static MethodRules,
    pub client: Client,
    pub limits: MessageLimits,
    /// The memory for the largest message so far, unless all have been small.
    pub largest_message: Mutex<Option<Permit>>,
    /// The call's place among all calls.
    pub _call: Permit,
    /// Its place among the open streams, if it is one.
    pub _stream: Option<Permit>,
    /// Makes a drain wait for the call. Calls to health and reflection have none.
    pub _in_progress: Option<TaskTrackerToken>,
}

/// The bounds on request messages, which its clones share.
#[derive(Clone)]
pub struct MessageLimits {
    max_size: usize,
    /// The limit of `large_bytes`.
    memory: usize,
    large_bytes: Quota,
}

impl MessageLimits {
    pub fn new(max_size: usize) -> Self {
        let what = "bytes for large requests (see --max-message-size)";
        let memory = max_size.saturating_mul(LARGE_MESSAGES).max(LEAST_MEMORY);
        Self { max_size, memory, large_bytes: Quota::new(memory, what) }
    }
}

impl CallPermit {
    /// Refuses a message of so many `bytes` if it is too large. Otherwise it gives the limit.
    pub fn check_size(&self, bytes: usize) -> Result<usize, Error> {
        let (limit, advice) = match self.method.role {
            Some(_) => (self.limits.max_size, " (the server's --max-message-size)"),
            None => (SMALL_MESSAGE_BYTES, ""),
        };
        if bytes > limit {
            let message = format!("the message has {bytes} bytes, but may have {limit}{advice}");
            return Err(Reason::MessageTooLarge.because(message));
        }
        Ok(limit)
    }

    /// Takes the room for a message that needs so many `bytes` of memory.
    pub fn hold(&self, bytes: usize) -> Result<(), Error> {
        // Calls that need no credentials have small messages, and must not take the room of others.
        if bytes <= SMALL_MESSAGE_BYTES || self.method.role.is_none() {
            return Ok(());
        }
        if bytes > self.limits.memory {
            let most = self.limits.memory;
            return Err(Reason::MessageTooLarge.because(format!(
                "the message has so many items that it would take {bytes} bytes of memory, but \
                 may take {most} (see the server's --max-message-size)"
            )));
        }
        // The call's buffer never shrinks, so it pays for its largest message until it ends.
        let mut largest = self.largest_message.lock().expect("nothing panics under the lock");
        if largest.as_ref().is_none_or(|permit| permit.amount() < bytes) {
            // The old room is given back first, so that the call is not charged for both.
            *largest = None;
            *largest = Some(self.limits.large_bytes.take_many(self.client, bytes)?);
        }
        Ok(())
    }
}
