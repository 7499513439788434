//! `nqueens batch`.
//!
//! A thread reads rows and sends their questions, while the command writes the rows back in order
//! as their answers come. Bounded queues between them keep memory flat for any length of input.

use std::collections::{HashMap, HashSet};
use std::io::{self, IsTerminal, Stdout};
use std::path::PathBuf;
use std::time::Instant;

use futures::FutureExt;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Streaming};

use crate::cli::connection::{Channel, Target};
use crate::cli::failure::{Failure, is_bad_input, malformed};
use crate::cli::flags::counting::{CacheUse, ColumnFlags, CountKind, Reading};
use crate::cli::input::Input;
use crate::cli::output::progress;
use crate::cli::output::{human_seconds, note};
use crate::notation::batch::{Reader, Record, Row, Writer};
use crate::server::grpc::proto::batch_count_response::Result as ItemResult;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{self, BatchCountRequest, BatchCountResponse, CountRequest};

/// How far reading may run ahead of a slow row.
const MAX_ROWS_AHEAD: usize = 1 << 14;
/// Errors past this many appear in the output alone.
const MAX_ERRORS_SHOWN: u64 = 10;
/// Each is shown once, for the first row that has it.
const MAX_WARNINGS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
CSV needs a column n, and may have queens, blocked, excluded_diagonals, board and unique:
  id,n,queens,blocked
  nauck,8,b4 d5,
JSON Lines has an object a line, with the fields of a Count request:
  {\"id\": \"twelve\", \"n\": 8, \"unique\": true}

The rows come back on standard output in the same format and order, with count, cached and error
added. A bad row does not stop the others, and makes the exit status 2. Any other column that
looks like a constraint stops the batch, until --column or --keep settles it.

Example:
  nqueens batch problems.csv > answers.csv")]
pub struct Batch {
    /// A CSV, Markdown or JSON Lines file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    kind: CountKind,
    #[command(flatten)]
    cache_use: CacheUse,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    target: Target,
}

/// A row's count, in decimal digits, and whether the cache had it.
struct Answer {
    count: String,
    cached: bool,
}

/// A row that has been read, and is not yet written back.
struct Waiting {
    /// Also the id of its question.
    line: usize,
    record: Record,
    /// Why it asks no question.
    fault: Option<String>,
    warnings: Vec<String>,
}

impl Batch {
    pub async fn run(self) -> Result<(), Failure> {
        let Input { name, bytes, is_pipe } = Input::open(&self.file).map_err(Failure::BadInput)?;
        let columns = self.columns.columns();
        let reader = Reader::new(bytes, is_pipe, columns, self.reading.conventions())
            .map_err(|e| Failure::BadInput(format!("{name}: {e}")))?;
        self.target.call(async |channel| self.answer(channel, reader, &name).await).await
    }

    async fn answer(
        &self,
        channel: Channel,
        mut reader: Reader,
        name: &str,
    ) -> Result<(), Failure> {
        self.kind.check_server(&channel).await?;
        let writer = reader.writer(io::stdout())?;
        let (row_sender, rows) = mpsc::channel(MAX_ROWS_AHEAD);
        let (question_sender, questions) = mpsc::channel(1024);
        let template = CountRequest {
            unique: self.kind.unique,
            double_check: self.kind.double_check,
            plan_version: self.kind.plan_version.unwrap_or_default(),
            cache_mode: self.cache_use.mode().into(),
            ..CountRequest::default()
        };
        let reading = std::thread::spawn(move || {
            read_rows(&mut reader, &template, &row_sender, &question_sender);
            reader.notes()
        });
        let mut client = NQueensServiceClient::new(channel);
        let answers = client.batch_count(ReceiverStream::new(questions)).await?.into_inner();
        let mut printer =
            Printer { writer, answers, early: HashMap::new(), tally: Tally::new(name) };
        let outcome = printer.print(rows).await;
        printer.writer.flush()?;
        // After a failure, the reader may still be waiting for a pipe.
        let notes = if outcome.is_ok() { reading.join().unwrap_or_default() } else { Vec::new() };
        let verdict = printer.tally.summarise(&notes);
        outcome.and(verdict)
    }
}

/// Stops early if either receiver has gone.
fn read_rows(
    reader: &mut Reader,
    template: &CountRequest,
    rows: &mpsc::Sender<io::Result<Waiting>>,
    questions: &mpsc::Sender<BatchCountRequest>,
) -> Option<()> {
    for row in reader {
        let Row { line, question, record, .. } = match row {
            Ok(row) => row,
            Err(error) => return rows.blocking_send(Err(error)).ok(),
        };
        let fault = question.as_ref().err().map(ToString::to_string);
        let warnings = question.as_ref().map_or(Vec::new(), |it| it.notes.clone());
        rows.blocking_send(Ok(Waiting { line, record, fault, warnings })).ok()?;
        let Ok(question) = question else { continue };
        let request = Some(CountRequest {
            n: Some(question.problem.n() as i32),
            constraints: Some(question.problem.constraints().into()),
            unique: question.unique || template.unique,
            ..*template
        });
        questions.blocking_send(BatchCountRequest { id: line.to_string(), request }).ok()?;
    }
    Some(())
}

struct Printer<'a> {
    writer: Writer<Stdout>,
    answers: Streaming<BatchCountResponse>,
    /// Answers that came before their row's turn, by line.
    early: HashMap<usize, Result<Answer, proto::Error>>,
    tally: Tally<'a>,
}

impl Printer<'_> {
    async fn print(
        &mut self,
        mut rows: mpsc::Receiver<io::Result<Waiting>>,
    ) -> Result<(), Failure> {
        while let Some(row) = flush_if_waiting(&mut self.writer, rows.recv()).await? {
            let Waiting { line, record, fault, warnings } =
                row.map_err(|error| Failure::Fatal(format!("{}: {error}", self.tally.name)))?;
            self.tally.warn(line, warnings);
            let answer = match fault {
                Some(message) => Err(proto::Error {
                    code: Code::InvalidArgument.into(),
                    message,
                    ..<_>::default()
                }),
                None => self.answer_to(line).await?,
            };
            let added = match &answer {
                Ok(Answer { count, cached }) => [json!(count), json!(cached), Value::Null],
                Err(error) => [Value::Null, Value::Null, json!(error.message)],
            };
            self.writer.write(&record, &added)?;
            self.tally.add(line, &answer);
        }
        Ok(())
    }

    async fn answer_to(&mut self, line: usize) -> Result<Result<Answer, proto::Error>, Failure> {
        loop {
            if let Some(answer) = self.early.remove(&line) {
                return Ok(answer);
            }
            let message = flush_if_waiting(&mut self.writer, self.answers.message()).await?;
            let message = message.map_err(|status| {
                Failure::from(status)
                    .map(|cause| format!("{cause}; the output stops before line {line}"))
            })?;
            let Some(BatchCountResponse { id, result: Some(result) }) = message else {
                return Err(malformed(&format!("it has no answer to line {line}")));
            };
            let answer = match result {
                ItemResult::Response(proto::CountResponse { count, cached, unstored, .. }) => {
                    self.tally.unstored += u64::from(unstored);
                    Ok(Answer { count, cached })
                }
                ItemResult::Error(error) => Err(error),
            };
            self.early.insert(id.parse().map_err(|_| malformed("it has a foreign id"))?, answer);
        }
    }
}

/// Awaits `next`. If it is not there yet, the rows so far go out first, for a reader who waits.
async fn flush_if_waiting<T>(
    writer: &mut Writer<Stdout>,
    next: impl Future<Output = T>,
) -> io::Result<T> {
    let mut next = std::pin::pin!(next);
    if let Some(ready) = next.as_mut().now_or_never() {
        return Ok(ready);
    }
    writer.flush()?;
    Ok(next.await)
}

/// Counts the rows written, for the progress line and the summary.
struct Tally<'a> {
    /// Of the input.
    name: &'a str,
    spinner: ProgressBar,
    started: Instant,
    hits: u64,
    misses: u64,
    errors: u64,
    /// Misses that were answered without reaching the cache.
    unstored: u64,
    has_bad_row: bool,
    warnings: HashSet<String>,
}

impl<'a> Tally<'a> {
    fn new(name: &'a str) -> Self {
        // Rows that scroll by on the terminal are progress enough.
        let spinner = match io::stdout().is_terminal() {
            true => ProgressBar::hidden(),
            false => progress::spinner("{spinner} {human_pos} rows, {per_sec:0}, {elapsed}"),
        };
        let started = Instant::now();
        Self {
            name,
            spinner,
            started,
            hits: 0,
            misses: 0,
            errors: 0,
            unstored: 0,
            has_bad_row: false,
            warnings: HashSet::new(),
        }
    }

    fn warn(&mut self, line: usize, warnings: Vec<String>) {
        for warning in warnings {
            if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
                self.spinner
                    .suspend(|| note(format!("warning: {}: line {line}: {warning}", self.name)));
                self.warnings.insert(warning);
            }
        }
    }

    fn add(&mut self, line: usize, answer: &Result<Answer, proto::Error>) {
        self.spinner.inc(1);
        match answer {
            Ok(Answer { cached: true, .. }) => self.hits += 1,
            Ok(_) => self.misses += 1,
            Err(proto::Error { code, message, .. }) => {
                self.errors += 1;
                // A row that is too long for a direct call would fail again, so it is bad too.
                let code = Code::from(*code);
                self.has_bad_row |= is_bad_input(code) || code == Code::FailedPrecondition;
                if self.errors <= MAX_ERRORS_SHOWN {
                    let name = self.name;
                    self.spinner.suspend(|| note(format!("error: {name}: line {line}: {message}")));
                }
            }
        }
    }

    fn summarise(self, notes: &[String]) -> Result<(), Failure> {
        let Self { hits, misses, errors, .. } = self;
        self.spinner.finish_and_clear();
        notes.iter().for_each(|text| note(format!("note: {}: {text}", self.name)));
        if errors > MAX_ERRORS_SHOWN {
            note(format!("{} more errors are in the output", errors - MAX_ERRORS_SHOWN));
        }
        let rows = hits + misses + errors;
        let time = human_seconds(self.started.elapsed().as_secs_f64());
        let noun = if rows == 1 { "row" } else { "rows" };
        let unstored = match self.unstored {
            0 => String::new(),
            answers => format!(
                "; {answers} of the answers were not stored in the cache when they were sent"
            ),
        };
        note(format!(
            "{rows} {noun} in {time}: {hits} hits, {misses} misses, {errors} errors{unstored}"
        ));
        match errors {
            0 => Ok(()),
            _ if self.has_bad_row => Err(Failure::REPORTED_BAD_INPUT),
            _ => Err(Failure::REPORTED_FAILURE),
        }
    }
}
