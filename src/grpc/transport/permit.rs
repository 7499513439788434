//! What an admitted call holds until it ends.

use std::sync::Mutex;

use tokio_util::task::task_tracker::TaskTrackerToken;

use super::methods::Method;
use crate::values::{Client, Error, Permit, Quota, Reason};

/// Every call may hold a message of this size.
pub const SMALL_MESSAGE_BYTES: usize = 16 << 10;
/// The larger messages of all open calls together may take this many times the largest.
const LARGE_MESSAGES: usize = 16;
/// No gzip data grows by more.
const MAX_INFLATION: usize = 1032;

pub struct CallPermit {
    pub method: &'static Method,
    pub client: Client,
    pub limits: MessageLimits,
    pub largest_message: Mutex<Option<Permit>>,
    pub _permits: (Permit, Option<Permit>),
    pub _in_progress: Option<TaskTrackerToken>,
}

/// The bounds on request messages, which its clones share.
#[derive(Clone)]
pub struct MessageLimits {
    max_size: usize,
    large_bytes: Quota,
}

impl MessageLimits {
    pub fn new(max_size: usize) -> Self {
        let what = "bytes in large requests (16 times --max-message-size)";
        Self { max_size, large_bytes: Quota::new(max_size.saturating_mul(LARGE_MESSAGES), what) }
    }
}

impl CallPermit {
    /// Called with a message's length, before its bytes are read.
    pub fn make_room_for(&self, bytes: usize, is_compressed: bool) -> Result<(), Error> {
        let limit = self.check_size(bytes)?;
        // tonic stops inflating a message at the limit.
        self.hold(if is_compressed {
            bytes.saturating_mul(MAX_INFLATION).min(limit)
        } else {
            bytes
        })
    }

    /// Gives the limit that `bytes` are within.
    pub fn check_size(&self, bytes: usize) -> Result<usize, Error> {
        let (limit, advice) = match self.method.role {
            Some(_) => (self.limits.max_size, " (--max-message-size)"),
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
        if bytes <= SMALL_MESSAGE_BYTES {
            return Ok(());
        }
        // The call's buffer never shrinks, so it pays for its largest message until it ends.
        let mut largest = self.largest_message.lock().expect("nothing panics under the lock");
        if largest.as_ref().is_none_or(|permit| permit.amount() < bytes) {
            *largest = None;
            *largest = Some(self.limits.large_bytes.take_many(self.client, bytes)?);
        }
        Ok(())
    }
}
