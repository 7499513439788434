//! Checks one file of boards.
//!
//! One pass judges each board and keeps the valid ones in a sorter. A second pass, in lexicographic
//! order, meets each repeat beside its first, and each gap beside the server's own list.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::flags::Check;
use super::missing::{self, Gaps};
use super::report::Report;
use crate::board::Problem;
use crate::cli::failure::Failure;
use crate::cli::input::Input;
use crate::cli::output::note;
use crate::notation::boards::{Boards, Entry};
use crate::server::store::{ListedBoard, SortError, Sorter};

/// What the first pass leaves.
struct Judged {
    report: Report,
    valid: Sorter,
    /// The problem of each size that the file has or states.
    problems: Vec<Problem>,
}

/// Checks the boards of `input`, and prints the `report`. `given` is the problem that the user has
/// named, if any.
pub async fn check(
    flags: Arc<Check>,
    input: Input,
    given: Option<Problem>,
    report: Report,
) -> Result<(), Failure> {
    let judge = {
        let flags = flags.clone();
        move || judge_each(&flags, input, given, report)
    };
    let Judged { mut report, valid, problems } = blocking(judge).await?;
    if flags.all && !problems.is_empty() {
        let compare = async |channel| {
            let mut gaps = Gaps::new(channel, problems);
            blocking(move || {
                // Every problem here can be counted, so a key is the size and then the columns.
                find_repeats(valid, &mut report, |key| gaps.pass(&key[1..]))?;
                report.finish(Some(gaps.finish()?))
            })
            .await
        };
        return flags.target.call(compare).await;
    }
    if !report.has_boards() {
        judge_lack_of_boards(&flags, &problems, &mut report).await?;
    }
    blocking(move || {
        find_repeats(valid, &mut report, |_| Ok(()))?;
        report.finish(None)
    })
    .await
}

/// Reports a file with no board as wrong, unless none of its `problems` has a solution.
async fn judge_lack_of_boards(
    flags: &Check,
    problems: &[Problem],
    report: &mut Report,
) -> Result<(), Failure> {
    if problems.is_empty() {
        return report.no_board(
            "no board was found. If there should be none, name the problem with --problem",
        );
    }
    let search = async |channel| {
        if missing::may_have_solution(channel, problems).await? {
            report.no_board("no board was found, though the problem may have a solution")?;
        }
        Ok(())
    };
    flags.target.call(search).await
}

/// Runs `work` on a thread that may block.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    spawn_blocking(work).await.map_err(Failure::other)?
}

/// Reports the boards that do not solve their problem, and keeps the others.
fn judge_each(
    flags: &Check,
    input: Input,
    given: Option<Problem>,
    mut report: Report,
) -> Result<Judged, Failure> {
    let Input { name, bytes, .. } = input;
    let refusal = |error| Failure::BadInput(format!("{name}: {error}"));
    let tell = |text: String| note(format!("note: {name}: {text}"));
    let boards = Boards::new(bytes, given.as_ref().map(Problem::n), &flags.conventions())
        .map_err(refusal)?;
    if let Some(base) = boards.base {
        tell(format!("its boards count from {base}"));
    }
    report.base = boards.base;
    let is_inferred = given.is_none();
    let mut problems = ProblemsBySize { flags, by_size: BTreeMap::new() };
    if let Some(problem) = given {
        problems.add(problem)?;
    }
    let mut size = boards.n;
    let mut valid = Sorter::new()?;
    for entry in boards {
        match entry.map_err(refusal)? {
            Entry::Size(n) => size = Some(problems.of_size(n)?.n()),
            Entry::Skipped(skipped) => {
                tell(skipped.to_string());
                report.skipped = skipped;
            }
            Entry::Board(board) => {
                let number = report.next_board();
                let line = board.line.map(|line| line as u64);
                let columns = match size {
                    Some(n) => board.columns_if_solving(problems.of_size(n)?),
                    None => Err("it has no size".to_owned()),
                };
                match columns {
                    Ok(columns) => {
                        valid.add(ListedBoard { key: sort_key(&columns), number, line })?
                    }
                    Err(reason) => report.invalid(number, line, reason)?,
                }
            }
        }
    }
    // A size has its problem even if the file has no board of it.
    if let Some(n) = size {
        problems.of_size(n)?;
    }
    if flags.all && is_inferred && size.is_some() {
        let sizes = Vec::from_iter(problems.by_size.keys().map(u32::to_string)).join(", ");
        tell(format!("the size is taken to be n = {sizes}; --problem sets another"));
    }
    Ok(Judged { report, valid, problems: problems.by_size.into_values().collect() })
}

/// What the boards of each size must solve.
struct ProblemsBySize<'a> {
    flags: &'a Check,
    by_size: BTreeMap<u32, Problem>,
}

impl ProblemsBySize<'_> {
    fn add(&mut self, problem: Problem) -> Result<(), Failure> {
        self.by_size.insert(problem.n(), countable_if_needed(self.flags, problem)?);
        Ok(())
    }

    /// The problem for boards of size `n`. The first time, it is made from the flags alone.
    fn of_size(&mut self, n: u32) -> Result<&Problem, Failure> {
        Ok(match self.by_size.entry(n) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => {
                slot.insert(countable_if_needed(self.flags, self.flags.problem.on_board(n)?)?)
            }
        })
    }
}

/// With `--all`, refuses a problem that is too large to count.
fn countable_if_needed(flags: &Check, problem: Problem) -> Result<Problem, Failure> {
    if flags.all {
        problem.countable().map_err(|error| Failure::BadInput(format!("for --all, {error}")))?;
    }
    Ok(problem)
}

/// Bytes that sort as the boards do. For a board of under 256 rows, as is any that can be counted,
/// they are its size and then a byte for each row.
fn sort_key(columns: &[u32]) -> Vec<u8> {
    match u8::try_from(columns.len()) {
        Ok(n) => [n].into_iter().chain(columns.iter().map(|&column| column as u8)).collect(),
        Err(_) => columns.iter().flat_map(|column| column.to_be_bytes()).collect(),
    }
}

/// Reports each repeat, and gives `pass` the key of each other board, in order.
fn find_repeats(
    sorter: Sorter,
    report: &mut Report,
    mut pass: impl FnMut(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut first: Option<ListedBoard> = None;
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
