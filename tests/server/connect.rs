//! The Connect protocol and plain HTTP, byte by byte. python/tests has its official clients.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use prost::Message;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::calls::*;
use crate::credentials::home_with_tokens;
use crate::support::proto::FindResponse;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Server, poll_until, serve};

const SERVICE: &str = "POST /nqueens.v1.NQueensService";

/// A response over HTTP/1.1.
struct Reply {
    /// The status line and the headers, in lower case.
    head: String,
    body: Vec<u8>,
}

/// A connection over HTTP/1.1, which is kept between calls.
struct Connection(BufReader<TcpStream>);

impl Connection {
    async fn to(server: &Server) -> Self {
        Self(BufReader::new(TcpStream::connect(&server.address).await.unwrap()))
    }

    /// Sends a request, whose `start` is its method and its path, and reads the response.
    async fn ask(&mut self, start: &str, headers: &str, body: &[u8]) -> Reply {
        let length = body.len();
        let head = format!(
            "{start} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n{headers}\r\n\r\n"
        );
        self.0.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
        self.read_reply().await
    }

    async fn read_reply(&mut self) -> Reply {
        let mut head = String::new();
        // The head ends with an empty line, which has two bytes.
        while self.0.read_line(&mut head).await.unwrap() > 2 {}
        let body = match head.lines().find_map(|line| line.strip_prefix("content-length: ")) {
            Some(length) => self.read_bytes(length.parse().unwrap()).await,
            None => self.read_chunks().await,
        };
        Reply { head: head.to_lowercase(), body }
    }

    /// Reads a body that comes in chunks. Each has its size on a line before it, and the last is
    /// empty.
    async fn read_chunks(&mut self) -> Vec<u8> {
        let mut body = Vec::new();
        loop {
            let size = u64::from_str_radix(self.read_line().await.trim(), 16).unwrap();
            body.extend(self.read_bytes(size).await);
            assert_eq!(self.read_line().await, "\r\n");
            if size == 0 {
                return body;
            }
        }
    }

    async fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).await.unwrap();
        line
    }

    async fn read_bytes(&mut self, length: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        (&mut self.0).take(length).read_to_end(&mut bytes).await.unwrap();
        bytes
    }
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all_of(GzEncoder::new(bytes, Compression::fast()))
}

/// A message as Connect's streams frame it.
fn envelope(flags: u8, message: &[u8]) -> Vec<u8> {
    [&[flags][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

#[tokio::test]
async fn a_long_response_is_compressed_only_for_a_client_that_asks() {
    let server = serve("").await;
    let mut connection = Connection::to(&server).await;
    let find = format!("{SERVICE}/Find");
    let request = empty(2000).encode_to_vec();
    let proto = "content-type: application/proto";
    let Reply { head, body: plain } = connection.ask(&find, proto, &request).await;
    let board = FindResponse::decode(&*plain).unwrap().board;
    assert!(!head.contains("content-encoding") && board.as_ref().unwrap().columns.len() == 2000);
    for (header, body) in
        [("accept-encoding", request.clone()), ("content-encoding", gzip(&request))]
    {
        let Reply { head, body } =
            connection.ask(&find, &format!("{proto}\r\n{header}: gzip"), &body).await;
        assert!(head.contains("content-encoding: gzip"), "{head}");
        assert_eq!(FindResponse::decode(&*all_of(GzDecoder::new(&*body))).unwrap().board, board);
    }
}

#[tokio::test]
async fn what_a_client_accepts_overrules_how_it_wrote_its_request() {
    let server = serve("").await;
    let mut connection = Connection::to(&server).await;
    let request = gzip(&empty(2000).encode_to_vec());
    for (accepted, is_gzip) in [
        ("identity", false),
        ("gzip;q=0", false),
        ("br, GZIP ; q=0.0", false),
        ("gzipped", false),
        ("br, gzip;q=0.1", true),
        ("*", true),
    ] {
        let headers = format!(
            "content-type: application/proto\r\ncontent-encoding: gzip\r\naccept-encoding: {accepted}"
        );
        let Reply { head, .. } =
            connection.ask(&format!("{SERVICE}/Find"), &headers, &request).await;
        assert_eq!(head.contains("content-encoding: gzip"), is_gzip, "{accepted}");
    }
}

#[tokio::test]
async fn every_response_has_the_version_and_an_id_even_if_it_is_no_call() {
    let server = serve("").await;
    let version = format!("nqueens-version: {}\r\n", env!("CARGO_PKG_VERSION"));
    for start in ["GET /healthz", "GET /absent", &format!("{SERVICE}/Count")] {
        let Reply { head, .. } =
            Connection::to(&server).await.ask(start, "x-request-id: r-17", b"").await;
        assert!(head.contains(&version) && head.contains("x-request-id: r-17\r\n"), "{head}");
    }
}

#[tokio::test]
async fn a_container_may_call_its_host_by_dockers_name_for_it() {
    let server = serve("").await;
    for (host, status) in
        [("host.docker.internal:50051", "200"), ("host.docker.internal.example", "403")]
    {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        let request = format!(
            "{SERVICE}/Count HTTP/1.0\r\nhost: {host}\r\ncontent-type: application/json\r\n\
             content-length: 7\r\n\r\n{{\"n\":8}}"
        );
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).await.unwrap();
        assert_eq!(response.split(' ').nth(1), Some(status), "{response}");
    }
}

#[tokio::test]
async fn a_bad_call_gets_its_cause_and_leaves_the_connection_usable() {
    let server = serve("--max-message-size 64KiB").await;
    let mut connection = Connection::to(&server).await;
    let eight = br#"{"n":8}"#;
    let gzipped = "json\r\ncontent-encoding: gzip";
    let spaces = vec![b' '; 3 << 20];
    for (method, headers, body, status, words) in [
        ("Count", "json\r\ncontent-encoding: br", eight.to_vec(), 501, "gzip and identity"),
        ("Count", gzipped, eight.to_vec(), 400, "not gzip"),
        ("Count", gzipped, gzip(&spaces), 413, "--max-message-size"),
        ("Count", "json", spaces.clone(), 413, "--max-message-size"),
        ("Count", "xml", spaces.clone(), 415, "application/proto"),
        ("Count", "json\r\nconnect-protocol-version: 2", eight.to_vec(), 400, "must be 1"),
        ("Count", "connect+json", envelope(0, eight), 415, "application/proto"),
        ("Count", "proto", vec![0x12, 9, 1], 400, "no request of Count in protobuf"),
        ("Find", "proto", vec![0x0a, 0], 400, "in n, the value is of another type"),
        ("Sample", "proto", Vec::new(), 415, "application/connect+proto"),
        ("Sample", "connect+json", eight.to_vec(), 200, "in its envelope"),
        ("Sample", "connect+json", envelope(0, eight).repeat(2), 200, "one message"),
        ("Sample", "connect+json", envelope(1, &gzip(eight)), 200, "no Connect-Content-Encoding"),
        ("Sample", "connect+json", envelope(2, eight), 200, "unknown flags"),
    ] {
        let headers = format!("content-type: application/{headers}");
        let Reply { head, body } =
            connection.ask(&format!("{SERVICE}/{method}"), &headers, &body).await;
        assert!(head.starts_with(&format!("http/1.1 {status}")), "{words}: {head}");
        let json = |bytes| serde_json::from_slice::<Value>(bytes).unwrap();
        let error = if status == 200 && body[0] == 2 {
            json(&body[5..])["error"].take()
        } else {
            json(&body)
        };
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_probe_needs_no_token_and_hears_of_a_shutdown() {
    let probe = async |server| {
        Connection::to(server).await.ask("GET /healthz", "accept: */*", b"").await.head
    };
    let guarded = home_with_tokens().serve("--tokens tokens").await;
    let draining = serve(&format!("--drain-time 1h {ALLOW_LONG}")).await;
    assert!(probe(&guarded).await.starts_with("http/1.1 200"));
    let _long = draining.count_until(empty(LONG_N), |_| true).await;
    draining.signal("TERM").await;
    poll_until("it drains", async || probe(&draining).await.starts_with("http/1.1 503")).await;
}
