//! Generates the gRPC code and the descriptors for reflection. `protox` stands in for `protoc`.

#[cfg(feature = "server")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use prost::Message;

    println!("cargo::rerun-if-changed=proto");
    let protos = [
        "nqueens/v1/nqueens.proto",
        "nqueens/v1/cache.proto",
        "nqueens/v1/job.proto",
        "nqueens/v1/admin.proto",
    ];
    let descriptors = protox::compile(protos, ["proto"])?;
    let out_dir = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out_dir.join("nqueens_descriptor.bin"), descriptors.encode_to_vec())?;
    // `Bytes` lets packed boards pass through without a copy.
    tonic_prost_build::configure()
        .bytes(".")
        .build_server(false)
        .compile_fds(descriptors.clone())?;
    // The servers use the same messages, but for two that they encode themselves.
    std::fs::create_dir_all(out_dir.join("servers"))?;
    tonic_prost_build::configure()
        .build_client(false)
        .out_dir(out_dir.join("servers"))
        .extern_path(".nqueens.v1", "crate::server::grpc::proto")
        .extern_path(
            ".nqueens.v1.StreamSolutionsResponse",
            "crate::server::grpc::boards::StreamMessage",
        )
        .extern_path(".nqueens.v1.SampleResponse", "crate::server::grpc::boards::SampleMessage")
        .compile_fds(descriptors)?;
    // The broker's messages are no part of the gRPC API, so reflection does not list them.
    let cluster = protox::compile(["nqueens/cluster/v1/cluster.proto"], ["proto"])?;
    tonic_prost_build::configure().compile_fds(cluster)?;
    Ok(())
}

/// The library alone has no gRPC code.
#[cfg(not(feature = "server"))]
fn main() {}
