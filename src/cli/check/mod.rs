//! `nqueens check`.
//!
//! One pass judges each board and keeps the valid ones in a sorter. A second pass, in lexicographic
//! order, meets each repeat beside its first, and each gap beside the server's own list.

mod answers;
mod missing;
mod report;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use tokio::task::spawn_blocking;

use super::connection::Target;
use super::failure::Failure;
use super::flags::ColumnFlags;
use super::input::{Input, is_missing};
use super::output::note;
use super::problems::ProblemFlag;
use crate::board::Problem;
use crate::notation::batch::{self, Columns, PUZZLE_FIELDS};
use crate::notation::boards::{Boards, Entry};
use crate::notation::{Conventions, printable};
use crate::store::{Listed, SortError, Sorter};
use missing::Gaps;
use report::Report;

#[derive(clap::Args)]
#[command(after_help = "\
It reads grids, matrices, columns, squares, FEN and .npy, as `solve` and other programs write them.
It names each wrong board and each repeat, and then exits with 3. So it does if there is no board,
unless the problem has no solution. The order of boards does not matter.

With --answers, the file is a batch with a column `answer`, which may hold any text. Its rows come
back with `verdict` and `reason` added, and a wrong answer is no failure.

Examples:
  nqueens check '2 4 1 3'
  ./my-solver 8 | nqueens check --problem 8 --all
  nqueens check --answers attempts.jsonl > marked.jsonl
  nqueens check answer.txt --problem puzzle.txt")]
pub struct Check {
    /// A file of boards, one board in quotes, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Demand every solution, and show the first few that are missing
    #[arg(long)]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Whether a first line such as 0,1,2,3 is a header, and not a board
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// Mark a batch of problems and answers, in CSV or JSON Lines
    #[arg(long, conflicts_with_all = ["all", "json", "header", "problem", "queen", "block"])]
    #[arg(conflicts_with_all = ["exclude_diagonal", "first_diagonals", "symbols"])]
    answers: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    problem: ProblemFlag,
    #[command(flatten)]
    target: Target,
}

impl Check {
    pub async fn run(self) -> Result<(), Failure> {
        let given = self.problem.read(&self.file)?;
        let mut input = self.input().map_err(Failure::BadInput)?;
        if self.answers || given.is_none() && !self.all && !self.json && is_of_puzzles(&mut input) {
            return self.mark_answers(input).await;
        }
        let Input { name, bytes, .. } = input;
        let conventions = Conventions { has_header: self.header, ..self.problem.conventions() };
        let boards = Boards::new(bytes, given.as_ref().map(Problem::n), &conventions)
            .map_err(|error| Failure::BadInput(format!("{name}: {error}")))?;
        let is_inferred = given.is_none();
        let problem = match given {
            Some(problem) => Some(problem),
            None => boards.n.map(|n| self.problem.on_board(n)).transpose()?,
        };
        if let (true, Some(problem)) = (self.all, &problem) {
            problem
                .countable()
                .map_err(|error| Failure::BadInput(format!("for --all, {error}")))?;
            if is_inferred {
                note(format!(
                    "note: {name}: the size is taken to be n = {}; --problem sets another",
                    problem.n()
                ));
            }
        }
        let (report, asked) = (Report::new(self.json), problem.clone());
        let (mut report, sorter) =
            blocking(move || judge_each(boards, asked.as_ref(), &name, report)).await?;
        match problem {
            Some(problem) if self.all => {
                let compare = async |channel| {
                    let mut gaps = Gaps::new(channel, &problem).await?;
                    blocking(move || {
                        find_repeats(sorter, &mut report, |key| gaps.pass(Some(key)))?;
                        let missing = gaps.finish(report.valid())?;
                        report.finish(Some(missing))
                    })
                    .await
                };
                return self.target.call(compare).await;
            }
            _ if report.has_boards() => {}
            Some(problem) => {
                let search =
                    async |channel| match missing::may_have_solution(channel, &problem).await? {
                        true => report
                            .no_board("no board was found, though the problem may have a solution"),
                        false => Ok(()),
                    };
                self.target.call(search).await?;
            }
            None => report.no_board(
                "no board was found. If there should be none, name the problem with --problem",
            )?,
        }
        blocking(move || {
            find_repeats(sorter, &mut report, |_| Ok(()))?;
            report.finish(None)
        })
        .await
    }

    /// An argument that names no file may be a board itself.
    fn input(&self) -> Result<Input, String> {
        if !is_missing(&self.file) || self.answers {
            return Input::open(&self.file);
        }
        let text = self.file.to_string_lossy().into_owned();
        let boards = Boards::new(Cursor::new(text.clone()), None, &self.problem.conventions());
        let refusal = format!("'{}' is no file that exists", printable(&text));
        match boards.and_then(|mut boards| boards.next().transpose()) {
            // A file's name, such as a1, may pass for a smaller one.
            Ok(Some(Entry::Board(board))) if board.n >= 4 => Ok(Input {
                name: "the board".into(),
                bytes: Box::new(Cursor::new(text)),
                is_pipe: false,
            }),
            Ok(_) => Err(format!("{refusal}, and no board such as '2 4 1 3'")),
            Err(cause) => Err(format!("{refusal}, and as a board, {cause}")),
        }
    }

    async fn mark_answers(&self, Input { name, bytes, is_pipe }: Input) -> Result<(), Failure> {
        let columns = Columns { has_answers: true, ..self.columns.columns() };
        let reader = batch::Reader::new(bytes, is_pipe, columns, self.problem.conventions())
            .map_err(|error| Failure::BadInput(format!("{name}: {error}")))?;
        let mark = async |channel| match answers::mark(channel, reader, is_pipe).await? {
            false if !self.answers => Err(Failure::REPORTED_WRONG),
            _ => Ok(()),
        };
        self.target.call_to_read(mark).await
    }
}

/// Whether `generate` wrote it, so that each board has a problem of its own.
fn is_of_puzzles(input: &mut Input) -> bool {
    let (mut start, mut rest) =
        (Vec::new(), BufReader::new(std::mem::replace(&mut input.bytes, Box::new(io::empty()))));
    // The reader that comes next meets the same error.
    let _ = rest.by_ref().take(1 << 16).read_until(b'\n', &mut start);
    let line = String::from_utf8_lossy(&start).replace('\0', "");
    input.bytes = Box::new(Cursor::new(start).chain(rest));
    PUZZLE_FIELDS
        .iter()
        .all(|&field| line.split(|it: char| !it.is_ascii_alphabetic()).any(|word| word == field))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    spawn_blocking(work).await.map_err(Failure::other)?
}

/// Reports the boards that do not solve `problem`, and keeps the others. There is no problem if the
/// file shows no size.
fn judge_each(
    boards: Boards,
    problem: Option<&Problem>,
    name: &str,
    mut report: Report,
) -> Result<(Report, Sorter), Failure> {
    let mut sorter = Sorter::new()?;
    for entry in boards {
        match entry.map_err(|error| Failure::BadInput(format!("{name}: {error}")))? {
            Entry::Prose(lines) => report.add_prose(lines),
            Entry::Board(board) => {
                let (number, line) = (report.next_board(), board.line.map(|line| line as u64));
                match problem.map_or_else(
                    || Err("it has no size".to_owned()),
                    |it| board.columns_if_solving(it),
                ) {
                    Ok(columns) => sorter.add(Listed { key: key(&columns), number, line })?,
                    Err(reason) => report.invalid(number, line, reason)?,
                }
            }
        }
    }
    Ok((report, sorter))
}

/// Bytes that sort as the boards do. Any board that can be counted has one for each row.
fn key(columns: &[u32]) -> Vec<u8> {
    match columns.len() {
        ..=256 => columns.iter().map(|&column| column as u8).collect(),
        _ => columns.iter().flat_map(|column| column.to_be_bytes()).collect(),
    }
}

/// Reports each repeat, and gives `pass` the key of each other board, in order.
fn find_repeats(
    sorter: Sorter,
    report: &mut Report,
    mut pass: impl FnMut(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut first: Option<Listed> = None;
    sorter.sort(|board| match &first {
        Some(first) if first.key == board.key => report.repeat(&board, first),
        _ => pass(&first.insert(board).key),
    })
}

impl From<SortError> for Failure {
    fn from(error: SortError) -> Self {
        Self::other(error)
    }
}
