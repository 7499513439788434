//! What honest clients do to HTTP/2 and gRPC: back-pressure, cancels, compression and retries.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Request};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tower::ServiceExt;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Server, eventually, serve};

const COUNT: &str = "/nqueens.v1.NQueensService/Count";

/// Frames of HTTP/2 that are written by hand, since a client library chooses its own.
struct Frames(Vec<u8>);

impl Frames {
    const DATA: u8 = 0;
    const HEADERS: u8 = 1;
    const RESET: u8 = 3;
    const SETTINGS: u8 = 4;
    const PING: u8 = 6;
    const GO_AWAY: u8 = 7;

    /// The frames with which a connection begins.
    fn new() -> Self {
        let mut frames = Self(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec());
        frames.add(Self::SETTINGS, 0, 0, &[]);
        frames
    }

    fn add(&mut self, kind: u8, flags: u8, stream: u32, payload: &[u8]) {
        let length = (payload.len() as u32).to_be_bytes();
        self.0.extend([&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat());
    }

    /// Adds the headers that begin a gRPC call on `stream`.
    fn open(&mut self, stream: u32, path: &str) {
        let fields = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", path),
            ("content-type", "application/grpc"),
        ];
        let literal = |(name, value): (&str, &str)| {
            [&[0, name.len() as u8], name.as_bytes(), &[value.len() as u8], value.as_bytes()]
                .concat()
        };
        self.add(Self::HEADERS, 4, stream, &fields.map(literal).concat());
    }

    /// Sends the frames, and says whether the connection then still answers a ping.
    async fn are_borne_by(mut self, socket: &mut TcpStream) -> bool {
        self.add(Self::PING, 0, 0, &[0; 8]);
        let (mut reader, mut writer) = socket.split();
        let answer = async {
            let mut header = [0; 9];
            while ![Self::PING, Self::GO_AWAY].contains(&header[3]) {
                reader.read_exact(&mut header).await?;
                let length = u32::from_be_bytes([0, header[0], header[1], header[2]]);
                reader.read_exact(&mut vec![0; length as usize]).await?;
            }
            Ok::<_, std::io::Error>(header[3] == Self::PING)
        };
        let (_, answer) = tokio::join!(writer.write_all(&self.0), eventually("a ping", answer));
        answer.unwrap_or(false)
    }
}

async fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(&server.address).await.unwrap()
}

#[tokio::test]
async fn stalled_batches_of_tiny_frames_keep_their_connection() {
    // An empty item, whose error is never read.
    const ITEM: [u8; 5] = [0; 5];
    let server = serve("").await;
    let mut socket = connect(&server).await;
    let mut frames = Frames::new();
    let batches = [1, 3, 5, 7];
    // The client has no room for answers.
    frames.add(Frames::SETTINGS, 0, 0, &[0, 4, 0, 0, 0, 0]);
    batches.iter().for_each(|&it| frames.open(it, "/nqueens.v1.NQueensService/BatchCount"));
    assert!(frames.are_borne_by(&mut socket).await);
    let mut frames = Frames(Vec::new());
    frames.add(Frames::SETTINGS, 1, 0, &[]);
    for stream in batches {
        (0..(100 << 10) / ITEM.len()).for_each(|_| frames.add(Frames::DATA, 0, stream, &ITEM));
    }
    assert!(frames.are_borne_by(&mut socket).await);
}

#[tokio::test]
async fn a_burst_of_cancels_keeps_its_connection() {
    let server = serve("").await;
    let mut frames = Frames::new();
    for stream in (1..4000).step_by(2) {
        frames.open(stream, COUNT);
        frames.add(Frames::RESET, 0, stream, &8u32.to_be_bytes());
    }
    assert!(frames.are_borne_by(&mut connect(&server).await).await);
}

#[tokio::test]
async fn a_connection_that_the_server_closes_leaves_a_line_in_the_log() {
    let server = serve("").await;
    let mut frames = Frames::new();
    frames.open(2, COUNT);
    assert!(!frames.are_borne_by(&mut connect(&server).await).await);
    assert!(server.logged("a connection was closed").await.contains("protocol error"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_batch_command_keeps_its_connection_while_its_output_stalls() {
    // Rows that come one at a time are answered in a frame each. Long ones soon fill the output.
    let server = serve("").await;
    let mut batch = server.home.start(&format!("batch --server {}", server.address));
    batch.send(&format!("id,n\n{}", format!("{},8\n", "x".repeat(1000)).repeat(200))).await;
    batch.falls_idle().await;
    let rows = 16_000;
    for _ in 0..rows {
        batch.send("a,8\n").await;
        std::thread::sleep(Duration::from_micros(100));
    }
    assert_eq!(batch.finish().await.ok().lines().count(), 1 + 200 + rows);
}

#[tokio::test]
async fn gzip_is_accepted_and_is_sent_to_a_client_that_asks_for_it() {
    let server = serve("").await;
    let mut client = server.queens().send_compressed(Gzip).accept_compressed(Gzip);
    let response = client.stream_solutions(packed(8)).await.unwrap();
    assert_eq!(response.metadata().get("grpc-encoding").unwrap(), "gzip");
    let boards = all(Ok(response)).await.unwrap().into_iter().flat_map(|batch| batch.packed);
    assert!(boards.eq(solutions(8, &None, false).concat()));
    let mut health = HealthClient::new(server.channel.clone()).send_compressed(Gzip);
    health.check(HealthCheckRequest::default()).await.unwrap();

    let mut request = Request::new(empty(8));
    // What Python and Node send by default.
    request.metadata_mut().insert("grpc-accept-encoding", "identity,deflate,gzip".parse().unwrap());
    assert!(
        server.queens().count(request).await.unwrap().metadata().get("grpc-encoding").is_none()
    );
}

#[tokio::test]
async fn a_compressed_message_keeps_to_the_limit_once_it_is_inflated() {
    let server = serve("--max-message-size 64KiB").await;
    let large = constrained(8, blocked(&vec![(1, 1); 20_000]));
    let outcome = server.queens().send_compressed(Gzip).count(large).await;
    assert_eq!(failure(outcome), Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE"));
}

#[tokio::test]
async fn an_overloaded_watch_fails_before_its_headers_so_that_clients_retry_it() {
    let server = serve(&format!("--max-queued 1 {ALLOW_LONG}")).await;
    let _long = server.count_in_progress(empty(LONG_N)).await;
    let refused = server.queens().watch_count(WatchCountRequest { request: Some(empty(9)) }).await;
    assert_eq!(failure(refused), Failure::new(Code::ResourceExhausted, "OVERLOADED"));
}

#[tokio::test]
async fn another_content_type_gets_415() {
    let server = serve("").await;
    for content_type in ["text/plain", "application/grpc-web"] {
        let request = http::Request::post(COUNT).header("content-type", content_type);
        let request = request.body(tonic::body::Body::new(r#"{"n":8}"#.to_owned())).unwrap();
        assert_eq!(server.channel.clone().oneshot(request).await.unwrap().status(), 415);
    }
}

#[tokio::test]
async fn too_much_metadata_is_refused_with_its_limit() {
    let server = serve("").await;
    let mut request = Request::new(empty(8));
    request.metadata_mut().insert("note", "x".repeat(20_000).parse().unwrap());
    let outcome = server.queens().count(request).await;
    assert!(outcome.as_ref().unwrap_err().message().contains("may have 16384"));
    assert_eq!(failure(outcome), Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE"));
}

#[tokio::test]
async fn watching_the_health_of_an_unknown_service_says_so() {
    let server = serve("").await;
    let mut health = HealthClient::new(server.new_channel());
    let request = HealthCheckRequest { service: "chess".into() };
    let mut updates = health.watch(request.clone()).await.unwrap().into_inner();
    assert_eq!(updates.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert_eq!(health.check(request).await.unwrap_err().code(), Code::NotFound);
}
