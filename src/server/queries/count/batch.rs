//! Many counts at once. Lookups, tiny computations and writes all go in groups, and the rest go
//! the way of a direct call, a few at a time.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::stream::FuturesUnordered;
use futures::{Stream, StreamExt};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::question::CountAnswer;
use super::read_ahead::ReadAhead;
use super::single::Counts;
use super::tiny::{QuickTry, count_if_tiny};
use crate::server::answers::Answered;
use crate::server::pool::{Load, Share, Turn};
use crate::server::values::{Caller, Count, CountQuery, Entry, Error, Standing};
use crate::solver::PlanVersion;

/// How many items are looked up in one snapshot.
const LOOKUP_GROUP: usize = 512;
/// How many misses one task tries to count on the spot.
const TRY_GROUP: usize = 32;
/// How long counts wait for company while more are being computed. A commit rewrites an index page
/// for each row, so few large commits cost far less than many small ones.
const GATHERING: Duration = Duration::from_millis(100);
/// How many counts that are not tiny run at once.
const SLOW_LANES: usize = 16;

/// A query or an answer, with the caller's name for it.
pub struct BatchItem<T> {
    pub id: String,
    pub content: Result<T, Error>,
}

type AnsweredItems = Vec<BatchItem<Answered<Count>>>;

/// A group of items after their look-up.
struct LookedUp {
    /// The hits, and the items that are invalid or refused.
    ready: AnsweredItems,
    misses: Vec<Miss>,
}

/// An item that has to be computed.
struct Miss {
    id: String,
    query: CountQuery,
}

/// A query after the try to count it on the spot.
struct Tried {
    query: CountQuery,
    /// None if it is not tiny.
    count: Option<Entry>,
}

/// A tiny count that waits to be stored.
struct Unsaved {
    query: CountQuery,
    count: Entry,
}

/// A query with the answer that all its items get.
struct Finished {
    query: CountQuery,
    answer: CountAnswer,
}

/// The ids of the items that wait for each query. Items with one query share its computation.
#[derive(Default)]
struct WaitingItems {
    ids: HashMap<CountQuery, Vec<String>>,
    /// How many items wait in all.
    len: usize,
}

impl WaitingItems {
    /// Adds `misses`, and returns the queries for which no item was waiting yet.
    fn add(&mut self, misses: Vec<Miss>) -> Vec<CountQuery> {
        let mut new_queries = Vec::new();
        for Miss { id, query } in misses {
            self.len += 1;
            let ids = self.ids.entry(query.clone()).or_default();
            ids.push(id);
            if ids.len() == 1 {
                new_queries.push(query);
            }
        }
        new_queries
    }

    /// Takes out the items that wait for the `finished` queries, each with its answer.
    fn answer(&mut self, finished: impl IntoIterator<Item = Finished>) -> AnsweredItems {
        let mut items = Vec::new();
        for Finished { query, answer } in finished {
            let ids = self.ids.remove(&query).unwrap_or_default();
            self.len -= ids.len();
            items.extend(ids.into_iter().map(|id| BatchItem { id, content: answer.clone() }));
        }
        items
    }
}

impl Counts {
    /// Answers each item once its count is durable. Answers are sent in groups, in no order. It
    /// fails if all are answered and no item comes for `idle_timeout`.
    pub async fn count_batch(
        &self,
        caller: &Caller,
        items: impl Stream<Item = BatchItem<CountQuery>> + Unpin,
        idle_timeout: Duration,
        answers: &mpsc::Sender<AnsweredItems>,
    ) -> Result<(), Error> {
        let mut items = items.ready_chunks(LOOKUP_GROUP).fuse();
        let share = self.compute.pool.share(caller);
        let mut waiting = WaitingItems::default();
        let mut read_ahead = ReadAhead::new(&self.compute.pool, caller);
        // A miss goes through `tries`. If it is tiny it goes on through `unsaved` and `saving`, and
        // otherwise through `slow_queue` and `slow_lanes`.
        let mut tries = FuturesUnordered::new();
        let mut slow_lanes = FuturesUnordered::new();
        let mut unsaved = Vec::new();
        let mut saving = FuturesUnordered::new();
        let mut slow_queue = VecDeque::new();
        let mut last_save = Instant::now();
        loop {
            let is_done = items.is_done();
            // A caller who waits for answers is not idle.
            let timeout = if waiting.len == 0 { idle_timeout } else { Duration::MAX };
            let more = tokio::time::timeout(timeout, items.next());
            read_ahead.fit(waiting.len);
            let has_room = waiting.len < read_ahead.size();
            let ready = tokio::select! {
                Some(()) = read_ahead.widen() => Vec::new(),
                items = more, if !is_done && has_room => {
                    let items = items.map_err(|_| Error::idle_too_long(idle_timeout))?;
                    let Some(items) = items else { continue };
                    let counts = self.clone();
                    let LookedUp { ready, misses } =
                        spawn_blocking(move || counts.look_up_all(items)).await?;
                    for group in waiting.add(misses).chunks(TRY_GROUP) {
                        tries.push(self.try_all(&share, group.to_vec()));
                    }
                    ready
                }
                Some(tried) = tries.next() => {
                    for Tried { query, count } in tried {
                        match count {
                            Some(count) => unsaved.push(Unsaved { query, count }),
                            None => slow_queue.push_back(query),
                        }
                    }
                    Vec::new()
                }
                Some(stored) = saving.next() => waiting.answer(stored),
                Some(finished) = slow_lanes.next() => waiting.answer([finished]),
                else => return Ok(()),
            };
            let is_due = tries.is_empty() || last_save.elapsed() >= GATHERING;
            if is_due && saving.is_empty() && !unsaved.is_empty() {
                saving.push(self.store_all(std::mem::take(&mut unsaved)));
                last_save = Instant::now();
            }
            while slow_lanes.len() < SLOW_LANES
                && let Some(query) = slow_queue.pop_front()
            {
                slow_lanes.push(self.count_slowly(caller, query));
            }
            if !ready.is_empty() {
                answers.send(ready).await?;
            }
        }
    }

    /// Splits items into those that can be answered now and those that must be computed.
    fn look_up_all(&self, items: Vec<BatchItem<CountQuery>>) -> LookedUp {
        let mut ready = Vec::new();
        let mut misses = Vec::new();
        let mut ids = Vec::new();
        let mut queries = Vec::new();
        for BatchItem { id, content } in items {
            match content {
                Ok(query) => {
                    ids.push(id);
                    queries.push(query);
                }
                Err(error) => ready.push(BatchItem { id, content: Err(error) }),
            }
        }
        let hits = self.answers.cache.look_up_all(&queries);
        for ((id, query), hit) in ids.into_iter().zip(queries).zip(hits) {
            match hit.or_else(|| self.admit(&query).err().map(Err)) {
                Some(content) => ready.push(BatchItem { id, content }),
                None => misses.push(Miss { id, query }),
            }
        }
        LookedUp { ready, misses }
    }

    /// Counts those of `queries` that are tiny, in one task.
    async fn try_all(&self, share: &Share, queries: Vec<CountQuery>) -> Vec<Tried> {
        let queries = Arc::new(queries);
        let in_task = queries.clone();
        let compute = self.compute.clone();
        let task = move |turn: &Turn| -> Vec<Option<Entry>> {
            let count = |query: &CountQuery| {
                let version = query.plan_version.unwrap_or(PlanVersion::NEWEST);
                match count_if_tiny(&compute, query, version, turn) {
                    Ok(QuickTry::Done(count)) => Some(count),
                    _ => None,
                }
            };
            in_task.iter().map(count).collect()
        };
        // After a panic each query goes its own way, so that only the culprit fails.
        let mut counts = share.spawn(Load::Small, task).await.unwrap_or_default().into_iter();
        let queries = Arc::unwrap_or_clone(queries).into_iter();
        queries.map(|query| Tried { query, count: counts.next().flatten() }).collect()
    }

    /// Stores tiny counts in one commit.
    async fn store_all(&self, unsaved: Vec<Unsaved>) -> Vec<Finished> {
        let mut entries = Vec::with_capacity(unsaved.len());
        let mut queries = Vec::with_capacity(unsaved.len());
        for Unsaved { query, count } in unsaved {
            entries.push((query.key.clone(), count));
            queries.push(query);
        }
        let standings = self.answers.cache.store_all(entries, None).await;
        let mut finished = Vec::with_capacity(queries.len());
        for (query, standing) in queries.into_iter().zip(standings) {
            finished.push(Finished { query, answer: standing.and_then(fresh_answer) });
        }
        finished
    }

    /// Counts as a direct call does, with the same time limit.
    async fn count_slowly(&self, caller: &Caller, query: CountQuery) -> Finished {
        let answer = self.limits.in_time(self.join_flight(caller, &query, None)).await;
        Finished { query, answer }
    }
}

/// The answer for a count that has just been computed and offered to the cache.
fn fresh_answer(standing: Standing) -> CountAnswer {
    let Standing { entry, is_unstored, .. } = standing;
    Ok(Answered { answer: entry.into_count()?, cached: false, is_stored: !is_unstored })
}
