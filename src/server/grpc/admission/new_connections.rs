//! The connections that have made no admitted call, and so may be anyone's.
//!
//! When there are too many the oldest is closed. Refusing the newest would let strangers keep
//! everyone out, just by connecting.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio_util::sync::CancellationToken;

/// The list of new connections, which its clones share.
#[derive(Clone)]
pub struct NewConnections {
    limit: usize,
    list: Arc<Mutex<Arrivals>>,
}

#[derive(Default)]
struct Arrivals {
    /// How many connections have ever been added. Each is known by its number.
    count: u64,
    /// The token that closes each connection, oldest first.
    by_arrival: BTreeMap<u64, CancellationToken>,
}

/// One connection's place on the list, which it leaves when this is dropped.
pub struct NewConnection {
    new_connections: NewConnections,
    arrival: u64,
}

impl NewConnections {
    pub fn new(limit: usize) -> Self {
        Self { limit, list: Arc::default() }
    }

    /// Lists a connection, and closes the oldest if the list is full. The token is cancelled if
    /// this connection must make way in its turn.
    pub fn add(&self) -> (NewConnection, CancellationToken) {
        let mut list = self.lock();
        let eviction = CancellationToken::new();
        if list.by_arrival.len() >= self.limit
            && let Some((_, oldest)) = list.by_arrival.pop_first()
        {
            oldest.cancel();
        }
        list.count += 1;
        let arrival = list.count;
        list.by_arrival.insert(arrival, eviction.clone());
        (NewConnection { new_connections: self.clone(), arrival }, eviction)
    }

    fn lock(&self) -> MutexGuard<'_, Arrivals> {
        self.list.lock().expect("nothing panics under the lock")
    }
}

impl Drop for NewConnection {
    fn drop(&mut self) {
        self.new_connections.lock().by_arrival.remove(&self.arrival);
    }
}
