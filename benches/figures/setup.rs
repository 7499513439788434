//! The benchmark's command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// Runs the two sides of each figure in turn, and prints their medians and the ratio.
#[derive(Parser)]
pub struct Setup {
    /// The folder of the built yardsticks: plain and fewest
    pub yardsticks: Option<PathBuf>,
    /// The folder of CSPLib's 400 blocked-queens files
    #[arg(long, value_name = "FOLDER")]
    pub blocked: Option<PathBuf>,
    /// The CP-SAT yardstick, for a python3 that has ortools
    #[arg(long, value_name = "SCRIPT")]
    pub cpsat: Option<PathBuf>,
    /// The sections to run [default: all]
    #[arg(long, value_delimiter = ',')]
    pub only: Vec<Section>,
    /// The sizes of the count section
    #[arg(long, value_delimiter = ',', default_value = "17,18,19,20,21,22,23,24,25,26,28")]
    pub sizes: Vec<i32>,
    /// The largest size that is counted whole; larger ones go by sample
    #[arg(long, default_value_t = 21)]
    pub whole_to: i32,
    /// Another build of the program to measure against [default: slower methods of this one]
    #[arg(long, value_name = "PROGRAM")]
    pub against: Option<PathBuf>,
    /// The kernel of both sides [default: the best]
    #[arg(long)]
    pub kernel: Option<String>,
    #[arg(long, default_value_t = 3)]
    pub rounds: usize,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Section {
    Count,
    Threads,
    Phases,
    Growth,
    Intervals,
    Streams,
    Cache,
    Memory,
    Shares,
    Flood,
    Import,
    Constraints,
    HeatMaps,
    Find,
    Blocked,
    Positions,
    Check,
    Batch,
    SmallBoards,
    Samples,
    LargeSamples,
    SampleSizes,
    Python,
    Checkpoints,
    Parts,
    Records,
    Workers,
    Coordinator,
}
