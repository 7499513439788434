//! Many counts at once. Lookups, tiny computations and writes all go in groups, and the rest go
//! the way of a direct call, a few at a time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::stream::FuturesUnordered;
use futures::{Stream, StreamExt};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::question::CountAnswer;
use super::read_ahead::ReadAhead;
use super::single::Counts;
use super::tiny::QuickTry;
use super::waiting::{AnsweredItems, BatchItem, Finished, Miss, NewQueries, WaitingItems};
use crate::server::answers::Answered;
use crate::server::pool::{Load, Share, Turn};
use crate::server::values::{Caller, CountQuery, Entry, Error, Standing};
use crate::solver::PlanVersion;

/// How many items are looked up in one snapshot.
const LOOKUP_GROUP: usize = 512;
/// How many misses one task tries to count on the spot.
const TRY_GROUP: usize = 32;
/// The same for misses that an index answers, which take far less time each.
const INDEX_GROUP: usize = 128;
/// How long counts wait for company while more are being computed. A commit rewrites an index page
/// for each row, so few large commits cost far less than many small ones.
const GATHERING: Duration = Duration::from_millis(100);
/// How many counts that are not tiny run at once.
const SLOW_LANES: usize = 16;

/// A group of items after their look-up.
struct LookedUp {
    /// The hits, and the items that are invalid or refused.
    ready: AnsweredItems,
    misses: Vec<Miss>,
}

/// Misses that are ready to be tried on the spot.
struct Prepared {
    queries: Vec<Arc<CountQuery>>,
    /// How many of them one task should take.
    group: usize,
}

/// A query after the try to count it on the spot.
struct Tried {
    query: Arc<CountQuery>,
    /// None if it is not tiny.
    count: Option<Entry>,
}

/// A tiny count that waits to be stored.
struct Unsaved {
    query: Arc<CountQuery>,
    count: Entry,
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
        // A miss goes through `preparing` and `tries`. If it is tiny it goes on through `unsaved`
        // and `saving`, and otherwise through `slow_queue` and `slow_lanes`.
        let mut preparing = FuturesUnordered::new();
        let mut tries = FuturesUnordered::new();
        let mut slow_lanes = FuturesUnordered::new();
        let mut unsaved = Vec::new();
        let mut saving = FuturesUnordered::new();
        let mut slow_queue = VecDeque::new();
        let mut last_save = Instant::now();
        loop {
            let is_done = items.is_done();
            // A caller who waits for answers is not idle.
            let timeout = if waiting.len() == 0 { idle_timeout } else { Duration::MAX };
            let more = tokio::time::timeout(timeout, items.next());
            read_ahead.fit(waiting.len());
            let has_room = waiting.len() < read_ahead.size();
            let ready = tokio::select! {
                Some(()) = read_ahead.widen() => Vec::new(),
                items = more, if !is_done && has_room => {
                    let items = items.map_err(|_| Error::idle_too_long(idle_timeout))?;
                    let Some(items) = items else { continue };
                    let counts = self.clone();
                    let LookedUp { ready, misses } =
                        spawn_blocking(move || counts.look_up_all(items)).await?;
                    for queries in waiting.add(misses) {
                        preparing.push(self.prepare(caller, queries));
                    }
                    ready
                }
                Some(Prepared { queries, group }) = preparing.next() => {
                    let mut queries = queries.into_iter();
                    while queries.len() > 0 {
                        let group = queries.by_ref().take(group).collect();
                        tries.push(self.try_all(caller, &share, group));
                    }
                    Vec::new()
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
                Some(finished) = slow_lanes.next() => waiting.answer(vec![finished]),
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
        let mut ids = Vec::with_capacity(items.len());
        let mut queries = Vec::with_capacity(items.len());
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

    /// Waits for the index that some new queries take, where that pays.
    async fn prepare(&self, caller: &Caller, new: NewQueries) -> Prepared {
        let NewQueries { queries, waiting } = new;
        self.indexes.prepare_for_batch(caller, &queries, waiting).await;
        let has_index = self.indexes.at_hand(&queries[0]).is_some();
        Prepared { queries, group: if has_index { INDEX_GROUP } else { TRY_GROUP } }
    }

    /// Counts those of `queries` that are tiny, in one task. They all take the same index, or none.
    async fn try_all(
        &self,
        caller: &Caller,
        share: &Share,
        queries: Vec<Arc<CountQuery>>,
    ) -> Vec<Tried> {
        let queries = Arc::new(queries);
        let in_task = queries.clone();
        let counter = self.tiny_counter();
        let task = move |turn: &Turn| -> Vec<Option<Entry>> {
            let queries = Vec::from_iter(in_task.iter().map(Arc::as_ref));
            if let Ok(Some(counts)) = counter.by_index(&queries, turn) {
                return counts.into_iter().map(Some).collect();
            }
            let count = |query: &CountQuery| {
                let version = query.plan_version.unwrap_or(PlanVersion::NEWEST);
                match counter.try_count(query, version, turn) {
                    Ok(QuickTry::Done(count)) => Some(count),
                    _ => None,
                }
            };
            queries.into_iter().map(count).collect()
        };
        // After a panic each query goes its own way, so that only the culprit fails.
        let mut counts = share.spawn(Load::Small, task).await.unwrap_or_default().into_iter();
        self.indexes.build_if_paid_for(caller, &queries[0]);
        let queries = Arc::unwrap_or_clone(queries).into_iter();
        queries.map(|query| Tried { query, count: counts.next().flatten() }).collect()
    }

    /// Stores tiny counts in one commit.
    async fn store_all(&self, mut unsaved: Vec<Unsaved>) -> Vec<Finished> {
        // In this order, each row goes into the cache near the one before.
        unsaved.sort_unstable_by(|a, b| a.query.key.problem.cmp(&b.query.key.problem));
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
    async fn count_slowly(&self, caller: &Caller, query: Arc<CountQuery>) -> Finished {
        let count = || self.limits.in_time(self.join_flight(caller, &query, None));
        let answer = self.indexes.giving_way_to_build(caller, &query, count).await;
        self.indexes.build_if_paid_for(caller, &query);
        Finished { query, answer }
    }
}

/// The answer for a count that has just been computed and offered to the cache.
fn fresh_answer(standing: Standing) -> CountAnswer {
    let Standing { entry, is_unstored, .. } = standing;
    Ok(Answered { answer: entry.into_count()?, cached: false, is_stored: !is_unstored })
}
