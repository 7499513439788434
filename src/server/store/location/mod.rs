//! Finds the default cache, and first moves the defaults of earlier releases there.

mod earlier;
mod takeover;

use std::path::{Path, PathBuf};

use self::earlier::{Candidate, candidates, earlier_defaults};
use self::takeover::{Outcome, Turn};
use super::error::Fault;
use crate::server::system::file_system::is_local;
use crate::server::system::user_files::DataFolder;
use crate::server::values::provenance::HOST;

/// The default cache, once the earlier ones have moved there. Unless it `may_migrate`, a file with
/// an earlier schema stays where it is. None if the user has no home.
pub fn default_path(may_migrate: bool) -> Option<PathBuf> {
    let folder = DataFolder::find()?;
    let own = folder.cache();
    let was_absent = !own.exists();
    // This first look takes no lock, so that a start with nothing to move writes nothing.
    let has_work = !earlier_defaults(&folder).is_empty() || Turn::was_left_beside(&own);
    let path = if has_work { take_over_all(&folder, may_migrate) } else { own };
    if folder.is_local {
        name_other_caches(&folder, &path, was_absent);
    }
    Some(path)
}

/// Moves every earlier default that can move, and gives the file to use. That is an earlier one, if
/// it cannot move yet and the present default does not exist.
fn take_over_all(folder: &DataFolder, may_migrate: bool) -> PathBuf {
    let own = folder.cache();
    let turn = Turn::wait_beside(&own);
    // They are listed again, since another process may have moved them while this one waited.
    for earlier in earlier_defaults(folder) {
        let outcome = match &turn {
            Ok(turn) => takeover::take_over(&earlier, &own, may_migrate, turn),
            Err(fault) => Err(fault.clone()),
        };
        match outcome {
            Ok(Outcome::Moved) => {
                tracing::warn!("the cache {} has moved to {}", earlier.display(), own.display());
                continue;
            }
            Ok(Outcome::WouldMigrate) => {}
            Err(fault) => {
                let cause = match fault {
                    Fault::Locked => "is open in another program".to_owned(),
                    fault => fault.to_string(),
                };
                let earlier = earlier.display();
                let own = own.display();
                tracing::warn!("the cache {earlier} has not moved to {own} yet: it {cause}");
            }
        }
        // The earlier file is used where it is, but not on a shared disk, where the program that
        // has it open may be on another machine.
        if !own.exists() && is_local(&earlier) {
            return earlier;
        }
    }
    own
}

/// Says how to take over the files that may have been a default. They may also be backups that are
/// there to stay, so once the default exists, only a server's log goes on saying it.
fn name_other_caches(folder: &DataFolder, in_use: &Path, is_first_start: bool) {
    for Candidate { path, host } in candidates(folder) {
        if path == in_use {
            continue;
        }
        let message = format!(
            "{0} may be an earlier default cache, and is left as it is. \
             To add its results and jobs, run: nqueens cache adopt '{0}'",
            path.display()
        );
        if is_first_start || host == *HOST {
            tracing::warn!("{message}");
        } else {
            tracing::info!("{message}");
        }
    }
}
