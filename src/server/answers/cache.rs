//! Looks answers up, and stores them. A cache that cannot be read is a miss, and one that cannot be
//! written costs the caller nothing.

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;

use super::question::{Answered, Question};
use crate::server::store::Store;
use crate::server::values::{CheckpointId, Count, Entry, Error, Key, Kind, Reason, Standing};

/// The outcome of a look-up, where None is a miss. A count that is in conflict is a hit, and an
/// error.
type LookUp<Q> = Option<Result<Answered<<Q as Question>::Answer>, Error>>;

/// The store as questions use it, with its statistics.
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

    /// Looks a question up for a request, and counts the hit or the miss.
    pub async fn look_up<Q: Question>(&self, question: &Q) -> LookUp<Q> {
        self.tallied(self.peek(question).await)
    }

    /// Looks many up in one snapshot. Keep it off the async threads.
    pub fn look_up_all<Q: Question>(&self, questions: &[Q]) -> Vec<LookUp<Q>> {
        let stored = self.entries(questions.iter().map(Q::key));
        let pairs = questions.iter().zip(stored);
        pairs.map(|(question, stored)| self.tallied(answer_from(question, stored))).collect()
    }

    /// A look-up that is left out of the statistics, since no request asked for it.
    pub async fn peek<Q: Question>(&self, question: &Q) -> LookUp<Q> {
        // One small read takes microseconds, and never waits for a writer.
        if !question.is_slow_to_look_up() {
            return answer_from(question, self.entry(question.key()));
        }
        let cache = self.clone();
        let question = question.clone();
        let look_up = move |_: &Store| Ok(answer_from(&question, cache.entry(question.key())));
        self.store.blocking(look_up).await.unwrap_or_else(|error| Some(Err(error)))
    }

    /// Whether the cache has any row for `key`. It is cheap, so it can spare a look-up that is
    /// costly.
    pub fn may_have(&self, key: &Key) -> bool {
        self.store.has(key).unwrap_or(false)
    }

    /// Stores what has just been computed, and gives it as it then stands. The same transaction
    /// removes the checkpoint that it supersedes.
    pub async fn store(
        &self,
        key: &Key,
        entry: Entry,
        superseded: Option<CheckpointId>,
    ) -> Result<Standing, Error> {
        // A whole stream has only one right list of boards, so a different one shows a fault.
        let differs = matches!(key.kind, Kind::Boards | Kind::UniqueBoards)
            && self.entry(key).is_some_and(|stored| stored.boards != entry.boards);
        let standing = self.store_all(vec![(key.clone(), entry)], superseded).await.remove(0);
        if differs {
            let message = "these boards differ from the cached ones, which they have replaced";
            tracing::error!("{message}");
            return Err(Reason::CacheConflict.because(message));
        }
        standing
    }

    /// Stores a count that no request has asked for as such: a job's, or a stream's.
    pub async fn store_count(&self, key: &Key, count: Entry) -> Result<Count, Error> {
        self.store(key, count, None).await?.entry.into_count()
    }

    /// Stores many answers in one transaction. Each count is compared with the one that is there,
    /// and fails unless it then stands.
    pub async fn store_all(
        &self,
        computed: Vec<(Key, Entry)>,
        superseded: Option<CheckpointId>,
    ) -> Vec<Result<Standing, Error>> {
        let computed = Arc::new(computed);
        let stored = self.store.record(computed.clone(), superseded).await;
        let stored =
            stored.inspect_err(|error| tracing::error!("a result was not stored: {error}"));
        let standings = match stored {
            Ok(Some(standings)) => standings,
            Ok(None) | Err(_) => {
                let weighed = self.weigh_all(computed.clone()).await;
                weighed
                    .into_iter()
                    .map(|standing| Standing { is_unstored: true, ..standing })
                    .collect()
            }
        };
        let entries = computed.iter().map(|(_, entry)| entry);
        standings
            .into_iter()
            .zip(entries)
            .map(|(standing, entry)| standing.seen_by(entry))
            .collect()
    }

    /// How `computed` would stand if it were stored. If the cache cannot be read, each stands
    /// alone.
    async fn weigh_all(&self, computed: Arc<Vec<(Key, Entry)>>) -> Vec<Standing> {
        let all = computed.clone();
        let weigh = move |store: &Store| {
            let mut standings = Vec::new();
            for (key, entry) in all.iter() {
                let weighed = store.weigh(key, entry.clone());
                standings.push(weighed.unwrap_or_else(|_| Standing::new(entry.clone())));
            }
            Ok(standings)
        };
        match self.store.blocking(weigh).await {
            Ok(standings) => standings,
            Err(_) => computed.iter().map(|(_, entry)| Standing::new(entry.clone())).collect(),
        }
    }

    fn entry(&self, key: &Key) -> Option<Entry> {
        self.entries(std::iter::once(key)).pop().flatten()
    }

    /// What is stored under each key. If the cache cannot be read, that is logged and all are
    /// misses.
    fn entries<'k>(&self, keys: impl ExactSizeIterator<Item = &'k Key>) -> Vec<Option<Entry>> {
        let count = keys.len();
        self.store.look_up(keys).unwrap_or_else(|error| {
            tracing::error!("{error}");
            vec![None; count]
        })
    }

    /// Counts a look-up as a hit or a miss, and passes it on.
    fn tallied<T>(&self, look_up: Option<T>) -> Option<T> {
        let counter = if look_up.is_some() { &self.hits } else { &self.misses };
        counter.inc();
        look_up
    }
}

/// The answer that a `stored` entry gives to `question`, if it will do.
fn answer_from<Q: Question>(question: &Q, stored: Option<Entry>) -> LookUp<Q> {
    let entry = stored.filter(|entry| question.is_served_by(entry))?;
    Some(question.answer(entry).map(Answered::hit))
}
