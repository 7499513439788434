//! How often each result is used, which guides eviction.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use rusqlite::Connection;

/// Hits by row, kept in memory until the next commit so that a hit costs no write.
#[derive(Default)]
pub struct Uses(Mutex<BTreeMap<i64, u32>>);

impl Uses {
    fn rows(&self) -> MutexGuard<'_, BTreeMap<i64, u32>> {
        self.0.lock().expect("nothing panics under the lock")
    }

    /// Counts a hit on the result with this row id.
    pub fn note(&self, id: i64) {
        let mut rows = self.rows();
        let uses = rows.entry(id).or_default();
        *uses = uses.saturating_add(1);
    }

    pub fn is_empty(&self) -> bool {
        self.rows().is_empty()
    }

    /// Gives the hits so far, and starts again from none.
    pub fn take(&self) -> Self {
        Self(Mutex::new(std::mem::take(&mut self.rows())))
    }

    /// Adds the hits to those in the table.
    pub fn save(self, connection: &Connection) -> rusqlite::Result<()> {
        let sql = "UPDATE results SET uses = uses + ?2 WHERE id = ?1";
        let mut statement = connection.prepare_cached(sql)?;
        for (id, uses) in self.rows().iter() {
            statement.execute((id, uses))?;
        }
        Ok(())
    }
}
