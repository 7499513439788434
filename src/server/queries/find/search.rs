//! The computation of one stage of a find.

use std::sync::Arc;

use super::Verdict;
use super::question::{FindQuestion, Stage, Step};
use crate::board::Problem;
use crate::server::answers::Computed;
use crate::server::pool::{Load, Turn};
use crate::server::runs::{Compute, End, Sweep, with_cpu_time};
use crate::server::values::provenance::computed_now;
use crate::server::values::{Caller, Entry, Error, Reason};
use crate::solver::{Finder, Outcome};

pub struct Search {
    pub compute: Compute,
    pub caller: Caller,
    pub question: FindQuestion,
    pub max_bytes: usize,
    /// Whether the board is so large that memory is reserved for it.
    pub is_large: bool,
}

impl Search {
    pub async fn run(self, stage: Stage) -> Result<Computed<Step>, Error> {
        let Self { compute, caller, question, max_bytes, is_large } = self;
        let solver = compute.solver;
        let share = compute.pool.share(&caller);
        let seed = question.key.seed;
        let problem = question.problem.clone();
        let finder = compute.briefly(&caller, move || Finder::new(Problem::clone(&problem), seed));
        let finder = Arc::new(finder.await?);
        let (outcome, cpu) = match stage {
            Stage::Units => {
                compute.computations.inc();
                let end = End::at(finder.units().into());
                let units = finder.clone();
                // The answer is that of the lowest unit that has one, so later units need not run.
                let sweep = Sweep::until(&share, Load::Small, 0, end.clone(), move |unit, pace| {
                    let outcome = solver.find(&units, unit as u32, pace)?;
                    Ok((outcome != Outcome::Unknown)
                        .then_some(outcome)
                        .inspect(|_| end.lower_to(unit + 1)))
                });
                // The reservation is for one try, and the first nearly always succeeds.
                let sweep =
                    if is_large && !finder.is_complete() { sweep.one_at_a_time() } else { sweep };
                let (outcomes, cpu) = sweep.collect().await?;
                match outcomes.into_iter().flatten().next() {
                    Some(outcome) => (outcome, cpu),
                    None if finder.is_complete() => (Outcome::Impossible, cpu),
                    None => {
                        let count = move |turn: &Turn| finder.memory_to_conclude(max_bytes, turn);
                        let bytes = share.spawn(Load::Small, count).await??;
                        let step = bytes.map_or(Step::Ended(Verdict::OutOfMemory), Step::Needs);
                        return Ok(Computed::Unstored(step));
                    }
                }
            }
            Stage::Conclusion { bytes, ticks } => {
                let conclude =
                    move |turn: &Turn| with_cpu_time(|| finder.conclude(bytes, ticks, turn));
                let (outcome, cpu) = share.spawn(Load::Small, conclude).await?;
                (outcome?, cpu)
            }
        };
        let provenance = computed_now("find", solver.cpu_kernel(), cpu);
        let entry = match outcome {
            Outcome::Found(board) => {
                let verified = move || {
                    let is_solution = question.problem.is_solved_by(&board);
                    is_solution.then(|| board.into_iter().flat_map(u32::to_le_bytes).collect())
                };
                let wrong = || Reason::CheckFailed.because("the board found is no solution");
                Entry::of_boards(
                    1,
                    compute.briefly(&caller, verified).await?.ok_or_else(wrong)?,
                    provenance,
                )
            }
            Outcome::Impossible => Entry::of_count(0, provenance),
            Outcome::Unknown => return Ok(Computed::Unstored(Step::Ended(Verdict::OutOfTime))),
        };
        Ok(Computed::Entry(entry, None))
    }
}
