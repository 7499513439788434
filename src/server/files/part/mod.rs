//! A part file: a header that names a count and a share of its units, and a line for each finished
//! unit. An unfinished part also has lines of partial runs, of which the last counts. Lines are
//! salted with the header's checksum, so they belong to this part alone.

mod header;
mod read;
mod records;

pub use header::{Header, describe_count};
pub use read::{PartContents, lacks_its_header, plan_version, read, salvage};
