//! `nqueens check --answers`: a batch whose rows each have a problem and an answer to it.

use std::collections::BTreeMap;
use std::io;

use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::cli::commands::find::MAX_RESPONSE_BYTES;
use crate::cli::connection::Channel;
use crate::cli::connection::release::Release;
use crate::cli::failure::{Failure, malformed};
use crate::cli::output::note;
use crate::notation::batch::{Reader, Record, Row};
use crate::notation::boards::MAX_ANSWER_BYTES;
use crate::server::grpc::proto::check_item::Answer;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{CheckItem, CheckRequest, Mark, Square, Verdict};

const ROWS_IN_A_CALL: usize = 1000;
const BYTES_IN_A_CALL: usize = 1 << 20;
const CALLS_AT_ONCE: usize = 3;

/// Consecutive rows, and an item for each that has no fault.
#[derive(Default)]
struct Group {
    rows: Vec<(Record, Option<String>)>,
    items: Vec<CheckItem>,
    bytes: usize,
}

/// Writes the rows back with their marks, and gives whether all are valid.
pub async fn mark(
    channel: Channel,
    mut reader: Reader,
    name: &str,
    is_pipe: bool,
) -> Result<bool, Failure> {
    // An earlier server has other rules, and would leave most fields of a mark empty.
    Release::V0_4.require_for(&channel, &[("--answers", true)]).await?;
    let mut writer = reader.writer(io::stdout())?;
    let (sender, groups) = mpsc::channel(1);
    let reading = std::thread::spawn(move || {
        read_groups(&mut reader, is_pipe, &sender);
        reader.notes()
    });
    let check = |group: io::Result<Group>| {
        let mut client = NQueensServiceClient::new(channel.clone())
            .max_decoding_message_size(MAX_RESPONSE_BYTES);
        async move {
            let Group { rows, items, .. } = group.map_err(Failure::other)?;
            Ok::<_, Failure>((rows, client.check(CheckRequest { items }).await?.into_inner().marks))
        }
    };
    let mut marked = ReceiverStream::new(groups).map(check).buffered(CALLS_AT_ONCE);
    let mut tally = BTreeMap::new();
    while let Some((rows, marks)) = marked.try_next().await? {
        let mut marks = marks.into_iter();
        for (record, fault) in rows {
            let mark = match fault {
                Some(reason) => Mark { reason, ..Mark::default() },
                None => marks.next().ok_or_else(|| malformed("it has too few marks"))?,
            };
            *tally.entry(mark.verdict()).or_insert(0u64) += 1;
            writer.write(&record, &fields(mark))?;
        }
        writer.flush()?;
    }
    writer.flush()?;
    for text in reading.join().unwrap_or_default() {
        note(format!("note: {name}: {text}"));
    }
    let [valid, invalid, missing, errors] =
        [Verdict::Valid, Verdict::Invalid, Verdict::NoAnswer, Verdict::Unspecified]
            .map(|verdict| tally.get(&verdict).copied().unwrap_or(0));
    note(format!("{valid} valid, {invalid} invalid, {missing} with no answer, {errors} errors"));
    if errors > 0 { Err(Failure::REPORTED_BAD_INPUT) } else { Ok(invalid + missing == 0) }
}

/// In the order of the batch's added columns. A row that has an error has only a reason.
fn fields(mark: Mark) -> [Value; 7] {
    let code = |name: &str| {
        name.split_once('_').map(|it| it.1.to_lowercase()).filter(|it| it != "unspecified")
    };
    let pairs =
        |squares: &[Square]| squares.iter().map(|it| json!([it.row, it.column])).collect::<Value>();
    let reason = mark.error.as_ref().map_or(&mark.reason, |error| &error.message);
    let is_marked = mark.verdict() != Verdict::Unspecified;
    [
        code(mark.verdict().as_str_name()).into(),
        Some(reason.as_str()).filter(|it| !it.is_empty()).into(),
        code(mark.fault().as_str_name()).into(),
        is_marked.then(|| pairs(&mark.fault_squares)).into(),
        is_marked.then(|| pairs(&mark.squares_read)).into(),
        is_marked.then_some(mark.queens_placed).into(),
        is_marked.then_some(mark.attacking_pairs).into(),
    ]
}

/// Stops early if the receiver has gone.
fn read_groups(
    reader: &mut Reader,
    is_pipe: bool,
    groups: &mpsc::Sender<io::Result<Group>>,
) -> Option<()> {
    let mut group = Group::default();
    while let Some(row) = reader.next() {
        match row {
            Ok(row) => group.add(row),
            Err(error) => {
                return [Ok(group), Err(error)]
                    .into_iter()
                    .try_for_each(|it| groups.blocking_send(it).ok());
            }
        }
        // The writer of a pipe may be waiting for these marks.
        if group.rows.len() == ROWS_IN_A_CALL
            || group.bytes > BYTES_IN_A_CALL
            || is_pipe && !reader.has_arrived()
        {
            groups.blocking_send(Ok(std::mem::take(&mut group))).ok()?;
        }
    }
    groups.blocking_send(Ok(group)).ok()
}

impl Group {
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
        self.rows.push((record, fault));
    }
}
