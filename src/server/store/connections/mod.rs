//! The connections that a store keeps open: a pool for reading, and one thread that writes.

mod open_file;
mod queue;
mod readers;
mod rescue;
mod writer;
mod writer_state;
mod writer_thread;

pub use open_file::OpenFile;
pub use readers::Readers;
pub use rescue::FileWatch;
pub use writer::Writer;
pub use writer_thread::{LONG_LOCK, PATIENCE};
