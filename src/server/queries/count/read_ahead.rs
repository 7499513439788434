//! How many items of a batch may wait for their answers. More are not read.
//!
//! An item is a few bytes in a request, and a matrix or two while it waits. So the read-ahead
//! starts narrow, and widens in steps as the memory for them is granted. A batch goes on whether or
//! not it ever is.

use futures::FutureExt;
use futures::future::BoxFuture;

use crate::server::pool::{Grant, Pool};
use crate::server::values::{Caller, Error};

const STEP: usize = 1024;
const WIDEST: usize = 8 * STEP;
/// What a waiting item holds: the query and its key, twice over, and an id of common length.
const BYTES_PER_ITEM: usize = 2048;

pub struct ReadAhead<'a> {
    pool: &'a Pool,
    caller: &'a Caller,
    /// The memory of each step but the first.
    grants: Vec<Option<Grant>>,
    /// The request for one more step, while that is wanted.
    next_grant: Option<BoxFuture<'static, Result<Option<Grant>, Error>>>,
}

impl<'a> ReadAhead<'a> {
    pub fn new(pool: &'a Pool, caller: &'a Caller) -> Self {
        Self { pool, caller, grants: Vec::new(), next_grant: None }
    }

    pub fn size(&self) -> usize {
        (1 + self.grants.len()) * STEP
    }

    /// Asks for a step more if so many items are `waiting` that it is full, and gives back the
    /// steps that are not in use.
    pub fn fit(&mut self, waiting: usize) {
        self.grants.truncate(waiting.div_ceil(STEP));
        if waiting < self.size() || self.size() == WIDEST {
            self.next_grant = None;
        } else if self.next_grant.is_none() {
            let share = self.pool.share(self.caller);
            let grant = async move { share.reserve(STEP * BYTES_PER_ITEM).await };
            self.next_grant = Some(grant.boxed());
        }
    }

    /// Ends once the step that was asked for is granted, or at once with None if there is none.
    pub async fn widen(&mut self) -> Option<()> {
        let grant = self.next_grant.as_mut()?.await;
        self.next_grant = None;
        self.grants.push(grant.ok()?);
        Some(())
    }
}
