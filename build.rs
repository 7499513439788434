//! Generates the gRPC code and the descriptors for reflection. `protox` stands in for `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

const PROTOS: [&str; 3] =
    ["nqueens/v1/nqueens.proto", "nqueens/v1/cache.proto", "nqueens/v1/job.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(PROTOS, ["proto"])?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("nqueens_descriptor.bin"), descriptors.encode_to_vec())?;
    // `Bytes` lets packed boards pass through without a copy.
    tonic_prost_build::configure().bytes(".").compile_fds(descriptors)?;
    // The broker's messages are no part of the gRPC API, so reflection does not list them.
    let cluster = protox::compile(["nqueens/cluster/v1/cluster.proto"], ["proto"])?;
    tonic_prost_build::configure().compile_fds(cluster)?;
    Ok(())
}
