//! The memory that counting needs, and how a budget is shared out. It is kept from unit to unit,
//! because faulting in fresh pages takes as long as a small unit does.

use std::sync::{Arc, Mutex, Weak};

use super::join::Scratch;
use super::quarter::Table;
use super::sieve::List;
use crate::solver::lock;

/// The tables of one side's two quarters, by half.
pub type SideTables = [Table; 2];

#[derive(Default)]
pub struct Workspace {
    pub left: SideTables,
    /// For several right sets of a tile.
    pub rights: Vec<SideTables>,
    pub spare: Table,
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

/// Idle workspaces. All plans share them, and the last plan to go frees them.
#[derive(Default)]
pub struct Workspaces(Mutex<Vec<Workspace>>);

impl Workspaces {
    /// Heavy plans keep to themselves, so that there are no more large workspaces than heavy units.
    pub fn shared(heavy: bool) -> Arc<Self> {
        static SHARED: [Mutex<Weak<Workspaces>>; 2] = [const { Mutex::new(Weak::new()) }; 2];
        let mut shared = lock(&SHARED[usize::from(heavy)]);
        let workspaces = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&workspaces);
        workspaces
    }

    pub fn lend<R>(&self, work: impl FnOnce(&mut Workspace) -> R) -> R {
        let mut workspace = lock(&self.0).pop().unwrap_or_default();
        let result = work(&mut workspace);
        lock(&self.0).push(workspace);
        result
    }
}
