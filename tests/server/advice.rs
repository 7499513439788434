//! An error gives only the advice that fits its call.

use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};

use crate::support::Home;

#[tokio::test]
async fn only_a_count_is_pointed_to_estimates_and_jobs() {
    let home = Home::new();
    home.run("count 30").await.says(1, "`nqueens estimate 30`, and count it as a job");
    let sample = home.run("sample 30").await;
    assert!(!sample.stderr.contains("job"), "{sample:?}");
    sample.says(1, "--max-direct-n");
    let estimate = home.run("estimate 30 --sample-size 100000 --max-call-time 1ms").await;
    assert!(!estimate.stderr.contains("nqueens estimate"), "{estimate:?}");
    estimate.says(1, "smaller sample");
}

#[cfg(unix)]
#[tokio::test]
async fn only_an_interrupted_count_is_told_of_checkpoints() {
    let home = Home::new();
    for (command, has_checkpoints) in [("count", true), ("find", false)] {
        // A server that never answers keeps the call open.
        let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let process = home.start(&format!("{command} 8 --server {}", silent.local_addr().unwrap()));
        let (mut connection, _) = silent.accept().await.unwrap();
        wait_for_a_call(&mut connection).await;
        process.signal("INT").await;
        let ran = process.finish().await;
        assert_eq!(ran.stderr.contains("checkpoint"), has_checkpoints, "{ran:?}");
        ran.says(1, "interrupted");
    }
}

/// Reads HTTP/2 up to the first HEADERS frame.
#[cfg(unix)]
async fn wait_for_a_call(connection: &mut TcpStream) {
    const HEADERS: u8 = 1;
    let (mut skipped, mut frame) = (vec![0; 24], [0; 9]);
    while frame[3] != HEADERS {
        connection.read_exact(&mut skipped).await.unwrap();
        connection.read_exact(&mut frame).await.unwrap();
        skipped.resize(u16::from_be_bytes([frame[1], frame[2]]).into(), 0);
    }
}
