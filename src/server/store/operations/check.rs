//! Looks over the whole file: what it holds, and whether it is sound.

use std::ops::ControlFlow;

use rusqlite::Connection;

use crate::server::store::Store;
use crate::server::store::error::Fault;
use crate::server::store::tables::{checkpoints, eviction, evidence, jobs, results};
use crate::server::values::Error;

const MAX_FAULTS_NAMED: usize = 100;

/// What the cache holds.
pub struct Contents {
    pub size_bytes: u64,
    pub counts: u64,
    pub board_lists: u64,
    pub finds: u64,
    pub imported: u64,
    pub conflicts: u64,
    pub checkpoints: u64,
    pub jobs: u64,
    pub cpu_seconds: f64,
}

/// The outcome of a check.
#[derive(Default)]
pub struct Check {
    pub rows_checked: u64,
    pub fault_count: u64,
    /// The first few.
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
    pub fn contents(&self) -> Result<Contents, Error> {
        let sql = "SELECT count(*) FILTER (WHERE kind IN ('count', 'unique_count')),
                          count(*) FILTER (WHERE kind IN ('boards', 'unique_boards', 'sample')),
                          count(*) FILTER (WHERE kind = 'find'),
                          count(*) FILTER (WHERE imported),
                          count(rival),
                          (SELECT count(*) FROM (SELECT DISTINCT job, plan FROM checkpoints)),
                          (SELECT count(*) FROM jobs),
                          total(cpu_microseconds) / 1e6
                   FROM results";
        self.read(|connection| {
            connection.query_row(sql, [], |row| {
                let number = |column| row.get(column).map(i64::cast_unsigned);
                Ok(Contents {
                    size_bytes: eviction::size_in_use(connection)?,
                    counts: number(0)?,
                    board_lists: number(1)?,
                    finds: number(2)?,
                    imported: number(3)?,
                    conflicts: number(4)?,
                    checkpoints: number(5)?,
                    jobs: number(6)?,
                    cpu_seconds: row.get(7)?,
                })
            })
        })
    }

    /// Verifies the file's structure and every checksum.
    pub fn check(&self) -> Result<Check, Error> {
        let mut check = Check::default();
        match self.readers.read(|connection| check.examine(connection)) {
            Err(fault @ Fault::Corrupt(_)) => check.note_fault(fault.at(&self.path).message),
            outcome => outcome.map_err(|fault| fault.at(&self.path))?,
        }
        Ok(check)
    }
}
