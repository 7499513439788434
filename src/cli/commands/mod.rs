//! One module for each command, named as it is typed. No command imports another: what they share
//! lives beside this folder.

pub mod audit;
pub mod batch;
pub mod bench;
pub mod cache;
pub mod call;
pub mod check;
pub mod completions;
pub mod count;
pub mod estimate;
pub mod find;
pub mod generate;
pub mod heatmap;
pub mod job;
pub mod merge;
pub mod part;
pub mod sample;
pub mod serve;
pub mod solve;
pub mod status;
pub mod worker;
