//! What callers ask of a store.

pub mod backup;
pub mod check;
pub mod import;
