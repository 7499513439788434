//! Streams solutions in lexicographic order.

mod lister;
mod seek;
mod token;

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::mpsc;

use self::lister::Lister;
use self::seek::Start;
use self::token::Position;
use super::provenance::computed_now;
use super::{CacheMode, Client, CountQuery, Engine, Error, MAX_STORED_BOARD_BYTES, Reason};
use crate::board::Matrix;
use crate::solver::{Boards, Cursor, Tally};
use crate::store::{Entry, Key, Kind};

pub struct StreamQuery {
    pub matrix: Matrix,
    pub tally: Tally,
    pub cache_mode: CacheMode,
    pub limit: Option<u64>,
    pub offset: u64,
    /// Unless it is empty, it replaces `offset`.
    pub resume_token: String,
    /// The most boards in a batch.
    pub batch_size: usize,
}

/// Consecutive boards of a stream or of a sample.
#[derive(Default)]
pub struct Batch {
    /// n bytes a board.
    pub packed: Bytes,
    pub count: usize,
    pub first_index: u64,
    pub cached: bool,
    /// Empty in a sample.
    pub resume_token: String,
}

impl Engine {
    /// Sends at least one batch.
    pub async fn stream_solutions(
        self: &Arc<Self>,
        client: Client,
        query: StreamQuery,
        batches: &mpsc::Sender<Batch>,
    ) -> Result<(), Error> {
        let kind = if query.tally == Tally::Unique { Kind::UniqueBoards } else { Kind::Boards };
        let key = Key { kind, problem: query.matrix.to_bytes(), seed: 0 };
        let position = match &*query.resume_token {
            "" => Position { index: query.offset, previous: Vec::new() },
            token => Position::from_token(token, &key, query.matrix.n())?,
        };
        let wanted = key.clone();
        let stored = self.noted(self.blocking(move |engine| engine.look_up(&wanted)).await?);
        let mut outlet = Outlet {
            batches,
            key,
            n: query.matrix.n(),
            batch_size: query.batch_size,
            skip: 0,
            room: query.limit.unwrap_or(u64::MAX),
            position,
            cached: false,
            has_sent: false,
        };
        match (stored, query.cache_mode) {
            (Some(entry), CacheMode::Use | CacheMode::Only) => {
                (outlet.cached, outlet.skip) = (true, outlet.position.index);
                outlet.send(Boards { count: entry.count as usize, packed: entry.boards }).await?;
            }
            (None, CacheMode::Only) => return Err(Error::not_cached()),
            (stored, _) => self.list(client, &query, stored, &mut outlet).await?,
        }
        outlet.finish().await
    }

    async fn list(
        self: &Arc<Self>,
        client: Client,
        query: &StreamQuery,
        stored: Option<Entry>,
        outlet: &mut Outlet<'_>,
    ) -> Result<(), Error> {
        let is_from_the_top = outlet.position.index == 0 && outlet.position.previous.is_empty();
        let Some(cursor) = self.in_time(self.cursor(client, query, outlet)).await? else {
            return Ok(());
        };
        let mut lister = Lister::new(self.pool.share(client), self.solver, cursor);
        let (mut count, mut kept) = (0, is_from_the_top.then(Vec::new));
        while let Some(boards) = self.in_time(lister.next()).await? {
            count += boards.count as u128;
            kept = kept.filter(|kept| kept.len() + boards.packed.len() <= MAX_STORED_BOARD_BYTES);
            if let Some(kept) = &mut kept {
                kept.extend_from_slice(&boards.packed);
            }
            outlet.send(boards).await?;
            if outlet.room == 0 {
                return Ok(());
            }
        }
        if !is_from_the_top {
            return Ok(());
        }
        let provenance = computed_now("list", self.solver.kernel(), lister.cpu);
        let count_key = CountQuery::new(&query.matrix, query.tally).key;
        self.record_count(count_key, Entry::of_count(count, provenance.clone()), None).await?;
        let Some(boards) = kept else { return Ok(()) };
        let differs = stored.is_some_and(|stored| stored.boards != boards);
        self.store_boards(outlet.key.clone(), Entry::of_boards(count, boards, provenance)).await;
        if differs {
            let message = "these boards differ from the cached ones, which they have replaced";
            tracing::error!("{message}");
            return Err(Reason::CacheConflict.because(message));
        }
        Ok(())
    }

    /// A cursor at or before the outlet's position, or None if there is nothing to send.
    async fn cursor(
        self: &Arc<Self>,
        client: Client,
        query: &StreamQuery,
        outlet: &mut Outlet<'_>,
    ) -> Result<Option<Cursor>, Error> {
        let (matrix, Position { index, previous }) = (&query.matrix, &outlet.position);
        if outlet.room == 0 {
            return Ok(None);
        }
        if !previous.is_empty() {
            return Ok(Some(Cursor::after(matrix, query.tally, previous)));
        }
        // Counts under a prefix say nothing of which boards are the least of their classes.
        let start = if query.tally == Tally::Unique && matrix.symmetries().len() > 1 {
            Some(Start { prefix: Vec::new(), skip: *index })
        } else {
            self.seek(client, matrix, query.cache_mode, *index).await?
        };
        Ok(start.map(|Start { prefix, skip }| {
            outlet.skip = skip;
            Cursor::at(matrix, query.tally, &prefix)
        }))
    }
}

/// Cuts boards into the batches that the caller asked for.
struct Outlet<'a> {
    batches: &'a mpsc::Sender<Batch>,
    key: Key,
    n: usize,
    batch_size: usize,
    /// Boards still to drop before `position` is reached.
    skip: u64,
    /// Boards that the limit still allows.
    room: u64,
    position: Position,
    cached: bool,
    has_sent: bool,
}

impl Outlet<'_> {
    async fn send(&mut self, boards: Boards) -> Result<(), Error> {
        let start = self.skip.min(boards.count as u64);
        let len = self.room.min(boards.count as u64 - start);
        self.skip -= start;
        self.room -= len;
        let (start, end) = (start as usize, (start + len) as usize);
        let packed = Bytes::from(boards.packed);
        for first in (start..end).step_by(self.batch_size) {
            let count = self.batch_size.min(end - first);
            self.send_batch(packed.slice(first * self.n..(first + count) * self.n), count).await?;
        }
        Ok(())
    }

    async fn finish(mut self) -> Result<(), Error> {
        if self.has_sent { Ok(()) } else { self.send_batch(Bytes::new(), 0).await }
    }

    async fn send_batch(&mut self, packed: Bytes, count: usize) -> Result<(), Error> {
        let first_index = self.position.index;
        if count > 0 {
            let index = first_index.saturating_add(count as u64);
            self.position = Position { index, previous: packed[packed.len() - self.n..].to_vec() };
        }
        self.has_sent = true;
        let resume_token = self.position.to_token(&self.key);
        let batch = Batch { packed, count, first_index, cached: self.cached, resume_token };
        Ok(self.batches.send(batch).await?)
    }
}
