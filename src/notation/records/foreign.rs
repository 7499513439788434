//! The refusal of a grid whose symbols are not known.

use std::collections::HashSet;

use super::grid::Grid;

/// Stands for the grid of `rows` that starts on `line`, with advice on how to have it read.
pub fn refuse(line: usize, rows: &[&str], width: usize) -> Grid {
    let symbols = HashSet::<char>::from_iter(rows.iter().flat_map(|row| row.chars()));
    let cause = match symbols.len() {
        regions if regions == width && width > 3 => other_puzzle(regions),
        _ => "this looks like a grid in other symbols; name them with --symbols, \
              as in --symbols open=o,queen=K"
            .to_owned(),
    };
    Grid::unclear(line, cause)
}

/// The message for a board that has as many `regions` as rows.
pub fn other_puzzle(regions: usize) -> String {
    format!(
        "this looks like {regions} coloured regions, as in the game Queens or Star Battle. That is \
         another puzzle, with other rules, and nqueens does not solve it"
    )
}
