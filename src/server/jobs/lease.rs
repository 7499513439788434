//! Who may run a job. A lease lapses unless it is renewed, so a dead server's jobs pass to another.

use std::sync::LazyLock;
use std::time::Duration;

use crate::server::store::Lease;
use crate::server::values::provenance::{HOST, now_unix_ms};

/// How often the holder of a lease renews it.
pub const RENEWAL_PERIOD: Duration = Duration::from_secs(2);
/// How long a lease lasts without a renewal.
const TERM: Duration = Duration::from_secs(10);

/// Names the host and the namespace in which this process's id is unique. The host alone would not
/// do, since containers with one host name may each have their own ids.
static PROCESS_SPACE: LazyLock<String> = LazyLock::new(|| {
    let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{} {}", *HOST, namespace.display())
});

/// The name under which this process holds leases.
pub fn holder() -> String {
    format!("{}@{}", std::process::id(), *PROCESS_SPACE)
}

/// A lease for this process, with a whole term ahead of it.
pub fn fresh() -> Lease {
    Lease { holder: holder(), ends_unix_ms: now_unix_ms() + TERM.as_millis() as i64 }
}

pub fn is_ours(lease: Option<&Lease>) -> bool {
    lease.is_some_and(|lease| lease.holder == holder())
}

/// Whether this process may take a job that has `lease`.
pub fn is_free(lease: Option<&Lease>) -> bool {
    is_ours(lease) || lease.is_none_or(|lease| has_lapsed(lease) || holder_has_died(lease))
}

/// Whether the lease has run out. One that ends too far ahead has lapsed too, since it was taken
/// before the clock was set back.
fn has_lapsed(lease: &Lease) -> bool {
    let left = lease.ends_unix_ms.saturating_sub(now_unix_ms());
    !(0..=2 * TERM.as_millis() as i64).contains(&left)
}

/// Whether the holder was a process here that is gone. So a restarted server need not wait for its
/// old leases to lapse.
fn holder_has_died(lease: &Lease) -> bool {
    lease.holder.split_once('@').is_some_and(|(pid, space)| space == *PROCESS_SPACE && is_gone(pid))
}

/// Whether no process has this id. It asks the system, since /proc may hide other users' processes.
#[cfg(unix)]
fn is_gone(pid: &str) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let pid = pid.parse().ok().filter(|&pid| pid > 0).and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_gone(_: &str) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_holder_is_dead_only_if_its_process_is_gone_from_this_namespace() {
        let held_by = |pid: i32, space: &str| Lease { holder: format!("{pid}@{space}"), ..fresh() };
        assert!(is_free(Some(&held_by(i32::MAX, &PROCESS_SPACE))));
        assert!(!is_free(Some(&held_by(1, &PROCESS_SPACE))) || std::process::id() == 1);
        let container = format!("{} pid:[1]", *HOST);
        for pid in [i32::MAX, std::process::id() as i32] {
            assert!(!is_free(Some(&held_by(pid, &container))));
        }
    }
}
