//! Check, which judges answers.

use super::request;
use crate::grpc::proto::check_item::Answer;
use crate::grpc::proto::{CheckItem, Mark, Verdict};
use crate::notation::boards::{Board, MAX_ANSWER_BYTES, board_in};
use crate::pool::{Load, Share};
use crate::runs::Sweep;
use crate::values::{Error, Reason};

pub async fn mark_all(share: &Share, items: Vec<CheckItem>) -> Result<Vec<Mark>, Error> {
    let marks = Sweep::new(share, Load::Small, 0..items.len() as u64, move |at, pace| {
        let marked = mark(&items[at as usize], &|| pace.turn.proceed());
        Ok(marked.unwrap_or_else(|error| Mark { error: Some(error.into()), ..Mark::default() }))
    });
    Ok(marks.collect().await?.0)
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
        Some(Answer::Board(board)) => {
            Some(Board::of_columns(board.columns.iter().map(|&it| it.into()).collect()))
        }
    };
    let (verdict, reason) = match board.map(|board| board.columns_if_solving(problem)) {
        Some(Ok(_)) => (Verdict::Valid, String::new()),
        Some(Err(reason)) => (Verdict::Invalid, reason),
        None => (Verdict::NoAnswer, "it has no board, or only the puzzle itself".to_owned()),
    };
    Ok(Mark { verdict: verdict.into(), reason, error: None })
}
