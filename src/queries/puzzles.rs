//! Streams of puzzles, no two alike.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tokio::sync::mpsc;

use super::limits::CallLimits;
use crate::pool::{Load, Reservation, Turn};
use crate::runs::{Compute, Sweep};
use crate::solver::{Puzzle, Recipe};
use crate::values::{Caller, Error, digest};

pub const MAX_PUZZLES: u64 = 1_000_000;
const PUZZLES_IN_A_BATCH: usize = 128;
/// A digest, in a table that has just grown.
const BYTES_PER_PUZZLE: usize = 64;
const PUZZLES_RESERVED_AT_ONCE: usize = 4096;

pub struct PuzzleBatch {
    pub puzzles: Vec<Puzzle>,
    pub first_index: u64,
    /// Why the stream ends early.
    pub shortfall: Option<String>,
}

pub struct Puzzles {
    compute: Compute,
    limits: CallLimits,
}

/// The puzzles that have been sent.
struct Set<'a> {
    size: u64,
    seen: HashSet<[u8; 16]>,
    /// For `seen`.
    memory: Reservation,
    batches: &'a mpsc::Sender<PuzzleBatch>,
    limits: &'a CallLimits,
}

impl Puzzles {
    pub fn new(compute: &Compute, limits: &CallLimits) -> Self {
        Self { compute: compute.clone(), limits: limits.clone() }
    }

    /// Takes random puzzles until they stop being new, and then on a small board the rest of all there are.
    pub async fn generate(
        &self,
        caller: &Caller,
        recipe: Recipe,
        size: u64,
        batches: &mpsc::Sender<PuzzleBatch>,
    ) -> Result<(), Error> {
        let (solver, share, recipe) =
            (self.compute.solver, self.compute.pool.share(caller), Arc::new(recipe));
        let memory = self.compute.pool.reservation(caller);
        let mut set = Set { size, seen: HashSet::new(), memory, batches, limits: &self.limits };
        let (shared, patience) = (recipe.clone(), recipe.patience());
        let random = Sweep::new(&share, Load::Small, 0..u64::MAX, move |number, pace| {
            Ok(Vec::from_iter(solver.random_puzzle(&shared, number, pace)?))
        });
        set.fill_from(random, patience).await?;
        if !set.is_full() && recipe.is_listable() {
            let shared = recipe.clone();
            let solutions =
                share.spawn(Load::Small, move |turn: &Turn| solver.solutions_for(&shared, turn));
            let (solutions, shared) = (solutions.await??, recipe.clone());
            let all =
                Sweep::new(&share, Load::Small, 0..solutions.len() as u64, move |at, pace| {
                    solver.all_puzzles(&shared, &solutions[at as usize], pace)
                });
            set.fill_from(all, u64::MAX).await?;
        }
        if set.is_full() {
            return Ok(());
        }
        let found = set.seen.len() as u64;
        let shortfall = Some(match recipe.is_listable() {
            true => format!("only {found} of the {size} puzzles exist"),
            false => format!(
                "only {found} of the {size} puzzles were found: {patience} tries in a row gave no new one, \
                 so others are rare or do not exist"
            ),
        });
        Ok(batches.send(PuzzleBatch { puzzles: Vec::new(), first_index: found, shortfall }).await?)
    }
}

impl Set<'_> {
    fn is_full(&self) -> bool {
        self.seen.len() as u64 == self.size
    }

    /// Takes the items of `sweep` in their order, until so many in a row have had nothing new.
    async fn fill_from(
        &mut self,
        mut sweep: Sweep<Vec<Puzzle>>,
        patience: u64,
    ) -> Result<(), Error> {
        let (mut early, mut next, mut fruitless) = (BTreeMap::new(), 0, 0);
        while !self.is_full() && fruitless < patience {
            let Some(items) = self.limits.in_time(sweep.next()).await? else { break };
            early.extend(items);
            let most = self.seen.len() + early.values().map(Vec::len).sum::<usize>();
            let bytes = most.next_multiple_of(PUZZLES_RESERVED_AT_ONCE) * BYTES_PER_PUZZLE;
            self.limits.in_time(self.memory.resize(bytes)).await?;
            let (mut new, mut first_index) = (Vec::new(), self.seen.len() as u64);
            while fruitless < patience
                && let Some(puzzles) = early.remove(&next)
            {
                let before = new.len();
                new.extend(puzzles.into_iter().filter(|puzzle| self.admit(puzzle)));
                (next, fruitless) = (next + 1, if new.len() > before { 0 } else { fruitless + 1 });
            }
            while !new.is_empty() {
                let puzzles = Vec::from_iter(new.drain(..new.len().min(PUZZLES_IN_A_BATCH)));
                self.batches.send(PuzzleBatch { puzzles, first_index, shortfall: None }).await?;
                first_index += PUZZLES_IN_A_BATCH as u64;
            }
        }
        Ok(())
    }

    fn admit(&mut self, puzzle: &Puzzle) -> bool {
        let key = digest(&[&puzzle.clues.canonical().to_bytes()]);
        !self.is_full() && self.seen.insert(*key.first_chunk().expect("a digest has 32 bytes"))
    }
}
