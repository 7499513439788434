//! Streams of puzzles, no two alike.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::limits::CallLimits;
use crate::server::pool::{Load, Reservation, Turn};
use crate::server::runs::{Compute, Sweep};
use crate::server::values::{Caller, Error, digest};
use crate::solver::{Puzzle, Recipe};

pub const MAX_PUZZLES: u64 = 1_000_000;
const PUZZLES_IN_A_BATCH: usize = 128;
/// A digest, in a table that has just grown.
const BYTES_PER_PUZZLE: usize = 64;
const PUZZLES_RESERVED_AT_ONCE: usize = 4096;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct PuzzleBatch {
    pub puzzles: Vec<Puzzle>,
    pub first_index: u64,
    /// Why the stream ends early.
    pub shortfall: Option<String>,
    pub progress: Option<String>,
}

pub struct Puzzles {
    compute: Compute,
    limits: CallLimits,
}

/// The puzzles that have been sent.
struct Set<'a> {
    size: u64,
    sent: u64,
    /// The present size of board, and how many puzzles there are to be after it.
    n: usize,
    goal: u64,
    /// Those of that size.
    seen: HashSet<[u8; 16]>,
    /// For `seen`.
    memory: Reservation,
    batches: &'a mpsc::Sender<PuzzleBatch>,
    limits: &'a CallLimits,
    next_report: Instant,
}

/// Where puzzles come from.
#[derive(Clone, Copy)]
enum Source {
    /// Until so many tries in a row have had nothing new.
    Random { patience: u64 },
    /// All that each of so many solutions has.
    Listed { solutions: usize },
}

impl Puzzles {
    pub fn new(compute: &Compute, limits: &CallLimits) -> Self {
        Self { compute: compute.clone(), limits: limits.clone() }
    }

    /// Each recipe in turn takes its share of the puzzles that are still wanted.
    pub async fn generate(
        &self,
        caller: &Caller,
        recipes: Vec<Recipe>,
        size: u64,
        batches: &mpsc::Sender<PuzzleBatch>,
    ) -> Result<(), Error> {
        let mut set = Set {
            size,
            sent: 0,
            n: 0,
            goal: 0,
            seen: HashSet::new(),
            memory: self.compute.pool.reservation(caller),
            batches,
            limits: &self.limits,
            next_report: Instant::now() + PROGRESS_INTERVAL,
        };
        for (done, recipe) in recipes.iter().enumerate() {
            set.goal = set.sent + (size - set.sent).div_ceil((recipes.len() - done) as u64);
            set.n = recipe.n;
            set.seen = HashSet::new();
            self.fill(&mut set, caller, Arc::new(recipe.clone())).await?;
        }
        let shortfall = match &recipes[..] {
            _ if set.sent == size => return Ok(()),
            [recipe] if recipe.is_listable() => "exist".to_owned(),
            [.., last] if last.is_listable() => {
                format!("were made: no more of n = {} exist", last.n)
            }
            [.., last] => format!(
                "were found: {} tries in a row gave no new one, so others are rare or do not exist",
                last.patience()
            ),
            [] => unreachable!("a request has a size of board"),
        };
        let shortfall = Some(format!("only {} of the {size} puzzles {shortfall}", set.sent));
        Ok(batches.send(PuzzleBatch { shortfall, ..set.empty_batch() }).await?)
    }

    /// Takes random puzzles until they stop being new, and then on a small board the rest of all there are.
    async fn fill(
        &self,
        set: &mut Set<'_>,
        caller: &Caller,
        recipe: Arc<Recipe>,
    ) -> Result<(), Error> {
        let solver = self.compute.solver;
        let share = self.compute.pool.share(caller);
        let shared = recipe.clone();
        let random = Sweep::new(&share, Load::Small, 0..u64::MAX, move |number, pace| {
            Ok(Vec::from_iter(solver.random_puzzle(&shared, number, pace)?))
        });
        set.fill_from(random, Source::Random { patience: recipe.patience() }).await?;
        if set.is_full() || !recipe.is_listable() {
            return Ok(());
        }
        let shared = recipe.clone();
        let solutions =
            share.spawn(Load::Small, move |turn: &Turn| solver.solutions_for(&shared, turn));
        let solutions = solutions.await??;
        let source = Source::Listed { solutions: solutions.len() };
        let all = Sweep::new(&share, Load::Small, 0..solutions.len() as u64, move |at, pace| {
            solver.all_puzzles(&recipe, &solutions[at as usize], pace)
        });
        set.fill_from(all, source).await
    }
}

impl Set<'_> {
    fn is_full(&self) -> bool {
        self.sent == self.goal
    }

    fn empty_batch(&self) -> PuzzleBatch {
        PuzzleBatch { first_index: self.sent, ..PuzzleBatch::default() }
    }

    /// Takes the items of `sweep` in their order.
    async fn fill_from(
        &mut self,
        mut sweep: Sweep<Vec<Puzzle>>,
        source: Source,
    ) -> Result<(), Error> {
        let patience = if let Source::Random { patience } = source { patience } else { u64::MAX };
        let mut early = BTreeMap::new();
        let mut next = 0;
        let mut fruitless = 0;
        let limits = self.limits;
        while !self.is_full() && fruitless < patience {
            let items = self.reporting(sweep.next(), source, next);
            let Some(items) = limits.in_time(items).await? else { break };
            early.extend(items);
            let most = self.seen.len() + early.values().map(Vec::len).sum::<usize>();
            let bytes = most.next_multiple_of(PUZZLES_RESERVED_AT_ONCE) * BYTES_PER_PUZZLE;
            limits.in_time(self.memory.resize(bytes)).await?;
            let mut new = Vec::new();
            let mut first_index = self.sent;
            while fruitless < patience
                && let Some(puzzles) = early.remove(&next)
            {
                let before = new.len();
                new.extend(puzzles.into_iter().filter(|puzzle| self.admit(puzzle)));
                (next, fruitless) = (next + 1, if new.len() > before { 0 } else { fruitless + 1 });
            }
            while !new.is_empty() {
                let puzzles = Vec::from_iter(new.drain(..new.len().min(PUZZLES_IN_A_BATCH)));
                self.batches
                    .send(PuzzleBatch { puzzles, first_index, ..PuzzleBatch::default() })
                    .await?;
                first_index += PUZZLES_IN_A_BATCH as u64;
            }
        }
        Ok(())
    }

    /// Awaits `work`, and meanwhile tells the caller that `done` items of `source` have been taken.
    async fn reporting<T>(
        &mut self,
        work: impl Future<Output = T>,
        source: Source,
        done: u64,
    ) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                () = sleep_until(self.next_report) => {}
                outcome = &mut work => return outcome,
            }
            self.next_report = Instant::now() + PROGRESS_INTERVAL;
            let stage = match source {
                Source::Random { .. } => format!("{done} random ones have been tried"),
                Source::Listed { solutions } => format!(
                    "random tries give no more, and {done} of {solutions} solutions have been searched for all theirs"
                ),
            };
            let progress = Some(format!(
                "{} of {} puzzles found; at n = {}, {stage}",
                self.sent, self.size, self.n
            ));
            // A caller who is not reading needs none.
            let _ = self.batches.try_send(PuzzleBatch { progress, ..self.empty_batch() });
        }
    }

    fn admit(&mut self, puzzle: &Puzzle) -> bool {
        let key = digest(&[&puzzle.clues.canonical().to_bytes()]);
        let is_new =
            !self.is_full() && self.seen.insert(*key.first_chunk().expect("a digest has 32 bytes"));
        self.sent += u64::from(is_new);
        is_new
    }
}
