//! Programs or lists by their rows, for as many as fit in a budget. One that is larger than the whole
//! budget is made in pieces each time that it is used.

use crate::solver::pace::Stopped;

/// Takes a piece, and whether it is the whole.
pub type Take<'a, T> = &'a mut dyn FnMut(T, bool) -> Result<(), Stopped>;

pub struct Cache<T> {
    items: Vec<(u32, T)>,
    bytes_of: fn(&T) -> usize,
    budget: usize,
    bytes: usize,
    /// The size of the largest item so far, by which the next is judged.
    largest: usize,
}

impl<T> Cache<T> {
    pub fn new(budget: usize, bytes_of: fn(&T) -> usize) -> Self {
        Self { items: Vec::new(), bytes_of, budget, bytes: 0, largest: 0 }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.bytes = 0;
    }

    /// Visits the item for `rows`, or each of its pieces. `make` gets the most bytes for a piece.
    pub fn visit(
        &mut self,
        rows: u32,
        make: impl FnOnce(usize, Take<T>) -> Result<(), Stopped>,
        mut visit: impl FnMut(&T) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        if let Some((_, item)) = self.items.iter().find(|(key, _)| *key == rows) {
            return visit(item);
        }
        if self.bytes + self.largest > self.budget {
            self.clear();
        }
        make(self.budget - self.bytes, &mut |piece, is_whole| {
            visit(&piece)?;
            let bytes = (self.bytes_of)(&piece);
            self.largest = self.largest.max(if is_whole { bytes } else { 2 * bytes });
            if is_whole {
                self.bytes += bytes;
                self.items.push((rows, piece));
            }
            Ok(())
        })
    }
}
