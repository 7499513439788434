//! Check, which judges answers.

use prost::Message;

use super::request;
use super::response::square;
use crate::board::Problem;
use crate::notation::boards::{Board, FaultKind, Judgement, MAX_ANSWER_BYTES, board_in};
use crate::notation::memory_to_read;
use crate::server::grpc::proto::check_item::Answer;
use crate::server::grpc::proto::{CheckItem, Fault, Mark, Verdict};
use crate::server::pool::{Load, Share};
use crate::server::runs::Sweep;
use crate::server::values::{Error, Reason};

/// The memory that judging takes for each queen: for its square, and for the lines that it stands
/// on.
const BYTES_PER_QUEEN: usize = 256;
/// The memory that a mark takes for each queen. It has a queen twice at most, as a message and in
/// its encoding.
const BYTES_PER_QUEEN_OF_A_MARK: usize = 56;

/// Marks the answers on the pool, and gives the marks in order. An item that is refused has its
/// error in its mark.
pub async fn mark_all(share: &Share, items: Vec<CheckItem>) -> Result<Vec<Mark>, Error> {
    // Each thread marks one answer at a time, so at worst the largest are marked at once.
    let mut needs = Vec::from_iter(items.iter().map(memory_to_mark));
    needs.sort_unstable();
    let to_mark: usize = needs.iter().rev().take(share.threads()).sum();
    let of_marks: usize = items.iter().map(memory_of_mark).sum();
    let _memory = share.reserve(to_mark + of_marks).await?;
    let marks = Sweep::new(share, Load::Small, 0..items.len() as u64, move |at, pace| {
        let marked = mark(&items[at as usize], &|| pace.turn.proceed());
        Ok(marked.unwrap_or_else(|error| Mark { error: Some(error.into()), ..Mark::default() }))
    });
    Ok(marks.collect().await?.value)
}

/// The most squares in each list of a mark. A board that can be right has n, and the mark of the
/// largest must still fit a client's usual limit on a response.
fn most_squares(n: usize) -> usize {
    n.saturating_mul(8).min(10_000)
}

/// The most memory that the mark of `item` takes. Each queen takes a byte of the request at least,
/// so the item's length bounds their number.
fn memory_of_mark(item: &CheckItem) -> usize {
    let n = item.n.unwrap_or(0).max(0) as usize;
    item.encoded_len().min(most_squares(n)) * BYTES_PER_QUEEN_OF_A_MARK
}

/// What marking takes beside the request itself. An answer that is too long is refused unread.
fn memory_to_mark(item: &CheckItem) -> usize {
    let text = |bytes| if bytes > MAX_ANSWER_BYTES { 0 } else { memory_to_read(bytes) };
    match &item.answer {
        None => 0,
        Some(Answer::Text(answer)) => text(answer.len()),
        Some(Answer::Board(board)) if board.columns.is_empty() => {
            text(board.rows.iter().map(|row| row.len() + 1).sum())
        }
        Some(Answer::Board(board)) if item.n == board.columns.len().try_into().ok() => {
            board.columns.len().min(Problem::MAX_N as usize) * BYTES_PER_QUEEN
        }
        Some(Answer::Board(_)) => 0,
    }
}

/// Reads the board in one answer, and judges it. Reading asks `proceed` whether to go on.
fn mark(
    CheckItem { n, constraints, answer }: &CheckItem,
    proceed: &dyn Fn() -> bool,
) -> Result<Mark, Error> {
    let problem = &request::problem(*n, constraints.clone())?;
    let read = |text: &str| match text.len() {
        ..=MAX_ANSWER_BYTES => Ok(board_in(text, problem, proceed)),
        _ => Err(Reason::MessageTooLarge.because("an answer may be at most 1 MiB")),
    };
    let board = match answer {
        None => None,
        Some(Answer::Text(text)) => read(text)?,
        Some(Answer::Board(board)) if board.columns.is_empty() && problem.n() > 0 => {
            read(&board.rows.join("\n"))?
        }
        Some(Answer::Board(board)) => Some(Board::of_columns(&board.columns, problem.n())),
    };
    Ok(match board {
        Some(board) => of_judgement(board.judge(problem), most_squares(problem.n() as usize)),
        None => Mark {
            verdict: Verdict::NoAnswer.into(),
            reason: "it has no board, or only the puzzle itself".to_owned(),
            fault: Fault::NoBoard.into(),
            ..Mark::default()
        },
    })
}

/// A judgement as a mark, with at `most` so many squares in each list.
fn of_judgement(Judgement { queens, attacking_pairs, fault }: Judgement, most: usize) -> Mark {
    let mark = Mark {
        verdict: Verdict::Valid.into(),
        squares_read: queens.iter().take(most).map(square).collect(),
        queens_placed: queens.len() as u32,
        attacking_pairs,
        ..Mark::default()
    };
    let Some(fault) = fault else { return mark };
    let code = match fault.kind {
        FaultKind::WrongSize => Fault::WrongSize,
        FaultKind::Malformed => Fault::Malformed,
        FaultKind::Forbidden => Fault::Forbidden,
        FaultKind::GivenMissing => Fault::GivenMissing,
        FaultKind::Attack => Fault::Attack,
        FaultKind::TooFew => Fault::TooFew,
    };
    Mark {
        verdict: Verdict::Invalid.into(),
        reason: fault.reason,
        fault: code.into(),
        fault_squares: fault.squares.iter().take(most).map(square).collect(),
        ..mark
    }
}
