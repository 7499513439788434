//! Measures the figures of docs/performance.md, and some more, against the release binary, on Linux.

mod cluster;
mod constrained;
mod counting;
mod isolation;
mod long_counts;
mod pipelines;
mod positions;
mod program;
mod report;
mod serving;

#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// Runs the two sides of each figure in turn, and prints their medians and the ratio.
#[derive(Parser)]
struct Setup {
    /// The folder of the built yardsticks: plain and fewest
    yardsticks: Option<PathBuf>,
    /// The folder of CSPLib's 400 blocked-queens files
    #[arg(long, value_name = "FOLDER")]
    blocked: Option<PathBuf>,
    /// The CP-SAT yardstick, for a python3 that has ortools
    #[arg(long, value_name = "SCRIPT")]
    cpsat: Option<PathBuf>,
    /// The sections to run [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Section>,
    /// The sizes of the count section
    #[arg(long, value_delimiter = ',', default_value = "17,18,19,20,21,22,23,24,25,26,28")]
    sizes: Vec<i32>,
    /// The largest size that is counted whole; larger ones go by sample
    #[arg(long, default_value_t = 21)]
    whole_to: i32,
    /// Another build of the program to measure counts against [default: plan version 1 of this one]
    #[arg(long, value_name = "PROGRAM")]
    against: Option<PathBuf>,
    /// The kernel of both sides [default: the best]
    #[arg(long)]
    kernel: Option<String>,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Section {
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
    Find,
    Blocked,
    Positions,
    Check,
    Batch,
    Samples,
    LargeSamples,
    Python,
    Checkpoints,
    Parts,
    Records,
    Workers,
    Coordinator,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let setup = Setup::parse();
    let is_wanted = |section: &&Section| setup.only.is_empty() || setup.only.contains(section);
    for section in Section::value_variants().iter().filter(is_wanted) {
        println!("\n{section:?}");
        match section {
            Section::Count => counting::against_version_1(&setup).await,
            Section::Threads => counting::two_threads(&setup).await,
            Section::Phases => counting::phases(&setup),
            Section::Growth => counting::growth(&setup).await,
            Section::Intervals => counting::intervals(&setup).await,
            Section::Streams => serving::streams(&setup).await,
            Section::Cache => serving::cached_counts(&setup).await,
            Section::Memory => serving::memory(&setup).await,
            Section::Shares => isolation::shares(&setup).await,
            Section::Flood => isolation::large_finds(&setup).await,
            Section::Import => isolation::import(&setup).await,
            Section::Constraints => constrained::counts_and_offsets(&setup).await,
            Section::Find => constrained::large_finds(&setup).await,
            Section::Blocked => constrained::against_fewest(&setup).await,
            Section::Positions => positions::against_cpsat(&setup).await,
            Section::Check => pipelines::check(&setup).await,
            Section::Batch => pipelines::batches(&setup).await,
            Section::Samples => pipelines::samples(&setup).await,
            Section::LargeSamples => pipelines::large_samples(&setup).await,
            Section::Python => pipelines::python(&setup),
            Section::Checkpoints => long_counts::checkpoints(&setup).await,
            Section::Parts => long_counts::parts(&setup).await,
            Section::Records => long_counts::records(&setup).await,
            Section::Workers => cluster::two_workers(&setup).await,
            Section::Coordinator => cluster::coordinator(&setup).await,
        }
    }
}
