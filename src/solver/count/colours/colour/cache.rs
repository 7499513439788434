//! Keeps programs or lists, for as many as fit in a budget.
//!
//! The others are made again each time that they are used. Nothing is evicted: the items are used
//! in turn, over and over, so a new one would only push out another that is wanted sooner.

use std::collections::HashMap;
use std::hash::Hash;

/// Items by their keys, within a budget of bytes.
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

    /// The bytes that are left for making the next item, or a portion of it.
    pub fn free(&self) -> usize {
        self.budget - self.bytes
    }

    /// Keeps `item` if that leaves an eighth of the budget for making those that are not kept.
    pub fn offer(&mut self, key: K, item: T) {
        let bytes = self.bytes + (self.bytes_of)(&item);
        if bytes <= self.budget - self.budget / 8 && self.items.insert(key, item).is_none() {
            self.bytes = bytes;
        }
    }
}
