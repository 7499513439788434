//! Counts what the cache holds.

use crate::server::store::handle::Store;
use crate::server::store::tables::eviction;
use crate::server::values::Error;

/// What the cache holds.
pub struct CacheContents {
    pub size_bytes: u64,
    pub counts: u64,
    /// Stored streams and samples.
    pub board_lists: u64,
    pub finds: u64,
    pub imported: u64,
    pub conflicts: u64,
    /// How many checkpoints there are, however many pages each has.
    pub checkpoints: u64,
    pub jobs: u64,
    /// The time that computing the stored results took.
    pub cpu_seconds: f64,
}

impl Store {
    pub fn contents(&self) -> Result<CacheContents, Error> {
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
                Ok(CacheContents {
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
}
