//! Tells callers apart.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Who asks. Clients get equal time, however many requests each makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Client(u64);

impl Client {
    /// This process itself.
    pub const LOCAL: Self = Self(0);

    /// The same for as long as the server runs, and mostly after that too.
    pub fn number(self) -> u64 {
        self.0
    }

    /// Callers with equal `marks` are one client.
    pub fn known_by(marks: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(marks))
    }
}
