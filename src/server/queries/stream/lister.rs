//! Lists the next few pieces of a stream in parallel, and hands them over in order.
//!
//! Pieces are started only when the reader asks for boards, and a task ends by returning its boards.
//! So a stalled reader holds one window of pieces and no thread.

use std::collections::VecDeque;
use std::time::Duration;

use crate::server::pool::{Load, Share, Task};
use crate::server::queries::sending::Chunk;
use crate::server::runs::with_cpu_time;
use crate::server::values::Error;
use crate::solver::{Boards, Cursor, Listed, Piece, Solver, Stopped};

/// Each piece in the window may hold 4 MiB.
const MAX_WINDOW: usize = 16;

enum Slot {
    Waiting(Piece),
    Started(Task<(Result<Listed, Stopped>, Duration)>),
}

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

    /// At least one board, or None at the end.
    pub async fn next(&mut self) -> Result<Option<Chunk>, Error> {
        loop {
            self.fill_window();
            let Some(Slot::Started(task)) = self.slots.pop_front() else { return Ok(None) };
            let (listed, cpu) = task.await?;
            self.cpu += cpu;
            match listed? {
                Listed::Boards(boards) if boards.count == 0 => {}
                Listed::Boards(Boards { count, packed }) => {
                    self.count += count as u128;
                    return Ok(Some(Chunk { packed: packed.into(), count }));
                }
                Listed::Split(pieces) => {
                    pieces
                        .into_iter()
                        .rev()
                        .for_each(|it| self.slots.push_front(Slot::Waiting(it)));
                }
            }
        }
    }

    fn fill_window(&mut self) {
        let window = (4 * self.share.threads()).min(MAX_WINDOW);
        let room = window.saturating_sub(self.slots.len());
        self.slots.extend(self.cursor.by_ref().take(room).map(Slot::Waiting));
        for slot in self.slots.iter_mut().take(window) {
            if let Slot::Waiting(piece) = slot {
                let piece = piece.clone();
                let solver = self.solver;
                let task = self
                    .share
                    .spawn(Load::Small, move |turn| with_cpu_time(|| solver.list(&piece, turn)));
                *slot = Slot::Started(task);
            }
        }
    }
}
