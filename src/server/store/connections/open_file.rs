//! The writer's hold on the cache's file, which other programs may take over, delete or replace.

use rusqlite::Connection;

use super::rescue::FileWatch;
use crate::server::store::error::Fault;
use crate::server::store::file::{self, Claim};

/// The cache as the writer holds it.
pub struct OpenFile {
    pub connection: Connection,
    /// Why writes are refused: the file is unwritable, has proved corrupt, or has been taken over.
    pub refusal: Option<Fault>,
    pub watch: Option<FileWatch>,
    /// This field comes last, so that the claim is given up only once the connection has closed.
    pub claim: Option<Claim>,
}

impl OpenFile {
    /// Takes note of what others have done to the file since the last write.
    pub fn follow_changes(&mut self) {
        if let Some(Err(fault)) = self.claim.as_ref().map(Claim::check) {
            tracing::error!("nothing more will be stored: the cache {fault}");
            // The log is now the other machine's.
            let _ = file::leave_log_at_close(&self.connection, true);
            self.refusal = Some(fault);
            self.watch = None;
            self.claim = None;
        }
        if let Some(watch) = &mut self.watch
            && let Some(new) = watch.successor_of(&self.connection)
        {
            self.connection = new;
            self.refusal = None;
        }
    }
}
