//! Servers and workers on a real `nats-server`, which must be on the PATH.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod brokers;
mod checks;
mod failures;
mod impostor;
mod sharing;
mod versions;
mod waiting;
