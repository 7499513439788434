//! Runs the real binary as its users do, and outside programs against its server.

#[path = "../support/mod.rs"]
mod support;

mod batch;
mod bench;
mod boards;
mod cache;
mod check;
mod clients;
mod count;
mod estimate;
mod files;
mod installation;
mod long_counts;
mod puzzles;
mod slips;
