//! Loads, extends and deletes the checkpoints of counts.

use std::time::Duration;

use rusqlite::Connection;

use crate::server::store::handle::Store;
use crate::server::store::tables::checkpoints;
use crate::server::values::{CheckpointId, Error, Saved};

impl Store {
    /// Every sound record, in no order and perhaps with repeats. Damaged pages are left out.
    pub fn load_checkpoint(&self, checkpoint: &CheckpointId) -> Result<Saved, Error> {
        self.read(|connection| checkpoints::load(connection, checkpoint))
    }

    pub fn has_checkpoint(&self, checkpoint: &CheckpointId) -> Result<bool, Error> {
        self.read(|connection| checkpoints::exists(connection, checkpoint))
    }

    /// Whether any direct call has left a checkpoint.
    pub fn has_direct_checkpoints(&self) -> Result<bool, Error> {
        self.read(checkpoints::any_is_direct)
    }

    /// Adds records to a checkpoint, and replaces its partial runs. If the cache is held up, that
    /// is left for later.
    pub async fn extend_checkpoint(
        &self,
        checkpoint: CheckpointId,
        saved: Saved,
    ) -> Result<(), Error> {
        let bytes = size_of_val(&saved.records[..]) + size_of_val(&saved.partials[..]);
        let append =
            move |connection: &Connection| checkpoints::append(connection, &checkpoint, saved);
        self.write_or_defer(bytes, Duration::ZERO, append).await.map(drop)
    }

    pub async fn delete_checkpoint(&self, checkpoint: CheckpointId) -> Result<(), Error> {
        let delete = move |connection: &Connection| checkpoints::delete(connection, &checkpoint);
        self.write_or_defer(0, Duration::ZERO, delete).await.map(drop)
    }
}
