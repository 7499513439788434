//! Sends the boards of a stream or of a sample, in the batches that the caller asked for.

use bytes::Bytes;
use tokio::sync::mpsc;

use super::resume_token::StreamPosition;
use crate::server::answers::{Answered, Waiter};
use crate::server::values::{Error, Key};

/// Consecutive boards, as they were computed.
#[derive(Clone, Default)]
pub struct Chunk {
    /// The boards one after another, in n bytes each.
    pub packed: Bytes,
    pub count: usize,
}

/// Consecutive boards, as they are sent.
pub struct Batch {
    pub packed: Bytes,
    pub count: usize,
    pub first_index: u64,
    pub cached: bool,
    /// The token for going on after this batch. It is empty in a sample.
    pub resume_token: String,
}

/// The answer to a question for boards. A flight shows its boards as updates, as they come.
#[derive(Clone)]
pub enum Listing<Rest> {
    Whole(Chunk),
    /// The boards are too many to store, so each caller goes on alone from here.
    Begun(Rest),
}

/// Cuts chunks into one caller's batches, from its offset up to its limit.
pub struct BatchSender<'a> {
    batches: &'a mpsc::Sender<Batch>,
    n: usize,
    batch_size: usize,
    /// The stream that its resume tokens stand for. A sample has none.
    pub resumes: Option<Key>,
    /// The place of the next board to be sent.
    pub position: StreamPosition,
    /// Boards still to drop before `position` is reached.
    pub skip: u64,
    /// Boards that the limit still allows.
    pub room: u64,
    cached: bool,
    has_sent: bool,
}

impl<'a> BatchSender<'a> {
    /// A sender that begins with the first board, and has no limit.
    pub fn new(batches: &'a mpsc::Sender<Batch>, n: usize, batch_size: usize) -> Self {
        Self {
            batches,
            n,
            batch_size,
            resumes: None,
            position: StreamPosition::default(),
            skip: 0,
            room: u64::MAX,
            cached: false,
            has_sent: false,
        }
    }

    /// Sends a flight's boards as they come. Returns the rest, unless all are sent or the limit is
    /// met.
    pub async fn relay<Rest: Clone>(
        &mut self,
        mut waiter: Waiter<Vec<Chunk>, Answered<Listing<Rest>>>,
    ) -> Result<Option<Rest>, Error> {
        let mut sent = 0;
        while waiter.updates.changed().await.is_ok() {
            let chunks = waiter.updates.borrow_and_update()[sent..].to_vec();
            sent += chunks.len();
            for chunk in chunks {
                self.send(chunk).await?;
            }
            if self.room == 0 {
                return Ok(None);
            }
        }
        self.send_answer(waiter.answer().await?).await
    }

    /// Sends the boards of an answer that is from the cache, since no flight has shown those.
    /// Returns the rest if the answer has only begun.
    pub async fn send_answer<Rest>(
        &mut self,
        answered: Answered<Listing<Rest>>,
    ) -> Result<Option<Rest>, Error> {
        match answered.answer {
            Listing::Begun(rest) => return Ok(Some(rest)),
            Listing::Whole(boards) if answered.cached => {
                self.cached = true;
                self.skip = self.position.index;
                self.send(boards).await?;
            }
            Listing::Whole(_) => {}
        }
        Ok(None)
    }

    /// Sends the boards of `chunk` that are not skipped, as far as the limit allows.
    pub async fn send(&mut self, chunk: Chunk) -> Result<(), Error> {
        let Chunk { packed, count } = chunk;
        let skipped = self.skip.min(count as u64);
        let taken = self.room.min(count as u64 - skipped);
        self.skip -= skipped;
        self.room -= taken;
        let start = skipped as usize;
        let end = (skipped + taken) as usize;
        for first in (start..end).step_by(self.batch_size) {
            let count = self.batch_size.min(end - first);
            self.send_batch(packed.slice(first * self.n..(first + count) * self.n), count).await?;
        }
        Ok(())
    }

    /// Sends an empty batch if there was no other, so that every caller gets at least one.
    pub async fn finish(mut self) -> Result<(), Error> {
        if self.has_sent { Ok(()) } else { self.send_batch(Bytes::new(), 0).await }
    }

    async fn send_batch(&mut self, packed: Bytes, count: usize) -> Result<(), Error> {
        let first_index = self.position.index;
        if count > 0 {
            let index = first_index.saturating_add(count as u64);
            self.position =
                StreamPosition { index, previous: packed[packed.len() - self.n..].to_vec() };
        }
        self.has_sent = true;
        let resume_token = match &self.resumes {
            Some(key) => self.position.to_token(key),
            None => String::new(),
        };
        let batch = Batch { packed, count, first_index, cached: self.cached, resume_token };
        Ok(self.batches.send(batch).await?)
    }
}
