//! Measures the figures of docs/performance.md, and some more, on Linux with the release binary.

mod cluster;
mod constrained;
mod counting;
mod heat_maps;
mod isolation;
mod long_counts;
mod one_thread;
mod pipelines;
mod positions;
mod program;
mod report;
mod sampling;
mod serving;
mod setup;
mod small_boards;

#[path = "../../tests/support/mod.rs"]
mod support;

use clap::{Parser, ValueEnum};

use self::setup::{Section, Setup};

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let setup = Setup::parse();
    let is_wanted = |section: &&Section| setup.only.is_empty() || setup.only.contains(section);
    for section in Section::value_variants().iter().filter(is_wanted) {
        println!("\n{section:?}");
        match section {
            Section::Count => counting::empty_boards(&setup).await,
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
            Section::HeatMaps => heat_maps::positions(&setup).await,
            Section::Find => constrained::large_finds(&setup).await,
            Section::Blocked => constrained::against_fewest(&setup).await,
            Section::Positions => positions::against_cpsat(&setup).await,
            Section::Check => pipelines::check(&setup).await,
            Section::Batch => pipelines::batches(&setup).await,
            Section::SmallBoards => small_boards::batches(&setup).await,
            Section::Samples => pipelines::samples(&setup).await,
            Section::LargeSamples => pipelines::large_samples(&setup).await,
            Section::SampleSizes => sampling::sample_sizes(&setup).await,
            Section::Python => pipelines::python(&setup),
            Section::Checkpoints => long_counts::checkpoints(&setup).await,
            Section::Parts => long_counts::parts(&setup).await,
            Section::Records => long_counts::records(&setup).await,
            Section::Workers => cluster::two_workers(&setup).await,
            Section::Coordinator => cluster::coordinator(&setup).await,
        }
    }
}
