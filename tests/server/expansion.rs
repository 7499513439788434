//! Small requests that stand for much memory. Servers run under a cap that all of it would break.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;
use futures::future::join_all;
use http_body_util::{BodyExt, Full};
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tower::ServiceExt;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::{Home, Process, Server, eventually, serve};

async fn capped_server() -> Server {
    let home = Home::new();
    let mut command = home.capped(1024, "serve --memory 64MiB");
    home.launch(command.env("TOKIO_WORKER_THREADS", "2")).await
}

fn gzip(text: &str) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut compressed).unwrap();
    compressed
}

/// A response to a call in JSON.
struct Reply {
    status: u16,
    body: String,
}

/// Posts JSON in gzip, on a connection of its own.
async fn post(server: &Server, method: &str, compressed: Vec<u8>) -> Reply {
    let request = http::Request::post(format!("/nqueens.v1.NQueensService/{method}"))
        .header("content-type", "application/json")
        .header("content-encoding", "gzip")
        .header("accept-encoding", "identity")
        .body(tonic::body::Body::new(Full::from(compressed)));
    let (head, body) = server.new_channel().oneshot(request.unwrap()).await.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    Reply { status: head.status.as_u16(), body: String::from_utf8_lossy(&body).into_owned() }
}

fn check_of(n: i32, board: Board) -> CheckRequest {
    let answer = Some(check_item::Answer::Board(board));
    CheckRequest { items: vec![CheckItem { n: Some(n), constraints: None, answer }] }
}

#[tokio::test]
async fn millions_of_numbers_in_json_are_refused_before_they_are_parsed() {
    let server = capped_server().await;
    let zeros = vec!["0"; 8_300_000].join(",");
    let body = gzip(&format!(r#"{{"items":[{{"n":8,"board":{{"columns":[{zeros}]}}}}]}}"#));
    for Reply { status, body: error } in
        join_all((0..5).map(|_| post(&server, "Check", body.clone()))).await
    {
        assert!(status == 413 && error.contains("items in lists"), "{status}: {error}");
    }
}

#[tokio::test]
async fn millions_of_empty_items_in_protobuf_are_refused_before_they_are_decoded() {
    let server = capped_server().await;
    let request = check_of(8, Board { rows: vec![String::new(); 8_000_000], columns: Vec::new() });
    for _ in 0..3 {
        let outcome = server.queens().send_compressed(Gzip).check(request.clone()).await;
        assert_eq!(failure(outcome), Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE"));
    }
}

#[tokio::test]
async fn requests_that_fit_only_a_few_at_a_time_are_answered_or_told_to_wait() {
    let server = capped_server().await;
    let request = check_of(8, Board { columns: vec![0; 16_000_000], rows: Vec::new() });
    let check = async |_| {
        server.queens_on_new_connection().send_compressed(Gzip).check(request.clone()).await
    };
    let outcomes = join_all((0..6).map(check)).await;
    for outcome in outcomes.into_iter().chain([check(0).await.map_err(|it| panic!("{it}"))]) {
        match outcome {
            Ok(response) => assert!(response.get_ref().marks[0].reason.contains("16000000 rows")),
            refused => assert_eq!(failure(refused).reason, "OVERLOADED"),
        }
    }
}

#[tokio::test]
async fn the_largest_board_can_be_checked_in_json_and_in_protobuf() {
    let server = serve("").await;
    // Counting from 1, the even columns and then the odd ones solve any size that is 4 modulo 6.
    let columns = Vec::from_iter((1..1_000_000).step_by(2).chain((0..1_000_000).step_by(2)));
    let body = format!(r#"{{"items":[{{"n":1000000,"board":{{"columns":{columns:?}}}}}]}}"#);
    let Reply { status, body: marks } = post(&server, "Check", gzip(&body)).await;
    assert!(status == 200 && marks.contains("VERDICT_VALID"), "{status}: {marks}");
    let request = check_of(1_000_000, Board { columns, rows: Vec::new() });
    assert_eq!(
        server.queens().check(request).await.unwrap().get_ref().marks[0].verdict(),
        Verdict::Valid
    );
}

#[tokio::test]
async fn the_most_items_and_names_fit_in_a_request_even_under_a_small_limit_on_its_size() {
    let server = serve("--max-message-size 64KiB").await;
    let many = CountManyRequest { requests: vec![empty(4); 10_000] };
    let groups = all(server.queens().count_many(many).await).await.unwrap();
    assert_eq!(groups.iter().map(|group| group.answers.len()).sum::<usize>(), 10_000);
    let columns = Vec::from_iter((0..1000).map(|at| format!(r#""name{at}":"blocked""#))).join(",");
    let Reply { status, body: text } =
        post(&server, "ReadProblems", gzip(&format!(r#"{{"columns":{{{columns}}}}}"#))).await;
    assert_eq!(status, 200, "{text}");
}

#[tokio::test]
async fn streams_that_are_not_read_hold_only_the_memory_that_they_use() {
    let server = serve("--memory 64MiB").await;
    server.find(100_000, None, 0).await;
    let puzzles = GenerateRequest { n: Some(14), size: 1_000_000, ..Default::default() };
    let boards = SampleRequest { n: Some(14), size: 300_000, distinct: true, ..Default::default() };
    let mut unread = Vec::new();
    for _ in 0..8 {
        // A narrow window soon stops the server's sending.
        let endpoint = tonic::transport::Channel::from_shared(format!("http://{}", server.address));
        let channel = endpoint.unwrap().initial_stream_window_size(4096).connect_lazy();
        let mut client = n_queens_service_client::NQueensServiceClient::new(channel);
        let mut stream = client.generate(puzzles).await.unwrap().into_inner();
        eventually("the first puzzles", stream.message()).await.unwrap();
        unread.push(stream);
    }
    let mut other = server.queens_on_new_connection();
    let mut stream = other.sample(boards).await.unwrap().into_inner();
    eventually("another's boards", stream.message()).await.unwrap();
    assert!(eventually("a find", server.find(100_000, None, 0)).await.cached);
    assert_eq!(server.count(empty(9)).await.count, total(9));
}

#[tokio::test]
async fn ranges_are_counted_before_they_are_expanded() {
    let home = Home::new();
    home.write("ranges", "0..9999\n".repeat(20_000));
    Process::run(&mut home.capped(256, "count ranges")).await.says(2, "at most 10000 problems");
    let squares = vec!["a1"; 20_000].join(",");
    let flags = format!("find 1000..10999 --block {squares}");
    Process::run(&mut home.capped(256, &flags)).await.says(2, "constraints in all");
}

#[tokio::test]
async fn a_problem_may_really_have_three_million_constraints() {
    let home = Home::new();
    let pairs = (0..3_000_000).map(|at| format!("[{},{}]", 20_000 + at / 1000, 20_000 + at % 1000));
    home.write(
        "pairs",
        format!("letting n = 30000\nletting blocks = [{}]", Vec::from_iter(pairs).join(",")),
    );
    assert_eq!(home.run("find pairs --json").await.json()[0]["outcome"], "OUTCOME_FOUND");
}
