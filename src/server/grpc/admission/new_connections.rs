//! The connections that have made no admitted call, and so may be anyone's.
//!
//! When there are too many the oldest is closed. Refusing the newest would let strangers keep
//! everyone out, just by connecting.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct NewConnections {
    limit: usize,
    list: Arc<Mutex<List>>,
}

#[derive(Default)]
struct List {
    arrivals: u64,
    by_arrival: BTreeMap<u64, CancellationToken>,
}

/// Dropping it takes the connection off the list.
pub struct NewConnection {
    new_connections: NewConnections,
    arrival: u64,
}

impl NewConnections {
    pub fn new(limit: usize) -> Self {
        Self { limit, list: Arc::default() }
    }

    /// The token is cancelled if this connection must make way.
    pub fn add(&self) -> (NewConnection, CancellationToken) {
        let mut list = self.lock();
        let eviction = CancellationToken::new();
        if list.by_arrival.len() >= self.limit
            && let Some((_, oldest)) = list.by_arrival.pop_first()
        {
            oldest.cancel();
        }
        list.arrivals += 1;
        let arrival = list.arrivals;
        list.by_arrival.insert(arrival, eviction.clone());
        (NewConnection { new_connections: self.clone(), arrival }, eviction)
    }

    fn lock(&self) -> MutexGuard<'_, List> {
        self.list.lock().expect("nothing panics under the lock")
    }
}

impl Drop for NewConnection {
    fn drop(&mut self) {
        self.new_connections.lock().by_arrival.remove(&self.arrival);
    }
}
