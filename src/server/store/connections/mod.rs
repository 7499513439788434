//! The connections that a store keeps open.

pub mod readers;
pub mod rescue;
pub mod writer;
pub mod writer_state;
