//! Decides which files were the default cache of an earlier release.
//!
//! People keep backups beside the cache, under names such as `cache-monday.db`. So a name's pattern
//! proves nothing, and a file that is not proved to have been the default is only ever named in a
//! message.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::server::store::file::{self, Access};
use crate::server::store::tables::jobs;
use crate::server::system::user_files::{self, DataFolder};
use crate::server::values::provenance::HOST;

/// A cache in the data folder whose name has the form `cache-HOST.db`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub path: PathBuf,
    /// The host that its name would stand for.
    pub host: String,
}

impl Candidate {
    fn at(path: PathBuf, folder: &DataFolder) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_prefix("cache-")?.strip_suffix(".db")?;
        let host = percent_decode_str(name).decode_utf8_lossy().into_owned();
        let is_candidate = folder.cache_of(&host) == path && file::has_served(&path);
        is_candidate.then_some(Self { path, host })
    }

    /// Whether anything but the file's name shows that `host` was a host.
    fn is_proved(&self, folder: &DataFolder) -> bool {
        folder.tokens_of(&self.host).is_dir() || has_a_job_first_run_on(&self.host, &self.path)
    }
}

/// The files that are proved to have been this user's default, newest release first.
pub fn earlier_defaults(folder: &DataFolder) -> Vec<PathBuf> {
    let own = folder.cache();
    let mut defaults = Vec::new();
    // Once the new default exists, a file under the old name may as well be a copy of it.
    if folder.is_local && !own.exists() {
        defaults.extend(named_for_a_host(folder));
    }
    // On Windows the former folder is the data folder, so the former cache may be the present one.
    if let Some(former) = user_files::former_cache()
        && file::has_served(&former)
        && !file::is_same(&former, &own)
    {
        defaults.push(former);
    }
    defaults
}

/// The default of release 0.3.0. If the host has been renamed since, that is the one file whose
/// name is shown to be a host's.
fn named_for_a_host(folder: &DataFolder) -> Option<PathBuf> {
    let under_this_name = folder.cache_of(&HOST);
    if file::has_served(&under_this_name) {
        return Some(under_this_name);
    }
    let mut proved = candidates(folder).into_iter().filter(|it| it.is_proved(folder));
    let first = proved.next()?;
    proved.next().is_none().then_some(first.path)
}

/// The caches that may have been a default, in the order of their names.
pub fn candidates(folder: &DataFolder) -> Vec<Candidate> {
    let Ok(entries) = folder.path.read_dir() else { return Vec::new() };
    let mut candidates: Vec<_> =
        entries.flatten().filter_map(|entry| Candidate::at(entry.path(), folder)).collect();
    candidates.sort_unstable();
    candidates
}

/// Whether the cache at `path` has a job that began on `host`. It takes no lock, and writes
/// nothing.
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
