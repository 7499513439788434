//! Check, which judges answers.

use super::request;
use crate::board::Problem;
use crate::grpc::proto::check_item::Answer;
use crate::grpc::proto::{CheckItem, Mark, Verdict};
use crate::notation::boards::{Board, MAX_ANSWER_BYTES, board_in};
use crate::notation::memory_to_read;
use crate::pool::{Load, Share};
use crate::runs::Sweep;
use crate::values::{Error, Reason};

/// For its square, and for the lines that it stands on.
const BYTES_PER_QUEEN: usize = 128;

pub async fn mark_all(share: &Share, items: Vec<CheckItem>) -> Result<Vec<Mark>, Error> {
    // Each thread marks one answer at a time.
    let mut needs = Vec::from_iter(items.iter().map(memory_to_mark));
    needs.sort_unstable();
    let _memory = share.reserve(needs.iter().rev().take(share.threads()).sum()).await?;
    let marks = Sweep::new(share, Load::Small, 0..items.len() as u64, move |at, pace| {
        let marked = mark(&items[at as usize], &|| pace.turn.proceed());
        Ok(marked.unwrap_or_else(|error| Mark { error: Some(error.into()), ..Mark::default() }))
    });
    Ok(marks.collect().await?.0)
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
    let (verdict, reason) = match board.map(|board| board.columns_if_solving(problem)) {
        Some(Ok(_)) => (Verdict::Valid, String::new()),
        Some(Err(reason)) => (Verdict::Invalid, reason),
        None => (Verdict::NoAnswer, "it has no board, or only the puzzle itself".to_owned()),
    };
    Ok(Mark { verdict: verdict.into(), reason, error: None })
}
