//! A client of the nqueens server. README.md in this folder says how to run it.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use tonic::transport::Channel;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use proto::batch_count_response::Result as Answer;
use proto::{BatchCountRequest, Constraints, CountRequest, Square, StreamSolutionsRequest};

/// What build.rs generates from the proto files.
mod proto {
    tonic::include_proto!("nqueens.v1");
}

type Client = proto::n_queens_service_client::NQueensServiceClient<Channel>;

const MAX_RETRIES: u32 = 10;

fn empty_board(n: i32) -> CountRequest {
    CountRequest { n: Some(n), ..CountRequest::default() }
}

/// Visits every board once, even if the connection drops or the server restarts.
async fn for_each_solution(
    client: &mut Client,
    n: i32,
    mut visit: impl FnMut(&[i32]),
) -> Result<(), Status> {
    let mut request = StreamSolutionsRequest { n: Some(n), ..StreamSolutionsRequest::default() };
    let mut retries = 0;
    loop {
        let attempt = async {
            let mut batches = client.stream_solutions(request.clone()).await?.into_inner();
            while let Some(batch) = batches.message().await? {
                batch.boards.iter().for_each(|board| visit(&board.columns));
                request.resume_token = batch.resume_token;
                retries = 0;
            }
            Ok::<_, Status>(())
        };
        // tonic gives a broken connection several codes, but always a source.
        let is_lost =
            |error: &Status| error.code() == Code::Unavailable || error.source().is_some();
        match attempt.await {
            Err(error) if is_lost(&error) && retries < MAX_RETRIES => retries += 1,
            outcome => return outcome,
        }
        eprintln!("connection lost; resuming");
        tokio::time::sleep(Duration::from_millis(100 << retries)).await;
    }
}

/// Counts named problems in one batch, and gives each count or the reason for its error. Answers
/// come as they finish, so each carries the id of its problem.
async fn count_all(
    client: &mut Client,
    problems: Vec<(&'static str, CountRequest)>,
) -> Result<BTreeMap<String, String>, Status> {
    let item =
        |(id, request): (&str, _)| BatchCountRequest { id: id.into(), request: Some(request) };
    let items: Vec<_> = problems.into_iter().map(item).collect();
    let mut stream = client.batch_count(tokio_stream::iter(items)).await?.into_inner();
    let mut answers = BTreeMap::new();
    while let Some(answer) = stream.message().await? {
        match answer.result {
            Some(Answer::Response(response)) => answers.insert(answer.id, response.count),
            Some(Answer::Error(error)) => answers.insert(answer.id, error.reason),
            None => None,
        };
    }
    Ok(answers)
}

/// An error's reason and the fields at fault. The reason is stable, so programs should test it
/// rather than the message.
fn explain(error: &Status) -> Option<String> {
    let violations = error.get_details_bad_request().map(|details| details.field_violations);
    let fields: Vec<_> = violations.into_iter().flatten().map(|fault| fault.field).collect();
    Some(format!("{} in {}", error.get_details_error_info()?.reason, fields.join(" ")))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".to_owned());
    let mut client = Client::connect(format!("http://{address}")).await?;
    // Counts are strings on the wire, since they outgrow 64 bits.
    let count: u128 = client.count(empty_board(12)).await?.into_inner().count.parse()?;
    println!("count: {count}");

    let mut boards = 0;
    for_each_solution(&mut client, 14, |columns| {
        if boards == 0 {
            let columns: Vec<_> = columns.iter().map(i32::to_string).collect();
            println!("first board: {}", columns.join(" "));
        }
        boards += 1;
    })
    .await?;
    println!("boards: {boards}");

    let queens = vec![Square { row: Some(0), column: Some(0) }];
    let constraints = Some(Constraints { queens, ..Constraints::default() });
    let corner = CountRequest { constraints, ..empty_board(8) };
    let problems =
        vec![("classic", empty_board(8)), ("corner", corner), ("negative", empty_board(-1))];
    for (name, answer) in count_all(&mut client, problems).await? {
        println!("batch {name}: {answer}");
    }

    if let Err(error) = client.count(empty_board(99)).await {
        println!("error: {}", explain(&error).ok_or(error)?);
    }
    Ok(())
}
