//! What follows a miss: one computation for all who ask, whose result goes into the cache.

use super::cache::Cache;
use super::flights::{Flights, Leader, Waiter};
use super::question::{Answered, Question};
use crate::server::shutdown::Shutdown;
use crate::server::values::{CheckpointId, Entry, Error, Key};

/// Calls share a flight if both of these are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FlightKey<Variant> {
    key: Key,
    variant: Variant,
}

/// A caller's side of the flight for a question of kind `Q`.
pub type WaiterFor<Q> = Waiter<<Q as Question>::Update, Answered<<Q as Question>::Answer>>;

/// What a computation gives.
#[allow(clippy::large_enum_variant, reason = "each is made once, and moved once")]
pub enum Computed<Answer> {
    /// An entry to store, and the checkpoint that it supersedes.
    Entry { entry: Entry, supersedes: Option<CheckpointId> },
    /// An answer that is inexact, or too large for the cache.
    Unstored(Answer),
}

/// The answers to one kind of question.
#[derive(Clone)]
pub struct Answers<Q: Question> {
    pub cache: Cache,
    flights: Flights<FlightKey<Q::Variant>, Q::Update, Answered<Q::Answer>>,
}

impl<Q: Question> Answers<Q> {
    pub fn new(cache: &Cache, shutdown: &Shutdown) -> Self {
        Self { cache: cache.clone(), flights: Flights::new(shutdown) }
    }

    /// Joins the computation that is in flight for `question`, or starts `compute`.
    pub fn join<Work>(
        &self,
        question: &Q,
        variant: Q::Variant,
        compute: impl FnOnce(Leader<Q::Update>) -> Work,
    ) -> WaiterFor<Q>
    where
        Work: Future<Output = Result<Computed<Q::Answer>, Error>> + Send + 'static,
    {
        let key = FlightKey { key: question.key().clone(), variant };
        self.flights.join(key, |leader| {
            let cache = self.cache.clone();
            let question = question.clone();
            let stop = leader.stop.clone();
            let work = compute(leader);
            async move {
                // An earlier flight may have ended since the caller looked.
                if let Some(hit) = cache.peek(&question).await {
                    return hit;
                }
                let computed = tokio::select! {
                    computed = work => computed?,
                    () = stop.cancelled(), if !Q::STOPS_BY_ITSELF => {
                        return Err(Error::shutting_down());
                    }
                };
                match computed {
                    Computed::Entry { entry, supersedes: superseded } => {
                        let standing = cache.store(question.key(), entry, superseded).await?;
                        let answer = question.answer(standing.entry)?;
                        Ok(Answered { answer, cached: false, is_stored: !standing.is_unstored })
                    }
                    Computed::Unstored(answer) => {
                        Ok(Answered { answer, cached: false, is_stored: false })
                    }
                }
            }
        })
    }
}
