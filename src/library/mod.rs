//! The public calls. They wrap `board` and `solver`, so that those stay free to change.

mod error;
mod problem;
mod solutions;

use rayon::prelude::*;

pub use self::error::Error;
pub use self::problem::Problem;
pub use self::solutions::Solutions;
use crate::solver::{Cursor, Finder, Outcome, Plan, PlanVersion, Solver, Tally};

/// The number of solutions. It uses up to 2 GiB of memory.
///
/// ```
/// assert_eq!(nqueens::count(&nqueens::Problem::new(12)?)?, 14_200);
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
///
/// If n is above 32, or above 64 with constraints. A board within these limits can still take
/// years.
pub fn count(problem: &Problem) -> Result<u128, Error> {
    count_by(problem, Tally::All)
}

/// The number of solutions, where those that a symmetry of the problem turns into each other count
/// once.
///
/// ```
/// assert_eq!(nqueens::count_unique(&nqueens::Problem::new(8)?)?, 12);
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
///
/// As for [`count`].
pub fn count_unique(problem: &Problem) -> Result<u128, Error> {
    count_by(problem, Tally::Unique)
}

/// Every solution, in lexicographic order. They are computed a little ahead of the reader.
///
/// ```
/// let boards: Vec<_> = nqueens::solutions(&nqueens::Problem::new(4)?)?.collect();
/// assert_eq!(boards, [[1, 3, 0, 2], [2, 0, 3, 1]]);
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
///
/// If n is above 64.
pub fn solutions(problem: &Problem) -> Result<Solutions, Error> {
    let matrix = problem.inner().listable().map_err(Error::new)?;
    Ok(Solutions::new(solver(), problem.n(), Cursor::at(&matrix, Tally::All, &[])))
}

/// One solution of a board of any size. A seed gives the same answer on every machine.
///
/// With more than 64 rows to fill, the outcome is unknown if it takes over 2 GiB of memory, or more
/// than a fixed amount of work, which is about ten seconds.
///
/// ```
/// use nqueens::{Outcome, Problem};
///
/// let problem = Problem::new(1000)?.with_queen(0, 0)?;
/// let Outcome::Found(board) = nqueens::find(&problem, 7)? else { panic!("it has solutions") };
/// assert!(problem.is_solved_by(&board));
/// assert_eq!(nqueens::find(&Problem::new(3)?, 7)?, Outcome::Impossible);
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
///
/// Only if the board that was found fails its check, which points to faulty hardware or a bug.
pub fn find(problem: &Problem, seed: u64) -> Result<Outcome, Error> {
    let solver = solver();
    let finder = Finder::new(problem.inner().clone(), seed);
    let run_unit = |unit| solver.find(&finder, unit, &()).expect("nothing stops it");
    // The lowest unit with a board gives the answer, so later ones start only when they are needed.
    let units = (0..finder.units()).into_par_iter().by_uniform_blocks(rayon::current_num_threads());
    let decided = units.map(run_unit).find_first(|outcome| *outcome != Outcome::Unknown);
    let outcome = decided.unwrap_or_else(|| {
        finder
            .conclude(Solver::DEFAULT_MEMORY, Finder::DEFAULT_TICKS, &())
            .expect("nothing stops it")
    });
    match outcome {
        Outcome::Found(board) if !problem.is_solved_by(&board) => {
            Err(Error::new("the board found is no solution"))
        }
        outcome => Ok(outcome),
    }
}

/// Plans the count, runs every unit on rayon's threads, and adds them up.
fn count_by(problem: &Problem, tally: Tally) -> Result<u128, Error> {
    let solver = solver();
    let plan = Plan::new(&problem.matrix()?, tally, PlanVersion::NEWEST);
    let run_unit = |unit| solver.run(&plan, unit, &()).expect("nothing stops it");
    let sum = (0..plan.units()).into_par_iter().with_max_len(1).map(run_unit).sum();
    plan.total(sum).ok_or_else(|| Error::new("the units add up to a sum that no count has"))
}

/// A solver with the best kernel, and one thread's share of the memory.
fn solver() -> Solver {
    let memory = Solver::DEFAULT_MEMORY / rayon::current_num_threads();
    Solver::new(None, memory).expect("no kernel was demanded")
}
