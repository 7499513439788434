//! The program with a GPU: a real one where there is one, and a stand-in for the driver for its faults.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod choice;
mod faults;
mod real;
mod stand_in;
mod units;
