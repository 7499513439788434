//! Keeps a cache on a shared disk to one process at a time.
//!
//! SQLite's processes keep its log in order through shared memory, which two machines do not have. So on a
//! shared disk one process locks the whole file, and indexes the log in its own memory. Some mounts keep
//! their locks to one machine, so that process also shows itself in a file beside the cache, which it
//! changes every second.

use std::fs::{self, File, TryLockError};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::open::{self as file, Identity};
use crate::server::store::error::Fault;
use crate::server::system::durable;
use crate::server::system::file_system::is_local;
use crate::server::system::user_files::{DataFolder, escaped};
use crate::server::values::AttemptId;
use crate::server::values::provenance::HOST;

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A holder on another machine that has been silent for so long is taken to have died.
const SILENCE: Duration = Duration::from_secs(10);
/// How long to wait for a holder to finish, as short commands do.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL_PERIOD: Duration = Duration::from_millis(10);

/// Who may have a cache open at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    AmongProcesses,
    OneProcess,
}

impl Sharing {
    /// On a shared disk the default cache has the host's name, so no other machine opens it.
    pub fn of(path: &Path) -> Self {
        if is_local(path) || DataFolder::with_cache(path).is_some() {
            Self::AmongProcesses
        } else {
            Self::OneProcess
        }
    }

    /// Takes what this process must hold for as long as it has the cache open.
    pub fn claim(self, cache: &Path) -> Result<Option<Claim>, Fault> {
        (self == Self::OneProcess).then(|| Claim::take(cache)).transpose()
    }
}

/// This process's hold on a cache. Dropping it lets the next one in.
pub struct Claim {
    path: PathBuf,
    /// What its line in the file starts with: the host's name, and a random id.
    holder: String,
    _lock: Arc<File>,
    /// The heartbeat ends with it.
    _heartbeat: Sender<()>,
}

impl Claim {
    fn take(cache: &Path) -> Result<Self, Fault> {
        if cfg!(windows) {
            return Err(Fault::NetworkDrive);
        }
        let path = file::companion(cache, ".nqueens-holder");
        let holder = format!("{} {}", escaped(&HOST), AttemptId::random());
        let lock = Arc::new(lock(&path)?);
        let is_takeover = wait_for_other_machine(&path)?;
        if Identity::of_open(&lock) != Identity::of(&path) {
            // The holder before has ended, and removed the file that was locked.
            drop(lock);
            return Self::take(cache);
        }
        lock.set_len(0)?;
        write_beat(&lock, &holder, 0)?;
        if is_takeover {
            // Another machine may have found the holder dead at the same moment. The later line stands.
            thread::sleep(HEARTBEAT);
        }
        let (heartbeat, stopped) = mpsc::channel();
        let claim = Self { path, holder, _lock: lock.clone(), _heartbeat: heartbeat };
        claim.check()?;
        let path = claim.path.clone();
        let holder = claim.holder.clone();
        let lock = Arc::downgrade(&lock);
        thread::Builder::new().name("cache-holder".to_owned()).spawn(move || {
            let mut beat = 0;
            while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                && check(&path, &holder).is_ok()
                && let Some(lock) = lock.upgrade()
            {
                beat += 1;
                // If the disk stays away for long, `check` tells of whoever has taken over.
                let _ = write_beat(&lock, &holder, beat);
            }
        })?;
        Ok(claim)
    }

    /// Fails if another machine has taken the cache over, as it may while this process is suspended.
    pub fn check(&self) -> Result<(), Fault> {
        check(&self.path, &self.holder)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.check().is_ok() {
            // If it stays, the next holder replaces it.
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn lock(path: &Path) -> Result<File, Fault> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if began.elapsed() < PATIENCE => {
                thread::sleep(POLL_PERIOD)
            }
            Err(TryLockError::WouldBlock) => return Err(in_use(&read_line(path))),
            Err(TryLockError::Error(_)) => {
                if read_line(path).is_empty() {
                    durable::remove(path)?;
                }
                return Err(Fault::NoLocks);
            }
        }
    }
}

/// The lock shows that no process of this machine holds the cache. This fails if one of another does,
/// and gives whether such a one has died.
fn wait_for_other_machine(path: &Path) -> Result<bool, Fault> {
    let first = read_line(path);
    if first.is_empty() || host_in(&first) == escaped(&HOST) {
        return Ok(false);
    }
    let began = Instant::now();
    while began.elapsed() < SILENCE {
        thread::sleep(10 * POLL_PERIOD);
        match read_line(path) {
            line if line.is_empty() && !path.exists() => return Ok(false),
            line if line != first && began.elapsed() >= PATIENCE => return Err(in_use(&line)),
            _ => {}
        }
    }
    Ok(true)
}

fn check(path: &Path, holder: &str) -> Result<(), Fault> {
    let line = read_line(path);
    if line.is_empty() || line.starts_with(holder) { Ok(()) } else { Err(in_use(&line)) }
}

/// The file is opened afresh, since only that makes a network file system look at it again.
fn read_line(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn write_beat(mut file: &File, holder: &str, beat: u64) -> std::io::Result<()> {
    file.rewind()?;
    file.write_all(format!("{holder} {beat}\n").as_bytes())?;
    durable::sync(file)
}

fn host_in(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

fn in_use(line: &str) -> Fault {
    Fault::InUse { host: host_in(line).chars().take(255).collect() }
}
