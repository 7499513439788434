//! Keeps the cache within its size by forgetting what is cheapest to recompute and least used.

use rusqlite::Connection;

/// Work that took longer than this is never evicted.
const PRECIOUS_MICROSECONDS: i64 = 60_000_000;
/// How many candidates are ranked at a time.
const ROUND: u32 = 200_000;

/// Decides when the cache is too large, and makes room in it.
pub struct Evictor {
    max_size: u64,
    /// The size past which to evict. It rises while precious results alone exceed `max_size`,
    /// so that not every write searches in vain.
    threshold: u64,
}

impl Evictor {
    pub fn new(max_size: u64) -> Self {
        Self { max_size, threshold: max_size }
    }

    pub fn is_due(&self, connection: &Connection) -> rusqlite::Result<bool> {
        Ok(size_in_use(connection)? > self.threshold)
    }

    /// Evicts results down to nine tenths of the limit. If the cache is still over the limit, the
    /// checkpoints of direct calls go too.
    pub fn make_room(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let margin = self.max_size / 10;
        let evicted = evict_results(connection, self.max_size - margin)?;
        if size_in_use(connection)? > self.max_size {
            evict_direct_checkpoints(connection)?;
        }
        let size = size_in_use(connection)?;
        self.threshold = if size > self.max_size { size + margin } else { self.max_size };
        tracing::info!(evicted, size, max_size = self.max_size, "the cache reached its size limit");
        Ok(())
    }

    /// Gives the disk back if the file is well past the limit, as after an import or when the limit
    /// was lowered. Otherwise the free pages stay for the next results.
    pub fn shrink_file(&self, connection: &Connection) {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let size = connection.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap_or(0);
        if size.cast_unsigned() > self.threshold.saturating_add(self.threshold / 4)
            && let Err(error) = connection.execute_batch("VACUUM")
        {
            tracing::warn!("the cache's file could not be shrunk: {error}");
        }
    }
}

/// The bytes of the file's pages that hold something.
pub fn size_in_use(connection: &Connection) -> rusqlite::Result<u64> {
    let pragma = |sql| connection.prepare_cached(sql)?.query_row([], |row| row.get::<_, u32>(0));
    let pages = pragma("PRAGMA page_count")? - pragma("PRAGMA freelist_count")?;
    Ok(u64::from(pages) * u64::from(pragma("PRAGMA page_size")?))
}

/// Deletes the results of least worth until the size is within `target`, and gives their number. A
/// result is worth the time that it saves for each byte that it takes.
fn evict_results(connection: &Connection, target: u64) -> rusqlite::Result<u64> {
    let mut ranking = connection.prepare(
        "SELECT id FROM results WHERE cpu_microseconds <= ? AND rival IS NULL
         ORDER BY (cpu_microseconds + 100.0) * (uses + 1) / (length(boards) + 150), id LIMIT ?",
    )?;
    let mut delete = connection.prepare("DELETE FROM results WHERE id = ?")?;
    let mut evicted = 0;
    loop {
        let ids = ranking.query_map((PRECIOUS_MICROSECONDS, ROUND), |row| row.get::<_, i64>(0))?;
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        for id in &ids {
            if size_in_use(connection)? <= target {
                return Ok(evicted);
            }
            evicted += delete.execute([id])? as u64;
        }
        if ids.len() < ROUND as usize {
            return Ok(evicted);
        }
    }
}

/// Deletes every checkpoint of a direct call that is not precious.
fn evict_direct_checkpoints(connection: &Connection) -> rusqlite::Result<()> {
    let sql = "DELETE FROM checkpoints WHERE job = '' AND plan IN (
                   SELECT plan FROM checkpoints WHERE job = ''
                   GROUP BY plan HAVING total(cpu_microseconds) <= ?)";
    connection.execute(sql, [PRECIOUS_MICROSECONDS]).map(drop)
}
