//! The memory that counting needs, and how a budget is shared out. It is kept from unit to unit,
//! because faulting in fresh pages takes as long as a small unit does.

use std::sync::{Arc, LazyLock, Mutex, Weak};

use super::join::Scratch;
use super::quarter::Placements;
use super::sieve::List;
use crate::solver::runtime::lock::lock;

/// The tables of one side's two quarters, by half.
pub type SideTables = [Placements; 2];

#[derive(Default)]
pub struct Workspace {
    pub left: SideTables,
    /// For several right sets of a tile.
    pub rights: Vec<SideTables>,
    pub spare: Placements,
    pub join: JoinRoom,
}

#[derive(Default)]
pub struct JoinRoom {
    pub lists: [List; 2],
    pub scratch: Scratch,
}

/// The most signatures in one table, and in one half's list.
#[derive(Clone, Copy)]
pub struct Limits {
    pub table: usize,
    pub list: usize,
}

impl Limits {
    /// Up to seven tables get a third of `memory`. The rest is for two lists, and for the cuts,
    /// which touch about one and a half times as much again.
    pub fn within(memory: usize) -> Self {
        let signatures = memory / size_of::<u64>();
        Self { table: (signatures / 21).min(1 << 30), list: (signatures / 8).min(1 << 31) }
    }
}

/// Idle workspaces, each with the memory that it was last allowed.
#[derive(Default)]
pub struct Workspaces(Mutex<Vec<(Workspace, usize)>>);

impl Workspaces {
    /// Small plans come in thousands, and share theirs. A large plan frees its own when it goes.
    pub fn for_size(free_rows: usize) -> Arc<Self> {
        const MAX_SHARED_SIZE: usize = 20;
        static SHARED: Mutex<Weak<Workspaces>> = Mutex::new(Weak::new());
        if free_rows > MAX_SHARED_SIZE {
            return Arc::default();
        }
        let mut shared = lock(&SHARED);
        let workspaces = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&workspaces);
        workspaces
    }

    /// A workspace that may have grown past `memory` is not used again.
    pub fn lend<R>(&self, memory: usize, work: impl FnOnce(&mut Workspace) -> R) -> R {
        static MAX_IDLE: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let idle = lock(&self.0).pop();
        let (mut workspace, _) = idle.filter(|&(_, allowed)| allowed <= memory).unwrap_or_default();
        let result = work(&mut workspace);
        let mut idle = lock(&self.0);
        if idle.len() < *MAX_IDLE {
            idle.push((workspace, memory));
        }
        result
    }
}
