//! Servers and workers on a real `nats-server`, which must be on the PATH.

#[allow(dead_code, reason = "it holds all the generated code")]
#[path = "../support/mod.rs"]
mod support;

mod access;
mod broker;
mod checks;
mod failures;
mod impostor;
mod process;
mod sharing;
mod waiting;
