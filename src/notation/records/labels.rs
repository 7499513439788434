//! Takes off the labels that stand beside the rows of a grid, as in `a . Q . .`, `2 0 0 0 1` and
//! `. Q . . 4`.

use std::collections::HashSet;

/// `rows` without their labels, if they have any. The first or the last cells are labels if they
/// all differ, and what is left is square.
pub fn without_labels(rows: &[&str], width: usize) -> Option<Vec<String>> {
    if rows.len() <= 3 || rows.len() + 1 != width {
        return None;
    }
    let are_labels = |at: &usize| {
        let labels = HashSet::<_>::from_iter(rows.iter().filter_map(|row| row.chars().nth(*at)));
        labels.len() == rows.len() && labels.iter().all(|label| label.is_alphanumeric())
    };
    let at = [0, width - 1].into_iter().find(are_labels)?;
    let rest = |row: &&str| row.chars().skip(usize::from(at == 0)).take(width - 1).collect();
    Some(rows.iter().map(rest).collect())
}
