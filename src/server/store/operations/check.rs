//! Checks that the whole file is sound.

use std::ops::ControlFlow;

use rusqlite::Connection;

use crate::server::store::error::Fault;
use crate::server::store::handle::Store;
use crate::server::store::tables::{checkpoints, evidence, jobs, results};
use crate::server::values::Error;

const MAX_FAULTS_NAMED: usize = 100;

/// The outcome of a check.
#[derive(Default)]
pub struct Check {
    pub rows_checked: u64,
    pub fault_count: u64,
    /// A description of each fault, up to `MAX_FAULTS_NAMED`.
    pub faults: Vec<String>,
}

impl Check {
    fn note_fault(&mut self, fault: String) {
        self.fault_count += 1;
        if self.faults.len() < MAX_FAULTS_NAMED {
            self.faults.push(fault);
        }
    }

    fn note_row(&mut self, is_sound: bool, table: &str, id: impl std::fmt::Debug) {
        self.rows_checked += 1;
        if !is_sound {
            self.note_fault(format!("{table} {id:?} fails its checksum and will not be used"));
        }
    }

    /// Notes the faults in one snapshot: first of the file's structure, and then of each table's
    /// rows.
    fn examine(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let _snapshot = connection.unchecked_transaction()?;
        connection.pragma_query(None, "integrity_check", |row| {
            let verdict: String = row.get(0)?;
            if verdict != "ok" {
                self.note_fault(format!("the file is corrupt: {verdict}"));
            }
            Ok(())
        })?;
        results::scan(connection, |id, row| {
            self.note_row(row.is_some(), "result", id);
            if let Some((_, entry)) = row
                && let Some(rival) = entry.rival
            {
                let count = entry.count;
                self.note_fault(format!("result {id} is in conflict: {count} against {rival}"));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        for id in evidence::damaged(connection)? {
            self.note_row(false, "evidence", id);
        }
        checkpoints::scan(connection, |id, is_sound| self.note_row(is_sound, "checkpoint", id))?;
        jobs::scan(connection, |row| self.note_row(row.job.is_some(), "job", row.id))
    }
}

impl Store {
    /// Verifies the file's structure and every checksum. Corruption is a finding of the check, and
    /// no error.
    pub fn check(&self) -> Result<Check, Error> {
        let mut check = Check::default();
        match self.readers.read(|connection| check.examine(connection)) {
            Err(fault @ Fault::Corrupt(_)) => check.note_fault(fault.at(&self.path).message),
            outcome => outcome.map_err(|fault| fault.at(&self.path))?,
        }
        Ok(check)
    }
}
