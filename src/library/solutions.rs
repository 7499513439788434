//! Lists the next few pieces of a problem in parallel, and hands their boards over in order.

use std::collections::VecDeque;
use std::fmt;
use std::iter::FusedIterator;

use rayon::prelude::*;

use crate::solver::{Boards, Cursor, Listed, Piece, Solver};

/// The most pieces that are listed ahead of the reader. Each may hold 4 MiB of boards.
const MAX_PIECES_AT_ONCE: usize = 64;

/// The iterator that [`solutions`](crate::solutions) returns.
pub struct Solutions {
    solver: Solver,
    n: usize,
    /// The boards that are being handed over.
    current: Boards,
    /// How many boards of `current` the reader has had.
    handed_over: usize,
    /// What comes after `current` and before `cursor`.
    ahead: VecDeque<Slot>,
    cursor: Cursor,
}

/// A stretch of the solutions, before or after it has been listed.
enum Slot {
    Waiting(Piece),
    Listed(Boards),
}

impl Solutions {
    pub(super) fn new(solver: Solver, n: u32, cursor: Cursor) -> Self {
        Self {
            solver,
            n: n as usize,
            current: Boards::default(),
            handed_over: 0,
            ahead: VecDeque::new(),
            cursor,
        }
    }

    /// The boards of the next piece, which may be none. It gives None after the last piece.
    fn next_boards(&mut self) -> Option<Boards> {
        loop {
            match self.ahead.pop_front().or_else(|| self.cursor.next().map(Slot::Waiting))? {
                Slot::Listed(boards) => return Some(boards),
                waiting => self.ahead.push_front(waiting),
            }
            self.list_ahead();
        }
    }

    /// Replaces each of the first pieces by its boards, or by smaller pieces.
    fn list_ahead(&mut self) {
        let count = (2 * rayon::current_num_threads()).min(MAX_PIECES_AT_ONCE);
        let room = count.saturating_sub(self.ahead.len());
        self.ahead.extend(self.cursor.by_ref().take(room).map(Slot::Waiting));
        let solver = self.solver;
        let rest = self.ahead.split_off(count.min(self.ahead.len()));
        let list = |slot| match slot {
            Slot::Waiting(piece) => match solver.list(&piece, &()).expect("nothing stops it") {
                Listed::Boards(boards) => vec![Slot::Listed(boards)],
                Listed::Split(pieces) => pieces.into_iter().map(Slot::Waiting).collect(),
            },
            listed => vec![listed],
        };
        self.ahead = std::mem::take(&mut self.ahead).into_par_iter().flat_map_iter(list).collect();
        self.ahead.extend(rest);
    }
}

impl Iterator for Solutions {
    type Item = Vec<u32>;

    fn next(&mut self) -> Option<Vec<u32>> {
        while self.handed_over == self.current.count {
            self.current = self.next_boards()?;
            self.handed_over = 0;
        }
        let board = &self.current.packed[self.handed_over * self.n..][..self.n];
        self.handed_over += 1;
        Some(board.iter().copied().map(u32::from).collect())
    }
}

impl FusedIterator for Solutions {}

impl fmt::Debug for Solutions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Solutions").field("n", &self.n).finish_non_exhaustive()
    }
}
