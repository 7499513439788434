//! The computation of one stage of a find.

use std::sync::Arc;
use std::time::Duration;

use super::question::{FindQuestion, Stage, StageOutcome};
use super::verdict::Verdict;
use crate::board::Problem;
use crate::server::answers::Computed;
use crate::server::pool::{Load, Share, Turn};
use crate::server::runs::{Compute, End, Sweep, Timed, with_cpu_time};
use crate::server::values::provenance::computed_now;
use crate::server::values::{Caller, Entry, Error, Reason};
use crate::solver::{Finder, Outcome};

/// What the flight of a stage needs for its work.
pub struct StageSearch {
    pub compute: Compute,
    pub caller: Caller,
    pub question: FindQuestion,
    /// The most memory that a conclusion may ask for.
    pub max_bytes: usize,
    /// Whether the board is so large that memory is reserved for it.
    pub is_large: bool,
}

impl StageSearch {
    pub async fn compute(self, stage: Stage) -> Result<Computed<StageOutcome>, Error> {
        let share = self.compute.pool.share(&self.caller);
        let seed = self.question.key.seed;
        let problem = self.question.problem.clone();
        let prepare = move || Finder::new(Problem::clone(&problem), seed);
        let finder = Arc::new(self.compute.briefly(&self.caller, prepare).await?);
        match stage {
            Stage::Units => {
                let Timed { value: outcome, cpu } = self.try_units(&share, &finder).await?;
                match outcome {
                    Some(outcome) => self.finish(outcome, cpu).await,
                    None if finder.is_complete() => self.finish(Outcome::Impossible, cpu).await,
                    None => self.size_up_conclusion(&share, finder).await,
                }
            }
            Stage::Conclusion { bytes, ticks } => {
                let conclude =
                    move |turn: &Turn| with_cpu_time(|| finder.conclude(bytes, ticks, turn));
                let Timed { value: outcome, cpu } = share.spawn(Load::Small, conclude).await?;
                self.finish(outcome?, cpu).await
            }
        }
    }

    /// The outcome of the lowest unit that has one, if any does.
    async fn try_units(
        &self,
        share: &Share,
        finder: &Arc<Finder>,
    ) -> Result<Timed<Option<Outcome>>, Error> {
        self.compute.computations.inc();
        let solver = self.compute.solver;
        let end = End::at(finder.units().into());
        let shared = finder.clone();
        let mut sweep = Sweep::until(share, Load::Small, 0, end.clone(), move |unit, pace| {
            let outcome = solver.find(&shared, unit as u32, pace)?;
            if outcome == Outcome::Unknown {
                return Ok(None);
            }
            // No later unit can be the lowest now, so those need not run.
            end.lower_to(unit + 1);
            Ok(Some(outcome))
        });
        // The reservation is for one try, and the first nearly always succeeds.
        if self.is_large && !finder.is_complete() {
            sweep = sweep.one_at_a_time();
        }
        let Timed { value: outcomes, cpu } = sweep.collect().await?;
        Ok(Timed { value: outcomes.into_iter().flatten().next(), cpu })
    }

    /// Works out how much memory the conclusion needs, so that the callers can reserve it.
    async fn size_up_conclusion(
        &self,
        share: &Share,
        finder: Arc<Finder>,
    ) -> Result<Computed<StageOutcome>, Error> {
        let max_bytes = self.max_bytes;
        let size_up = move |turn: &Turn| finder.memory_to_conclude(max_bytes, turn);
        let outcome = match share.spawn(Load::Small, size_up).await?? {
            Some(bytes) => StageOutcome::Needs(bytes),
            None => StageOutcome::Ended(Verdict::OutOfMemory),
        };
        Ok(Computed::Unstored(outcome))
    }

    /// Turns the solver's last word into an entry for the cache, unless it has run out of time.
    async fn finish(
        &self,
        outcome: Outcome,
        cpu: Duration,
    ) -> Result<Computed<StageOutcome>, Error> {
        let provenance = computed_now("find", self.compute.solver.kernel(), cpu);
        let entry = match outcome {
            Outcome::Found(board) => Entry::of_boards(1, self.verify(board).await?, provenance),
            Outcome::Impossible => Entry::of_count(0, provenance),
            Outcome::Unknown => {
                return Ok(Computed::Unstored(StageOutcome::Ended(Verdict::OutOfTime)));
            }
        };
        Ok(Computed::Entry { entry, supersedes: None })
    }

    /// The bytes in which `board` is stored. It fails unless the board is a solution.
    async fn verify(&self, board: Vec<u32>) -> Result<Vec<u8>, Error> {
        let problem = self.question.problem.clone();
        let verify = move || {
            if !problem.is_solved_by(&board) {
                return Err(Reason::CheckFailed.because("the board found is no solution"));
            }
            Ok(board.into_iter().flat_map(u32::to_le_bytes).collect())
        };
        self.compute.briefly(&self.caller, verify).await?
    }
}
