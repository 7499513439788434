//! Counts by colours on GPUs. `docs/gpu.md` explains the method.
//!
//! The class that the CPU keeps as a program is *searched* here, afresh from each listed placement.
//!
//! The work is cut into batches (`batches`), which are some segments (`segments`) on a block of
//! listed cells (`cells`). `spans` fits them into the sequence of pieces that checkpoints name.

mod batches;
mod cells;
mod segments;
mod spans;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use batches::Batches;
pub use spans::{Span, is_one_span};

use crate::solver::kernel::cuda::{Gpus, Pending};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// The solutions that the batches' work stands for. None if a batch failed.
pub fn count(gpus: &Gpus, batches: &Batches, pace: &dyn Pace) -> Result<Option<u128>, Stopped> {
    let mut unsent = batches.all();
    let mut pending = VecDeque::<Pending>::new();
    let mut total = 0;
    loop {
        // One thread alone can keep every stream busy.
        let room = (gpus.streams() + 1).saturating_sub(pending.len());
        pending.extend(unsent.by_ref().take(room).map(|batch| gpus.hand_in(batch)));
        let Some(oldest) = pending.pop_front() else { return Ok(Some(total)) };
        let Some(answer) = oldest.wait(pace)? else { return Ok(None) };
        total += answer.sum;
    }
}

/// The seconds that a GPU takes for all the batches, judged by a random one. None if that failed.
pub fn measure(
    gpus: &Gpus,
    batches: &Batches,
    random: &mut Random,
    pace: &dyn Pace,
) -> Result<Option<f64>, Stopped> {
    let Some((batch, share)) = batches.draw(random) else { return Ok(Some(0.0)) };
    let answer = gpus.hand_in(batch).wait(pace)?;
    Ok(answer.map(|answer| answer.gpu_time.as_secs_f64() / share))
}
