//! Keeps a method's working memory from unit to unit, because faulting in fresh pages takes as long
//! as a small unit does.
//!
//! The memory lasts as long as the plan, so the plan holds it, but without knowing its type. No
//! unit's number or value rests on it.

use std::any::Any;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use crate::solver::runtime::lock::lock;

/// The workspaces that no unit is using.
#[derive(Default)]
pub struct Workspaces(Mutex<Vec<Idle>>);

struct Idle {
    workspace: Box<dyn Any + Send>,
    /// The bytes that its last unit was allowed, and that it may have grown to.
    memory: usize,
}

impl Workspaces {
    /// The workspaces for a plan of so many `free_rows`. Small plans come in thousands, so they
    /// share theirs. A large plan has its own, and frees them when it goes.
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

    /// Does `work` in an idle workspace, or else in a new one. A workspace that may have grown past
    /// `memory` is not used again.
    pub fn lend<W, R>(&self, memory: usize, work: impl FnOnce(&mut W) -> R) -> R
    where
        W: Any + Default + Send,
    {
        static MAX_IDLE: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let last = lock(&self.0).pop();
        let fitting = last.filter(|idle| idle.memory <= memory);
        let mut workspace: Box<W> =
            fitting.and_then(|idle| idle.workspace.downcast().ok()).unwrap_or_default();
        let result = work(&mut workspace);
        let mut idle = lock(&self.0);
        if idle.len() < *MAX_IDLE {
            idle.push(Idle { workspace, memory });
        }
        result
    }
}
