//! What a kind of question tells the cache about itself.

use std::hash::Hash;

use crate::server::values::{Entry, Error, Key};

/// A kind of question whose answers are cached, and shared among identical calls.
pub trait Question: Clone + Send + Sync + 'static {
    type Answer: Clone + Send + Sync;
    /// What its computation shows to those who wait, such as progress.
    type Update: Clone + Default + Send + Sync;
    /// Tells apart the computations for one key that cannot stand in for each other.
    type Variant: Clone + Eq + Hash + Send + Sync;

    /// Whether its computation watches `Leader::stop`, so as to save its work. One that does not is
    /// dropped when the flight stops.
    const STOPS_BY_ITSELF: bool = false;

    fn key(&self) -> &Key;

    /// Whether what is stored under its key will do.
    fn is_served_by(&self, stored: &Entry) -> bool;

    /// The answer that an entry gives, whether it was stored or has just been computed.
    fn answer(&self, entry: Entry) -> Result<Self::Answer, Error>;

    /// Whether a look-up may take milliseconds, and so must keep off the async threads.
    fn is_slow_to_look_up(&self) -> bool {
        true
    }
}

/// An answer, and what the cache had to do with it.
#[derive(Clone, Debug)]
pub struct Answered<T> {
    pub answer: T,
    /// Whether it came from the cache.
    pub cached: bool,
    /// Whether the cache has it now.
    pub is_stored: bool,
}

impl<T> Answered<T> {
    pub fn hit(answer: T) -> Self {
        Self { answer, cached: true, is_stored: true }
    }
}
