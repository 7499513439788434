//! `nqueens check`.
//!
//! One pass judges each board and keeps the valid ones in a sorter. A second pass, in lexicographic
//! order, meets each repeat beside its first, and each gap beside the server's own list.

mod judge;
mod missing;
mod report;

use std::path::PathBuf;

use tokio::task::spawn_blocking;

use super::connection::Target;
use super::failure::Failure;
use super::input::Input;
use super::output::note;
use super::problems::ProblemFlag;
use crate::board::Problem;
use crate::notation::boards::{Boards, Entry};
use crate::store::{Listed, SortError, Sorter};
use missing::Gaps;
use report::Report;

#[derive(clap::Args)]
#[command(after_help = "\
It reads what `solve` writes (but SVG), lists of boards as judges print them, and 0/1 matrices. It
names each wrong board and each repeat, and then exits with 3. The order of boards does not matter.

Examples:
  ./my-solver 8 | nqueens check --problem 8 --all
  nqueens check answer.txt --problem puzzle.txt
  echo '[1, 3, 0, 2]' | nqueens check --base 0")]
pub struct Check {
    /// A file of boards, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Demand every solution, and show the first few that are missing
    #[arg(long)]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    problem: ProblemFlag,
    #[command(flatten)]
    target: Target,
}

impl Check {
    pub async fn run(self) -> Result<(), Failure> {
        let (problem, boards, name) = self.open()?;
        let (report, asked) = (Report::new(self.json), problem.clone());
        if !self.all {
            return blocking(move || {
                let (mut report, sorter) = judge_each(boards, &asked, &name, report, false)?;
                find_repeats(sorter, &mut report, |_| Ok(()))?;
                report.finish(None)
            })
            .await;
        }
        problem.countable().map_err(|error| Failure::BadInput(format!("for --all, {error}")))?;
        let (mut report, sorter) =
            blocking(move || judge_each(boards, &asked, &name, report, true)).await?;
        let compare = async |channel| {
            let mut gaps = Gaps::new(channel, &problem).await?;
            blocking(move || {
                find_repeats(sorter, &mut report, |key| gaps.pass(Some(key)))?;
                let missing = gaps.finish(report.valid())?;
                report.finish(Some(missing))
            })
            .await
        };
        self.target.call(compare).await
    }

    /// The problem, its boards and the name of their file.
    fn open(&self) -> Result<(Problem, Boards, String), Failure> {
        let given = self.problem.read(&self.file)?;
        let Input { name, bytes } = Input::open(&self.file).map_err(Failure::BadInput)?;
        let boards =
            Boards::new(bytes, given.as_ref().map(Problem::n), &self.problem.conventions())
                .map_err(|error| Failure::BadInput(format!("{name}: {error}")))?;
        let problem = match (given, boards.n) {
            (Some(problem), _) => problem,
            (None, Some(n)) => self.problem.on_board(n)?,
            (None, None) => {
                return Err(Failure::BadInput(format!(
                    "{name}: no board was found. If there should be none, name the problem with \
                     --problem. For a grid in other symbols, see --symbols"
                )));
            }
        };
        Ok((problem, boards, name))
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    spawn_blocking(work).await.map_err(Failure::other)?
}

/// Reports the boards that do not solve `problem`, and keeps the others.
fn judge_each(
    boards: Boards,
    problem: &Problem,
    name: &str,
    mut report: Report,
    demands_all: bool,
) -> Result<(Report, Sorter), Failure> {
    let mut sorter = Sorter::new()?;
    let (mut skipped, mut first_skipped) = (0u64, None);
    for entry in boards {
        let entry = entry.map_err(|error| Failure::BadInput(format!("{name}: {error}")))?;
        skipped += u64::from(entry.skipped_line().is_some());
        first_skipped = first_skipped.or(entry.skipped_line());
        let Entry::Board(board) = entry else { continue };
        let (number, line) = (report.next_board(), board.line.map(|line| line as u64));
        match judge::columns(board, problem) {
            Ok(columns) => sorter.add(Listed { key: key(&columns), number, line })?,
            Err(reason) => report.invalid(number, line, reason)?,
        }
    }
    if let Some(line) = first_skipped {
        // Text that was not understood must not pass for a faultless answer.
        if report.valid() == 0 && !report.has_faults() && !demands_all {
            return Err(Failure::BadInput(format!(
                "{name}: no board was found. For a grid in other symbols, see --symbols"
            )));
        }
        let others =
            if skipped > 1 { format!(", like {} more", skipped - 1) } else { String::new() };
        note(format!(
            "note: {name}: line {line} holds text that is no board and is skipped{others}"
        ));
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
