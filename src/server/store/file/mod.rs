//! The cache's file.

pub mod open;
pub mod schema;
pub mod sharing;
