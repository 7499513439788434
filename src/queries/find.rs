//! Finds one solution, and verifies it before anyone sees it.

use std::sync::Arc;

use super::limits::CallLimits;
use crate::answers::{Answered, Answers, Cache, Computed, Question};
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::pool::Load;
use crate::runs::{Compute, End, Sweep};
use crate::solver::{Finder, Outcome};
use crate::values::provenance::computed_now;
use crate::values::{Client, Entry, Error, Key, Kind, Reason, digest};

#[derive(Clone)]
struct FindQuestion {
    key: Key,
    problem: Arc<Problem>,
}

impl Question for FindQuestion {
    type Answer = Outcome;
    type Update = ();
    type Variant = ();

    fn key(&self) -> &Key {
        &self.key
    }

    fn is_served_by(&self, stored: &Entry) -> bool {
        stored.count == 0 || self.problem.is_solved_by(&board_of(stored))
    }

    fn answer(&self, entry: Entry) -> Result<Outcome, Error> {
        Ok(if entry.count == 0 { Outcome::Impossible } else { Outcome::Found(board_of(&entry)) })
    }
}

pub struct Finds {
    answers: Answers<FindQuestion>,
    compute: Compute,
    limits: CallLimits,
}

impl Finds {
    pub fn new(cache: &Cache, compute: &Compute, limits: &CallLimits) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        Self { answers, compute: compute.clone(), limits: limits.clone() }
    }

    pub async fn find(
        &self,
        client: Client,
        problem: Problem,
        seed: u64,
    ) -> Result<Answered<Outcome>, Error> {
        let question = tokio::task::spawn_blocking(move || FindQuestion {
            key: Key { kind: Kind::Find, problem: fingerprint(&problem), seed },
            problem: Arc::new(problem),
        });
        let question = question.await?;
        if let Some(hit) = self.answers.cache.look_up(&question).await {
            return hit;
        }
        let _permit = self.limits.queue.take(client)?;
        let search = |_| search(self.compute.clone(), client, question.problem.clone(), seed);
        self.limits.in_time(self.answers.join(&question, (), search).answer()).await
    }
}

async fn search(
    compute: Compute,
    client: Client,
    problem: Arc<Problem>,
    seed: u64,
) -> Result<Computed<Outcome>, Error> {
    compute.computations.inc();
    let (solver, share, posed) = (compute.solver, compute.pool.share(client), problem.clone());
    let finder = compute.briefly(client, move || Finder::new(Problem::clone(&posed), seed)).await?;
    let (is_complete, end) = (finder.is_complete(), End::at(finder.units().into()));
    // The answer is that of the lowest unit that has one, so later units need not run.
    let sweep = Sweep::until(&share, Load::Light, 0, end.clone(), move |unit, pace| {
        let board = solver.find(&finder, unit as u32, pace)?;
        Ok(board.map(|board| {
            end.lower_to(unit + 1);
            (problem.is_solved_by(&board), board)
        }))
    });
    let (boards, cpu) = sweep.collect().await?;
    let provenance = computed_now("find", solver.kernel(), cpu);
    match boards.into_iter().flatten().next() {
        Some((true, board)) => {
            let bytes = board.into_iter().flat_map(u32::to_le_bytes).collect();
            Ok(Computed::Entry(Entry::of_boards(1, bytes, provenance), None))
        }
        Some((false, _)) => Err(Reason::CheckFailed.because("the board found is no solution")),
        None if is_complete => Ok(Computed::Entry(Entry::of_count(0, provenance), None)),
        None => Ok(Computed::Unstored(Outcome::Unknown)),
    }
}

fn board_of(entry: &Entry) -> Vec<u32> {
    entry.boards.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The matrix, or past its size a digest of the sorted constraints.
fn fingerprint(problem: &Problem) -> Vec<u8> {
    if let Some(matrix) = problem.matrix() {
        return matrix.to_bytes();
    }
    let Constraints { queens, blocked, excluded_diagonals } = problem.constraints();
    let bytes = |squares: &[Square]| -> Vec<u8> {
        squares.iter().flat_map(|it| [it.row, it.column]).flat_map(u32::to_le_bytes).collect()
    };
    let diagonals = excluded_diagonals.iter().flat_map(|diagonal| match *diagonal {
        Diagonal::Sum(sum) => [0, sum],
        Diagonal::Difference(difference) => [1, difference],
    });
    let diagonals: Vec<u8> = diagonals.flat_map(i64::to_le_bytes).collect();
    let fields = [&problem.n().to_le_bytes()[..], &bytes(queens), &bytes(blocked), &diagonals];
    Key::problem_of_digest(&digest(&fields))
}
