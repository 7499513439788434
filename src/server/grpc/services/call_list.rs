//! The calls in progress, for admins to see and to cancel.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use crate::server::grpc::admission::Identity;
use crate::server::values::Caller;

/// The list of calls in progress, which its clones share.
#[derive(Clone, Default)]
pub struct CallList(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    /// How many calls have ever begun. A call's id is its number among them.
    begun: u64,
    by_id: BTreeMap<u64, Arc<CallState>>,
}

/// What an admin can see of a call, and the means to cancel it.
pub struct CallState {
    pub id: u64,
    pub identity: Identity,
    pub caller: Caller,
    pub began: Instant,
    /// What the call is about, once its handler has said.
    pub problem: OnceLock<String>,
    pub cancel: CancellationToken,
}

/// One call's place on the list, which it leaves when this is dropped.
pub struct ListedCall {
    calls: CallList,
    pub state: Arc<CallState>,
}

impl CallList {
    pub fn begin(&self, identity: Identity) -> ListedCall {
        let caller = Caller::new(identity.client);
        let cancel = CancellationToken::new();
        let mut list = self.lock();
        list.begun += 1;
        let id = list.begun;
        let state = Arc::new(CallState {
            id,
            identity,
            caller,
            began: Instant::now(),
            problem: OnceLock::new(),
            cancel,
        });
        list.by_id.insert(id, state.clone());
        ListedCall { calls: self.clone(), state }
    }

    /// The calls in progress, oldest first.
    pub fn all(&self) -> Vec<Arc<CallState>> {
        self.lock().by_id.values().cloned().collect()
    }

    pub fn get(&self, id: u64) -> Option<Arc<CallState>> {
        self.lock().by_id.get(&id).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().expect("nothing panics under the lock")
    }
}

impl Drop for ListedCall {
    fn drop(&mut self) {
        self.calls.lock().by_id.remove(&self.state.id);
    }
}
