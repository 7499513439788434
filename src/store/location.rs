//! The default cache. Each machine has its own, since SQLite keeps its log in order through shared
//! memory, and two machines with one home folder would corrupt a common file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rusqlite::TransactionBehavior;

use super::error::Fault;
use super::file_system::is_local;
use super::{file, merge};
use crate::user_files;

/// This machine's file, once its earlier ones have moved there. None if the user has no home.
pub fn default_path(may_migrate: bool) -> Option<PathBuf> {
    let (folder, former) = (user_files::folder()?, user_files::former_cache()?);
    let own = folder.join(format!("cache-{}.db", user_files::host()));
    // On the machine's own disk, another name is one that it had before, as laptops and containers do.
    if !own.exists() && is_local(&folder) {
        for path in caches_in(&folder).into_iter().filter(|path| *path != own) {
            match move_into(&own, &path, may_migrate) {
                Ok(Moved::Yes) | Err(Fault::Locked) => {}
                Ok(Moved::WouldMigrate) => return Some(path),
                Err(fault) => {
                    tracing::warn!("the cache {} was not moved: it {fault}", path.display())
                }
            }
        }
    }
    if former.is_file() {
        let fault = match move_into(&own, &former, may_migrate) {
            Ok(Moved::Yes) => return Some(own),
            Ok(Moved::WouldMigrate) => return Some(if own.exists() { own } else { former }),
            Err(Fault::Locked) => "is open in another program".to_owned(),
            Err(fault) => fault.to_string(),
        };
        tracing::warn!(
            "the cache {} has not moved to {} yet: it {fault}",
            former.display(),
            own.display()
        );
        // On a shared disk, its other user may be on another machine.
        if !own.exists() && is_local(&former) {
            return Some(former);
        }
    }
    Some(own)
}

fn caches_in(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten();
    let is_cache = |name: &str| name.starts_with("cache-") && name.ends_with(".db");
    files
        .filter(|file| file.file_name().to_str().is_some_and(is_cache))
        .map(|it| it.path())
        .collect()
}

enum Moved {
    Yes,
    WouldMigrate,
}

/// Adds the rows of `source` to `own`, and then deletes it. It fails if any program has `source` open.
fn move_into(own: &Path, source: &Path, may_migrate: bool) -> Result<Moved, Fault> {
    let folder = own.parent().expect("it is in the user's folder");
    fs::create_dir_all(folder)?;
    // Commands that start together would take each other for programs that use the source.
    let turn = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(folder.join("moving.lock"))?;
    turn.lock()?;
    if !source.exists() {
        return Ok(Moved::Yes);
    }
    let old = file::open_alone(source)?;
    if file::is_outdated(&old)? {
        if !may_migrate {
            return Ok(Moved::WouldMigrate);
        }
        file::keep_copy(&old, own)?;
    }
    let had_own = own.exists();
    let add_rows = || {
        file::read_as_current(&old)?;
        let mut new = file::open(own, None)?;
        let transaction = new.transaction_with_behavior(TransactionBehavior::Immediate)?;
        merge::add_rows(&old, &transaction, |cause| Err(Fault::Corrupt(cause)))?;
        Ok::<_, Fault>(transaction.commit()?)
    };
    // An empty file is a cache that was never used.
    if source.metadata()?.len() > 0
        && let Err(fault) = add_rows()
    {
        if !had_own {
            let _ = fs::remove_file(own);
        }
        return Err(fault);
    }
    // This removes its log. Windows deletes no open file, and elsewhere the lock must last until it is gone.
    old.pragma_update(None, "journal_mode", "OFF")?;
    let _lock = cfg!(unix).then_some(old);
    let _ = fs::remove_file(file::companion(source, "-shm"));
    fs::remove_file(source)?;
    tracing::warn!("the cache {} has moved to {}", source.display(), own.display());
    Ok(Moved::Yes)
}
