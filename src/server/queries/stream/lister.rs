//! Lists the next few pieces of a stream in parallel, and hands them over in order.
//!
//! Pieces are started only when the reader asks for boards, and a task ends by returning its
//! boards. So a stalled reader holds a few pieces and no thread.

use std::collections::VecDeque;
use std::time::Duration;

use crate::server::pool::{Load, Share, Task, Turn};
use crate::server::queries::sending::Chunk;
use crate::server::runs::{Timed, with_cpu_time};
use crate::server::values::Error;
use crate::solver::{Boards, Cursor, Listed, Piece, Solver, Stopped};

/// The most pieces that are started ahead of the reader. Each may hold 4 MiB.
const MAX_AHEAD: usize = 16;

/// A piece that has been taken from the cursor, and not handed over yet.
enum Slot {
    Waiting(Piece),
    Started(Task<Timed<Result<Listed, Stopped>>>),
}

/// Goes through the boards of a stream, from a cursor to the end.
pub struct Lister {
    pub share: Share,
    solver: Solver,
    cursor: Cursor,
    slots: VecDeque<Slot>,
    /// The boards so far, and the CPU time that they have taken.
    pub count: u128,
    pub cpu: Duration,
}

impl Lister {
    pub fn new(share: Share, solver: Solver, cursor: Cursor) -> Self {
        Self { share, solver, cursor, slots: VecDeque::new(), count: 0, cpu: Duration::ZERO }
    }

    /// The next boards, of which there is at least one, or None at the end.
    pub async fn next(&mut self) -> Result<Option<Chunk>, Error> {
        loop {
            self.start_ahead();
            let Some(Slot::Started(task)) = self.slots.pop_front() else { return Ok(None) };
            let Timed { value: listed, cpu } = task.await?;
            self.cpu += cpu;
            match listed? {
                Listed::Boards(boards) if boards.count == 0 => {}
                Listed::Boards(Boards { count, packed }) => {
                    self.count += count as u128;
                    return Ok(Some(Chunk { packed: packed.into(), count }));
                }
                Listed::Split(pieces) => {
                    for piece in pieces.into_iter().rev() {
                        self.slots.push_front(Slot::Waiting(piece));
                    }
                }
            }
        }
    }

    /// Starts those of the next few pieces that have not been started.
    fn start_ahead(&mut self) {
        let ahead = (4 * self.share.threads()).min(MAX_AHEAD);
        let room = ahead.saturating_sub(self.slots.len());
        self.slots.extend(self.cursor.by_ref().take(room).map(Slot::Waiting));
        for slot in self.slots.iter_mut().take(ahead) {
            if let Slot::Waiting(piece) = slot {
                let piece = piece.clone();
                let solver = self.solver;
                let list = move |turn: &Turn| with_cpu_time(|| solver.list(&piece, turn));
                *slot = Slot::Started(self.share.spawn(Load::Small, list));
            }
        }
    }
}
