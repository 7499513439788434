//! Takes a unit from a position to its value: piece by piece on the CPU, or span by span on a GPU.
//!
//! Both follow one schedule, so a GPU can take over from the CPU between two pieces, and the CPU
//! goes on if the GPU fails.

use super::counter::counter_on;
use super::gpu::{self, Batches, Span};
use super::schedule::{Schedule, Stage};
use super::tuning::Tuning;
use crate::solver::count::position::{Counted, Position, Resume};
use crate::solver::kernel::cuda::{Gpus, Occasion};
use crate::solver::kernel::{CpuKernel, Kernel};
use crate::solver::plan::work::{Grid, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// A unit, and what may count it.
pub struct Unit<'a> {
    pub grid: &'a Grid,
    pub work: &'a Work,
    /// What each solution of `work` is worth.
    pub weight: i128,
    pub tuning: Tuning,
    pub kernel: CpuKernel,
    /// Gives the GPUs, if the unit is to use them from this moment on.
    pub gpus_at: &'a dyn Fn(Occasion) -> Option<&'a Gpus>,
}

/// Whether a run has GPUs to count on.
#[derive(Clone, Copy)]
enum GpuOffer<'a> {
    /// There are none so far. The run asks again after each piece.
    NotYet,
    Open(&'a Gpus),
    /// A GPU has failed, so the CPU counts the rest.
    Failed,
}

/// How far a run has come in its schedule.
struct Progress<'a> {
    schedule: &'a Schedule<'a>,
    stages: &'a [Stage<'a>],
    position: Position,
    offer: GpuOffer<'a>,
}

impl<'a> Progress<'a> {
    /// The span that comes next and the GPUs to count it on, unless it is the CPU's turn.
    fn next_for_gpus(&self) -> Option<(Span, &'a Gpus)> {
        let GpuOffer::Open(gpus) = self.offer else { return None };
        let span = Span::after(self.schedule, self.stages, self.position.pieces_done)?;
        Some((span, gpus))
    }
}

impl Unit<'_> {
    /// Counts the unit from the position in `resume`, and tells `resume` of the later ones.
    pub fn value(self, resume: Resume, pace: &dyn Pace) -> Result<Counted, Stopped> {
        pace.tick()?;
        let Some(gpus) = (self.gpus_at)(Occasion::Start) else {
            return self.by_pieces(GpuOffer::NotYet, resume, pace);
        };
        if resume.from.is_some() || !gpu::is_one_span(self.work, self.tuning.span_entries) {
            return self.by_pieces(GpuOffer::Open(gpus), resume, pace);
        }
        match self.count_on_gpus(gpus, self.work, pace)? {
            Some(value) => Ok(Counted { value, kernel: Kernel::Cuda }),
            None => self.by_pieces(GpuOffer::Failed, resume, pace),
        }
    }

    fn by_pieces(
        &self,
        offer: GpuOffer,
        resume: Resume,
        pace: &dyn Pace,
    ) -> Result<Counted, Stopped> {
        // The order of pieces depends on the memory, so a resumed unit plans for what it first had.
        let stage_memory = resume.from.and_then(|from| from.stage_memory.try_into().ok());
        let tuning = Tuning { stage_memory, ..self.tuning };
        let Some(schedule) = &Schedule::new(self.grid, self.work, tuning) else {
            return Ok(Counted { value: 0, kernel: Kernel::Cpu(self.kernel) });
        };
        let stages = &schedule.stages();
        let start = schedule.start(stages);
        let position = resume.from.filter(|from| from.order == start.order).unwrap_or(start);

        let mut progress = Progress { schedule, stages, position, offer };
        let mut last_kernel = Kernel::Cpu(self.kernel);
        while progress.position.pieces_done < progress.position.pieces {
            if let Some((span, gpus)) = progress.next_for_gpus() {
                let Some(value) = self.count_on_gpus(gpus, &span.work, pace)? else {
                    progress.offer = GpuOffer::Failed;
                    continue;
                };
                progress.position.advance(span.pieces, value);
                (resume.reached)(progress.position);
                last_kernel = Kernel::Cuda;
            } else {
                self.count_on_cpu(&mut progress, resume, pace)?;
                last_kernel = Kernel::Cpu(self.kernel);
            }
        }
        Ok(Counted { value: progress.position.sum, kernel: last_kernel })
    }

    /// Counts pieces to the end of the unit, or until GPUs can take over.
    fn count_on_cpu<'p>(
        &'p self,
        progress: &mut Progress<'p>,
        resume: Resume,
        pace: &dyn Pace,
    ) -> Result<(), Stopped> {
        let Progress { schedule, stages, position, .. } = *progress;
        let ticker = Ticker::new(pace);
        let clock = Clock::default();
        let mut counter = counter_on(self.kernel, schedule, &ticker, [&clock; 2]);
        for piece in schedule.pieces(stages).skip(position.pieces_done as usize) {
            let solutions = counter.count(&piece)?;
            progress.position.advance(1, self.weight * solutions as i128);
            (resume.reached)(progress.position);

            if let GpuOffer::NotYet = progress.offer
                && let Some(gpus) = (self.gpus_at)(Occasion::BetweenPieces)
            {
                progress.offer = GpuOffer::Open(gpus);
            }
            if progress.next_for_gpus().is_some() {
                break;
            }
        }
        Ok(())
    }

    /// The value of some of the unit's work, or None if a GPU failed.
    fn count_on_gpus(
        &self,
        gpus: &Gpus,
        work: &Work,
        pace: &dyn Pace,
    ) -> Result<Option<i128>, Stopped> {
        let batches = Batches::new(self.grid, work, self.tuning.listed, self.tuning.batch_limits);
        Ok(gpu::count(gpus, &batches, pace)?.map(|solutions| self.weight * solutions as i128))
    }
}
