//! Every word that the readers know. CSV columns, JSON keys, labels in a file and Python share
//! them.

use super::conventions::Mark;
use super::folding::fold;

/// What a name states of a problem.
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
    /// Half of one square, in a table that has a column for each half.
    Coordinate(Mark, Axis),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    Row,
    Column,
}

/// `name` in lower case and without spaces, hyphens, emphasis or a formula's dollars, so that its
/// spellings are equal.
pub fn plain(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-' | '*' | '`' | '$');
    fold(name).chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

impl Field {
    /// The field that `name` is a spelling of, if any.
    pub fn named(name: &str) -> Option<Self> {
        Some(match plain(name).as_str() {
            "n" => Self::Size,
            "unique" => Self::Unique,
            "constraints" | "constraint" => Self::Constraints,
            "queens" | "queen" | "placedqueens" => Self::Squares(Mark::Queen),
            "blocked" | "block" | "blocks" | "blockedsquares" => Self::Squares(Mark::Blocked),
            "excludeddiagonals" | "diagonals" => Self::Diagonals,
            "board" | "grid" | "fen" | "position" | "columns" => Self::Board,
            "queenrow" => Self::Coordinate(Mark::Queen, Axis::Row),
            "queencolumn" | "queencol" => Self::Coordinate(Mark::Queen, Axis::Column),
            "blockedrow" => Self::Coordinate(Mark::Blocked, Axis::Row),
            "blockedcolumn" | "blockedcol" => Self::Coordinate(Mark::Blocked, Axis::Column),
            _ => return None,
        })
    }
}

/// What a word of free text says about the line that it stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// Introduces a board.
    Heading,
    Queen,
    /// Keeps queens off.
    Ban,
    Not,
    Line(Axis),
    /// A part of the board other than a line or a square.
    Region,
    /// `sum` or `difference`.
    Family,
    Unique,
    /// `on`, `in` or `at`.
    Preposition,
    /// Says nothing in a sentence that places a queen.
    Filler,
    Other,
}

/// The sense of one `word`, in any case.
pub fn sense(word: &str) -> Sense {
    // No known word is longer than this buffer, which saves an allocation for each word of a text.
    let mut lower = [0; 12];
    let Some(lower) = lower.get_mut(..word.len()) else { return Sense::Other };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    match str::from_utf8(lower).unwrap_or_default() {
        "board" | "boards" | "grid" | "grids" | "matrix" | "solution" | "solutions" | "result"
        | "results" | "output" | "answer" | "answers" | "position" | "positions" | "fen"
        | "puzzle" | "problem" | "case" => Sense::Heading,
        "queen" | "queens" | "q" | "placed" | "place" | "given" | "givens" | "fixed" | "init"
        | "hint" | "hints" | "clue" | "clues" => Sense::Queen,
        "block" | "blocks" | "blocked" | "exclude" | "excluded" | "forbid" | "forbidden"
        | "banned" | "reserved" | "avoid" | "obstacle" | "obstacles" | "walls" | "hole"
        | "holes" | "except" | "disallowed" | "removed" => Sense::Ban,
        "no" | "not" | "never" | "without" | "cannot" => Sense::Not,
        "row" | "rank" => Sense::Line(Axis::Row),
        "column" | "col" => Sense::Line(Axis::Column),
        "diagonal" | "diagonals" | "corner" | "corners" | "centre" | "center" | "middle"
        | "edge" | "edges" | "border" | "rows" | "columns" => Sense::Region,
        "sum" | "difference" => Sense::Family,
        "unique" => Sense::Unique,
        "on" | "in" | "at" => Sense::Preposition,
        "is" | "are" | "the" | "and" | "square" | "goes" | "to" => Sense::Filler,
        _ => Sense::Other,
    }
}

/// Whether `word` is one of `words`, which have spaces between them.
fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| word.eq_ignore_ascii_case(known))
}

/// The words of a name such as `solveTime (ms)`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for symbol in fold(name).chars() {
        if follows_lower && symbol.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(symbol.to_lowercase());
        follows_lower = symbol.is_lowercase();
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// Whether `name` is one of those that docs/formats.md lists as the user's own, whatever they hold.
/// A unit may follow it, as in `Time (s)`.
pub fn is_own_name(name: &str) -> bool {
    const NAMES: &str = "id uuid key name title label source file url note notes comment comments \
        description time date solution solutions answer solutionkey difficulty count cached error";
    // Output has a field of the user's under such a name, where one of ours would hide it.
    let name = name.trim().trim_start_matches("input_");
    let without_unit =
        name.strip_suffix(')').and_then(|it| it.rsplit_once('(')).map_or(name, |it| it.0);
    let is_listed = is_among(NAMES, &plain(without_unit)) || name.to_lowercase().ends_with("_id");
    is_listed && likely_field(name).is_none() || MARK_FIELDS.contains(&name)
}

/// Whether `name` is a field of the API's requests that says how to answer, and not what is asked.
pub fn is_option(name: &str) -> bool {
    const OPTIONS: &str = "cachemode distinct doublecheck encoding explain limit offset \
        planversion seed timebudget";
    is_among(OPTIONS, &plain(name))
}

/// The field that the user may mean by `name`, which is none of ours.
pub fn likely_field(name: &str) -> Option<&'static str> {
    const STEMS: [(&str, &str); 5] = [
        ("excluded_diagonals", "diag"),
        ("blocked", "block exclu forbid obstacle"),
        ("queens", "queen piece square"),
        ("unique", "uniq"),
        ("constraints", "constrain"),
    ];
    let joined = plain(name);
    let is_near = |known: &str| {
        joined.len().abs_diff(known.len()) <= 1 && strsim::osa_distance(&joined, known) <= 1
    };
    let by_stem = STEMS
        .iter()
        .find(|(field, stems)| is_near(field) || stems.split(' ').any(|it| joined.contains(it)));
    let by_word = words(name).iter().find_map(|word| match sense(word) {
        Sense::Queen if word != "q" && word != "place" => Some("queens"),
        Sense::Ban => Some("blocked"),
        _ => None,
    });
    by_stem.map(|&(field, _)| field).or(by_word).or(is_near("board").then_some("board"))
}

/// What a name that may be half of a square stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Coordinate {
    /// A number that the name shares with its partner: `row` with `col`, or `x` with `y`.
    pub pair: usize,
    pub axis: Axis,
}

/// The half of a square that `name` may be, going by its last word.
pub fn coordinate(name: &str) -> Option<Coordinate> {
    const PARTNERS: [[&str; 2]; 5] =
        [["row", "col"], ["rank", "file"], ["r", "c"], ["y", "x"], ["i", "j"]];
    let words = words(name);
    let word = words.last()?.replace("column", "col");
    let word = word.strip_suffix('s').filter(|it| it.len() > 1).unwrap_or(&word);
    let pair = PARTNERS.iter().position(|pair| pair.contains(&word))?;
    let axis = if PARTNERS[pair][0] == word { Axis::Row } else { Axis::Column };
    Some(Coordinate { pair, axis })
}

/// A model's name for the queen of one row, such as `q3`, `Q_3` or `row_3`.
pub struct Variable<'a> {
    /// The name without its number.
    pub stem: &'a str,
    pub row: i64,
}

/// Reads `word` as a variable.
pub fn variable(word: &str) -> Option<Variable<'_>> {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = name.trim_end_matches(['_', ' ']);
    let row = word[name.len()..].parse().ok()?;
    is_variable(stem).then_some(Variable { stem, row })
}

/// Whether models name each row's queen with `stem` and a number.
pub fn is_variable(stem: &str) -> bool {
    // Every word of an answer is asked about, so these are not split from one string each time.
    const STEMS: [&str; 13] =
        ["q", "qs", "queen", "queens", "x", "v", "r", "row", "rows", "c", "col", "column", "pos"];
    STEMS.iter().any(|known| stem.eq_ignore_ascii_case(known))
}

/// The name of the ASP directive that `text` starts with, such as `show` for `#show queen/2.`
pub fn directive(text: &str) -> Option<&str> {
    const DIRECTIVES: &str = "base const defined domain edge external false heuristic hide \
        include maximise maximize minimise minimize program project script show theory";
    let name = text.strip_prefix('#')?.split(|c: char| !c.is_alphanumeric()).next()?;
    is_among(DIRECTIVES, name).then_some(name)
}

/// What a row gains when its answer is marked.
pub const MARK_FIELDS: [&str; 7] = [
    "verdict",
    "reason",
    "fault",
    "fault_squares",
    "squares_read",
    "queens_placed",
    "attacking_pairs",
];
