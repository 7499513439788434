//! What the program adds to clap's reading of its arguments: shorter help, tips for common slips,
//! and the work of a shell.

pub mod help;
pub mod shell;
pub mod slips;
