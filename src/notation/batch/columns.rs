//! What the user says of a batch's columns, and the advice on how to say it.

use std::collections::HashSet;
use std::str::FromStr;

use super::row::Fault;
use crate::notation::error::{printable, quoted};
use crate::notation::vocabulary::{self, Field, plain};

/// The name of the column that holds an answer to mark.
pub const ANSWER: &str = "answer";
/// The most columns of a batch, which are as many as a spreadsheet has. Short rows are padded, so
/// this bounds what a row can cost.
pub const MAX_COLUMNS: usize = 16_384;
/// The columns that `generate` writes.
pub const PUZZLE_FIELDS: [&str; 6] =
    ["n", "board", "solution", "difficulty", "key", "solution_key"];
/// The columns that any file of puzzles starts with.
pub const SIGNS_OF_PUZZLES: &[&str] = PUZZLE_FIELDS.split_at(5).0;

/// What the user says of the columns.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub renamed: Vec<Renamed>,
    /// The columns to pass through unread.
    pub kept: Vec<String>,
    /// Whether advice is for a caller of the API, who has no flags.
    pub is_remote: bool,
    /// Whether each row has an answer to mark.
    pub has_answers: bool,
}

/// A column of the user's, and the field to read it as.
#[derive(Clone, Debug)]
pub struct Renamed {
    pub(super) theirs: String,
    /// This is None for the answer, which states nothing of the problem.
    pub(super) field: Option<Field>,
}

impl Renamed {
    pub fn new(theirs: &str, ours: &str) -> Result<Self, String> {
        let names = "n, queens, blocked, excluded_diagonals, board, unique, queen_row, queen_column, \
                     blocked_row, blocked_column and answer";
        let field = Field::named(ours);
        if field.is_none() && plain(ours) != ANSWER {
            return Err(format!("{} is none of {names}", quoted(ours)));
        }
        Ok(Self { theirs: theirs.to_owned(), field })
    }
}

impl FromStr for Renamed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (theirs, ours) =
            text.rsplit_once('=').ok_or("expected THEIRS=OURS, such as 'Board Size=n'")?;
        Self::new(theirs, ours)
    }
}

impl Columns {
    /// The field that the user has asked to read the column `name` as.
    pub(super) fn renaming(&self, name: &str) -> Option<Field> {
        self.renamed.iter().find(|it| plain(&it.theirs) == plain(name)).and_then(|it| it.field)
    }

    fn is_kept(&self, name: &str) -> bool {
        self.kept
            .iter()
            .map(String::as_str)
            .chain(self.renamed_answer())
            .any(|it| plain(it) == plain(name))
    }

    fn renamed_answer(&self) -> Option<&str> {
        self.renamed.iter().find(|it| it.field.is_none()).map(|it| it.theirs.as_str())
    }

    /// The fields that each row gains.
    pub(super) fn added(&self) -> &'static [&'static str] {
        if self.has_answers { &vocabulary::MARK_FIELDS } else { &["count", "cached", "error"] }
    }

    /// Which of `names` holds the answer. Puzzles that have nothing else are marked on their own
    /// solutions.
    pub(super) fn answer_among(&self, names: &[String]) -> Option<usize> {
        if !self.has_answers {
            return None;
        }
        let own = HashSet::<_>::from_iter(
            names.iter().map(|name| plain(name)).filter(|it| !it.is_empty()),
        );
        let are_just = |fields: &[&str]| {
            own.len() == fields.len() && fields.iter().all(|it| own.contains(&plain(it)))
        };
        let usual = if are_just(&PUZZLE_FIELDS) || are_just(SIGNS_OF_PUZZLES) {
            "solution"
        } else {
            ANSWER
        };
        let wanted = plain(self.renamed_answer().unwrap_or(usual));
        names.iter().position(|name| plain(name) == wanted)
    }

    /// The field that the column `name` is read as, if it is read.
    pub(super) fn field(&self, name: &str) -> Option<Field> {
        self.renaming(name).or_else(|| Field::named(name).filter(|_| !self.is_kept(name)))
    }

    /// How to have the column `name` read as `ours`.
    pub(super) fn to_read(&self, name: &str, ours: &str) -> String {
        let name = printable(name.trim());
        if self.is_remote {
            format!("columns={{'{name}': '{ours}'}}")
        } else {
            format!("--column '{name}={ours}'")
        }
    }

    /// How to have the column `name` passed through.
    pub(super) fn to_keep(&self, name: &str) -> String {
        let name = printable(name.trim());
        if self.is_remote { format!("keep=['{name}']") } else { format!("--keep '{name}'") }
    }

    /// The refusal of a column that `looks` like a constraint, such as `ours`.
    pub(super) fn unsettled(&self, name: &str, looks: &str, ours: &str) -> Fault {
        let read = self.to_read(name, ours);
        let keep = self.to_keep(name);
        Fault::Unsettled(format!(
            "the column {} {looks}. To read it, give something like {read}; to pass it through, give {keep}",
            quoted(name.trim())
        ))
    }
}

/// The name that is most likely to be the size's.
pub fn likely_size(names: &[String]) -> &str {
    let size = names.iter().find(|name| plain(name).contains("size")).or(names.first());
    size.map_or("size", |name| name.as_str())
}
