//! Streams solutions in lexicographic order.
//!
//! Streams that begin with the first board share as many boards as the cache could store. Beyond
//! that each goes at its own reader's pace.

mod lister;
mod seek;

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

use self::lister::Lister;
use self::seek::{Seeker, Start};
use super::count::Counts;
use super::limits::CallLimits;
use super::resume_token::StreamPosition;
use super::sending::{Batch, BatchSender, Chunk, Listing};
use crate::board::Matrix;
use crate::server::answers::{Answers, Cache, Computed, Leader, Question};
use crate::server::runs::Compute;
use crate::server::values::provenance::computed_now;
use crate::server::values::{
    CacheMode, Caller, CountQuery, Entry, Error, Key, Kind, MAX_STORED_BOARD_BYTES, Provenance,
};
use crate::solver::{Cursor, Tally};

pub struct StreamQuery {
    pub matrix: Matrix,
    pub tally: Tally,
    pub cache_mode: CacheMode,
    pub limit: Option<u64>,
    pub offset: u64,
    /// A token from an earlier batch. Unless it is empty, it replaces `offset`.
    pub resume_token: String,
    /// The most boards in a batch.
    pub batch_size: usize,
}

/// The question for all the boards of a problem, as the cache and the flights know it.
#[derive(Clone)]
struct AllBoards {
    key: Key,
    cache_mode: CacheMode,
}

/// The lister of a flight that stopped short of the end. The first stream to take it goes on with
/// it, and the others start their own.
type Handover = Arc<Mutex<Option<Lister>>>;

impl Question for AllBoards {
    type Answer = Listing<Handover>;
    type Update = Vec<Chunk>;
    type Variant = CacheMode;

    fn key(&self) -> &Key {
        &self.key
    }

    fn is_served_by(&self, _: &Entry) -> bool {
        self.cache_mode != CacheMode::Recompute
    }

    fn answer(&self, entry: Entry) -> Result<Self::Answer, Error> {
        Ok(Listing::Whole(Chunk { packed: entry.boards.into(), count: entry.count as usize }))
    }
}

/// Answers calls for streams of solutions.
#[derive(Clone)]
pub struct Streams {
    answers: Answers<AllBoards>,
    counts: Counts,
    compute: Compute,
    limits: CallLimits,
}

/// A lister that has been brought to a stream's position.
struct Reached {
    lister: Lister,
    /// The chunk that the position lies in, if the lister had to list that to get there.
    first: Option<Chunk>,
    /// How many boards of `first` come before the position.
    skip: u64,
}

impl Streams {
    pub fn new(cache: &Cache, counts: &Counts, compute: &Compute, limits: &CallLimits) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        Self { answers, counts: counts.clone(), compute: compute.clone(), limits: limits.clone() }
    }

    /// Sends the boards that `query` asks for, in at least one batch.
    pub async fn stream(
        &self,
        caller: &Caller,
        query: StreamQuery,
        batches: &mpsc::Sender<Batch>,
    ) -> Result<(), Error> {
        let kind = if query.tally == Tally::Unique { Kind::UniqueBoards } else { Kind::Boards };
        let key = Key { kind, problem: query.matrix.to_bytes(), seed: 0 };
        let mut sender = BatchSender::new(batches, query.matrix.n(), query.batch_size);
        sender.position = match &*query.resume_token {
            "" => StreamPosition { index: query.offset, previous: Vec::new() },
            token => StreamPosition::from_token(token, &key, query.matrix.n())?,
        };
        sender.resumes = Some(key.clone());
        sender.room = query.limit.unwrap_or(u64::MAX);
        let question = AllBoards { key, cache_mode: query.cache_mode };
        match self.answers.cache.look_up(&question).await {
            Some(hit) => drop(sender.send_answer(hit?).await?),
            None if query.cache_mode == CacheMode::Only => return Err(Error::not_cached()),
            None if sender.room == 0 => {}
            None if sender.position == StreamPosition::default() => {
                self.send_from_the_top(caller, &query, &question, &mut sender).await?;
            }
            None => self.send_from_position(caller, &query, &mut sender).await?,
        }
        sender.finish().await
    }

    /// Sends a stream from its first board: first what its flight lists, and then the rest.
    async fn send_from_the_top(
        &self,
        caller: &Caller,
        query: &StreamQuery,
        question: &AllBoards,
        sender: &mut BatchSender<'_>,
    ) -> Result<(), Error> {
        let compute = |leader| {
            self.clone().list_start(caller.clone(), query.matrix.clone(), query.tally, leader)
        };
        let waiter = self.answers.join(question, query.cache_mode, compute);
        let Some(handover) = sender.relay(waiter).await? else { return Ok(()) };
        let lister = handover.lock().expect("nothing panics under the lock").take();
        let Some(mut lister) = lister else {
            return self.send_from_position(caller, query, sender).await;
        };
        lister.share = self.compute.pool.share(caller);
        self.send_all(&mut lister, sender).await?;
        if sender.room > 0 {
            self.store_count(&query.matrix, query.tally, &lister).await?;
        }
        Ok(())
    }

    /// The work of a flight. It lists boards until they end, or are too many to store.
    async fn list_start(
        self,
        caller: Caller,
        matrix: Matrix,
        tally: Tally,
        leader: Leader<Vec<Chunk>>,
    ) -> Result<Computed<Listing<Handover>>, Error> {
        let mut lister = self.lister(&caller, Cursor::at(&matrix, tally, &[]));
        let mut boards = Vec::new();
        while let Some(chunk) = self.limits.in_time(lister.next()).await? {
            boards.extend_from_slice(&chunk.packed);
            leader.updates.send_modify(|chunks| chunks.push(chunk));
            if boards.len() > MAX_STORED_BOARD_BYTES {
                let handover = Arc::new(Mutex::new(Some(lister)));
                return Ok(Computed::Unstored(Listing::Begun(handover)));
            }
        }
        let provenance = self.store_count(&matrix, tally, &lister).await?;
        Ok(Computed::Entry {
            entry: Entry::of_boards(lister.count, boards, provenance),
            supersedes: None,
        })
    }

    /// Sends a stream from where `sender` stands, with a lister of its own.
    async fn send_from_position(
        &self,
        caller: &Caller,
        query: &StreamQuery,
        sender: &mut BatchSender<'_>,
    ) -> Result<(), Error> {
        // The time limit is on the wait for a batch, so it covers all that is skipped before one.
        let reached = self.limits.in_time(self.reach(caller, query, &sender.position)).await?;
        let Some(Reached { mut lister, first, skip }) = reached else { return Ok(()) };
        if let Some(chunk) = first {
            sender.skip = skip;
            sender.send(chunk).await?;
        }
        self.send_all(&mut lister, sender).await
    }

    /// Brings a lister to `position`. None if the stream turns out to end before that.
    async fn reach(
        &self,
        caller: &Caller,
        query: &StreamQuery,
        position: &StreamPosition,
    ) -> Result<Option<Reached>, Error> {
        let StreamQuery { ref matrix, tally, cache_mode, .. } = *query;
        if !position.previous.is_empty() {
            let lister = self.lister(caller, Cursor::after(matrix, tally, &position.previous));
            return Ok(Some(Reached { lister, first: None, skip: 0 }));
        }
        let Self { answers, counts, compute, limits } = self;
        let seeker = Seeker { cache: &answers.cache, counts, compute, limits, caller, cache_mode };
        let start = seeker.seek(matrix, tally, position.index).await?;
        let Some(Start { prefix, mut skip }) = start else { return Ok(None) };
        let mut lister = self.lister(caller, Cursor::at(matrix, tally, &prefix));
        while let Some(chunk) = lister.next().await? {
            if skip < chunk.count as u64 {
                return Ok(Some(Reached { lister, first: Some(chunk), skip }));
            }
            skip -= chunk.count as u64;
        }
        Ok(None)
    }

    /// Sends what `lister` gives, until the last board or the limit.
    async fn send_all(
        &self,
        lister: &mut Lister,
        sender: &mut BatchSender<'_>,
    ) -> Result<(), Error> {
        while sender.room > 0
            && let Some(chunk) = self.limits.in_time(lister.next()).await?
        {
            sender.send(chunk).await?;
        }
        Ok(())
    }

    /// Stores the count of a lister that has given every board, and so has counted them too.
    async fn store_count(
        &self,
        matrix: &Matrix,
        tally: Tally,
        lister: &Lister,
    ) -> Result<Provenance, Error> {
        let provenance = computed_now("list", self.compute.solver.kernel(), lister.cpu);
        let key = CountQuery::new(matrix, tally).key;
        let count = Entry::of_count(lister.count, provenance.clone());
        self.answers.cache.store_count(&key, count).await?;
        Ok(provenance)
    }

    fn lister(&self, caller: &Caller, cursor: Cursor) -> Lister {
        Lister::new(self.compute.pool.share(caller), self.compute.solver, cursor)
    }
}
