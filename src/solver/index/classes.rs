//! Lists the classes of the empty board's solutions under its eight symmetries.
//!
//! In the least board of a class, no queen on an edge is nearer to a corner than the top row's.
//! Closing the squares that are nearer leaves few other boards to list:
//!
//! ```text
//! # # Q # # # # #
//! # . . . . . . #
//! . . . . . . . .
//! . . . . . . . .
//! . . . . . . . .
//! . . . . . . . .
//! # . . . . . . #
//! # # . . . . # #
//! ```

use crate::board::{Matrix, Square, Symmetry, lines};
use crate::solver::kernel::Kernel;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::stream::list_by_rows;

/// A solution of up to 16 rows, with four bits for each row's column. The top row has the highest
/// bits, so that boards of one size sort in lexicographic order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackedBoard(u64);

impl PackedBoard {
    /// The column of the queen in `row`, on a board of size `n`.
    #[inline]
    pub fn column(self, n: usize, row: usize) -> usize {
        (self.0 >> (4 * (n - 1 - row)) & 15) as usize
    }
}

/// Shows `visit` the distinct boards of each class, the least first. The classes come in the order
/// of those least boards.
pub fn for_each(
    kernel: Kernel,
    n: usize,
    pace: &dyn Pace,
    mut visit: impl FnMut(&[PackedBoard]),
) -> Result<(), Stopped> {
    if n < 2 {
        // The only solution has no queen, or one in column 0.
        visit(&[PackedBoard(0)]);
        return Ok(());
    }
    let ticker = Ticker::new(pace);
    for candidates in candidates(n) {
        pace.tick()?;
        for columns in list_by_rows(kernel, &candidates, pace)?.chunks(n) {
            ticker.add(2 * n)?;
            let class = images(columns);
            let [board, others @ ..] = class;
            if others.iter().all(|&other| board < other) {
                visit(&class);
            } else if others.iter().all(|&other| board <= other) {
                let mut distinct = class.to_vec();
                distinct.sort_unstable();
                distinct.dedup();
                visit(&distinct);
            }
        }
    }
    Ok(())
}

/// Problems whose solutions include the least board of every class, and no board twice. Each has
/// its first two queens placed, and they come in the order of those.
fn candidates(n: usize) -> Vec<Matrix> {
    let mut candidates = Vec::new();
    for first in 0..n.div_ceil(2) as u32 {
        let mut matrix = Matrix::full(n).with_queen(Square::new(0, first));
        for nearer in 0..first {
            for symmetry in Symmetry::ALL {
                matrix.block(symmetry.square(n as u32, Square::new(0, nearer)));
            }
        }
        for second in lines(matrix.rows()[1]) {
            let mut matrix = matrix.with_queen(Square::new(1, second as u32));
            if first == 0 {
                // Transposing keeps a queen in the corner, so the second row and column decide.
                (0..second as u32).for_each(|row| matrix.block(Square::new(row, 1)));
            }
            candidates.push(matrix);
        }
    }
    candidates
}

/// The eight images of the board with these `columns`, itself first.
fn images(columns: &[u8]) -> [PackedBoard; 8] {
    let last = columns.len() as u64 - 1;
    let mut board = 0;
    let mut flipped = 0;
    let mut transposed = 0;
    let mut transposed_and_flipped = 0;
    for (row, &column) in (0..).zip(columns) {
        let column = u64::from(column);
        board |= column << (4 * (last - row));
        flipped |= column << (4 * row);
        transposed |= row << (4 * (last - column));
        transposed_and_flipped |= row << (4 * column);
    }
    // Mirroring takes each row's column from the last column.
    let last_columns = last * (0x1111_1111_1111_1111 >> (4 * (15 - last)));
    let unmirrored = [board, flipped, transposed, transposed_and_flipped];
    std::array::from_fn(|at| {
        let image = unmirrored[at / 2];
        PackedBoard(if at % 2 == 0 { image } else { last_columns - image })
    })
}
