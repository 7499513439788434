//! Puts to the guard the text of a batch that is not read: titles, captions and the cells of
//! unknown columns.

use super::lines::Line;
use crate::notation::conventions::Conventions;
use crate::notation::error::{ParseError, quoted};
use crate::notation::folding::fold;
use crate::notation::guard::Unread;
use crate::notation::shapes::{Purpose, rules};
use crate::notation::tokens::Lexer;

/// Text that belongs to no row is judged on a board of this size, on which `v2` is a name and `b4`
/// a square.
const SIZE_FOR_TITLES: u32 = 20;

/// Refuses a `line` above the header if it could state a constraint.
pub fn check_title(line: &Line, conventions: &Conventions) -> Result<(), ParseError> {
    let text = String::from_utf8_lossy(&line.bytes);
    let is_comment =
        text.trim_start().starts_with(['#', '%']) || text.trim_start().starts_with("//");
    if is_comment || may_be_skipped(&text, conventions) {
        return Ok(());
    }
    let cause = format!(
        "{} stands above the header, and may state a constraint. Put it in a column, or put // before it",
        quoted(text.trim())
    );
    Err(ParseError::at(line.number, cause))
}

/// Whether the guard lets `text` pass, which belongs to no row.
pub fn may_be_skipped(text: &str, conventions: &Conventions) -> bool {
    unread(text, conventions).and_then(|it| it.least_n()).is_none_or(|n| n > SIZE_FOR_TITLES)
}

/// `text` as the guard takes it. It is None if `text` is empty, or one short number, as most cells
/// are.
pub fn unread(text: &str, conventions: &Conventions) -> Option<Unread> {
    if text.trim().is_empty() || text.len() < 16 && text.trim().parse::<f64>().is_ok() {
        return None;
    }
    let value = Lexer::value(text, &conventions.symbols).ok();
    let rule_from_n = value.and_then(|value| rules::least_n(&value.span(), Purpose::Problem));
    Some(Unread { rule_from_n, ..Unread::line(&fold(text)) })
}
