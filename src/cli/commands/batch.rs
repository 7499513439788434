//! `nqueens batch`: counts the problem of each row, and writes the rows back with their counts.
//!
//! All the questions go on one stream. The server answers them in any order, so each question
//! carries its row's line as an id, and an early answer waits for its row's turn.

use std::collections::{HashMap, HashSet};
use std::io::{self, IsTerminal, Stdout};
use std::path::PathBuf;
use std::time::Instant;

use indicatif::ProgressBar;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Streaming};

use crate::cli::connection::{Channel, Target, require_support_for};
use crate::cli::failure::{Failure, is_bad_input, malformed};
use crate::cli::flags::counting::{CacheUse, CountKind};
use crate::cli::input::Input;
use crate::cli::input::reading::{ColumnFlags, Reading};
use crate::cli::output::{human_seconds, note, progress};
use crate::cli::pipeline::{self, Closed, Feeder, Flush, Pipeline, Printer, Queue};
use crate::notation::batch::{Reader, Record, Row, Writer};
use crate::server::grpc::proto::batch_count_response::Result as ItemResult;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{self, BatchCountRequest, BatchCountResponse, CountRequest};

/// How far reading may run ahead of a slow row.
const MAX_ROWS_AHEAD: usize = 1 << 14;
/// How far reading may run ahead of the questions that the connection has taken.
const MAX_QUESTIONS_AHEAD: usize = 1024;
/// Errors past this many appear in the output alone.
const MAX_ERRORS_SHOWN: u64 = 10;
/// The most warnings that are shown. Each is shown once, for the first row that has it.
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
struct RowCount {
    count: String,
    cached: bool,
}

/// What is written back with a row: its count, or why it has none.
type RowResult = Result<RowCount, proto::Error>;

/// A row that has been read, and waits for its turn and its answer.
struct WaitingRow {
    /// The row's line, which is also the id of its question.
    line: usize,
    record: Record,
    /// What is wrong with the row, if it asks no question.
    fault: Option<String>,
    warnings: Vec<String>,
}

/// A row that is ready to be written back.
struct CountedRow {
    line: usize,
    record: Record,
    result: RowResult,
}

impl Batch {
    pub async fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.file).map_err(Failure::BadInput)?;
        let name = input.name.clone();
        let reader = pipeline::open(input, self.columns.columns(), self.reading.conventions())?;
        self.target.call(async |channel| self.count_rows(channel, reader, &name).await).await
    }

    async fn count_rows(
        &self,
        channel: Channel,
        reader: Reader,
        name: &str,
    ) -> Result<(), Failure> {
        require_support_for(&channel, &self.kind).await?;
        let template = CountRequest {
            unique: self.kind.unique,
            double_check: self.kind.double_check,
            plan_version: self.kind.plan_version.unwrap_or_default(),
            cache_mode: self.cache_use.mode().into(),
            ..CountRequest::default()
        };
        let (queue, rows) = mpsc::channel(MAX_ROWS_AHEAD);
        let (questions, requests) = mpsc::channel(MAX_QUESTIONS_AHEAD);
        let mut pipeline = Pipeline::start(reader, QuestionFeeder { template, questions }, queue)?;

        let mut client = NQueensServiceClient::new(channel);
        let answers = client.batch_count(ReceiverStream::new(requests)).await?.into_inner();
        let mut printer =
            CountPrinter { rows, answers, early: HashMap::new(), summary: Summary::new(name) };
        let outcome = pipeline.write_back(&mut printer).await;

        // The rows that were written get their summary even after a failure.
        pipeline.flush()?;
        let notes = if outcome.is_ok() { pipeline.notes() } else { Vec::new() };
        let verdict = printer.summary.finish(&notes);
        outcome.and(verdict)
    }
}

/// Queues each row, and sends its question to the server.
struct QuestionFeeder {
    /// The fields that the flags set for every question.
    template: CountRequest,
    questions: mpsc::Sender<BatchCountRequest>,
}

impl Feeder for QuestionFeeder {
    type Entry = WaitingRow;

    fn feed(&mut self, row: Row, _: &Reader, queue: &Queue<WaitingRow>) -> Result<(), Closed> {
        let Row { line, question, record, .. } = row;
        let fault = question.as_ref().err().map(ToString::to_string);
        let warnings = question.as_ref().map_or(Vec::new(), |it| it.notes.clone());
        queue.blocking_send(Ok(WaitingRow { line, record, fault, warnings }))?;
        let Ok(question) = question else { return Ok(()) };
        let request = Some(CountRequest {
            n: Some(question.problem.n() as i32),
            constraints: Some(question.problem.constraints().into()),
            unique: question.unique || self.template.unique,
            ..self.template
        });
        Ok(self.questions.blocking_send(BatchCountRequest { id: line.to_string(), request })?)
    }
}

/// Matches the rows, which come in order, with their answers, which do not.
struct CountPrinter<'a> {
    rows: mpsc::Receiver<io::Result<WaitingRow>>,
    answers: Streaming<BatchCountResponse>,
    /// Answers that came before their row's turn, by line.
    early: HashMap<usize, RowResult>,
    summary: Summary<'a>,
}

impl Printer for CountPrinter<'_> {
    type Answered = CountedRow;

    const FLUSH: Flush = Flush::BeforeWaiting;

    async fn next(&mut self) -> Result<Option<CountedRow>, Failure> {
        let Some(row) = self.rows.recv().await else { return Ok(None) };
        let WaitingRow { line, record, fault, warnings } =
            row.map_err(|error| Failure::Fatal(format!("{}: {error}", self.summary.name)))?;
        self.summary.warn(line, warnings);
        let result = match fault {
            Some(message) => Err(proto::Error {
                code: Code::InvalidArgument.into(),
                message,
                ..proto::Error::default()
            }),
            None => self.answer_to(line).await?,
        };
        Ok(Some(CountedRow { line, record, result }))
    }

    fn write(&mut self, row: CountedRow, out: &mut Writer<Stdout>) -> Result<(), Failure> {
        let added = match &row.result {
            Ok(RowCount { count, cached }) => [json!(count), json!(cached), Value::Null],
            Err(error) => [Value::Null, Value::Null, json!(error.message)],
        };
        out.write(&row.record, &added)?;
        self.summary.add(row.line, &row.result);
        Ok(())
    }
}

impl CountPrinter<'_> {
    /// Reads answers until that of `line` has come, and keeps the others for their turn.
    async fn answer_to(&mut self, line: usize) -> Result<RowResult, Failure> {
        loop {
            if let Some(answer) = self.early.remove(&line) {
                return Ok(answer);
            }
            let message = self.answers.message().await.map_err(|status| {
                Failure::from(status)
                    .map(|cause| format!("{cause}; the output stops before line {line}"))
            })?;
            let Some(BatchCountResponse { id, result: Some(result) }) = message else {
                return Err(malformed(&format!("it has no answer to line {line}")));
            };
            let answer = match result {
                ItemResult::Response(proto::CountResponse { count, cached, unstored, .. }) => {
                    self.summary.unstored += u64::from(unstored);
                    Ok(RowCount { count, cached })
                }
                ItemResult::Error(error) => Err(error),
            };
            let answered_line = id.parse().map_err(|_| malformed("it has a foreign id"))?;
            self.early.insert(answered_line, answer);
        }
    }
}

/// Counts the rows written, and tells the user of progress, warnings, errors and the totals.
struct Summary<'a> {
    /// What messages call the input.
    name: &'a str,
    spinner: ProgressBar,
    started: Instant,
    hits: u64,
    misses: u64,
    errors: u64,
    /// Misses that were answered without reaching the cache.
    unstored: u64,
    /// Whether the input is at fault for any error, which decides the exit status.
    has_bad_row: bool,
    /// The warnings that have been shown.
    warnings: HashSet<String>,
}

impl<'a> Summary<'a> {
    fn new(name: &'a str) -> Self {
        // Rows that scroll by on the terminal are progress enough.
        let spinner = match io::stdout().is_terminal() {
            true => ProgressBar::hidden(),
            false => progress::spinner("{spinner} {human_pos} rows, {per_sec:0}, {elapsed}"),
        };
        Self {
            name,
            spinner,
            started: Instant::now(),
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

    fn add(&mut self, line: usize, result: &RowResult) {
        self.spinner.inc(1);
        match result {
            Ok(RowCount { cached: true, .. }) => self.hits += 1,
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

    /// Prints the reader's `notes` and the totals, and fails if any row had an error.
    fn finish(self, notes: &[String]) -> Result<(), Failure> {
        let Self { hits, misses, errors, .. } = self;
        self.spinner.finish_and_clear();
        for text in notes {
            note(format!("note: {}: {text}", self.name));
        }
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
