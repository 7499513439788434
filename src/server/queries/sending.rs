//! Sends the boards of a stream or of a sample, in the batches that the caller asked for.

use bytes::Bytes;
use tokio::sync::mpsc;

use super::resume_token::Position;
use crate::server::answers::{Answered, Waiter};
use crate::server::values::{Error, Key};

/// Consecutive boards, as they were computed.
#[derive(Clone, Default)]
pub struct Chunk {
    /// n bytes a board.
    pub packed: Bytes,
    pub count: usize,
}

/// Consecutive boards, as they are sent.
pub struct Batch {
    pub packed: Bytes,
    pub count: usize,
    pub first_index: u64,
    pub cached: bool,
    /// Empty in a sample.
    pub resume_token: String,
}

/// The answer to a question for boards. A flight shows its boards as updates, as they come.
#[derive(Clone)]
pub enum Listing<Rest> {
    Whole(Chunk),
    /// They are too many to store, so each caller goes on alone from here.
    Begun(Rest),
}

pub struct BatchSender<'a> {
    batches: &'a mpsc::Sender<Batch>,
    n: usize,
    batch_size: usize,
    /// What its resume tokens stand for. None in a sample, which has none.
    pub resumes: Option<Key>,
    pub position: Position,
    /// Boards still to drop before `position` is reached.
    pub skip: u64,
    /// Boards that the limit still allows.
    pub room: u64,
    cached: bool,
    has_sent: bool,
}

impl<'a> BatchSender<'a> {
    /// From the first board, with no limit.
    pub fn new(batches: &'a mpsc::Sender<Batch>, n: usize, batch_size: usize) -> Self {
        let (resumes, position, skip, cached, has_sent) = Default::default();
        Self { batches, n, batch_size, resumes, position, skip, room: u64::MAX, cached, has_sent }
    }

    /// Sends a flight's boards as they come. Returns the rest, unless all are sent or the limit is met.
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
    pub async fn send_answer<Rest>(
        &mut self,
        answered: Answered<Listing<Rest>>,
    ) -> Result<Option<Rest>, Error> {
        match answered.answer {
            Listing::Begun(rest) => return Ok(Some(rest)),
            Listing::Whole(boards) if answered.cached => {
                (self.cached, self.skip) = (true, self.position.index);
                self.send(boards).await?;
            }
            Listing::Whole(_) => {}
        }
        Ok(None)
    }

    pub async fn send(&mut self, Chunk { packed, count }: Chunk) -> Result<(), Error> {
        let start = self.skip.min(count as u64);
        let len = self.room.min(count as u64 - start);
        self.skip -= start;
        self.room -= len;
        let (start, end) = (start as usize, (start + len) as usize);
        for first in (start..end).step_by(self.batch_size) {
            let count = self.batch_size.min(end - first);
            self.send_batch(packed.slice(first * self.n..(first + count) * self.n), count).await?;
        }
        Ok(())
    }

    /// Every caller gets at least one batch.
    pub async fn finish(mut self) -> Result<(), Error> {
        if self.has_sent { Ok(()) } else { self.send_batch(Bytes::new(), 0).await }
    }

    async fn send_batch(&mut self, packed: Bytes, count: usize) -> Result<(), Error> {
        let first_index = self.position.index;
        if count > 0 {
            let index = first_index.saturating_add(count as u64);
            self.position = Position { index, previous: packed[packed.len() - self.n..].to_vec() };
        }
        self.has_sent = true;
        let resume_token = self.resumes.iter().map(|key| self.position.to_token(key)).collect();
        let batch = Batch { packed, count, first_index, cached: self.cached, resume_token };
        Ok(self.batches.send(batch).await?)
    }
}
