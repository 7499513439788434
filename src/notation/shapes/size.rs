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

/// The size that a title names, as `Solutions for n = 5`, `A 5x5 board` and `5 queens` do.
pub fn in_words(span: &Span) -> Option<usize> {
    let mut rest = span.clone();
    while let Some(item) = rest.next() {
        let text = item.text();
        let mut ahead = rest.clone();
        let is_queens = |word: &str| word.eq_ignore_ascii_case("queens");
        let size = if item.is_group() {
            in_words(&item.content())
        } else if ["n", "size"].iter().any(|name| text.eq_ignore_ascii_case(name)) {
            ahead.accept(Kind::Colon);
            ahead.next().and_then(|it| it.text().parse().ok())
        } else if let Some((rows, other)) = text.split_once(['x', 'X', '×', '-']) {
            rows.parse().ok().filter(|_| other == rows || is_queens(other))
        } else {
            let next = ahead.next().map_or("", |it| it.text());
            let is_crossed =
                ["x", "X", "×"].contains(&next) && ahead.next().is_some_and(|it| it.text() == text);
            text.parse().ok().filter(|_| is_queens(next) || is_crossed)
        };
        if size.is_some() {
            return size;
        }
    }
    None
}
