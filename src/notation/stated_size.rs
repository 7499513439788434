//! A line that gives the size of a board.

/// The numbers of a line that states a size, as `8`, `8 8`, `8x8`, `n = 8` and `Size: 8` do.
pub fn stated_size(text: &str) -> Option<[i64; 2]> {
    let text = text.trim_end_matches([';', '.']).to_lowercase();
    let unlabelled = ["board size", "size", "n"].iter().find_map(|label| text.strip_prefix(label));
    let numbers = unlabelled.unwrap_or(&text).trim_start_matches([' ', '\t', '=', ':']);
    let mut numbers = numbers.split([' ', '\t', ',', 'x', '×']).filter(|word| !word.is_empty());
    let rows = numbers.next()?.parse().ok()?;
    let columns = numbers.next().map_or(Some(rows), |word| word.parse().ok())?;
    numbers.next().is_none().then_some([rows, columns])
}
