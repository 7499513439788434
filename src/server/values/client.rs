//! Tells callers apart.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Who asks. Clients get equal time, however many requests each makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Client(u64);

impl Client {
    /// This process itself.
    pub const LOCAL: Self = Self(0);

    /// A number for the client. It stays the same while the server runs, and usually across
    /// restarts too.
    pub fn number(self) -> u64 {
        self.0
    }

    /// The client that `marks` identify. Callers with equal marks are one client.
    pub fn known_by(marks: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(marks))
    }
}

/// One call of a client. Its clones share the tally of the call's CPU time.
#[derive(Clone)]
pub struct Caller {
    pub client: Client,
    cpu_nanoseconds: Arc<AtomicU64>,
}

impl Caller {
    pub fn new(client: Client) -> Self {
        Self { client, cpu_nanoseconds: Arc::default() }
    }

    pub fn local() -> Self {
        Self::new(Client::LOCAL)
    }

    /// Adds to the call's CPU time.
    pub fn charge(&self, cpu: Duration) {
        self.cpu_nanoseconds.fetch_add(cpu.as_nanos() as u64, Relaxed);
    }

    pub fn cpu(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanoseconds.load(Relaxed))
    }
}
