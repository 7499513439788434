//! Programs or lists by their rows, for as many as fit in a budget. The others are made in pieces each
//! time that they are used. Nothing is evicted, since they are used in turn, over and over.

use std::collections::HashMap;
use std::hash::Hash;

use crate::solver::runtime::pace::Stopped;

/// Takes a piece, and whether it is the whole.
pub type Take<'a, T> = &'a mut dyn FnMut(T, bool) -> Result<(), Stopped>;

pub struct Cache<K, T> {
    items: HashMap<K, T>,
    bytes_of: fn(&T) -> usize,
    budget: usize,
    bytes: usize,
}

impl<K: Hash + Eq + Copy, T> Cache<K, T> {
    pub fn new(budget: usize, bytes_of: fn(&T) -> usize) -> Self {
        Self { items: HashMap::new(), bytes_of, budget, bytes: 0 }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.bytes = 0;
    }

    pub fn get(&self, key: K) -> Option<&T> {
        self.items.get(&key)
    }

    /// The most bytes for the next piece.
    pub fn free(&self) -> usize {
        self.budget - self.bytes
    }

    /// Keeps `item` if that leaves an eighth of the budget for pieces.
    pub fn offer(&mut self, key: K, item: T) {
        let bytes = self.bytes + (self.bytes_of)(&item);
        if bytes <= self.budget - self.budget / 8 && self.items.insert(key, item).is_none() {
            self.bytes = bytes;
        }
    }

    /// Visits the item for `key`, or each of its pieces. `make` gets the most bytes for a piece.
    pub fn visit(
        &mut self,
        key: K,
        make: impl FnOnce(usize, Take<T>) -> Result<(), Stopped>,
        mut visit: impl FnMut(&T) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        if let Some(item) = self.get(key) {
            return visit(item);
        }
        make(self.free(), &mut |piece, is_whole| {
            visit(&piece)?;
            if is_whole {
                self.offer(key, piece);
            }
            Ok(())
        })
    }
}
