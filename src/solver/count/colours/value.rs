//! Takes a unit from a position to its value: piece by piece on the CPU, or span by span on a GPU.

use std::ops::ControlFlow;

use super::counter::{Totals, count_pieces};
use super::gpu::{self, Batches, Span};
use super::schedule::{Schedule, Stage};
use super::tuning::Tuning;
use crate::solver::count::position::{Counted, Position, Resume};
use crate::solver::kernel::cuda::{Gpus, Moment};
use crate::solver::kernel::{CpuKernel, Kernel};
use crate::solver::plan::work::{Grid, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped};

/// A unit, and what may count it.
pub struct Unit<'a> {
    pub grid: &'a Grid,
    pub work: &'a Work,
    /// What each solution of `work` is worth.
    pub weight: i128,
    pub tuning: Tuning,
    pub kernel: CpuKernel,
    pub gpus_at: &'a dyn Fn(Moment) -> Option<&'a Gpus>,
}

impl<'a> Unit<'a> {
    pub fn value(self, resume: Resume, pace: &dyn Pace) -> Result<Counted, Stopped> {
        pace.tick()?;
        let gpus = (self.gpus_at)(Moment::Start);
        let is_short =
            resume.from.is_none() && gpu::is_one_span(self.work, self.tuning.span_entries);
        let Some(gpus) = gpus.filter(|_| is_short) else {
            return self.by_pieces(gpus, resume, pace);
        };
        match self.on_gpus(gpus, self.work, pace)? {
            Some(value) => Ok(Counted { value, kernel: Kernel::Cuda }),
            None => Self { gpus_at: &|_| None, ..self }.by_pieces(None, resume, pace),
        }
    }

    fn by_pieces(
        &self,
        mut gpus: Option<&'a Gpus>,
        resume: Resume,
        pace: &dyn Pace,
    ) -> Result<Counted, Stopped> {
        let stage_memory = resume.from.and_then(|from| from.stage_memory.try_into().ok());
        let tuning = Tuning { stage_memory, ..self.tuning };
        let mut kernel = Kernel::Cpu(self.kernel);
        let Some(schedule) = &Schedule::new(self.grid, self.work, tuning) else {
            return Ok(Counted { value: 0, kernel });
        };
        let stages = &schedule.stages();
        let start = schedule.start(stages);
        let mut position = resume.from.filter(|from| from.order == start.order).unwrap_or(start);

        let mut has_gpu_failed = false;
        while position.pieces_done < position.pieces {
            let span_after =
                |position: Position| Span::after(schedule, stages, position.pieces_done);
            if let Some(offered) = gpus.filter(|_| !has_gpu_failed)
                && let Some(span) = span_after(position)
            {
                match self.on_gpus(offered, &span.work, pace)? {
                    Some(value) => {
                        position.advance(span.pieces, value);
                        (resume.reached)(position);
                        kernel = Kernel::Cuda;
                    }
                    None => has_gpu_failed = true,
                }
            } else {
                self.on_cpu(schedule, stages, &mut position, pace, &mut |position| {
                    (resume.reached)(position);
                    gpus = gpus.or_else(|| (self.gpus_at)(Moment::BetweenPieces));
                    gpus.is_some() && !has_gpu_failed && span_after(position).is_some()
                })?;
                kernel = Kernel::Cpu(self.kernel);
            }
        }
        Ok(Counted { value: position.sum, kernel })
    }

    /// The value of some of the unit's work. None if a GPU failed.
    fn on_gpus(&self, gpus: &Gpus, work: &Work, pace: &dyn Pace) -> Result<Option<i128>, Stopped> {
        let batches = Batches::new(self.grid, work, self.tuning.listed, self.tuning.batch_limits);
        Ok(gpu::count(gpus, &batches, pace)?.map(|count| self.weight * count as i128))
    }

    /// Counts pieces to the end, or until `stops_at` says so of the position after one.
    fn on_cpu(
        &self,
        schedule: &Schedule,
        stages: &[Stage],
        position: &mut Position,
        pace: &dyn Pace,
        stops_at: &mut dyn FnMut(Position) -> bool,
    ) -> Result<(), Stopped> {
        let done = position.pieces_done;
        let mut counts = vec![0; self.work.segments.len()];
        count_pieces(
            self.kernel,
            (schedule, stages, done),
            (pace, &Clock::default()),
            &mut |count| {
                counts.fill(0);
                count(&mut Totals::BySegment(&mut counts))?;
                position.advance(1, self.weight * counts.iter().sum::<u128>() as i128);
                Ok(if stops_at(*position) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            },
        )
    }
}
