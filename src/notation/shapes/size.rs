//! A line that gives the size of a board.

use crate::notation::tokens::{Kind, Span};
use crate::notation::vocabulary::plain;

/// The rows and columns of a line such as `8x8`, `n = 8` or `Board size: 8 × 8`.
pub fn read(span: &Span) -> Option<[i64; 2]> {
    if span.clone().take(7).count() > 6
        || !span.text().ends_with(|it: char| it.is_ascii_digit() || it == '.')
    {
        return None;
    }
    let mut rest = span.clone();
    let label = rest.take_before(|it| {
        it.kind() == Kind::Colon || it.text().starts_with(|c: char| c.is_ascii_digit())
    });
    rest.accept(Kind::Colon);
    let text = rest.text().trim_end_matches('.');
    let is_crossed = text.contains(['x', 'X', '×']);
    let is_size = match plain(label.text()).as_str() {
        "n" | "size" | "boardsize" => true,
        "" | "board" | "grid" => is_crossed,
        _ => false,
    };
    let mut numbers = text.split([' ', '\t', ',', 'x', 'X', '×']).filter(|word| !word.is_empty());
    let rows = numbers.next().filter(|_| is_size)?.parse().ok()?;
    let columns = numbers.next().map_or(Some(rows), |word| word.parse().ok())?;
    numbers.next().is_none().then_some([rows, columns])
}
