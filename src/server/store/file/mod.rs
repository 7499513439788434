//! The cache's file: what it is, who may have it open, and how it is opened and migrated.
//!
//! `Opened` is where a store begins. A file is changed only once it is known to be a cache that
//! this release can use.

mod access;
mod claim;
mod connect;
mod copy;
mod header;
mod identity;
mod log;
mod names;
mod open;
mod opened;
pub mod schema;
mod sharing;

pub use access::Access;
pub use claim::Claim;
pub use copy::{keep_copy, write_copy};
pub use header::{has_served, is_backup};
pub use identity::{Identity, is_same};
pub use log::{leave_log_at_close, remove_log};
pub use names::with_suffix;
pub use open::{open, open_alone};
pub use opened::{Opened, Writable};
pub use sharing::Sharing;
