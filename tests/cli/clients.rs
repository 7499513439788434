//! Programs in other languages against the real server. scripts/test fetches and prepares them.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use serde_json::Value;
use tokio::process::Command;

use crate::support::{Home, Process, Ran};

async fn grpcurl(arguments: &[&str]) -> Ran {
    Process::run(Command::new("grpcurl").arg("-plaintext").args(arguments)).await
}

async fn count(address: &str, request: &str) -> Ran {
    grpcurl(&["-d", request, address, "nqueens.v1.NQueensService/Count"]).await
}

#[tokio::test]
#[ignore = "needs grpcurl; scripts/test runs it"]
async fn grpcurl_gets_a_count_that_survives_a_kill() {
    let home = Home::new();
    for cached in [Value::Null, true.into()] {
        let server = home.serve("").await;
        let address = server.address.clone();
        let answer: Value =
            serde_json::from_str(&count(&address, r#"{"n":12}"#).await.ok()).unwrap();
        assert_eq!((&answer["count"], &answer["cached"]), (&"14200".into(), &cached));
    }
}

#[tokio::test]
#[ignore = "needs grpcurl; scripts/test runs it"]
async fn grpcurl_needs_no_proto_file_for_services_health_or_errors() {
    let home = Home::new();
    let server = home.serve("").await;
    let address = server.address.clone();
    let services = grpcurl(&[&address, "list"]).await.ok();
    for name in ["NQueensService", "JobService", "CacheService"] {
        assert!(services.contains(&format!("nqueens.v1.{name}")), "{services}");
    }
    assert!(grpcurl(&[&address, "grpc.health.v1.Health/Check"]).await.ok().contains("\"SERVING\""));
    assert!(count(&address, r#"{"n":3}"#).await.ok().contains(r#""count": "0""#));
    for request in ["{}", r#"{"n":-1}"#, r#"{"n":33}"#, r#"{"n":2147483647}"#] {
        let error = count(&address, request).await.stderr;
        for part in ["InvalidArgument", "\"reason\"", r#""field": "n""#] {
            assert!(error.contains(part), "{request}: {error}");
        }
    }
}

/// Passes connections on to a server. The first stalls partway through the boards of n = 14.
struct UnreliableRelay {
    address: String,
    /// Dropping this cuts the stalled connection.
    cutter: mpsc::Sender<()>,
}

fn unreliable_relay(server: String) -> UnreliableRelay {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (cutter, cut) = mpsc::channel();
    thread::spawn(move || {
        for (index, client) in listener.incoming().enumerate() {
            let mut client = client.unwrap();
            let server = TcpStream::connect(&server).unwrap();
            let mut from = client.try_clone().unwrap();
            let mut to = server.try_clone().unwrap();
            thread::spawn(move || io::copy(&mut from, &mut to));
            let length = if index == 0 { 3 << 20 } else { u64::MAX };
            // Either end may close first.
            let _ = io::copy(&mut (&server).take(length), &mut client);
            let _ = cut.recv();
            let _ = [client, server].map(|end| end.shutdown(Shutdown::Both));
        }
    });
    UnreliableRelay { address, cutter }
}

/// Runs an example client through a relay that drops its connection, and checks its output.
async fn check_example(example: &mut Command) {
    let home = Home::new();
    let server = home.serve("").await;
    let relay = unreliable_relay(server.address.clone());
    let mut client = Process::start(
        "example",
        example.arg(relay.address).current_dir(env!("CARGO_MANIFEST_DIR")),
    );
    assert_eq!(client.line().await, "count: 14200");
    assert_eq!(client.line().await, "first board: 0 2 4 6 11 9 12 3 13 8 1 5 7 10");
    drop(relay.cutter);
    let rest = "boards: 365596\nbatch classic: 92\nbatch corner: 4\n\
                batch negative: INVALID_FIELD\nerror: INVALID_FIELD in n\n";
    assert_eq!(client.finish().await.says(0, "connection lost; resuming"), rest);
}

#[tokio::test]
#[ignore = "needs Node with @grpc/grpc-js; scripts/test runs it"]
async fn the_node_example_works_through_a_dropped_connection() {
    check_example(Command::new("node").arg("examples/node/client.js")).await;
}

#[tokio::test]
#[ignore = "needs the examples built; scripts/test runs it"]
async fn the_rust_example_works_through_a_dropped_connection() {
    let binary = Path::new(env!("CARGO_BIN_EXE_nqueens")).with_file_name("examples").join("client");
    check_example(&mut Command::new(binary)).await;
}
