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
const SPARE_DRAWS: u64 = 16;

pub fn memory_for_distinct(n: usize, size: u64) -> usize {
    let set = usize::try_from(size).unwrap_or(usize::MAX).saturating_mul(n + BYTES_PER_BOARD);
    set.saturating_add(memory_for_draws(n, size.saturating_mul(MAX_DRAWS_PER_BOARD)))
}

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
    let mut seen = HashSet::<Box<[u8]>>::new();
    while (seen.len() as u64) < size {
        let wanted = likely_draws(total, seen.len() as u64, size).min(MAX_DRAWS_PER_BOARD * size);
        let have = seen.len() as u64;
        let kept = |round| size.min(have + round) as usize * (n + BYTES_PER_BOARD);
        for Chunk { packed, count } in charged.draw(wanted, kept).await? {
            let sift = charged.drawer.share.spawn(Load::Small, move |_| {
                let mut new = Vec::new();
                let before = seen.len();
                for board in (0..count).map(|at| &packed[at * n..][..n]) {
                    if (seen.len() as u64) < size && !seen.contains(board) {
                        seen.insert(board.into());
                        new.extend_from_slice(board);
                    }
                }
                (Chunk { packed: new.into(), count: seen.len() - before }, seen)
            });
            let new;
            (new, seen) = sift.await?;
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
