//! A sample without replacement: the sample with replacement, less each board that has come before.
//! That is exactly uniform, and a smaller one is still the start of a larger one.

use std::collections::HashSet;

use super::drawer::{ChargedDrawer, memory_for_draws};
use crate::server::pool::Load;
use crate::server::queries::sending::{BatchSender, Chunk};
use crate::server::values::{Error, Reason};

/// What the set of boards takes for each, beside its columns.
const BYTES_PER_BOARD: usize = 56;
/// A round has at most this many draws for each board of the sample.
const MAX_DRAWS_PER_BOARD: u64 = 4;
/// A round has this many draws beyond the likely number, so that it seldom falls just short.
const SPARE_DRAWS: u64 = 16;

/// The bytes that a sample of `size` distinct boards needs, for its set and for its draws.
pub fn memory_for_distinct(n: usize, size: u64) -> usize {
    let set = usize::try_from(size).unwrap_or(usize::MAX).saturating_mul(n + BYTES_PER_BOARD);
    set.saturating_add(memory_for_draws(n, size.saturating_mul(MAX_DRAWS_PER_BOARD)))
}

/// The boards that a sample has so far.
struct Seen {
    boards: HashSet<Box<[u8]>>,
    n: usize,
    /// The size of the whole sample.
    size: u64,
}

impl Seen {
    fn len(&self) -> u64 {
        self.boards.len() as u64
    }

    fn is_full(&self) -> bool {
        self.len() >= self.size
    }

    /// Adds the boards of `chunk` that are new, until the sample is full, and returns them.
    fn sift(&mut self, chunk: &Chunk) -> Chunk {
        let mut new = Vec::new();
        let before = self.boards.len();
        for at in 0..chunk.count {
            let board = &chunk.packed[at * self.n..][..self.n];
            if !self.is_full() && !self.boards.contains(board) {
                self.boards.insert(board.into());
                new.extend_from_slice(board);
            }
        }
        Chunk { packed: new.into(), count: self.boards.len() - before }
    }
}

/// Draws until `size` distinct boards have been sent. It fails if there are not so many.
pub async fn send_distinct(
    mut charged: ChargedDrawer,
    size: u64,
    sender: &mut BatchSender<'_>,
) -> Result<(), Error> {
    let total = charged.drawer.weights.total();
    let n = charged.drawer.n;
    if u128::from(size) > total {
        let message = format!("size is {size}, but there are only {total} distinct solutions");
        return Err(Reason::InvalidField.because(message).in_field("size"));
    }
    let mut seen = Seen { boards: HashSet::new(), n, size };
    while !seen.is_full() {
        let have = seen.len();
        let wanted = likely_draws(total, have, size).min(MAX_DRAWS_PER_BOARD * size);
        let kept = |round| size.min(have + round) as usize * (n + BYTES_PER_BOARD);
        for chunk in charged.draw(wanted, kept).await? {
            // The set moves to the pool for the sifting, and comes back with the new boards.
            let sifting = charged.drawer.share.spawn(Load::Small, move |_| {
                let new = seen.sift(&chunk);
                (new, seen)
            });
            let (new, returned) = sifting.await?;
            seen = returned;
            sender.send(new).await?;
        }
    }
    Ok(())
}

/// A little over the mean number of draws that take a sample from `have` boards to `size`.
fn likely_draws(total: u128, have: u64, size: u64) -> u64 {
    let unseen_at_the_end = (total - u128::from(size)) as f64 + 0.5;
    let mean = total as f64 * ((size - have) as f64 / unseen_at_the_end).ln_1p();
    (1.01 * mean) as u64 + SPARE_DRAWS
}
