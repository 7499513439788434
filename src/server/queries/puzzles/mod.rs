//! Streams of puzzles, no two alike.

mod set;

use std::sync::Arc;

use tokio::sync::mpsc;

use self::set::{PuzzleSet, PuzzleSource};
use super::limits::CallLimits;
use crate::server::pool::{Load, Turn};
use crate::server::runs::{Compute, Sweep};
use crate::server::values::{Caller, Error};
use crate::solver::Recipe;
pub use set::PuzzleBatch;

/// The most puzzles that one call may ask for.
pub const MAX_PUZZLES: u64 = 1_000_000;

/// Answers calls for puzzles.
pub struct Puzzles {
    compute: Compute,
    limits: CallLimits,
}

impl Puzzles {
    pub fn new(compute: &Compute, limits: &CallLimits) -> Self {
        Self { compute: compute.clone(), limits: limits.clone() }
    }

    /// Sends `size` puzzles, or else as many as it finds and why they are not more. Each recipe in
    /// turn takes its share of the puzzles that are still wanted.
    pub async fn generate(
        &self,
        caller: &Caller,
        recipes: Vec<Recipe>,
        size: u64,
        batches: &mpsc::Sender<PuzzleBatch>,
    ) -> Result<(), Error> {
        let memory = self.compute.pool.reservation(caller);
        let mut set = PuzzleSet::new(size, memory, batches, &self.limits);
        for (done, recipe) in recipes.iter().enumerate() {
            let recipes_left = (recipes.len() - done) as u64;
            set.begin_recipe(recipe.n, (size - set.sent()).div_ceil(recipes_left));
            self.fill(&mut set, caller, Arc::new(recipe.clone())).await?;
        }
        if set.sent() == size {
            return Ok(());
        }
        let shortfall = Some(describe_shortfall(&recipes, set.sent(), size));
        Ok(batches.send(PuzzleBatch { shortfall, ..set.empty_batch() }).await?)
    }

    /// Takes random puzzles until they stop being new, and then on a small board the rest of all
    /// there are.
    async fn fill(
        &self,
        set: &mut PuzzleSet<'_>,
        caller: &Caller,
        recipe: Arc<Recipe>,
    ) -> Result<(), Error> {
        let solver = self.compute.solver;
        let share = self.compute.pool.share(caller);
        let shared = recipe.clone();
        let random = Sweep::new(&share, Load::Small, 0..u64::MAX, move |number, pace| {
            Ok(Vec::from_iter(solver.random_puzzle(&shared, number, pace)?))
        });
        set.fill_from(random, PuzzleSource::Random { patience: recipe.patience() }).await?;
        if set.is_full() || !recipe.is_listable() {
            return Ok(());
        }
        let shared = recipe.clone();
        let solutions =
            share.spawn(Load::Small, move |turn: &Turn| solver.solutions_for(&shared, turn));
        let solutions = solutions.await??;
        let source = PuzzleSource::Listed { solutions: solutions.len() };
        let all = Sweep::new(&share, Load::Small, 0..solutions.len() as u64, move |at, pace| {
            solver.all_puzzles(&recipe, &solutions[at as usize], pace)
        });
        set.fill_from(all, source).await
    }
}

/// Says why `recipes` gave only `sent` of the `size` puzzles.
fn describe_shortfall(recipes: &[Recipe], sent: u64, size: u64) -> String {
    let why = match recipes {
        [recipe] if recipe.is_listable() => "exist".to_owned(),
        [.., last] if last.is_listable() => format!("were made: no more of n = {} exist", last.n),
        [.., last] => format!(
            "were found: {} tries in a row gave no new one, so others are rare or do not exist",
            last.patience()
        ),
        [] => unreachable!("a request has a size of board"),
    };
    format!("only {sent} of the {size} puzzles {why}")
}
