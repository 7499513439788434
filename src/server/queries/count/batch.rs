//! Many counts at once. Lookups, tiny computations and writes all go in groups, and the rest go
//! the way of a direct call, a few at a time.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::stream::FuturesUnordered;
use futures::{Stream, StreamExt};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::read_ahead::Window;
use super::tiny::{Attempt, attempt};
use super::{Counted, Counts};
use crate::server::answers::Answered;
use crate::server::pool::{Load, Share, Turn};
use crate::server::values::{Caller, Count, CountQuery, Entry, Error, Standing};
use crate::solver::PlanVersion;

/// How many items are looked up in one snapshot.
const LOOKUP_GROUP: usize = 512;
/// How many misses one task attempts.
const ATTEMPT_GROUP: usize = 32;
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

type Answer = (CountQuery, Counted);
type AnsweredItems = Vec<BatchItem<Answered<Count>>>;

/// The ids that wait for each computation.
#[derive(Default)]
struct Waiting {
    ids: HashMap<CountQuery, Vec<String>>,
    len: usize,
}

impl Waiting {
    /// True if `id` is the first to wait for this.
    fn add(&mut self, query: &CountQuery, id: String) -> bool {
        self.len += 1;
        let ids = self.ids.entry(query.clone()).or_default();
        ids.push(id);
        ids.len() == 1
    }

    fn answer(&mut self, answers: impl IntoIterator<Item = Answer>) -> AnsweredItems {
        let mut items = Vec::new();
        for (query, answer) in answers {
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
        let mut waiting = Waiting::default();
        let mut window = Window::new(&self.compute.pool, caller);
        let mut attempts = FuturesUnordered::new();
        let mut slow_lanes = FuturesUnordered::new();
        let mut unsaved = Vec::new();
        let mut saving = FuturesUnordered::new();
        let mut slow_queue = VecDeque::new();
        let mut last_save = Instant::now();
        loop {
            let is_done = items.is_done();
            let timeout = (waiting.len == 0).then_some(idle_timeout);
            let more = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), items.next());
            window.fit(waiting.len);
            let has_room = waiting.len < window.size();
            let ready = tokio::select! {
                Some(()) = window.widen() => Vec::new(),
                items = more, if !is_done && has_room => {
                    let items = items.map_err(|_| Error::idle_too_long(idle_timeout))?;
                    let Some(items) = items else { continue };
                    let counts = self.clone();
                    let (ready, misses) = spawn_blocking(move || counts.look_up_all(items)).await?;
                    let is_first = |(id, query)| waiting.add(&query, id).then_some(query);
                    let misses: Vec<_> = misses.into_iter().filter_map(is_first).collect();
                    let groups = misses.chunks(ATTEMPT_GROUP).map(<[_]>::to_vec);
                    attempts.extend(groups.map(|group| self.attempt_all(&share, group)));
                    ready
                }
                Some(attempted) = attempts.next() => {
                    for (query, count) in attempted {
                        match count {
                            Some(count) => unsaved.push((query, count)),
                            None => slow_queue.push_back(query),
                        }
                    }
                    Vec::new()
                }
                Some(answers) = saving.next() => waiting.answer(answers),
                Some(answer) = slow_lanes.next() => waiting.answer([answer]),
                else => return Ok(()),
            };
            let is_due = attempts.is_empty() || last_save.elapsed() >= GATHERING;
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
    fn look_up_all(
        &self,
        items: Vec<BatchItem<CountQuery>>,
    ) -> (AnsweredItems, Vec<(String, CountQuery)>) {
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
                None => misses.push((id, query)),
            }
        }
        (ready, misses)
    }

    /// Each query, with its count if it is tiny.
    async fn attempt_all(
        &self,
        share: &Share,
        queries: Vec<CountQuery>,
    ) -> Vec<(CountQuery, Option<Entry>)> {
        let queries = Arc::new(queries);
        let in_task = queries.clone();
        let compute = self.compute.clone();
        let task = move |turn: &Turn| -> Vec<Option<Entry>> {
            let count = |query: &CountQuery| {
                let version = query.plan_version.unwrap_or(PlanVersion::NEWEST);
                match attempt(&compute, query, version, turn) {
                    Ok(Attempt::Done(count)) => Some(count),
                    _ => None,
                }
            };
            in_task.iter().map(count).collect()
        };
        // After a panic each query goes its own way, so that only the culprit fails.
        let mut counts = share.spawn(Load::Small, task).await.unwrap_or_default().into_iter();
        let queries = Arc::unwrap_or_clone(queries).into_iter();
        queries.map(|query| (query, counts.next().flatten())).collect()
    }

    async fn store_all(&self, counts: Vec<(CountQuery, Entry)>) -> Vec<Answer> {
        let keyed = |(query, count): (CountQuery, _)| ((query.key.clone(), count), query);
        let (counts, queries): (_, Vec<_>) = counts.into_iter().map(keyed).unzip();
        let stored = self.answers.cache.store_all(counts, None).await;
        let answer = |it: Result<Standing, Error>| {
            let Standing { entry, is_unstored, .. } = it?;
            Ok(Answered { answer: entry.into_count()?, cached: false, is_stored: !is_unstored })
        };
        queries.into_iter().zip(stored.into_iter().map(answer)).collect()
    }

    async fn count_slowly(&self, caller: &Caller, query: CountQuery) -> Answer {
        let answer = self.limits.in_time(self.join(caller, &query, None)).await;
        (query, answer)
    }
}
