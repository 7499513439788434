//! One module for each command, named as it is typed.

pub mod audit;
pub mod batch;
pub mod bench;
pub mod cache;
pub mod call;
pub mod check;
pub mod count;
pub mod estimate;
pub mod find;
pub mod generate;
pub mod heatmap;
pub mod job;
pub mod part;
pub mod serve;
pub mod solve;
pub mod status;
pub mod worker;
