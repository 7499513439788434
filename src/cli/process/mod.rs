//! The process's dealings with the operating system: its signals and its allocator.

pub mod allocator;
pub mod signals;
