//! Moves an earlier default cache to the present one.
//!
//! Each step leaves a state from which the next start goes on. A rename is one step. Where that
//! cannot be done, the rows are added in one transaction, which may be repeated, and only then is
//! the old file deleted.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, TransactionBehavior};

use crate::server::store::error::Fault;
use crate::server::store::file::{self, Identity, Sharing, schema};
use crate::server::store::tables::merge;
use crate::server::system::durable;

/// What became of an earlier default.
pub enum Outcome {
    Moved,
    /// The file was left as it is: moving it would lead to a migration, after which its own release
    /// could not open it.
    WouldMigrate,
}

/// The right to move caches. Without it, commands that start together would take each other for
/// programs that use the old file.
pub struct Turn {
    path: PathBuf,
    _lock: File,
}

impl Turn {
    /// Waits for the turn, which is a lock on a file beside `cache`.
    pub fn wait_beside(cache: &Path) -> Result<Self, Fault> {
        fs::create_dir_all(durable::folder_of(cache))?;
        let path = Self::path_beside(cache);
        loop {
            let lock = File::options().append(true).read(true).create(true).open(&path)?;
            lock.lock()?;
            // The holder before may have removed the file that was locked.
            if Identity::of_open(&lock) == Identity::of(&path) {
                return Ok(Self { path, _lock: lock });
            }
        }
    }

    /// Whether a process has the turn, or was killed while it had.
    pub fn was_left_beside(cache: &Path) -> bool {
        Self::path_beside(cache).exists()
    }

    fn path_beside(cache: &Path) -> PathBuf {
        file::with_suffix(cache, ".nqueens-moving")
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // If the file cannot be removed now, the next start removes it.
        let _ = fs::remove_file(&self.path);
    }
}

/// Moves the cache at `earlier` to `own`. It fails, and leaves `earlier` as it was, if that is
/// corrupt or any program has it open.
pub fn take_over(
    earlier: &Path,
    own: &Path,
    may_migrate: bool,
    _: &Turn,
) -> Result<Outcome, Fault> {
    let mut old = file::open_alone(earlier)?;
    if schema::is_outdated(&old)? && !may_migrate {
        return Ok(Outcome::WouldMigrate);
    }
    // A relative link would point elsewhere from another folder.
    let keeps_its_meaning = !earlier.is_symlink() || earlier.parent() == own.parent();
    if !own.exists() && keeps_its_meaning {
        let lock = fold_log_in(old, earlier)?;
        // SQLite would take the log of a deleted cache for that of this one.
        file::remove_log(own)?;
        match durable::rename(earlier, own) {
            Ok(()) => return Ok(Outcome::Moved),
            Err(error) if error.kind() == ErrorKind::CrossesDevices => drop(lock),
            Err(error) => return Err(error.into()),
        }
        old = file::open_alone(earlier)?;
    }
    add_all_rows(&old, own)?;
    let _lock = fold_log_in(old, earlier)?;
    durable::remove(earlier)?;
    Ok(Outcome::Moved)
}

/// Makes the file whole without its log, and removes the log.
///
/// On Unix the connection is given back, since its lock must last until the file's name is gone.
/// Windows changes no name of an open file, so there it is closed.
fn fold_log_in(old: Connection, path: &Path) -> Result<Option<Connection>, Fault> {
    let is_blocked: bool = old.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |it| it.get(0))?;
    if is_blocked {
        return Err(Fault::Locked);
    }
    let lock = cfg!(unix).then_some(old);
    file::remove_log(path)?;
    Ok(lock)
}

/// Adds the rows of `old` to `own`. It succeeds only if every one is then on the disk.
fn add_all_rows(old: &Connection, own: &Path) -> Result<(), Fault> {
    schema::read_as_current(old)?;
    let damaged = merge::count_damaged(old)?;
    if damaged > 0 {
        return Err(Fault::DamagedRows(damaged));
    }
    if schema::is_outdated(old)? {
        file::keep_copy(old, own)?;
    }
    let is_new = !own.exists();
    let added = add_in_one_transaction(old, own);
    if added.is_err() && is_new {
        // An empty cache would hide the earlier one. Other processes wait for their turn, so none
        // has opened it.
        let _ = file::remove_log(own).and_then(|()| durable::remove(own));
    }
    added
}

fn add_in_one_transaction(old: &Connection, own: &Path) -> Result<(), Fault> {
    let mut new = file::open(own, Sharing::AmongProcesses, None)?;
    let transaction = new.transaction_with_behavior(TransactionBehavior::Immediate)?;
    merge::add_and_verify(old, &transaction)?;
    Ok(transaction.commit()?)
}
