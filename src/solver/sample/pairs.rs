//! Draws from a shard without listing its solutions: lists both halves with their queens, and tries
//! random pairs until one fits. If the lists would outgrow the memory, it chooses the same pairs
//! many at a time, and lists only their placements.

use crate::board::{Matrix, lines};
use crate::solver::plan::work::halves::{BOTTOM, TOP};
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// The placements to list, or the pairs to try, between two ticks.
const TICK_EVERY: usize = 1 << 12;

/// Queens on some rows, with a bit for each sum and each difference that they hold.
#[derive(Clone, Copy, Default)]
struct Placement {
    columns: [u8; 16],
    diagonals: [u128; 2],
}

impl Placement {
    fn fits(&self, diagonals: [u128; 2]) -> bool {
        self.diagonals[0] & diagonals[0] == 0 && self.diagonals[1] & diagonals[1] == 0
    }
}

/// The free rows of one half of a shard's board.
struct Half<'a> {
    matrix: &'a Matrix,
    rows: Vec<usize>,
    pace: &'a dyn Pace,
}

impl Half<'_> {
    /// Shows `visit` each placement with its number, and says how many there are.
    fn walk(&self, mut visit: impl FnMut(usize, Placement)) -> Result<usize, Stopped> {
        let mut count = 0usize;
        self.extend(0, 0, Placement::default(), &mut |placement| {
            visit(count, placement);
            count += 1;
            if count.is_multiple_of(TICK_EVERY) { self.pace.tick() } else { Ok(()) }
        })?;
        Ok(count)
    }

    /// Visits each way to complete `so_far`, which has `placed` queens on the columns `used`.
    fn extend(
        &self,
        placed: usize,
        used: u64,
        so_far: Placement,
        visit: &mut impl FnMut(Placement) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let Some(&row) = self.rows.get(placed) else { return visit(so_far) };
        for column in lines(self.matrix.rows()[row] & !used) {
            let diagonals = [1 << (row + column), 1 << (63 + row - column)];
            if so_far.fits(diagonals) {
                let mut next = so_far;
                next.columns[placed] = column as u8;
                next.diagonals = [0, 1].map(|kind| so_far.diagonals[kind] | diagonals[kind]);
                self.extend(placed + 1, used | 1 << column, next, visit)?;
            }
        }
        Ok(())
    }

    /// The placements with these `numbers`, in their order.
    fn pick(&self, numbers: impl Iterator<Item = usize>) -> Result<Vec<Placement>, Stopped> {
        let mut wanted = Vec::from_iter(numbers.zip(0usize..));
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let mut picked = vec![Placement::default(); wanted.len()];
        self.walk(|number, placement| {
            while let Some((_, at)) = wanted.pop_if(|(next, _)| *next == number) {
                picked[at] = placement;
            }
        })?;
        Ok(picked)
    }
}

/// The pairs of a top and a bottom placement of one shard.
pub struct Pairs<'a> {
    halves: [Half<'a>; 2],
    /// How many placements each half has.
    counts: [usize; 2],
    /// How many placements a list may hold.
    most: usize,
    /// By half, all the placements if they fit. Otherwise those of the next `most` pairs.
    lists: [Vec<Placement>; 2],
}

impl<'a> Pairs<'a> {
    /// `rows` are the free rows of each half of `matrix`, which is a shard's.
    pub fn new(
        matrix: &'a Matrix,
        rows: [Vec<usize>; 2],
        memory: usize,
        pace: &'a dyn Pace,
    ) -> Result<Self, Stopped> {
        let halves = rows.map(|rows| Half { matrix, rows, pace });
        // There are two lists, and each may have twice the room that it uses.
        let most = memory / 4 / size_of::<Placement>();
        let mut lists = [Vec::new(), Vec::new()];
        let mut counts = [0; 2];
        for half in [TOP, BOTTOM] {
            let keep = |number, placement| lists[half].extend((number < most).then_some(placement));
            counts[half] = halves[half].walk(keep)?;
        }
        Ok(Self { halves, counts, most, lists })
    }

    /// Puts the queens of a uniform solution in the free rows of `board`. The shard must have one.
    pub fn draw(&mut self, random: &mut Random, board: &mut [u8]) -> Result<(), Stopped> {
        let pair = self.fitting_pair(random)?;
        for (half, placement) in self.halves.iter().zip(pair) {
            for (&row, column) in half.rows.iter().zip(placement.columns) {
                board[row] = column;
            }
        }
        Ok(())
    }

    /// The first of the random pairs that fits. It is the same for any memory.
    fn fitting_pair(&mut self, random: &mut Random) -> Result<[Placement; 2], Stopped> {
        let Self { ref halves, counts, most, ref mut lists } = *self;
        let next_pair = |random: &mut Random| counts.map(|count| random.below(count));
        let is_listed = counts.iter().all(|&count| count <= most);
        loop {
            if !is_listed {
                // Look ahead at the next pairs, and list their placements in that order.
                *lists = Default::default();
                let mut ahead = random.clone();
                let pairs = Vec::from_iter((0..most).map(|_| next_pair(&mut ahead)));
                for half in [TOP, BOTTOM] {
                    lists[half] = halves[half].pick(pairs.iter().map(|pair| pair[half]))?;
                }
            }
            for tried in 0..most {
                if tried.is_multiple_of(TICK_EVERY) {
                    halves[TOP].pace.tick()?;
                }
                let numbers = next_pair(random);
                let [top, bottom] = if is_listed { numbers } else { [tried; 2] };
                let pair = [lists[TOP][top], lists[BOTTOM][bottom]];
                if pair[TOP].fits(pair[BOTTOM].diagonals) {
                    return Ok(pair);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::{Tally, oracle};

    #[test]
    fn pairs_are_uniform_and_the_same_when_their_lists_do_not_fit_in_memory() {
        let mut shard = Matrix::full(12);
        (0..12).for_each(|row| shard.restrict(row, 0x555 << (row / 6)));
        let solutions = oracle::solutions(&shard, Tally::All);
        let draws = |memory, count| {
            let rows = [(0..6).collect(), (6..12).collect()];
            let mut pairs = Pairs::new(&shard, rows, memory, &()).unwrap();
            let draw = |number| {
                let mut board = vec![0; 12];
                pairs.draw(&mut Random::new(3, number), &mut board).unwrap();
                solutions.binary_search(&board).unwrap()
            };
            Vec::from_iter((0..count).map(draw))
        };
        let roomy = draws(1 << 20, 50 * solutions.len() as u64);
        oracle::assert_uniform(&roomy, solutions.len());
        // Room for five placements of each half.
        assert_eq!(draws(1000, 20), roomy[..20]);
    }
}
