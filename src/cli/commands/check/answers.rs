//! `nqueens check --answers`: marks a batch whose rows each have a problem and an answer to it.
//!
//! Rows go to the server in groups, with one call for each group and a few calls at once.

use std::io::{self, Stdout};

use futures::{Stream, StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::cli::connection::{Channel, Feature, MAX_RESPONSE_BYTES, Release};
use crate::cli::failure::{Failure, malformed};
use crate::cli::output::note;
use crate::cli::pipeline::{Closed, Feeder, Flush, Pipeline, Printer, Queue};
use crate::notation::batch::{Reader, Record, Row, Writer};
use crate::notation::boards::MAX_ANSWER_BYTES;
use crate::server::grpc::proto::check_item::Answer;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{CheckItem, CheckRequest, Mark, Square, Verdict};

const ROWS_IN_A_CALL: usize = 1000;
const BYTES_IN_A_CALL: usize = 1 << 20;
const CALLS_AT_ONCE: usize = 3;

/// A row that waits for its mark.
struct UnmarkedRow {
    record: Record,
    /// What is wrong with the row, if it is not sent to the server.
    fault: Option<String>,
}

/// Consecutive rows, and an item for each that has no fault.
#[derive(Default)]
struct Group {
    rows: Vec<UnmarkedRow>,
    items: Vec<CheckItem>,
    /// Roughly how large the request is.
    bytes: usize,
}

/// The rows of a group, and the server's mark for each that has no fault.
struct MarkedGroup {
    rows: Vec<UnmarkedRow>,
    marks: Vec<Mark>,
}

/// How many rows have had each verdict.
#[derive(Default)]
struct Totals {
    valid: u64,
    invalid: u64,
    unanswered: u64,
    errors: u64,
}

/// Writes the rows back with their marks, and returns whether all are valid.
pub async fn mark(
    channel: Channel,
    reader: Reader,
    name: &str,
    is_pipe: bool,
) -> Result<bool, Failure> {
    // An earlier server has other rules, and would leave most fields of a mark empty.
    Release::V0_4.require_for(&channel, &[Feature { name: "--answers", is_used: true }]).await?;
    let (queue, groups) = mpsc::channel(1);
    let feeder = GroupFeeder { group: Group::default(), is_pipe };
    let mut pipeline = Pipeline::start(reader, feeder, queue)?;

    let calls = ReceiverStream::new(groups).map(|group| mark_group(channel.clone(), group));
    // `buffered` gives the responses in the order of the calls, whichever ends first.
    let marked = calls.buffered(CALLS_AT_ONCE);
    let mut printer = MarkPrinter { marked, totals: Totals::default() };
    pipeline.write_back(&mut printer).await?;

    pipeline.flush()?;
    for text in pipeline.notes() {
        note(format!("note: {name}: {text}"));
    }
    let Totals { valid, invalid, unanswered, errors } = printer.totals;
    note(format!("{valid} valid, {invalid} invalid, {unanswered} with no answer, {errors} errors"));
    if errors > 0 { Err(Failure::REPORTED_BAD_INPUT) } else { Ok(invalid + unanswered == 0) }
}

/// Makes the call for one entry of the queue.
async fn mark_group(channel: Channel, group: io::Result<Group>) -> Result<MarkedGroup, Failure> {
    let Group { rows, items, .. } = group.map_err(Failure::other)?;
    let mut client =
        NQueensServiceClient::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES);
    let marks = client.check(CheckRequest { items }).await?.into_inner().marks;
    Ok(MarkedGroup { rows, marks })
}

/// Gathers rows into groups.
struct GroupFeeder {
    /// The rows that are not queued yet.
    group: Group,
    is_pipe: bool,
}

impl GroupFeeder {
    fn queue_group(&mut self, queue: &Queue<Group>) -> Result<(), Closed> {
        Ok(queue.blocking_send(Ok(std::mem::take(&mut self.group)))?)
    }
}

impl Feeder for GroupFeeder {
    type Entry = Group;

    fn feed(&mut self, row: Row, reader: &Reader, queue: &Queue<Group>) -> Result<(), Closed> {
        self.group.add(row);
        // The writer of a pipe may be waiting for these marks before it writes another row.
        if self.group.is_full() || (self.is_pipe && !reader.has_arrived()) {
            self.queue_group(queue)?;
        }
        Ok(())
    }

    fn finish(&mut self, queue: &Queue<Group>) -> Result<(), Closed> {
        self.queue_group(queue)
    }
}

impl Group {
    fn is_full(&self) -> bool {
        self.rows.len() == ROWS_IN_A_CALL || self.bytes > BYTES_IN_A_CALL
    }

    fn add(&mut self, Row { question, answer, record, .. }: Row) {
        self.bytes += answer.len();
        let fault = match question {
            Err(fault) => Some(fault.to_string()),
            Ok(_) if answer.len() > MAX_ANSWER_BYTES => {
                Some("an answer may be at most 1 MiB".to_owned())
            }
            Ok(question) => {
                let n = question.problem.n() as i32;
                let constraints = question.problem.constraints();
                self.bytes += 10 * (constraints.queens.len() + constraints.blocked.len());
                self.items.push(CheckItem {
                    n: Some(n),
                    constraints: Some(constraints.into()),
                    answer: Some(Answer::Text(answer)),
                });
                None
            }
        };
        self.rows.push(UnmarkedRow { record, fault });
    }
}

/// Writes the groups of the stream `marked` back, and counts their verdicts.
struct MarkPrinter<S> {
    marked: S,
    totals: Totals,
}

impl<S: Stream<Item = Result<MarkedGroup, Failure>> + Unpin> Printer for MarkPrinter<S> {
    type Answered = MarkedGroup;

    const FLUSH: Flush = Flush::AfterEachEntry;

    async fn next(&mut self) -> Result<Option<MarkedGroup>, Failure> {
        self.marked.try_next().await
    }

    fn write(&mut self, group: MarkedGroup, out: &mut Writer<Stdout>) -> Result<(), Failure> {
        let mut marks = group.marks.into_iter();
        for UnmarkedRow { record, fault } in group.rows {
            let mark = match fault {
                Some(reason) => Mark { reason, ..Mark::default() },
                None => marks.next().ok_or_else(|| malformed("it has too few marks"))?,
            };
            match mark.verdict() {
                Verdict::Valid => self.totals.valid += 1,
                Verdict::Invalid => self.totals.invalid += 1,
                Verdict::NoAnswer => self.totals.unanswered += 1,
                Verdict::Unspecified => self.totals.errors += 1,
            }
            out.write(&record, &added_fields(&mark))?;
        }
        Ok(())
    }
}

/// The fields of `mark`, in the order of the batch's added columns. A row that has an error has
/// only a reason.
fn added_fields(mark: &Mark) -> [Value; 7] {
    let reason = mark.error.as_ref().map_or(&mark.reason, |error| &error.message);
    let is_marked = mark.verdict() != Verdict::Unspecified;
    [
        short_name(mark.verdict().as_str_name()).into(),
        Some(reason.as_str()).filter(|it| !it.is_empty()).into(),
        short_name(mark.fault().as_str_name()).into(),
        is_marked.then(|| as_pairs(&mark.fault_squares)).into(),
        is_marked.then(|| as_pairs(&mark.squares_read)).into(),
        is_marked.then_some(mark.queens_placed).into(),
        is_marked.then_some(mark.attacking_pairs).into(),
    ]
}

/// Shortens the name of an enum's value, as `VERDICT_NO_ANSWER` to `no_answer`. An unspecified
/// value has no name.
fn short_name(proto_name: &str) -> Option<String> {
    let (_, name) = proto_name.split_once('_')?;
    Some(name.to_lowercase()).filter(|name| name != "unspecified")
}

fn as_pairs(squares: &[Square]) -> Value {
    squares.iter().map(|square| json!([square.row, square.column])).collect()
}
