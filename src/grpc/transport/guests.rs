//! The connections that have made no admitted call, and so may be anyone's.
//!
//! When there are too many the oldest is closed. Refusing the newest would let strangers keep
//! everyone out, just by connecting.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct Guests {
    limit: usize,
    list: Arc<Mutex<List>>,
}

#[derive(Default)]
struct List {
    arrivals: u64,
    by_arrival: BTreeMap<u64, CancellationToken>,
}

/// Dropping it takes the connection off the list.
pub struct Guest {
    guests: Guests,
    arrival: u64,
}

impl Guests {
    pub fn new(limit: usize) -> Self {
        Self { limit, list: Arc::default() }
    }

    /// The token is cancelled if this guest must make way.
    pub fn welcome(&self) -> (Guest, CancellationToken) {
        let (mut list, eviction) = (self.lock(), CancellationToken::new());
        if list.by_arrival.len() >= self.limit
            && let Some((_, oldest)) = list.by_arrival.pop_first()
        {
            oldest.cancel();
        }
        list.arrivals += 1;
        let arrival = list.arrivals;
        list.by_arrival.insert(arrival, eviction.clone());
        (Guest { guests: self.clone(), arrival }, eviction)
    }

    fn lock(&self) -> MutexGuard<'_, List> {
        self.list.lock().expect("nothing panics under the lock")
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.guests.lock().by_arrival.remove(&self.arrival);
    }
}
