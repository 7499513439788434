//! Looks answers up, and stores them. A cache that cannot be read is a miss, and one that cannot be
//! written costs the caller nothing.

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;

use super::question::{Answered, Question};
use crate::store::Store;
use crate::values::{CheckpointId, Count, Entry, Error, Key, Kind, Provenance, Reason};

/// None is a miss. A count that is in conflict is a hit, and an error.
type LookUp<Q> = Option<Result<Answered<<Q as Question>::Answer>, Error>>;

#[derive(Clone)]
pub struct Cache {
    store: Arc<Store>,
    pub hits: Counter,
    pub misses: Counter,
}

impl Cache {
    pub fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone(), hits: Counter::default(), misses: Counter::default() }
    }

    pub async fn look_up<Q: Question>(&self, question: &Q) -> LookUp<Q> {
        self.tallied(self.peek(question).await)
    }

    /// Looks many up in one snapshot. Keep it off the async threads.
    pub fn look_up_all<Q: Question>(&self, questions: &[Q]) -> Vec<LookUp<Q>> {
        let stored = self.entries(questions.iter().map(Q::key));
        questions.iter().zip(stored).map(|(it, stored)| self.tallied(read(it, stored))).collect()
    }

    /// A look-up that is left out of the statistics, since no request asked for it.
    pub async fn peek<Q: Question>(&self, question: &Q) -> LookUp<Q> {
        // One small read takes microseconds, and never waits for a writer.
        if !question.is_slow_to_look_up() {
            return read(question, self.entry(question.key()));
        }
        let (cache, question) = (self.clone(), question.clone());
        let look_up = move |_: &Store| Ok(read(&question, cache.entry(question.key())));
        self.store.blocking(look_up).await.unwrap_or_else(|error| Some(Err(error)))
    }

    /// Stores what has just been computed, and gives it as it then stands. The same transaction
    /// removes the checkpoint that it supersedes.
    pub async fn store(
        &self,
        key: &Key,
        entry: Entry,
        superseded: Option<CheckpointId>,
    ) -> Result<Entry, Error> {
        let differs = matches!(key.kind, Kind::Boards | Kind::UniqueBoards)
            && self.entry(key).is_some_and(|stored| stored.boards != entry.boards);
        let entry = self.store_all(vec![(key.clone(), entry)], superseded).await.remove(0);
        if differs {
            let message = "these boards differ from the cached ones, which they have replaced";
            tracing::error!("{message}");
            return Err(Reason::CacheConflict.because(message));
        }
        Ok(entry)
    }

    /// Stores a count that is the sum of records which outlive it, as those of jobs and parts do.
    /// Summing the same records again is no further count, so it confirms and settles nothing.
    pub async fn store_sum(&self, key: &Key, sum: Entry) -> Result<Count, Error> {
        // No two computations take the same time to the microsecond.
        let is_repeat = |stored: &Entry| {
            stored.count == sum.count
                && stored.provenance.method == sum.provenance.method
                && stored.provenance.cpu_microseconds == sum.provenance.cpu_microseconds
        };
        match self.entry(key) {
            Some(stored) if is_repeat(&stored) || stored.rival == Some(sum.count) => {
                stored.into_count()
            }
            _ => self.store(key, sum, None).await?.into_count(),
        }
    }

    /// Each count is compared with the one that is there.
    pub async fn store_all(
        &self,
        computed: Vec<(Key, Entry)>,
        superseded: Option<CheckpointId>,
    ) -> Vec<Entry> {
        let stored =
            self.store.record(computed.clone(), superseded).await.unwrap_or_else(|error| {
                tracing::error!("a result was not stored: {error}");
                let compared = |(key, entry): (Key, Entry)| match self.entry(&key) {
                    Some(stored) if key.kind.is_count() => stored.reconciled(entry),
                    _ => entry,
                };
                computed.iter().cloned().map(compared).collect()
            });
        for Entry { count, rival, .. } in stored.iter().filter(|entry| entry.rival.is_some()) {
            tracing::error!(count, rival, "two counts of a problem disagree");
        }
        stored
            .into_iter()
            .zip(computed)
            .map(|(stored, (_, new))| as_computed(stored, new))
            .collect()
    }

    fn entry(&self, key: &Key) -> Option<Entry> {
        self.entries(std::iter::once(key)).pop().flatten()
    }

    fn entries<'k>(&self, keys: impl ExactSizeIterator<Item = &'k Key>) -> Vec<Option<Entry>> {
        let count = keys.len();
        self.store.look_up(keys).unwrap_or_else(|error| {
            tracing::error!("{error}");
            vec![None; count]
        })
    }

    fn tallied<T>(&self, look_up: Option<T>) -> Option<T> {
        if look_up.is_some() { &self.hits } else { &self.misses }.inc();
        look_up
    }
}

fn read<Q: Question>(question: &Q, stored: Option<Entry>) -> LookUp<Q> {
    let entry = stored.filter(|entry| question.is_served_by(entry))?;
    Some(question.answer(entry).map(|answer| Answered { answer, cached: true }))
}

/// The cache keeps the provenance of a problem's first count. The caller of a second count by
/// another method is told of that one, and of how many others agree with it.
fn as_computed(stored: Entry, computed: Entry) -> Entry {
    if stored.provenance.method == computed.provenance.method {
        return stored;
    }
    let confirmations = stored.provenance.confirmations;
    Entry { provenance: Provenance { confirmations, ..computed.provenance }, ..stored }
}
