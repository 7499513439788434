//! The calls in progress, for admins to see and to cancel.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use crate::server::grpc::admission::Identity;
use crate::server::values::Caller;

#[derive(Clone, Default)]
pub struct Calls(Arc<Mutex<List>>);

#[derive(Default)]
struct List {
    begun: u64,
    by_id: BTreeMap<u64, Arc<CallState>>,
}

pub struct CallState {
    pub id: u64,
    pub identity: Identity,
    pub caller: Caller,
    pub began: Instant,
    pub problem: OnceLock<String>,
    pub cancel: CancellationToken,
}

/// Dropping it takes the call off the list.
pub struct Listed {
    calls: Calls,
    pub state: Arc<CallState>,
}

impl Calls {
    pub fn begin(&self, identity: Identity) -> Listed {
        let caller = Caller::new(identity.client);
        let (problem, cancel) = Default::default();
        let mut list = self.lock();
        list.begun += 1;
        let id = list.begun;
        let began = Instant::now();
        let state = Arc::new(CallState { id, identity, caller, began, problem, cancel });
        list.by_id.insert(id, state.clone());
        Listed { calls: self.clone(), state }
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Arc<CallState>> {
        self.lock().by_id.values().cloned().collect()
    }

    pub fn get(&self, id: u64) -> Option<Arc<CallState>> {
        self.lock().by_id.get(&id).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, List> {
        self.0.lock().expect("nothing panics under the lock")
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        self.calls.lock().by_id.remove(&self.state.id);
    }
}
