//! Finds one solution, and verifies it before anyone sees it.

use std::sync::Arc;

use super::limits::CallLimits;
use crate::answers::{Answered, Answers, Cache, Computed, Question};
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::pool::{Grant, Load};
use crate::runs::{Compute, End, Sweep};
use crate::solver::{Finder, Outcome};
use crate::values::provenance::computed_now;
use crate::values::{Caller, Entry, Error, Key, Kind, Reason, digest};

/// A board, and its encoding.
const SENDING_BYTES_PER_ROW: usize = 8;

pub struct Found {
    pub answered: Answered<Outcome>,
    /// Keep it until the board has been sent.
    pub memory: Option<Grant>,
}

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

    pub async fn find(&self, caller: &Caller, problem: Problem, seed: u64) -> Result<Found, Error> {
        let question = tokio::task::spawn_blocking(move || FindQuestion {
            key: Key { kind: Kind::Find, problem: fingerprint(&problem), seed },
            problem: Arc::new(problem),
        });
        let question = question.await?;
        self.limits.in_time(self.answer(caller, &question)).await
    }

    async fn answer(&self, caller: &Caller, question: &FindQuestion) -> Result<Found, Error> {
        let (cache, n) = (&self.answers.cache, question.problem.n());
        let take_permit = || self.limits.queue.take(caller.client);
        let permit = (!cache.may_have(&question.key)).then(take_permit).transpose()?;
        // Even a hit on a large board takes megabytes to read and to verify.
        let mut memory = self.compute.pool.share(caller).reserve(Finder::memory(n)).await?;
        let answered = if let Some(hit) = cache.look_up(question).await {
            hit?
        } else {
            let _permit = permit.map_or_else(take_permit, Ok)?;
            let (compute, is_large) = (self.compute.clone(), memory.is_some());
            let search = |_| search(compute, caller.clone(), question.clone(), is_large);
            self.answers.join(question, (), search).answer().await?
        };
        memory.iter_mut().for_each(|memory| memory.shrink_to(SENDING_BYTES_PER_ROW * n as usize));
        Ok(Found { answered, memory })
    }
}

async fn search(
    compute: Compute,
    caller: Caller,
    FindQuestion { key: Key { seed, .. }, problem }: FindQuestion,
    is_large: bool,
) -> Result<Computed<Outcome>, Error> {
    let caller = &caller;
    compute.computations.inc();
    let (solver, share, posed) = (compute.solver, compute.pool.share(caller), problem.clone());
    let finder = compute.briefly(caller, move || Finder::new(Problem::clone(&posed), seed)).await?;
    let (is_complete, end) = (finder.is_complete(), End::at(finder.units().into()));
    // The answer is that of the lowest unit that has one, so later units need not run.
    let sweep = Sweep::until(&share, Load::Small, 0, end.clone(), move |unit, pace| {
        let board = solver.find(&finder, unit as u32, pace)?;
        Ok(board.map(|board| {
            end.lower_to(unit + 1);
            (problem.is_solved_by(&board), board)
        }))
    });
    // The reservation is for one try, and the first nearly always succeeds.
    let sweep = if is_large && !is_complete { sweep.one_at_a_time() } else { sweep };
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
