//! Keeps a cache on a shared disk to one process at a time.
//!
//! SQLite's processes keep its log in order through shared memory, which two machines do not have.
//! So on a shared disk one process locks the whole file, and indexes the log in its own memory.
//! Some mounts keep their locks to one machine, so that process also shows itself in a file beside
//! the cache, which it changes every second.

use std::fs::{self, File, TryLockError};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::identity::Identity;
use super::names::companion;
use crate::server::store::error::Fault;
use crate::server::system::durable;
use crate::server::system::user_files::escaped;
use crate::server::values::AttemptId;
use crate::server::values::provenance::HOST;

/// How often the holder changes its file.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A holder on another machine that has been silent for so long is taken to have died.
const SILENCE: Duration = Duration::from_secs(10);
/// How long to wait for a holder to finish, since it may be a short command.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL_PERIOD: Duration = Duration::from_millis(10);

/// This process's hold on a cache. Dropping it lets the next one in.
pub struct Claim {
    /// The holder's file, beside the cache. It has one line: `holder`, and the number of the beat.
    path: PathBuf,
    /// The host's name and a random id.
    holder: String,
    _lock: Arc<File>,
    /// Dropping this ends the heartbeat's thread.
    _heartbeat: Sender<()>,
}

impl Claim {
    /// Waits a little for any other holder, and fails if that one goes on.
    pub fn take(cache: &Path) -> Result<Self, Fault> {
        if cfg!(windows) {
            return Err(Fault::NetworkDrive);
        }
        let path = companion(cache, ".nqueens-holder");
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
            // Another machine may have found the holder dead at the same moment. The later line
            // stands.
            thread::sleep(HEARTBEAT);
        }
        let (heartbeat, stopped) = mpsc::channel();
        let claim = Self { path, holder, _lock: lock.clone(), _heartbeat: heartbeat };
        claim.check()?;
        let path = claim.path.clone();
        let holder = claim.holder.clone();
        let lock = Arc::downgrade(&lock);
        thread::Builder::new()
            .name("cache-holder".to_owned())
            .spawn(move || keep_beating(&path, &holder, &lock, &stopped))?;
        Ok(claim)
    }

    /// Fails if another machine has taken the cache over, as it may while this process is
    /// suspended.
    pub fn check(&self) -> Result<(), Fault> {
        check(&self.path, &self.holder)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.check().is_ok() {
            // If the file cannot be removed, the next holder writes over it.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Changes the holder's file every second, until the claim is dropped or taken over.
fn keep_beating(path: &Path, holder: &str, lock: &Weak<File>, stopped: &Receiver<()>) {
    let mut beat = 0;
    while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
        && check(path, holder).is_ok()
        && let Some(lock) = lock.upgrade()
    {
        beat += 1;
        // A failure can be ignored: if another machine takes over meanwhile, `check` says so.
        let _ = write_beat(&lock, holder, beat);
    }
}

/// Opens the holder's file and locks it, which keeps out the other processes of this machine.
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

/// Watches the holder's file if it names another machine, whose lock may not be seen here. It fails
/// if that holder goes on beating. It gives true if the holder has died, and false if there was
/// none or it has left.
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

/// Fails if the file at `path` names someone other than `holder`.
fn check(path: &Path, holder: &str) -> Result<(), Fault> {
    let line = read_line(path);
    if line.is_empty() || line.starts_with(holder) { Ok(()) } else { Err(in_use(&line)) }
}

/// The line in the holder's file, or an empty one. The file is opened afresh, since only that makes
/// a network file system look at it again.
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
