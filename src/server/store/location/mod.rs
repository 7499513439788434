//! Finds the default cache, and decides which files were the default of an earlier release.
//!
//! People keep backups beside the cache, under names such as `cache-monday.db`. So a name's pattern proves
//! nothing, and a file that is not proved to have been the default is only ever named in a message.

mod takeover;

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use self::takeover::{Outcome, Turn};
use super::error::Fault;
use super::file::open::{self as file, Access};
use super::tables::jobs;
use crate::server::system::file_system::is_local;
use crate::server::system::user_files::{self, DataFolder};
use crate::server::values::provenance::HOST;

/// The default cache, once the earlier ones have moved there. None if the user has no home.
pub fn default_path(may_migrate: bool) -> Option<PathBuf> {
    let folder = DataFolder::find()?;
    let own = folder.cache();
    let was_absent = !own.exists();
    let mut path = own.clone();
    if !earlier_defaults(&folder).is_empty() || Turn::was_left_beside(&own) {
        path = take_over_all(&folder, may_migrate);
    }
    if folder.is_local {
        name_other_caches(&folder, &path, was_absent);
    }
    Some(path)
}

/// Gives the file to use. Until an earlier default can move, that is the earlier one.
fn take_over_all(folder: &DataFolder, may_migrate: bool) -> PathBuf {
    let own = folder.cache();
    let turn = Turn::wait_beside(&own);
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
        // On a shared disk, its other user may be on another machine.
        if !own.exists() && is_local(&earlier) {
            return earlier;
        }
    }
    own
}

/// The files that are proved to have been this user's default, newest release first.
fn earlier_defaults(folder: &DataFolder) -> Vec<PathBuf> {
    let own = folder.cache();
    // Once the new default exists, a file under the old name may as well be a copy of it.
    let of_this_machine = (folder.is_local && !own.exists()).then(|| named_for_a_host(folder));
    // On Windows, the former folder is the data folder.
    let former = user_files::former_cache()
        .filter(|former| file::has_served(former) && !file::is_same(former, &own));
    of_this_machine.flatten().into_iter().chain(former).collect()
}

/// The default of release 0.3.0. If the host has been renamed since, that is the one file whose name is
/// shown to be a host's.
fn named_for_a_host(folder: &DataFolder) -> Option<PathBuf> {
    let under_this_name = folder.cache_of(&HOST);
    if file::has_served(&under_this_name) {
        return Some(under_this_name);
    }
    let mut proved = candidates(folder).into_iter().filter(|(path, host)| {
        folder.tokens_of(host).is_dir() || has_a_job_first_run_on(host, path)
    });
    let (path, _) = proved.next()?;
    proved.next().is_none().then_some(path)
}

/// The caches that may have been a default, each with the host that its name would stand for.
fn candidates(folder: &DataFolder) -> Vec<(PathBuf, String)> {
    let with_host = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_prefix("cache-")?.strip_suffix(".db")?;
        let host = percent_decode_str(name).decode_utf8_lossy().into_owned();
        (folder.cache_of(&host) == path && file::has_served(&path)).then_some((path, host))
    };
    let entries = folder.path.read_dir().into_iter().flatten().flatten();
    let mut candidates = Vec::from_iter(entries.filter_map(|entry| with_host(entry.path())));
    candidates.sort_unstable();
    candidates
}

/// It takes no lock, and writes nothing.
fn has_a_job_first_run_on(host: &str, path: &Path) -> bool {
    let mut is_found = false;
    if let Ok(connection) = Access::Frozen.reader(path) {
        // What cannot be read proves nothing.
        let _ = jobs::scan(&connection, |row| {
            is_found |= row.job.and_then(|job| job.first_host).is_some_and(|it| it == host);
        });
    }
    is_found
}

/// Says how to take over the files that may have been a default. They may also be backups that are there
/// to stay, so once the default exists, only a server's log goes on saying it.
fn name_other_caches(folder: &DataFolder, in_use: &Path, is_first_start: bool) {
    for (path, host) in candidates(folder).into_iter().filter(|(path, _)| path != in_use) {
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
