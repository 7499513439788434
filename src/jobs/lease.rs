//! Who may run a job. A lease lapses unless it is renewed, so a dead server's jobs pass to another.

use std::path::Path;
use std::time::Duration;

use crate::store::Lease;
use crate::values::provenance::{HOST, now_unix_ms, this_process};

pub const RENEWAL_PERIOD: Duration = Duration::from_secs(2);
const TERM: Duration = Duration::from_secs(10);

pub fn fresh() -> Lease {
    Lease { holder: this_process(), ends_unix_ms: now_unix_ms() + TERM.as_millis() as i64 }
}

pub fn is_ours(lease: Option<&Lease>) -> bool {
    lease.is_some_and(|lease| lease.holder == this_process())
}

/// Whether this process may take a job that has `lease`.
pub fn is_free(lease: Option<&Lease>) -> bool {
    is_ours(lease) || lease.is_none_or(|lease| has_lapsed(lease) || holder_has_died(lease))
}

/// A lease that ends too far ahead was taken before the clock was set back.
fn has_lapsed(lease: &Lease) -> bool {
    let left = lease.ends_unix_ms.saturating_sub(now_unix_ms());
    !(0..=2 * TERM.as_millis() as i64).contains(&left)
}

/// Lets a restarted server resume at once, on systems that list their processes in /proc.
fn holder_has_died(lease: &Lease) -> bool {
    let processes = Path::new("/proc");
    lease.holder.split_once('@').is_some_and(|(pid, host)| {
        host == *HOST && processes.join("self").exists() && !processes.join(pid).exists()
    })
}
