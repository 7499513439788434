//! What an admitted call holds until it ends.

use std::sync::Mutex;

use tokio_util::task::task_tracker::TaskTrackerToken;

use super::methods::Method;
use crate::engine::{Bound, Client, Error, Place, Reason};

/// Every call may hold a message of this size.
const SMALL_MESSAGE_BYTES: usize = 16 << 10;
/// The larger messages of all open calls together may take this many times the largest.
const LARGE_MESSAGES: usize = 16;

pub struct Pass {
    pub method: &'static Method,
    pub client: Client,
    pub room: MessageRoom,
    pub largest_message: Mutex<Option<Place>>,
    pub _places: (Place, Option<Place>),
    pub _in_progress: Option<TaskTrackerToken>,
}

/// The bounds on request messages, which its clones share.
#[derive(Clone)]
pub struct MessageRoom {
    max_size: usize,
    large_bytes: Bound,
}

impl MessageRoom {
    pub fn new(max_size: usize) -> Self {
        let what = "bytes in large requests (16 times --max-message-size)";
        Self { max_size, large_bytes: Bound::new(max_size.saturating_mul(LARGE_MESSAGES), what) }
    }
}

impl Pass {
    /// Called with a message's length, before its bytes are read.
    pub fn make_room_for(&self, bytes: usize) -> Result<(), Error> {
        let (limit, advice) = match self.method.role {
            Some(_) => (self.room.max_size, " (--max-message-size)"),
            None => (SMALL_MESSAGE_BYTES, ""),
        };
        if bytes > limit {
            let message = format!("the message has {bytes} bytes, but may have {limit}{advice}");
            return Err(Reason::MessageTooLarge.because(message));
        }
        if bytes <= SMALL_MESSAGE_BYTES {
            return Ok(());
        }
        // The call's buffer never shrinks, so it pays for its largest message until it ends.
        let mut largest = self.largest_message.lock().expect("nothing panics under the lock");
        if largest.as_ref().is_none_or(|place| place.amount() < bytes) {
            *largest = None;
            *largest = Some(self.room.large_bytes.take_many(self.client, bytes)?);
        }
        Ok(())
    }
}
