//! The cache: all the SQL. On a local disk, several processes may share one file.
//!
//! Reads are synchronous, and never wait for a write. Writes are asynchronous, and `writing`
//! says when they end. Each of these layers uses only those below it:
//!
//! - `operations`: what callers ask of a `Store`.
//! - `handle` and `writing`: the `Store` itself.
//! - `connections`: the readers, and the one thread that writes.
//! - `tables`: the SQL of each table, on any connection.
//! - `file`: opening, locking and migrating the file.
//!
//! Beside them, `location` finds the default cache, and `sorter` has a temporary database of its
//! own.

mod connections;
mod error;
mod file;
mod handle;
mod location;
mod operations;
mod sorter;
mod tables;
mod writing;

pub use file::is_backup;
pub use handle::Store;
pub use location::default_path;
pub use operations::{Adopted, CacheContents, Check, Imported};
pub use sorter::{ListedBoard, SortError, Sorter};
pub use tables::jobs::{JobRow, Lease};
