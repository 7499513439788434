//! Lets identical requests share one computation, called a flight. It stops when its last waiter
//! leaves.

use std::collections::HashMap;
use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use futures::FutureExt;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::server::shutdown::Shutdown;
use crate::server::values::Error;

/// Flights by their key `K`. Each shows updates `U`, and ends with an answer `A`.
#[derive(Clone)]
pub struct Flights<K, U, A> {
    by_key: Arc<Mutex<HashMap<K, Flight<U, A>>>>,
    shutdown: Shutdown,
}

/// A flight as it is listed, for later callers to join.
struct Flight<U, A> {
    /// Each waiter holds this, so it is dropped with the last of them.
    interest: Weak<DropGuard>,
    updates: watch::Receiver<U>,
    answer: watch::Receiver<Option<Result<A, Error>>>,
}

/// A caller's side of a flight.
pub struct Waiter<U, A> {
    _interest: Arc<DropGuard>,
    /// Closed once the computation has no more to show.
    pub updates: watch::Receiver<U>,
    answer: watch::Receiver<Option<Result<A, Error>>>,
}

/// The computation's side of a flight.
pub struct Leader<U> {
    pub updates: watch::Sender<U>,
    /// Cancelled once nobody waits, and at shutdown.
    pub stop: CancellationToken,
}

impl<K, U, A> Flights<K, U, A>
where
    K: Clone + Eq + Hash + Send + 'static,
    U: Clone + Default + Send + Sync + 'static,
    A: Clone + Send + Sync + 'static,
{
    pub fn new(shutdown: &Shutdown) -> Self {
        Self { by_key: Arc::default(), shutdown: shutdown.clone() }
    }

    /// Waits on the flight for `key`. If there is none, `start` makes its computation.
    pub fn join<Work>(&self, key: K, start: impl FnOnce(Leader<U>) -> Work) -> Waiter<U, A>
    where
        Work: Future<Output = Result<A, Error>> + Send + 'static,
    {
        let mut by_key = self.lock();
        if let Some(flight) = by_key.get(&key)
            && let Some(interest) = flight.interest.upgrade()
        {
            return flight.waiter(interest);
        }
        let leader =
            Leader { updates: Default::default(), stop: self.shutdown.signal.child_token() };
        // Dropping the last waiter drops this guard, which stops the computation.
        let interest = Arc::new(leader.stop.clone().drop_guard());
        let own = Arc::downgrade(&interest);
        let (sender, answer) = watch::channel(None);
        let flight = Flight { interest: own.clone(), updates: leader.updates.subscribe(), answer };
        let waiter = flight.waiter(interest);
        // A flight that is still listed under the key has lost all its waiters, and is stopping.
        let abandoned = by_key.insert(key.clone(), flight);
        drop(by_key);

        let flights = self.clone();
        let work = AssertUnwindSafe(start(leader)).catch_unwind();
        self.shutdown.tasks.spawn(async move {
            // The abandoned flight may still be saving a checkpoint that this one can use.
            if let Some(mut abandoned) = abandoned {
                let _ = abandoned.answer.wait_for(Option::is_some).await;
            }
            let answer = work.await.unwrap_or_else(|_| Err(Error::panicked()));
            // Nobody may join after the answer is out: a recount would get an old one.
            let mut by_key = flights.lock();
            if by_key.get(&key).is_some_and(|flight| flight.interest.ptr_eq(&own)) {
                by_key.remove(&key);
            }
            sender.send_replace(Some(answer));
        });
        waiter
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, Flight<U, A>>> {
        self.by_key.lock().expect("nothing panics under the lock")
    }
}

impl<U, A> Flight<U, A> {
    fn waiter(&self, interest: Arc<DropGuard>) -> Waiter<U, A> {
        Waiter { _interest: interest, updates: self.updates.clone(), answer: self.answer.clone() }
    }
}

impl<U, A: Clone> Waiter<U, A> {
    /// Waits for the answer. Dropping this future loses nothing, so it may be called again.
    pub async fn answer(&mut self) -> Result<A, Error> {
        let answer = self.answer.wait_for(Option::is_some).await;
        answer.map_err(|_| Error::shutting_down())?.clone().expect("it was waited for")
    }
}
