//! Matrices with their rows and columns numbered, as a DataFrame prints or saves them.

use crate::notation::chess::words;

/// `text` without those numbers, on the same lines. None if it has no such matrix.
pub fn remove(text: &str) -> Option<String> {
    let (mut plain, mut is_changed) = (String::new(), false);
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        match unlabelled_rows(line, lines.clone()) {
            Some(rows) => {
                plain.extend(rows.iter().flat_map(|row| ["\n", row]));
                lines.nth(rows.len() - 1);
                is_changed = true;
            }
            None => plain.push_str(line),
        }
        plain.push('\n');
    }
    is_changed.then_some(plain)
}

/// The rows under `header`, if it counts the columns and each row starts with the same number in turn.
fn unlabelled_rows<'a>(
    header: &str,
    mut below: impl Iterator<Item = &'a str>,
) -> Option<Vec<&'a str>> {
    let first: usize = words(header).next()?.parse().ok().filter(|&first| first <= 1)?;
    let n = words(header).count();
    let row = |(number, label): (usize, &str)| {
        let row = below.next().filter(|_| label.parse() == Ok(number))?.trim();
        let is_labelled = words(row).next() == Some(label) && words(row).count() == n + 1;
        row.strip_prefix(label).filter(|_| is_labelled).map(|it| it.trim_start_matches([',', ';']))
    };
    (n > 2).then(|| (first..).zip(words(header)).map(row).collect())?
}
