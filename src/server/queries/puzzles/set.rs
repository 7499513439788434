//! Sends one call's puzzles in order, leaves out repeats, and reports progress while it waits.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::server::pool::Reservation;
use crate::server::queries::limits::CallLimits;
use crate::server::runs::Sweep;
use crate::server::values::{Error, digest};
use crate::solver::Puzzle;

const PUZZLES_IN_A_BATCH: usize = 128;
/// What a puzzle's digest takes in a hash table that has just grown.
const BYTES_PER_PUZZLE: usize = 64;
const PUZZLES_RESERVED_AT_ONCE: usize = 4096;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(4);

/// One message of a stream of puzzles.
#[derive(Default)]
pub struct PuzzleBatch {
    pub puzzles: Vec<Puzzle>,
    pub first_index: u64,
    /// Why the stream ends early.
    pub shortfall: Option<String>,
    /// How far the search has come, in a message that has no puzzles.
    pub progress: Option<String>,
}

/// The puzzles that have been sent.
pub struct PuzzleSet<'a> {
    /// How many puzzles the call has asked for.
    size: u64,
    sent: u64,
    /// The present recipe's size of board.
    n: usize,
    /// What `sent` is to be once the present recipe has had its share.
    goal: u64,
    /// The digests of the present recipe's puzzles, in their canonical forms.
    seen: HashSet<[u8; 16]>,
    /// The memory of `seen`.
    memory: Reservation,
    batches: &'a mpsc::Sender<PuzzleBatch>,
    limits: &'a CallLimits,
    next_report: Instant,
}

/// Where puzzles come from.
#[derive(Clone, Copy)]
pub enum PuzzleSource {
    /// Random tries, until so many in a row have had nothing new.
    Random { patience: u64 },
    /// Every puzzle of each of so many solutions.
    Listed { solutions: usize },
}

impl<'a> PuzzleSet<'a> {
    pub fn new(
        size: u64,
        memory: Reservation,
        batches: &'a mpsc::Sender<PuzzleBatch>,
        limits: &'a CallLimits,
    ) -> Self {
        Self {
            size,
            sent: 0,
            n: 0,
            goal: 0,
            seen: HashSet::new(),
            memory,
            batches,
            limits,
            next_report: Instant::now() + PROGRESS_INTERVAL,
        }
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Makes room for `share` more puzzles, on boards of size `n`.
    pub fn begin_recipe(&mut self, n: usize, share: u64) {
        self.goal = self.sent + share;
        self.n = n;
        self.seen = HashSet::new();
    }

    /// Whether the present recipe has had its share.
    pub fn is_full(&self) -> bool {
        self.sent == self.goal
    }

    pub fn empty_batch(&self) -> PuzzleBatch {
        PuzzleBatch { first_index: self.sent, ..PuzzleBatch::default() }
    }

    /// Sends the new puzzles of `sweep`. It takes the items in their order, so that a seed gives
    /// the same puzzles however the threads are timed.
    pub async fn fill_from(
        &mut self,
        mut sweep: Sweep<Vec<Puzzle>>,
        source: PuzzleSource,
    ) -> Result<(), Error> {
        let patience = match source {
            PuzzleSource::Random { patience } => patience,
            PuzzleSource::Listed { .. } => u64::MAX,
        };
        // Items wait in `early` until they are `next`. `fruitless` counts those in a row that had
        // nothing new.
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
            let first_index = self.sent;
            while fruitless < patience
                && let Some(puzzles) = early.remove(&next)
            {
                let before = new.len();
                new.extend(puzzles.into_iter().filter(|puzzle| self.admit(puzzle)));
                next += 1;
                fruitless = if new.len() > before { 0 } else { fruitless + 1 };
            }
            self.send(new, first_index).await?;
        }
        Ok(())
    }

    /// Sends `new` puzzles in batches.
    async fn send(&self, mut new: Vec<Puzzle>, mut first_index: u64) -> Result<(), Error> {
        while !new.is_empty() {
            let puzzles = Vec::from_iter(new.drain(..new.len().min(PUZZLES_IN_A_BATCH)));
            let batch = PuzzleBatch { puzzles, first_index, ..PuzzleBatch::default() };
            self.batches.send(batch).await?;
            first_index += PUZZLES_IN_A_BATCH as u64;
        }
        Ok(())
    }

    /// Awaits `work`, and meanwhile tells the caller that `done` items of `source` have been taken.
    async fn reporting<T>(
        &mut self,
        work: impl Future<Output = T>,
        source: PuzzleSource,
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
                PuzzleSource::Random { .. } => format!("{done} random ones have been tried"),
                PuzzleSource::Listed { solutions } => format!(
                    "random tries give no more, and {done} of {solutions} solutions have been \
                     searched for all theirs"
                ),
            };
            let progress = Some(format!(
                "{} of {} puzzles found; at n = {}, {stage}",
                self.sent, self.size, self.n
            ));
            // If the channel is full the caller is not reading, and needs no report.
            let _ = self.batches.try_send(PuzzleBatch { progress, ..self.empty_batch() });
        }
    }

    /// Counts `puzzle` as sent, if there is room for it and it is new. Returns whether it did.
    fn admit(&mut self, puzzle: &Puzzle) -> bool {
        let key = digest(&[&puzzle.clues.canonical().to_bytes()]);
        let is_new =
            !self.is_full() && self.seen.insert(*key.first_chunk().expect("a digest has 32 bytes"));
        self.sent += u64::from(is_new);
        is_new
    }
}
