//! The names that state a problem, the same as JSON keys, CSV columns and labels in a file.

use super::draft::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Size,
    Unique,
    /// An object that holds other fields.
    Constraints,
    Squares(Mark),
    Diagonals,
    /// A whole position: a grid, FEN or a list of columns.
    Board,
}

/// `name` in lower case and without spaces, underscores or hyphens, so that its spellings are equal.
pub fn plain(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-');
    name.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        Some(match plain(name).as_str() {
            "n" => Self::Size,
            "unique" => Self::Unique,
            "constraints" | "constraint" => Self::Constraints,
            "queens" | "queen" | "placedqueens" => Self::Squares(Mark::Queen),
            "blocked" | "block" | "blocks" | "blockedsquares" => Self::Squares(Mark::Blocked),
            "excludeddiagonals" | "diagonals" => Self::Diagonals,
            "board" | "grid" | "fen" | "position" | "columns" => Self::Board,
            _ => return None,
        })
    }
}

/// Whether a batch may use `name` for something else, as `block` for a group of rows.
pub fn has_other_uses(name: &str) -> bool {
    let certain =
        ["n", "unique", "constraints", "queens", "blocked", "blocks", "excludeddiagonals"];
    !certain.contains(&plain(name).as_str())
}

/// Whether the user may think that `name`, which is no field, constrains the problem.
pub fn looks_like_constraint(name: &str) -> bool {
    const STEMS: [&str; 14] = [
        "queen",
        "block",
        "diag",
        "constrain",
        "exclu",
        "forbid",
        "obstacle",
        "placed",
        "fixed",
        "given",
        "hole",
        "piece",
        "square",
        "uniq",
    ];
    const MISSPELT: [&str; 6] =
        ["queens", "blocked", "diagonals", "constraints", "unique", "board"];
    let name = plain(name);
    let is_near = |known: &&str| {
        name.len().abs_diff(known.len()) <= 1 && strsim::osa_distance(&name, known) <= 1
    };
    STEMS.iter().any(|stem| name.contains(stem))
        || ["init", "walls"].contains(&name.as_str())
        || MISSPELT.iter().any(is_near)
}
