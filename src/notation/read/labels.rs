//! Matrices with their rows and columns numbered, as a DataFrame prints or saves them.

use super::{Line, lines};
use crate::notation::chess::words;

/// `text` without those numbers, on the same lines. None if it has no such matrix.
pub fn remove(text: &str) -> Option<String> {
    let mut changed = Vec::new();
    let mut rest = lines(text);
    while let Some(header) = rest.next() {
        if let Some(rows) = unlabelled_rows(header.text, rest.clone()) {
            rest.nth(rows.len() - 1);
            changed.push(Line { text: "", ..header });
            changed.extend(rows);
        }
    }
    let mut changed = changed.into_iter().peekable();
    changed.peek()?;
    let line =
        |(number, text)| changed.next_if(|it| it.number == number).map_or(text, |it| it.text);
    Some((1..).zip(text.lines()).map(line).flat_map(|text| [text, "\n"]).collect())
}

/// The rows under `header`, if it counts the columns and each row starts with the same number in turn.
fn unlabelled_rows<'a>(
    header: &str,
    mut below: impl Iterator<Item = Line<'a>>,
) -> Option<Vec<Line<'a>>> {
    let first: usize = words(header).next()?.parse().ok().filter(|&first| first <= 1)?;
    let n = words(header).count();
    let row = |(number, label): (usize, &str)| {
        let row = below.next().filter(|_| label.parse() == Ok(number))?;
        let is_labelled = words(row.text).next() == Some(label) && words(row.text).count() == n + 1;
        let text = row.text.strip_prefix(label).filter(|_| is_labelled)?;
        Some(Line { text: text.trim_start_matches([',', ';']), ..row })
    };
    (n > 2).then(|| (first..).zip(words(header)).map(row).collect())?
}
