//! Draws from a shard of a join: one of the shard's own solutions, and then a random symmetry,
//! which gives a uniform solution of its orbit.

use super::pairs::Pairs;
use crate::solver::plan::work::halves::{Halves, Shard};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;
use crate::solver::stream::{MAX_N_BY_ROWS, list_by_rows};

/// A shard with at most so many solutions is listed, which takes some milliseconds, and then a draw
/// costs nothing. The choice must rest on the shard alone, or a seed would not fix its boards.
const MAX_LISTED: u128 = 1 << 17;

/// A board for each of `randoms`, from the `count` solutions that `shard` stands for. The plan must
/// spend no transposition.
pub fn draw(
    solver: &Solver,
    halves: &Halves,
    shard: Shard,
    count: u128,
    randoms: &mut [Random],
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    let matrix = halves.matrix_of(shard);
    let own = count / halves.weight(shard);
    let n = matrix.n();
    // A forced queen is the only open square of its row.
    let mut boards = matrix.first_columns().repeat(randoms.len());
    let draws = boards.chunks_mut(n.max(1)).zip(&mut *randoms);
    if own <= MAX_LISTED && (1..=MAX_N_BY_ROWS).contains(&n) {
        let all = list_by_rows(solver.kernel, &matrix, pace)?;
        assert_eq!((all.len() / n) as u128, own, "a shard's listing differs from its count");
        for (board, random) in draws {
            board.copy_from_slice(&all[random.below(own as usize) * n..][..n]);
        }
    } else {
        let layout = &halves.layout;
        let on_board = |&row: &usize| layout.residue.rows[row] as usize;
        let rows = layout.rows.each_ref().map(|rows| rows.iter().map(on_board).collect());
        let mut pairs = Pairs::new(&matrix, rows, solver.memory, pace)?;
        for (board, random) in draws {
            pairs.draw(random, board)?;
        }
    }

    let symmetries = halves.shards.symmetries();
    let mut image = vec![0; n];
    for (board, random) in boards.chunks_mut(n.max(1)).zip(randoms) {
        symmetries[random.below(symmetries.len())].board(board, &mut image);
        board.copy_from_slice(&image);
    }
    Ok(boards)
}
